// The connection to gpulab: one socket for the process, at which its threads take turns.
#include "link.h"

#include <execinfo.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <vector>

namespace gpulab {
namespace {

std::mutex turn;
int link = -1;
// The file behind all managed and pinned memory, which gpulab maps too.
int shared_memory = -1;
// As on a card, a child cannot use CUDA if its parent has.
bool is_cut_off = false;

// Never destroyed, since static destructors may still call CUDA.
std::vector<Request>& postponed() {
    static auto* requests = new std::vector<Request>;
    return *requests;
}

[[noreturn]] void give_up(const char* reason) {
    dprintf(STDERR_FILENO, "error: %s\n", reason);
    _exit(2);
}

template <class Transfer>
void transfer_all(Transfer transfer, void* data, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        ssize_t count = transfer(link, (char*)data + done, bytes - done, MSG_NOSIGNAL);
        if (count == 0 || (count < 0 && errno != EINTR)) give_up("gpulab has gone away");
        done += std::max<ssize_t>(count, 0);
    }
}

void obey(const Order& order) {
    void* address = (void*)order.address;
    if (order.verb == Order::print) {
        std::vector<char> text(order.bytes);
        transfer_all(recv, text.data(), text.size());
        fwrite(text.data(), 1, text.size(), stdout);
    } else if (order.verb == Order::unmap) {
        munmap(address, order.bytes);
    } else if (order.verb == Order::protect) {
        mprotect(address, order.bytes, order.value);
    } else if (mmap(address, order.bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE,
                    shared_memory, order.value) != address) {
        give_up("cannot map managed or pinned memory; make fewer, larger allocations");
    }
}

// The pause is timed at this end, since on a busy machine each end waits for a core when it wakes.
uint64_t exchange(Request request) {
    using Clock = std::chrono::steady_clock;
    static Clock::time_point returned = Clock::now();
    request.pause_ns = std::chrono::nanoseconds(Clock::now() - returned).count();
    transfer_all(send, &request, sizeof request);
    for (Order order;; obey(order)) {
        transfer_all(recv, &order, sizeof order);
        if (order.verb == Order::give_back) return returned = Clock::now(), order.value;
    }
}

Request make_request(const char* name, std::initializer_list<uint64_t> arguments) {
    Request request = {};
    strncpy(request.name, name, sizeof request.name - 1);
    request.thread = syscall(SYS_gettid);
    request.argument_count = arguments.size();
    std::copy(arguments.begin(), arguments.end(), request.arguments);
    return request;
}

// If gpulab is killed, the program goes with it.
void* end_with_gpulab(void*) {
    pollfd hangup = {link, POLLRDHUP, 0};
    while (poll(&hangup, 1, -1) < 0) {}
    if (!(hangup.revents & POLLNVAL)) kill(getpid(), SIGKILL);
    return nullptr;
}

// The watching thread must take none of the program's signals.
void start_watching_gpulab() {
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_create(&thread, nullptr, end_with_gpulab, nullptr);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void connect_to_gpulab() {
    // The name is an abstract one, which starts with a zero byte and leaves no file behind.
    const char* name = getenv("GPULAB_SOCKET");
    sockaddr_un address = {AF_UNIX, {}};
    strncpy(address.sun_path + 1, name ? name : "", sizeof address.sun_path - 2);
    socklen_t length = offsetof(sockaddr_un, sun_path) + 1 + strlen(address.sun_path + 1);
    link = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(link, (sockaddr*)&address, length) != 0) {
        give_up("this program was built for gpulab's simulator; start it with `gpulab exec -- PROGRAM`");
    }
    // gpulab reads and writes our memory, which some systems allow only with this leave.
    ucred gpulab;
    socklen_t size = sizeof gpulab;
    getsockopt(link, SOL_SOCKET, SO_PEERCRED, &gpulab, &size);
    prctl(PR_SET_PTRACER, gpulab.pid);
}

void open_link() {
    // A graded function is handed its socket as standard input, since it may open none.
    if (getenv("GPULAB_FUNCTION")) {
        link = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
        int nothing = open("/dev/null", O_RDONLY);
        dup3(nothing, STDIN_FILENO, 0);
        close(nothing);
    } else {
        connect_to_gpulab();
    }
    shared_memory = memfd_create("gpulab", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    exchange(make_request("hello", {sizeof(Request), sizeof(Order), uint64_t(shared_memory)}));
    for (const Request& request : postponed()) exchange(request);

    pthread_atfork(nullptr, nullptr, [] {
        close(link);
        is_cut_off = true;
    });
    start_watching_gpulab();
    watch_process();
}

}  // namespace

void find_frames(void** frames) {
    Overhead overhead;
    constexpr int room = std::size(Request{}.frames);
    std::fill(frames + backtrace(frames, room), frames + room, nullptr);
}

uint64_t call(const char* name, std::initializer_list<uint64_t> arguments,
              bool has_per_thread_streams, void* const* frames) {
    if (is_cut_off) return cudaErrorInitializationError;
    int saved_errno = errno;
    Overhead overhead;
    Request request = make_request(name, arguments);
    request.has_per_thread_streams = has_per_thread_streams;
    if (frames) {
        std::copy_n(frames, std::size(request.frames), request.frames);
    } else {
        find_frames(request.frames);
    }
    std::lock_guard<std::mutex> lock(turn);
    if (link < 0) open_link();
    uint64_t value = exchange(request);
    errno = saved_errno;
    return value;
}

void call_when_linked(const char* name, std::initializer_list<uint64_t> arguments) {
    if (is_cut_off) return;
    Overhead overhead;
    std::lock_guard<std::mutex> lock(turn);
    if (link < 0) {
        postponed().push_back(make_request(name, arguments));
    } else {
        exchange(make_request(name, arguments));
    }
}

}  // namespace gpulab
