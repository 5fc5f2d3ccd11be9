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
    // TODO: Work out this block's tile. Get it right first, straight from `a` and `b`. Then go along k
    //       in steps of SIDE, with each step's share of both in shared memory, and the sums in registers.
}

// You may change this too. Its arrays are in device memory.
void launch_matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    if (m == 0 || n == 0) return;
    dim3 tiles((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    matmul<<<tiles, dim3(SIDE, SIDE)>>>(a, b, c, m, n, k);
}
