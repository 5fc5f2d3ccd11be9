// Prints its variables at many points, for a trace to be held against.
#define SHOW(it) printf("%d %d %s %.17g\n", __LINE__, threadIdx.x, #it, (double)(it))

struct Point {
    float2 place;
};

struct Body : Point {
    short keys[2];
    double mass;
};

__device__ __forceinline__ int clamped(int value, int most) {
    int result = value > most ? most : value;
    SHOW(value);
    SHOW(result);
    return result;
}

__device__ __noinline__ void push(Body& moved, float by) {
    SHOW(by);
    moved.place.y += by;
}

__global__ void k(const int* in, int n) {
    int t = threadIdx.x;
    unsigned wrapped = 3 - t;
    signed char small = 120 + t;
    long long wide = -5000000000LL * t;
    n -= t;
    SHOW(t);
    SHOW(wrapped);
    SHOW(small);
    SHOW(wide);
    SHOW(n);

    int best = 40, other = -1, window[3];
    for (int i = 0; i < t % 4; i++) {
        window[i] = in[t] + i;
        best = window[i] > best ? window[i] : best;
        int spare = i & 1 ? -other : other;
        SHOW(other);
        other = spare + __shfl_sync(__activemask(), i, t);
        SHOW(i);
        SHOW(best);
        SHOW(other);
    }
    if (t % 4 > 1) SHOW(window[1]);
    SHOW(best);

    Body body = {{{0.5f * t, 1.25f}}, {1, 2}, 0.1 * t};
    body.keys[1] = clamped(t, 9) - clamped(in[t], 50);
    if (t & 1) push(body, 0.25f * t);
    SHOW(body.place.x);
    SHOW(body.place.y);
    SHOW(body.keys[1]);
    SHOW(body.mass);
}
