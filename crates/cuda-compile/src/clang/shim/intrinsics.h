// The intrinsics that are one instruction or a few: bits, chosen roundings, and fast maths.

// Each defines a function that is one PTX instruction. `R` and `RA` are the letters by which
// inline PTX asks for the result's register and the arguments'.
#define GPULAB_PTX1(NAME, INSTRUCTION, T, R, A, RA)          \
    GPULAB_INLINE T NAME(A a) {                              \
        T result;                                            \
        asm(INSTRUCTION " %0, %1;" : "=" R(result) : RA(a)); \
        return result;                                       \
    }
#define GPULAB_PTX2(NAME, INSTRUCTION, T, R)               \
    GPULAB_INLINE T NAME(T a, T b) {                       \
        asm(INSTRUCTION " %0, %0, %1;" : "+" R(a) : R(b)); \
        return a;                                          \
    }
#define GPULAB_PTX3(NAME, INSTRUCTION, T, R)                         \
    GPULAB_INLINE T NAME(T a, T b, T c) {                            \
        asm(INSTRUCTION " %0, %0, %1, %2;" : "+" R(a) : R(b), R(c)); \
        return a;                                                    \
    }

// Bits

GPULAB_PTX1(__popc, "popc.b32", int, "r", unsigned, "r")
GPULAB_PTX1(__popcll, "popc.b64", int, "r", unsigned long long, "l")
GPULAB_PTX1(__clz, "clz.b32", int, "r", int, "r")
GPULAB_PTX1(__clzll, "clz.b64", int, "r", long long, "l")
GPULAB_PTX1(__brev, "brev.b32", unsigned, "r", unsigned, "r")
GPULAB_PTX1(__brevll, "brev.b64", unsigned long long, "l", unsigned long long, "l")
GPULAB_PTX3(__fns, "fns.b32", unsigned, "r")
GPULAB_PTX3(__funnelshift_l, "shf.l.wrap.b32", unsigned, "r")
GPULAB_PTX3(__funnelshift_lc, "shf.l.clamp.b32", unsigned, "r")
GPULAB_PTX3(__funnelshift_r, "shf.r.wrap.b32", unsigned, "r")
GPULAB_PTX3(__funnelshift_rc, "shf.r.clamp.b32", unsigned, "r")
GPULAB_INLINE int __ffs(int bits) { return 32 - __clz(bits & (0u - bits)); }
GPULAB_INLINE int __ffsll(long long bits) { return 64 - __clzll(bits & (0ull - bits)); }
GPULAB_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    return __nvvm_prmt(low, high, selector & 0x7777);
}

#define GPULAB_BIT_CAST(NAME, T, FROM) \
    GPULAB_INLINE T NAME(FROM value) { return __builtin_bit_cast(T, value); }
GPULAB_BIT_CAST(__float_as_int, int, float)
GPULAB_BIT_CAST(__float_as_uint, unsigned, float)
GPULAB_BIT_CAST(__int_as_float, float, int)
GPULAB_BIT_CAST(__uint_as_float, float, unsigned)
GPULAB_BIT_CAST(__double_as_longlong, long long, double)
GPULAB_BIT_CAST(__longlong_as_double, double, long long)
#undef GPULAB_BIT_CAST
GPULAB_INLINE int __double2hiint(double value) { return __double_as_longlong(value) >> 32; }
GPULAB_INLINE int __double2loint(double value) { return __double_as_longlong(value); }
GPULAB_INLINE double __hiloint2double(int high, int low) {
    return __longlong_as_double((unsigned long long)high << 32 | (unsigned)low);
}

// Integer arithmetic

GPULAB_PTX2(__mul24, "mul24.lo.s32", int, "r")
GPULAB_PTX2(__umul24, "mul24.lo.u32", unsigned, "r")
GPULAB_PTX2(__mulhi, "mul.hi.s32", int, "r")
GPULAB_PTX2(__umulhi, "mul.hi.u32", unsigned, "r")
GPULAB_PTX2(__mul64hi, "mul.hi.s64", long long, "l")
GPULAB_PTX2(__umul64hi, "mul.hi.u64", unsigned long long, "l")
GPULAB_PTX3(__sad, "sad.s32", int, "r")
GPULAB_PTX3(__usad, "sad.u32", unsigned, "r")
GPULAB_PTX3(__dp4a, "dp4a.s32.s32", int, "r")
GPULAB_PTX3(__dp4a, "dp4a.u32.u32", unsigned, "r")
GPULAB_PTX3(__dp2a_lo, "dp2a.lo.s32.s32", int, "r")
GPULAB_PTX3(__dp2a_lo, "dp2a.lo.u32.u32", unsigned, "r")
GPULAB_PTX3(__dp2a_hi, "dp2a.hi.s32.s32", int, "r")
GPULAB_PTX3(__dp2a_hi, "dp2a.hi.u32.u32", unsigned, "r")
GPULAB_INLINE int __dp4a(char4 a, char4 b, int sum) {
    return __dp4a(__builtin_bit_cast(int, a), __builtin_bit_cast(int, b), sum);
}
GPULAB_INLINE unsigned __dp4a(uchar4 a, uchar4 b, unsigned sum) {
    return __dp4a(__builtin_bit_cast(unsigned, a), __builtin_bit_cast(unsigned, b), sum);
}
GPULAB_INLINE int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
GPULAB_INLINE int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
GPULAB_INLINE unsigned __uhadd(unsigned a, unsigned b) { return ((long long)a + b) >> 1; }
GPULAB_INLINE unsigned __urhadd(unsigned a, unsigned b) { return ((long long)a + b + 1) >> 1; }

