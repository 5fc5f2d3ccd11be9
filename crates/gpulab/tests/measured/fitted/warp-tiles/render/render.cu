// Draws with no shared memory and no barriers: each warp finds its own tile's circles.
//
// One warp owns a tile of 16 x 16 pixels, and one lane eight pixels of one of its columns. The lanes
// test 32 circles at a time, and a ballot tells them all which of those to shade.

#include "circle_box.cuh"
#include "shading.cuh"

constexpr int TILE = 16;
constexpr int OWNED = TILE * TILE / 32;
constexpr int WARPS = 4;

__global__ void draw(Scene scene, float4* image) {
    int left = (blockIdx.x * WARPS + threadIdx.y) * TILE;
    int x = left + threadIdx.x % TILE;
    int bottom = blockIdx.y * TILE + threadIdx.x / TILE * OWNED;
    Box tile = pixel_box(scene, left, blockIdx.y * TILE, TILE, TILE);

    float4 pixels[OWNED];
    for (int i = 0; i < OWNED; i++) pixels[i] = background(scene, bottom + i);
    for (int first = 0; first < scene.circles; first += 32) {
        int mine = first + threadIdx.x;
        bool hit = mine < scene.circles && circle_touches(scene.position[mine], scene.radius[mine], tile);
        for (unsigned hits = __ballot_sync(0xffffffffu, hit); hits != 0; hits &= hits - 1) {
            int circle = first + __ffs(hits) - 1;
#pragma unroll
            for (int i = 0; i < OWNED; i++) shade(scene, circle, pixel_center(scene, x, bottom + i), pixels[i]);
        }
    }
    for (int i = 0; i < OWNED; i++) {
        if (x < scene.width && bottom + i < scene.height) image[(bottom + i) * scene.width + x] = pixels[i];
    }
}

void render_circles(Scene scene, float4* image) {
    dim3 grid((scene.width + WARPS * TILE - 1) / (WARPS * TILE), (scene.height + TILE - 1) / TILE);
    draw<<<grid, dim3(32, WARPS)>>>(scene, image);
}
