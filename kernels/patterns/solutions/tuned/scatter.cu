// Scatter by a permutation, in two steps, as the post does it: sort by district, then deliver.
//
// The reference writes 4 bytes at a time all over `out`. Each write leaves the cache before its
// neighbours arrive, so memory has to read a sector and write it back for every element. Here `out`
// is cut into at most 256 districts. `sort_parcels` groups the elements by district, and `deliver`
// works through the groups in order, so that one district's sectors fill up while they are in L2.
//
// A permutation sends a district exactly as many parcels as it has places. So district d's parcels
// can lie where its places do, from d << district_bits on, and nothing has to be counted first.

#include "warp.cuh"

constexpr int DISTRICTS = 256;
constexpr int THREADS = DISTRICTS;  // thread d keeps the books of district d
constexpr int PER_THREAD = 16;
constexpr int TILE = THREADS * PER_THREAD;

struct alignas(8) Parcel {
    int place;
    int value;
};

// One block owns a tile of the input. It orders the tile by district in shared memory, so that each
// district's share goes out as one run. `filled` counts each district's parcels, and starts at 0.
__global__ void __launch_bounds__(THREADS)
sort_parcels(const int* __restrict__ in, const int* __restrict__ indices, int n, int district_bits,
             int* __restrict__ filled, Parcel* __restrict__ parcels) {
    __shared__ Parcel ordered[TILE];
    __shared__ int counts[THREADS];        // how many of the tile's parcels each district gets
    __shared__ int tile_starts[THREADS];   // where its run starts in `ordered`
    __shared__ int final_starts[THREADS];  // and where in `parcels`
    int first = blockIdx.x * TILE;
    int size = min(TILE, n - first);

    Parcel mine[PER_THREAD];
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++) {
        int i = k * THREADS + threadIdx.x;
        mine[k] = i < size ? Parcel{indices[first + i], in[first + i]} : Parcel{-1, 0};
    }
    counts[threadIdx.x] = 0;
    __syncthreads();  // every count is 0

    int ranks[PER_THREAD];  // each parcel's position within its run
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++) {
        ranks[k] = mine[k].place < 0 ? 0 : atomicAdd(&counts[mine[k].place >> district_bits], 1);
    }
    __syncthreads();  // the counts are final

    int district = threadIdx.x;
    int count = counts[district];
    int earlier = count > 0 ? atomicAdd(&filled[district], count) : 0;
    unsigned through = warp_running_sum(count);
    tile_starts[district] = sum_over_warps<THREADS>(through).before + through - count;
    final_starts[district] = (district << district_bits) + earlier;
    __syncthreads();  // every run has its two starts

#pragma unroll
    for (int k = 0; k < PER_THREAD; k++) {
        if (mine[k].place < 0) continue;
        ordered[tile_starts[mine[k].place >> district_bits] + ranks[k]] = mine[k];
    }
    __syncthreads();  // the tile is in order

    for (int i = threadIdx.x; i < size; i += THREADS) {
        Parcel parcel = ordered[i];
        int run = parcel.place >> district_bits;
        parcels[final_starts[run] + (i - tile_starts[run])] = parcel;
    }
}

// One thread owns one parcel.
__global__ void deliver(const Parcel* __restrict__ parcels, int* __restrict__ out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Parcel parcel = parcels[i];
    out[parcel.place] = parcel.value;
}

void launch_scatter(const int* in, const int* indices, int* out, int n) {
    if (n == 0) return;
    int district_bits = 0;  // a district has 2^district_bits places: as few as will cover `out`
    while ((n - 1) >> district_bits >= DISTRICTS) district_bits++;

    int* filled;
    Parcel* parcels;
    cudaMalloc(&filled, DISTRICTS * sizeof(int));
    cudaMalloc(&parcels, n * sizeof(Parcel));
    cudaMemset(filled, 0, DISTRICTS * sizeof(int));

    int tiles = (n + TILE - 1) / TILE;
    sort_parcels<<<tiles, THREADS>>>(in, indices, n, district_bits, filled, parcels);
    deliver<<<(n + THREADS - 1) / THREADS, THREADS>>>(parcels, out, n);

    cudaFree(parcels);
    cudaFree(filled);
}
