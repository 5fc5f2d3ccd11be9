// The tuned renderer: line masks at two scales, and blending from the front so that it can stop.
//
// The `masks` rung still draws every layer, and a whole warp visits each circle of its tile. Here
// `mark_bins` writes line masks (line_masks.cuh) for square bins of pixels. Then one block owns one
// bin, and one thread a quad of 2 x 2 pixels in it. From the last circle to the first, the block
//
//   1. deals out a batch of the bin's circles, one to a thread           (bins.cuh)
//   2. stages them in shared memory, with line masks for the bin's quads
//   3. lets each thread blend only the circles near its own quad         (quad.cuh, layers.cuh)
//
// until the circles run out or no light gets through. Each pixel is then stored once, background and all.

#include "bins.cuh"
#include "circle_box.cuh"
#include "quad.cuh"

// One circle for each thread of a bin that is QUADS quads a side.
template <int QUADS>
struct Batch {
    static constexpr int SIZE = QUADS * QUADS;
    static constexpr int WORDS = SIZE / WARP_LANES;
    static constexpr int LINES = 2 * QUADS;

    float4 layer_head[SIZE];  // a Layer, split so that it takes two loads
    float2 layer_tail[SIZE];
    alignas(16) unsigned masks[LINES][WORDS + 4];  // the padding starts each line in other banks

    __device__ void put(int slot, Layer layer) {
        layer_head[slot] = make_float4(layer.x, layer.y, layer.radius2, layer.look.z);
        layer_tail[slot] = make_float2(layer.look.x, layer.look.y);
    }

    __device__ Layer get(int slot) const {
        float4 head = layer_head[slot];
        float2 tail = layer_tail[slot];
        return {head.x, head.y, head.z, make_float3(tail.x, tail.y, head.w)};
    }
};

// Puts this thread's circle, if it has one, in the batch, and marks the quads that it is near.
template <class Layers, int QUADS>
__device__ inline void stage(const Scene& scene, int circle, Span bin, Batch<QUADS>& batch) {
    Span quads = empty_span();
    if (circle >= 0) {
        float3 center = scene.position[circle];
        float radius = scene.radius[circle];
        batch.put(threadIdx.x,
                  {center.x, center.y, radius * radius, Layers::look_of(scene, circle, radius)});
        if (circle_touches(center, radius,
                           pixel_box(scene, bin.left, bin.bottom, 2 * QUADS, 2 * QUADS))) {
            quads = cells_holding(pixels_near(scene, center.x, center.y, radius, bin), 1);
        }
    }
    bool any = __any_sync(EVERY_LANE, quads.left <= quads.right);
#pragma unroll
    for (int first = 0; first < batch.LINES; first += WARP_LANES) {
        batch.masks[first + lane_index()][warp_index()] = any ? line_word(quads, QUADS, first) : 0;
    }
}

// Bit w says whether two masks have a circle in common in word w.
template <int WORDS>
__device__ inline unsigned words_in_common(const unsigned* column, const unsigned* row) {
    unsigned words = 0;
#pragma unroll
    for (int w = 0; w < WORDS; w += 4) {
        uint4 a = *reinterpret_cast<const uint4*>(column + w);
        uint4 b = *reinterpret_cast<const uint4*>(row + w);
        if (a.x & b.x) words |= 1u << w;
        if (a.y & b.y) words |= 2u << w;
        if (a.z & b.z) words |= 4u << w;
        if (a.w & b.w) words |= 8u << w;
    }
    return words;
}

// Blends the batch's circles near one quad, frontmost first. It is one loop and not two nested ones,
// so that every lane blends a circle on every turn, whichever word it has come to.
template <class Layers, int QUADS>
__device__ inline void blend_batch(const Batch<QUADS>& batch, int2 place, Quad& quad) {
    const unsigned* column = batch.masks[place.x];
    const unsigned* row = batch.masks[QUADS + place.y];
    unsigned words = words_in_common<Batch<QUADS>::WORDS>(column, row);
    unsigned circles = 0;
    int word = 0;
    while ((words | circles) && lets_light_through(quad)) {
        if (!circles) {
            word = take_highest_bit(words);
            circles = column[word] & row[word];
        }
        blend_behind<Layers>(quad, batch.get(word * WARP_LANES + take_highest_bit(circles)));
    }
}

