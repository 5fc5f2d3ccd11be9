// Draws 32 x 16 tiles from the last circle to the first, and stops once a tile is opaque.
//
// `pack` puts each circle in one float4, so that a test is one load. In `draw` one thread owns one
// pixel, and tracks how much light still gets through to it. Ballots rank the tile's hits.

#include "circle_box.cuh"
#include "shading.cuh"
#include "warp.cuh"

constexpr int TILE_WIDTH = 32;
constexpr int TILE_HEIGHT = 16;
constexpr int THREADS = TILE_WIDTH * TILE_HEIGHT;
constexpr float OPAQUE = 1e-4f;  // a tenth of the error that is allowed

// Writes x, y, the radius and a snowflake's opacity, with the last circle first.
__global__ void pack(Scene scene, float4* discs) {
    int circle = blockIdx.x * blockDim.x + threadIdx.x;
    if (circle >= scene.circles) return;
    float3 center = scene.position[circle];
    discs[scene.circles - 1 - circle] =
        make_float4(center.x, center.y, scene.radius[circle], snow_opacity(center.z));
}

template <bool SNOW>
__global__ void draw(Scene scene, const float4* __restrict__ discs, float4* image) {
    __shared__ float4 hits[THREADS];
    __shared__ float3 colors[THREADS];

    int left = blockIdx.x * TILE_WIDTH;
    int bottom = blockIdx.y * TILE_HEIGHT;
    int x = left + threadIdx.x % TILE_WIDTH;
    int y = bottom + threadIdx.x / TILE_WIDTH;
    bool inside = x < scene.width && y < scene.height;
    Box box = pixel_box(scene, left, bottom, TILE_WIDTH, TILE_HEIGHT);
    float2 point = pixel_center(scene, x, y);
    float3 sum = make_float3(0.f, 0.f, 0.f);
    float light = inside ? 1.f : 0.f;

    for (int first = 0; first < scene.circles; first += THREADS) {
        int slot = first + threadIdx.x;
        float4 mine = discs[min(slot, scene.circles - 1)];
        bool hit = slot < scene.circles && circle_touches(make_float3(mine.x, mine.y, 0.f), mine.z, box);
        unsigned vote = __ballot_sync(EVERY_LANE, hit);
        WarpSums sums = sum_over_warps<THREADS>(__popc(vote));
        if (hit) {
            int place = sums.before + __popc(vote & ((1u << lane_index()) - 1));
            hits[place] = mine;
            if (!SNOW) colors[place] = scene.color[scene.circles - 1 - slot];
        }
        __syncthreads();

        for (int i = 0; i < sums.total && light > OPAQUE; i++) {
            float4 disc = hits[i];
            float dx = disc.x - point.x;
            float dy = disc.y - point.y;
            float distance2 = dx * dx + dy * dy;
            if (distance2 > disc.z * disc.z) continue;
            float t = SNOW ? sqrtf(distance2) / disc.z : 0.f;
            float3 color = SNOW ? snow_color(t) : colors[i];
            float weight = light * (SNOW ? disc.w * expf(-4.f * t * t) : .5f);
            sum.x += weight * color.x;
            sum.y += weight * color.y;
            sum.z += weight * color.z;
            light -= weight;
        }
        if (__syncthreads_and(light <= OPAQUE)) break;
    }

    if (!inside) return;
    float4 back = background(scene, y);
    image[y * scene.width + x] =
        make_float4(sum.x + light * back.x, sum.y + light * back.y, sum.z + light * back.z, 1.f);
}

void render_circles(Scene scene, float4* image) {
    float4* discs;
    cudaMalloc(&discs, sizeof(float4) * max(scene.circles, 1));
    if (scene.circles > 0) pack<<<(scene.circles + 255) / 256, 256>>>(scene, discs);
    dim3 grid((scene.width + TILE_WIDTH - 1) / TILE_WIDTH, (scene.height + TILE_HEIGHT - 1) / TILE_HEIGHT);
    if (scene.shading == Shading::Snow) {
        draw<true><<<grid, THREADS>>>(scene, discs, image);
    } else {
        draw<false><<<grid, THREADS>>>(scene, discs, image);
    }
    cudaFree(discs);
}
