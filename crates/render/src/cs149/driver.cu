// Draws one of our frames with the CudaRenderer class of a CS149 checkout.
//
// This file stands in for all of that course's host program: its main, its benchmark, its scenes
// and its window. It is compiled beside the student's cudaRenderer.cu, with the checkout's headers.

#include <cuda_runtime.h>

#include "cudaRenderer.h"
#include "image.h"
#include "scene.cuh"

// Between these two, kernels are timed and nothing else is.
extern "C" void gpulab_setup_begin();
extern "C" void gpulab_setup_end();

// The scene of the frame that is being drawn.
static Scene current;

// The class owns the arrays that it is given, and would free them with delete[].
static float* copy_on_host(const void* on_device, int floats) {
    float* copy = new float[floats];
    cudaMemcpy(copy, on_device, floats * sizeof(float), cudaMemcpyDeviceToHost);
    return copy;
}

// The class calls this for its circles. Whatever scene it names, it gets ours, at rest.
void loadCircleScene(SceneName, int& circles, float*& position, float*& velocity, float*& color,
                     float*& radius) {
    circles = current.circles;
    position = copy_on_host(current.position, 3 * circles);
    velocity = new float[3 * circles]();
    color = copy_on_host(current.color, 3 * circles);
    radius = copy_on_host(current.radius, circles);
}

// The course's later years pass a seed too.
void loadCircleScene(SceneName name, int& circles, float*& position, float*& velocity,
                     float*& color, float*& radius, int) {
    loadCircleScene(name, circles, position, velocity, color, radius);
}

// The class uploads three tables of noise. Only falling snow reads them, and nothing moves here.
void getNoiseTables(int** x_order, int** y_order, float** values) {
    static int no_order[256];
    static float no_values[256];
    *x_order = *y_order = no_order;
    *values = no_values;
}

void draw_with_class(Scene scene, float4* image, int is_output_wanted) {
    gpulab_setup_begin();
    current = scene;
    // The course never deletes its renderer, so no student's destructor has ever been tried.
    CudaRenderer* renderer = new CudaRenderer();
    renderer->allocOutputImage(scene.width, scene.height);
    // The name chooses the shading. Both of these are of scenes that stand still.
    renderer->loadScene(scene.shading == Shading::Snow ? SNOWFLAKES_SINGLE_FRAME : CIRCLE_TEST_100K);
    renderer->setup();
    gpulab_setup_end();

    renderer->clearImage();
    cudaDeviceSynchronize();
    renderer->advanceAnimation();
    cudaDeviceSynchronize();
    renderer->render();
    cudaDeviceSynchronize();

    if (!is_output_wanted) return;
    gpulab_setup_begin();
    size_t bytes = sizeof(float4) * scene.width * scene.height;
    cudaMemcpy(image, renderer->getImage()->data, bytes, cudaMemcpyHostToDevice);
    gpulab_setup_end();
}
