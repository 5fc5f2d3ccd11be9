// find_repeats in a single pass: flag, scan and scatter fused, so the input is read once and only
// the answer is written.
//
// The reference writes a flag for every element, scans the flags and reads them back. Here a flag is
// one bit of a register. One block owns a tile of 16,384 elements, a warp two strips of 1,024, and
// a lane the flags of 32 neighbours in each. Look-back (look_back.cuh) counts the earlier tiles' repeats.

#include "look_back.cuh"

constexpr int THREADS = 256;
constexpr int WARPS = THREADS / WARP_LANES;
constexpr int STRIPS = 2;
constexpr int STRIP = WARP_LANES * WARP_LANES;
constexpr int TILE = WARPS * STRIPS * STRIP;

// The flags of a strip that the array's end cuts short: one ballot makes one lane's word.
__device__ inline unsigned flag_last_strip(const int* input, int first, int n) {
    unsigned flags = 0;
#pragma unroll 8
    for (int lane = 0; lane < WARP_LANES; lane++) {
        int i = first + lane * WARP_LANES + lane_index();
        unsigned word = __ballot_sync(EVERY_LANE, i + 1 < n && input[i] == input[i + 1]);
        if (lane == lane_index()) flags = word;
    }
    return flags;
}

// The flags of a strip with at least one element after it. It is loaded as 8 rows of four elements
// a lane, which is the fast way to load but leaves each lane 4 flags of every row.
__device__ inline unsigned flag_whole_strip(const int* strip) {
    constexpr int ROWS = 8;
    int4 rows[ROWS + 1];
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        rows[r] = __ldcs(reinterpret_cast<const int4*>(strip) + r * WARP_LANES + lane_index());
    }
    rows[ROWS].x = strip[STRIP];

    unsigned flags = 0;
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        // The element after a lane's four is the next lane's first; lane 0 serves the last lane.
        int offered = lane_index() == 0 ? rows[r + 1].x : rows[r].x;
        int next = __shfl_sync(EVERY_LANE, offered, (lane_index() + 1) % WARP_LANES);
        int4 four = rows[r];
        unsigned nibble = (four.x == four.y) | (four.y == four.z) << 1 | (four.z == four.w) << 2 |
                          (four.w == next) << 3;
        flags |= nibble << 4 * r;
    }
    // Eight lanes hold 32 neighbours of each row. Give row r's to the r-th of them, and then put
    // those words in order.
    flags = transpose_fields<4>(flags);
    return __shfl_sync(EVERY_LANE, flags, lane_index() % 4 * ROWS + lane_index() / 4);
}

// Bit b of lane l's result says whether element `first + 32 * l + b` equals the next one.
__device__ inline unsigned flag_strip(const int* input, int first, int n) {
    if (first + STRIP < n) return flag_whole_strip(input + first);
    return first < n ? flag_last_strip(input, first, n) : 0;
}

// Writes the indices of a strip's repeats to `output`, and returns their number. They are gathered
// in shared memory first, so that the stores are coalesced however the repeats fall.
__device__ inline int write_repeats(unsigned flags, int first, int* output) {
    __shared__ unsigned short gathered[WARPS][STRIP];
    unsigned short* repeats = gathered[warp_index()];

    int place = warp_running_sum(__popc(flags));
    int count = from_last_lane(place);
    while (flags) repeats[--place] = lane_index() * WARP_LANES + take_highest_bit(flags);
    __syncwarp();  // the strip's repeats are gathered
#pragma unroll 1
    for (int i = lane_index(); i < count; i += WARP_LANES) output[i] = first + repeats[i];
    __syncwarp();  // and read, so the next strip may overwrite them
    return count;
}

// Asking for five blocks at once caps each thread's registers. An sm_75 has threads for only four.
#if __CUDA_ARCH__ >= 800
constexpr int BLOCKS_PER_SM = 5;
#else
constexpr int BLOCKS_PER_SM = 4;
#endif

// The last block also writes the number of all the repeats to `count`.
__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    list_repeats(const int* __restrict__ input, int n, int* __restrict__ output, int* count,
                 PostSlot* slots) {
    __shared__ int tiles_before;

    int first = blockIdx.x * TILE + warp_index() * STRIPS * STRIP;
    unsigned flags[STRIPS];
    int repeats = 0;
#pragma unroll
    for (int s = 0; s < STRIPS; s++) {
        flags[s] = flag_strip(input, first + s * STRIP, n);
        repeats += __popc(flags[s]);
    }

    WarpSums warps = sum_over_warps<THREADS>(warp_total(repeats));
    if (warp_index() == 0) {
        int before = look_back(slots, warps.total);
        if (lane_index() == 0) tiles_before = before;
        if (lane_index() == 0 && blockIdx.x == gridDim.x - 1) *count = before + warps.total;
    }
    __syncthreads();  // `tiles_before` is in place

    int place = tiles_before + warps.before;
#pragma unroll
    for (int s = 0; s < STRIPS; s++) place += write_repeats(flags[s], first + s * STRIP, output + place);
}

int find_repeats(int* input, int length, int* output) {
    if (length == 0) return 0;
    int tiles = (length + TILE - 1) / TILE;
    PostSlot* slots = allocate_empty_slots(tiles);
    int* count;
    cudaMalloc(&count, sizeof(int));
    list_repeats<<<tiles, THREADS>>>(input, length, output, count, slots);

    int repeats;
    cudaMemcpy(&repeats, count, sizeof(int), cudaMemcpyDeviceToHost);  // waits for the kernel
    cudaFree(count);
    cudaFree(slots);
    return repeats;
}
