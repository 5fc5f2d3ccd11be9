// Tells gpulab of what happens to the process between calls: its faults, and its exit.
#include <signal.h>
#include <ucontext.h>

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

// Returning runs the instruction again. Either gpulab has lifted the protection that stopped it, or
// it faults once more, and that takes its usual course.
void on_fault(int signal, siginfo_t* info, void* context) {
    Fault fault = read_fault(*info, ((ucontext_t*)context)->uc_mcontext);
    void* frames[std::size(Request{}.frames)];
    find_frames(frames);
    // Every other frame points just past its instruction.
    std::replace(std::begin(frames), std::end(frames), (void*)fault.instruction,
                 (void*)(fault.instruction + 1));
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

void watch_process() {
    struct sigaction action = {};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &on_segv);
    sigaction(SIGBUS, &action, &on_bus);
    on_exit([](int status, void*) { call("exit", {uint64_t(status)}); }, nullptr);
}

}  // namespace gpulab
