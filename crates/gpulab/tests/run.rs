//! `gpulab run`, as a user meets it.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

const KERNELS: &str = r#"
extern "C" __global__ void scale(float* data, float factor, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) data[i] *= factor;
}
__global__ void reverse(int* data) {
    extern __shared__ int staged[];
    staged[threadIdx.x] = data[threadIdx.x];
    data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}
__global__ void copy(const float* from, float* to) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void forever(unsigned long long* count) { for (;;) atomicAdd(count, 1); }
struct View { char scale; float* data; struct { short first; double step; } ramp; int n; };
__global__ void ramp(View view) {
    if (threadIdx.x < view.n) view.data[threadIdx.x] += view.scale * (view.ramp.first + threadIdx.x * view.ramp.step);
}
__global__ void gather(float* to, const float* from) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[i * 32];
}
namespace demo {
template <class T, unsigned N = 4>
__global__ void times(T* out, T value) { out[threadIdx.x] = value * N; }
static __global__ void greet(int n) { printf("hello %d\n", n); }
}
"#;

/// NVRTC can read neither its headers nor its `main`.
const PROGRAM: &str = r#"#include <iostream>
#include <vector>
template <class T> __global__ void twice(T* data) {
    data[threadIdx.x] *= 2;
}
int main() { std::cout << std::vector<int>(3).size(); }
"#;

struct Ran {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Ran {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr))
    }
}

fn run(arguments: &str) -> Ran {
    run_on(KERNELS, arguments)
}

fn run_on(code: &str, arguments: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mine.cu"), code).unwrap();
    fs::write(folder.path().join("saved.csv"), "\u{feff}1.5,-2\r\n3e2\r\n").unwrap();
    fs::create_dir(folder.path().join("common")).unwrap();
    fs::write(folder.path().join("common/base.h"), "#define BASE 30").unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_gpulab"))
        .current_dir(&folder)
        .args(["run", "--device", "sim", "mine.cu"])
        .args(arguments.split(' '))
        .output()
        .unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran {
        code: output.status.code().unwrap(),
        stdout,
        stderr,
    }
}

