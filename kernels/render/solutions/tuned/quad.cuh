// A square of 2 x 2 pixels that one thread draws, in registers from the first circle to the final store.
//
// Four pixels share the work of fetching a circle, and each squared offset serves two of them.
#pragma once

#include "layers.cuh"
#include "warp.cuh"

struct Quad {
    int left, bottom;
    float x[2], y[2];   // of the pixels' centres
    Pixel pixel[2][2];  // [row][column]
};

// Pixels beyond the image's edge start with no light, so they never keep a bin at work.
__device__ inline Quad blank_quad(const Scene& scene, int left, int bottom) {
    Quad quad = {left, bottom};
#pragma unroll
    for (int i = 0; i < 2; i++) {
        // As `pixel_center`, but __fmul_rn is never fused with the subtraction that follows.
        quad.x[i] = __fmul_rn(1.f / scene.width, left + i + .5f);
        quad.y[i] = __fmul_rn(1.f / scene.height, bottom + i + .5f);
#pragma unroll
        for (int row = 0; row < 2; row++) {
            quad.pixel[row][i].light = left + i < scene.width && bottom + row < scene.height ? 1.f : 0.f;
        }
    }
    return quad;
}

// Could a circle behind those drawn so far still be seen?
__device__ inline bool lets_light_through(const Quad& quad) {
    return fmaxf(fmaxf(quad.pixel[0][0].light, quad.pixel[0][1].light),
                 fmaxf(quad.pixel[1][0].light, quad.pixel[1][1].light)) > HIDDEN;
}

template <int COUNT>
__device__ inline bool lets_light_through(const Quad (&quads)[COUNT]) {
    bool any = false;
#pragma unroll
    for (int i = 0; i < COUNT; i++) any |= lets_light_through(quads[i]);
    return any;
}

// No product is fused into the sum, so a pixel is covered exactly when the serial renderer says so.
template <class Layers>
__device__ inline void blend_behind(Quad& quad, const Layer& layer) {
#pragma unroll
    for (int row = 0; row < 2; row++) {
#pragma unroll
        for (int column = 0; column < 2; column++) {
            float dx = layer.x - quad.x[column];
            float dy = layer.y - quad.y[row];
            Layers::blend_behind(quad.pixel[row][column], layer, __fmul_rn(dx, dx) + __fmul_rn(dy, dy));
        }
    }
}

__device__ inline float3 swap_with_neighbor(float3 color) {
    return make_float3(__shfl_xor_sync(EVERY_LANE, color.x, 1), __shfl_xor_sync(EVERY_LANE, color.y, 1),
                       __shfl_xor_sync(EVERY_LANE, color.z, 1));
}

__device__ inline void store_pixel(const Scene& scene, float4* image, int x, int y, float3 color) {
    if (x < scene.width && y < scene.height) {
        image[y * scene.width + x] = make_float4(color.x, color.y, color.z, 1.f);
    }
}

// Puts the background behind the quad, and stores it. A pixel is half a sector, so two lanes whose
// quads lie side by side first trade one: then each of their stores fills a whole sector.
template <class Layers>
__device__ inline void store_quad(const Scene& scene, float4* image, const Quad& quad) {
    bool odd = lane_index() % 2;
#pragma unroll
    for (int row = 0; row < 2; row++) {
        int y = quad.bottom + row;
        float3 left = Layers::over_background(quad.pixel[row][0], scene, y);
        float3 right = Layers::over_background(quad.pixel[row][1], scene, y);
        float3 traded = swap_with_neighbor(odd ? left : right);
        store_pixel(scene, image, quad.left - odd, y, odd ? traded : left);
        store_pixel(scene, image, quad.left - odd + 2, y, odd ? right : traded);
    }
}
