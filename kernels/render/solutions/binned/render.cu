// Sorts the circles into bins, then shades.
//
// In the reference every tile tests every circle. Here a bin of 4 x 4 tiles tests them once for all
// sixteen, and leaves a list in device memory; each tile then filters that list alone.
//
//     measure_bins   one block a bin: how long is its list, and where shall it go?
//     fill_bins      one block a bin: write the list, in the circles' order
//     draw_tiles     one block a tile and one thread a pixel, as in the reference
//
// How much room the lists need is known only on the device, so the host reads that back.

#include "block_scan.cuh"
#include "circle_box.cuh"
#include "shading.cuh"

constexpr int TILE = 16;
constexpr int TILES_A_BIN = 4;  // along each side
constexpr int BIN = TILE * TILES_A_BIN;
constexpr int THREADS = TILE * TILE;

// Where a bin's list is, among all the lists.
struct Bin {
    int start, length;
};

__device__ bool touches_own_bin(const Scene& scene, int circle) {
    Box bin = pixel_box(scene, blockIdx.x * BIN, blockIdx.y * BIN, BIN, BIN);
    return circle < scene.circles &&
           circle_touches(scene.position[circle], scene.radius[circle], bin);
}

__global__ void measure_bins(Scene scene, Bin* bins, int* total) {
    int hits = 0;
    for (int circle = threadIdx.x; circle < scene.circles; circle += THREADS) {
        hits += touches_own_bin(scene, circle);
    }
    int length = block_exclusive_scan<THREADS>(hits).total;
    // The lists may lie in any order, so each simply claims the next free stretch.
    if (threadIdx.x == 0) {
        bins[blockIdx.y * gridDim.x + blockIdx.x] = {atomicAdd(total, length), length};
    }
}

__global__ void fill_bins(Scene scene, const Bin* bins, int* lists) {
    int end = bins[blockIdx.y * gridDim.x + blockIdx.x].start;
    for (int first = 0; first < scene.circles; first += THREADS) {
        int circle = first + threadIdx.x;
        bool hit = touches_own_bin(scene, circle);
        BlockSums hits = block_exclusive_scan<THREADS>(hit);
        if (hit) lists[end + hits.before] = circle;
        end += hits.total;
    }
}

__global__ void draw_tiles(Scene scene, const Bin* bins, int bins_a_row, const int* lists,
                           float4* image) {
    __shared__ int list[THREADS];

    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    Bin bin = bins[y / BIN * bins_a_row + x / BIN];
    Box tile = pixel_box(scene, blockIdx.x * TILE, blockIdx.y * TILE, TILE, TILE);
    float2 point = pixel_center(scene, x, y);
    float4 pixel = background(scene, y);

    for (int first = 0; first < bin.length; first += THREADS) {
        int entry = first + thread_in_block();
        int circle = entry < bin.length ? lists[bin.start + entry] : -1;
        bool hit = circle >= 0 && circle_touches(scene.position[circle], scene.radius[circle], tile);

        // The scan's barriers also keep this batch from overwriting a list that is still being read.
        BlockSums hits = block_exclusive_scan<THREADS>(hit);
        if (hit) list[hits.before] = circle;
        __syncthreads();  // the list is complete

        for (int i = 0; i < hits.total; i++) shade(scene, list[i], point, pixel);
    }
    if (x < scene.width && y < scene.height) image[y * scene.width + x] = pixel;
}

// Just enough squares of this side to cover the image.
dim3 squares(const Scene& scene, int side) {
    return dim3((scene.width + side - 1) / side, (scene.height + side - 1) / side);
}

void render_circles(Scene scene, float4* image) {
    dim3 grid = squares(scene, BIN);
    Bin* bins;
    int* total;
    cudaMalloc(&bins, grid.x * grid.y * sizeof(Bin));
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    measure_bins<<<grid, THREADS>>>(scene, bins, total);

    int entries;
    cudaMemcpy(&entries, total, sizeof(int), cudaMemcpyDeviceToHost);  // waits for the kernel
    int* lists;
    cudaMalloc(&lists, entries * sizeof(int));
    fill_bins<<<grid, THREADS>>>(scene, bins, lists);
    draw_tiles<<<squares(scene, TILE), dim3(TILE, TILE)>>>(scene, bins, grid.x, lists, image);

    cudaFree(lists);
    cudaFree(total);
    cudaFree(bins);
}
