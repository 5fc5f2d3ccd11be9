// Box blur, by two methods. `launch_blur` picks one from the radius and the width.
//
// The reference reads the whole square again for every pixel, a byte at a time. But a square's sum is
// the sum of its rows' sums, and the square below shares all but one of those rows.
//
//   blur_3x3.cuh      radius 1, on rows that start on multiples of 16 bytes: one pass, in registers
//   running_sums.cuh  any radius and any width: two passes, whose cost hardly grows with the radius

#include "blur_3x3.cuh"
#include "running_sums.cuh"

void launch_blur(const unsigned char* in, unsigned char* out, int width, int height, int radius) {
    if (width == 0 || height == 0) return;
    if (radius == 1 && width % 16 == 0) {
        blur_by_patches(in, out, width, height);
    } else {
        blur_by_running_sums(in, out, width, height, radius);
    }
}
