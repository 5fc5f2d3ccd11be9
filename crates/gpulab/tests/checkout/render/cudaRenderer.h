#pragma once

#include "image.h"

enum SceneName { CIRCLE_TEST_100K, SNOWFLAKES_SINGLE_FRAME };

// What the kernels are given.
struct Circles {
    bool is_snow;
    int count, width, height;
    float *position, *color, *radius;
    float4* pixels;
};

class CudaRenderer {
  public:
    void allocOutputImage(int width, int height) { image = new Image(width, height); }
    void loadScene(SceneName name, int seed = 0);
    void setup();
    void clearImage();
    void advanceAnimation() {}
    void render();
    const Image* getImage();

  private:
    Image* image;
    Circles on_host, on_device;
};

void loadCircleScene(SceneName name, int& count, float*& position, float*& velocity, float*& color,
                     float*& radius, int seed);
