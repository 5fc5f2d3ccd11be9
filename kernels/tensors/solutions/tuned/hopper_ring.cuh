// A ring of tiles in shared memory, which the loader fills in turn and the warpgroups empty in turn.
//
// Each tile has two barriers: one says that its copies have landed, and one that its readers have finished.
// So nobody waits for anyone but those whose work it needs, as all would at a __syncthreads.
#pragma once

#include "hopper_maps.cuh"

namespace hopper {

// An `mbarrier`. A phase of it ends when so many threads have arrived, and all expected bytes have landed.
struct Barrier {
    unsigned long long opaque;

    __device__ void init(int arrivals) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
                     ::"r"(shared_address(this)), "r"(arrivals) : "memory");
    }

    __device__ void arrive_expecting(int bytes) {
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                     ::"r"(shared_address(this)), "r"(bytes) : "memory");
    }

    // Arrives at the barrier that has this one's place in a block of the cluster.
    __device__ void arrive_in(int block) {
        asm volatile("{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1;"
                     "mbarrier.arrive.shared::cluster.b64 _, [there]; }"
                     ::"r"(shared_address(this)), "r"(block) : "memory");
    }

    // It knows only whether a phase is odd or even. Phase -1 has ended from the start.
    __device__ bool has_ended(unsigned phase) {
        int ended;
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
                     "selp.b32 %0, 1, 0, p; }"
                     : "=r"(ended) : "r"(shared_address(this)), "r"(phase % 2) : "memory");
        return ended;
    }
};

#define COPY "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"

// Starts to copy the panel whose corner is (column, row, matrix). It lands in each of the cluster's first
// BLOCKS blocks, and counts at each one's barrier, though it is read only once.
template <int BLOCKS = 1, int ROWS>
__device__ inline void start_copy(Panel<ROWS>& to, const TensorMap& from, int3 corner, Barrier& landed) {
    unsigned panel = shared_address(&to), barrier = shared_address(&landed);
    if (BLOCKS == 1) {
        asm volatile(COPY " [%0], [%1, {%2, %3, %4}], [%5];"
                     ::"r"(panel), "l"(&from), "r"(corner.x), "r"(corner.y), "r"(corner.z), "r"(barrier)
                     : "memory");
    } else {
        asm volatile(COPY ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;"
                     ::"r"(panel), "l"(&from), "r"(corner.x), "r"(corner.y), "r"(corner.z), "r"(barrier),
                     "h"(short((1 << BLOCKS) - 1)) : "memory");
    }
}

#undef COPY

// Each side counts its own turns, from 0. A cluster's BLOCKS loaders may copy into one another's tiles,
// so a tile is empty only once the warpgroups of all its blocks have given theirs back.
template <class Tile, int STAGES, int BLOCKS = 1>
struct Ring {
    Tile tiles[STAGES];
    Barrier full[STAGES], empty[STAGES];

    __device__ void init() {
        for (Barrier& it : full) it.init(1);
        for (Barrier& it : empty) it.init(GROUPS * BLOCKS);
    }

    // For the loader. `start(tile, barrier)` starts the copies.
    template <class Start>
    __device__ void fill(unsigned turn, Start start) {
        wait_for_room(turn);
        full[turn % STAGES].arrive_expecting(sizeof(Tile));
        start(tiles[turn % STAGES], full[turn % STAGES]);
    }

    // For the loader, after its last turn. A block must not end while another may still arrive in it.
    __device__ void drain(unsigned turns) {
        for (int i = 0; i < STAGES; i++) wait_for_room(turns + i);
    }

    // For a warpgroup.
    __device__ const Tile& take(unsigned turn) {
        while (!full[turn % STAGES].has_ended(turn / STAGES)) {}
        return tiles[turn % STAGES];
    }

    __device__ void give_back(unsigned turn) {
        int block = threadIdx.x % GROUP_THREADS;
        if (block < BLOCKS) empty[turn % STAGES].arrive_in(block);
    }

private:
    // A miscounted turn would hang the card. The loader outlasts everyone, so it ends such a launch.
    __device__ void wait_for_room(unsigned turn) {
        constexpr long long PATIENCE = 1ll << 33;  // cycles, which is some seconds
        for (long long start = clock64(); !empty[turn % STAGES].has_ended(turn / STAGES - 1);) {
            if (clock64() - start > PATIENCE) __trap();
        }
    }
};

}  // namespace hopper
