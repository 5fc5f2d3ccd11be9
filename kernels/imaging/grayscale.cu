// Grayscale: each pixel becomes 0.21 * red + 0.71 * green + 0.07 * blue, with the fraction dropped.
//
// Both pictures are stored row after row, from the top. A pixel of `rgb` is three bytes, red first,
// and a pixel of `gray` is one. One thread owns one pixel. Blocks are 16 x 16, with x across the
// picture and y down it, and those on the right and bottom edges may hang over.
//
// Handout: docs/student/course/grayscale.md

__global__ void grayscale(const unsigned char* rgb, unsigned char* gray, int width, int height) {
    // TODO: Work out this thread's column and row. If they are inside the picture, find the pixel's
    //       three bytes, and store their weighted sum.
}

// The launches are made for you. To make your own instead, with any kernels and any
// <<<grid, block>>>, define this function here. Its arrays are in device memory.
//
//     void launch_grayscale(const unsigned char* rgb, unsigned char* gray, int width, int height)
//
// Guide: docs/student/launches.md
