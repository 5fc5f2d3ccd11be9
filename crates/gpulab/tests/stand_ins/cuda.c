// A stand-in for NVIDIA's driver. Its memory is the host's, and every kernel but the
// stopwatch's delay is saxpy.
//
//   CARD_NAME    what the card is called
//   INIT_CODE    what cuInit returns
//   MISHAP       the error that a launch ends in, or 0 to suspend the grader for two seconds
//   MISHAP_SIZE  the number of elements at which that happens; any, if this is not set
//   MISHAP_ALL   if set, it happens to every program, and not just one with a kernel `unlucky`
//   MISHAP_ONCE  a file that is made the first time, and prevents any more

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct { int is_unlucky, is_delay; } Module;

// Other programs hold the rest of the card's 8 GiB.
static const size_t SPARE = 256 << 20;

// Like the real driver's, an error in a kernel is every later call's too.
static int error;

static int number(const char* name) { return getenv(name) ? atoi(getenv(name)) : 0; }

static int meets_mishap(const Module* module, int n) {
    if (!getenv("MISHAP") || !(module->is_unlucky || getenv("MISHAP_ALL"))) return 0;
    if (getenv("MISHAP_SIZE") && n != number("MISHAP_SIZE")) return 0;
    return !getenv("MISHAP_ONCE") || open(getenv("MISHAP_ONCE"), O_CREAT | O_EXCL, 0600) >= 0;
}

static void suspend_the_grader(void) {
    pid_t both[] = {getppid(), getpid()};
    if (fork() != 0) {
        usleep(500000);
        return;
    }
    for (int i = 0; i < 2; i++) kill(both[i], SIGSTOP);
    sleep(2);
    for (int i = 1; i >= 0; i--) kill(both[i], SIGCONT);
    _exit(0);
}

int cuLaunchKernel(Module* module, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                   unsigned bz, unsigned shared, void* stream, void** arguments, void** extra) {
    if (module->is_delay) return error;
    int n = *(int*)arguments[0];
    float alpha = *(float*)arguments[1];
    float *x = *(float**)arguments[2], *y = *(float**)arguments[3], *result = *(float**)arguments[4];
    if (meets_mishap(module, n) && !(error = number("MISHAP"))) suspend_the_grader();
    for (int i = 0; i < n; i++) result[i] = alpha * x[i] + y[i];
    usleep(1000);
    return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
    static const int h100[128] = {
        [13] = 1980000,  // clock, kHz
        [16] = 132,      // SMs
        [36] = 2619000,  // memory's clock, kHz
        [37] = 5120,     // bus, bits
        [38] = 1 << 16,  // L2, which is smaller here so that a flush is quick
        [39] = 2048,     // threads in an SM
        [75] = 9,        // compute capability
        [81] = 233472,   // shared memory in an SM
        [106] = 32,      // blocks in an SM
    };
    *value = attribute < 128 ? h100[attribute] : 0;
    return 0;
}

int cuInit(unsigned flags) { return number("INIT_CODE"); }
int cuDriverGetVersion(int* version) { return *version = 12000, 0; }
int cuDeviceGet(int* device, int ordinal) { return *device = 0, 0; }
int cuDeviceGetName(char* name, int size, int device) { return snprintf(name, size, "%s", getenv("CARD_NAME")), 0; }
int cuDevicePrimaryCtxRetain(void** context, int device) { return *context = &error, 0; }
int cuDevicePrimaryCtxRelease_v2(int device) { return 0; }
int cuCtxGetCurrent(void** context) { return *context = &error, 0; }
int cuCtxSynchronize(void) { return error; }

int cuMemGetInfo_v2(size_t* spare, size_t* total) { return *spare = SPARE, *total = 8ul << 30, error; }
int cuMemAlloc_v2(void** memory, size_t size) { return size > SPARE || posix_memalign(memory, 256, size) ? 2 : error; }
int cuMemFree_v2(void* memory) { return free(memory), error; }
int cuMemsetD8Async(void* to, unsigned char byte, size_t size, void* stream) { return memset(to, byte, size), error; }
int cuMemcpyHtoD_v2(void* to, const void* from, size_t size) { return memcpy(to, from, size), error; }
int cuMemcpyDtoH_v2(void* to, const void* from, size_t size) { return memcpy(to, from, size), error; }
int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t size, void* stream) { return memcpy(to, from, size), error; }
int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t size, void* stream) { return memcpy(to, from, size), error; }
int cuMemcpyDtoDAsync_v2(void* to, const void* from, size_t size, void* stream) { return memcpy(to, from, size), error; }

int cuModuleLoadData(Module** module, const void* image) { return *module = calloc(1, sizeof **module), error; }
int cuModuleUnload(Module* module) { return free(module), error; }
int cuModuleGetGlobal_v2(void** address, size_t* size, Module* module, const char* name) { return 500; }

int cuModuleGetFunction(Module** function, Module* module, const char* name) {
    module->is_unlucky |= strstr(name, "unlucky") != NULL;
    module->is_delay = strcmp(name, "delay") == 0;
    *function = module;
    return error;
}
