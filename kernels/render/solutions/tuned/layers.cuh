// Blending from the front to the back, which gives the same picture as shading.cuh but can stop.
//
// A pixel keeps the colour gathered so far, and the share of light from behind that still gets
// through. Each layer adds its colour times that share, and dims the share. Once next to nothing
// gets through, the circles behind cannot be seen and need not be drawn.
#pragma once

#include "circle.cuh"
#include "shading.cuh"

// Define DRAW_EVERY_LAYER to draw the hidden circles too.
#ifdef DRAW_EVERY_LAYER
constexpr float HIDDEN = -1.f;
#else
constexpr float HIDDEN = 1.f / 65536;  // the error is at most this share of the brightest colour
#endif

struct Pixel {
    float3 gathered;
    float light;
};

// All that a pixel needs of one circle, worked out once for the whole bin. `look` belongs to the
// shading: FlatLayers and SnowLayers below each say what they keep there.
struct Layer {
    float x, y, radius2;
    float3 look;
};

struct FlatLayers {
    __device__ static float3 look_of(const Circle& circle) { return circle.paint; }

    __device__ static void blend_behind(Pixel& pixel, const Layer& layer, float distance2) {
        if (distance2 > layer.radius2) return;
        pixel.light *= .5f;  // the circle stops one half, and lets the other through
        pixel.gathered.x += pixel.light * layer.look.x;
        pixel.gathered.y += pixel.light * layer.look.y;
        pixel.gathered.z += pixel.light * layer.look.z;
    }

    __device__ static float3 over_background(const Pixel& pixel, const Scene&, int) {
        return make_float3(pixel.gathered.x + pixel.light, pixel.gathered.y + pixel.light,
                           pixel.gathered.z + pixel.light);
    }
};

// One instruction each, and right to about one part in a million.
__device__ inline float quick_sqrt(float x) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

__device__ inline float quick_exp2(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

// A flake is white less two tints, `to_blue` and `to_rim` (see `snow_color`). So a pixel gathers
// just those, in x and y, and makes a colour of them once at the end.
struct SnowLayers {
    // x turns a distance into 4t. y and z make the opacity 2^(y * distance^2 + z).
    __device__ static float3 look_of(const Circle& circle) {
        constexpr float LOG2_E = 1.442695041f;
        float scale = __fdividef(4.f, circle.radius);
        return make_float3(scale, -LOG2_E / 4 * scale * scale, __log2f(snow_opacity(circle.paint.z)));
    }

    __device__ static void blend_behind(Pixel& pixel, const Layer& layer, float distance2) {
        float distance = quick_sqrt(distance2);
        float alpha = quick_exp2(layer.look.y * distance2 + layer.look.z);
        float stopped = distance2 <= layer.radius2 ? alpha * pixel.light : 0.f;
        pixel.light -= stopped;
        pixel.gathered.x += stopped * __saturatef(layer.look.x * distance - 1.f);
        pixel.gathered.y += stopped * __saturatef(layer.look.x * distance - 3.f);
    }

    __device__ static float3 over_background(const Pixel& pixel, const Scene& scene, int y) {
        float grey = 1.f - pixel.light + pixel.light * background(scene, y).x;
        return make_float3(grey - .2f * pixel.gathered.x,
                           grey - .1f * (pixel.gathered.x + pixel.gathered.y), grey);
    }
};
