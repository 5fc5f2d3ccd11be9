// Softmax that reads each element once.
//
// One block owns one row, and one thread 32 of its elements, in eight fours. The reference reads
// the row a second time, and takes exp three times for each element. Here the row stays in registers,
// and the block has as many warps as that takes. Only a row that is too long for any block is read again.

#include "matrix.cuh"
#include "over_block.cuh"

constexpr int FOURS = 8;
constexpr int MAX_THREADS = 1024;

// This thread's share of the stretch of its row that starts at `first`.
struct Share {
    Four fours[FOURS];
    int first;

    __device__ int column(int f) const { return first + 4 * (f * blockDim.x + threadIdx.x); }

    // What is past the row's end reads as minus infinity, whose exp is 0.
    template <bool ALIGNED>
    __device__ Share(Input<ALIGNED> in, int first) : first(first) {
#pragma unroll
        for (int f = 0; f < FOURS; f++) fours[f] = in.load(blockIdx.x, column(f), -INFINITY);
    }

    __device__ float greatest() const {
        float most = LOWEST;
#pragma unroll
        for (int i = 0; i < 4 * FOURS; i++) most = fmaxf(most, fours[i / 4].at[i % 4]);
        return most;
    }

    // Replaces each x by exp(x - most), and returns their sum.
    __device__ float exponentiate(float most) {
        float sum = 0;
#pragma unroll
        for (int i = 0; i < 4 * FOURS; i++) {
            float& x = fours[i / 4].at[i % 4];
            x = __expf(x - most);
            sum += x;
        }
        return sum;
    }

    template <bool ALIGNED>
    __device__ void store(Output<ALIGNED> out, float scale) const {
#pragma unroll
        for (int f = 0; f < FOURS; f++) {
            const float* x = fours[f].at;
            out.store(blockIdx.x, column(f), {x[0] * scale, x[1] * scale, x[2] * scale, x[3] * scale});
        }
    }
};

template <bool ALIGNED>
__global__ void __launch_bounds__(MAX_THREADS) softmax(Input<ALIGNED> in, Output<ALIGNED> out) {
    Share share(in, 0);
    float most = over_block<Greatest>(share.greatest());
    float sum = over_block<Sum>(share.exponentiate(most));
    share.store(out, 1 / sum);
}

// The reference's online form, a stretch at a time.
template <bool ALIGNED>
__global__ void __launch_bounds__(MAX_THREADS) softmax_of_long_rows(Input<ALIGNED> in, Output<ALIGNED> out) {
    constexpr int STRETCH = 4 * FOURS * MAX_THREADS;
    float mine = LOWEST, sum = 0;
    for (int first = 0; first < in.columns; first += STRETCH) {
        Share share(in, first);
        float before = mine;
        mine = fmaxf(mine, share.greatest());
        sum = sum * __expf(before - mine) + share.exponentiate(mine);
    }
    float most = over_block<Greatest>(mine);
    sum = over_block<Sum>(sum * __expf(mine - most));
    for (int first = 0; first < in.columns; first += STRETCH) {
        Share share(in, first);
        share.exponentiate(most);
        share.store(out, 1 / sum);
    }
}

template <bool ALIGNED>
void launch(Input<ALIGNED> in, Output<ALIGNED> out) {
    constexpr int WARP_COLUMNS = 4 * FOURS * WARP_LANES;
    int threads = (in.columns + WARP_COLUMNS - 1) / WARP_COLUMNS * WARP_LANES;
    if (threads <= MAX_THREADS) {
        softmax<<<in.rows, threads>>>(in, out);
    } else {
        softmax_of_long_rows<<<in.rows, MAX_THREADS>>>(in, out);
    }
}

void launch_softmax(const float* in, float* out, int rows, int columns) {
    if (rows == 0 || columns == 0) return;
    if (columns % 4 == 0) {
        launch<true>({in, rows, columns}, {out, rows, columns});
    } else {
        launch<false>({in, rows, columns}, {out, rows, columns});
    }
}
