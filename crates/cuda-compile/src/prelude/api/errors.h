// Errors: those that gpulab gives, by the numbers and the words that a card's runtime has for them.

#define GPULAB_ERRORS(X)                                                                \
    X(0, cudaSuccess, "no error")                                                       \
    X(1, cudaErrorInvalidValue, "invalid argument")                                     \
    X(2, cudaErrorMemoryAllocation, "out of memory")                                    \
    X(3, cudaErrorInitializationError, "initialization error")                          \
    X(9, cudaErrorInvalidConfiguration, "invalid configuration argument")               \
    X(12, cudaErrorInvalidPitchValue, "invalid pitch argument")                         \
    X(13, cudaErrorInvalidSymbol, "invalid device symbol")                              \
    X(21, cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy")         \
    X(100, cudaErrorNoDevice, "no CUDA-capable device is detected")                     \
    X(101, cudaErrorInvalidDevice, "invalid device ordinal")                            \
    X(400, cudaErrorInvalidResourceHandle, "invalid resource handle")                   \
    X(600, cudaErrorNotReady, "device not ready")                                       \
    X(700, cudaErrorIllegalAddress, "an illegal memory access was encountered")         \
    X(701, cudaErrorLaunchOutOfResources, "too many resources requested for launch")    \
    X(702, cudaErrorLaunchTimeout, "the launch timed out and was terminated")           \
    X(710, cudaErrorAssert, "device-side assert triggered")                             \
    X(712, cudaErrorHostMemoryAlreadyRegistered,                                        \
      "part or all of the requested memory range is already mapped")                    \
    X(713, cudaErrorHostMemoryNotRegistered,                                            \
      "pointer does not correspond to a registered memory region")                      \
    X(716, cudaErrorMisalignedAddress, "misaligned address")                            \
    X(719, cudaErrorLaunchFailure, "unspecified launch failure")                        \
    X(720, cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch") \
    X(801, cudaErrorNotSupported, "operation not supported")

GPULAB_API const char* cudaGetErrorName(cudaError_t error) {
#define GPULAB_NAME(number, name, text) if (error == number) return #name;
    GPULAB_ERRORS(GPULAB_NAME)
    return "cudaErrorUnknown";
}
GPULAB_API const char* cudaGetErrorString(cudaError_t error) {
#define GPULAB_TEXT(number, name, text) if (error == number) return text;
    GPULAB_ERRORS(GPULAB_TEXT)
    return "unknown error";
}

GPULAB_API cudaError_t cudaGetLastError() { return gpulab_last_error(true); }
GPULAB_API cudaError_t cudaPeekAtLastError() { return gpulab_last_error(false); }
