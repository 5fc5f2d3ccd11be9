// Inputs for products, as functions of the thread and of an index.
#pragma once

#include "probe.h"

__device__ inline u32 noise(u32 index) {
    u32 bits = (thread_id() * 1021 + index) * 0x9e3779b1u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    return bits ^ bits >> 13;
}

// From -4 to 4. Every sum of products of these is exact, even in a half.
__device__ inline float small(u32 index) { return i32(noise(index) % 9) - 4; }

// From -1 to 1.
__device__ inline float fraction(u32 index) { return i32(noise(index)) * 0x1p-31f; }
