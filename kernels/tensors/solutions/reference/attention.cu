// Attention: for each head, out = softmax(q k' / sqrt(WIDTH)) v, where k' is k transposed and the
// softmax is by rows. Each of the four arrays holds `heads` matrices of n x WIDTH halves, row after row.
// Scores and sums must be kept as floats.
//
// One block owns TILE queries of one head, and one warp SIDE of them. It goes through the keys TILE at a
// time. The last tile of queries, and the last of keys, may hang over the end.
//
// Handout: docs/student/course/attention.md

#include <mma.h>

#include "warp.cuh"

using namespace nvcuda;

constexpr int WIDTH = 128;
constexpr int SIDE = 16;  // of a fragment
constexpr int WARPS = 4;
constexpr int TILE = WARPS * SIDE;
constexpr int THREADS = WARPS * WARP_LANES;
constexpr int PITCH = WIDTH + 8;  // the spare columns spread a fragment's rows over the banks

using Left = wmma::fragment<wmma::matrix_a, SIDE, SIDE, SIDE, half, wmma::row_major>;
using Right = wmma::fragment<wmma::matrix_b, SIDE, SIDE, SIDE, half, wmma::row_major>;
using RightTransposed = wmma::fragment<wmma::matrix_b, SIDE, SIDE, SIDE, half, wmma::col_major>;
using Sums = wmma::fragment<wmma::accumulator, SIDE, SIDE, SIDE, float>;

// Rows of q, k or v. One such tile serves for each in turn.
using Rows = half[TILE][PITCH];

// One warp's room for its queries against a tile of keys. Two lanes own a row, and take its columns by turns.
struct alignas(32) Table {
    static constexpr int SCORES_PITCH = TILE + 4, WEIGHTS_PITCH = TILE + 8;
    float scores[SIDE][SCORES_PITCH];
    half weights[SIDE][WEIGHTS_PITCH];
};

__device__ inline int my_row() { return lane_index() / 2; }
__device__ inline int my_first_column() { return lane_index() % 2; }

// Copies TILE rows of a matrix from `first` on, with zeros for those past its n. The whole block calls it.
__device__ inline void fill(Rows& rows, const half* matrix, int first, int n) {
    constexpr int CHUNK = sizeof(uint4) / sizeof(half), CHUNKS = WIDTH / CHUNK;
    __syncthreads();  // nobody is still reading the rows that were there
    for (int i = threadIdx.x; i < TILE * CHUNKS; i += THREADS) {
        int row = i / CHUNKS, column = i % CHUNKS * CHUNK;
        uint4 chunk = {};
        if (first + row < n) chunk = *reinterpret_cast<const uint4*>(matrix + (first + row) * WIDTH + column);
        *reinterpret_cast<uint4*>(&rows[row][column]) = chunk;
    }
    __syncthreads();  // the new ones are in place
}

// Multiplies each row of `sums` by the factor that its two lanes give. Nobody knows which lane holds which
// element of a fragment, so the factors are made into one too, by way of `table.scores`.
__device__ inline void scale_rows(Sums (&sums)[WIDTH / SIDE], float factor, Table& table) {
    __syncwarp();  // nobody is still reading the scores
    for (int x = my_first_column(); x < SIDE; x += 2) table.scores[my_row()][x] = factor;
    __syncwarp();  // the factors are in place
    Sums factors;
    wmma::load_matrix_sync(factors, table.scores[0], Table::SCORES_PITCH, wmma::mem_row_major);
    for (Sums& fragment : sums) {
        for (int i = 0; i < Sums::num_elements; i++) fragment.x[i] *= factors.x[i];
    }
    __syncwarp();  // nobody is still reading them
}

__device__ inline void work_out_scores(const Left (&queries)[WIDTH / SIDE], const Rows& keys, Table& table) {
    // TASK: Put the products of this warp's queries and the tile's keys in `table.scores`.
    for (int key = 0; key < TILE; key += SIDE) {
        Sums scores;
        wmma::fill_fragment(scores, 0);
        for (int f = 0; f < WIDTH / SIDE; f++) {
            RightTransposed from_k;
            wmma::load_matrix_sync(from_k, &keys[key][f * SIDE], PITCH);
            wmma::mma_sync(scores, queries[f], from_k, scores);
        }
        wmma::store_matrix_sync(&table.scores[0][key], scores, Table::SCORES_PITCH, wmma::mem_row_major);
    }
    __syncwarp();  // the scores are in place
    // END TASK
}

