// Draws 16 x 16 tiles with no compaction: each thread flags one circle, and all read every flag.

#include "block_scan.cuh"
#include "circle_box.cuh"
#include "clear.cuh"
#include "shading.cuh"

constexpr int TILE = 16;
constexpr int THREADS = TILE * TILE;

__global__ void render(Scene scene, float4* image) {
    __shared__ int is_near[THREADS];

    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    bool on_image = x < scene.width && y < scene.height;
    Box tile = pixel_box(scene, blockIdx.x * TILE, blockIdx.y * TILE, TILE, TILE);
    float2 point = pixel_center(scene, x, y);
    float4 pixel = background(scene, y);

    for (int first = 0; first < scene.circles; first += THREADS) {
        int circle = first + thread_in_block();
        bool hit = circle < scene.circles &&
                   circle_may_touch(scene.position[circle], scene.radius[circle], tile);
        is_near[thread_in_block()] = hit;
        if (__syncthreads_or(hit)) {  // the flags are in place
            for (int i = 0; i < THREADS; i++) {
                if (is_near[i]) shade(scene, first + i, point, pixel);
            }
        }
        __syncthreads();  // nobody is still reading them
    }
    if (on_image) image[y * scene.width + x] = pixel;
}
