// Draws 32 x 32 tiles. Each thread tests a run of eight circles, and keeps its hits in an array.

#include "block_scan.cuh"
#include "circle_box.cuh"
#include "shading.cuh"

constexpr int TILE = 32;
constexpr int THREADS = TILE * TILE;
constexpr int RUN = 8;

__global__ void draw(Scene scene, float4* image) {
    __shared__ int list[THREADS * RUN];

    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    Box tile = pixel_box(scene, blockIdx.x * TILE, blockIdx.y * TILE, TILE, TILE);
    float2 point = pixel_center(scene, x, y);
    float4 pixel = background(scene, y);

    for (int first = 0; first < scene.circles; first += THREADS * RUN) {
        int mine[RUN], count = 0;
        int start = first + thread_in_block() * RUN;
        for (int circle = start; circle < min(start + RUN, scene.circles); circle++) {
            if (circle_may_touch(scene.position[circle], scene.radius[circle], tile)) {
                mine[count++] = circle;
            }
        }
        BlockSums hits = block_exclusive_scan<THREADS>(count);
        for (int i = 0; i < count; i++) list[hits.before + i] = mine[i];
        __syncthreads();  // the list is complete
        for (int i = 0; i < hits.total; i++) shade(scene, list[i], point, pixel);
    }
    if (x < scene.width && y < scene.height) image[y * scene.width + x] = pixel;
}

void render_circles(Scene scene, float4* image) {
    dim3 grid((scene.width + TILE - 1) / TILE, (scene.height + TILE - 1) / TILE);
    draw<<<grid, dim3(TILE, TILE)>>>(scene, image);
}
