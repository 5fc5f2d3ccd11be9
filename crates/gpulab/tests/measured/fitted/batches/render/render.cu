// Draws the circles a batch at a time, with two launches for each batch.
//
// In `mark` one thread owns one circle, and sets its bit in the mask of every tile that it is near.
// In `draw` one thread owns one pixel, and walks its tile's mask from the lowest bit up.

#include "clear.cuh"
#include "shading.cuh"

constexpr int TILE = 16;
constexpr int BATCH = 8192;
constexpr int WORDS = BATCH / 32;

// The tile that holds a coordinate of the unit square, or the nearest one.
__device__ int tile_of(float at, int pixels, int tiles) {
    return int(fminf(fmaxf(at * pixels / TILE, 0.f), tiles - 1.f));
}

__global__ void mark(Scene scene, int first, int columns, int rows, unsigned* masks) {
    int slot = blockIdx.x * blockDim.x + threadIdx.x;
    if (first + slot >= scene.circles) return;
    float3 center = scene.position[first + slot];
    float radius = scene.radius[first + slot];
    int left = tile_of(center.x - radius, scene.width, columns);
    int right = tile_of(center.x + radius, scene.width, columns);
    int top = tile_of(center.y + radius, scene.height, rows);
    for (int row = tile_of(center.y - radius, scene.height, rows); row <= top; row++) {
        for (int column = left; column <= right; column++) {
            atomicOr(masks + (row * columns + column) * WORDS + slot / 32, 1u << slot % 32);
        }
    }
}

__global__ void draw(Scene scene, int first, const unsigned* masks, float4* image) {
    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    if (x >= scene.width || y >= scene.height) return;

    const unsigned* mask = masks + (blockIdx.y * gridDim.x + blockIdx.x) * WORDS;
    int words = (min(BATCH, scene.circles - first) + 31) / 32;
    float2 point = pixel_center(scene, x, y);
    float4 pixel = image[y * scene.width + x];
    for (int word = 0; word < words; word++) {
        for (unsigned bits = mask[word]; bits != 0; bits &= bits - 1) {
            shade(scene, first + 32 * word + __ffs(bits) - 1, point, pixel);
        }
    }
    image[y * scene.width + x] = pixel;
}

void render_circles(Scene scene, float4* image) {
    dim3 block(TILE, TILE);
    dim3 grid((scene.width + TILE - 1) / TILE, (scene.height + TILE - 1) / TILE);
    size_t bytes = sizeof(unsigned) * grid.x * grid.y * WORDS;
    unsigned* masks;
    cudaMalloc(&masks, bytes);
    clear<<<grid, block>>>(scene, image);
    for (int first = 0; first < scene.circles; first += BATCH) {
        cudaMemset(masks, 0, bytes);
        mark<<<BATCH / 128, 128>>>(scene, first, grid.x, grid.y, masks);
        draw<<<grid, block>>>(scene, first, masks, image);
    }
    cudaFree(masks);
}
