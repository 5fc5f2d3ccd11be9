// The tiled renderer, as CS149 teaches it and its students write it.
//
// One thread owns one pixel, and one block owns a tile of 16 x 16 pixels. The method is the
// reference's: test a batch of circles against the tile, scan the hits into a list, and shade from
// the list. Here the scan is that course's kind, from one shared array to another, and the host
// waits after each step of the frame, as that course's benchmark does.

#include "circle_box.cuh"
#include "clear.cuh"
#include "shading.cuh"

constexpr int TILE = 16;
constexpr int THREADS = TILE * TILE;
constexpr int WARP = 32;

// The sum of `value` over the lanes before this one. The whole warp must call it.
// `row` is the warp's own 2 * WARP words. Its first half is zeros, so that a lane can reach back
// any distance with no test.
__device__ unsigned sum_of_earlier_lanes(unsigned value, unsigned* row, int lane) {
    unsigned* own = row + WARP + lane;
    row[lane] = 0;
    *own = value;
    __syncwarp();  // the row is filled
    for (int distance = 1; distance < WARP; distance *= 2) {
        unsigned earlier = own[-distance];
        __syncwarp();  // every lane has read this round's sum
        *own += earlier;
        __syncwarp();  // and written the next round's
    }
    return *own - value;
}

// An exclusive scan of THREADS values, in two levels: within each warp, and then over the warps.
__device__ void scan_block(const unsigned* values, unsigned* sums, int thread) {
    __shared__ unsigned rows[THREADS / WARP][2 * WARP];
    __shared__ unsigned warp_sums[THREADS / WARP];
    int warp = thread / WARP;
    int lane = thread % WARP;

    unsigned within_warp = sum_of_earlier_lanes(values[thread], rows[warp], lane);
    if (lane == WARP - 1) warp_sums[warp] = within_warp + values[thread];
    __syncthreads();  // every warp's total is in place

    if (warp == 0) {
        bool has_total = lane < THREADS / WARP;
        unsigned before = sum_of_earlier_lanes(has_total ? warp_sums[lane] : 0, rows[0], lane);
        if (has_total) warp_sums[lane] = before;
    }
    __syncthreads();  // each total has become the sum of those before it

    sums[thread] = warp_sums[warp] + within_warp;
}

__global__ void draw_tiles(Scene scene, float4* image) {
    __shared__ unsigned hits[THREADS];
    __shared__ unsigned places[THREADS];
    __shared__ int list[THREADS];

    int thread = threadIdx.y * TILE + threadIdx.x;
    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    bool on_image = x < scene.width && y < scene.height;
    Box tile = pixel_box(scene, blockIdx.x * TILE, blockIdx.y * TILE, TILE, TILE);
    float2 point = pixel_center(scene, x, y);
    float4 pixel = on_image ? image[y * scene.width + x] : float4{};

    for (int first = 0; first < scene.circles; first += THREADS) {
        int circle = first + thread;
        hits[thread] = circle < scene.circles &&
                       circle_touches(scene.position[circle], scene.radius[circle], tile);
        __syncthreads();  // the scan's input is complete

        scan_block(hits, places, thread);
        __syncthreads();  // and so is its output

        if (hits[thread]) list[places[thread]] = circle;
        int count = places[THREADS - 1] + hits[THREADS - 1];
        __syncthreads();  // the list is complete, and `hits` is free for the next batch

        for (int i = 0; i < count; i++) shade(scene, list[i], point, pixel);
    }
    if (on_image) image[y * scene.width + x] = pixel;
}

void render_circles(Scene scene, float4* image) {
    dim3 block(TILE, TILE);
    dim3 grid((scene.width + TILE - 1) / TILE, (scene.height + TILE - 1) / TILE);
    cudaDeviceSynchronize();  // the scene has advanced
    clear<<<grid, block>>>(scene, image);
    cudaDeviceSynchronize();
    draw_tiles<<<grid, block>>>(scene, image);
    cudaDeviceSynchronize();
}
