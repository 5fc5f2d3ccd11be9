// The tuned renderer: line masks at two scales, and blending from the front so that it can stop.
//
// The `masks` rung still draws every layer, and a whole warp visits each circle of its tile. Here
// `mark_bins` writes line masks (line_masks.cuh) for square bins of pixels. In `draw_bins`, one block
// owns one bin, and one thread a quad or two of 2 x 2 pixels. From the last circle to the first, it
//
//   1. queues a batch of the bin's circles                               (reader.cuh)
//   2. stages them in shared memory, with line masks for the bin's quads (painter.cuh, batch.cuh)
//   3. lets each thread blend only the circles near its own quads        (quad.cuh, layers.cuh)
//
// until the circles run out or no light gets through. Each pixel is then stored, background and all.
//
// With very many circles, `draw_bins` leaves two kinds of work to `draw_tiles`. The host cannot tell
// whether there is any without waiting for the card, so the kernels decide.
//
//   - Circles that are all small are sorted by tile, and drawn from copies     (runs.cuh, sort.cuh)
//   - A bin with far more than its share of circles is split between blocks    (crowds.cuh)

#include "crowds.cuh"
#include "painter.cuh"
#include "sort.cuh"

// Small bins share the work out evenly, and suit most scenes. With more circles they turn opaque, and
// two quads to a thread then halve the cost of finding each circle. Every bin may read two whole masks,
// so very many circles are better served by fewer, larger bins.
using SmallBin = Batch<16, 1, 256>;
using DeepBin = Batch<16, 2, 128>;
using LargeBin = Batch<32, 2, 1024>;
template <class Bin>
constexpr bool IS_LARGE = Bin::QUADS == LargeBin::QUADS;

// A tile's circles are small, so few of a batch come near a quad. A larger batch evens out the lanes.
using Tile = Batch<16, 1, 512>;

// Each kernel asks for this many threads on an SM at once, which caps a thread's registers.
constexpr int DRAWING_THREADS = 1024;
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr int SORTING_THREADS = 2048;
#else
constexpr int SORTING_THREADS = 1024;  // other SMs have no room for more blocks of this size
#endif

// Rows of bins are taken from the outside in. Fewer circles overlap at the picture's edges, so those
// bins read furthest before they can stop, and the slowest work should not be the last to start.
__device__ inline int row_of_bin() {
    return blockIdx.y % 2 ? blockIdx.y / 2 : gridDim.y - 1 - blockIdx.y / 2;
}

template <class Layers, class Bin>
__device__ inline void draw_bin(const Scene& scene, const Bins& bins, const Crowds& crowds, Bin& batch,
                                float4* image) {
    BinReader reader = {int(blockIdx.x), row_of_bin(), 0, scene.circles};
    Painter<Layers, Bin> painter(scene, batch, reader.column, reader.row);
    for (int batches = 0; !reader.is_done(); batches++) {
        bool is_crowded = IS_LARGE<Bin> && batches == crowds.patience;
        if (is_crowded && hand_over(crowds, reader, painter, image)) return;
        painter.draw_batch(bins, reader);
        if (!reader.is_done() && painter.is_opaque()) break;
    }
    painter.store(image);
}

template <class Layers>
__device__ inline void draw_sorted(const Scene& scene, const Runs& runs, Tile& batch, float4* image) {
    for (int tile = blockIdx.x; tile < runs.columns * runs.rows; tile += gridDim.x) {
        RunReader reader(runs, tile);
        Painter<Layers, Tile> painter(scene, batch, tile % runs.columns, tile / runs.columns);
        do {
            painter.draw_batch(runs, reader);
        } while (!reader.is_done() && !painter.is_opaque());
        painter.store(image);
    }
}

// The first kernel of a frame does this, which spares a memset.
__device__ inline void clear(const Crowds& crowds) {
    if (crowds.list && blockIdx.x == 0 && threadIdx.x == 0) crowds.list->count = 0;
}

// One block owns one group of circles.
__global__ void mark_bins(Scene scene, Bins bins, Crowds crowds) {
    clear(crowds);
    write_masks(scene, bins, blockIdx.x);
}

// One block owns one chunk of circles.
__global__ void __launch_bounds__(SORT_THREADS, SORTING_THREADS / SORT_THREADS)
    mark_bins_and_sort(Scene scene, Bins bins, Runs runs, Crowds crowds) {
    clear(crowds);
    mark_and_sort(scene, bins, runs);
}

// One block owns one bin.
template <class Bin>
__global__ void __launch_bounds__(Bin::THREADS, DRAWING_THREADS / Bin::THREADS)
    draw_bins(Scene scene, Bins bins, Runs runs, Crowds crowds, float4* image) {
    __shared__ Bin batch;
    if (IS_LARGE<Bin> && are_all_sorted(runs)) return;
    if (scene.shading == Shading::Snow) {
        draw_bin<SnowLayers>(scene, bins, crowds, batch, image);
    } else {
        draw_bin<FlatLayers>(scene, bins, crowds, batch, image);
    }
}

