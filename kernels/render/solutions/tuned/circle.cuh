// What drawing needs of one circle, wherever it was read from.
#pragma once

#include "scene.cuh"

struct Circle {
    float x, y, radius;
    float3 paint;  // its colour or, for a snowflake, its position, of which the depth counts
};

__device__ inline float3 paint_of(const Scene& scene, int index) {
    return (scene.shading == Shading::Snow ? scene.position : scene.color)[index];
}

__device__ inline Circle circle_of(const Scene& scene, int index) {
    float3 center = scene.position[index];
    return {center.x, center.y, scene.radius[index], paint_of(scene, index)};
}
