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
    // TASK: If this thread has a pixel, add up those of its square that lie inside the picture,
    //       and divide by how many they are.
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    int left = max(x - radius, 0), right = min(x + radius, width - 1);
    int top = max(y - radius, 0), bottom = min(y + radius, height - 1);
    int sum = 0;
    for (int row = top; row <= bottom; row++) {
        for (int column = left; column <= right; column++) sum += in[row * width + column];
    }
    out[y * width + x] = sum / ((right - left + 1) * (bottom - top + 1));
    // END TASK
}
