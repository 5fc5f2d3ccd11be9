// Transpose: `in` is a matrix of `rows` x `columns`, and `out` one of `columns` x `rows`. Both are
// stored row after row. Row r, column c of `in` becomes row c, column r of `out`.
//
// One block owns a tile of TILE x TILE elements of `in`: blockIdx.x counts tiles across, and
// blockIdx.y down. A block is TILE threads wide but only BLOCK_ROWS high, so each thread moves four
// elements. Tiles on the right and bottom edges may hang over the matrix.
//
// Handout: docs/student/course/transpose.md

constexpr int TILE = 32;
constexpr int BLOCK_ROWS = 8;

__global__ void transpose(const int* in, int* out, int rows, int columns) {
    // TASK: Move this block's tile. Get it right first, straight from `in` to `out`. Then make it
    //       fast: pass the tile through shared memory, so that threads which are neighbours along x
    //       read neighbours in `in` and also write neighbours in `out`.
    // The spare column puts the 32 elements of any column in 32 different banks.
    __shared__ int tile[TILE][TILE + 1];
    int top = blockIdx.y * TILE;
    int left = blockIdx.x * TILE;
    int x = threadIdx.x;

    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        int y = step + threadIdx.y;
        if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
    }
    __syncthreads();  // the tile is full
    for (int step = 0; step < TILE; step += BLOCK_ROWS) {
        int y = step + threadIdx.y;
        if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
    }
    // END TASK
}
