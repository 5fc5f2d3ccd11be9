// What every unit of a graded source starts with under nvcc.

// NVRTC's prelude offers these unasked, and a file must not lose them by including Thrust.
#include <algorithm>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <utility>

extern "C" {
void gpulab_serve(void (*)(char (*)[256]));
void gpulab_return(const void* result, size_t bytes);
void gpulab_setup_begin();
void gpulab_setup_end();
}

template <class... Parameters, size_t... indices>
void gpulab_apply(void (*entry)(Parameters...), char (*arguments)[256],
                  std::index_sequence<indices...>) {
    entry(*reinterpret_cast<Parameters*>(arguments[indices])...);
}

// Calls `entry` with the bytes that gpulab has sent for each of its parameters.
template <class... Parameters>
void gpulab_apply(void (*entry)(Parameters...), char (*arguments)[256]) {
    gpulab_apply(entry, arguments, std::index_sequence_for<Parameters...>());
}

#define GPULAB_ENTRY

// A file may keep a `main` of its own, which is never called.
#define main gpulab_main
