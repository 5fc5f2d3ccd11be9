// Tiles of 16 x 16 pixels as in the reference, with each tile's list compacted by ballots.
//
// One thread owns one pixel, and one block a tile. The reference spends much of its time in the
// block scan, which takes ten barriers to rank 256 flags. But a flag is one bit: a ballot collects a
// warp's 32 in one instruction, and counting the bits below a lane ranks it. Two barriers are left.
// The pixel also starts as the background in a register, which saves `clear` and a read of the image.

#include "block_scan.cuh"
#include "circle_box.cuh"
#include "shading.cuh"

constexpr int TILE = 16;
constexpr int THREADS = TILE * TILE;
constexpr int WARPS = THREADS / 32;

// Counts the threads with a `hit`: those numbered below this one, and all. The whole block calls it,
// and must pass a barrier before it calls it again.
__device__ inline BlockSums count_hits(bool hit) {
    __shared__ int warp_hits[WARPS];
    int warp = thread_in_block() / 32;
    int lane = thread_in_block() % 32;

    unsigned votes = __ballot_sync(0xffffffffu, hit);
    if (lane == 0) warp_hits[warp] = __popc(votes);
    __syncthreads();  // every warp's count is in place, and nobody is still reading the last list

    BlockSums hits = {__popc(votes & ((1u << lane) - 1)), 0};
    for (int other = 0; other < WARPS; other++) {
        if (other < warp) hits.before += warp_hits[other];
        hits.total += warp_hits[other];
    }
    return hits;
}

__global__ void render(Scene scene, float4* image) {
    __shared__ int list[THREADS];

    int left = blockIdx.x * TILE;
    int bottom = blockIdx.y * TILE;
    Box tile = pixel_box(scene, left, bottom, TILE, TILE);
    int x = left + threadIdx.x;
    int y = bottom + threadIdx.y;
    float2 point = pixel_center(scene, x, y);
    float4 pixel = background(scene, y);

    for (int first = 0; first < scene.circles; first += THREADS) {
        int circle = first + thread_in_block();
        bool hit =
            circle < scene.circles && circle_touches(scene.position[circle], scene.radius[circle], tile);
        BlockSums hits = count_hits(hit);
        if (hit) list[hits.before] = circle;
        __syncthreads();  // the list is complete, and the counts have been read
        for (int i = 0; i < hits.total; i++) shade(scene, list[i], point, pixel);
    }
    if (x < scene.width && y < scene.height) image[y * scene.width + x] = pixel;
}

void render_circles(Scene scene, float4* image) {
    dim3 block(TILE, TILE);
    dim3 grid((scene.width + TILE - 1) / TILE, (scene.height + TILE - 1) / TILE);
    render<<<grid, block>>>(scene, image);
}
