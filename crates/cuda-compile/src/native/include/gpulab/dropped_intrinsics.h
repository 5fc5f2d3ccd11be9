/* The shuffles and votes that name no lanes, which cards since Volta lack. Each acts on the lanes
   that are running together, as it did. cuda_runtime.h ends by including this.

   They are templates so that a program's own overloads, often for double, are chosen first. */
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

/* NVIDIA's headers still declare some of the votes, as instructions that no longer assemble. */
#define __any(predicate) __any_sync(__activemask(), predicate)
#define __all(predicate) __all_sync(__activemask(), predicate)
#define __ballot(predicate) __ballot_sync(__activemask(), predicate)

#endif
