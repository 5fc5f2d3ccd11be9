// How threads work together: barriers, fences, votes, shuffles, atomics and cache hints.
//
// Most are inline PTX, whose meaning does not change from one release of clang to the next as
// that of its builtins does. `__syncthreads` is clang's own.

#define GPULAB_BARRIER(NAME, TEXT)                                      \
    GPULAB_DEVICE int NAME(int vote) {                                  \
        int result;                                                     \
        asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; " TEXT " }" \
                     : "=r"(result) : "r"(vote) : "memory");            \
        return result;                                                  \
    }
GPULAB_BARRIER(__syncthreads_count, "bar.red.popc.u32 %0, 0, p;")
GPULAB_BARRIER(__syncthreads_and, "bar.red.and.pred p, 0, p; selp.s32 %0, 1, 0, p;")
GPULAB_BARRIER(__syncthreads_or, "bar.red.or.pred p, 0, p; selp.s32 %0, 1, 0, p;")
#undef GPULAB_BARRIER

GPULAB_DEVICE void __syncwarp(unsigned mask = ~0u) { __nvvm_bar_warp_sync(mask); }
GPULAB_DEVICE void __threadfence_block() { asm volatile("membar.cta;" ::: "memory"); }
GPULAB_DEVICE void __threadfence() { asm volatile("membar.gl;" ::: "memory"); }
GPULAB_DEVICE void __threadfence_system() { asm volatile("membar.sys;" ::: "memory"); }
GPULAB_DEVICE void __trap() { asm volatile("trap;"); }
GPULAB_DEVICE void __nanosleep(unsigned ns) { asm volatile("nanosleep.u32 %0;" ::"r"(ns)); }
GPULAB_DEVICE clock_t clock() { return __nvvm_read_ptx_sreg_clock(); }
GPULAB_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }

// Votes

GPULAB_DEVICE unsigned __ballot_sync(unsigned mask, int vote) { return __nvvm_vote_ballot_sync(mask, vote); }
GPULAB_DEVICE int __all_sync(unsigned mask, int vote) { return __nvvm_vote_all_sync(mask, vote); }
GPULAB_DEVICE int __any_sync(unsigned mask, int vote) { return __nvvm_vote_any_sync(mask, vote); }
GPULAB_DEVICE int __uni_sync(unsigned mask, int vote) { return __nvvm_vote_uni_sync(mask, vote); }
GPULAB_DEVICE unsigned __activemask() {
    unsigned mask;
    asm volatile("activemask.b32 %0;" : "=r"(mask));
    return mask;
}

// Shuffles and matches, of words and of pairs of words

// `clamp` is PTX's third operand: which bits of a lane number are its group's, and the last lane.
#define GPULAB_SHUFFLE(NAME, MODE, LANE, LAST, T)                              \
    GPULAB_DEVICE T NAME(unsigned mask, T value, LANE lane, int width = 32) {  \
        const int clamp = (32 - width) << 8 | LAST;                            \
        int words[sizeof(T) / 4];                                              \
        __builtin_memcpy(words, &value, sizeof value);                         \
        words[0] = __nvvm_shfl_sync_##MODE##_i32(mask, words[0], lane, clamp); \
        if constexpr (sizeof(T) == 8) {                                        \
            int& high = words[sizeof(T) / 8];                                  \
            high = __nvvm_shfl_sync_##MODE##_i32(mask, high, lane, clamp);     \
        }                                                                      \
        return __builtin_bit_cast(T, words);                                   \
    }
