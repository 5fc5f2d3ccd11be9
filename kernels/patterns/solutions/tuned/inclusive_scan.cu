// Inclusive scan in a single pass: each element is read once and written once, as in a copy.
//
// The reference reads and writes the array twice, and meets 16 barriers for every 256 elements. This
// is the tuned exclusive scan, in which one block owns 8,192 elements and learns the sum of those
// before by looking back, but with each element's own value counted in.

#include "../../../scan/solutions/tuned/scan.cu"

__global__ void __launch_bounds__(THREADS, 5)
inclusive_scan(const int* __restrict__ in, int n, int* __restrict__ out, PostSlot* slots) {
    scan_tile<Kind::Inclusive>(in, n, out, slots);
}

void launch_inclusive_scan(const int* in, int* out, int n) {
    if (n == 0) return;
    int tiles = (n + TILE - 1) / TILE;
    PostSlot* slots = allocate_empty_slots(tiles);
    inclusive_scan<<<tiles, THREADS>>>(in, n, out, slots);
    cudaFree(slots);
}
