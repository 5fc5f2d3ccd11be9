//! `profile`: each rung of the course gets the advice that leads to the next.

use exercise::Exercise;
use gpu_common::{Device, Simulation};
use serde_json::Value;

use crate::desk::{Desk, RIGHT, saxpy};
use crate::page::{HOSTILE, require_inert};

pub(crate) fn profile(desk: &Desk, words: &str) -> Value {
    desk.run(&format!("profile {words} --seed 1 --json"))
        .expect(0, &[])
        .json()["profiles"][0]
        .take()
}

/// Each piece of advice, as `kind:line message`.
fn advice(words: &str) -> Vec<String> {
    let profile = profile(&Desk::new(), words);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let line = |it: &Value| {
        format!(
            "{}:{} {}",
            text(&it["kind"]),
            it["lines"][0]["line"],
            text(&it["message"])
        )
    };
    profile["advice"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[test]
fn each_transpose_is_told_its_own_fault() {
    let of = |rung| advice(&format!("transpose --case 2048x2048 --solution {rung}"));
    assert_eq!(
        of("naive")[0],
        "coalescing:13 In `transpose`, this store uses 4 of every 32 bytes moved."
    );
    let tiled = of("tiled");
    assert!(
        tiled[0].starts_with("bank-conflicts:22") && tiled[0].contains("31 passes more"),
        "{tiled:?}"
    );
    let padded = of("padded").concat();
    assert!(
        !padded.contains("coalescing") && !padded.contains("bank-conflicts"),
        "{padded}"
    );
}

#[test]
fn the_divergent_reduce_is_shown_its_branch() {
    let advice = advice("reduce --case 2000000 --solution divergent");
    assert!(
        advice.iter().any(|it| it.starts_with("divergence:16")),
        "{advice:?}"
    );
}

#[test]
fn the_per_pixel_renderer_is_shown_its_loop_and_not_blamed_for_broadcasts() {
    let advice = advice("render --case rand10k@128 --solution per-pixel");
    assert!(
        advice.iter().any(|it| it.starts_with("work:19")),
        "{advice:?}"
    );
    assert!(!advice.concat().contains("coalescing"), "{advice:?}");
}

#[test]
fn the_reference_scan_is_told_of_its_many_launches() {
    let advice = advice("scan/scan --case 65536 --solution reference");
    assert!(
        advice[0].contains("The run makes 32 launches"),
        "{advice:?}"
    );
}

#[test]
fn bytes_that_lie_side_by_side_are_narrow_and_not_scattered() {
    let advice = advice("grayscale --case 2048x2048 --solution reference").concat();
    assert!(
        advice.contains("narrow:17") && !advice.contains("coalescing"),
        "{advice}"
    );
}

#[test]
fn a_planted_cost_is_named() {
    let launched_with = |statements: &str| {
        format!(
            "{}void saxpyCuda(int n, float alpha, float* x, float* y, float* result) {{
                float* at;
                size_t bytes = n * sizeof(float);
                cudaMalloc(&at, 3 * bytes);
                cudaMemcpy(at, x, bytes, cudaMemcpyHostToDevice);
                cudaMemcpy(at + n, y, bytes, cudaMemcpyHostToDevice);
                int block = 256;
                {statements}
                saxpy<<<n / block + 1, block>>>(n, alpha, at, at + n, at + 2 * n);
                cudaMemcpy(result, at + 2 * n, bytes, cudaMemcpyDeviceToHost);
                cudaFree(at);
            }}",
            saxpy(RIGHT)
        )
    };
    let after = |statements: &str| saxpy(&format!("{statements} {RIGHT}"));
    let reread =
        "for (int k = 0; k < min(n, 9000); k++) if (((volatile float*)x)[k] == 1e9f) return;";
    for (kind, file) in [
        ("atomics", after("static __device__ float total; atomicAdd(&total, 1.f);")),
        ("local-memory", after("volatile float own[64]; for (int k = 0; k < 64; k++) own[(k + i) % 64] = k;")),
        ("slow-arithmetic", after("double d = i; for (int k = 0; k < 100; k++) d = d * 0.5 + alpha; if (d == 1e9) return;")),
        ("occupancy", after("__shared__ volatile float big[12000]; big[threadIdx.x] = 0;
                             for (int k = 0; k < 8 && i < n; k++) if (((volatile float*)x)[i] == 1e9f) return;")),
        ("imbalance", after(&format!("if (i == 0) {reread}"))),
        ("block-size", launched_with("block = 8;")),
        ("copies", launched_with("for (int k = 0; k < 9; k++) cudaMemset(at + 2 * n, 0, bytes);")),
    ] {
        let desk = Desk::new();
        desk.write("kernels/saxpy/saxpy.cu", file);
        let advice = profile(&desk, "saxpy --case 500000")["advice"].take();
        let mut pieces = advice.as_array().unwrap().iter();
        assert!(pieces.any(|it| it["kind"] == kind), "no {kind} in {advice}");
    }
}

#[test]
fn a_students_own_launches_are_profiled() {
    let desk = Desk::new();
    let source = "
        __global__ void alone(int* in, int n, int* out) { // HOSTILE
            for (int i = 0, sum = 0; i < n; i++) { int x = in[i]; out[i] = sum; sum += x; }
        }
        void exclusive_scan(int* input, int N, int* result) { alone<<<1, 1>>>(input, N, result); }";
    desk.write("kernels/scan/scan.cu", source.replace("HOSTILE", HOSTILE));
    let profile = profile(&desk, "scan/scan --case 20000 --html out.html");
    let kernel = profile["kernels"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == "alone")
        .unwrap();
    assert!(
        kernel["launches"] == 1 && kernel["threads"] == 1 && kernel["registers"].is_u64(),
        "{kernel}"
    );
    assert_eq!(profile["estimated"], true);
    require_inert(
        &desk.read("out.html"),
        &[
            "has a grid of 1,",
            "(estimated)",
            "--heat:1.00",
            "&lt;script&gt;",
        ],
    );
}

#[test]
fn what_cannot_run_is_explained() {
    let desk = Desk::new();
    desk.run("profile").expect(2, &["<NAME>"]);
    desk.run("profile saxpy --case lots")
        .expect(2, &["no case `lots`"]);
    desk.run("profile saxpy")
        .expect(1, &["not started; there is no profile"]);
    for (body, said) in [
        ("while (*(volatile float*)x != -7) {}", "timeout"),
        ("__trap();", "error["),
        ("?", "compile error"),
    ] {
        desk.write("kernels/saxpy/saxpy.cu", saxpy(&format!("{body} {RIGHT}")));
        desk.run("profile saxpy --case 1000")
            .expect(1, &[said, "there is no profile"]);
    }
}

/// The card's way of timing, on a device whose events all read zero.
#[test]
fn every_launch_is_put_down_to_its_kernel() {
    let (scan, device): (&dyn Exercise, _) = (&scan::Scan, Device::simulator(Simulation::FAST));
    let launches = |solution| {
        let timed = scan
            .break_down(&device, &scan.entry(solution).unwrap(), "1024", 0)
            .unwrap();
        timed
            .kernels
            .into_iter()
            .map(|it| (it.name, it.launches))
            .collect::<Vec<_>>()
    };
    assert!(launches("reference").contains(&("downsweep".to_owned(), 10)));
    assert!(!launches("block-recursive").is_empty());
}
