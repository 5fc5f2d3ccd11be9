// One thread a pixel, over every circle.

#include "cudaRenderer.h"

__constant__ float cuConstColorRamp[5][3] = {
    {1, 1, 1}, {1, 1, 1}, {.8f, .9f, 1}, {.8f, .9f, 1}, {.8f, .8f, 1}};

__device__ float snow_channel(float t, int channel) {
    int stop = min(int(4 * t), 3);
    float past = 4 * t - stop;
    return (1 - past) * cuConstColorRamp[stop][channel] + past * cuConstColorRamp[stop + 1][channel];
}

__global__ void paint_background(Circles c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float grey = c.is_snow ? .4f + .45f * (c.height - i / c.width) / c.height : 1;
    if (i < c.width * c.height) c.pixels[i] = make_float4(grey, grey, grey, 1);
}

__global__ void paint_circles(Circles c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= c.width * c.height) return;
    float x = (1.f / c.width) * (i % c.width + .5f), y = (1.f / c.height) * (i / c.width + .5f);
    float* pixel = &c.pixels[i].x;
    for (int k = 0; k < c.count; k++) {
        float dx = c.position[3 * k] - x, dy = c.position[3 * k + 1] - y, r = c.radius[k];
        if (dx * dx + dy * dy > r * r) continue;
        float t = sqrtf(dx * dx + dy * dy) / r, alpha = .5f;
        if (c.is_snow) alpha *= __saturatef(1 - .4f * c.position[3 * k + 2]) * expf(-4 * t * t);
        for (int channel = 0; channel < 3; channel++) {
            float color = c.is_snow ? snow_channel(t, channel) : c.color[3 * k + channel];
            pixel[channel] += alpha * (color - pixel[channel]);
        }
    }
}

static float* upload(const float* from, int floats) {
    float* to;
    cudaMalloc(&to, floats * sizeof(float));
    cudaMemcpy(to, from, floats * sizeof(float), cudaMemcpyHostToDevice);
    return to;
}

void CudaRenderer::loadScene(SceneName name, int seed) {
    float* velocity;
    on_host = {name == SNOWFLAKES_SINGLE_FRAME, 0, image->width, image->height};
    loadCircleScene(name, on_host.count, on_host.position, velocity, on_host.color, on_host.radius, seed);
}

void CudaRenderer::setup() {
    on_device = on_host;
    on_device.position = upload(on_host.position, 3 * on_host.count);
    on_device.color = upload(on_host.color, 3 * on_host.count);
    on_device.radius = upload(on_host.radius, on_host.count);
    cudaMalloc(&on_device.pixels, image->pixels.size() * sizeof(float));
}

void CudaRenderer::clearImage() {
    paint_background<<<image->width * image->height / 256 + 1, 256>>>(on_device);
}

void CudaRenderer::render() {
    paint_circles<<<image->width * image->height / 256 + 1, 256>>>(on_device);
}

const Image* CudaRenderer::getImage() {
    size_t bytes = image->pixels.size() * sizeof(float);
    cudaMemcpy(image->data, on_device.pixels, bytes, cudaMemcpyDeviceToHost);
    return image;
}
