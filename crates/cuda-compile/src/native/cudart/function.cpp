// What makes a process of one call of a graded host function, and keeps count of its CPU time.
#include <malloc.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "link.h"

namespace gpulab {
namespace {

// A card's device pointers are ordinary addresses in gpulab's own process, near the top, where
// Linux would also put our stack and our large arrays. So the stack is here, and they are on the heap.
char* const stack = (char*)0x4fff'0000'0000;
constexpr size_t stack_bytes = 8 << 20;

bool is_function = false;
std::atomic<int64_t> overhead_ns;
thread_local int overhead_depth;

int64_t read_clock(clockid_t clock) {
    timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// This runs before the program's own constructors, which count as part of the call.
__attribute__((constructor)) void begin() {
    if (!getenv("GPULAB_FUNCTION")) return;
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_ARENA_MAX, 1);
    setvbuf(stdout, nullptr, _IOLBF, 0);
    // A handler needs a stack of its own to report that the other has overflowed.
    static char spare[256 << 10];
    stack_t for_handlers = {spare, 0, sizeof spare};
    sigaltstack(&for_handlers, nullptr);
    for (int signal : {SIGABRT, SIGFPE, SIGILL, SIGTRAP, SIGXCPU, SIGXFSZ}) report_fatal(signal);
    call("begin", {});
    overhead_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    is_function = true;
}

void (*entry)(char (*)[256]);

void call_entry() {
    alignas(16) static char arguments[32][256];
    call("arguments", {uint64_t(arguments), std::size(arguments), sizeof *arguments});
    entry(arguments);
    int64_t cpu_ns = own_cpu_ns();
    fflush(stdout);
    call("end", {uint64_t(cpu_ns)});
}

}  // namespace

Overhead::Overhead() {
    bool counts = overhead_depth++ == 0 && is_function;
    start_ns = counts ? read_clock(CLOCK_THREAD_CPUTIME_ID) : -1;
}

Overhead::~Overhead() {
    if (start_ns >= 0) overhead_ns += read_clock(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    overhead_depth--;
}

int64_t own_cpu_ns() { return read_clock(CLOCK_PROCESS_CPUTIME_ID) - overhead_ns; }

}  // namespace gpulab

using namespace gpulab;

extern "C" {

// Calls `function` with gpulab's arguments. gpulab then ends the process.
void gpulab_serve(void (*function)(char (*)[256])) {
    entry = function;
    static ucontext_t context;
    getcontext(&context);
    void* memory = mmap(stack, stack_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (memory == MAP_FAILED) return;
    context.uc_stack = {memory, 0, stack_bytes};
    makecontext(&context, call_entry, 0);
    setcontext(&context);
}

void gpulab_return(const void* result, size_t bytes) { call("return", {uint64_t(result), bytes}); }

// Between these two, nothing is timed but kernels.
void gpulab_setup_begin() { call("setup", {true, uint64_t(own_cpu_ns())}); }
void gpulab_setup_end() { call("setup", {false, uint64_t(own_cpu_ns())}); }

}  // extern "C"
