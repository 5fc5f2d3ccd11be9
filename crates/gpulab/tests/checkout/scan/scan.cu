// Both problems in one file: a scan by doubling, and flag, scan and scatter.

constexpr int BLOCK = 256;

static int blocks_for(int n) { return n / BLOCK + 1; }

__global__ void shift_right(const int* in, int n, int* out) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n) out[i] = i ? in[i - 1] : 0;
}

__global__ void add_earlier(const int* in, int n, int distance, int* out) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n) out[i] = in[i] + (i >= distance ? in[i - distance] : 0);
}

void exclusive_scan(int* input, int N, int* result) {
    shift_right<<<blocks_for(N), BLOCK>>>(input, N, result);
    for (int distance = 1; distance < N; distance *= 4) {
        add_earlier<<<blocks_for(N), BLOCK>>>(result, N, distance, input);
        add_earlier<<<blocks_for(N), BLOCK>>>(input, N, 2 * distance, result);
    }
}

__global__ void flag(const int* in, int n, int* flags) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n) flags[i] = i + 1 < n && in[i] == in[i + 1];
}

__global__ void place(const int* places, int n, int* out) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i + 1 < n && places[i] != places[i + 1]) out[places[i]] = i;
}

int find_repeats(int* device_input, int length, int* device_output) {
    if (length == 0) return 0;
    flag<<<blocks_for(length), BLOCK>>>(device_input, length, device_output);
    exclusive_scan(device_output, length, device_input);
    place<<<blocks_for(length), BLOCK>>>(device_input, length, device_output);
    int count;
    cudaMemcpy(&count, device_input + length - 1, sizeof(int), cudaMemcpyDeviceToHost);
    return count;
}

// A checkout is known by this function, which the course's own program would call.
double cudaFindRepeats(int* input, int length, int* output, int* count);
