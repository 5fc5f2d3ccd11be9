// Softmax, with a thread for each row.
//
// It is the definition, in three loops. A warp's lanes are a whole row apart, so no load coalesces, and
// a few thousand rows are far too few threads to fill a card.

constexpr int THREADS = 64;

__global__ void softmax(const float* in, float* out, int rows, int columns) {
    int row = blockIdx.x * THREADS + threadIdx.x;
    if (row >= rows) return;
    in += row * columns;
    out += row * columns;
    float most = in[0], sum = 0;
    for (int i = 1; i < columns; i++) most = fmaxf(most, in[i]);
    for (int i = 0; i < columns; i++) sum += expf(in[i] - most);
    for (int i = 0; i < columns; i++) out[i] = expf(in[i] - most) / sum;
}

void launch_softmax(const float* in, float* out, int rows, int columns) {
    if (rows > 0 && columns > 0) softmax<<<(rows + THREADS - 1) / THREADS, THREADS>>>(in, out, rows, columns);
}
