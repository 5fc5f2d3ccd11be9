#pragma once

#include <vector>

struct Image {
    Image(int w, int h) : width(w), height(h), pixels(4 * w * h), data(pixels.data()) {}
    int width, height;
    std::vector<float> pixels;
    float* data;
};
