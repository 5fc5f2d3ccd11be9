// Small circles, copied out in the order of their tiles, and read back a tile at a time.
//
// Millions of small circles hide nothing, so a tile needs all of its own. To find them in the masks,
// it would pass over every circle, and then fetch each from sectors that hold no other that it needs.
// So each chunk of consecutive circles is sorted by tile (sort.cuh). A tile then has one short run of
// copies in each chunk, and a table says where.
#pragma once

#include "warp.cuh"

constexpr int TILE_SHIFT = 5;  // a tile is 32 pixels a side
constexpr int MAX_TILES = 1024;
constexpr int CHUNK = 2048;

// A circle gets a copy for each tile that it is near. If any chunk would need more extra copies than this,
// or a longer run, the circles are large or crowded, and the frame is drawn from the masks.
constexpr int MAX_EXTRA_COPIES = CHUNK * 3 / 8;
constexpr int MAX_COPIES = CHUNK + MAX_EXTRA_COPIES;
constexpr int LONGEST_RUN = 64;

// The colour stays behind. Copying it would cost as much as fetching it later does.
struct alignas(16) Copy {
    float x, y, radius;
    int index;
};

// Which of a chunk's copies belong to one tile. They are in drawing order.
struct alignas(4) Run {
    short first, length;
};

struct Runs {
    bool* is_sorted;  // [chunk], and then one for them all
    Run* table;       // [chunk][MAX_TILES]
    Copy* copies;     // [chunk][MAX_COPIES]
    int chunks;       // 0 if the circles are not to be sorted
    int columns;      // of tiles
    int rows;
};

// The whole block calls it. The first block also keeps the answer, for the kernel that follows.
__device__ inline bool are_all_sorted(const Runs& runs) {
    if (runs.chunks == 0) return false;
    bool all = true;
    for (int chunk = threadIdx.x; chunk < runs.chunks; chunk += blockDim.x) all &= runs.is_sorted[chunk];
    all = __syncthreads_and(all);
    if (blockIdx.x == 0 && blockIdx.y == 0 && threadIdx.x == 0) runs.is_sorted[runs.chunks] = all;
    return all;
}

__device__ inline bool were_all_sorted(const Runs& runs) {
    return runs.chunks > 0 && runs.is_sorted[runs.chunks];
}

// A block's place in its tile's runs, which it reads from the last chunk to the first.
struct RunReader {
    int tile;
    int end;   // the chunks from this one on have been read
    Run next;  // thread t's is that of the t-th unread chunk. It is fetched a batch ahead.

    __device__ RunReader(const Runs& runs, int tile) : tile(tile), end(runs.chunks) { fetch(runs); }

    __device__ bool is_done() const { return end <= 0; }
    __device__ int chunk() const { return end - 1 - int(threadIdx.x); }
    __device__ void fetch(const Runs& runs) {
        next = chunk() >= 0 ? runs.table[chunk() * MAX_TILES + tile] : Run{};
    }
};

// Fills a queue from its end, as in reader.cuh, but with the places of copies: as many whole runs as
// fit. The whole block calls it, and gets the room that is left.
template <int THREADS, int SIZE>
__device__ inline int queue_from_runs(const Runs& runs, RunReader& reader, int (&queue)[SIZE]) {
    static_assert(SIZE >= LONGEST_RUN, "every batch must take a run");
    __shared__ int room;
    int length = reader.next.length;
    int through = warp_running_sum(length);
    int slot = SIZE - int(sum_over_warps<THREADS>(through).before) - through;
    bool fits = slot >= 0;
    if (fits) {
        int first = reader.chunk() * MAX_COPIES + reader.next.first;
#pragma unroll 1
        for (int i = 0; i < length; i++) queue[slot + i] = first + i;
        if (threadIdx.x == THREADS - 1) room = slot;
    } else if (slot + length >= 0) {  // the first run that does not fit
        room = slot + length;
    }
    reader.end -= __syncthreads_count(fits);  // the runs are queued, and the sums have been read
    reader.fetch(runs);
    return room;
}
