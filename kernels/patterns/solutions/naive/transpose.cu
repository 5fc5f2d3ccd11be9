// Transpose, straight from one matrix to the other.
//
// One block owns a tile of 32 x 32 elements, and each of its 32 x 8 threads four of them. A warp
// reads 32 neighbours, which fill 4 sectors. It writes them down a column, into 32 sectors.

constexpr int TILE = 32;
constexpr int BLOCK_ROWS = 8;

__global__ void transpose(const int* in, int* out, int rows, int columns) {
    int column = blockIdx.x * TILE + threadIdx.x;
    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        int row = blockIdx.y * TILE + step + threadIdx.y;
        if (row < rows && column < columns) out[column * rows + row] = in[row * columns + column];
    }
}

void launch_transpose(const int* in, int* out, int rows, int columns) {
    if (rows == 0 || columns == 0) return;
    dim3 tiles((columns + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose<<<tiles, dim3(TILE, BLOCK_ROWS)>>>(in, out, rows, columns);
}
