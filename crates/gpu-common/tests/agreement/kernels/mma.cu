// The tensor cores through PTX: each shape of `mma`, and the moves of 8 x 8 matrices.
#include "factors.h"

// D = A B + D, by how many registers each lane has of D, A and B. `S` and `F` are the constraints
// of the sums and of the factors.
#define MMA(form, lists, ...) asm volatile("mma.sync.aligned." form " " lists ";" : __VA_ARGS__)
#define TWO(C, x) C(x[0]), C(x[1])
#define FOUR(C, x) C(x[0]), C(x[1]), C(x[2]), C(x[3])
#define MMA_4_4_2(form, S, F) MMA(form, "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3}", FOUR(S, d) : FOUR(F, a), TWO(F, b))
#define MMA_4_2_1(form, S, F) MMA(form, "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3}", FOUR(S, d) : TWO(F, a), F(b[0]))
#define MMA_2_4_2(form, S, F) MMA(form, "{%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1}", TWO(S, d) : FOUR(F, a), TWO(F, b))
#define MMA_2_1_1(form, S, F) MMA(form, "{%0,%1}, {%2}, {%3}, {%0,%1}", TWO(S, d) : F(a[0]), F(b[0]))

// Declares the registers, each made from its own index.
#define OPERANDS(Sum, sum, Factor, factor)                        \
    Sum d[] = {Sum(sum(0)), Sum(sum(2)), Sum(sum(4)), Sum(sum(6))}; \
    const Factor a[] = {factor(8), factor(10), factor(12), factor(14)}, b[] = {factor(16), factor(18)}
#define EACH_SUM(check) for (auto sum : d) check

#define PAIR(name, Pair, letter, form)                                         \
    __device__ u32 name(float low, float high) {                               \
        Pair pair;                                                             \
        asm(form " %0, %1, %2;" : "=" letter(pair) : "f"(high), "f"(low));     \
        return pair;                                                           \
    }
PAIR(pair_of_halves, u32, "r", "cvt.rn.f16x2.f32")
PAIR(pair_of_brains, u32, "r", "cvt.rn.bf16x2.f32")
PAIR(pair_of_quarters, u16, "h", "cvt.rn.satfinite.e4m3x2.f32")

__device__ u32 halves(u32 index) { return pair_of_halves(small(index), small(index + 1)); }
__device__ u32 brains(u32 index) { return pair_of_brains(small(index), small(index + 1)); }
__device__ u32 single(u32 index) { return __float_as_uint(small(index)); }
__device__ u32 any_halves(u32 index) { return pair_of_halves(fraction(index), fraction(index + 1)); }
__device__ u32 any_brains(u32 index) { return pair_of_brains(fraction(index), fraction(index + 1)); }
__device__ u32 any_single(u32 index) { return __float_as_uint(fraction(index)); }
__device__ double any_double(u32 index) { return fraction(index) / 3.0; }
__device__ u32 quarters(u32 index) {
    return pair_of_quarters(small(index), small(index + 1)) | pair_of_quarters(small(index + 32), small(index + 33)) << 16;
}

KERNEL(mma_halves) {
    OPERANDS(float, small, u32, halves);
    MMA_4_4_2("m16n8k16.row.col.f32.f16.f16.f32", "+f", "r"); EACH_SUM(SAME(sum));
    MMA_4_2_1("m16n8k8.row.col.f32.f16.f16.f32", "+f", "r"); EACH_SUM(SAME(sum));
}

KERNEL(mma_half_sums) {
    OPERANDS(u32, halves, u32, halves);
    MMA_2_4_2("m16n8k16.row.col.f16.f16.f16.f16", "+r", "r"); EACH_SUM(SAME(sum));
}

KERNEL(mma_brains) {
    OPERANDS(float, small, u32, brains);
    MMA_4_4_2("m16n8k16.row.col.f32.bf16.bf16.f32", "+f", "r"); EACH_SUM(SAME(sum));
    MMA_4_2_1("m16n8k8.row.col.f32.bf16.bf16.f32", "+f", "r"); EACH_SUM(SAME(sum));
}

KERNEL(mma_tf32) {
    OPERANDS(float, small, u32, single);
    MMA_4_4_2("m16n8k8.row.col.f32.tf32.tf32.f32", "+f", "r"); EACH_SUM(SAME(sum));
    MMA_4_2_1("m16n8k4.row.col.f32.tf32.tf32.f32", "+f", "r"); EACH_SUM(SAME(sum));
}

