// What the CPU stand-ins for NVIDIA's libraries share: saying that they are such, and refusing.
#pragma once

#include <cstdio>

// The simulator's runtime has this, and puts the call in its report. NVIDIA's does not.
extern "C" __attribute__((weak)) int gpulab_refuse(const char* name);

namespace gpulab {

inline void refuse(const char* name) {
    if (gpulab_refuse) {
        gpulab_refuse(name);
    } else {
        std::fprintf(stderr, "gpulab: %s is not offered; install the CUDA toolkit to use it\n", name);
    }
}

// The result is for a static variable to hold, so that the notice is given once.
inline bool announce(const char* notice) { return std::fprintf(stderr, "gpulab: %s\n", notice) > 0; }

}  // namespace gpulab