#define GPULAB_EXCHANGES(T, BITS, WORD)                                                           \
    GPULAB_SHUFFLE(__shfl_sync, idx, int, 31, T)                                                  \
    GPULAB_SHUFFLE(__shfl_up_sync, up, unsigned, 0, T)                                            \
    GPULAB_SHUFFLE(__shfl_down_sync, down, unsigned, 31, T)                                       \
    GPULAB_SHUFFLE(__shfl_xor_sync, bfly, int, 31, T)                                             \
    GPULAB_DEVICE unsigned __match_any_sync(unsigned mask, T value) {                             \
        return __nvvm_match_any_sync_i##BITS(mask, __builtin_bit_cast(WORD, value));              \
    }                                                                                             \
    GPULAB_DEVICE unsigned __match_all_sync(unsigned mask, T value, int* all_same) {              \
        return __nvvm_match_all_sync_i##BITS##p(mask, __builtin_bit_cast(WORD, value), all_same); \
    }
GPULAB_EXCHANGES(int, 32, int)
GPULAB_EXCHANGES(unsigned, 32, int)
GPULAB_EXCHANGES(float, 32, int)
GPULAB_EXCHANGES(long, 64, long)
GPULAB_EXCHANGES(unsigned long, 64, long)
GPULAB_EXCHANGES(long long, 64, long)
GPULAB_EXCHANGES(unsigned long long, 64, long)
GPULAB_EXCHANGES(double, 64, long)
#undef GPULAB_EXCHANGES
#undef GPULAB_SHUFFLE

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
#define GPULAB_REDUCE(OP, TYPE, T)                                                             \
    GPULAB_DEVICE T __reduce_##OP##_sync(unsigned mask, T value) {                             \
        asm volatile("redux.sync." #OP "." TYPE " %0, %0, %1;" : "+r"(value) : "r"(mask));     \
        return value;                                                                          \
    }
GPULAB_REDUCE(add, "s32", int) GPULAB_REDUCE(add, "u32", unsigned)
GPULAB_REDUCE(min, "s32", int) GPULAB_REDUCE(min, "u32", unsigned)
GPULAB_REDUCE(max, "s32", int) GPULAB_REDUCE(max, "u32", unsigned)
GPULAB_REDUCE(and, "b32", unsigned) GPULAB_REDUCE(or, "b32", unsigned) GPULAB_REDUCE(xor, "b32", unsigned)
#undef GPULAB_REDUCE
#endif

// Atomics. `R` is the letter by which inline PTX asks for a register that holds a `T`.

#define GPULAB_ATOMIC(NAME, INSTRUCTION, T, R)                                          \
    GPULAB_DEVICE T NAME(T* at, T value) {                                              \
        asm volatile(INSTRUCTION " %0, [%1], %0;" : "+" R(value) : "l"(at) : "memory"); \
        return value;                                                                   \
    }
#define GPULAB_COMPARE_AND_SWAP(NAME, INSTRUCTION, T, R)                                                 \
    GPULAB_DEVICE T NAME(T* at, T expected, T value) {                                                   \
        asm volatile(INSTRUCTION " %0, [%1], %2, %0;" : "+" R(value) : "l"(at), R(expected) : "memory"); \
        return value;                                                                                    \
    }
