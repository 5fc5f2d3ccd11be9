// Draws 32 x 16 tiles. Every thread flags a circle, and one thread alone packs the list.

#include "block_scan.cuh"
#include "circle_box.cuh"
#include "shading.cuh"

constexpr int WIDTH = 32, HEIGHT = 16;
constexpr int THREADS = WIDTH * HEIGHT;

__global__ void draw(Scene scene, float4* image) {
    __shared__ bool is_near[THREADS];
    __shared__ int list[THREADS];
    __shared__ int length;

    int x = blockIdx.x * WIDTH + threadIdx.x;
    int y = blockIdx.y * HEIGHT + threadIdx.y;
    Box tile = pixel_box(scene, blockIdx.x * WIDTH, blockIdx.y * HEIGHT, WIDTH, HEIGHT);
    float2 point = pixel_center(scene, x, y);
    float4 pixel = background(scene, y);

    for (int first = 0; first < scene.circles; first += THREADS) {
        int circle = first + thread_in_block();
        is_near[thread_in_block()] =
            circle < scene.circles &&
            circle_touches(scene.position[circle], scene.radius[circle], tile);
        __syncthreads();  // the flags are in place, and nobody is still reading the last list
        if (thread_in_block() == 0) {
            int count = 0;
            for (int i = 0; i < THREADS; i++) {
                if (is_near[i]) list[count++] = first + i;
            }
            length = count;
        }
        __syncthreads();  // the list is complete
        for (int i = 0; i < length; i++) shade(scene, list[i], point, pixel);
    }
    if (x < scene.width && y < scene.height) image[y * scene.width + x] = pixel;
}

void render_circles(Scene scene, float4* image) {
    dim3 grid((scene.width + WIDTH - 1) / WIDTH, (scene.height + HEIGHT - 1) / HEIGHT);
    draw<<<grid, dim3(WIDTH, HEIGHT)>>>(scene, image);
}
