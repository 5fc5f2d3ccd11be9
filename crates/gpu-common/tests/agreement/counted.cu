// Kernels whose memory traffic is compared with Nsight Compute's. Each runs as two blocks of 32 x 8
// threads, on arrays of 8,192 floats.

__device__ unsigned thread_id() { return blockIdx.x * 256 + threadIdx.y * 32 + threadIdx.x; }

// Reads every third float and writes one float off the start of a sector.
extern "C" __global__ void strided_copy(const float* in, float* out) { out[thread_id() + 1] = in[3 * thread_id()]; }

// Reads in a scrambled order, and only some lanes write.
extern "C" __global__ void gather(const float* in, float* out) {
    const float value = in[thread_id() * thread_id() % 1021];
    out[thread_id()] = value;
    if (thread_id() % 5 == 0) out[1024 + 2 * thread_id()] = value;
}

template <int PITCH>
__device__ void transpose(const float* in, float* out) {
    __shared__ float tile[32][PITCH];
    for (int row = threadIdx.y; row < 32; row += 8) tile[row][threadIdx.x] = in[row * 64 + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();  // The tile is whole before its columns are read.
    for (int row = threadIdx.y; row < 32; row += 8) out[(blockIdx.x * 32 + row) * 32 + threadIdx.x] = tile[threadIdx.x][row];
}

// A column lies in one bank.
extern "C" __global__ void transpose_unpadded(const float* in, float* out) { transpose<32>(in, out); }

// A column crosses every bank.
extern "C" __global__ void transpose_padded(const float* in, float* out) { transpose<33>(in, out); }

// The stride, and so the conflict, doubles at each level. `volatile` keeps each access one word wide.
extern "C" __global__ void interleaved_sum(const float* in, float* out) {
    __shared__ volatile float partial[256];
    const unsigned rank = thread_id() % 256;
    partial[rank] = in[thread_id()];
    for (unsigned stride = 1; stride < 256; stride *= 2) {
        __syncthreads();  // The sums of the level below are complete.
        if (2 * stride * rank < 256) partial[2 * stride * rank] = partial[2 * stride * rank] + partial[2 * stride * rank + stride];
    }
    if (rank == 0) out[blockIdx.x] = partial[0];
}

// Sixteen bytes a lane, written side by side and read at a stride of two.
extern "C" __global__ void wide_accesses(const float* in, float* out) {
    __shared__ float4 staged[256];
    const unsigned rank = thread_id() % 256;
    staged[rank] = ((const float4*)in)[thread_id()];
    __syncthreads();  // The reads below cross warps.
    ((float4*)out)[2 * thread_id()] = staged[2 * rank % 256];
}

// Each warp loads 16 x 16 halves with `ldmatrix`, four times across a tile whose rows are 8 pieces
// of 16 bytes. `place` says where a row's piece is kept.
template <int PIECES, class Place>
__device__ void load_matrices(const float* in, float* out, Place place) {
    __shared__ float4 tile[32 * PIECES];
    const unsigned rank = thread_id() % 256, lane = threadIdx.x;
    tile[place(rank / 8, rank % 8)] = reinterpret_cast<const float4*>(in)[thread_id()];
    __syncthreads();  // The tile is whole.
    unsigned digest = 0;
    for (unsigned step = 0; step < 4; step++) {
        const unsigned address = __cvta_generic_to_shared(&tile[place(threadIdx.y % 2 * 16 + lane % 16, 2 * step + lane / 16)]);
        unsigned a, b, c, d;
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "r"(address));
        digest += a ^ b ^ c ^ d;
    }
    out[thread_id()] = digest;
}

// A matrix's eight rows lie in the same four banks.
extern "C" __global__ void matrices_unpadded(const float* in, float* out) {
    load_matrices<8>(in, out, [](unsigned row, unsigned piece) { return 8 * row + piece; });
}

// Two pieces of padding spread them over half of the banks.
extern "C" __global__ void matrices_padded_evenly(const float* in, float* out) {
    load_matrices<10>(in, out, [](unsigned row, unsigned piece) { return 10 * row + piece; });
}

// One piece spreads them over all.
extern "C" __global__ void matrices_padded(const float* in, float* out) {
    load_matrices<9>(in, out, [](unsigned row, unsigned piece) { return 9 * row + piece; });
}

// So does a swizzle, which takes no room.
extern "C" __global__ void matrices_swizzled(const float* in, float* out) {
    load_matrices<8>(in, out, [](unsigned row, unsigned piece) { return 8 * row + (piece ^ row % 8); });
}
