//! The classic mistakes of host code. Each is reported once, on the line marked `// HERE`.

use super::{assert_says, with_body};

#[track_caller]
fn assert_all(heading: &str, cases: &[(&str, &str)]) {
    for (body, words) in cases {
        assert_says(&with_body(&format!("{body}  // HERE")), heading, words);
    }
}

#[test]
fn the_host_follows_a_device_pointer() {
    assert_all(
        "error[host]",
        &[
            (
                "data[n - 1] = 0;",
                "the host writes `data`, which is in device memory",
            ),
            (
                "int* sums;\ncudaMalloc(&sums, 8);\nprintf(\"%d\", sums[1]);",
                "the host reads `sums`",
            ),
            (
                "for (int i = 0; ; i++) data[0] = i;",
                "the host writes `data`",
            ),
            (
                "memset(data, 0, 4);",
                "uses `data`, which is in device memory",
            ),
        ],
    );
}

#[test]
fn a_kernel_is_given_a_host_pointer() {
    assert_all(
        "error[host]",
        &[
            (
                "int mine[8] = {};\nadd<<<1, n>>>(mine, 1);",
                "argument 1 of `add` points to `mine`, which is in host",
            ),
            (
                "int* mine = (int*)malloc(32);\nadd<<<1, n>>>(mine + 1, 1);",
                "points to `mine`, which is in host",
            ),
            (
                "static int mine[8];\nadd<<<1, n>>>(mine, 1);",
                "cudaGetSymbolAddress",
            ),
        ],
    );
    let in_a_struct = "struct Pair { int *used, *unused; };
        __global__ void use(Pair pair) { *pair.used = 1; }
        void host(int* data, int n) { use<<<1, 1>>>({data, &n}); }  // HERE";
    assert_says(in_a_struct, "warning[host]", "holds a pointer to");
}

#[test]
fn a_copy_goes_the_wrong_way() {
    assert_all(
        "error[host]",
        &[
            (
                "int last;\ncudaMemcpy(&last, data, 4, cudaMemcpyHostToDevice);",
                "write cudaMemcpyDeviceToHost",
            ),
            (
                "int last;\ncudaMemcpy(data, &last, 4, cudaMemcpyDeviceToHost);",
                "from `last` on the host to `data` on the device",
            ),
            (
                "cudaMemcpy(data, data + 1, 4, cudaMemcpyHostToDevice);",
                "write cudaMemcpyDeviceToDevice",
            ),
            (
                "int mine[2];\ncudaMemset(mine, 0, 8);",
                "cudaMemset is given `mine`",
            ),
            (
                "cudaMemcpy(nullptr, data, 4, cudaMemcpyDeviceToHost);",
                "null",
            ),
            (
                "cudaMemcpyToSymbol(&n, &n, 4);",
                "not a __device__ or __constant__ variable",
            ),
        ],
    );
}

#[test]
fn a_range_runs_past_the_end() {
    assert_all(
        "error[out-of-bounds]",
        &[
            (
                "int last;\ncudaMemcpy(&last, data + n, 4, cudaMemcpyDeviceToHost);",
                "from byte 32 runs past the end of `data`, which has 32 bytes",
            ),
            (
                "int few[2];\ncudaMemcpy(few, data, 32, cudaMemcpyDeviceToHost);",
                "does not fit in `few`",
            ),
            (
                "int* sums;\ncudaMalloc(&sums, n);\ncudaMemcpy(sums, data, 4 * n, cudaMemcpyDefault);",
                "`sums`, which has 8 bytes",
            ),
            ("cudaMemset(data, 0, -1);", "past the end of `data`"),
            (
                "int* mine = new int[n];\nmine[n] = 1;",
                "past the end of `mine`",
            ),
            (
                "int* mine = new int[n];\nmine[-1] = 1;",
                "before the start of `mine`",
            ),
            (
                "int mine[4];\nmine[n] = 1;",
                "on the host, write of `mine[8]`",
            ),
            ("*(int*)(size_t)(n * 1000000007ull) = 1;", "on the host"),
        ],
    );
}

#[test]
fn memory_is_misused_around_its_freeing() {
    let freed = |then: &str| format!("int* sums;\ncudaMalloc(&sums, 32);\ncudaFree(sums);\n{then}");
    assert_all(
        "error[host]",
        &[
            (
                &freed("add<<<1, n>>>(sums, 1);"),
                "`sums`, which has been freed",
            ),
            (&freed("cudaMemset(sums, 0, 4);"), "freed here"),
            (&freed("cudaFree(sums);"), "`sums` is freed twice"),
            (
                "int* mine = new int[2];\ndelete[] mine;\nmine[0] = 1;",
                "after it was freed",
            ),
            (
                "int* mine = new int[2];\ncudaFree(mine);",
                "must go to free and not to cudaFree",
            ),
            (
                "int* sums;\ncudaMalloc(&sums, 32);\ncudaFree(sums + 1);",
                "middle of `sums`",
            ),
            ("cudaFree(data);", "not the host function's to free"),
            ("cudaFree(&n);", "did not come from cudaMalloc"),
        ],
    );
}

#[test]
fn a_leak_is_a_warning() {
    assert_all(
        "warning[leak]",
        &[
            (
                "int* sums;\nfor (int i = 0; i < 3; i++) cudaMalloc(&sums, 4);",
                "`sums` is never freed",
            ),
            ("int* pinned;\ncudaMallocHost(&pinned, 4);", "cudaFreeHost"),
        ],
    );
}

#[test]
fn a_launch_is_too_large() {
    assert_all(
        "error[launch]",
        &[
            ("add<<<1, 1025>>>(data, 1);", "1,025 threads"),
            ("add<<<dim3(1, 70000), 1>>>(data, 1);", "65,535 along y"),
            ("add<<<1, 1, 1 << 20>>>(data, 1);", "shared memory"),
        ],
    );
    assert_all(
        "error[memory]",
        &[
            ("int* all;\ncudaMalloc(&all, -n);", "out of memory: `all`"),
            (
                "*(int*)malloc(1ull << 40) = 1;",
                "the host is out of memory: malloc",
            ),
        ],
    );
}

#[test]
fn streams_and_events_are_misused() {
    assert_all(
        "error[host]",
        &[
            (
                "cudaStream_t s;\ncudaStreamCreate(&s);\ncudaStreamDestroy(s);\nadd<<<1, n, 0, s>>>(data, 1);",
                "destroyed",
            ),
            (
                "cudaEvent_t e = 0;\ncudaEventRecord(e);",
                "did not come from cudaEventCreate",
            ),
            (
                "cudaEvent_t e;\nfloat ms;\ncudaEventCreate(&e);\ncudaEventElapsedTime(&ms, e, e);",
                "never recorded",
            ),
        ],
    );
}

#[test]
fn it_does_not_get_to_its_end() {
    assert_all("error[assert]", &[("assert(n == 9);", "`n == 9` is false")]);
    assert_all(
        "error[host]",
        &[
            ("exit(3);", "exit(3)"),
            ("data += rand();", "`rand` is called, but is not defined"),
        ],
    );
    assert_all(
        "error[timeout]",
        &[
            ("while (n > 0) n ^= 1;", "budget"),
            ("while (n > 0) cudaDeviceSynchronize();", "budget"),
        ],
    );
}
