// matrix[row][column] += bias[row], for the lesson `mapping`. The matrix is stored row after row.
// One thread owns one element, and the two kernels differ only in which one that is.
//
// Handout: docs/student/course/lab.md

struct Cell {
    int row, column;
};

__device__ Cell x_along_columns() {
    return {int(blockIdx.y * blockDim.y + threadIdx.y), int(blockIdx.x * blockDim.x + threadIdx.x)};
}

__device__ Cell x_along_rows() {
    return {int(blockIdx.x * blockDim.x + threadIdx.x), int(blockIdx.y * blockDim.y + threadIdx.y)};
}

__device__ void add_bias(Cell cell, float* matrix, const float* bias, int rows, int columns) {
    if (cell.row < rows && cell.column < columns) {
        matrix[cell.row * columns + cell.column] += bias[cell.row];
    }
}

__global__ void add_bias_x_along_columns(float* matrix, const float* bias, int rows, int columns) {
    add_bias(x_along_columns(), matrix, bias, rows, columns);
}

__global__ void add_bias_x_along_rows(float* matrix, const float* bias, int rows, int columns) {
    add_bias(x_along_rows(), matrix, bias, rows, columns);
}

// For the picture: marks the elements of one block's first warp.
__global__ void mark_first_warp(int along_rows, int* marks, int rows, int columns) {
    Cell cell = along_rows ? x_along_rows() : x_along_columns();
    bool in_first_warp = threadIdx.x + blockDim.x * threadIdx.y < 32;
    if (in_first_warp && cell.row < rows && cell.column < columns) {
        marks[cell.row * columns + cell.column] = 1;
    }
}
