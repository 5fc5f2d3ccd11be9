//! `--trace` and `--why`.

use std::collections::HashMap;

use serde_json::Value;

use crate::desk::{Desk, RIGHT, Ran, reference, saxpy};

const SUMS: &str = r"
__global__ void k(const float* in, float* out) {
    extern __shared__ float sums[];
    int t = threadIdx.x;
    float mine = in[t];
    for (int by = 1; by < 4; by *= 2) mine += __shfl_down_sync(~0u, mine, by);
    if (t % 32 == 0) sums[t / 32] = mine;
    if (t == 1) sums[2] = 1.5f;
    __syncthreads();
    if (t == 0) out[0] = sums[1] + sums[2];
    if (t < 8) atomicAdd(&out[1], in[t]);
}";

/// Runs the kernel `k`, on one block.
fn run(desk: &Desk, source: &str, words: &str) -> Ran {
    desk.write("mine.cu", source);
    desk.run(&format!("run mine.cu k {words} --grid 1"))
}

/// What a page's script is given.
fn data(page: &str) -> Value {
    let (_, rest) = page.split_once("data-trace=\"").unwrap();
    let escapes = [
        ("&quot;", "\""),
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&amp;", "&"),
    ];
    let text = rest.split('"').next().unwrap().to_owned();
    serde_json::from_str(
        &escapes
            .iter()
            .fold(text, |text, (from, to)| text.replace(from, to)),
    )
    .unwrap()
}

/// Runs the command that the last diagnostic with such flags ends with.
fn follow_lead(desk: &Desk, ran: &Ran, flag: &str) -> Ran {
    let both = format!("{}{}", ran.stdout, ran.stderr);
    let mut leads = both
        .lines()
        .filter_map(|it| it.split_once("look inside: gpulab "));
    let (_, words) = leads.rfind(|(_, it)| it.contains(flag)).unwrap();
    desk.run(&words.replace('\'', ""))
}

/// At each `SHOW`, the variable has by the trace the value that it prints.
pub(crate) fn assert_traces_agree_with_printf(compiler: &str) {
    let desk = Desk::new();
    let words =
        format!("i32:32:random i32:20 --block 32 --compiler {compiler} --trace 0:0 --html t.html");
    let ran = run(&desk, include_str!("inside.cu"), &words);
    ran.expect(0, &["no findings"]);
    let printed = ran.stdout.lines().take_while(|it| !it.is_empty());
    let mut printed = printed
        .map(|it| it.split(' ').collect::<Vec<_>>())
        .peekable();

    let (mut variables, mut compared) = (HashMap::new(), 0);
    let trace = data(&desk.read("t.html"));
    for step in trace["warps"][0]["steps"].as_array().unwrap() {
        let effects = step["effects"].as_array().unwrap().iter();
        for set in effects.filter(|it| it["kind"] == "set") {
            for (rank, lane) in set["lanes"].as_array().unwrap().iter().enumerate() {
                let text = |list: &str| set[list][rank].as_str().unwrap();
                variables.insert((text("names"), lane.to_string()), text("values"));
            }
        }
        let is_here = |words: &Vec<&str>| step["line"] == format!("mine.cu:{}", words[0]);
        while let Some(words) = printed.next_if(is_here) {
            let traced = variables[&(words[2], words[1].to_owned())];
            assert_eq!(traced.parse::<f64>(), words[3].parse(), "{words:?}");
            compared += 1;
        }
    }
    assert_eq!((printed.next(), compared), (None, 672));
}

#[test]
fn traced_values_are_those_that_printf_gives() {
    assert_traces_agree_with_printf("nvrtc");
}

#[test]
fn a_trace_shows_lanes_loops_and_memory() {
    run(
        &Desk::new(),
        SUMS,
        "f32:64:iota f32:4:zeros --block 64 --shared 12 --trace 0:1",
    )
    .expect(
        0,
        &[
            "Warp 0, in which thread 1 of block 0 is lane 1",
            "load in[0…31] = 0.0…31.0    [lane 1: in[1] = 1.0]",
            "+ round 2 of 2",
            "shuffle from lanes 2…31, 30, 31",
            "sums[2] = 1.5f;    [only lane 1]",
            "store sums[2] = 1.5",
            "atomicAdd out[1] with 0.0…7.0",
        ],
    );
}

