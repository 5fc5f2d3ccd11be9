//! What a host function may be written with.

use gpu_common::{Device, Simulation, Source};

use super::{assert_says, outcomes, with_body};

#[track_caller]
pub(super) fn assert_adds(program: &str, amount: i32) -> String {
    let mut outcomes = outcomes(program);
    for outcome in &outcomes {
        assert!(outcome.said.is_empty(), "{}", outcome.said[0]);
        assert_eq!(outcome.data, Vec::from_iter(amount..amount + 8));
    }
    outcomes.remove(0).printed
}

#[test]
fn launches_are_the_compilers_own() {
    assert_adds(
        include_str!("launches.cu"),
        1 + 2 + 4 + 8 + 16 + 32 + 64 + 128,
    );
}

#[test]
fn the_runtime_is_answered() {
    let printed = assert_adds(include_str!("runtime.cu"), 111);
    assert_eq!(printed, "simulator 9.0 has 132 SMs\nno error\n");
}

#[test]
fn the_hosts_memory_holds_every_type() {
    let program = with_body(
        "struct Mixed { signed char c; short s; double d; float4 v; };
         Mixed* all = new Mixed[2];
         all[1] = {-3, -300, 0.5, make_float4(1, 2, 3, 4)};
         memcpy(all, all + 1, sizeof *all);
         int* zeros = (int*)calloc(4, sizeof(int));
         add<<<1, n>>>(data, all->c + all->s + int(2 * all->d + all->v.w) + zeros[3]);
         delete[] all;
         free(zeros);",
    );
    assert_adds(&program, -298);
}

#[test]
fn powers_and_logarithms_are_exact() {
    let program = with_body(
        "for (int bits = 0; bits < 31; bits++) {
             assert(int(pow(2, bits)) == 1 << bits && int(powf(2, bits)) == 1 << bits);
             assert(ceil(std::log2(1 << bits)) == bits && log2f(exp2f(bits)) == bits);
         }
         add<<<1, n>>>(data, log10(1000.0) + log(1.f));",
    );
    assert_adds(&program, 3);
}

#[test]
fn a_kernel_cannot_launch() {
    let program =
        with_body("") + "\n__global__ void outer(int* data) {  // HERE\n add<<<1, 1>>>(data, 1); }";
    let source = Source::from_text("host.cu", &program);
    let refusal = Device::simulator(Simulation::CHECKED)
        .load(&source)
        .err()
        .unwrap()
        .to_string();
    assert!(
        refusal.contains("`outer` makes a launch") && refusal.contains("// HERE"),
        "{refusal}"
    );
}

#[test]
fn nothing_survives_a_call() {
    assert_adds(
        &with_body("static int calls = 0; add<<<1, n>>>(data, ++calls);"),
        1,
    );
}

#[test]
fn the_budget_is_ample_for_launching() {
    let program = with_body(
        "for (int i = 0; i < 8000; i++) {
             int* spare;
             cudaMalloc(&spare, 4);
             add<<<dim3(1), dim3(n)>>>(data, 1);
             assert(cudaGetLastError() == cudaSuccess);
             cudaFree(spare);
         }",
    );
    assert_adds(&program, 8000);
}

#[test]
fn what_a_card_would_refuse_at_little_cost_is_a_warning() {
    for (launch, words) in [
        ("add<<<0, n>>>(data, 1);", "has no blocks"),
        ("add<<<1, n, 60000>>>(data, 0);", "cudaFuncSetAttribute"),
    ] {
        assert_says(
            &with_body(&format!("{launch}  // HERE")),
            "warning[launch]",
            words,
        );
    }
    let opted_in = "cudaFuncSetAttribute(add, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
        add<<<1, n, 60000>>>(data, 1);";
    assert_adds(&with_body(opted_in), 1);
}

#[test]
fn the_function_may_be_declared_in_any_way_that_fits() {
    let program = with_body("add<<<1, n>>>(data, 1);");
    for head in [
        "void host(int* data, size_t n)",
        "extern \"C\" __host__ void host(int data[], const int n)",
    ] {
        assert_adds(&program.replace(super::SIGNATURE, head), 1);
    }
    let misfit = "void host(float* data) {}  // HERE";
    assert_says(
        misfit,
        "error[signature]",
        "must be declared as `void host(int* data, int n)`",
    );
}

#[test]
fn launches_that_nothing_will_run_are_warned_of() {
    let program = with_body("add<<<1, n>>>(data, 1);  // HERE");
    let left_out = program.replace("void host", "#if 0\nvoid host") + "\n#endif";
    for program in [program.replace("void host", "void Host"), left_out] {
        assert_says(
            &program,
            "warning[host]",
            "does not define `void host(int* data, int n)`",
        );
    }
}

#[test]
fn libraries_get_one_sentence() {
    for line in [
        "#include <thrust/scan.h>",
        "#include <cub/device/device_scan.cuh>",
        "std::vector<int> v(n); v[0] = 1;",
        "thrust::sort(data, data + n);",
    ] {
        let program = with_body(&format!("{line}  // HERE"));
        assert_says(
            &program,
            "error[compile]: Thrust, CUB's device algorithms and the C++ containers",
            "need nvcc",
        );
    }
    assert_says(
        &with_body("std::cout << n;  // HERE"),
        "error[compile]",
        "need nvcc",
    );
    assert_says(
        &with_body("cudaGraphLaunch(0, 0);  // HERE"),
        "error[compile]",
        "docs/student/launches.md",
    );
    assert_adds(&with_body("// No thrust::scan or std::vector here."), 0);
}
