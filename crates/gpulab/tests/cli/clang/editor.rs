//! What an editor makes of the course's files. It asks clangd, as these tests do.

use std::path::Path;
use std::process::Command;

use walkdir::WalkDir;

use crate::desk::{Desk, Ran};

const WITH_A_HOST_FUNCTION: &str = r#"
#include <cstdio>
#include <cuda_runtime.h>
#include "warp.cuh"

__host__ __device__ int blocks_for(int n) { return (n + 255) / 256; }

__global__ void count(unsigned* total, int n) {
    atomicAdd(total, warp_total(threadIdx.x < blocks_for(n)));
}

void launch(int n) {
    unsigned* total;
    cudaMalloc(&total, sizeof *total);
    count<<<blocks_for(n), dim3(256)>>>(total, n);
    printf("%s\n", cudaGetErrorString(cudaDeviceSynchronize()));
}"#;

fn check(file: &Path) -> Ran {
    let is_installed = |name: &&str| Command::new(name).arg("--version").output().is_ok();
    let clangd = ["clangd-19", "clangd"].into_iter().find(is_installed);
    let mut command = Command::new(clangd.expect("clangd is installed"));
    command.arg(format!("--check={}", file.display()));
    Ran::of(command.arg("--check-locations=false"))
}

#[test]
#[ignore = "needs clangd"]
fn all_that_init_writes_is_understood() {
    let desk = Desk::new();
    desk.run("init .").expect(0, &[]);
    let mut checked = 0;
    for entry in WalkDir::new(desk.path("kernels")) {
        let file = entry.unwrap().into_path();
        if file.extension().is_some_and(|it| it == "cu" || it == "cuh") {
            check(&file).expect(0, &[", 0 errors"]);
            checked += 1;
        }
    }
    assert!(checked > 20);
}

#[test]
#[ignore = "needs clangd"]
fn a_launch_is_understood_and_a_wrong_one_is_marked() {
    let desk = Desk::new();
    desk.run("init .").expect(0, &[]);
    let check = |program: &str| {
        desk.write("kernels/scan/mine.cu", program);
        check(&desk.path("kernels/scan/mine.cu"))
    };
    check(WITH_A_HOST_FUNCTION).expect(0, &[", 0 errors"]);
    check(&WITH_A_HOST_FUNCTION.replace(">>>(total, n)", ">>>(n, total)"))
        .expect(3, &["Line 15: cannot initialize a parameter"]);
}

#[test]
#[ignore = "needs clangd"]
fn a_checkout_is_understood_as_it_is() {
    let kernels = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../kernels");
    for file in [
        "render/solutions/tuned/render.cu",
        "scan/solutions/tuned/scan.cu",
        "tensors/solutions/reference/attention.cu",
    ] {
        check(&kernels.join(file)).expect(0, &[", 0 errors"]);
    }
}