// One block owns some sorted tiles, or one slice of a crowded tile. A frame needs at most one of those
// jobs, and even a launch that finds nothing to do takes 3 microseconds, so they share a kernel.
__global__ void __launch_bounds__(Tile::THREADS, DRAWING_THREADS / Tile::THREADS)
    draw_tiles(Scene scene, Bins bins, Runs runs, Crowds crowds, float4* image) {
    __shared__ Tile batch;
    int crowded = min(crowds.list->count, MAX_CROWDS);
    bool is_snow = scene.shading == Shading::Snow;
    if (were_all_sorted(runs)) {
        is_snow ? draw_sorted<SnowLayers>(scene, runs, batch, image)
                : draw_sorted<FlatLayers>(scene, runs, batch, image);
    } else if (crowded > 0) {
        is_snow ? draw_slice<SnowLayers>(scene, bins, crowds, crowded, batch, image)
                : draw_slice<FlatLayers>(scene, bins, crowds, crowded, batch, image);
    }
}

// From each of these numbers of circles on, the frame is drawn in another way.
constexpr int WORTH_MASKS = 2049;
constexpr int WORTH_DEEP_BINS = 1 << 15;
constexpr int WORTH_LARGE_BINS = 1 << 18;

int cells_for(int length, int cell) { return (length + cell - 1) / cell; }

Bins make_bins(const Scene& scene) {
    Bins bins;
    bins.shift = scene.circles < WORTH_LARGE_BINS ? TILE_SHIFT : TILE_SHIFT + 1;
    bins.columns = cells_for(scene.width, 1 << bins.shift);
    bins.rows = cells_for(scene.height, 1 << bins.shift);
    bins.groups = scene.circles < WORTH_MASKS ? 0 : cells_for(scene.circles, GROUP);
    cudaMalloc(&bins.masks, sizeof(GroupMask) * (bins.columns + bins.rows) * bins.groups);
    return bins;
}

Runs make_runs(const Scene& scene, const Bins& bins) {
    Runs runs = {};
    if (scene.circles < WORTH_LARGE_BINS || bins.columns + bins.rows > WARP_LANES) return runs;
    runs.chunks = cells_for(scene.circles, CHUNK);
    runs.columns = cells_for(scene.width, 1 << TILE_SHIFT);
    runs.rows = cells_for(scene.height, 1 << TILE_SHIFT);
    cudaMalloc(&runs.is_sorted, sizeof(bool) * (runs.chunks + 1));
    cudaMalloc(&runs.table, sizeof(Run) * MAX_TILES * runs.chunks);
    cudaMalloc(&runs.copies, sizeof(Copy) * MAX_COPIES * runs.chunks);
    return runs;
}

Crowds make_crowds(const Scene& scene, const Bins& bins) {
    Crowds crowds = {};
    if (scene.circles < WORTH_LARGE_BINS) return crowds;
    int even_share = scene.circles / (bins.columns * bins.rows) / LargeBin::SIZE;
    crowds.patience = 6 + 2 * even_share;
    cudaMalloc(&crowds.list, sizeof(CrowdList));
    cudaMalloc(&crowds.slices, sizeof(float4) * TILE_PIXELS * HELPERS);
    return crowds;
}

void render_circles(Scene scene, float4* image) {
    Bins bins = make_bins(scene);
    Runs runs = make_runs(scene, bins);
    Crowds crowds = make_crowds(scene, bins);

    if (runs.chunks > 0) {
        mark_bins_and_sort<<<runs.chunks, SORT_THREADS>>>(scene, bins, runs, crowds);
    } else if (bins.groups > 0) {
        mark_bins<<<bins.groups, GROUP>>>(scene, bins, crowds);
    }
    dim3 grid(bins.columns, bins.rows);
    if (scene.circles < WORTH_DEEP_BINS) {
        draw_bins<SmallBin><<<grid, SmallBin::THREADS>>>(scene, bins, runs, crowds, image);
    } else if (scene.circles < WORTH_LARGE_BINS) {
        draw_bins<DeepBin><<<grid, DeepBin::THREADS>>>(scene, bins, runs, crowds, image);
    } else {
        draw_bins<LargeBin><<<grid, LargeBin::THREADS>>>(scene, bins, runs, crowds, image);
        draw_tiles<<<HELPERS, Tile::THREADS>>>(scene, bins, runs, crowds, image);
    }

    void* scratch[] = {bins.masks, runs.is_sorted, runs.table, runs.copies, crowds.list, crowds.slices};
    for (void* memory : scratch) cudaFree(memory);
}