#[test]
fn a_value_is_followed_through_shared_memory_and_shuffles_to_the_inputs() {
    let desk = Desk::new();
    let why = |element| {
        run(
            &desk,
            SUMS,
            &format!("f32:64:iota f32:4:zeros --block 64 --shared 12 --why {element}"),
        )
    };
    why("out[0]").expect(
        0,
        &[
            "1. out[0] = 135.5, stored by thread 0 of block 0 in launch 1 (k)",
            "sums[1] = 134.0, stored by thread 32 of block 0",
            "mine = 69.0 in thread 34",
            "in[35] = 35.0 (from the host)",
        ],
    );
    why("out[1]").expect(
        0,
        &[
            "out[1] = 28.0, updated by thread 7",
            "the last of 8 atomics",
            "the earlier out[1] (from the host)",
        ],
    );
    why("out[3]").expect(
        0,
        &[
            "no kernel's work: out[3] = 0.0 (from the host)",
            "is out[1]. To watch its thread: --trace 0:7",
        ],
    );
}

#[test]
fn a_helpers_index_is_not_taken_for_the_callers() {
    let source = "
        __device__ int at(const int* in, int i) { return in[i]; }
        __global__ void k(const int* in, int* out) {
            int i = threadIdx.x;
            out[i] = at(in, i + 7);
        }";
    let words = "i32:16:iota i32:4:zeros --block 4 --why out[2]";
    run(&Desk::new(), source, words).expect(0, &["where k's i = 2, at's i = 9"]);
}

#[test]
fn recursion_and_overruns_do_not_mislead() {
    let source = r"
__device__ int sum(const int* in, int n) {
    if (n == 0) return 0;
    int last = in[n - 1];
    int rest = sum(in, n - 1);
    return last + rest;
}
__global__ void k(const int* in, int* out) { out[0] = sum(in, 4); }";
    run(
        &Desk::new(),
        source,
        "i32:3:iota i32:1:zeros --block 1 --why out[0] --trace 0:0",
    )
    .expect(
        1,
        &[
            "load in[3] = refused",
            "rest = 3 (see",
            "last = 2 (see",
            "in[3] = 0 (OUT OF BOUNDS)",
        ],
    );
}

#[test]
fn a_wrong_output_leads_back_through_earlier_launches() {
    let desk = Desk::new();
    desk.write(
        "kernels/scan/scan.cu",
        reference("scan/scan").replace("] += data[left]", "] -= data[left]"),
    );
    let ran = desk.run("check scan/scan --case n33 --seed 1");
    follow_lead(&desk, &ran, "--why").expect(
        1,
        &[
            "Inside scan, case n33",
            "(downsweep)",
            "(upsweep)",
            "-= data[left];",
            "(from the host)",
        ],
    );
}

#[test]
fn a_race_leads_to_a_page_with_both_warps() {
    let desk = Desk::new();
    desk.write(
        "kernels/patterns/reduce.cu",
        reference("patterns/reduce").replacen("__syncthreads();", "", 1),
    );
    let ran = desk.run("check reduce --case n257 --seed 1");
    follow_lead(&desk, &ran, "--trace").expect(1, &["Page: race.html"]);
    let trace = data(&desk.read("race.html"));
    let warps = trace["warps"].as_array().unwrap();
    let is_marked = |warp: &Value| {
        warp["steps"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["findings"][0].is_string())
    };
    assert!(warps.len() == 2 && warps.iter().all(is_marked));
}

#[test]
#[cfg(target_os = "linux")]
fn a_whole_program_is_followed_through_its_copies() {
    let desk = Desk::new();
    desk.write(
        "mine.cu",
        r"
__global__ void shift(const int* in, int* out, int n) { if (threadIdx.x < n) out[threadIdx.x] = in[threadIdx.x + 1] + 1; }
int main(int argc, char**) {
    int *first, *second, ones[4] = {1, 2, 3, 4};
    cudaMalloc(&first, sizeof ones);
    cudaMalloc(&second, sizeof ones);
    cudaMemcpy(first, ones, sizeof ones, cudaMemcpyHostToDevice);
    shift<<<1, 32>>>(first, second, 3);
    cudaMemcpy(first, second, 12, cudaMemcpyDeviceToDevice);
    shift<<<1, 32>>>(first, second, 2 + argc);
    cudaFree(first);
    return cudaFree(second);
}",
    );
    desk.run("run mine.cu --why second[0]").expect(
        0,
        &[
            "second[0] = 5",
            "first[1] = 4, copied within",
            "first[2] = 3 (from the host)",
        ],
    );
    let ran = desk.run("run mine.cu -- overrun");
    follow_lead(&desk, &ran, "--trace 0:3 --launch 2 -- overrun").expect(
        1,
        &[
            "Launch 2: shift",
            "n = 4",
            "1 to 2 are shift",
            "first[4] = refused",
        ],
    );
}

