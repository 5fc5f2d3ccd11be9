// The first pass over very many circles. It writes the bins' line masks as `write_masks` does and, if
// the circles are small, their copies in the order of the tiles (runs.cuh).
//
// One block owns one chunk, and one thread four circles of it. The sort is a counting sort in shared
// memory: count each tile's circles, scan the counts, and let each circle take its tile's next slot.
#pragma once

#include "bins.cuh"
#include "runs.cuh"

constexpr int SORT_THREADS = 512;
constexpr int CIRCLES_PER_THREAD = CHUNK / SORT_THREADS;
constexpr int TILES_PER_THREAD = MAX_TILES / SORT_THREADS;
constexpr int CHUNK_WORDS = CHUNK / WARP_LANES;

// A block's shared memory. Its circles are numbered from the start of the chunk.
struct Chunk {
    float2 center[CHUNK];
    float radius[CHUNK];
    unsigned words[WARP_LANES][CHUNK_WORDS + 1];  // [line], padded to spread a column over the banks
    int cursor[MAX_TILES];                        // a tile's count, and then its next free slot
    short order[MAX_COPIES];                      // for each slot, the circle that is copied there
    short straddlers[MAX_COPIES / 2];             // the circles that are near more than one tile
    int straddler_count;
};

// For each of a thread's circles, the one tile that it is near, or else one of these.
constexpr int NO_TILE = -1;
constexpr int SEVERAL_TILES = -2;
using Homes = int[CIRCLES_PER_THREAD];

__device__ inline int own_circle(int i) { return i * SORT_THREADS + threadIdx.x; }

__device__ inline void load_chunk(const Scene& scene, Chunk& chunk) {
    float3 centers[CIRCLES_PER_THREAD];
    float radii[CIRCLES_PER_THREAD];
#pragma unroll
    for (int i = 0; i < CIRCLES_PER_THREAD; i++) {
        int index = min(int(blockIdx.x) * CHUNK + own_circle(i), scene.circles - 1);
        centers[i] = scene.position[index];
        radii[i] = scene.radius[index];
    }
#pragma unroll
    for (int i = 0; i < CIRCLES_PER_THREAD; i++) {
        chunk.center[own_circle(i)] = make_float2(centers[i].x, centers[i].y);
        chunk.radius[own_circle(i)] = radii[i];
    }
    __syncwarp();  // without it, the assembler saves registers by starting each load only when it is needed
}

__device__ inline Span tiles_near(const Scene& scene, const Chunk& chunk, int circle) {
    float2 center = chunk.center[circle];
    return cells_near(scene, center.x, center.y, chunk.radius[circle], TILE_SHIFT);
}

// Fills in `homes` and the chunk's words of the masks, and gives the number of copies that it needs.
__device__ inline int place_circles(const Scene& scene, const Bins& bins, const Runs& runs, Chunk& chunk,
                                    Homes& homes) {
    int circles = scene.circles - blockIdx.x * CHUNK;
    int copies = 0;
#pragma unroll
    for (int i = 0; i < CIRCLES_PER_THREAD; i++) {
        int circle = own_circle(i);
        Span tiles = tiles_near(scene, chunk, circle);
        int area = (tiles.right - tiles.left + 1) * (tiles.top - tiles.bottom + 1);
        if (circle >= circles) area = 0;
        copies += area;
        homes[i] = area == 1 ? tiles.bottom * runs.columns + tiles.left : area ? SEVERAL_TILES : NO_TILE;
        int word = i * SORT_THREADS / WARP_LANES + warp_index();
        chunk.words[lane_index()][word] = line_word(cells_holding(tiles, 1), bins.columns, 0);
    }
    return sum_over_warps<SORT_THREADS>(warp_total(copies)).total;  // its barrier serves `chunk` too
}

__device__ inline void store_masks(const Bins& bins, const Chunk& chunk) {
    int word = threadIdx.x % CHUNK_WORDS;
    int group = blockIdx.x * (CHUNK / GROUP) + word / GROUP_WORDS;
    if (group >= bins.groups) return;
#pragma unroll
    for (int first = 0; first < WARP_LANES; first += SORT_THREADS / CHUNK_WORDS) {
        int line = first + threadIdx.x / CHUNK_WORDS;
        if (line < bins.columns + bins.rows) {
            mask_of(bins, line, group).word[word % GROUP_WORDS] = chunk.words[line][word];
        }
    }
}

// Few circles straddle tiles, but nearly every warp has one. So they are listed and dealt with apart,
// and no warp loops over tiles for the sake of one lane.
__device__ inline void list_straddlers(const Homes& homes, Chunk& chunk) {
#pragma unroll
    for (int i = 0; i < CIRCLES_PER_THREAD; i++) {
        if (homes[i] == SEVERAL_TILES) chunk.straddlers[atomicAdd(&chunk.straddler_count, 1)] = own_circle(i);
    }
}

