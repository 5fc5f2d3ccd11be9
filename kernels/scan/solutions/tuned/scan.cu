// Exclusive scan in a single pass: each element is read once and written once, as in a copy.
//
// The reference sweeps the array once for each level of its tree, with ever wider strides. Here one
// block owns a tile of 8,192 elements and keeps it in registers while it learns the sum of the tiles
// before (look_back.cuh). A warp owns 16 rows of 128 elements, and a lane four neighbours in each
// row, so every access is 16 bytes a lane and coalesced. Sums are unsigned, so that they wrap.

#include "look_back.cuh"

constexpr int THREADS = 128;
constexpr int ROWS = 16;
constexpr int ROW = 4 * WARP_LANES;
constexpr int TILE = THREADS / WARP_LANES * ROWS * ROW;

// Whether an element's sum counts the element itself.
enum class Kind { Exclusive, Inclusive };

// A lane's four elements of each row. Row r's are at `first + r * ROW` in the array.
struct Rows {
    uint4 four[ROWS];
};

__device__ inline unsigned sum_of(uint4 four) { return four.x + four.y + four.z + four.w; }

__device__ inline bool tile_is_whole(int n) { return (blockIdx.x + 1) * TILE <= n; }

// Elements from `n` on read as 0.
__device__ inline Rows load_rows(const int* input, int first, int n) {
    Rows rows;
    if (tile_is_whole(n)) {
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            rows.four[r] = *reinterpret_cast<const uint4*>(input + first + r * ROW);
        }
    } else {
        auto at = [&](int i) { return i < n ? input[i] : 0; };
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            int i = first + r * ROW;
            rows.four[r] = make_uint4(at(i), at(i + 1), at(i + 2), at(i + 3));
        }
    }
    return rows;
}

// Stores the elements below `n`, with `offset` added to each.
__device__ inline void store_rows(int* result, int first, int n, const Rows& rows, unsigned offset) {
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        int i = first + r * ROW;
        uint4 four = rows.four[r];
        four = make_uint4(four.x + offset, four.y + offset, four.z + offset, four.w + offset);
        if (i + 4 <= n) {
            *reinterpret_cast<uint4*>(result + i) = four;
        } else {
            if (i < n) result[i] = four.x;
            if (i + 1 < n) result[i + 1] = four.y;
            if (i + 2 < n) result[i + 2] = four.z;
        }
    }
}

// Replaces a warp's rows by their scan.
template <Kind KIND>
__device__ inline void scan_rows(Rows& rows) {
    unsigned rows_before = 0;
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        uint4 four = rows.four[r];
        unsigned through = warp_running_sum(sum_of(four));
        unsigned x = rows_before + through - sum_of(four);
        uint4 sums = make_uint4(x, x + four.x, x + four.x + four.y, x + four.x + four.y + four.z);
        if (KIND == Kind::Inclusive) sums = make_uint4(sums.y, sums.z, sums.w, sums.w + four.w);
        rows.four[r] = sums;
        rows_before += from_last_lane(through);
    }
}

// Asks for the tile 2 MiB ahead to be brought into L2, on cards that have one instruction for it.
// A block that waits in its look-back has no loads in flight; this keeps the memory busy meanwhile.
__device__ inline void prefetch_later_tile(const int* input, int n) {
#if __CUDA_ARCH__ >= 900
    constexpr int TILES_AHEAD = 64;
    int first = (blockIdx.x + TILES_AHEAD) * TILE;
    if (threadIdx.x == THREADS - 1 && first + TILE <= n) {
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(input + first), "n"(TILE * 4));
    }
#endif
}

// Scans this block's tile.
template <Kind KIND>
__device__ inline void scan_tile(const int* __restrict__ input, int n, int* __restrict__ result,
                                 PostSlot* slots) {
    __shared__ unsigned tiles_before;

    prefetch_later_tile(input, n);
    int first = blockIdx.x * TILE + warp_index() * ROWS * ROW + 4 * lane_index();
    Rows rows = load_rows(input, first, n);

    // Later tiles wait for this one's sum, so it goes out before any scanning is done.
    unsigned sum = 0;
#pragma unroll
    for (int r = 0; r < ROWS; r++) sum += sum_of(rows.four[r]);
    WarpSums warps = sum_over_warps<THREADS>(warp_total(sum));
    if (warp_index() == 0) {
        unsigned before = look_back(slots, warps.total);
        if (lane_index() == 0) tiles_before = before;
    }

    scan_rows<KIND>(rows);
    __syncthreads();  // `tiles_before` is in place
    store_rows(result, first, n, rows, tiles_before + warps.before);
}

__global__ void __launch_bounds__(THREADS, 5)
    scan(const int* __restrict__ input, int n, int* __restrict__ result, PostSlot* slots) {
    scan_tile<Kind::Exclusive>(input, n, result, slots);
}

void exclusive_scan(int* input, int N, int* result) {
    if (N == 0) return;
    int tiles = (N + TILE - 1) / TILE;
    PostSlot* slots = allocate_empty_slots(tiles);
    scan<<<tiles, THREADS>>>(input, N, result, slots);
    cudaFree(slots);
}