KERNEL(mma_bytes) {
    OPERANDS(u32, noise, u32, noise);
    MMA_4_4_2("m16n8k32.row.col.s32.s8.s8.s32", "+r", "r"); EACH_SUM(SAME(sum));
    MMA_4_2_1("m16n8k16.row.col.s32.u8.s8.s32", "+r", "r"); EACH_SUM(SAME(sum));
    MMA_2_1_1("m8n8k16.row.col.s32.s8.u8.s32", "+r", "r"); EACH_SUM(SAME(sum));
    d[0] = 0x7fffff00, d[1] = 0x80000100;
    MMA_4_4_2("m16n8k32.row.col.satfinite.s32.s8.s8.s32", "+r", "r"); EACH_SUM(SAME(sum));
}

KERNEL(mma_eight_bit_floats) {
    OPERANDS(float, small, u32, quarters);
    MMA_4_4_2("m16n8k32.row.col.f32.e4m3.e4m3.f32", "+f", "r"); EACH_SUM(SAME(sum));
}

KERNEL(mma_doubles) {
    OPERANDS(double, any_double, double, any_double);
    MMA_2_1_1("m8n8k4.row.col.f64.f64.f64.f64", "+d", "d"); EACH_SUM(SAME(sum));
    MMA_4_4_2("m16n8k8.row.col.f64.f64.f64.f64", "+d", "d"); EACH_SUM(SAME(sum));
}

// With terms of up to 1, the card's sum is within 2^-19 of the true one.
#define CLOSE(sum) WITHIN(0, 0x1p-19f, sum)

KERNEL(mma_random_halves) {
    OPERANDS(float, fraction, u32, any_halves);
    MMA_4_4_2("m16n8k16.row.col.f32.f16.f16.f32", "+f", "r"); EACH_SUM(CLOSE(sum));
}

KERNEL(mma_random_brains) {
    OPERANDS(float, fraction, u32, any_brains);
    MMA_4_4_2("m16n8k16.row.col.f32.bf16.bf16.f32", "+f", "r"); EACH_SUM(CLOSE(sum));
}

// The factors are whole floats, whose low bits the tensor cores ignore.
KERNEL(mma_random_tf32) {
    OPERANDS(float, fraction, u32, any_single);
    MMA_4_4_2("m16n8k8.row.col.f32.tf32.tf32.f32", "+f", "r"); EACH_SUM(CLOSE(sum));
}

KERNEL(matrix_loads) {
    __shared__ uint4 rows[BLOCK];
    rows[rank()] = {noise(0), noise(1), noise(2), noise(3)};
    __syncthreads();  // Every row is there.
    const u32 row = __cvta_generic_to_shared(&rows[rank() * 37 % BLOCK]);
    u32 d[4] = {};
#define LOAD(form, list, ...) asm volatile("ldmatrix.sync.aligned.m8n8." form ".shared.b16 " list : __VA_ARGS__ : "r"(row)); EACH_SUM(SAME(sum))
    LOAD("x1", "{%0}, [%1];", "=r"(d[0])); LOAD("x1.trans", "{%0}, [%1];", "=r"(d[0]));
    LOAD("x2", "{%0,%1}, [%2];", TWO("=r", d)); LOAD("x2.trans", "{%0,%1}, [%2];", TWO("=r", d));
    LOAD("x4", "{%0,%1,%2,%3}, [%4];", FOUR("=r", d)); LOAD("x4.trans", "{%0,%1,%2,%3}, [%4];", FOUR("=r", d));
}

KERNEL(matrix_stores) {
    __shared__ uint4 rows[BLOCK];
    const u32 row = __cvta_generic_to_shared(&rows[rank() ^ 5]), d[] = {noise(0), noise(1), noise(2), noise(3)};
#define STORE(form, list, ...)                                                                                     \
    asm volatile("stmatrix.sync.aligned.m8n8." form ".shared.b16 [%0], " list : : "r"(row), __VA_ARGS__ : "memory"); \
    __syncwarp();                                                                                                  \
    SAME(rows[rank()].x); SAME(rows[rank()].y); SAME(rows[rank()].z); SAME(rows[rank()].w);                        \
    __syncwarp()
    STORE("x4", "{%1,%2,%3,%4};", FOUR("r", d)); STORE("x4.trans", "{%1,%2,%3,%4};", FOUR("r", d));
    STORE("x2", "{%1,%2};", TWO("r", d)); STORE("x1.trans", "{%1};", "r"(d[3]));
}

KERNEL(matrix_transposes) {
    u32 pair = noise(0);
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(pair));
    SAME(pair);
}
