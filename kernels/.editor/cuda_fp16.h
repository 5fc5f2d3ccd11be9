// Tells an editor of halves. It only declares them: a compiler is given NVIDIA's header.
#pragma once

struct alignas(2) __half {
    __half() = default;
    __host__ __device__ __half(float);
    __host__ __device__ operator float() const;
    __device__ __half& operator+=(const __half&);
    __device__ __half& operator-=(const __half&);
    __device__ __half& operator*=(const __half&);
    __device__ __half& operator/=(const __half&);

private:
    unsigned short bits;
};

struct alignas(4) __half2 {
    __half x, y;
};

using half = __half;
using half2 = __half2;

__host__ __device__ half __float2half(float);
__host__ __device__ half __float2half_rn(float);
__host__ __device__ float __half2float(half);
__host__ __device__ half2 __floats2half2_rn(float low, float high);
__host__ __device__ half2 __float22half2_rn(float2);
__host__ __device__ float2 __half22float2(half2);
