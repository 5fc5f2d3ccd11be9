//! Host functions that need nvcc, and mistakes with streams, which need only the interpreter.

use crate::desk::{Desk, Ran};

pub(crate) const FILE: &str = "kernels/patterns/vector_add.cu";
const KERNEL: &str = "__global__ void add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}";
pub(crate) const LAUNCH: &str = "add<<<(n + 255) / 256, 256>>>(a, b, c, n);";

/// A vector_add that starts with `head`, and whose host function has this body.
pub(crate) fn vector_add(head: &str, body: &str) -> String {
    format!(
        "{head}\n{KERNEL}\nvoid launch_vector_add(const float* a, const float* b, float* c, int n) {{\n\
         if (n == 0) return;\n{body}\n}}\n"
    )
}

fn desk_with(text: &str) -> Desk {
    let desk = Desk::new();
    desk.write("course.toml", "memory_limit_mib = 256");
    desk.write(FILE, text);
    desk
}

fn check_without_nvcc(text: &str) -> Ran {
    let desk = desk_with(text);
    let mut command = desk.command("check vector_add --case 300 --device sim");
    Ran::of(command.env("GPULAB_NVCC", desk.path("nowhere")))
}

#[test]
fn each_mistake_of_a_native_function_has_its_line() {
    let text = include_str!("../native/mistakes.cu");
    let desk = desk_with(text);
    let ran = desk.run("check vector_add --case 300");
    assert!(!ran.expect(0, &[]).stdout.contains("warning"), "{ran:?}");
    for (length, message) in [
        (
            101,
            "the host reads `pinned` while a copy may still be writing it",
        ),
        (102, "`c`, which is in device memory"),
        (103, "crashed on a null pointer"),
        (104, "called exit(3)"),
        (105, "an uncaught exception"),
        (106, "does not end within 10 s"),
        (108, "can have no set-up"),
        (109, "is in host memory"),
        (111, "printed more than"),
    ] {
        let mistake = format!("n == {length}");
        let line = 1 + text.lines().position(|it| it.contains(&mistake)).unwrap();
        desk.run(&format!("check vector_add --case {length}"))
            .expect(1, &[message, &format!("vector_add.cu:{line}")]);
    }
    let check = |length| desk.run(&format!("check vector_add --case {length}"));
    check(104).expect(1, &["giving up"]);
    check(107).expect(1, &["overflowed its stack", "here"]);
}

#[test]
fn managed_memory_is_shared_with_kernels() {
    let desk = desk_with(include_str!("../native/managed.cu"));
    let course = "[[problem]]\nname = 'vector_add'\ncases = [100_000]";
    desk.write("course.toml", course);
    let ran = desk.run("grade");
    assert!(
        !ran.expect(0, &["Overall: ~"]).stdout.contains("(F)"),
        "{ran:?}"
    );
    assert!(!ran.stdout.contains("error["), "{ran:?}");
    desk.run("check --case 101")
        .expect(1, &["error[race]", "the host reads `job`"]);
    desk.run("check --case 102")
        .expect(1, &["`job` after it was freed"]);
}

#[test]
fn thrust_is_graded_and_profiled() {
    let desk = Desk::new();
    desk.write(
        "course.toml",
        "memory_limit_mib = 256\n[[problem]]\nname = 'scan'\ncases = [100_000]",
    );
    desk.write(
        "kernels/scan/scan.cu",
        "#define uint unsigned int\n#include <thrust/execution_policy.h>\n#include <thrust/scan.h>\n\
         void exclusive_scan(int* input, int N, int* result) {\n\
         thrust::exclusive_scan(thrust::device, input, input + (N == 333 ? 600 : N), result);\n}",
    );
    let report = desk.run("grade scan --json").expect(0, &[]).json();
    assert_eq!(report["rows"][0]["status"], "correct", "{report}");
    desk.run("profile scan").expect(0, &["DeviceScanKernel"]);
    desk.run("check scan --case 333")
        .expect(1, &["out-of-bounds", "scan.cu:5"]);
}

