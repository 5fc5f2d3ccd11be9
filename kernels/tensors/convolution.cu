// Convolution: each pixel of `out` is the sum of the 7 x 7 pixels of `in` around it, each times its
// weight. weights[i][j] goes with the pixel i - RADIUS rows down and j - RADIUS columns to the right.
// Pixels outside the picture count as 0. Both pictures are stored row after row.
//
// One block owns a tile of HEIGHT x WIDTH pixels of `out`, and one thread one pixel. Tiles on the
// right and bottom edges may hang over the picture.
//
// Handout: docs/student/course/convolution.md

constexpr int RADIUS = 3;
constexpr int SIDE = 2 * RADIUS + 1;
constexpr int WIDTH = 32;
constexpr int HEIGHT = 16;

__constant__ float weights[SIDE][SIDE];

__global__ void convolution(const float* in, float* out, int rows, int columns) {
    // TODO: Work out this thread's pixel. Get it right first, straight from `in`. Then make it fast:
    //       copy the tile and its halo into shared memory, with zeros for what is outside the picture.
}

// You may change this too. Its arrays are in device memory, and `filter` has the 49 weights.
void launch_convolution(const float* in, const float* filter, float* out, int rows, int columns) {
    if (rows == 0 || columns == 0) return;
    cudaMemcpyToSymbol(weights, filter, sizeof(weights), 0, cudaMemcpyDeviceToDevice);
    dim3 tiles((columns + WIDTH - 1) / WIDTH, (rows + HEIGHT - 1) / HEIGHT);
    convolution<<<tiles, dim3(WIDTH, HEIGHT)>>>(in, out, rows, columns);
}
