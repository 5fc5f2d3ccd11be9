// Draws 32 x 32 tiles with 32 x 8 threads, each of which owns four pixels of a column.

#include "block_scan.cuh"
#include "circle_box.cuh"
#include "shading.cuh"

constexpr int TILE = 32;
constexpr int PIXELS = 4;
constexpr int THREADS = TILE * TILE / PIXELS;

__global__ void draw(Scene scene, float4* image) {
    __shared__ int list[THREADS];

    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y * PIXELS;
    Box tile = pixel_box(scene, blockIdx.x * TILE, blockIdx.y * TILE, TILE, TILE);
    float4 pixels[PIXELS];
    for (int k = 0; k < PIXELS; k++) pixels[k] = background(scene, y + k);

    for (int first = 0; first < scene.circles; first += THREADS) {
        int circle = first + thread_in_block();
        bool hit = circle < scene.circles &&
                   circle_touches(scene.position[circle], scene.radius[circle], tile);
        BlockSums hits = block_exclusive_scan<THREADS>(hit);
        if (hit) list[hits.before] = circle;
        __syncthreads();  // the list is complete
        for (int i = 0; i < hits.total; i++) {
            for (int k = 0; k < PIXELS; k++) {
                shade(scene, list[i], pixel_center(scene, x, y + k), pixels[k]);
            }
        }
    }
    for (int k = 0; k < PIXELS; k++) {
        if (x < scene.width && y + k < scene.height) image[(y + k) * scene.width + x] = pixels[k];
    }
}

void render_circles(Scene scene, float4* image) {
    dim3 grid((scene.width + TILE - 1) / TILE, (scene.height + TILE - 1) / TILE);
    draw<<<grid, dim3(TILE, TILE / PIXELS)>>>(scene, image);
}
