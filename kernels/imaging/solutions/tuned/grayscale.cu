// Grayscale, 16 pixels a thread.
//
// No pixel depends on its neighbours, so the picture is taken as one long row, of which a thread
// owns 16 pixels: three loads of 16 bytes, and one store. The reference moves one byte an instruction
// and converts each to a float; here __dp4a weighs a pixel's bytes in one step, in whole hundredths.

#include "bytes.cuh"

constexpr int THREADS = 256;

// The gray of the pixel in the lowest three bytes of `color`.
__device__ inline unsigned gray_of(unsigned color) {
    constexpr unsigned WEIGHTS = 21 | 71 << 8 | 7 << 16;
    return __dp4a(color, WEIGHTS, 0u) / 100;
}

// Three words hold four pixels: RGBR GBRG BRGB.
__device__ inline unsigned four_grays(unsigned a, unsigned b, unsigned c) {
    return pack_bytes<0>(gray_of(a), gray_of(word_across<3>(a, b)), gray_of(word_across<2>(b, c)),
                         gray_of(c >> 8));
}

__global__ void grayscale(const unsigned char* __restrict__ rgb, unsigned char* __restrict__ gray,
                          int pixels) {
    int first = 16 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (first + 16 <= pixels) {
        const uint4* colors = reinterpret_cast<const uint4*>(rgb + 3 * first);
        uint4 a = colors[0], b = colors[1], c = colors[2];
        *reinterpret_cast<uint4*>(gray + first) =
            make_uint4(four_grays(a.x, a.y, a.z), four_grays(a.w, b.x, b.y),
                       four_grays(b.z, b.w, c.x), four_grays(c.y, c.z, c.w));
    } else {
        for (int i = first; i < pixels; i++) {
            gray[i] = gray_of(rgb[3 * i] | rgb[3 * i + 1] << 8 | rgb[3 * i + 2] << 16);
        }
    }
}

void launch_grayscale(const unsigned char* rgb, unsigned char* gray, int width, int height) {
    int pixels = width * height;
    if (pixels == 0) return;
    int blocks = (pixels + 16 * THREADS - 1) / (16 * THREADS);
    grayscale<<<blocks, THREADS>>>(rgb, gray, pixels);
}
