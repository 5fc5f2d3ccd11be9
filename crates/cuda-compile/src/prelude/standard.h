// Stands in for the C and CUDA headers, of which NVRTC has none. Like the headers that nvcc adds,
// it is part of every program.
#pragma once

// <stdint.h>, <sys/types.h>
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
#ifdef GPULAB_LIBCUDACXX  // which declares them again, and like this
typedef long long int64_t;
typedef unsigned long long uint64_t;
#else
typedef ptrdiff_t int64_t;
typedef size_t uint64_t;
#endif
typedef int64_t intptr_t;
typedef uint64_t uintptr_t;
typedef ptrdiff_t ssize_t;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-2147483647 - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295U
#define INT64_MIN (-9223372036854775807LL - 1)
#define INT64_MAX 9223372036854775807LL
#define UINT64_MAX 18446744073709551615ULL
#define SIZE_MAX UINT64_MAX

// <limits.h>
#define CHAR_BIT 8
#define SCHAR_MIN INT8_MIN
#define SCHAR_MAX INT8_MAX
#define UCHAR_MAX UINT8_MAX
#define SHRT_MIN INT16_MIN
#define SHRT_MAX INT16_MAX
#define USHRT_MAX UINT16_MAX
#define INT_MIN INT32_MIN
#define INT_MAX INT32_MAX
#define UINT_MAX UINT32_MAX
#define LONG_MAX ((long)(ULONG_MAX >> 1))
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX (~0UL)
#define LLONG_MIN INT64_MIN
#define LLONG_MAX INT64_MAX
#define ULLONG_MAX UINT64_MAX

// <float.h>
#define FLT_MIN 1.17549435e-38f
#define FLT_MAX 3.40282347e+38f
#define FLT_EPSILON 1.19209290e-7f
#define DBL_MIN 2.2250738585072014e-308
#define DBL_MAX 1.7976931348623157e+308
#define DBL_EPSILON 2.2204460492503131e-16

// <math.h>, <math_constants.h>
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define CUDART_PI_F 3.141592654f

// <cmath> takes integers too, as in log2(n) and pow(2, d), where NVRTC finds the call ambiguous.
#ifndef __clang__
#define GPULAB_ON_INTEGERS(name)               \
    template <class T, class = decltype(~T())> \
    __device__ double name(T x) {              \
        return name(double(x));                \
    }
GPULAB_ON_INTEGERS(ceil)
GPULAB_ON_INTEGERS(floor)
GPULAB_ON_INTEGERS(round)
GPULAB_ON_INTEGERS(sqrt)
GPULAB_ON_INTEGERS(exp)
GPULAB_ON_INTEGERS(exp2)
GPULAB_ON_INTEGERS(log)
GPULAB_ON_INTEGERS(log2)
GPULAB_ON_INTEGERS(log10)
#undef GPULAB_ON_INTEGERS

template <class Base, class Power, class = decltype(double(Base()) + double(Power()))>
__device__ double pow(Base x, Power y) {
    return pow(double(x), double(y));
}
#endif

// <stddef.h>
#ifndef offsetof
#define offsetof(type, member) ((size_t) & ((type*)0)->member)
#endif

namespace std {

// <cstdint>, <cstddef>, <cstdio>, <cstdlib>, <cstring>
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::intptr_t, ::ptrdiff_t;
using ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uintptr_t, ::size_t;
using ::printf, ::malloc, ::free, ::memcpy, ::memset;

// <cmath>
using ::abs, ::fabs, ::fmin, ::fmax, ::fmod, ::fma, ::copysign, ::isnan, ::isinf, ::isfinite;
using ::floor, ::ceil, ::round, ::trunc, ::rint, ::lround, ::sqrt, ::cbrt, ::hypot, ::pow;
using ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::erf, ::erfc;
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh;

// <algorithm>, <utility>. Using the global min and max keeps `using namespace std` unambiguous.
using ::min, ::max;

template <class T>
__device__ constexpr T clamp(T value, T low, T high) {
    return value < low ? low : high < value ? high : value;
}

template <class T>
__device__ inline void swap(T& a, T& b) {
    T first = a;
    a = b;
    b = first;
}

// <limits>
template <class T>
struct numeric_limits;

#define GPULAB_LIMITS(T, LOWEST, MIN, MAX, EPSILON, INFINITE)         \
    template <>                                                       \
    struct numeric_limits<T> {                                        \
        __device__ static constexpr T lowest() { return LOWEST; }     \
        __device__ static constexpr T min() { return MIN; }           \
        __device__ static constexpr T max() { return MAX; }           \
        __device__ static constexpr T epsilon() { return EPSILON; }   \
        __device__ static constexpr T infinity() { return INFINITE; } \
    };
GPULAB_LIMITS(int, INT_MIN, INT_MIN, INT_MAX, 0, 0)
GPULAB_LIMITS(long, LONG_MIN, LONG_MIN, LONG_MAX, 0, 0)
GPULAB_LIMITS(long long, LLONG_MIN, LLONG_MIN, LLONG_MAX, 0, 0)
GPULAB_LIMITS(unsigned, 0, 0, UINT_MAX, 0, 0)
GPULAB_LIMITS(unsigned long, 0, 0, ULONG_MAX, 0, 0)
GPULAB_LIMITS(unsigned long long, 0, 0, ULLONG_MAX, 0, 0)
GPULAB_LIMITS(float, -FLT_MAX, FLT_MIN, FLT_MAX, FLT_EPSILON, INFINITY)
GPULAB_LIMITS(double, -DBL_MAX, DBL_MIN, DBL_MAX, DBL_EPSILON, HUGE_VAL)
#undef GPULAB_LIMITS

}  // namespace std
