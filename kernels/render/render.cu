// Draws half-transparent circles, so that every pixel meets its circles in order.
//
// One thread owns one pixel, and one block owns a tile of 16 x 16 pixels. Testing every circle at
// every pixel is right but slow, as most circles are nowhere near. So the threads of a tile share
// the work of finding the circles that touch it, and shade those alone.
//
// `clear` is launched first and then `render`, both with just enough tiles to cover the image.
// If `render` paints the background itself, drop the include of clear.cuh and that launch is skipped.
//
// Handout: docs/student/course/render.md

#include "block_scan.cuh"
#include "circle_box.cuh"
#include "clear.cuh"
#include "shading.cuh"

constexpr int TILE = 16;
constexpr int THREADS = TILE * TILE;

__global__ void render(Scene scene, float4* image) {
    // TODO: First make it right: find this thread's pixel, and `shade` it with every circle in turn.
    //       Then make it fast. Take the circles THREADS at a time: each thread tests one against
    //       the tile, a block scan gives each hit its place in a shared list, and every thread
    //       shades its pixel from that list. Tiles at the image's edge have threads with no pixel.
}

// The launches are made for you. To make your own instead, with any kernels and any
// <<<grid, block>>>, define this function here. Its arrays are in device memory.
//
//     void render_circles(Scene scene, float4* image)
//
// Guide: docs/student/launches.md
