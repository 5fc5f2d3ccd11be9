// Box blur: each pixel becomes the mean of the square that reaches `radius` pixels from it each way,
// with the fraction dropped. Only pixels inside the picture count, so at radius 1 a corner is the
// mean of 4 pixels, an edge of 6, and the rest of 9.
//
// Both pictures have one byte a pixel, row after row; a colour picture is blurred a channel at a time.
// The radius is from 0 to 1,000, so a sum fits an int. One thread owns one pixel of `out`. Blocks are
// 16 x 16, with x across the picture and y down it, and those on the edges may hang over.
//
// Handout: docs/student/course/blur.md

__global__ void blur(const unsigned char* in, unsigned char* out, int width, int height, int radius) {
    // TODO: If this thread has a pixel, add up those of its square that lie inside the picture,
    //       and divide by how many they are.
}

// The launches are made for you. To make your own instead, with any kernels and any
// <<<grid, block>>>, define this function here. Its arrays are in device memory.
//
//     void launch_blur(const unsigned char* in, unsigned char* out, int width, int height, int radius)
//
// Guide: docs/student/launches.md
