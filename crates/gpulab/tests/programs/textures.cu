// Texture objects over linear memory, an array and pitched memory.
#include "check.h"

__global__ void fetch(cudaTextureObject_t texture, float* out) { out[threadIdx.x] = tex1Dfetch<int>(texture, 7 - threadIdx.x); }
__global__ void along(cudaTextureObject_t texture, float* out) { out[threadIdx.x] = tex1D<float>(texture, 0.75f * threadIdx.x - 1); }
__global__ void across(cudaTextureObject_t texture, float* out) { out[threadIdx.x] = tex2D<float>(texture, 0.1875f * threadIdx.x - 0.25f, 0.375f); }
__global__ void colours(cudaTextureObject_t texture, float* out) { out[threadIdx.x] = 255 * tex2D<float4>(texture, threadIdx.x, 1).y; }

static void show(const char* what, void (*kernel)(cudaTextureObject_t, float*), const cudaResourceDesc& resource, const cudaTextureDesc& how) {
    cudaTextureObject_t texture;
    float* out;
    CHECK(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
    CHECK(cudaMallocManaged(&out, 8 * sizeof(float)));
    kernel<<<1, 8>>>(texture, out);
    CHECK(cudaDeviceSynchronize());
    printf("%s:", what);
    for (int i = 0; i < 8; i++) printf(" %.3f", out[i]);
    puts("");
    CHECK(cudaDestroyTextureObject(texture));
    CHECK(cudaFree(out));
}

int main() {
    int numbers[8] = {1, 2, 3, 5, 8, 13, 21, 34};
    float grid[2][4] = {{1, 2, 4, 8}, {16, 32, 64, 128}};
    cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();

    cudaResourceDesc linear = {cudaResourceTypeLinear};
    linear.res.linear = {nullptr, cudaCreateChannelDesc<int>(), sizeof numbers};
    CHECK(cudaMalloc(&linear.res.linear.devPtr, sizeof numbers));
    CHECK(cudaMemcpy(linear.res.linear.devPtr, numbers, sizeof numbers, cudaMemcpyHostToDevice));
    show("fetched", fetch, linear, {});

    cudaTextureDesc how = {{cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
    cudaResourceDesc array = {cudaResourceTypeArray};
    CHECK(cudaMallocArray(&array.res.array.array, &floats, 4));
    CHECK(cudaMemcpy2DToArray(array.res.array.array, 0, 0, grid, 16, 16, 1, cudaMemcpyHostToDevice));
    show("a row", along, array, how);
    CHECK(cudaFreeArray(array.res.array.array));

    CHECK(cudaMallocArray(&array.res.array.array, &floats, 4, 2));
    CHECK(cudaMemcpy2DToArray(array.res.array.array, 0, 0, grid, 16, 16, 2, cudaMemcpyHostToDevice));
    how.normalizedCoords = true;
    for (auto mode : {cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder}) {
        how.addressMode[0] = mode;
        show("filtered", across, array, how);
    }

    cudaResourceDesc pitched = {cudaResourceTypePitch2D};
    auto& rows = pitched.res.pitch2D;
    rows = {nullptr, cudaCreateChannelDesc<uchar4>(), 4, 2};
    uchar4 pixels[8];
    for (int i = 0; i < 8; i++) pixels[i] = make_uchar4(0, 30 * i, 0, 0);
    CHECK(cudaMallocPitch(&rows.devPtr, &rows.pitchInBytes, 16, 2));
    CHECK(cudaMemcpy2D(rows.devPtr, rows.pitchInBytes, pixels, 16, 16, 2, cudaMemcpyHostToDevice));
    show("bytes", colours, pitched, {{cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModePoint, cudaReadModeNormalizedFloat});
    CHECK(cudaDeviceReset());
}
