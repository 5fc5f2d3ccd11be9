// Draws 16 x 16 tiles, with the circles that touch one copied to shared memory and shaded from there.

#include "block_scan.cuh"
#include "circle_box.cuh"
#include "shading.cuh"

constexpr int TILE = 16;
constexpr int THREADS = TILE * TILE;

__global__ void render(Scene scene, float4* image) {
    __shared__ float3 position[THREADS], color[THREADS];
    __shared__ float radius[THREADS];
    Scene near = scene;
    near.position = position, near.color = color, near.radius = radius;

    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    Box tile = pixel_box(scene, blockIdx.x * TILE, blockIdx.y * TILE, TILE, TILE);
    float2 point = pixel_center(scene, x, y);
    float4 pixel = background(scene, y);

    for (int first = 0; first < scene.circles; first += THREADS) {
        int circle = first + thread_in_block();
        bool hit = circle < scene.circles &&
                   circle_may_touch(scene.position[circle], scene.radius[circle], tile);
        BlockSums hits = block_exclusive_scan<THREADS>(hit);
        if (hit) {
            position[hits.before] = scene.position[circle];
            color[hits.before] = scene.color[circle];
            radius[hits.before] = scene.radius[circle];
        }
        __syncthreads();  // the copies are complete
        for (int i = 0; i < hits.total; i++) shade(near, i, point, pixel);
    }
    if (x < scene.width && y < scene.height) image[y * scene.width + x] = pixel;
}
