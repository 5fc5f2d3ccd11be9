// The kernels of kernels.cu, in OpenCL.

kernel void sum(global const int* in, global int* out) {
    local int part[256];
    int t = get_local_id(0);
    part[t] = in[get_global_id(0)];
    for (int step = 128; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < step) part[t] += part[t + step];
    }
    if (t == 0) out[get_group_id(0)] = part[0];
}

kernel void matmul(global const float* a, global const float* b, global float* c, int n) {
    local float tile_a[16][16], tile_b[16][16];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float total = 0;
    for (int first = 0; first < n; first += 16) {
        tile_a[y][x] = a[row * n + first + x];
        tile_b[y][x] = b[(first + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++) total += tile_a[y][k] * tile_b[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = total;
}
