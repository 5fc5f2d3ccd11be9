// Matrix product: c = a b, where a is m x k, b is k x n and c is m x n. All are stored row after row.
//
// One block of SIDE x SIDE threads owns a tile of TILE x TILE elements of c, so one thread owns
// PATCH x PATCH of them. blockIdx.x counts tiles across, and blockIdx.y down. Tiles on the right and
// bottom edges may hang over c.
//
// Handout: docs/student/course/matmul.md

constexpr int SIDE = 16;
constexpr int PATCH = 4;
constexpr int TILE = SIDE * PATCH;

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    // TASK: Work out this block's tile. Get it right first, straight from `a` and `b`. Then go along k
    //       in steps of SIDE, with each step's share of both in shared memory, and the sums in registers.
    __shared__ float a_tile[TILE][SIDE], b_tile[SIDE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    // A thread's rows and columns are SIDE apart, so that a warp's lanes stay neighbours.
    int top = blockIdx.y * TILE + y, left = blockIdx.x * TILE + x;
    float sums[PATCH][PATCH] = {};

    for (int first = 0; first < k; first += SIDE) {
        for (int p = 0; p < PATCH; p++) {
            int row = top + p * SIDE, column = left + p * SIDE;
            a_tile[y + p * SIDE][x] = row < m && first + x < k ? a[row * k + first + x] : 0;
            b_tile[y][x + p * SIDE] = first + y < k && column < n ? b[(first + y) * n + column] : 0;
        }
        __syncthreads();  // both tiles are full
        for (int i = 0; i < SIDE; i++) {
            float from_a[PATCH], from_b[PATCH];
            for (int p = 0; p < PATCH; p++) {
                from_a[p] = a_tile[y + p * SIDE][i];
                from_b[p] = b_tile[i][x + p * SIDE];
            }
            for (int p = 0; p < PATCH; p++) {
                for (int q = 0; q < PATCH; q++) sums[p][q] += from_a[p] * from_b[q];
            }
        }
        __syncthreads();  // nobody is still reading them
    }

    for (int p = 0; p < PATCH; p++) {
        for (int q = 0; q < PATCH; q++) {
            int row = top + p * SIDE, column = left + q * SIDE;
            if (row < m && column < n) c[row * n + column] = sums[p][q];
        }
    }
    // END TASK
}

// You may change this too. Its arrays are in device memory.
void launch_matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    if (m == 0 || n == 0) return;
    dim3 tiles((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    matmul<<<tiles, dim3(SIDE, SIDE)>>>(a, b, c, m, n, k);
}
