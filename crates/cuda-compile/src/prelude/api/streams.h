// Streams and events. A query waits for its answer to be yes, so none gives cudaErrorNotReady.

GPULAB_API cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    return gpulab_new_stream(stream, 0, 0);
}
GPULAB_API cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return gpulab_new_stream(stream, flags, 0);
}
GPULAB_API cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags,
                                                    int priority) {
    return gpulab_new_stream(stream, flags, priority);
}
GPULAB_API cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    if (least) *least = 0;
    if (greatest) *greatest = -5;
    return cudaSuccess;
}
GPULAB_API cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
    int priority;
    return gpulab_stream_info(stream, flags, &priority);
}
GPULAB_API cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
    unsigned flags;
    return gpulab_stream_info(stream, &flags, priority);
}
GPULAB_API cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return gpulab_destroy_stream(stream);
}
GPULAB_API cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
                                           unsigned GPULAB_OR(0)) {
    return gpulab_stream_waits(stream, event);
}
GPULAB_API cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return gpulab_wait_for_stream(stream);
}
GPULAB_API cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return gpulab_wait_for_stream(stream);
}
GPULAB_API cudaError_t cudaDeviceSynchronize() { return gpulab_wait_for_device(); }

// A callback runs at once, on the thread that adds it, when its stream has caught up.
GPULAB_API cudaError_t cudaLaunchHostFunc(cudaStream_t stream, void (*callback)(void*), void* data) {
    GPULAB_TRY(gpulab_wait_for_stream(stream));
    callback(data);
    return cudaSuccess;
}
GPULAB_API cudaError_t cudaStreamAddCallback(cudaStream_t stream,
                                             void (*callback)(cudaStream_t, cudaError_t, void*),
                                             void* data, unsigned) {
    callback(stream, gpulab_wait_for_stream(stream), data);
    return cudaSuccess;
}

GPULAB_API cudaError_t cudaEventCreate(cudaEvent_t* event) { return gpulab_new_event(event, 0); }
GPULAB_API cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    return gpulab_new_event(event, flags);
}
GPULAB_API cudaError_t cudaEventDestroy(cudaEvent_t event) { return gpulab_destroy_event(event); }
GPULAB_API cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream GPULAB_OR(0)) {
    return gpulab_record(event, stream);
}
GPULAB_API cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream GPULAB_OR(0),
                                                unsigned GPULAB_OR(0)) {
    return gpulab_record(event, stream);
}
GPULAB_API cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return gpulab_wait_for_event(event);
}
GPULAB_API cudaError_t cudaEventQuery(cudaEvent_t event) { return gpulab_wait_for_event(event); }
GPULAB_API cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
    return gpulab_elapsed(ms, start, end);
}
