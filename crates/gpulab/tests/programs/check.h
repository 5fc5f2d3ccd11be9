// Ends a program at the first call of the runtime that fails.
#pragma once

#include <cstdio>
#include <cstdlib>

#define CHECK(...)                                                       \
    if (cudaError_t error = (__VA_ARGS__)) {                             \
        printf("line %d: %s\n", __LINE__, cudaGetErrorString(error));    \
        exit(1);                                                         \
    }
