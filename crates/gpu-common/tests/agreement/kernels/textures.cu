// Texture objects. `textures.rs` makes them, in the order in which these kernels take them.
#include "factors.h"

constexpr float WIDTH = 13, HEIGHT = 7;

__constant__ cudaTextureObject_t floats[2][2][4];  // by filter, normalised coordinates and address mode
__constant__ cudaTextureObject_t others[9];

// Half the threads stay inside the texture, and an eighth keep to the edges and centres of texels.
__device__ float coordinate(u32 axis, float extent, bool is_normalized) {
    float at = thread_id() % 2 ? (fraction(axis) + 1) / 2 : 2 * fraction(axis) + .5f;
    if (thread_id() % 8 == 0) at = floorf(at * extent * 2) / (extent * 2);
    return is_normalized ? at : at * extent;
}

template <class T>
__device__ T read(cudaTextureObject_t texture, bool is_normalized = false) {
    return tex2D<T>(texture, coordinate(0, WIDTH, is_normalized), coordinate(1, HEIGHT, is_normalized));
}

KERNEL(nearest_texels) {
    for (u32 index = 0; index < 8; index++) {
        const float4 texel = read<float4>(floats[0][index / 4][index % 4], index / 4);
        SAME(texel.x); SAME(texel.y); SAME(texel.z); SAME(texel.w);
    }
}

// The texels are at most 1 in size, so this is two units in the last place of the largest.
#define BLEND(value) WITHIN(0, 0x1p-22f, value)

KERNEL(blended_texels) {
    for (u32 index = 0; index < 8; index++) BLEND(read<float4>(floats[1][index / 4][index % 4], index / 4).y);
}

KERNEL(texel_formats) {
    const float4 bytes = read<float4>(others[0]);
    SAME(bytes.x); SAME(bytes.w);
    WITHIN(0, 0x1.1p-16f, read<float4>(others[1]).z); WITHIN(0, 0x1.1p-15f, read<float2>(others[2]).y);
    WITHIN(0, 0x1p-11f, read<float>(others[3]));
    SAME(read<i8>(others[4])); SAME(read<int2>(others[5]).y);
}

KERNEL(textures_of_one_dimension) {
    BLEND(tex1D<float>(others[6], coordinate(0, WIDTH, false)));
    const i32 index = floorf(coordinate(0, WIDTH, false));
    SAME(tex1Dfetch<float>(others[7], index)); SAME(tex1Dfetch<ushort2>(others[8], index).y);
}
