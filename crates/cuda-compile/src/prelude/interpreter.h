// How a host function on the interpreter reaches gpulab. The interpreter stops at each call of a
// function that is only declared, and the `cuda-runtime` crate answers it.
//
// A mistake ends the run there and then, so every call that returns at all returns cudaSuccess.

#define GPULAB_CALL(name, ...) extern "C" cudaError_t gpulab_##name(__VA_ARGS__)
#define GPULAB_API inline
#define GPULAB_OR(value) = value

extern "C" {

// NVRTC turns `kernel<<<grid, block, shared, stream>>>(arguments)` into a call of the first, stores
// of the arguments to the buffer that it returns, and a call of the second. Clang calls the third.
void* cudaGetParameterBufferV2(void* kernel, dim3 grid, dim3 block, unsigned shared);
cudaError_t cudaLaunchDeviceV2(void* buffer, cudaStream_t stream);
cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared = 0, cudaStream_t stream = 0);

void* gpulab_memcpy(void* to, const void* from, size_t bytes);
void* gpulab_memset(void* to, int byte, size_t bytes);
double gpulab_seconds();

double gpulab_native_pow(double, double);
double gpulab_native_exp2(double);
double gpulab_native_log(double);
double gpulab_native_log2(double);
double gpulab_native_log10(double);

void gpulab_return(const void* value, size_t bytes);
void gpulab_exit(int status);

// Nothing answers these. They let a `main` compile.
int rand();
void srand(unsigned seed);
int atoi(const char* text);

}  // extern "C"
