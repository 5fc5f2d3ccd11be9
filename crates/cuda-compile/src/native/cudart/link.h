// How the stand-in for libcudart reaches gpulab, which answers every call. The `native` crate has
// the other end of each struct here, and checks their sizes on the first call.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <iterator>

namespace gpulab {

struct Request {
    char name[24];
    uint64_t thread;
    uint64_t pause_ns;  // since the process's last call returned
    uint32_t has_per_thread_streams, argument_count;
    uint64_t arguments[12];
    void* frames[64];  // the return addresses, innermost first, and then nulls
};

// gpulab answers with any number of orders, of which the last is to return.
struct Order {
    enum Verb : uint64_t { give_back, print, map, unmap, protect } verb;
    uint64_t address, bytes, value;
};

// Makes one call. `frames` stands in for the caller's own, if it is given.
uint64_t call(const char* name, std::initializer_list<uint64_t> arguments,
              bool has_per_thread_streams = false, void* const* frames = nullptr);

// Makes a call once the process has need of gpulab, which it may never have. Programs describe
// their kernels before `main`, and may fork after that.
void call_when_linked(const char* name, std::initializer_list<uint64_t> arguments);

// Fills in a `Request::frames`.
void find_frames(void** frames);

// Tells gpulab of a signal that ends the process, with the line that it stopped.
void report_fatal(int signal);

// Has faults on device, managed and pinned memory reported, and the program's exit.
void watch_process();

// The CPU time that a thread spends while one of these lives is ours, and not the program's.
class Overhead {
public:
    Overhead();
    ~Overhead();

private:
    int64_t start_ns;
};

// The process's CPU time so far, less all `Overhead`.
int64_t own_cpu_ns();

// A function that gpulab answers.
template <class Signature>
struct Remote;

template <class... Parameters>
struct Remote<void(Parameters...)> {
    const char* name;
    bool has_per_thread_streams;

    cudaError_t operator()(Parameters... arguments) const {
        return cudaError_t(call(name, {uint64_t(arguments)...}, has_per_thread_streams));
    }
};

}  // namespace gpulab