// Calls `visit(tile, circle)` for each copy that the chunk needs. 2 x 2 threads share a straddler.
template <class Visit>
__device__ inline void for_each_copy(const Scene& scene, const Runs& runs, const Homes& homes,
                                     const Chunk& chunk, Visit visit) {
#pragma unroll
    for (int i = 0; i < CIRCLES_PER_THREAD; i++) {
        if (homes[i] >= 0) visit(homes[i], own_circle(i));
    }
#pragma unroll 1
    for (int i = threadIdx.x / 4; i < chunk.straddler_count; i += SORT_THREADS / 4) {
        int circle = chunk.straddlers[i];
        Span tiles = tiles_near(scene, chunk, circle);
#pragma unroll 1
        for (int row = tiles.bottom + threadIdx.x / 2 % 2; row <= tiles.top; row += 2) {
#pragma unroll 1
            for (int column = tiles.left + threadIdx.x % 2; column <= tiles.right; column += 2) {
                visit(row * runs.columns + column, circle);
            }
        }
    }
}

// An insertion sort, which is as quick as any for a handful.
__device__ inline void put_in_order(short* circles, int length) {
#pragma unroll 1
    for (int i = 1; i < length; i++) {
        short circle = circles[i];
        int j = i;
#pragma unroll 1
        for (; j > 0 && circles[j - 1] > circle; j--) circles[j] = circles[j - 1];
        circles[j] = circle;
    }
}

// Fills in `chunk.order` and the chunk's row of the table, or fails if a run would be too long.
__device__ inline bool sort_by_tile(const Scene& scene, const Runs& runs, const Homes& homes, Chunk& chunk) {
    int first_tile = threadIdx.x * TILES_PER_THREAD;
    int* cursors = chunk.cursor + first_tile;
#pragma unroll
    for (int i = 0; i < TILES_PER_THREAD; i++) cursors[i] = 0;
    list_straddlers(homes, chunk);
    __syncthreads();  // the list is complete, and the counts start at zero
    for_each_copy(scene, runs, homes, chunk, [&](int tile, int) { atomicAdd(&chunk.cursor[tile], 1); });
    __syncthreads();  // the counts are complete

    int sum = 0, longest = 0;
#pragma unroll
    for (int i = 0; i < TILES_PER_THREAD; i++) sum += cursors[i], longest = max(longest, cursors[i]);
    int through = warp_running_sum(sum);
    int slot = sum_over_warps<SORT_THREADS>(through).before + through - sum;
    Run mine[TILES_PER_THREAD];
#pragma unroll
    for (int i = 0; i < TILES_PER_THREAD; i++) {
        mine[i] = {short(slot), short(cursors[i])};
        runs.table[blockIdx.x * MAX_TILES + first_tile + i] = mine[i];
        cursors[i] = slot;
        slot += mine[i].length;
    }
    if (__syncthreads_or(longest > LONGEST_RUN)) return false;  // each count has become a slot

    for_each_copy(scene, runs, homes, chunk, [&](int tile, int circle) {
        chunk.order[atomicAdd(&chunk.cursor[tile], 1)] = circle;
    });
    __syncthreads();  // every slot is taken, in whatever order the atomics came
#pragma unroll
    for (int i = 0; i < TILES_PER_THREAD; i++) put_in_order(chunk.order + mine[i].first, mine[i].length);
    __syncthreads();  // the order is settled
    return true;
}

// A bin must be 2 x 2 tiles, and the bins must have no more than 32 lines.
__device__ inline void mark_and_sort(const Scene& scene, const Bins& bins, const Runs& runs) {
    __shared__ Chunk chunk;
    if (threadIdx.x == 0) chunk.straddler_count = 0;
    load_chunk(scene, chunk);
    Homes homes;
    int copies = place_circles(scene, bins, runs, chunk, homes);
    store_masks(bins, chunk);

    // A short last chunk has room for large circles, but the whole launch would wait while it sorted them in vain.
    int circles = min(CHUNK, scene.circles - int(blockIdx.x) * CHUNK);
    bool is_sorted = copies - circles <= MAX_EXTRA_COPIES && sort_by_tile(scene, runs, homes, chunk);
    if (threadIdx.x == 0) runs.is_sorted[blockIdx.x] = is_sorted;
    if (!is_sorted) return;
    // One thread for each slot, and not for each circle, makes the stores coalesce.
#pragma unroll 2
    for (int slot = threadIdx.x; slot < copies; slot += SORT_THREADS) {
        int circle = chunk.order[slot];
        float2 center = chunk.center[circle];
        runs.copies[blockIdx.x * MAX_COPIES + slot] = {center.x, center.y, chunk.radius[circle],
                                                       int(blockIdx.x * CHUNK + circle)};
    }
}
