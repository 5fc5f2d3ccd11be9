// Microbenchmarks, each of which keeps one part of a card busy and leaves the rest idle.
//
// Every kernel repeats its step `rounds` times. The caller times two counts of rounds and takes the
// difference, so that neither the launch nor a cold start is in the figure. `zeros` holds zeros,
// which the compiler cannot know: adding one to an index makes a load wait for the load before.

constexpr int STEPS = 32;  // in one round of a chain: enough to hide the loop around them
constexpr int LINE_WORDS = 32;

__device__ inline unsigned thread_in_grid() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Keeps a result from being optimised away. The condition never holds.
__device__ inline void keep(unsigned* zeros, unsigned result) {
    if (zeros[0] != 0) zeros[1] = result;
}

// Each step needs the one before. One warp alone shows a step's latency, and a full card its cost.
template <class T, class Step>
__device__ inline void chain(unsigned* zeros, int rounds, T value, Step step) {
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int i = 0; i < STEPS; i++) value = step(value);
    }
    keep(zeros, unsigned(value));
}

__global__ void chain_float(unsigned* zeros, int rounds) {
    chain(zeros, rounds, float(threadIdx.x), [](float x) { return fmaf(x, x, .25f); });
}

__global__ void chain_logic(unsigned* zeros, int rounds) {
    chain(zeros, rounds, threadIdx.x, [=](unsigned x) { return __funnelshift_l(x, rounds, x); });
}

__global__ void chain_special(unsigned* zeros, int rounds) {
    chain(zeros, rounds, float(threadIdx.x), [](float x) {
        asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
        return x;
    });
}

__global__ void chain_double(unsigned* zeros, int rounds) {
    chain(zeros, rounds, double(threadIdx.x), [](double x) { return fma(x, x, .25); });
}

__global__ void chain_divide(unsigned* zeros, int rounds) {
    chain(zeros, rounds, threadIdx.x + 1.f, [](float x) { return 3.f / x; });
}

__global__ void chain_integer_divide(unsigned* zeros, int rounds) {
    chain(zeros, rounds, int(threadIdx.x) + 1, [=](int x) { return (rounds << 12) / x; });
}

__global__ void chain_shuffle(unsigned* zeros, int rounds) {
    chain(zeros, rounds, threadIdx.x, [](unsigned x) { return __shfl_sync(0xffffffffu, x, x); });
}

// Each thread's word holds its own address, so no arithmetic stands between two loads.
__global__ void chain_shared(unsigned* zeros, int rounds) {
    __shared__ unsigned words[1024];
    unsigned address = __cvta_generic_to_shared(words + threadIdx.x);
    words[threadIdx.x] = address + zeros[0];
    chain(zeros, rounds, address, [](unsigned x) {
        asm volatile("ld.volatile.shared.u32 %0, [%0];" : "+r"(x) : : "memory");
        return x;
    });
}

__global__ void chain_l1(unsigned* zeros, int rounds) {
    chain(zeros, rounds, 0u, [=](unsigned x) { return (zeros + threadIdx.x)[x]; });
}

__global__ void chain_barrier(unsigned* zeros, int rounds) {
    chain(zeros, rounds, 0u, [](unsigned x) {
        __syncthreads();  // protects nothing: it is what is being timed
        return x;
    });
}

// The sums of a product of 16 x 16 and 16 x 8 halves, of which each lane holds four.
struct Sums {
    float part[4];
    __device__ explicit operator unsigned() const { return part[0] + part[1] + part[2] + part[3]; }
};

__global__ void chain_tensor(unsigned* zeros, int rounds) {
    unsigned factor = zeros[threadIdx.x];
    chain(zeros, rounds, Sums{}, [=](Sums sums) {
        auto& [a, b, c, d] = sums.part;
#if __CUDA_ARCH__ >= 800
        asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
            : "+f"(a), "+f"(b), "+f"(c), "+f"(d) : "r"(factor));
#else
        // Turing's largest product is half as deep.
        for (int half = 0; half < 2; half++)
            asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};"
                : "+f"(a), "+f"(b), "+f"(c), "+f"(d) : "r"(factor));
#endif
        return sums;
    });
}

__global__ void chain_branch(unsigned* zeros, int rounds) {
    unsigned end = rounds * STEPS, step = zeros[threadIdx.x] + 1, at = 0;
#pragma unroll 1
    while (at < end) at += step;
    keep(zeros, at);
}

// One thread walks through `lines` lines, far apart, and waits for each. `lines` is a power of two.
__global__ void walk(unsigned* zeros, int rounds, unsigned lines) {
    unsigned line = 0;
    for (int round = 0; round < rounds; round++) {
        line = (line + __ldcg(zeros + line * LINE_WORDS) + 1021) & (lines - 1);
    }
    keep(zeros, line);
}

// The sweeps go through `lines` lines again and again, past L1. Eight threads own a whole line.
__device__ inline uint4* part_of_line(unsigned* zeros, int round, unsigned lines) {
    unsigned turn = round * gridDim.x * blockDim.x + thread_in_grid();
    return reinterpret_cast<uint4*>(zeros) + turn % (lines * 8);
}

// Here each thread owns one word of a line that is picked at random.
__device__ inline unsigned* lone_word(unsigned* zeros, int round, unsigned lines) {
    unsigned hash = (round * gridDim.x * blockDim.x + thread_in_grid()) * 0x9e3779b1u;
    hash = (hash ^ hash >> 15) * 0x85ebca6bu;
    return zeros + __umulhi(hash, lines * LINE_WORDS);
}

__global__ void read_whole(unsigned* zeros, int rounds, unsigned lines) {
    unsigned sum = 0;
#pragma unroll 4
    for (int round = 0; round < rounds; round++) {
        uint4 part = __ldcg(part_of_line(zeros, round, lines));
        sum += part.x + part.y + part.z + part.w;
    }
    keep(zeros, sum);
}

__global__ void read_lone(unsigned* zeros, int rounds, unsigned lines) {
    unsigned sum = 0;
#pragma unroll 4
    for (int round = 0; round < rounds; round++) sum += __ldcg(lone_word(zeros, round, lines));
    keep(zeros, sum);
}

__global__ void write_whole(unsigned* zeros, int rounds, unsigned lines) {
    for (int round = 0; round < rounds; round++) *part_of_line(zeros, round, lines) = uint4{};
}

__global__ void write_lone(unsigned* zeros, int rounds, unsigned lines) {
    for (int round = 0; round < rounds; round++) *lone_word(zeros, round, lines) = 0;
}

__global__ void add_spread(unsigned* zeros, int rounds, unsigned lines) {
    unsigned zero = zeros[0];
    for (int round = 0; round < rounds; round++) atomicAdd(lone_word(zeros, round, lines), zero);
}

// Launch blocks of one thread, so that the compiler has no warp's updates to merge.
__global__ void add_to_one_word(unsigned* zeros, int rounds) {
    unsigned zero = zeros[0];
    for (int round = 0; round < rounds; round++) atomicAdd(zeros + LINE_WORDS, zero);
}

__global__ void nothing(unsigned* zeros, int rounds) {}
