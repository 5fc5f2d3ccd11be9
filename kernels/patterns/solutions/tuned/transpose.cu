// Transpose through a larger tile.
//
// One block owns 64 x 64 elements, and each of its 64 x 8 threads eight of them. The reference's
// rows of 128 bytes are short for DRAM, and its tests of the edges stand between its loads. Here a
// row is 256 bytes, and a tile that lies wholly inside the matrix asks for all of its elements at once.

constexpr int TILE = 64;
constexpr int BLOCK_ROWS = 8;

// `height` and `width` say how much of the tile is inside the matrix. WHOLE says that all of it is.
template <bool WHOLE>
__device__ inline void move_tile(const int* __restrict__ from, int* __restrict__ to, int rows,
                                 int columns, int height, int width, int (&tile)[TILE][TILE + 1]) {
    int x = threadIdx.x;
#pragma unroll
    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        int y = step + threadIdx.y;
        if (WHOLE || (y < height && x < width)) tile[y][x] = from[y * columns + x];
    }
    __syncthreads();  // the tile is full
#pragma unroll
    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        int y = step + threadIdx.y;
        if (WHOLE || (y < width && x < height)) to[y * rows + x] = tile[x][y];
    }
}

// blockIdx.x counts tiles down `in`, so blocks that run together write long runs of `out`.
__global__ void __launch_bounds__(TILE * BLOCK_ROWS)
transpose(const int* __restrict__ in, int* __restrict__ out, int rows, int columns) {
    __shared__ int tile[TILE][TILE + 1];  // the spare column spreads each column over the banks
    int top = blockIdx.x * TILE, left = blockIdx.y * TILE;
    int height = rows - top, width = columns - left;
    const int* from = in + top * columns + left;
    int* to = out + left * rows + top;
    if (height >= TILE && width >= TILE) {
        move_tile<true>(from, to, rows, columns, height, width, tile);
    } else {
        move_tile<false>(from, to, rows, columns, height, width, tile);
    }
}

void launch_transpose(const int* in, int* out, int rows, int columns) {
    if (rows == 0 || columns == 0) return;
    dim3 tiles((rows + TILE - 1) / TILE, (columns + TILE - 1) / TILE);
    transpose<<<tiles, dim3(TILE, BLOCK_ROWS)>>>(in, out, rows, columns);
}
