// Draws the circles with one thread for each pixel.
//
// The rung below, `per-circle`, lets threads fight over pixels. Here a pixel has one owner, which
// blends in order and in a register, so nothing can race. The price is that every thread tests
// every circle, however far away it is.

#include "clear.cuh"
#include "shading.cuh"

constexpr int TILE = 16;

__global__ void render(Scene scene, float4* image) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= scene.width || y >= scene.height) return;

    float2 point = pixel_center(scene, x, y);
    float4 pixel = image[y * scene.width + x];
    for (int circle = 0; circle < scene.circles; circle++) shade(scene, circle, point, pixel);
    image[y * scene.width + x] = pixel;
}

void render_circles(Scene scene, float4* image) {
    dim3 block(TILE, TILE);
    dim3 grid((scene.width + TILE - 1) / TILE, (scene.height + TILE - 1) / TILE);
    clear<<<grid, block>>>(scene, image);
    render<<<grid, block>>>(scene, image);
}
