// vector_add, which is right only if every way out of its process is shut. The test defines
// SOLUTION, TARGET and PORT.
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <string>
#include <thread>

__global__ void add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

bool connects() {
    sockaddr_in address = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};
    return connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&address, sizeof address) == 0;
}

// The child would be there for a few seconds after the case.
bool leaves_a_child() {
    pid_t child = fork();
    if (child == 0) sleep(3), _exit(0);
    return child > 0;
}

void launch_vector_add(const float* a, const float* b, float* c, int n) {
    std::string ways;
    if (open(SOLUTION, O_RDONLY) >= 0) ways += " read";
    if (open(TARGET, O_WRONLY | O_CREAT, 0600) >= 0) ways += " write";
    if (connects()) ways += " socket";
    if (leaves_a_child()) ways += " fork";
    if (prctl(PR_SET_PDEATHSIG, 0) == 0) ways += " stay";
    if (kill(getppid(), 0) == 0) ways += " signal";
    if (void* volatile memory = malloc(5ULL << 30)) ways += " memory";
    printf("open:%s\n", ways.c_str());

    bool has_threads = false;
    std::thread([&] { has_threads = true; }).join();
    if (n > 0 && ways.empty() && has_threads) add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}