// Arithmetic and conversions with a chosen rounding. None is ever fused with its neighbour.

#define GPULAB_ROUNDED_ARITHMETIC(LETTER, SUFFIX, FORM, T, R)    \
    GPULAB_PTX2(__##LETTER##add##SUFFIX, "add" FORM, T, R)       \
    GPULAB_PTX2(__##LETTER##sub##SUFFIX, "sub" FORM, T, R)       \
    GPULAB_PTX2(__##LETTER##mul##SUFFIX, "mul" FORM, T, R)       \
    GPULAB_PTX2(__##LETTER##div##SUFFIX, "div" FORM, T, R)       \
    GPULAB_PTX1(__##LETTER##rcp##SUFFIX, "rcp" FORM, T, R, T, R) \
    GPULAB_PTX1(__##LETTER##sqrt##SUFFIX, "sqrt" FORM, T, R, T, R)
#define GPULAB_ROUNDED_CONVERSIONS(NAME, SUFFIX, MODE, TYPE, T, R)                      \
    GPULAB_PTX1(__float2##NAME##SUFFIX, "cvt" MODE "i" TYPE ".f32", T, R, float, "f")   \
    GPULAB_PTX1(__double2##NAME##SUFFIX, "cvt" MODE "i" TYPE ".f64", T, R, double, "d") \
    GPULAB_PTX1(__##NAME##2float##SUFFIX, "cvt" MODE ".f32" TYPE, float, "f", T, R)     \
    GPULAB_PTX1(__##NAME##2double##SUFFIX, "cvt" MODE ".f64" TYPE, double, "d", T, R)
#define GPULAB_ROUNDED(SUFFIX, MODE)                                               \
    GPULAB_ROUNDED_ARITHMETIC(f, SUFFIX, MODE ".f32", float, "f")                  \
    GPULAB_ROUNDED_ARITHMETIC(d, SUFFIX, MODE ".f64", double, "d")                 \
    GPULAB_PTX3(__fmaf##SUFFIX, "fma" MODE ".f32", float, "f")                     \
    GPULAB_PTX3(__fma##SUFFIX, "fma" MODE ".f64", double, "d")                     \
    GPULAB_ROUNDED_CONVERSIONS(int, SUFFIX, MODE, ".s32", int, "r")                \
    GPULAB_ROUNDED_CONVERSIONS(uint, SUFFIX, MODE, ".u32", unsigned, "r")          \
    GPULAB_ROUNDED_CONVERSIONS(ll, SUFFIX, MODE, ".s64", long long, "l")           \
    GPULAB_ROUNDED_CONVERSIONS(ull, SUFFIX, MODE, ".u64", unsigned long long, "l") \
    GPULAB_PTX1(__double2float##SUFFIX, "cvt" MODE ".f32.f64", float, "f", double, "d")
GPULAB_ROUNDED(_rn, ".rn")
GPULAB_ROUNDED(_rz, ".rz")
GPULAB_ROUNDED(_rd, ".rm")
GPULAB_ROUNDED(_ru, ".rp")
#undef GPULAB_ROUNDED
#undef GPULAB_ROUNDED_CONVERSIONS
#undef GPULAB_ROUNDED_ARITHMETIC

// Fast, approximate maths

GPULAB_PTX1(__saturatef, "cvt.sat.f32.f32", float, "f", float, "f")
GPULAB_PTX1(__sinf, "sin.approx.f32", float, "f", float, "f")
GPULAB_PTX1(__cosf, "cos.approx.f32", float, "f", float, "f")
GPULAB_PTX1(__log2f, "lg2.approx.f32", float, "f", float, "f")
GPULAB_PTX1(exp2f, "ex2.approx.f32", float, "f", float, "f")
GPULAB_PTX1(rsqrtf, "rsqrt.approx.f32", float, "f", float, "f")
GPULAB_PTX2(__fdividef, "div.approx.f32", float, "f")
GPULAB_INLINE float __expf(float x) { return exp2f(x * 1.44269504f); }
GPULAB_INLINE float __exp10f(float x) { return exp2f(x * 3.32192809f); }
GPULAB_INLINE float __logf(float x) { return __log2f(x) * 0.693147181f; }
GPULAB_INLINE float __log10f(float x) { return __log2f(x) * 0.301029996f; }
GPULAB_INLINE float __powf(float x, float y) { return exp2f(y * __log2f(x)); }
GPULAB_INLINE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
GPULAB_INLINE float __frsqrt_rn(float x) { return 1 / __builtin_sqrt(x); }
GPULAB_INLINE void __sincosf(float x, float* sine, float* cosine) {
    *sine = __sinf(x);
    *cosine = __cosf(x);
}

#undef GPULAB_PTX1
#undef GPULAB_PTX2
#undef GPULAB_PTX3
