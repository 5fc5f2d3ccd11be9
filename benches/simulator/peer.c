// Runs one kernel of kernels.cl on the CPU, through OpenCL, and prints the seconds that it alone took.
// Usage: peer SOURCE sum THREADS, or peer SOURCE matmul SIDE. The inputs are all ones.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRY(call) \
    if ((call) != CL_SUCCESS) return fprintf(stderr, "%s failed\n", #call), 1

int main(int count, const char** words) {
    if (count != 4) return fputs("give the source, a kernel and a size\n", stderr), 2;
    bool is_sum = strcmp(words[2], "sum") == 0;
    int size = atoi(words[3]);

    cl_platform_id platform;
    cl_device_id device;
    TRY(clGetPlatformIDs(1, &platform, NULL));
    TRY(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &words[1], NULL, NULL);
    TRY(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, words[2], NULL);

    // The last buffer is the output.
    union word { int integer; float real; } one, last;
    one = is_sum ? (union word){.integer = 1} : (union word){.real = 1};
    int buffers = is_sum ? 2 : 3;
    size_t words_in = is_sum ? size : (size_t)size * size, words_out = is_sum ? size / 256 : words_in;
    cl_mem buffer;
    for (int index = 0; index < buffers; index++) {
        size_t bytes = sizeof one * (index < buffers - 1 ? words_in : words_out);
        buffer = clCreateBuffer(context, 0, bytes, NULL, NULL);
        TRY(clEnqueueFillBuffer(queue, buffer, &one, sizeof one, 0, bytes, 0, NULL, NULL));
        TRY(clSetKernelArg(kernel, index, sizeof buffer, &buffer));
    }
    if (!is_sum) TRY(clSetKernelArg(kernel, buffers, sizeof size, &size));

    cl_event launch;
    size_t grid[] = {size, size}, block[] = {is_sum ? 256 : 16, 16};
    TRY(clEnqueueNDRangeKernel(queue, kernel, is_sum ? 1 : 2, NULL, grid, block, 0, NULL, &launch));
    TRY(clEnqueueReadBuffer(queue, buffer, true, sizeof last * (words_out - 1), sizeof last, &last, 0, NULL, NULL));
    if (is_sum ? last.integer != 256 : last.real != size) return fputs("the result is wrong\n", stderr), 1;

    cl_ulong start, end;
    TRY(clGetEventProfilingInfo(launch, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    TRY(clGetEventProfilingInfo(launch, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    printf("%f\n", (end - start) * 1e-9);
}
