//! Clang as the compiler. Run those that need one with `cargo test -p gpulab --test cli -- --ignored clang`.

mod editor;

use crate::desk::{Desk, RIGHT, Ran, UNGUARDED};

/// Runs the kernel `k` of this program, with one buffer.
fn run(desk: &Desk, program: &str) -> Ran {
    desk.write("mine.cu", program);
    desk.run("run --compiler clang mine.cu k f32:8:iota --grid 1 --block 1")
}

#[test]
fn a_wrong_override_is_named() {
    let desk = Desk::new();
    let mut doctor = desk.command("doctor --compiler clang");
    doctor.env("GPULAB_CLANG", desk.path("nowhere"));
    Ran::of(&mut doctor).expect(2, &["GPULAB_CLANG is set, but", "or unset it"]);
}

#[test]
#[cfg(unix)]
fn a_clang_that_will_not_do_is_told_apart() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let desk = Desk::new();
    for (banner, reason) in [
        ("Apple clang version 17.0.0", "Apple's own clang"),
        ("Ubuntu clang version 14.0.0-1", "too old"),
        ("clang version 21.1.0", "without the NVPTX target"),
        ("gcc (GCC) 14", "is not clang"),
    ] {
        desk.write("clang", format!("#!/bin/sh\necho '{banner}'\n"));
        fs::set_permissions(desk.path("clang"), fs::Permissions::from_mode(0o755)).unwrap();
        let mut doctor = desk.command("doctor --compiler clang");
        Ran::of(doctor.env("GPULAB_CLANG", "./clang")).expect(2, &[reason, "LLVM's clang"]);
    }
}

#[test]
#[ignore = "needs clang"]
fn it_means_the_simulator() {
    let desk = Desk::with_saxpy(RIGHT);
    let doctor = desk.run("doctor --compiler clang");
    doctor.expect(0, &["compiler   clang ", "simulator  works", "needs NVRTC"]);
    let check = "check saxpy --case 33 --compiler clang --device";
    Ran::of(&mut desk.command(&format!("{check} auto"))).expect(0, &["Device: simulator"]);
    Ran::of(&mut desk.command(&format!("{check} gpu"))).expect(2, &["needs NVRTC"]);
}

#[test]
#[ignore = "needs clang"]
fn it_reaches_the_worker_and_the_replay() {
    let desk = Desk::with_saxpy(&format!("static_assert(__clang__); {UNGUARDED}"));
    desk.run("check saxpy --case 33 --compiler clang").expect(
        1,
        &["error[out-of-bounds]", "saxpy.cu:3", "--compiler clang"],
    );
}

#[test]
#[ignore = "needs clang"]
fn errors_point_at_the_authors_line() {
    let desk = Desk::new();
    desk.write("my sums.cuh", "\n__device__ int sum() { return total; }\n");
    run(&desk, "#include \"my sums.cuh\"\n")
        .expect(2, &["\"total\" is undefined", "my sums.cuh:2"]);
    let ran = run(
        &desk,
        "__global__ void k(float* a) {\n    atomicMax(a, 1.0f);\n}",
    );
    ran.expect(2, &["atomicMax", "mine.cu:2"]);
    assert!(!ran.stderr.contains("gpulab-std"), "{ran:?}");
}

#[test]
#[ignore = "needs clang"]
fn no_other_file_can_be_seen() {
    let desk = Desk::new();
    desk.write("other.h", "");
    let other = desk.path("other.h");
    let program = format!(
        "#if __has_include({other:?})\n#error it is there\n#endif\n__global__ void k(float*) {{}}"
    );
    run(&desk, &program).expect(0, &[]);
}

#[test]
#[ignore = "needs clang"]
fn a_float4_is_one_access() {
    let program =
        "__global__ void k(float* a) {\n    float4 v = *(float4*)(a + 2);\n    a[0] = v.x;\n}";
    run(&Desk::new(), program).expect(1, &["error[misaligned]", "mine.cu:2"]);
}