#define GPULAB_INTEGER_ATOMICS(SUFFIX, ATOM, T, SIGN, BITS, R)           \
    GPULAB_ATOMIC(atomicAdd##SUFFIX, ATOM ".add.u" BITS, T, R)           \
    GPULAB_ATOMIC(atomicMin##SUFFIX, ATOM ".min." SIGN BITS, T, R)       \
    GPULAB_ATOMIC(atomicMax##SUFFIX, ATOM ".max." SIGN BITS, T, R)       \
    GPULAB_ATOMIC(atomicAnd##SUFFIX, ATOM ".and.b" BITS, T, R)           \
    GPULAB_ATOMIC(atomicOr##SUFFIX, ATOM ".or.b" BITS, T, R)             \
    GPULAB_ATOMIC(atomicXor##SUFFIX, ATOM ".xor.b" BITS, T, R)           \
    GPULAB_ATOMIC(atomicExch##SUFFIX, ATOM ".exch.b" BITS, T, R)         \
    GPULAB_COMPARE_AND_SWAP(atomicCAS##SUFFIX, ATOM ".cas.b" BITS, T, R) \
    GPULAB_DEVICE T atomicSub##SUFFIX(T* at, T value) { return atomicAdd##SUFFIX(at, 0ull - value); }
#define GPULAB_ATOMICS(SUFFIX, ATOM)                                         \
    GPULAB_INTEGER_ATOMICS(SUFFIX, ATOM, int, "s", "32", "r")                \
    GPULAB_INTEGER_ATOMICS(SUFFIX, ATOM, unsigned, "u", "32", "r")           \
    GPULAB_INTEGER_ATOMICS(SUFFIX, ATOM, long long, "s", "64", "l")          \
    GPULAB_INTEGER_ATOMICS(SUFFIX, ATOM, unsigned long long, "u", "64", "l") \
    GPULAB_ATOMIC(atomicInc##SUFFIX, ATOM ".inc.u32", unsigned, "r")         \
    GPULAB_ATOMIC(atomicDec##SUFFIX, ATOM ".dec.u32", unsigned, "r")         \
    GPULAB_ATOMIC(atomicAdd##SUFFIX, ATOM ".add.f32", float, "f")            \
    GPULAB_ATOMIC(atomicAdd##SUFFIX, ATOM ".add.f64", double, "d")           \
    GPULAB_ATOMIC(atomicExch##SUFFIX, ATOM ".exch.b32", float, "f")          \
    GPULAB_COMPARE_AND_SWAP(atomicCAS##SUFFIX, ATOM ".cas.b16", unsigned short, "h")
GPULAB_ATOMICS(, "atom")
GPULAB_ATOMICS(_block, "atom.cta")
GPULAB_ATOMICS(_system, "atom.sys")
#undef GPULAB_ATOMICS
#undef GPULAB_INTEGER_ATOMICS
#undef GPULAB_COMPARE_AND_SWAP
#undef GPULAB_ATOMIC

// Cache hints. The simulator has no caches, so each is an ordinary access. The empty statement
// keeps the optimiser from merging it with another, or from moving it out of a loop.

template <class T>
GPULAB_DEVICE T __ldg(const T* at) { return *at; }

#define GPULAB_LOAD(NAME) \
    template <class T>    \
    GPULAB_DEVICE T NAME(const T* at) { asm volatile("" ::: "memory"); return *at; }
#define GPULAB_STORE(NAME) \
    template <class T>     \
    GPULAB_DEVICE void NAME(T* at, __remove_cv(T) value) { *at = value; asm volatile("" ::: "memory"); }
GPULAB_LOAD(__ldca) GPULAB_LOAD(__ldcg) GPULAB_LOAD(__ldcs) GPULAB_LOAD(__ldlu) GPULAB_LOAD(__ldcv)
GPULAB_STORE(__stwb) GPULAB_STORE(__stcg) GPULAB_STORE(__stcs) GPULAB_STORE(__stwt)
#undef GPULAB_LOAD
#undef GPULAB_STORE

// Address spaces

GPULAB_DEVICE unsigned __isGlobal(const void* at) { return __nvvm_isspacep_global(at); }
GPULAB_DEVICE unsigned __isShared(const void* at) { return __nvvm_isspacep_shared(at); }
GPULAB_DEVICE unsigned __isConstant(const void* at) { return __nvvm_isspacep_const(at); }
GPULAB_DEVICE unsigned __isLocal(const void* at) { return __nvvm_isspacep_local(at); }
GPULAB_DEVICE size_t __cvta_generic_to_shared(const void* at) {
    asm("cvta.to.shared.u64 %0, %0;" : "+l"(at));
    return (size_t)at;
}
GPULAB_DEVICE void* __cvta_shared_to_generic(size_t at) {
    asm("cvta.shared.u64 %0, %0;" : "+l"(at));
    return (void*)at;
}
