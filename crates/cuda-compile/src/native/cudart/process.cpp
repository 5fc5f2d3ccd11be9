// Tells gpulab of what happens to the process between calls: its faults, and its exit.
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "link.h"

namespace gpulab {
namespace {

// What SIGSEGV and SIGBUS did before.
struct sigaction on_segv, on_bus;

struct Fault {
    uint64_t instruction;
    const void* registers;
    uint64_t register_count;
    enum : uint64_t { reads, writes, unknown } direction;
};

Fault read_fault(const siginfo_t& info, const mcontext_t& state) {
#ifdef __x86_64__
    // An address of more than 48 bits, as a device pointer is, gives no page fault and no details.
    auto direction = info.si_code == SI_KERNEL    ? Fault::unknown
                     : state.gregs[REG_ERR] & 0b10 ? Fault::writes
                                                   : Fault::reads;
    return {uint64_t(state.gregs[REG_RIP]), state.gregs, REG_RIP, direction};
#else
    return {state.pc, state.regs, std::size(state.regs), Fault::unknown};
#endif
}

using Frames = void* [std::size(Request{}.frames)];

// Every frame but the interrupted one points just past its instruction, so that one is made to.
void find_interrupted_frames(const Fault& fault, Frames& frames) {
    find_frames(frames);
    std::replace(std::begin(frames), std::end(frames), (void*)fault.instruction,
                 (void*)(fault.instruction + 1));
}

void on_fatal(int signal, siginfo_t* info, void* context) {
    Frames frames;
    find_interrupted_frames(read_fault(*info, ((ucontext_t*)context)->uc_mcontext), frames);
    call("signal", {uint64_t(signal)}, false, frames);
    _exit(128 + signal);
}

// Returning runs the instruction again. Either gpulab has lifted the protection that stopped it, or
// it faults once more, and that takes its usual course.
void on_fault(int signal, siginfo_t* info, void* context) {
    Fault fault = read_fault(*info, ((ucontext_t*)context)->uc_mcontext);
    Frames frames;
    find_interrupted_frames(fault, frames);
    uint64_t verdict = call("fault",
                            {uint64_t(info->si_addr), fault.direction, uint64_t(fault.registers),
                             fault.register_count},
                            false, frames);
    if (verdict == cudaSuccess) return;
    sigaction(signal, signal == SIGSEGV ? &on_segv : &on_bus, nullptr);
    bool was_sent = info->si_code <= 0;
    if (was_sent) raise(signal);
}

}  // namespace

void report_fatal(int signal) {
    struct sigaction action = {};
    action.sa_sigaction = on_fatal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(signal, &action, nullptr);
}

void watch_process() {
    struct sigaction action = {};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &action, &on_segv);
    sigaction(SIGBUS, &action, &on_bus);
    on_exit([](int status, void*) { call("exit", {uint64_t(status)}); }, nullptr);
}

}  // namespace gpulab
