//! A mistake in host code is told by its cause, and at its own line.

use crate::desk::{Desk, RIGHT, Ran, saxpy};

const HOST: &str = "void saxpyCuda(int N, float alpha, float* x, float* y, float* result) {
    size_t bytes = N * sizeof(float);
    float *dx, *dy, *dr;
    cudaMalloc(&dx, bytes), cudaMalloc(&dy, bytes), cudaMalloc(&dr, bytes);
    cudaMemcpy(dx, x, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(dy, y, bytes, cudaMemcpyHostToDevice);
    saxpy<<<(N + 31) / 32, 32>>>(N, alpha, dx, dy, dr);
    cudaMemcpy(result, dr, bytes, cudaMemcpyDeviceToHost);
    cudaFree(dx), cudaFree(dy), cudaFree(dr);
}";

/// Checks a right solution in which `right` has become `wrong`.
fn check(right: &str, wrong: &str) -> Ran {
    let (desk, source) = (Desk::new(), saxpy(RIGHT) + HOST);
    assert!(source.contains(right));
    desk.write("kernels/saxpy/saxpy.cu", source.replacen(right, wrong, 1));
    desk.run("check saxpy --case n33")
}

#[test]
fn a_wrong_output_comes_with_its_inputs_and_launches() {
    let phrases = [
        "`result[32]`",
        "saxpy.cu:11",
        "as 1 × 32 = 32 threads",
        "input `x`, from index 29",
    ];
    check("(N + 31) / 32", "N / 32").expect(1, &phrases);
}

#[test]
fn a_copy_that_counts_elements_is_shown() {
    check("dr, bytes, cuda", "dr, N, cuda")
        .expect(1, &["saxpy.cu:12", "only 33 of the 132 bytes of `result`"]);
    check("dx, x, bytes", "dx, x, N").expect(1, &["saxpy.cu:9", "only 33 of the 132 bytes of `x`"]);
}

#[test]
fn a_kernel_that_is_called_is_told_to_be_launched() {
    check("<<<(N + 31) / 32, 32>>>", "").expect(
        1,
        &["saxpy.cu:11", "is launched with <<<blocks, threads>>>"],
    );
}

#[test]
fn an_assertion_comes_with_the_uninitialised_value_behind_it() {
    let fetch = "saxpy<<<1, 1>>>(1, alpha, dx, dy, dr); float first;
        cudaMemcpy(&first, dr, 4, cudaMemcpyDeviceToHost); assert(first == 0.5f);";
    check("cudaMemcpy(dy, y, bytes, cudaMemcpyHostToDevice);", fetch)
        .expect(1, &["error[uninitialized]: `dy[0]`", "error[assert]"]);
}

#[test]
fn the_compiler_s_errors_are_explained() {
    let constant = "__constant__ int scale;\nvoid set() { scale = 2; }\nvoid saxpyCuda";
    check("void saxpyCuda", constant).expect(1, &["cudaMemcpyToSymbol(scale"]);
    let ran = check(
        "void saxpyCuda",
        "#include \"absent.h\" /* my helpers */\nvoid saxpyCuda",
    );
    let heading = ran
        .stdout
        .lines()
        .find(|line| line.contains("cannot use absent.h"));
    assert!(
        heading.is_some_and(|line| !line.contains("helpers")),
        "{ran:?}"
    );
}

#[test]
fn without_checks_whole_warps_may_meet_at_different_barriers() {
    let desk = Desk::new();
    let arms = "if (threadIdx.x < 32) asm volatile(\"bar.sync 0;\"); else asm volatile(\"barrier.sync 0;\");";
    desk.write("arms.cu", format!("__global__ void arms() {{ {arms} }}"));
    let run = "run arms.cu arms --grid 1 --block 64";
    desk.run(run).expect(1, &["different barriers"]);
    desk.run(&format!("{run} --no-checks")).expect(0, &[]);
}
