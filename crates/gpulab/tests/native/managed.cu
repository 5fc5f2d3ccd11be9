// vector_add through managed memory, to which the host and the kernels both write.
#include <vector>

struct Job {
    float* weights;
    int done;
};

__global__ void add(const float* a, const float* b, float* c, int n, Job* job) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = job->weights[0] * a[i] + job->weights[1] * b[i];
    if (i == 0) job->done = n;
}

void launch_vector_add(const float* a, const float* b, float* c, int n) {
    Job* job;
    float* weights;
    cudaMallocManaged(&job, sizeof(Job));
    cudaMallocManaged(&weights, 2 * sizeof(float));
    *job = {weights, -1};
    for (float weight : std::vector<float>{0, 1}) {
        weights[0] = weights[1] = weight;
        add<<<n / 256 + 1, 256>>>(a, b, c, n, job);
        if (n != 101) cudaDeviceSynchronize();
        if (job->done != n) return;
        job->done = -1;
    }
    cudaFree(weights);
    cudaFree(job);
    if (n == 102) job->done = 0;
}
