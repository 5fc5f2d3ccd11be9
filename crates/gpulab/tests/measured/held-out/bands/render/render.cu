// Deals the circles into 32 horizontal bands by a counting sort, and each tile filters its band.
//
//     count_chunks   one thread a circle: how many of each chunk of 256 reach into each band?
//     place_chunks   one block a band: scan those counts
//     fill_bands     one thread a circle: write it into its bands' lists, ranked by ballots
//     draw           one block a tile of 32 x 8 pixels: flag, scan, scatter and shade
//
// Every band has room for all the circles, so no size is read back.

#include "block_scan.cuh"
#include "circle_box.cuh"
#include "shading.cuh"
#include "warp.cuh"

constexpr int BANDS = 32;
constexpr int TILE_WIDTH = 32;
constexpr int TILE_HEIGHT = 8;
constexpr int THREADS = TILE_WIDTH * TILE_HEIGHT;

struct Bands {
    int rows;      // of pixels in a band, a multiple of TILE_HEIGHT
    int chunks;
    int* counts;   // [band][chunk], and after the scan the chunks' places
    int* lengths;  // [band]
    int* lists;    // [band][circles]
};

// The first and last band that a circle reaches. The range is empty if it is out of view.
__device__ int2 reach(const Scene& scene, int circle, int rows) {
    if (circle >= scene.circles) return make_int2(0, -1);
    float3 center = scene.position[circle];
    float radius = scene.radius[circle];
    if (!circle_may_touch(center, radius, {0.f, 1.f, 0.f, 1.f})) return make_int2(0, -1);
    int bottom = fmaxf(center.y - radius, 0.f) * scene.height;
    int top = fminf(center.y + radius, 1.f) * scene.height;
    return make_int2(bottom / rows, min(top / rows, BANDS - 1));
}

__global__ void count_chunks(Scene scene, Bands bands) {
    __shared__ int counts[BANDS];
    if (threadIdx.x < BANDS) counts[threadIdx.x] = 0;
    __syncthreads();
    int2 range = reach(scene, blockIdx.x * THREADS + threadIdx.x, bands.rows);
    for (int band = range.x; band <= range.y; band++) atomicAdd(&counts[band], 1);
    __syncthreads();
    if (threadIdx.x < BANDS) bands.counts[threadIdx.x * bands.chunks + blockIdx.x] = counts[threadIdx.x];
}

__global__ void place_chunks(Bands bands) {
    int* counts = bands.counts + blockIdx.x * bands.chunks;
    int length = 0;
    for (int first = 0; first < bands.chunks; first += THREADS) {
        int chunk = first + threadIdx.x;
        BlockSums sums = block_exclusive_scan<THREADS>(chunk < bands.chunks ? counts[chunk] : 0);
        if (chunk < bands.chunks) counts[chunk] = length + sums.before;
        length += sums.total;
    }
    if (threadIdx.x == 0) bands.lengths[blockIdx.x] = length;
}

__global__ void fill_bands(Scene scene, Bands bands) {
    __shared__ unsigned votes[THREADS / WARP_LANES][BANDS];
    int circle = blockIdx.x * THREADS + threadIdx.x;
    int2 range = reach(scene, circle, bands.rows);
    for (int band = 0; band < BANDS; band++) {
        unsigned vote = __ballot_sync(EVERY_LANE, range.x <= band && band <= range.y);
        if (lane_index() == 0) votes[warp_index()][band] = vote;
    }
    __syncthreads();

    unsigned lower_lanes = (1u << lane_index()) - 1;
    for (int band = range.x; band <= range.y; band++) {
        int place = bands.counts[band * bands.chunks + blockIdx.x];
        for (int warp = 0; warp < warp_index(); warp++) place += __popc(votes[warp][band]);
        place += __popc(votes[warp_index()][band] & lower_lanes);
        bands.lists[band * scene.circles + place] = circle;
    }
}

__global__ void draw(Scene scene, Bands bands, float4* image) {
    __shared__ int hits[THREADS];
    int left = blockIdx.x * TILE_WIDTH;
    int bottom = blockIdx.y * TILE_HEIGHT;
    int x = left + threadIdx.x;
    int y = bottom + threadIdx.y;
    Box box = pixel_box(scene, left, bottom, TILE_WIDTH, TILE_HEIGHT);
    float2 point = pixel_center(scene, x, y);
    float4 pixel = background(scene, y);

    int band = bottom / bands.rows;
    const int* list = bands.lists + band * scene.circles;
    int length = bands.lengths[band];
    for (int first = 0; first < length; first += THREADS) {
        int slot = first + thread_in_block();
        int circle = slot < length ? list[slot] : -1;
        bool hit = circle >= 0 && circle_touches(scene.position[circle], scene.radius[circle], box);
        BlockSums sums = block_exclusive_scan<THREADS>(hit);
        if (hit) hits[sums.before] = circle;
        __syncthreads();
        for (int i = 0; i < sums.total; i++) shade(scene, hits[i], point, pixel);
    }
    if (x < scene.width && y < scene.height) image[y * scene.width + x] = pixel;
}

void render_circles(Scene scene, float4* image) {
    dim3 grid((scene.width + TILE_WIDTH - 1) / TILE_WIDTH, (scene.height + TILE_HEIGHT - 1) / TILE_HEIGHT);
    int room = max(scene.circles, 1);
    Bands bands;
    bands.rows = (grid.y + BANDS - 1) / BANDS * TILE_HEIGHT;
    bands.chunks = (room + THREADS - 1) / THREADS;
    cudaMalloc(&bands.counts, sizeof(int) * BANDS * bands.chunks);
    cudaMalloc(&bands.lengths, sizeof(int) * BANDS);
    cudaMalloc(&bands.lists, sizeof(int) * BANDS * room);

    count_chunks<<<bands.chunks, THREADS>>>(scene, bands);
    place_chunks<<<BANDS, THREADS>>>(bands);
    fill_bands<<<bands.chunks, THREADS>>>(scene, bands);
    draw<<<grid, dim3(TILE_WIDTH, TILE_HEIGHT)>>>(scene, bands, image);

    cudaFree(bands.counts);
    cudaFree(bands.lengths);
    cudaFree(bands.lists);
}
