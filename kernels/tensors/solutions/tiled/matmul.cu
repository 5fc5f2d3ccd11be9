// Matrix product through tiles of shared memory.
//
// One block owns TILE x TILE elements of c, and one thread one of them. The naive rung loads each
// number from global memory for every use. Here a block loads it once, and uses it TILE times. But a
// multiply-add still needs two reads of shared memory: the reference mends that.

constexpr int TILE = 32;

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int first = 0; first < k; first += TILE) {
        a_tile[y][x] = row < m && first + x < k ? a[row * k + first + x] : 0;
        b_tile[y][x] = first + y < k && column < n ? b[(first + y) * n + column] : 0;
        __syncthreads();  // both tiles are full
        for (int i = 0; i < TILE; i++) sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads();  // nobody is still reading them
    }
    if (row < m && column < n) c[row * n + column] = sum;
}

void launch_matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    if (m == 0 || n == 0) return;
    dim3 tiles((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    matmul<<<tiles, dim3(TILE, TILE)>>>(a, b, c, m, n, k);
}