#[test]
fn print_writes_the_buffer_and_nothing_else() {
    for (arguments, expected) in [
        ("scale f32:3:iota f32:2.5 i32:3", "0.0\n2.5\n5.0\n"),
        (
            "scale f32:3:ones f32:2 i32:2 --no-checks",
            "2.0\n2.0\n1.0\n",
        ),
        ("scale f32:3:@saved.csv f32:-1 i32:3", "-1.5\n2.0\n-300.0\n"),
        ("demo::times<short> i16:3:uninit i16:-7", "-28\n-28\n-28\n"),
        (
            "demo::times<double,2> f64:3:uninit f64:0.25",
            "0.5\n0.5\n0.5\n",
        ),
    ] {
        let ran = run(&format!("{arguments} --grid 1 --block 3 --print 0"));
        assert_eq!(
            (ran.code, ran.stdout.as_str()),
            (0, expected),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn random_buffers_follow_the_seed() {
    let values = |flags| {
        run(&format!(
            "copy f32:4:random f32:4:random --grid 1 --block 2 {flags}"
        ))
        .stdout
    };
    let first = values("--print 0");
    assert_eq!(first, values("--print 0 --no-checks"));
    assert_ne!(first, values("--print 0 --seed 1"));
    let copied = values("--print 1");
    let equal: Vec<_> = first
        .lines()
        .zip(copied.lines())
        .map(|(a, b)| a == b)
        .collect();
    assert_eq!(equal, [true, true, false, false]);
}

#[test]
fn counters_come_in_total_and_by_line() {
    let arguments = "scale f32:40:ones f32:2 i32:40 --grid 1 --block 64";
    let report = run(&format!("{arguments} --json")).json();
    assert_eq!(report["findings"], json!([]));
    assert_eq!(report["counters"]["global_load_sectors"], 5);
    assert_eq!(report["counters"]["divergent_branches"], 1);
    let mut lines = report["lines"].as_array().unwrap().iter();
    assert_eq!(
        lines
            .find(|it| it["counters"]["global_store_requests"] == 2)
            .unwrap()["line"],
        4
    );

    let table = run(arguments).stdout;
    assert!(
        table.contains("if (i < n) data[i] *= factor;") && table.contains("Total"),
        "{table}"
    );
    assert_eq!(
        run(&format!("{arguments} --json --no-checks")).json()["counters"],
        json!({})
    );
}

#[test]
fn an_error_finding_gives_its_line_and_exit_code_1() {
    for (arguments, kind, lines, name) in [
        (
            "scale f32:63:ones f32:2 i32:64",
            "out-of-bounds",
            4..=4,
            "data",
        ),
        (
            "scale f32:63:ones f32:2 i32:64 --no-checks",
            "out-of-bounds",
            4..=4,
            "arg0",
        ),
        ("reverse i32:64:iota --shared 256", "race", 8..=9, "staged"),
        (
            "copy f32:64:uninit f32:64:zeros",
            "uninitialized",
            11..=11,
            "from",
        ),
        ("forever u64:1:zeros --budget 10000", "timeout", 12..=12, ""),
    ] {
        let ran = run(&format!("{arguments} --grid 1 --block 64 --json"));
        let finding = &ran.json()["findings"][0];
        assert_eq!(
            (ran.code, &finding["kind"], &finding["severity"]),
            (1, &json!(kind), &json!("error"))
        );
        assert_eq!(finding["file"], "mine.cu");
        assert!(
            lines.contains(&finding["line"].as_u64().unwrap()),
            "{finding}"
        );
        assert!(
            finding["message"].as_str().unwrap().contains(name),
            "{finding}"
        );
    }
}

#[test]
fn printf_shows_once_and_stays_out_of_the_json() {
    assert_eq!(
        run("greet i32:-3 --grid 1 --block 1")
            .stdout
            .matches("hello -3")
            .count(),
        1
    );
    let ran = run("greet i32:-3 --grid 1 --block 1 --json");
    assert!(ran.json().is_object() && ran.stderr.contains("hello -3"));
}

#[test]
fn a_mistake_is_refused_with_its_fix() {
    for (arguments, expected) in [
        ("scal --grid 1", "`scale`"),
        ("times --grid 1", "name an instance"),
        ("demo::times<nothing> --grid 1", "nothing"),
        ("scale f32:8:ones --grid 1", "takes 3 arguments"),
        ("scale f32:8:ones i32:2 i32:8 --grid 1", "is a float"),
        (
            "scale f32:8:one f32:2 i32:8 --grid 1",
            "did you mean `ones`?",
        ),
        (
            "scale f32:8:ones f32:2 i32:2.5 --grid 1",
            "argument 2, `i32:2.5`",
        ),
        (
            "scale f32:8:@saved.csv f32:2 i32:8 --grid 1",
            "holds 3 numbers",
        ),
        (
            "scale f32:8:@absent f32:2 i32:8 --grid 1",
            "cannot read absent",
        ),
        (
            "scale f32:8:ones f32:2 i32:8 --grid 1 --print 1",
            "does not name a buffer",
        ),
        ("ramp {i8:2,f32:3:ones} --grid 1", "a struct of 40 bytes"),
        ("ramp {i8:2,{i16:1} --grid 1", "braces do not pair up"),
        ("scale f32:8:ones f32:2 i32:8 --grid 0", "out of range"),
        (
            "scale f32:8:ones f32:2 i32:8 --grid 1 --shared 1000000",
            "shared memory",
        ),
        (
            "scale f32:8:ones f32:2 i32:8 --grid 65535,65535",
            "limit of 1,073,741,824 threads",
        ),
        (
            "scale f32:18446744073709551615:ones f32:2 i32:8 --grid 1",
            "limit of 2.00 GiB",
        ),
    ] {
        let ran = run(&format!("{arguments} --block 8"));
        assert_eq!((ran.code, ran.stdout.as_str()), (2, ""), "{arguments}");
        assert!(ran.stderr.contains(expected), "{arguments}: {}", ran.stderr);
    }
}

#[test]
fn a_struct_is_laid_out_as_c_does_it() {
    let with = |count| {
        run(&format!(
            "ramp {{i8:2,f32:{count}:ones,{{i16:-1,f64:0.5}},i32:3}} --grid 1 --block 4 --print 0.1"
        ))
    };
    assert_eq!(with(4).stdout, "-1.0\n0.0\n1.0\n1.0\n");
    let overrun = with(2);
    assert!(
        overrun.code == 1 && overrun.stderr.contains("view.1"),
        "{}",
        overrun.stderr
    );
}

#[test]
fn a_launch_gets_an_estimate_and_advice() {
    let ran = run("gather f32:262144:uninit f32:8388608:zeros --grid 1024 --block 256 --json");
    let estimate = &ran.json()["estimate"];
    // It reads a sector for each thread, 8 MB in all, from memory that gives under 3.4 TB/s.
    assert!(
        (0.0025..0.1).contains(&estimate["ms"].as_f64().unwrap()),
        "{estimate}"
    );
    assert_eq!(estimate["advice"][0]["kind"], "coalescing");
    assert!(
        ran.stderr.contains("Estimated for the NVIDIA H100"),
        "{}",
        ran.stderr
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_kernel_runs_from_a_whole_program() {
    let arguments = "twice<int> i32:3:iota --grid 1 --print 0 --block";
    assert_eq!(
        run_on(PROGRAM, &format!("{arguments} 3")).stdout,
        "0\n2\n4\n"
    );
    let said = run_on(PROGRAM, &format!("{arguments} 4")).stderr;
    assert!(
        said.contains(" mine.cu:4") && said.contains("data[threadIdx.x] *= 2;"),
        "{said}"
    );

    let broken = run_on(
        &PROGRAM.replace("*= 2", "*= two"),
        &format!("{arguments} 3"),
    );
    assert!(
        broken.code == 2 && broken.stderr.contains("\"two\" is undefined"),
        "{}",
        broken.stderr
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_kernel_takes_include_folders_and_macros() {
    let code = "#include <base.h>\n__global__ void fill(int* out) { *out = BASE + EXTRA; }";
    let arguments = "fill i32:1:uninit --grid 1 --block 1 --print 0 -I common -D EXTRA=8";
    assert_eq!(run_on(code, arguments).stdout, "38\n");
}
