// Device code that one file defines and another uses.
#pragma once

extern __constant__ int slope;
extern __device__ int calls;

__device__ int ramp(int x);
