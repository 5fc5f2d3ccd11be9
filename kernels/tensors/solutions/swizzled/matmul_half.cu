// Matrix product of halves, through swizzled tiles.
//
// One warp owns 64 x 64 elements, as warp_tiles.cuh describes. In the mma rung a square's eight rows share
// their banks, so loading it takes up to eight turns. half_tile.cuh spreads them, and it takes one.

#include "../tuned/warp_tiles.cuh"

__global__ void __launch_bounds__(THREADS) matmul_half(HalfMatrix a, HalfMatrix b, float* c) {
    __shared__ Tiles tiles;
    WarpTile mine;
    for (int first = 0; first < a.columns; first += STEP) {
        tiles.start_filling(a, b, first);
        finish_filling();
        mine.add_product(tiles);
        __syncthreads();  // nobody is still reading the tiles
    }
    mine.store(c, a.rows, b.columns);
}

void launch_matmul_half(const half* a, const half* b, float* c, int m, int n, int k) {
    if (m == 0 || n == 0) return;
    dim3 tiles((n + WIDTH - 1) / WIDTH, (m + HEIGHT - 1) / HEIGHT);
    matmul_half<<<tiles, THREADS>>>({a, m, k}, {b, k, n}, c);
}
