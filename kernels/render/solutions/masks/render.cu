// Tiles that find their circles in bit masks, which one pass over the circles has written.
//
// In the `ballot` rung every tile still loads and tests every circle: 16 bytes each, thousands of
// times over. But a circle is near a tile just if it is near both the tile's column and its row.
// So `mark_lines` gives each line of tiles (the columns, then the rows) a mask with one bit a
// circle, and a tile's circles are the AND of two masks: 2 bits each, and already in order.
// In `render` one thread owns one pixel, and one block a tile. No warp ever waits for another.

#include "block_scan.cuh"
#include "circle_box.cuh"
#include "shading.cuh"
#include "warp.cuh"

constexpr int TILE = 16;
constexpr int MARKERS = 256;  // the threads in a block of `mark_lines`

struct Lines {
    unsigned* masks;  // [line][word]
    int words;        // in one mask: the circles over 32, rounded up
    int columns;
    int rows;
};

__device__ inline unsigned* mask_of(const Lines& lines, int line) {
    return lines.masks + size_t(line) * lines.words;
}

// The strip of the picture that one line of tiles covers.
__device__ inline Box strip_of(const Scene& scene, const Lines& lines, int line) {
    return line < lines.columns ? pixel_box(scene, line * TILE, 0, TILE, scene.height)
                                : pixel_box(scene, 0, (line - lines.columns) * TILE, scene.width, TILE);
}

// One thread owns one circle, so one ballot makes a warp's word of one mask.
__global__ void mark_lines(Scene scene, Lines lines) {
    int circle = blockIdx.x * blockDim.x + threadIdx.x;
    int word = circle / WARP_LANES;
    if (word >= lines.words) return;  // a whole warp leaves, or none of it

    bool exists = circle < scene.circles;
    float3 center = exists ? scene.position[circle] : float3{};
    float radius = exists ? scene.radius[circle] : 0.f;
    for (int line = 0; line < lines.columns + lines.rows; line++) {
        unsigned near = __ballot_sync(
            EVERY_LANE, exists && circle_touches(center, radius, strip_of(scene, lines, line)));
        if (lane_index() == 0) mask_of(lines, line)[word] = near;
    }
}

// Clears the lowest set bit of `bits`, which must have one, and returns its number.
__device__ inline int take_lowest_bit(unsigned& bits) {
    int bit = __ffs(bits) - 1;
    bits &= bits - 1;
    return bit;
}

__global__ void render(Scene scene, Lines lines, float4* image) {
    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    float2 point = pixel_center(scene, x, y);
    float4 pixel = background(scene, y);
    const unsigned* column = mask_of(lines, blockIdx.x);
    const unsigned* row = mask_of(lines, lines.columns + blockIdx.y);

    // A warp looks through 1,024 circles at a time, one word a lane, and skips the empty words.
    for (int first = 0; first < lines.words; first += WARP_LANES) {
        int word = first + thread_in_block() % WARP_LANES;
        unsigned mine = word < lines.words ? column[word] & row[word] : 0;
        for (unsigned lanes = __ballot_sync(EVERY_LANE, mine != 0); lanes;) {
            int lane = take_lowest_bit(lanes);
            for (unsigned circles = __shfl_sync(EVERY_LANE, mine, lane); circles;) {
                shade(scene, (first + lane) * WARP_LANES + take_lowest_bit(circles), point, pixel);
            }
        }
    }
    if (x < scene.width && y < scene.height) image[y * scene.width + x] = pixel;
}

void render_circles(Scene scene, float4* image) {
    Lines lines;
    lines.words = (scene.circles + WARP_LANES - 1) / WARP_LANES;
    lines.columns = (scene.width + TILE - 1) / TILE;
    lines.rows = (scene.height + TILE - 1) / TILE;
    cudaMalloc(&lines.masks, sizeof(unsigned) * (lines.columns + lines.rows) * lines.words);

    int blocks = (scene.circles + MARKERS - 1) / MARKERS;
    if (blocks > 0) mark_lines<<<blocks, MARKERS>>>(scene, lines);
    render<<<dim3(lines.columns, lines.rows), dim3(TILE, TILE)>>>(scene, lines, image);
    cudaFree(lines.masks);
}
