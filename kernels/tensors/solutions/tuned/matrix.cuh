// A matrix in global memory, stored row after row, that is moved four floats at a time.
//
// One instruction can move 16 bytes if their address is a multiple of 16. ALIGNED says that every row
// starts at such an address, and then a four lies either wholly inside the matrix or wholly outside.
// Any other matrix is moved float by float. A four's first column must be a multiple of 4.
#pragma once

struct alignas(16) Four {
    float at[4];
};

template <class Float, bool ALIGNED>
struct Matrix {
    Float* elements;
    int rows, columns;

    __device__ bool has(int row, int column) const {
        return unsigned(row) < unsigned(rows) && unsigned(column) < unsigned(columns);
    }

    // What lies outside the matrix reads as `outside`.
    __device__ Four load(int row, int column, float outside = 0) const {
        Four four = {outside, outside, outside, outside};
        if (ALIGNED) {
            if (has(row, column)) four = *reinterpret_cast<const Four*>(elements + row * columns + column);
        } else {
#pragma unroll
            for (int k = 0; k < 4; k++) {
                if (has(row, column + k)) four.at[k] = elements[row * columns + column + k];
            }
        }
        return four;
    }

    // What lies outside the matrix is dropped.
    __device__ void store(int row, int column, Four four) const {
        if (ALIGNED) {
            if (has(row, column)) *reinterpret_cast<Four*>(elements + row * columns + column) = four;
        } else {
#pragma unroll
            for (int k = 0; k < 4; k++) {
                if (has(row, column + k)) elements[row * columns + column + k] = four.at[k];
            }
        }
    }
};

template <bool ALIGNED>
using Input = Matrix<const float, ALIGNED>;
template <bool ALIGNED>
using Output = Matrix<float, ALIGNED>;