#[test]
#[ignore = "needs clang"]
fn occupancy_does_without_registers() {
    let desk = Desk::new();
    desk.run("lab occupancy --compiler clang")
        .expect(0, &["block slots"]);
    let kernel = "__global__ void k(int* a) { __shared__ int s[9000]; s[*a] = 1; *a = s[1]; }";
    desk.write("mine.cu", kernel);
    desk.run("occupancy mine.cu --card T4 --compiler clang")
        .expect(0, &["36,000", "cannot count registers"]);
}

#[test]
#[ignore = "needs clang"]
fn ordinary_code_raises_no_complaint() {
    let program = "#include <cmath>
        __global__ void k(float* a) {
            float4* pair = new float4[2];
            pair[1].x = std::fabs(-1) + sqrt(4) + min(threadIdx.x, 3);
            a[0] = pair[1].x;
            delete[] pair;
        }
\nint main() { dim3 blockDim(1); k<<<1, blockDim>>>(nullptr); }";
    let ran = run(&Desk::new(), program);
    ran.expect(0, &["no findings"]);
    assert!(!format!("{ran:?}").contains("warning"), "{ran:?}");
}

#[test]
#[ignore = "needs clang"]
fn printf_and_assert_work() {
    let program = "__global__ void k(float* a) {\n    printf(\"%d %.1f\\n\", 7, a[3]);\n    assert(a[1] == 0);\n}";
    run(&Desk::new(), program).expect(1, &["7 3.0", "`a[1] == 0` is false", "mine.cu:3"]);
}

#[test]
#[ignore = "needs clang"]
fn host_functions_launch_and_are_checked() {
    let desk = Desk::new();
    let check = |problem| desk.run(&format!("check {problem} --case 33 --compiler clang"));
    desk.write(
        "kernels/scan/scan.cu",
        include_str!("../launches/sweeps.cu"),
    );
    check("scan/scan").expect(0, &["scan: correct"]);

    let saxpy = include_str!("../launches/course_saxpy.cu");
    desk.write("kernels/saxpy/saxpy.cu", saxpy);
    check("saxpy").expect(0, &["saxpy: correct"]);
    desk.write(
        "kernels/saxpy/saxpy.cu",
        saxpy.replace(">>>(", " + 2000>>>("),
    );
    let line = 1 + saxpy
        .lines()
        .position(|line| line.contains(">>>("))
        .unwrap();
    check("saxpy").expect(1, &["cannot launch", &format!("saxpy.cu:{line}")]);
}

#[test]
#[ignore = "needs clang"]
fn a_helper_for_both_sides_serves_both() {
    let desk = Desk::new();
    let program = "__host__ __device__ int over(int n, int size) { return (n + size - 1) / size; }
        __global__ void map(const int* in, int* out, int n) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) out[i] = in[i] + over(19, 2);
        }
        void launch_map(const int* in, int* out, int n) { map<<<over(n, 32), 32>>>(in, out, n); }";
    desk.write("kernels/patterns/map.cu", program);
    desk.run("check map --case 33 --compiler clang")
        .expect(0, &["map: correct"]);
}

#[test]
#[ignore = "needs clang"]
fn the_shim_agrees_with_nvrtc() {
    let desk = Desk::new();
    desk.write("shim.cu", include_str!("shim.cu"));
    for (kernel, tolerance) in [("intrinsics", 0.0), ("floats", 6e-7), ("doubles", 1e-13)] {
        let results = |flags| -> Vec<f64> {
            let shape = "f64:2048:zeros --grid 1 --block 32 --print 0 --device sim";
            let ran = desk.run(&format!("run shim.cu {kernel} {shape} {flags}"));
            let numbers = ran.expect(0, &[]).stdout.split_whitespace();
            numbers.map(|number| number.parse().unwrap()).collect()
        };
        let expected = results("--compiler nvrtc");
        for flags in ["--compiler clang", "--compiler clang --no-checks"] {
            let found = results(flags);
            assert_eq!(found.len(), 2048);
            for (index, (found, expected)) in found.iter().zip(&expected).enumerate() {
                assert!(
                    (found - expected).abs() <= tolerance * expected.abs(),
                    "{kernel} {flags}: column {} of thread {} is {found}, not {expected}",
                    index % 64,
                    index / 64
                );
            }
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn traced_values_are_those_that_printf_gives() {
    crate::inside::assert_traces_agree_with_printf("clang");
}
