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
    // TASK: First make it right: find this thread's pixel, and `shade` it with every circle in turn.
    //       Then make it fast. Take the circles THREADS at a time: each thread tests one against
    //       the tile, a block scan gives each hit its place in a shared list, and every thread
    //       shades its pixel from that list. Tiles at the image's edge have threads with no pixel.
    __shared__ int list[THREADS];

    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    // A thread beyond the image's edge must stay: it still has circles to test for the others.
    bool on_image = x < scene.width && y < scene.height;
    Box tile = pixel_box(scene, blockIdx.x * TILE, blockIdx.y * TILE, TILE, TILE);
    float2 point = pixel_center(scene, x, y);
    float4 pixel = on_image ? image[y * scene.width + x] : float4{};

    for (int first = 0; first < scene.circles; first += THREADS) {
        int circle = first + thread_in_block();
        bool hit = circle < scene.circles &&
                   circle_touches(scene.position[circle], scene.radius[circle], tile);

        // The scan's barriers also keep this batch from overwriting a list that is still being read.
        BlockSums hits = block_exclusive_scan<THREADS>(hit);
        if (hit) list[hits.before] = circle;
        __syncthreads();  // the list is complete

        for (int i = 0; i < hits.total; i++) shade(scene, list[i], point, pixel);
    }
    if (on_image) image[y * scene.width + x] = pixel;
    // END TASK
}
