//! Times whole programs on the simulator: building and starting one, and the calls that it makes.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Instant, SystemTime};

const HELLO: &str = include_str!("../../tests/programs/hello.cu");
const RUNS: usize = 5;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let run = |file| gpulab(folder, &["run", "--device", "sim", file]);
    let save_anew = || {
        let mark = format!("const char* mark = \"{:?}\";", SystemTime::now());
        fs::write(folder.join("hello.cu"), format!("{HELLO}{mark}\n")).unwrap();
    };

    show("hello, not built yet", || {
        save_anew();
        run("hello.cu")
    });
    show("hello, built before", || run("hello.cu"));
    // Under `exec`, this variable names NVIDIA's nvcc itself.
    let plain = r#""$GPULAB_NVCC" -arch=sm_90 -c hello.cu"#;
    show("nvcc -c alone", || {
        gpulab(folder, &["exec", "sh", "-c", plain])
    });

    fs::write(folder.join("calls.cu"), include_str!("calls.cu")).unwrap();
    print!("{}", run("calls.cu"));
}

/// Gives what it printed.
fn gpulab(folder: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gpulab"));
    let output = command
        .args(arguments)
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn show(job: &str, work: impl Fn() -> String) {
    let time = |_| {
        let start = Instant::now();
        work();
        start.elapsed()
    };
    let mut times: Vec<_> = (0..RUNS).map(time).collect();
    times.sort();
    println!("{job:28}{:7.3} s", times[RUNS / 2].as_secs_f64());
}
