// What makes clang's CUDA mode into CUDA C++: the qualifiers, and the little of C that is built in.
//
// The shim's files are joined in the order that `mod.rs` lists them.

#ifdef GPULAB_HOST_PASS
// Here a kernel is only a stub that launches it. With no lines of its own, the launch is blamed.
#define __global__ __attribute__((global, nodebug))
#define GPULAB_ENTRY
#else
#define __global__ __attribute__((global))
#endif
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __grid_constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __CUDACC__ 1

// The shim's code has no lines, so a finding or a counter in it goes to the line that called it.
#define GPULAB_INLINE inline __attribute__((host, device, always_inline, nodebug))
#define GPULAB_DEVICE inline __attribute__((device, always_inline, nodebug))
#define GPULAB_ROUTINE inline __attribute__((host, device, nodebug))

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;
#define NULL __null
#define offsetof(type, member) __builtin_offsetof(type, member)

extern "C" {
__host__ __device__ int printf(const char* format, ...);
__host__ __device__ void* malloc(size_t bytes);
__host__ __device__ void free(void* pointer);
__host__ __device__ void __assertfail(const char* condition, const char* file, unsigned line,
                                      const char* function, size_t character_bytes);
}

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) \
    ((__VA_ARGS__) ? (void)0 : __assertfail(#__VA_ARGS__, __FILE__, __LINE__, __func__, 1))
#endif

GPULAB_INLINE void* memcpy(void* to, const void* from, size_t bytes) {
    return __builtin_memcpy(to, from, bytes);
}
GPULAB_INLINE void* memset(void* to, int byte, size_t bytes) {
    return __builtin_memset(to, byte, bytes);
}

// Clang declares these itself, once for each side, so each side needs a definition of its own.
#pragma clang diagnostic ignored "-Winline-new-delete"
#define GPULAB_HEAP(SIDE)                                                    \
    inline SIDE void* operator new(size_t bytes) { return malloc(bytes); }   \
    inline SIDE void* operator new[](size_t bytes) { return malloc(bytes); } \
    inline SIDE void operator delete(void* at) noexcept { free(at); }        \
    inline SIDE void operator delete[](void* at) noexcept { free(at); }
GPULAB_HEAP(__host__)
GPULAB_HEAP(__device__)
#undef GPULAB_HEAP
GPULAB_INLINE void* operator new(size_t, void* at) noexcept { return at; }

namespace std {

template <class T>
class initializer_list {
    const T* first = nullptr;
    size_t count = 0;

public:
    constexpr const T* begin() const { return first; }
    constexpr const T* end() const { return first + count; }
    constexpr size_t size() const { return count; }
};

template <class T>
constexpr __remove_reference_t(T)&& move(T&& value) noexcept {
    return static_cast<__remove_reference_t(T)&&>(value);
}
template <class T>
constexpr T&& forward(__remove_reference_t(T)& value) noexcept {
    return static_cast<T&&>(value);
}

}  // namespace std
