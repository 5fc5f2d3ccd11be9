// Transpose through a tile with one spare column, which ends the tiled rung's bank conflicts.
//
// This rung is the taught method, so its kernel is the reference's.

#include "../reference/transpose.cu"

void launch_transpose(const int* in, int* out, int rows, int columns) {
    if (rows == 0 || columns == 0) return;
    dim3 tiles((columns + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose<<<tiles, dim3(TILE, BLOCK_ROWS)>>>(in, out, rows, columns);
}
