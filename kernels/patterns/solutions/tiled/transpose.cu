// Transpose through a tile of shared memory.
//
// One block owns a tile of 32 x 32 elements, and each of its 32 x 8 threads four of them. The naive
// rung writes down the columns of `out`, a sector an element. Here the turn is made in shared
// memory, and a warp reads and writes global memory along rows. But a column of this tile lies all
// in one bank, so reading it takes 32 turns: the padded rung mends that.

constexpr int TILE = 32;
constexpr int BLOCK_ROWS = 8;

__global__ void transpose(const int* in, int* out, int rows, int columns) {
    __shared__ int tile[TILE][TILE];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;

    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        int row = top + step + threadIdx.y, column = left + threadIdx.x;
        if (row < rows && column < columns) tile[row - top][column - left] = in[row * columns + column];
    }
    __syncthreads();  // the tile is full
    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        int row = top + threadIdx.x, column = left + step + threadIdx.y;
        if (row < rows && column < columns) out[column * rows + row] = tile[row - top][column - left];
    }
}

void launch_transpose(const int* in, int* out, int rows, int columns) {
    if (rows == 0 || columns == 0) return;
    dim3 tiles((columns + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose<<<tiles, dim3(TILE, BLOCK_ROWS)>>>(in, out, rows, columns);
}
