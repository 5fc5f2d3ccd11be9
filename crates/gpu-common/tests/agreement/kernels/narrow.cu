// Floats of under 32 bits, and pairs of shorts: NVIDIA's types, and the instructions behind them.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "probe.h"

template <class T>
__device__ u32 raw(T value) {
    u32 bits = 0;
    memcpy(&bits, &value, sizeof value);
    return bits;
}

KERNEL(brain_arithmetic) {
    SAME(PTX2("add.rn.bf16", h, h, h)); SAME(PTX2("sub.rn.bf16", h, h, h)); SAME(PTX2("mul.rn.bf16", h, h, h));
    SAME(PTX3("fma.rn.bf16", h, h, h, h)); SAME(PTX1("neg.bf16", h, h)); SAME(PTX1("abs.bf16", h, h));
    SAME(PTX2("min.bf16", h, h, h)); SAME(PTX2("max.NaN.bf16", h, h, h)); SAME(PTX3("fma.rn.relu.bf16", h, h, h, h));
    SAME(PTX2("set.le.bf16.bf16", h, h, h));
}

KERNEL(brain_pairs) {
    const u32 a = bits_of(in.f[0]), b = bits_of(in.f[1]), c = bits_of(in.f[2]);
    SAME(ASM(r, "add.rn.bf16x2 %0, %1, %2;", "r"(a), "r"(b))); SAME(ASM(r, "mul.rn.bf16x2 %0, %1, %2;", "r"(a), "r"(b)));
    SAME(ASM(r, "fma.rn.bf16x2 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)));
    SAME(ASM(r, "max.bf16x2 %0, %1, %2;", "r"(a), "r"(b))); SAME(ASM(r, "set.gtu.bf16x2.bf16x2 %0, %1, %2;", "r"(a), "r"(b)));
    SAME(PTX1("neg.bf16x2", r, r)); SAME(PTX3("fma.rn.relu.bf16x2", r, r, r, r));
}

KERNEL(brain_conversions) {
    SAME(PTX1("cvt.rn.bf16.f32", h, f)); SAME(PTX1("cvt.rz.bf16.f32", h, f)); SAME(PTX1("cvt.rm.bf16.f32", h, f));
    SAME(PTX1("cvt.rn.bf16.f64", h, d)); SAME(PTX1("cvt.f32.bf16", f, h));
    SAME(PTX1("cvt.rn.bf16.s32", h, r)); SAME(PTX1("cvt.rp.bf16.u64", h, l)); SAME(PTX1("cvt.rzi.s32.bf16", r, h));
    SAME(PTX1("cvt.rni.bf16.bf16", h, h)); SAME(PTX2("cvt.rn.bf16x2.f32", r, f, f)); SAME(PTX2("cvt.rn.relu.bf16x2.f32", r, f, f));
}

KERNEL(newer_halves) {
    SAME(PTX2("min.f16", h, h, h)); SAME(PTX2("max.f16x2", r, r, r)); SAME(PTX2("min.NaN.f16x2", r, r, r));
    SAME(PTX3("fma.rn.relu.f16x2", r, r, r, r)); SAME(PTX2("mul.f16x2", r, r, r)); SAME(PTX2("sub.f16x2", r, r, r));
    SAME(PTX2("cvt.rn.f16x2.f32", r, f, f)); SAME(PTX2("cvt.rz.relu.f16x2.f32", r, f, f));
    SAME(PTX1("cvt.rn.satfinite.f16.f32", h, f)); SAME(PTX2("max.NaN.f32", f, f, f));
}

KERNEL(tensor_floats) {
    SAME(PTX1("cvt.rna.tf32.f32", r, f)); SAME(PTX1("cvt.rn.tf32.f32", r, f)); SAME(PTX1("cvt.rz.tf32.f32", r, f));
    SAME(PTX1("cvt.rn.relu.tf32.f32", r, f));
}

KERNEL(eight_bit_floats) {
    SAME(PTX2("cvt.rn.satfinite.e4m3x2.f32", h, f, f)); SAME(PTX2("cvt.rn.satfinite.e5m2x2.f32", h, f, f));
    SAME(PTX1("cvt.rn.satfinite.e4m3x2.f16x2", h, r));
    SAME(PTX1("cvt.rn.f16x2.e4m3x2", r, h)); SAME(PTX1("cvt.rn.f16x2.e5m2x2", r, h));
}

KERNEL(pairs_of_shorts) {
    const u32 a = in.i[0], b = in.i[1], c = in.i[2];
    SAME(PTX2("add.u16x2", r, r, r)); SAME(PTX2("min.s16x2", r, r, r)); SAME(PTX2("max.u16x2", r, r, r));
    SAME(__vimax_s16x2_relu(a, b)); SAME(__vimin_s32_relu(a, b)); SAME(__vimax3_s16x2(a, b, c));
    SAME(__viaddmax_s32_relu(a >> 2, b >> 2, c)); SAME(__viaddmin_u16x2(a, b, c));
}

KERNEL(half_library) {
    const __half a = in.f[0], b = in.f[1], c = in.d[2];
    SAME(raw(a + b)); SAME(raw(a * c)); SAME(raw(__hfma(a, b, c))); SAME(raw(__hmax(a, b))); SAME(a < b); SAME(__hisnan(c));
    SAME(raw(hfloor(a))); SAME(__half2int_rn(b)); SAME(raw(__int2half_rz(in.i[0]))); SAME_OR_NAN(float(a));
    const __half2 pair = __floats2half2_rn(in.f[0], in.f[1]), other = __half2half2(c);
    SAME(raw(__hfma2(pair, other, __lowhigh2highlow(pair)))); SAME(raw(__hlt2(pair, other)));
    SAME(raw(__shfl_xor_sync(ALL_LANES, pair, 1)));
    WITHIN(1 << 13, 1e-7f, float(a / b)); WITHIN(1 << 13, 1e-7f, float(hexp(a))); WITHIN(1 << 13, 0, float(hsqrt(b)));
}

KERNEL(brain_library) {
    const __nv_bfloat16 a = in.f[0], b = in.f[1], c = in.f[2];
    SAME(raw(a + b)); SAME(raw(a * c)); SAME(raw(__hfma(a, b, c))); SAME(raw(__hmin(a, b))); SAME(a >= b);
    SAME(raw(hceil(a))); SAME(__bfloat162int_rz(b)); SAME(float(c));
    const __nv_bfloat162 pair = __floats2bfloat162_rn(in.f[0], in.f[1]);
    SAME(raw(__hadd2(pair, __bfloat162bfloat162(c)))); SAME(__bfloat1622float2(pair).y);
    WITHIN(1 << 16, 1e-38f, float(a / b));
}
