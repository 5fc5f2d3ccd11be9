// The calls that gpulab answers, in the `cuda-runtime` crate. The CUDA runtime API is written in
// terms of them, once, for the interpreter and for a native process.
//
// Whoever includes these headers defines three macros:
//   GPULAB_CALL(name, parameters...)  declares `cudaError_t gpulab_name(parameters...)`;
//   GPULAB_API                        starts the definition of one of CUDA's functions;
//   GPULAB_OR(value)                  gives a parameter its default, unless NVIDIA's headers have.

enum gpulab_memory { gpulab_on_device, gpulab_pinned, gpulab_managed };

GPULAB_CALL(allocate, void** pointer, size_t bytes, gpulab_memory);
GPULAB_CALL(free, const void* pointer, gpulab_memory);
GPULAB_CALL(free_async, const void* pointer, cudaStream_t);
GPULAB_CALL(memory_info, size_t* free, size_t* total);
GPULAB_CALL(register, const void* pointer, size_t bytes);
GPULAB_CALL(unregister, const void* pointer);
GPULAB_CALL(device_pointer, void** on_device, const void* on_host);
GPULAB_CALL(pointer_type, int* type, const void* pointer);
GPULAB_CALL(advise, const void* managed, size_t bytes, cudaStream_t);
GPULAB_CALL(symbol, void** address, size_t* bytes, const void* variable);

// A plain copy or fill is one row.
GPULAB_CALL(copy, void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
            size_t rows, cudaMemcpyKind, cudaStream_t, bool is_async);
GPULAB_CALL(fill, void* to, size_t pitch, int byte, size_t width, size_t rows, cudaStream_t,
            bool is_async);

GPULAB_CALL(new_stream, cudaStream_t*, unsigned flags, int priority);
GPULAB_CALL(destroy_stream, cudaStream_t);
GPULAB_CALL(stream_info, cudaStream_t, unsigned* flags, int* priority);
GPULAB_CALL(new_event, cudaEvent_t*, unsigned flags);
GPULAB_CALL(destroy_event, cudaEvent_t);
GPULAB_CALL(record, cudaEvent_t, cudaStream_t);
GPULAB_CALL(stream_waits, cudaStream_t, cudaEvent_t);
GPULAB_CALL(wait_for_stream, cudaStream_t);
GPULAB_CALL(wait_for_event, cudaEvent_t);
GPULAB_CALL(wait_for_device);
GPULAB_CALL(elapsed, float* ms, cudaEvent_t start, cudaEvent_t end);

struct gpulab_kernel {
    int shared_bytes, max_dynamic_shared_bytes, max_threads, registers, capability;
};
GPULAB_CALL(launch, const void* kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
            unsigned block_x, unsigned block_y, unsigned block_z, size_t shared, void** arguments,
            cudaStream_t, bool is_cooperative);
GPULAB_CALL(kernel_info, gpulab_kernel*, const void* kernel);
GPULAB_CALL(allow_shared, const void* kernel, int bytes);
GPULAB_CALL(occupancy, int* blocks, const void* kernel, int threads, size_t shared);

// `attributes` is indexed by `cudaDeviceAttr`.
struct gpulab_card {
    char name[256];
    size_t memory_bytes;
    int attributes[160];
};
GPULAB_CALL(describe, gpulab_card*, int device);
GPULAB_CALL(attribute, int* value, cudaDeviceAttr, int device);
GPULAB_CALL(use_device, int device);
GPULAB_CALL(reset);

struct gpulab_texture {
    const void* data;
    size_t width, height, pitch;  // a height of 0 means one dimension
    int is_linear, channels, channel_bits, channel_kind;
    int address_modes[2], filters_linearly, has_normalized_coordinates, reads_normalized;
    float border[4];
    int padding;
};
GPULAB_CALL(new_texture, unsigned long long* texture, const gpulab_texture*);
GPULAB_CALL(destroy_texture, unsigned long long texture);

GPULAB_CALL(last_error, bool clears);
// Fails, and tells the user that `what` is not offered.
GPULAB_CALL(not_offered, const char* what);

#define GPULAB_TRY(...) \
    if (cudaError_t gpulab_error = (__VA_ARGS__)) return gpulab_error
