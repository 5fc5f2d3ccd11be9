// The reference's method with tiles of 32 x 32 pixels.
//
// One thread owns one pixel, and one block owns a tile. The reference is slow where circles are
// small and many, because each of its 16 x 16 tiles tests every one of them. A quarter as many
// tiles make a quarter as many tests. In return each pixel is offered more circles that miss it.

#include "block_scan.cuh"
#include "circle_box.cuh"
#include "shading.cuh"

constexpr int TILE = 32;
constexpr int THREADS = TILE * TILE;

// The bound makes the compiler use few enough registers for a block this large to fit.
__global__ void __launch_bounds__(THREADS) draw_tiles(Scene scene, float4* image) {
    __shared__ int list[THREADS];

    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    Box tile = pixel_box(scene, blockIdx.x * TILE, blockIdx.y * TILE, TILE, TILE);
    float2 point = pixel_center(scene, x, y);
    float4 pixel = background(scene, y);

    for (int first = 0; first < scene.circles; first += THREADS) {
        int circle = first + thread_in_block();
        bool hit = circle < scene.circles &&
                   circle_touches(scene.position[circle], scene.radius[circle], tile);

        // The scan's barriers also keep this batch from overwriting a list that is still being read.
        BlockSums hits = block_exclusive_scan<THREADS>(hit);
        if (hit) list[hits.before] = circle;
        __syncthreads();  // the list is complete

        for (int i = 0; i < hits.total; i++) shade(scene, list[i], point, pixel);
    }
    if (x < scene.width && y < scene.height) image[y * scene.width + x] = pixel;
}

void render_circles(Scene scene, float4* image) {
    dim3 block(TILE, TILE);
    dim3 grid((scene.width + TILE - 1) / TILE, (scene.height + TILE - 1) / TILE);
    draw_tiles<<<grid, block>>>(scene, image);
}
