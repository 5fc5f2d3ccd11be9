// One branch, taken by thread and then by warp, for the lesson `divergence`.
// One thread owns one value, works on it in one of two ways, and notes which way it went.
//
// Handout: docs/student/course/lab.md

// The sides cost the same. Each is a loop, as a branch around a line or two would become a select.
__device__ void branch(bool condition, int steps, unsigned* values, char* sides) {
    unsigned value = threadIdx.x;
    if (condition) {
        for (int step = 0; step < steps; step++) value = value * value + 1;
        sides[threadIdx.x] = 'T';
    } else {
        for (int step = 0; step < steps; step++) value = value * value + 3;
        sides[threadIdx.x] = 'f';
    }
    values[threadIdx.x] = value;
}

__global__ void branch_by_thread(unsigned above, int steps, unsigned* values, char* sides) {
    branch(threadIdx.x > above, steps, values, sides);
}

__global__ void branch_by_warp(unsigned above, int steps, unsigned* values, char* sides) {
    branch(threadIdx.x / 32 > above, steps, values, sides);
}
