// The part of the C library that a host function may use, and what makes a whole file device code.

// <stdio.h>, <stdlib.h>, <string.h>

#define RAND_MAX INT_MAX
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define stdout 1
#define stderr 2
#define fprintf(stream, ...) printf(__VA_ARGS__)

inline int puts(const char* text) { return printf("%s\n", text); }
inline int fflush(int) { return 0; }
inline void exit(int status) { gpulab_exit(status); }
inline void abort() { gpulab_exit(EXIT_FAILURE); }
inline void* calloc(size_t count, size_t size) {
    return gpulab_memset(malloc(count * size), 0, count * size);
}

namespace std {
using ::puts, ::fflush, ::exit, ::abort, ::calloc, ::rand, ::srand, ::atoi;
using ::gpulab_memcpy, ::gpulab_memset;
}  // namespace std

// The timer that course code gets from "CycleTimer.h". Reading it waits for the device.
struct CycleTimer {
    static double currentSeconds() { return gpulab_seconds(); }
};

// To NVRTC, all of a file is device code. Clang keeps the two sides apart.
#ifndef __clang__
#undef __host__
#define __host__
#endif

// This is the compilation that the interpreter runs. None of its kernels is used.
#ifdef GPULAB_HOST_PASS

// The compiler's own memcpy and memset go a byte at a time, which would use up the budget.
#define memcpy gpulab_memcpy
#define memset gpulab_memset

// A card's pow(2, 11) is just under 2048. Host code counts on powers and logarithms being exact.
#define GPULAB_NATIVE(name, native)                    \
    template <class... T>                              \
    auto gpulab_##name(T... x)->decltype(name(x...)) { \
        return gpulab_native_##native(x...);           \
    }                                                  \
    namespace std {                                    \
    using ::gpulab_##name;                             \
    }
GPULAB_NATIVE(pow, pow)
GPULAB_NATIVE(powf, pow)
GPULAB_NATIVE(exp2, exp2)
GPULAB_NATIVE(exp2f, exp2)
GPULAB_NATIVE(log, log)
GPULAB_NATIVE(logf, log)
GPULAB_NATIVE(log2, log2)
GPULAB_NATIVE(log2f, log2)
GPULAB_NATIVE(log10, log10)
#define pow(...) gpulab_pow(__VA_ARGS__)
#define powf(...) gpulab_powf(__VA_ARGS__)
#define exp2(...) gpulab_exp2(__VA_ARGS__)
#define exp2f(...) gpulab_exp2f(__VA_ARGS__)
#define log(...) gpulab_log(__VA_ARGS__)
#define logf(...) gpulab_logf(__VA_ARGS__)
#define log2(...) gpulab_log2(__VA_ARGS__)
#define log2f(...) gpulab_log2f(__VA_ARGS__)
#define log10(...) gpulab_log10(__VA_ARGS__)

#endif  // GPULAB_HOST_PASS

// What marks the function through which the interpreter enters.
#ifndef GPULAB_ENTRY
#define GPULAB_ENTRY __global__
#endif

// A file may keep the `main` that tests it under nvcc. Nothing here calls it.
#define main(...) gpulab_main(__VA_ARGS__)
