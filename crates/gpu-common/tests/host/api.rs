//! The kinds of memory, the queries and the order of streams, as a host function meets them.

use gpu_common::{Device, Simulation};

use super::language::assert_adds;
use super::{SIGNATURE, assert_said, call_twice, with_body};

/// Adds one array to the other.
const ADD_ALL: &str = "__global__ void add_all(int* data, const int* more) { data[threadIdx.x] += more[threadIdx.x]; }";

const TWO_STREAMS: &str =
    "cudaStream_t one, other;\ncudaStreamCreate(&one);\ncudaStreamCreate(&other);";

#[test]
fn a_kernel_and_the_host_share_managed_and_pinned_memory() {
    for (allocate, free) in [
        ("cudaMallocManaged", "cudaFree"),
        ("cudaMallocHost", "cudaFreeHost"),
    ] {
        let body = format!(
            "int* both;
             {allocate}(&both, n * sizeof(int));
             for (int i = 0; i < n; i++) both[i] = 1;
             add<<<1, n>>>(both, 2);
             cudaDeviceSynchronize();
             for (int i = 0; i < n; i++) both[i] *= 10;
             add_all<<<1, n>>>(data, both);
             cudaDeviceSynchronize();
             {free}(both);"
        );
        assert_adds(&format!("{ADD_ALL}\n{}", with_body(&body)), 30);
    }
}

#[test]
fn a_managed_variable_has_one_value() {
    let program = format!(
        "__managed__ int amount = 2;
         __global__ void triple() {{ amount *= 3; }}
         {}",
        with_body(
            "amount += 1;\ntriple<<<1, 1>>>();\ncudaDeviceSynchronize();\nadd<<<1, n>>>(data, amount);"
        )
    );
    assert_adds(&program, 9);
}

#[test]
fn pitched_rows_are_copied_apart_and_together() {
    let body = "char* rows;
        size_t pitch;
        cudaMallocPitch(&rows, &pitch, 16, 2);
        assert(pitch == 512);
        cudaMemcpy2D(rows, pitch, data, 16, 16, 2, cudaMemcpyDeviceToDevice);
        for (int row = 0; row < 2; row++) add<<<1, 4>>>((int*)(rows + row * pitch), 5);
        cudaMemcpy2D(data, 16, rows, pitch, 16, 2, cudaMemcpyDeviceToDevice);
        cudaFree(rows);";
    assert_adds(&with_body(body), 5);
}

#[test]
fn a_texture_reads_what_was_there() {
    let program = format!(
        "__global__ void look_up(cudaTextureObject_t texture, int* out) {{
             out[threadIdx.x] = tex1Dfetch<int>(texture, threadIdx.x) + 4;
         }}
         {SIGNATURE} {{
             int* copy;
             cudaMallocAsync(&copy, n * sizeof(int), 0);
             cudaMemcpyAsync(copy, data, n * sizeof(int), cudaMemcpyDeviceToDevice);
             cudaResourceDesc resource = {{cudaResourceTypeLinear}};
             resource.res.linear = {{copy, cudaCreateChannelDesc<int>(), n * sizeof(int)}};
             cudaTextureDesc how = {{}};
             cudaTextureObject_t texture;
             cudaCreateTextureObject(&texture, &resource, &how, nullptr);
             look_up<<<1, n>>>(texture, data);
             cudaDeviceSynchronize();
             cudaDestroyTextureObject(texture);
             cudaFreeAsync(copy, 0);
         }}"
    );
    assert_adds(&program, 4);
}

#[test]
fn occupancy_is_asked_and_a_cooperative_launch_is_made() {
    let body = "int blocks, amount = 6;
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 1024, 0);
        assert(blocks == 1 || blocks == 2);
        void* arguments[] = {&data, &amount};
        cudaLaunchCooperativeKernel((void*)add, 1, n, arguments);";
    assert_adds(&with_body(body), 6);
}

#[test]
fn an_event_orders_two_streams() {
    let body = format!(
        "{TWO_STREAMS}
         cudaEvent_t done;
         cudaEventCreate(&done);
         add<<<1, n, 0, one>>>(data, 1);
         cudaEventRecord(done, one);
         cudaStreamWaitEvent(other, done);
         add<<<1, n, 0, other>>>(data, 2);"
    );
    assert_adds(&with_body(&body), 3);
}

#[test]
fn work_that_nothing_orders_is_a_race() {
    let pending = "int* both;\ncudaMallocManaged(&both, 32);\ncudaMemset(both, 0, 32);";
    for (body, words) in [
        (
            format!(
                "{TWO_STREAMS}\nadd<<<1, n, 0, one>>>(data, 1);\nadd<<<1, n, 0, other>>>(data, 2);  // HERE"
            ),
            "`add` writes `data` while `add`",
        ),
        (
            format!("{pending}\nadd<<<1, n>>>(both, 1);\nn = both[0];  // HERE\ncudaFree(both);"),
            "the host reads `both` while `add`",
        ),
    ] {
        let program = with_body(&body);
        let simulator = Device::simulator(Simulation::CHECKED);
        assert_said(
            &program,
            &call_twice(&simulator, &program).said,
            "error[race]",
            words,
        );
    }
}
