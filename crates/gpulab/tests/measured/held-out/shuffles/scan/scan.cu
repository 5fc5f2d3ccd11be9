// Scans by shuffles alone, with no shared memory and no barriers.
//
// One warp owns a strip of 1,024 elements, and takes it in rows of 128, an int4 to a lane. The warps
// first sum their strips. Those sums are scanned in the same way, and then each warp scans its strip
// from its offset. So the array is read twice and written once.

#include "warp.cuh"

constexpr int THREADS = 128;
constexpr int WARPS = THREADS / WARP_LANES;
constexpr int ROW = 4 * WARP_LANES;
constexpr int STRIP = 8 * ROW;

// The four elements from `i` on, with 0 for those past the end.
__device__ uint4 load_four(const unsigned* data, int i, int n) {
    if (i + 4 <= n) return *reinterpret_cast<const uint4*>(data + i);
    return make_uint4(i < n ? data[i] : 0, i + 1 < n ? data[i + 1] : 0, i + 2 < n ? data[i + 2] : 0, 0);
}

__device__ void store_four(unsigned* data, int i, int n, uint4 four) {
    if (i + 4 <= n) {
        *reinterpret_cast<uint4*>(data + i) = four;
        return;
    }
    if (i < n) data[i] = four.x;
    if (i + 1 < n) data[i + 1] = four.y;
    if (i + 2 < n) data[i + 2] = four.z;
}

__global__ void sum_strips(const unsigned* data, int n, unsigned* sums) {
    int strip = blockIdx.x * WARPS + warp_index();
    if (strip * STRIP >= n) return;
    unsigned sum = 0;
    for (int row = 0; row < STRIP; row += ROW) {
        uint4 four = load_four(data, strip * STRIP + row + 4 * lane_index(), n);
        sum += four.x + four.y + four.z + four.w;
    }
    sum = warp_total(sum);
    if (lane_index() == 0) sums[strip] = sum;
}

// `offsets` is null if there is only one strip.
__global__ void scan_strips(unsigned* data, int n, const unsigned* offsets) {
    int strip = blockIdx.x * WARPS + warp_index();
    if (strip * STRIP >= n) return;
    unsigned carry = offsets ? offsets[strip] : 0;
    for (int row = 0; row < STRIP; row += ROW) {
        int i = strip * STRIP + row + 4 * lane_index();
        uint4 four = load_four(data, i, n);
        unsigned mine = four.x + four.y + four.z + four.w;
        unsigned running = warp_running_sum(mine);
        uint4 before;
        before.x = carry + running - mine;
        before.y = before.x + four.x;
        before.z = before.y + four.y;
        before.w = before.z + four.z;
        store_four(data, i, n, before);
        carry += from_last_lane(running);
    }
}

void scan_in_place(unsigned* data, int n) {
    int strips = (n + STRIP - 1) / STRIP;
    int blocks = (strips + WARPS - 1) / WARPS;
    unsigned* offsets = nullptr;
    if (strips > 1) {
        cudaMalloc(&offsets, sizeof(unsigned) * strips);
        sum_strips<<<blocks, THREADS>>>(data, n, offsets);
        scan_in_place(offsets, strips);
    }
    scan_strips<<<blocks, THREADS>>>(data, n, offsets);
    cudaFree(offsets);
}

void exclusive_scan(int* input, int N, int* result) {
    if (N > 0) scan_in_place(reinterpret_cast<unsigned*>(result), N);
}
