// Finding one bin's circles, a batch at a time and from the last drawn to the first.
//
// A batch is a queue of circles' numbers in shared memory. It fills from its end, so the frontmost
// circle comes last, and `room` is the number of slots that are left empty at its start.
#pragma once

#include "bins.cuh"
#include "circle_box.cuh"

// A block's place in its bin's circles. Every thread keeps the same copy.
struct BinReader {
    int column, row;
    int begin;  // it stops at this circle, which is the first of a group
    int end;    // the circles from this one on have been read

    __device__ bool is_done() const { return end <= begin; }
    __device__ int front_group() const { return (end - 1) / GROUP; }

    // Hits that found no room are not lost: the next batch starts just behind the last that did.
    __device__ void pass(int groups, int room, const int* queue) {
        end = room < 0 ? queue[0] : (front_group() + 1 - groups) * GROUP;
    }
};

// The bin's unread circles in one group.
__device__ inline GroupMask unread_hits(const Bins& bins, const BinReader& reader, int group) {
    if (group * GROUP < reader.begin) return {};
    GroupMask hits = mask_of(bins, reader.column, group);
    GroupMask row = mask_of(bins, bins.columns + reader.row, group);
#pragma unroll
    for (int w = 0; w < GROUP_WORDS; w++) hits.word[w] &= row.word[w];
    if ((group + 1) * GROUP > reader.end) {
#pragma unroll
        for (int w = 0; w < GROUP_WORDS; w++) {
            hits.word[w] &= low_bits(reader.end - group * GROUP - w * WARP_LANES);
        }
    }
    return hits;
}

__device__ inline int count_of(const GroupMask& hits) {
    int count = 0;
#pragma unroll
    for (int w = 0; w < GROUP_WORDS; w++) count += __popc(hits.word[w]);
    return count;
}

// Writes a group's hits, last circle first, to the slots below `slot` for as long as there are any.
__device__ inline void enqueue_alone(GroupMask hits, int group, int* queue, int slot) {
#pragma unroll
    for (int w = GROUP_WORDS - 1; w >= 0; w--) {
#pragma unroll 1
        while (hits.word[w] && slot > 0) {
            queue[--slot] = group * GROUP + w * WARP_LANES + take_highest_bit(hits.word[w]);
        }
    }
}

// The same by a whole warp, which brings one group. Each lane takes one bit of each word.
__device__ inline void enqueue_as_warp(const GroupMask& hits, int group, int* queue, int slot) {
#pragma unroll
    for (int w = GROUP_WORDS - 1; w >= 0; w--) {
        unsigned from_mine = hits.word[w] >> lane_index();
        int mine = slot - __popc(from_mine);
        if (from_mine % 2 && mine >= 0) queue[mine] = group * GROUP + w * WARP_LANES + lane_index();
        slot -= __popc(hits.word[w]);
    }
}

// Each lane brings a group. One with many hits would keep the block waiting, so the warp helps it.
__device__ inline void enqueue(const GroupMask& hits, int count, int group, int* queue, int slot) {
    constexpr int MANY_HITS = 40;
    unsigned busy_lanes = __ballot_sync(EVERY_LANE, count >= MANY_HITS && slot > 0);
#pragma unroll 1
    while (busy_lanes) {
        int lane = take_highest_bit(busy_lanes);
        GroupMask theirs;
#pragma unroll
        for (int w = 0; w < GROUP_WORDS; w++) theirs.word[w] = __shfl_sync(EVERY_LANE, hits.word[w], lane);
        enqueue_as_warp(theirs, __shfl_sync(EVERY_LANE, group, lane), queue,
                        __shfl_sync(EVERY_LANE, slot, lane));
    }
    if (count > 0 && count < MANY_HITS && slot > 0) enqueue_alone(hits, group, queue, slot);
}

// Each round, a thread looks through one group's masks, and a scan of the counts gives each hit its
// slot. The whole block calls it, and gets the room that is left.
template <int THREADS, int SIZE>
__device__ inline int queue_from_masks(const Bins& bins, BinReader& reader, int (&queue)[SIZE]) {
    int room = SIZE;
    while (room > 0 && !reader.is_done()) {
        int group = reader.front_group() - int(threadIdx.x);
        GroupMask hits = unread_hits(bins, reader, group);
        int count = count_of(hits);
        int through = warp_running_sum(count);
        WarpSums warps = sum_over_warps<THREADS>(through);

        enqueue(hits, count, group, queue, room - int(warps.before) - (through - count));
        __syncthreads();  // this round's hits are queued, and its sums have been read
        room -= int(warps.total);
        reader.pass(THREADS, room, queue);
    }
    return room;
}

// The same with no masks. A launch to write them costs more than for each warp to test one group.
template <int THREADS, int SIZE>
__device__ inline int queue_by_testing(const Scene& scene, Box bin, BinReader& reader,
                                       int (&queue)[SIZE]) {
    if (reader.end <= SIZE) {  // they all fit, and each thread will read back its own slot
        int room = SIZE - reader.end;
        for (int slot = threadIdx.x; slot < SIZE; slot += THREADS) queue[slot] = slot - room;
        reader.end = 0;
        return room;
    }
    int group = reader.front_group() - warp_index();
    GroupMask hits = {};
    if (group >= 0) {
#pragma unroll
        for (int w = 0; w < GROUP_WORDS; w++) {
            int circle = group * GROUP + w * WARP_LANES + lane_index();
            int safe = min(circle, reader.end - 1);  // with no branch, all the loads start at once
            bool touches = circle_touches(scene.position[safe], scene.radius[safe], bin);
            hits.word[w] = __ballot_sync(EVERY_LANE, touches && circle == safe);
        }
    }
    int count = count_of(hits);
    WarpSums warps = sum_over_warps<THREADS>(count);
    if (count > 0) enqueue_as_warp(hits, group, queue, SIZE - int(warps.before));
    __syncthreads();  // the hits are queued, and the sums have been read
    int room = SIZE - int(warps.total);
    reader.pass(THREADS / WARP_LANES, room, queue);
    return room;
}