// `most` and `total` are the row's greatest score so far, and its sum of exp(score - most).
__device__ inline void work_out_weights(Table& table, int keys, float& most, float& total) {
    // TASK: Bring `most` and `total` up to date, and put exp(score - most) in `table.weights`. The
    //       products are not yet divided by sqrt(WIDTH). Only the first `keys` columns are real, and the
    //       others must weigh nothing.
    auto score = [&](int x) { return x < keys ? table.scores[my_row()][x] * rsqrtf(WIDTH) : -INFINITY; };
    float before = most, sum = 0;
    for (int x = my_first_column(); x < TILE; x += 2) most = fmaxf(most, score(x));
    most = fmaxf(most, __shfl_xor_sync(EVERY_LANE, most, 1));
    for (int x = my_first_column(); x < TILE; x += 2) {
        float weight = __expf(score(x) - most);
        table.weights[my_row()][x] = half(weight);
        sum += weight;
    }
    total = total * __expf(before - most) + sum + __shfl_xor_sync(EVERY_LANE, sum, 1);
    // END TASK
}

__device__ inline void add_values(Sums (&sums)[WIDTH / SIDE], const Table& table, const Rows& values) {
    // TASK: Add the product of `table.weights` and the tile's values to `sums`.
    for (int key = 0; key < TILE; key += SIDE) {
        Left weights;
        wmma::load_matrix_sync(weights, &table.weights[0][key], Table::WEIGHTS_PITCH);
        for (int f = 0; f < WIDTH / SIDE; f++) {
            Right from_v;
            wmma::load_matrix_sync(from_v, &values[key][f * SIDE], PITCH);
            wmma::mma_sync(sums[f], weights, from_v, sums[f]);
        }
    }
    // END TASK
}

// Writes this warp's rows, the first of which is `top`, as far as they lie within the n.
__device__ inline void write_rows(const Sums (&sums)[WIDTH / SIDE], Table& table, half* out, int top, int n) {
    for (int f = 0; f < WIDTH / SIDE; f++) {
        wmma::store_matrix_sync(table.scores[0], sums[f], Table::SCORES_PITCH, wmma::mem_row_major);
        __syncwarp();  // the fragment is in place
        for (int x = my_first_column(); x < SIDE && top + my_row() < n; x += 2) {
            out[(top + my_row()) * WIDTH + f * SIDE + x] = half(table.scores[my_row()][x]);
        }
        __syncwarp();  // nobody is still reading it
    }
}

// blockIdx.x counts tiles of queries, and blockIdx.y heads.
__global__ void attention(const half* q, const half* k, const half* v, half* out, int n) {
    alignas(32) __shared__ Rows rows;
    __shared__ Table tables[WARPS];
    // TASK: Load this warp's queries into fragments. For each tile of keys, work out the scores and the
    //       weights, scale the sums so far, and add the values. Then divide by the totals, and write.
    Table& table = tables[warp_index()];
    int head = blockIdx.y * n * WIDTH, top = blockIdx.x * TILE;
    Left queries[WIDTH / SIDE];
    Sums sums[WIDTH / SIDE];
    fill(rows, q + head, top, n);
    for (int f = 0; f < WIDTH / SIDE; f++) {
        wmma::load_matrix_sync(queries[f], &rows[warp_index() * SIDE][f * SIDE], PITCH);
        wmma::fill_fragment(sums[f], 0);
    }

    float most = -INFINITY, total = 0;
    for (int first = 0; first < n; first += TILE) {
        float before = most;
        fill(rows, k + head, first, n);
        work_out_scores(queries, rows, table);
        work_out_weights(table, n - first, most, total);
        scale_rows(sums, __expf(before - most), table);
        fill(rows, v + head, first, n);
        add_values(sums, table, rows);
    }
    scale_rows(sums, 1 / total, table);
    write_rows(sums, table, out + head, top + warp_index() * SIDE, n);
    // END TASK
}

// You may change this too. Its arrays are in device memory.
void launch_attention(const half* q, const half* k, const half* v, half* out, int heads, int n) {
    if (heads > 0 && n > 0) attention<<<dim3((n + TILE - 1) / TILE, heads), THREADS>>>(q, k, v, out, n);
}