#[test]
fn real_cpp_beside_given_launch_code_passes() {
    let desk = Desk::new();
    let extras = "#include <utility>\nstd::pair<int, int> halves(int n) { int both[n]; return {both[0] = n / 2, n}; }\n";
    desk.write(
        "kernels/saxpy/saxpy.cu",
        extras.to_owned() + &crate::desk::saxpy(crate::desk::RIGHT),
    );
    desk.run("check saxpy").expect(0, &[]);
}

#[test]
fn work_on_the_cpu_is_added_to_the_estimate() {
    // The process's own account of its time comes from this function.
    let stopped = "extern \"C\" int clock_gettime(clockid_t, timespec* now) noexcept {\n\
        return *now = {}, 0;\n}";
    for head in ["", stopped] {
        work_on_the_cpu_is_added(head);
    }
}

fn work_on_the_cpu_is_added(head: &str) {
    let spin = "int spare[n % 7 + 1]; spare[0] = 0;\n\
        if (n == 200000) for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 5;) {}";
    let desk = desk_with(&vector_add(
        &format!("#include <ctime>\n{head}"),
        &format!("{spin}\n{LAUNCH}"),
    ));
    desk.write(
        "course.toml",
        "[[problem]]\nname = 'vector_add'\ncases = [100_001, 200_000]",
    );
    let report = desk.run("grade vector_add --json").json();
    let ms = |row: usize| report["rows"][row]["ms"].as_f64().unwrap();
    assert!(ms(0) < 1.0 && ms(1) > 190.0, "{report}");
}

#[test]
fn a_plain_mistake_needs_no_nvcc_and_a_missing_nvcc_is_no_verdict() {
    check_without_nvcc(&vector_add("", "lunch();")).expect(1, &["\"lunch\" is undefined"]);
    for (head, body) in [
        ("#include <thrust/scan.h>", ""),
        ("#include <utility>", "std::pair<int, int> shape;"),
        ("", "int copy[n];"),
    ] {
        check_without_nvcc(&vector_add(head, body)).expect(2, &["needs nvcc", "GPULAB_NVCC"]);
    }
}

#[test]
fn nvccs_errors_have_their_lines() {
    desk_with(&vector_add("#include <vector>", "lunch();"))
        .run("check vector_add")
        .expect(1, &["\"lunch\" is undefined", "vector_add.cu:8"]);
}

#[test]
fn the_interpreter_follows_streams_and_pitches() {
    let streams = "cudaStream_t s, u; cudaStreamCreate(&s); cudaStreamCreate(&u);";
    let read_back = |wait: &str| {
        format!(
            "{streams} float* first; cudaMallocHost(&first, 4); {LAUNCH}\n\
             cudaMemcpyAsync(first, c, 4, cudaMemcpyDeviceToHost, s); {wait}\n\
             printf(\"%f\", *first); cudaFreeHost(first);"
        )
    };
    let too_early = "the host reads `first` while a copy may still be writing it";
    let race = format!(
        "{streams} cudaMemsetAsync(c, 0, 4, s); add<<<(n + 255) / 256, 256, 0, u>>>(a, b, c, n);"
    );
    let pitched = format!(
        "float* rows; size_t pitch; cudaMallocPitch(&rows, &pitch, 4, n); {LAUNCH}\n\
         cudaMemcpy2D(rows, pitch, c, 4, 4, n, cudaMemcpyDeviceToDevice); cudaMemset(c, 0, 4 * n);\n\
         cudaMemcpy2D(c, 4, rows, pitch, 4, n, cudaMemcpyDeviceToDevice); cudaFree(rows);"
    );
    for (body, code, phrase) in [
        (read_back(""), 1, too_early),
        (read_back("cudaStreamSynchronize(u);"), 1, too_early),
        (read_back("cudaStreamSynchronize(s);"), 0, ""),
        (race, 1, "on another stream"),
        (pitched, 0, ""),
    ] {
        check_without_nvcc(&vector_add("", &body)).expect(code, &[phrase]);
    }
}
