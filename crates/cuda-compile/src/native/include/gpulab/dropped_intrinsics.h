/* The shuffles and votes that name no lanes, which cards since Volta lack. Each acts on the lanes
   that are running together, as it did. cuda_runtime.h ends by including this.

   The shuffles are templates so that a program's own overloads, often for double, win. */
#if defined(__CUDACC__) && !defined(GPULAB_DROPPED_INTRINSICS_H)
#define GPULAB_DROPPED_INTRINSICS_H

#define GPULAB_SHUFFLE(name)                                             \
    template <class T>                                                   \
    __device__ __forceinline__ T name(T value, int lane, int width = 32) { \
        return name##_sync(__activemask(), value, lane, width);          \
    }
GPULAB_SHUFFLE(__shfl)
GPULAB_SHUFFLE(__shfl_up)
GPULAB_SHUFFLE(__shfl_down)
GPULAB_SHUFFLE(__shfl_xor)
#undef GPULAB_SHUFFLE

static __device__ __inline__ int __any(int vote) { return __any_sync(__activemask(), vote); }
static __device__ __inline__ int __all(int vote) { return __all_sync(__activemask(), vote); }
static __device__ __inline__ unsigned __ballot(int vote) { return __ballot_sync(__activemask(), vote); }

#endif
