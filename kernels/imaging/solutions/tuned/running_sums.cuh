// Box blur of any radius, from running sums.
//
// `sum_rows` scans every row, after which any stretch of a row is the difference of two sums.
// `slide_down` moves a square down each column: a step gains one stretch and loses another.
#pragma once

#include "warp.cuh"

// One warp owns one row. sums[y][x] becomes the sum of pixels 0 to x of row y.
__global__ void sum_rows(const unsigned char* __restrict__ in, unsigned* __restrict__ sums, int width,
                         int height) {
    int y = blockIdx.x * (blockDim.x / WARP_LANES) + warp_index();
    if (y >= height) return;
    unsigned before = 0;
#pragma unroll 4
    for (int first = 0; first < width; first += WARP_LANES) {
        int x = first + lane_index();
        unsigned through = warp_running_sum(x < width ? in[y * width + x] : 0);
        if (x < width) sums[y * width + x] = before + through;
        before += from_last_lane(through);
    }
}

// One thread owns `band` rows of one column. Its first square costs a read for each of its rows, so
// the band should grow with the radius.
__global__ void slide_down(const unsigned* __restrict__ sums, unsigned char* __restrict__ out,
                           int width, int height, int radius, int band) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    if (x >= width) return;
    int left = max(x - radius, 0), right = min(x + radius, width - 1);
    auto stretch = [&](int y) -> unsigned {
        if (y < 0 || y >= height) return 0;
        return sums[y * width + right] - (left > 0 ? sums[y * width + left - 1] : 0);
    };

    int top = blockIdx.y * band, end = min(top + band, height);
    unsigned sum = 0;
    for (int y = max(top - radius, 0); y < min(top + radius, height); y++) sum += stretch(y);
    for (int y = top; y < end; y++) {
        sum += stretch(y + radius);
        int rows_inside = min(y + radius, height - 1) - max(y - radius, 0) + 1;
        out[y * width + x] = sum / (rows_inside * (right - left + 1));
        sum -= stretch(y - radius);
    }
}

inline void blur_by_running_sums(const unsigned char* in, unsigned char* out, int width, int height,
                                 int radius) {
    constexpr int THREADS = 128;
    constexpr int WARPS = THREADS / WARP_LANES;
    constexpr int SHORTEST_BAND = 32;

    unsigned* sums;
    cudaMalloc(&sums, sizeof(unsigned) * width * height);
    sum_rows<<<(height + WARPS - 1) / WARPS, THREADS>>>(in, sums, width, height);

    int band = max(radius, SHORTEST_BAND);
    dim3 grid((width + THREADS - 1) / THREADS, (height + band - 1) / band);
    slide_down<<<grid, THREADS>>>(sums, out, width, height, radius, band);
    cudaFree(sums);
}