#[test]
fn a_host_array_is_followed_through_a_pointer_in_constant_memory() {
    let desk = Desk::new();
    desk.write(
        "kernels/saxpy/saxpy.cu",
        r"
struct Settings { float* sums; };
__constant__ Settings settings;
__global__ void fill() { settings.sums[threadIdx.x] = 1.5f; }
void saxpyCuda(int N, float, float*, float*, float* result) {
    Settings own;
    cudaMalloc(&own.sums, N * sizeof(float));
    cudaMemcpyToSymbol(settings, &own, sizeof own);
    fill<<<1, N>>>();
    cudaMemcpy(result, own.sums, N * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(own.sums);
}",
    );
    let ran = desk.run("check saxpy --case n2");
    follow_lead(&desk, &ran, "--why").expect(
        1,
        &[
            "The host wrote result[0]",
            "sums[0] = 1.5, stored by thread 0",
        ],
    );
}

#[test]
fn a_long_loop_is_folded_and_an_endless_one_is_cut() {
    let desk = Desk::new();
    let source = "__global__ void k(unsigned* out, unsigned n) {\nunsigned sum = 0;\nfor (unsigned i = 0; i != n; i += 2)\nsum += i;\n*out = sum;\n}";
    let ran = run(
        &desk,
        source,
        "u32:1:zeros u32:2000 --block 1 --trace 0:0 --why out[0]",
    );
    ran.expect(
        0,
        &[
            "round 1000 of 1000",
            "are left out",
            "store out[0] = 999000",
            "over 1,000 rounds",
            "… 993 more …",
        ],
    );
    let endless = run(
        &desk,
        source,
        "u32:1:zeros u32:1 --block 1 --budget 2000000 --trace 0:0",
    );
    endless.expect(1, &["goes on for longer than a trace can follow"]);
    assert!(
        [ran, endless]
            .iter()
            .all(|it| it.stdout.lines().count() < 300)
    );
}

#[test]
fn a_question_with_no_answer_says_what_there_is() {
    let desk = Desk::with_saxpy(RIGHT);
    for (flags, reason) in [
        ("--trace 7", "such as 0:37"),
        ("--trace 9:0", "no such block; choose from 0 to 0"),
        ("--trace 0:0,1", "no such thread"),
        ("--trace 0:0 --launch 2", "a number from 1 to 1"),
        ("--why resul[0]", "did you mean `result`?"),
        ("--why result[2]", "the length of `result` is 2"),
        ("--why result[-1]", "such as 'out[5]'"),
        ("--why result[0,1]", "one number"),
        ("--trace 0:0 --launch 0", "counted from 1"),
        ("--html page.html", "--trace"),
    ] {
        desk.run(&format!("check saxpy --case n2 {flags}"))
            .expect(2, &[reason]);
    }
}

#[test]
fn the_source_stays_text_on_the_page() {
    let desk = Desk::new();
    desk.write(
        "kernels/saxpy/saxpy.cu",
        saxpy(&format!("{RIGHT} // \"></div><script>alert(1)</script>")),
    );
    desk.run("check saxpy --case n2 --trace 0:0 --why result[1] --html t.html")
        .expect(0, &["Page: t.html"]);
    let page = desk.read("t.html");
    assert!(page.contains("&lt;script&gt;alert") && page.matches("<script").count() == 1);
}

#[test]
fn a_lead_keeps_a_kernel_that_is_called_gpu() {
    let desk = Desk::new();
    desk.write(
        "mine.cu",
        "__global__ void gpu(int* out) { out[threadIdx.x] = 1; }",
    );
    let ran = desk.run("run mine.cu gpu i32:4:zeros --grid 1 --block 5");
    follow_lead(&desk, &ran, "--trace").expect(1, &["Launch 1: gpu<<<"]);
}
