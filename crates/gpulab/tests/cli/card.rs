//! What only a card can show: `cargo test --release -p gpulab --test cli -- --ignored --test-threads 1 card::`.

use serde_json::Value;

use crate::desk::{Desk, RIGHT, Ran, saxpy};
use crate::native::{FILE, LAUNCH, vector_add};

/// Grades saxpy at two sizes. Both are beyond any case that the simulator sees.
fn grade(source: &str, flags: &str) -> Vec<Value> {
    let desk = Desk::new();
    desk.write("kernels/saxpy/saxpy.cu", source);
    desk.write(
        "course.toml",
        "[[problem]]\nname = 'saxpy'\ncases = [4_000_001, 2_000_000]\n",
    );
    let ran = Ran::of(&mut desk.command(&format!("grade --device gpu --json{flags}")));
    println!("{}", ran.stderr);
    ran.json()["rows"].as_array().unwrap().clone()
}

fn at_the_larger_size(fault: &str) -> String {
    saxpy(&format!(
        "if (n == 4000001 && i == 0) {{ {fault} }} {RIGHT}"
    ))
}

#[test]
#[ignore = "needs a card"]
fn an_illegal_address_fails_its_row_alone() {
    let rows = grade(&at_the_larger_size("*(volatile int*)8 = 1;"), "");
    assert_eq!(
        [&rows[0]["status"], &rows[1]["status"]],
        ["crashed", "correct"]
    );
    assert!(
        rows[0]["message"]
            .as_str()
            .unwrap()
            .contains("illegal address")
    );
}

#[test]
#[ignore = "needs a card"]
fn a_long_kernel_is_stopped_and_fails_its_row_alone() {
    let ten_seconds = "for (long long start = clock64(); clock64() - start < 20000000000LL;) {}";
    let rows = grade(&at_the_larger_size(ten_seconds), " --time-limit 3");
    assert_eq!(
        [&rows[0]["status"], &rows[1]["status"]],
        ["timeout", "correct"]
    );
}

#[test]
#[ignore = "needs a card"]
fn a_flood_of_printf_fails_its_row_alone() {
    let rows = grade(
        &at_the_larger_size("for (int k = 0; k < 3000; k++) printf(\"%60d\\n\", k);"),
        "",
    );
    assert_eq!(
        [&rows[0]["status"], &rows[1]["status"]],
        ["crashed", "correct"]
    );
}

#[test]
#[ignore = "needs a card"]
fn a_write_past_the_end_is_seen_in_the_guard_band() {
    let rows = grade(&at_the_larger_size("result[n] = 1;"), "");
    assert!(
        rows[0]["message"]
            .as_str()
            .unwrap()
            .contains("past the end of `result`")
    );
    assert!(rows[1]["score"].as_f64().unwrap() <= 2.5);
}

/// The kernel waits for 20 million cycles, and no card's clock reaches 4 GHz.
#[test]
#[ignore = "needs a card"]
fn work_left_on_a_side_stream_is_right_and_is_timed_in_full() {
    let desk = Desk::new();
    let source = "
        __global__ void late(const int* input, int n, int* result) {
            for (long long start = clock64(); n == 100000 && clock64() - start < 20000000;) {}
            unsigned sum = 0;
            for (int i = 0; i < n; i++) { result[i] = sum; sum += input[i]; }
        }
        void exclusive_scan(int* input, int N, int* result) {
            cudaStream_t side;
            cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
            late<<<1, 1, 0, side>>>(input, N, result);
        }";
    desk.write("kernels/scan/scan.cu", source);
    desk.write(
        "course.toml",
        "[[problem]]\nname = 'scan'\ncases = [100_000]\n",
    );
    let row = &Ran::of(&mut desk.command("grade --device gpu --json")).json()["rows"][0];
    assert_eq!(row["status"], "correct");
    assert!(row["ms"].as_f64().unwrap() > 5.0, "{row}");
}

#[test]
#[ignore = "needs a card"]
fn a_native_function_has_managed_and_pinned_memory() {
    let desk = Desk::new();
    let course = "[[problem]]\nname = 'vector_add'\ncases = [10_000_000]\n";
    desk.write("course.toml", course);
    let ms = |source: &str| {
        desk.write(FILE, source);
        let row = Ran::of(&mut desk.command("grade --device gpu --json")).json()["rows"][0].take();
        println!("{row}");
        assert!(
            row["status"] == "correct" && row["message"].is_null(),
            "{row}"
        );
        row["ms"].as_f64().unwrap()
    };
    ms(include_str!("../native/managed.cu"));

    let there_and_back = format!(
        "{LAUNCH} float* pinned; cudaMallocHost(&pinned, 4 * n);
        cudaMemcpy(pinned, c, 4 * n, cudaMemcpyDeviceToHost);
        cudaMemcpy(c, pinned, 4 * n, cudaMemcpyHostToDevice); cudaFreeHost(pinned);"
    );
    let [interpreted, native] = ["", "#include <vector>\nstd::vector<int> unused;"]
        .map(|head| ms(&vector_add(head, &there_and_back)));
    assert!(native < 1.5 * interpreted, "{native} against {interpreted}");
}
