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
    // TODO: Move this block's tile. Get it right first, straight from `in` to `out`. Then make it
    //       fast: pass the tile through shared memory, so that threads which are neighbours along x
    //       read neighbours in `in` and also write neighbours in `out`.
}

// The launches are made for you. To make your own instead, with any kernels and any
// <<<grid, block>>>, define this function here. Its arrays are in device memory.
//
//     void launch_transpose(const int* in, int* out, int rows, int columns)
//
// Guide: docs/student/launches.md
