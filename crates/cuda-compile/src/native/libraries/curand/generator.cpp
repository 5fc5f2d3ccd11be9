// cuRAND's host interface, on the CPU: each distribution is right, and the numbers are our own.
//
// A number depends only on the seed and on its place in the sequence. So, as in cuRAND, a generator
// for the host agrees with one for the device, and an offset skips ahead. curand.h is fetched only
// for programs that use it, and so this file spells its enumerations as numbers.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "../stand_in.h"

struct curandGenerator_st {
    bool is_for_host;
    uint64_t seed = 0, offset = 0, position = 0;
    cudaStream_t stream = nullptr;
};

namespace {

using Generator = curandGenerator_st;

enum Status { success = 0, not_initialized = 101, type_error = 103, out_of_range = 104, odd_length = 105,
              launch_failure = 201, internal_error = 999 };

// The SplitMix64 sequence, from any starting point.
struct Bits {
    using result_type = uint64_t;
    static constexpr uint64_t step = 0x9e3779b97f4a7c15;
    static constexpr uint64_t min() { return 0; }
    static constexpr uint64_t max() { return UINT64_MAX; }

    uint64_t state;

    uint64_t operator()() {
        uint64_t bits = state += step;
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
        return bits ^ bits >> 31;
    }

    // Above 0, and at most 1.
    double uniform() { return (((*this)() >> 11) + 1) * 0x1p-53; }

    // The Box-Muller transform.
    double normal() {
        double radius = std::sqrt(-2 * std::log(uniform()));
        return radius * std::cos(2 * M_PI * uniform());
    }
};

Status refuse(const char* name) {
    gpulab::refuse(name);
    return internal_error;
}

Status create(Generator** generator, int kind, bool is_for_host) {
    if (kind >= 200 && kind <= 204) return refuse("a quasirandom generator of cuRAND");
    if (kind < 100 || kind > 161) return type_error;
    [[maybe_unused]] static bool announced = gpulab::announce(
        "cuRAND's generators are a stand-in on the CPU. The distribution is right, but the numbers "
        "are not those that a card would give.");
    *generator = new Generator{is_for_host};
    return success;
}

template <class Change>
Status change(Generator* generator, Change change) {
    if (!generator) return not_initialized;
    change();
    return success;
}

// Gives `draw` the bits of each place in turn, and writes out what it makes of them.
template <class T, class Draw>
Status generate(Generator* generator, T* output, size_t count, Draw draw) {
    if (!generator) return not_initialized;
    const uint64_t start = Bits{generator->seed}();
    const size_t most = 1 << 22;
    std::vector<T> chunk;
    for (size_t done = 0; done < count; done += chunk.size()) {
        chunk.resize(std::min(most, count - done));
        for (T& value : chunk) {
            Bits place{start + generator->position++ * Bits::step};
            value = draw(Bits{place()});
        }
        if (generator->is_for_host) {
            std::copy(chunk.begin(), chunk.end(), output + done);
        } else if (cudaMemcpyAsync(output + done, chunk.data(), chunk.size() * sizeof(T), cudaMemcpyDefault,
                                   generator->stream) ||
                   cudaStreamSynchronize(generator->stream)) {
            return launch_failure;
        }
    }
    return success;
}

template <class T>
Status normal(Generator* generator, T* output, size_t count, T mean, T deviation, bool is_logarithm) {
    // cuRAND makes them in pairs.
    if (count % 2 != 0) return odd_length;
    return generate(generator, output, count, [=](Bits bits) {
        double value = mean + deviation * bits.normal();
        return is_logarithm ? std::exp(value) : value;
    });
}

}  // namespace

extern "C" {

int curandCreateGenerator(Generator** generator, int kind) { return create(generator, kind, false); }
int curandCreateGeneratorHost(Generator** generator, int kind) { return create(generator, kind, true); }
int curandDestroyGenerator(Generator* it) { return change(it, [&] { delete it; }); }
int curandSetStream(Generator* it, cudaStream_t stream) { return change(it, [&] { it->stream = stream; }); }

int curandSetGeneratorOffset(Generator* it, uint64_t offset) {
    return change(it, [&] { it->position = it->offset = offset; });
}

int curandSetPseudoRandomGeneratorSeed(Generator* it, uint64_t seed) {
    return change(it, [&] { it->seed = seed, it->position = it->offset; });
}

// An ordering and the seeds' set-up change only the speed of a card's generator, and its bits.
int curandSetGeneratorOrdering(Generator* it, int) { return change(it, [] {}); }
int curandGenerateSeeds(Generator* it) { return change(it, [] {}); }

// These two are for quasirandom generators, and cuRAND too gives this answer for any other.
int curandSetQuasiRandomGeneratorDimensions(Generator* it, unsigned) { return it ? type_error : not_initialized; }
int curandGenerateLongLong(Generator* it, uint64_t*, size_t) { return it ? type_error : not_initialized; }

int curandGetVersion(int* version) {
    *version = 10400;
    return success;
}

int curandGenerate(Generator* it, unsigned* output, size_t count) {
    return generate(it, output, count, [](Bits bits) { return bits(); });
}

int curandGeneratePoisson(Generator* it, unsigned* output, size_t count, double mean) {
    if (!(mean > 0 && mean <= 400000)) return out_of_range;
    const std::poisson_distribution<unsigned> poisson(mean);
    // A fresh copy each time, since it keeps a spare number from one draw for the next.
    return generate(it, output, count, [&](Bits bits) { return std::poisson_distribution(poisson)(bits); });
}

#define REAL(Suffix, T)                                                                                  \
    int curandGenerateUniform##Suffix(Generator* it, T* output, size_t count) {                          \
        return generate(it, output, count, [](Bits bits) { return bits.uniform(); });                    \
    }                                                                                                    \
    int curandGenerateNormal##Suffix(Generator* it, T* output, size_t count, T mean, T deviation) {      \
        return normal(it, output, count, mean, deviation, false);                                        \
    }                                                                                                    \
    int curandGenerateLogNormal##Suffix(Generator* it, T* output, size_t count, T mean, T deviation) {   \
        return normal(it, output, count, mean, deviation, true);                                         \
    }
REAL(, float)
REAL(Double, double)

#define REFUSED(name) int curand##name() { return refuse("curand" #name); }
REFUSED(GetProperty) REFUSED(CreatePoissonDistribution) REFUSED(DestroyDistribution)
REFUSED(GeneratePoissonMethod) REFUSED(GenerateBinomial) REFUSED(GenerateBinomialMethod)
REFUSED(GetDirectionVectors32) REFUSED(GetDirectionVectors64)
REFUSED(GetScrambleConstants32) REFUSED(GetScrambleConstants64)

}  // extern "C"
