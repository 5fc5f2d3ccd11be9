/* The calls that start and stop a profiler. None is listening, so they do nothing. */
#ifndef GPULAB_CUDA_PROFILER_API_H
#define GPULAB_CUDA_PROFILER_API_H

#include "driver_types.h"

static __inline__ cudaError_t cudaProfilerStart(void) { return cudaSuccess; }
static __inline__ cudaError_t cudaProfilerStop(void) { return cudaSuccess; }

#endif
