// A stand-in for NVRTC, of version MAJOR.MINOR. Like 12.0, it rejects gpulab's prelude.

#include <string.h>

static const char LOG[] = "gpulab-std/prelude.h(163): error: type name is not allowed\n";

int nvrtcVersion(int* major, int* minor) { return *major = MAJOR, *minor = MINOR, 0; }
int nvrtcCreateProgram(void) { return 0; }
int nvrtcCompileProgram(void) { return 6; }
int nvrtcDestroyProgram(void) { return 0; }
int nvrtcGetProgramLogSize(void* program, size_t* size) { return *size = sizeof LOG, 0; }
int nvrtcGetProgramLog(void* program, char* log) { return strcpy(log, LOG), 0; }
int nvrtcGetPTXSize(void) { return 4; }
int nvrtcGetPTX(void) { return 4; }
int nvrtcGetCUBINSize(void) { return 4; }
int nvrtcGetCUBIN(void) { return 4; }
