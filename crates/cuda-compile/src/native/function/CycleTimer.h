// The timer that course code expects. A tick is a nanosecond.
#pragma once

#include <time.h>

struct CycleTimer {
    typedef unsigned long long SysClock;

    static SysClock currentTicks() {
        timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        return now.tv_sec * 1000000000ULL + now.tv_nsec;
    }
    static double currentSeconds() { return currentTicks() * secondsPerTick(); }
    static double secondsPerTick() { return 1e-9; }
    static double msPerTick() { return 1e-6; }
    static double ticksPerSecond() { return 1e9; }
    static const char* tickUnits() { return "ns"; }
};
