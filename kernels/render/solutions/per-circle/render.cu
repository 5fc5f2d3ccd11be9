// Draws the circles with one thread for each circle. It is WRONG, and is here to be seen failing:
//
//     cargo xtask check render --solution per-circle
//
// This is the serial renderer's outer loop made parallel. Where two circles overlap, two threads
// read, blend and write one pixel in no particular order, and one may overwrite the other's work.

#include "clear.cuh"
#include "shading.cuh"

constexpr int TILE = 16;      // a block of `clear` is this many pixels a side
constexpr int THREADS = 256;  // in a block of `render`

// The row or column, out of `pixels`, that is nearest to `coordinate`.
__device__ int nearest_pixel(float coordinate, int pixels) {
    return min(int(__saturatef(coordinate) * pixels), pixels - 1);
}

__global__ void render(Scene scene, float4* image) {
    int circle = blockIdx.x * blockDim.x + threadIdx.x;
    if (circle >= scene.circles) return;

    float3 center = scene.position[circle];
    float radius = scene.radius[circle];
    int left = nearest_pixel(center.x - radius, scene.width);
    int right = nearest_pixel(center.x + radius, scene.width);
    int bottom = nearest_pixel(center.y - radius, scene.height);
    int top = nearest_pixel(center.y + radius, scene.height);
    for (int y = bottom; y <= top; y++) {
        for (int x = left; x <= right; x++) {
            shade(scene, circle, pixel_center(scene, x, y), image[y * scene.width + x]);
        }
    }
}

void render_circles(Scene scene, float4* image) {
    dim3 block(TILE, TILE);
    dim3 grid((scene.width + TILE - 1) / TILE, (scene.height + TILE - 1) / TILE);
    clear<<<grid, block>>>(scene, image);
    if (scene.circles > 0) render<<<(scene.circles + THREADS - 1) / THREADS, THREADS>>>(scene, image);
}
