// The vector types, and the variables that tell a thread where it is.

// Two elements are aligned to their whole size, and four likewise, up to 16 bytes.
#define GPULAB_VECTORS(NAME, T)                                                   \
    struct NAME##1 { T x; };                                                      \
    struct alignas(2 * sizeof(T)) NAME##2 { T x, y; };                            \
    struct NAME##3 { T x, y, z; };                                                \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) NAME##4 { T x, y, z, w; }; \
    GPULAB_INLINE NAME##1 make_##NAME##1(T x) { return {x}; }                     \
    GPULAB_INLINE NAME##2 make_##NAME##2(T x, T y) { return {x, y}; }             \
    GPULAB_INLINE NAME##3 make_##NAME##3(T x, T y, T z) { return {x, y, z}; }     \
    GPULAB_INLINE NAME##4 make_##NAME##4(T x, T y, T z, T w) { return {x, y, z, w}; }
GPULAB_VECTORS(char, signed char)
GPULAB_VECTORS(uchar, unsigned char)
GPULAB_VECTORS(short, short)
GPULAB_VECTORS(ushort, unsigned short)
GPULAB_VECTORS(int, int)
GPULAB_VECTORS(uint, unsigned)
GPULAB_VECTORS(long, long)
GPULAB_VECTORS(ulong, unsigned long)
GPULAB_VECTORS(longlong, long long)
GPULAB_VECTORS(ulonglong, unsigned long long)
GPULAB_VECTORS(float, float)
GPULAB_VECTORS(double, double)
#undef GPULAB_VECTORS

struct dim3 {
    unsigned x, y, z;
    GPULAB_INLINE constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    GPULAB_INLINE constexpr dim3(uint3 other) : x(other.x), y(other.y), z(other.z) {}
    GPULAB_INLINE constexpr operator uint3() const { return {x, y, z}; }
};

// These are not macros, because host code often has a `dim3 blockDim` of its own. Reading a
// property calls its getter, which reads one special register.
#define GPULAB_AXIS(REGISTER, AXIS)                        \
    __declspec(property(get = read_##AXIS)) unsigned AXIS; \
    static GPULAB_DEVICE unsigned read_##AXIS() { return __nvvm_read_ptx_sreg_##REGISTER##_##AXIS(); }
#define GPULAB_POSITION(NAME, REGISTER)                            \
    struct gpulab_##NAME {                                         \
        GPULAB_AXIS(REGISTER, x)                                   \
        GPULAB_AXIS(REGISTER, y)                                   \
        GPULAB_AXIS(REGISTER, z)                                   \
        GPULAB_DEVICE operator uint3() const { return {x, y, z}; } \
        GPULAB_DEVICE operator dim3() const { return {x, y, z}; }  \
    };                                                             \
    constexpr gpulab_##NAME NAME{};
GPULAB_POSITION(threadIdx, tid)
GPULAB_POSITION(blockIdx, ctaid)
GPULAB_POSITION(blockDim, ntid)
GPULAB_POSITION(gridDim, nctaid)
#undef GPULAB_POSITION
#undef GPULAB_AXIS

constexpr int warpSize = 32;
