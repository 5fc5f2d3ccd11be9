// <math.h>, and the `min`, `max` and `abs` of CUDA.

// As in C++, a function has a form for floats and one for doubles, which integers also get.
#define GPULAB_UNARY(NAME, DOUBLE)                            \
    GPULAB_INLINE double NAME(double x) { return DOUBLE(x); } \
    GPULAB_INLINE float NAME(float x) { return NAME##f(x); }  \
    template <class T, class = decltype(T() % 1)>             \
    GPULAB_INLINE double NAME(T x) { return DOUBLE(double(x)); }
#define GPULAB_BINARY(NAME, DOUBLE)                                        \
    GPULAB_INLINE double NAME(double x, double y) { return DOUBLE(x, y); } \
    GPULAB_INLINE float NAME(float x, float y) { return NAME##f(x, y); }   \
    template <class X, class Y, class = gpulab::Common<X, Y>>              \
    GPULAB_INLINE double NAME(X x, Y y) { return DOUBLE(x, y); }

namespace gpulab {
// The type in which two numbers are compared. There is none for things that are not numbers.
template <class X, class Y, class = char[__is_class(X) || __is_class(Y) ? -1 : 1]>
using Common = decltype(X() * Y());
}  // namespace gpulab

// Those for which PTX has instructions

#define GPULAB_NATIVE(NAME)                                                 \
    GPULAB_INLINE float NAME##f(float x) { return __builtin_##NAME##f(x); } \
    GPULAB_UNARY(NAME, __builtin_##NAME)
GPULAB_NATIVE(fabs) GPULAB_NATIVE(floor) GPULAB_NATIVE(ceil) GPULAB_NATIVE(trunc)
GPULAB_NATIVE(round) GPULAB_NATIVE(rint) GPULAB_NATIVE(nearbyint)
#undef GPULAB_NATIVE

// Some releases of clang would choose the approximate square root.
GPULAB_INLINE float sqrtf(float x) { return __fsqrt_rn(x); }
GPULAB_UNARY(sqrt, __dsqrt_rn)

#define GPULAB_NATIVE(NAME)                                                             \
    GPULAB_INLINE float NAME##f(float x, float y) { return __builtin_##NAME##f(x, y); } \
    GPULAB_BINARY(NAME, __builtin_##NAME)
GPULAB_NATIVE(fmin) GPULAB_NATIVE(fmax) GPULAB_NATIVE(copysign)
#undef GPULAB_NATIVE

GPULAB_INLINE float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
GPULAB_INLINE float fma(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
GPULAB_INLINE double fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
GPULAB_INLINE float fdividef(float x, float y) { return x / y; }

#define GPULAB_TO_INTEGER(NAME, T, ROUND)                    \
    GPULAB_INLINE T NAME##f(float x) { return ROUND##f(x); } \
    GPULAB_INLINE T NAME(double x) { return ROUND(x); }
GPULAB_TO_INTEGER(lrint, long, rint) GPULAB_TO_INTEGER(llrint, long long, rint)
GPULAB_TO_INTEGER(lround, long, round) GPULAB_TO_INTEGER(llround, long long, round)
#undef GPULAB_TO_INTEGER

#define GPULAB_TEST(NAME)                                            \
    GPULAB_INLINE bool NAME(float x) { return __builtin_##NAME(x); } \
    GPULAB_INLINE bool NAME(double x) { return __builtin_##NAME(x); }
GPULAB_TEST(isnan) GPULAB_TEST(isinf) GPULAB_TEST(isfinite) GPULAB_TEST(signbit)
#undef GPULAB_TEST

// Those that are worked out in double precision, whatever their argument

#define GPULAB_SERIES(NAME)                                          \
    GPULAB_INLINE float NAME##f(float x) { return gpulab::NAME(x); } \
    GPULAB_UNARY(NAME, gpulab::NAME)
GPULAB_SERIES(exp10) GPULAB_SERIES(expm1) GPULAB_SERIES(cbrt)
GPULAB_SERIES(log) GPULAB_SERIES(log2) GPULAB_SERIES(log10) GPULAB_SERIES(log1p)
GPULAB_SERIES(sin) GPULAB_SERIES(cos) GPULAB_SERIES(tan) GPULAB_SERIES(sinpi) GPULAB_SERIES(cospi)
GPULAB_SERIES(asin) GPULAB_SERIES(acos) GPULAB_SERIES(atan)
GPULAB_SERIES(sinh) GPULAB_SERIES(cosh) GPULAB_SERIES(tanh)
GPULAB_SERIES(asinh) GPULAB_SERIES(acosh) GPULAB_SERIES(atanh)
GPULAB_SERIES(erf) GPULAB_SERIES(erfc) GPULAB_SERIES(normcdf)
#undef GPULAB_SERIES

#define GPULAB_SERIES(NAME)                                                      \
    GPULAB_INLINE float NAME##f(float x, float y) { return gpulab::NAME(x, y); } \
    GPULAB_BINARY(NAME, gpulab::NAME)
GPULAB_SERIES(pow) GPULAB_SERIES(hypot) GPULAB_SERIES(atan2) GPULAB_SERIES(fmod) GPULAB_SERIES(fdim)
#undef GPULAB_SERIES

#define GPULAB_PARTS(SUFFIX, T)                                                                      \
    GPULAB_INLINE T ldexp##SUFFIX(T x, int exponent) { return gpulab::ldexp(x, exponent); }          \
    GPULAB_INLINE T scalbn##SUFFIX(T x, int exponent) { return gpulab::ldexp(x, exponent); }         \
    GPULAB_INLINE T frexp##SUFFIX(T x, int* exponent) { return gpulab::frexp(x, exponent); }         \
    GPULAB_INLINE void sincos##SUFFIX(T x, T* sine, T* cosine) { *sine = sin(x), *cosine = cos(x); } \
    GPULAB_INLINE T modf##SUFFIX(T x, T* whole) {                                                    \
        *whole = trunc(x);                                                                           \
        return copysign(isinf(x) ? 0 : x - *whole, x);                                               \
    }
GPULAB_PARTS(f, float) GPULAB_PARTS(, float) GPULAB_PARTS(, double)
#undef GPULAB_PARTS

// Those that stay in single precision, because kernels call them in their inner loops

// 2^(x log2 e), with the whole part of the exponent set aside so that the rest keeps its digits.
GPULAB_INLINE float expf(float x) {
    constexpr float LOG2_E = gpulab::LOG2_E, LOG2_E_REST = gpulab::LOG2_E - LOG2_E;
    x = x < -110 ? -110 : x > 90 ? 90 : x;
    const float half = __builtin_rintf(x * (LOG2_E / 2)), scale = exp2f(half);
    const float rest = __builtin_fmaf(x, LOG2_E_REST, __builtin_fmaf(x, LOG2_E, -2 * half));
    return exp2f(rest) * scale * scale;
}
GPULAB_UNARY(exp, gpulab::exp)
GPULAB_UNARY(exp2, gpulab::exp2)
GPULAB_UNARY(rsqrt, gpulab::rsqrt)

#undef GPULAB_UNARY
#undef GPULAB_BINARY

// min, max and abs

#define GPULAB_CHOICE(NAME, COMPARISON)                                           \
    template <class X, class Y, class T = gpulab::Common<X, Y>>                   \
    GPULAB_INLINE constexpr T NAME(X x, Y y) {                                    \
        if constexpr (__is_floating_point(T)) return f##NAME((T)x, (T)y);         \
        else return (T)x COMPARISON (T)y ? (T)x : (T)y;                           \
    }                                                                             \
    GPULAB_INLINE unsigned u##NAME(unsigned x, unsigned y) { return NAME(x, y); } \
    GPULAB_INLINE long long ll##NAME(long long x, long long y) { return NAME(x, y); }
GPULAB_CHOICE(min, <)
GPULAB_CHOICE(max, >)
#undef GPULAB_CHOICE

GPULAB_INLINE int abs(int x) { return x < 0 ? 0u - x : x; }
GPULAB_INLINE long abs(long x) { return x < 0 ? 0ul - x : x; }
GPULAB_INLINE long long abs(long long x) { return x < 0 ? 0ull - x : x; }
GPULAB_INLINE float abs(float x) { return fabsf(x); }
GPULAB_INLINE double abs(double x) { return fabs(x); }
GPULAB_INLINE long labs(long x) { return abs(x); }
GPULAB_INLINE long long llabs(long long x) { return abs(x); }
