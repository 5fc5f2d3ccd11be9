// The reference's method on tiles of 8 x 8, with each circle blended straight into the image.

#include "block_scan.cuh"
#include "circle_box.cuh"
#include "clear.cuh"
#include "shading.cuh"

constexpr int TILE = 8;
constexpr int THREADS = TILE * TILE;

__global__ void draw(Scene scene, float4* image) {
    __shared__ int list[THREADS];

    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    Box tile = pixel_box(scene, blockIdx.x * TILE, blockIdx.y * TILE, TILE, TILE);

    for (int first = 0; first < scene.circles; first += THREADS) {
        int circle = first + thread_in_block();
        bool hit = circle < scene.circles &&
                   circle_touches(scene.position[circle], scene.radius[circle], tile);
        BlockSums hits = block_exclusive_scan<THREADS>(hit);
        if (hit) list[hits.before] = circle;
        __syncthreads();  // the list is complete

        if (x >= scene.width || y >= scene.height) continue;
        for (int i = 0; i < hits.total; i++) {
            shade(scene, list[i], pixel_center(scene, x, y), image[y * scene.width + x]);
        }
    }
}

void render_circles(Scene scene, float4* image) {
    dim3 grid((scene.width + TILE - 1) / TILE, (scene.height + TILE - 1) / TILE);
    clear<<<grid, dim3(TILE, TILE)>>>(scene, image);
    draw<<<grid, dim3(TILE, TILE)>>>(scene, image);
}
