// Draws 16 x 16 tiles whose lists are filled by an atomic counter, and then sorted back into order.
//
// A block tests 2,048 circles between barriers, and each hit takes the next place in a shared list.
// A bitonic sort puts the list in order, and each thread then shades its pixel from it.

#include "block_scan.cuh"
#include "circle_box.cuh"
#include "clear.cuh"
#include "shading.cuh"

constexpr int TILE = 16;
constexpr int THREADS = TILE * TILE;
constexpr int BATCH = 2048;  // a power of two, so that the padded list fits
constexpr int PADDING = 0x7fffffff;

// Sorts the first `length` entries. The whole block must call it, and it ends with a barrier.
__device__ void sort(int* list, int length) {
    int thread = thread_in_block();
    int padded = 1;
    while (padded < length) padded *= 2;
    for (int i = length + thread; i < padded; i += THREADS) list[i] = PADDING;
    __syncthreads();

    for (int run = 2; run <= padded; run *= 2) {
        for (int gap = run / 2; gap > 0; gap /= 2) {
            for (int i = thread; i < padded; i += THREADS) {
                int partner = i ^ gap;
                if (partner < i) continue;
                int low = list[i];
                int high = list[partner];
                bool rising = (i & run) == 0;
                if ((low > high) == rising) {
                    list[i] = high;
                    list[partner] = low;
                }
            }
            __syncthreads();
        }
    }
}

__global__ void draw(Scene scene, float4* image) {
    __shared__ int list[BATCH];
    __shared__ int hits;

    int thread = thread_in_block();
    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    bool inside = x < scene.width && y < scene.height;
    Box box = pixel_box(scene, blockIdx.x * TILE, blockIdx.y * TILE, TILE, TILE);
    float2 point = pixel_center(scene, x, y);
    float4 pixel = inside ? image[y * scene.width + x] : make_float4(0.f, 0.f, 0.f, 0.f);

    for (int first = 0; first < scene.circles; first += BATCH) {
        if (thread == 0) hits = 0;
        __syncthreads();  // the counter is reset, and nobody is still shading from the list
        int end = min(first + BATCH, scene.circles);
        for (int circle = first + thread; circle < end; circle += THREADS) {
            if (circle_touches(scene.position[circle], scene.radius[circle], box)) {
                list[atomicAdd(&hits, 1)] = circle;
            }
        }
        __syncthreads();  // the list is full
        int length = hits;
        sort(list, length);
        for (int i = 0; i < length; i++) shade(scene, list[i], point, pixel);
    }
    if (inside) image[y * scene.width + x] = pixel;
}

void render_circles(Scene scene, float4* image) {
    dim3 block(TILE, TILE);
    dim3 grid((scene.width + TILE - 1) / TILE, (scene.height + TILE - 1) / TILE);
    clear<<<grid, block>>>(scene, image);
    draw<<<grid, block>>>(scene, image);
}
