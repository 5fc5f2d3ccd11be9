// Exclusive scan in three launches of a fixed size: sum each span, scan the sums, scan each span.
//
// One block owns one span of the array, and goes through it a chunk at a time. A chunk is scanned by
// the up-sweep and down-sweep in shared memory, one pair to a thread, bank conflicts and all.

constexpr int THREADS = 256;
constexpr int CHUNK = 2 * THREADS;
constexpr int SPANS = CHUNK;

// Scans `chunk` in place, and returns its total. The whole block calls it.
__device__ unsigned scan_chunk(unsigned* chunk) {
    for (int stride = 1; stride < CHUNK; stride *= 2) {
        __syncthreads();  // the level below is in place
        int right = 2 * stride * (threadIdx.x + 1) - 1;
        if (right < CHUNK) chunk[right] += chunk[right - stride];
    }
    __syncthreads();  // the total is in place
    unsigned total = chunk[CHUNK - 1];
    __syncthreads();  // everybody has read it
    if (threadIdx.x == 0) chunk[CHUNK - 1] = 0;
    for (int stride = CHUNK / 2; stride >= 1; stride /= 2) {
        __syncthreads();  // the level above is in place
        int right = 2 * stride * (threadIdx.x + 1) - 1;
        if (right < CHUNK) {
            unsigned first_half = chunk[right - stride];
            chunk[right - stride] = chunk[right];
            chunk[right] += first_half;
        }
    }
    __syncthreads();  // the chunk is scanned
    return total;
}

__global__ void sum_spans(const int* input, int n, int span, int* sums) {
    __shared__ unsigned chunk[CHUNK];
    int end = min(n, int(blockIdx.x + 1) * span);
    unsigned sum = 0;
    for (int i = blockIdx.x * span + threadIdx.x; i < end; i += THREADS) sum += input[i];
    chunk[threadIdx.x] = sum;
    chunk[threadIdx.x + THREADS] = 0;
    unsigned total = scan_chunk(chunk);
    if (threadIdx.x == 0) sums[blockIdx.x] = total;
}

// Each span starts from its entry of `starts`, or from 0 if there are none.
__global__ void scan_spans(const int* input, int n, int span, const int* starts, int* result) {
    __shared__ unsigned chunk[CHUNK];
    int end = min(n, int(blockIdx.x + 1) * span);
    unsigned before = starts ? starts[blockIdx.x] : 0;
    for (int first = blockIdx.x * span; first < end; first += CHUNK) {
        for (int i = threadIdx.x; i < CHUNK; i += THREADS) chunk[i] = first + i < end ? input[first + i] : 0;
        unsigned total = scan_chunk(chunk);
        for (int i = threadIdx.x; i < CHUNK && first + i < end; i += THREADS) result[first + i] = before + chunk[i];
        before += total;
    }
}

void exclusive_scan(int* input, int N, int* result) {
    int span = (N + SPANS * CHUNK - 1) / (SPANS * CHUNK) * CHUNK;
    int* sums;
    cudaMalloc(&sums, SPANS * sizeof(int));
    sum_spans<<<SPANS, THREADS>>>(input, N, span, sums);
    scan_spans<<<1, THREADS>>>(sums, SPANS, SPANS, nullptr, sums);
    scan_spans<<<SPANS, THREADS>>>(input, N, span, sums, result);
    cudaFree(sums);
}
