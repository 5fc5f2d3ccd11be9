// A block at work on one square of pixels. For each batch it queues circles (reader.cuh, runs.cuh),
// stages them in shared memory (batch.cuh), and has each thread blend them behind its quads (quad.cuh).
#pragma once

#include "batch.cuh"
#include "reader.cuh"
#include "runs.cuh"

// The whole block calls each of its functions.
template <class Layers, class Batch>
struct Painter {
    static constexpr int SIDE = 2 * Batch::QUADS;
    static constexpr int THREADS = Batch::THREADS;

    const Scene& scene;
    Batch& batch;
    Span square;
    Quad quads[Batch::TALL];

    __device__ Painter(const Scene& scene, Batch& batch, int column, int row) : scene(scene), batch(batch) {
        square = {column * SIDE, (column + 1) * SIDE - 1, row * SIDE, (row + 1) * SIDE - 1};
#pragma unroll
        for (int i = 0; i < Batch::TALL; i++) {
            int2 corner = {2 * place().x, 2 * (Batch::TALL * place().y + i)};
            quads[i] = blank_quad(scene, square.left + corner.x, square.bottom + corner.y);
        }
    }

    // This thread's column and row. A warp is 8 x 4 threads: near neighbours have alike work.
    __device__ static int2 place() {
        constexpr int WARPS_ACROSS = Batch::QUADS / 8;
        return make_int2(warp_index() % WARPS_ACROSS * 8 + lane_index() % 8,
                         warp_index() / WARPS_ACROSS * 4 + lane_index() / 8);
    }

    // Its barrier also keeps the next batch from overwriting one that is still being read.
    __device__ bool is_opaque() const { return !__syncthreads_or(lets_light_through(quads)); }

    __device__ void draw_batch(const Bins& bins, BinReader& reader) {
        Box box = pixel_box(scene, square.left, square.bottom, SIDE, SIDE);
        bool has_masks = Batch::SIZE != GROUP || bins.groups > 0;  // few circles come in that size alone
        int room = has_masks ? queue_from_masks<THREADS>(bins, reader, batch.queue)
                             : queue_by_testing<THREADS>(scene, box, reader, batch.queue);
#pragma unroll
        for (int i = 0; i < Batch::PER_THREAD; i++) {
            int slot = i * THREADS + threadIdx.x;
            Circle circle = slot >= room ? circle_of(scene, batch.queue[slot]) : Circle{};
            batch.mark(slot, slot >= room ? pixels_of_part(circle, box) : empty_span());
            put(slot, circle);
        }
        blend();
    }

    // All of a thread's loads start before any is used, and its paints are the last to be waited for.
    __device__ void draw_batch(const Runs& runs, RunReader& reader) {
        int room = queue_from_runs<THREADS>(runs, reader, batch.queue);
        Circle circles[Batch::PER_THREAD];
#pragma unroll
        for (int i = 0; i < Batch::PER_THREAD; i++) {
            int slot = i * THREADS + threadIdx.x;
            Copy copy = slot >= room ? runs.copies[batch.queue[slot]] : Copy{};
            circles[i] = {copy.x, copy.y, copy.radius, paint_of(scene, copy.index)};
        }
#pragma unroll
        for (int i = 0; i < Batch::PER_THREAD; i++) {
            int slot = i * THREADS + threadIdx.x;
            batch.mark(slot, slot >= room ? pixels_of(circles[i]) : empty_span());
        }
#pragma unroll
        for (int i = 0; i < Batch::PER_THREAD; i++) put(i * THREADS + threadIdx.x, circles[i]);
        blend();
    }

    __device__ void store(float4* image) const {
#pragma unroll
        for (int i = 0; i < Batch::TALL; i++) store_quad<Layers>(scene, image, quads[i]);
    }

    // Calls `visit(pixel, its number in this thread, its place in the image)` for each that has a place.
    template <class Visit>
    __device__ void for_each_pixel(Visit visit) {
#pragma unroll
        for (int i = 0; i < 4 * Batch::TALL; i++) {
            Quad& quad = quads[i / 4];
            int column = i % 2, row = i / 2 % 2;
            int x = quad.left + column, y = quad.bottom + row;
            if (x < scene.width && y < scene.height) visit(quad.pixel[row][column], i, y * scene.width + x);
        }
    }

private:
    __device__ Span pixels_of(const Circle& circle) const {
        return pixels_near(scene, circle.x, circle.y, make_float2(circle.radius, circle.radius), square);
    }

    // The part of a large circle that lies in the box may be much narrower than the whole, or nothing.
    // It is widest on the line of the box that passes nearest to the centre.
    __device__ Span pixels_of_part(const Circle& circle, Box box) const {
        float dx = circle.x - fminf(fmaxf(circle.x, box.left), box.right);
        float dy = circle.y - fminf(fmaxf(circle.y, box.bottom), box.top);
        float radius2 = circle.radius * circle.radius * 1.000002f;
        if (dx * dx + dy * dy > radius2) return empty_span();
        float2 reach = make_float2(quick_sqrt(radius2 - dy * dy), quick_sqrt(radius2 - dx * dx));
        return pixels_near(scene, circle.x, circle.y, reach, square);
    }

    __device__ void put(int slot, const Circle& circle) {
        batch.put(slot, {circle.x, circle.y, circle.radius * circle.radius, Layers::look_of(circle)});
    }

    __device__ void blend() {
        __syncthreads();  // the batch is staged
        blend_batch<Layers>(batch, place(), quads);
    }
};