// This thread's quad within its bin. A warp takes 8 x 4 of them: near neighbours have alike work.
template <int QUADS>
__device__ inline int2 place_in_bin() {
    constexpr int WARPS_ACROSS = QUADS / 8;
    return make_int2(warp_index() % WARPS_ACROSS * 8 + lane_index() % 8,
                     warp_index() / WARPS_ACROSS * 4 + lane_index() / 8);
}

// Rows of bins are taken from the outside in. Fewer circles overlap at the picture's edges, so those
// bins read furthest before they can stop, and the slowest work should not be the last to start.
__device__ inline int row_of_bin() {
    return blockIdx.y % 2 ? blockIdx.y / 2 : gridDim.y - 1 - blockIdx.y / 2;
}

template <class Layers, int QUADS>
__device__ inline void draw_bin(const Scene& scene, const Bins& bins, Batch<QUADS>& batch,
                                float4* image) {
    constexpr int SIDE = 2 * QUADS;
    BinReader reader = {int(blockIdx.x), row_of_bin(), scene.circles};
    Span bin = {reader.column * SIDE, (reader.column + 1) * SIDE - 1, reader.row * SIDE,
                (reader.row + 1) * SIDE - 1};
    int2 place = place_in_bin<QUADS>();
    Quad quad = blank_quad(scene, bin.left + 2 * place.x, bin.bottom + 2 * place.y);

    while (reader.end > 0) {
        stage<Layers>(scene, deal_circle<Batch<QUADS>::SIZE>(bins, reader), bin, batch);
        __syncthreads();  // the batch is staged
        blend_batch<Layers>(batch, place, quad);
        // This barrier also keeps the next batch from overwriting one that is still being read.
        if (reader.end > 0 && !__syncthreads_or(lets_light_through(quad))) break;
    }
    store_quad<Layers>(scene, image, quad);
}

template <int QUADS>
__device__ inline void draw(const Scene& scene, const Bins& bins, float4* image) {
    __shared__ Batch<QUADS> batch;
    if (scene.shading == Shading::Snow) {
        draw_bin<SnowLayers>(scene, bins, batch, image);
    } else {
        draw_bin<FlatLayers>(scene, bins, batch, image);
    }
}

// One block owns one group of circles.
__global__ void mark_bins(Scene scene, Bins bins) { write_masks(scene, bins, blockIdx.x); }

// Asking for five blocks at once caps each thread's registers. An sm_75 has threads for only four.
#if __CUDA_ARCH__ >= 800
constexpr int BLOCKS_PER_SM = 5;
#else
constexpr int BLOCKS_PER_SM = 4;
#endif

// Small bins share the work out evenly, and suit most scenes.
__global__ void __launch_bounds__(256, BLOCKS_PER_SM)
    draw_bins_of_32(Scene scene, Bins bins, float4* image) {
    draw<16>(scene, bins, image);
}

// Every bin may read two whole masks, so very many circles are better served by fewer, larger bins.
__global__ void __launch_bounds__(1024, 1) draw_bins_of_64(Scene scene, Bins bins, float4* image) {
    draw<32>(scene, bins, image);
}

// From here on, reading the masks costs small bins more than their even share of the work saves.
constexpr int MANY_CIRCLES = 1 << 18;

void render_circles(Scene scene, float4* image) {
    Bins bins;
    bins.shift = scene.circles < MANY_CIRCLES ? 5 : 6;
    int side = 1 << bins.shift;
    int threads = side * side / 4;  // one for each quad, and for each circle of a batch
    bins.columns = (scene.width + side - 1) / side;
    bins.rows = (scene.height + side - 1) / side;
    bins.groups = scene.circles > threads ? (scene.circles + GROUP - 1) / GROUP : 0;
    cudaMalloc(&bins.masks, sizeof(GroupMask) * (bins.columns + bins.rows) * bins.groups);

    if (bins.groups > 0) mark_bins<<<bins.groups, GROUP>>>(scene, bins);
    dim3 grid(bins.columns, bins.rows);
    if (side == 32) {
        draw_bins_of_32<<<grid, threads>>>(scene, bins, image);
    } else {
        draw_bins_of_64<<<grid, threads>>>(scene, bins, image);
    }
    cudaFree(bins.masks);
}
