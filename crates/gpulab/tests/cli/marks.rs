//! With no card, the mark is the one that a card would give.

use serde_json::Value;

use crate::desk::{Desk, RIGHT, saxpy};

/// A course whose scored cases are past every small one, and yet quick.
fn desk(body: &str) -> Desk {
    let desk = Desk::with_saxpy(body);
    let course = "[[problem]]\nname = 'saxpy'\ncases = [1_100_000, 4_000_000, 2_000_000]\n";
    desk.write("course.toml", course);
    desk
}

fn scores(desk: &Desk) -> Vec<f64> {
    let report = desk.run("grade --json").json();
    let rows = &report["rows"].as_array().unwrap()[..3];
    rows.iter()
        .map(|row| row["score"].as_f64().unwrap())
        .collect()
}

/// A reduce whose host function makes this launch of `total`, before which stands `kernel`.
fn reduce(kernel: &str, launch: &str) -> Desk {
    let desk = Desk::new();
    let host = format!(
        "void launch_reduce(const int* in, int* sum, int n) {{
            cudaMemset(sum, 0, sizeof(int));
            total<<<{launch}>>>(in, sum, n);
        }}"
    );
    desk.write("kernels/patterns/reduce.cu", format!("{kernel}\n{host}"));
    desk
}

#[test]
fn a_fault_of_size_costs_the_rows_that_it_reaches() {
    let capped = desk(&format!("if (blockIdx.x < 6000) {RIGHT}"));
    assert_eq!(scores(&capped), [5.0, 0.0, 0.0]);
    capped
        .run("check --case 2000000")
        .expect(1, &["result[1536000]"]);
}

#[test]
fn an_overrun_that_would_bring_a_card_down_costs_its_row() {
    let desk = desk("");
    let body = "if (i < n) { kept[i] = alpha * x[i]; result[i] = kept[i] + y[i]; }";
    let source = format!("__device__ float kept[2100000];\n{}", saxpy(body));
    desk.write("kernels/saxpy/saxpy.cu", source);
    let scores = scores(&desk);
    assert!(scores[1] == 0.0 && scores[2] > 0.0, "{scores:?}");
}

#[test]
fn a_fault_in_a_run_behind_an_estimate_counts() {
    // The smallest input for 4,000,000 is a 256th of it.
    let desk = desk(&format!("assert(n != 15625); {RIGHT}"));
    assert_eq!(scores(&desk), [2.5; 3]);
    desk.run("grade")
        .expect(0, &["case 4000000/256", "again: gpulab grade saxpy"]);
}

#[test]
fn a_renderer_that_is_idle_only_where_it_is_timed_gets_nothing() {
    let desk = Desk::new();
    let idle = "__shared__ int list[THREADS]; if (scene.width == 300) return;";
    let source =
        crate::desk::reference("render/render").replace("__shared__ int list[THREADS];", idle);
    desk.write("kernels/render/render.cu", source);
    desk.write(
        "course.toml",
        "[[problem]]\nname = 'render'\ncases = ['rgb@300']",
    );
    desk.run("grade")
        .expect(0, &["error[output]", "Overall: 0/9"]);
}

#[test]
fn a_launch_that_only_a_whole_scene_spoils_costs_that_scene() {
    let desk = Desk::new();
    let launch = "void render_circles(Scene scene, float4* image) {
        dim3 tiles((scene.width + TILE - 1) / TILE, (scene.height + TILE - 1) / TILE);
        clear<<<tiles, dim3(TILE, TILE)>>>(scene, image);
        render<<<tiles, dim3(TILE, TILE), scene.circles / 4>>>(scene, image);
    }";
    let source = crate::desk::reference("render/render") + launch;
    desk.write("kernels/render/render.cu", source);
    desk.write(
        "course.toml",
        "[[problem]]\nname = 'render'\ncases = ['rand1M']",
    );
    desk.run("grade")
        .expect(0, &["error[launch]", "case rand1M,", "Overall: 0/9"]);
}

#[test]
fn too_little_memory_runs_a_smaller_size_and_says_so() {
    Desk::with_saxpy(RIGHT).run("grade saxpy").expect(
        0,
        &["run at 1/64 of its size, to fit in 256", "Overall: ~5/5"],
    );
}

#[test]
fn a_right_solution_past_the_simulators_limits_is_spared_with_a_note() {
    let kernel = "__global__ void total(const int* in, int* sum, int n) {
        if (blockIdx.x < n && threadIdx.x == 0) atomicAdd(sum, in[blockIdx.x]);
    }";
    let desk = reduce(kernel, "n + 1, n > 4000000 ? 1024 : 1");
    desk.write(
        "course.toml",
        "[[problem]]\nname = 'reduce'\ncases = [4_200_000]",
    );
    let ran = desk.run("grade");
    ran.expect(0, &["spared the run at full size", "Overall: ~"]);
    assert!(!ran.stdout.contains("error"), "{}", ran.stdout);
}

#[test]
fn a_batch_marks_at_full_size_and_leaves_no_mark_blank() {
    let desk = Desk::new();
    let course = "count_estimates = true\n[[problem]]\nname = 'saxpy'\ncases = [2_000_000]";
    desk.write("course.toml", course);
    desk.write(
        "in/ann/saxpy.cu",
        saxpy(&format!("if (i < 1500000) {RIGHT}")),
    );
    // Right, but too wasteful for the simulator at the size from which an estimate starts.
    let launch = "void saxpyCuda(int N, float alpha, float* x, float* y, float* result) {
        float* d;
        size_t bytes = N * sizeof(float);
        cudaMalloc(&d, N == 7813 ? 3ul << 30 : 3 * bytes);
        cudaMemcpy(d, x, bytes, cudaMemcpyHostToDevice);
        cudaMemcpy(d + N, y, bytes, cudaMemcpyHostToDevice);
        saxpy<<<N / 256 + 1, 256>>>(N, alpha, d, d + N, d + 2 * N);
        cudaMemcpy(result, d + 2 * N, bytes, cudaMemcpyDeviceToHost);
        cudaFree(d);
    }";
    desk.write("in/bo/saxpy.cu", saxpy(RIGHT) + launch);
    let ran = desk.run("batch in --json");
    let students = ran.expect(1, &[]).json()["students"].take();
    assert_eq!(students[0]["report"]["score"], 0.0);
    assert_eq!(students[1]["report"], Value::Null);
}

#[test]
fn a_block_with_too_many_registers_is_refused() {
    let hungry = "__global__ void total(const int* in, int* sum, int n) {
        int kept[100];
        #pragma unroll
        for (int k = 0; k < 100; k++) kept[k] = ((volatile const int*)in)[k];
        #pragma unroll
        for (int k = 0; k < 100; k++) *(volatile int*)sum = kept[k];
    }";
    let run = |launch| reduce(hungry, launch).run("check reduce --case n1000");
    run("1, 1024").expect(
        1,
        &["error[launch]", "registers each are more than an SM has"],
    );
    assert!(!run("1, 256").stdout.contains("error[launch]"));
}

#[test]
fn a_spin_barrier_holds_only_as_many_blocks_as_the_card_does() {
    // Shared memory limits an H100 to 5 of these blocks on each of its 132 SMs.
    let waiting = "__device__ int arrived;
    __global__ void total(const int* in, int* sum, int n) {
        atomicAdd(&arrived, 1);
        while (atomicAdd(&arrived, 0) < gridDim.x) {}
        if (blockIdx.x < n) atomicAdd(sum, in[blockIdx.x]);
    }";
    let run = |launch| reduce(waiting, launch).run("check reduce --case n33");
    run("660, 1, 40000").expect(0, &[]);
    run("661, 1, 40000").expect(1, &["the 660 blocks that fit on the card all wait"]);
}

#[test]
fn waiting_blocks_hold_a_bounded_amount_of_local_memory() {
    let body = "float kept[100000]; kept[i] = alpha; while (*(volatile const float*)x < 100) {}";
    let desk = Desk::with_saxpy(body);
    desk.write("course.toml", "");
    desk.run("check saxpy --case n4096")
        .expect(1, &["error[timeout]", "of local memory"]);
}

#[test]
fn a_compiler_that_runs_away_is_stopped() {
    let desk = Desk::new();
    let doubling = "template <class T> struct Left {};
    template <class T> struct Right {};
    template <int N, class T> struct Tree {
        static const long size = Tree<N - 1, Left<T>>::size + Tree<N - 1, Right<T>>::size;
    };
    template <class T> struct Tree<0, T> { static const long size = 1; };
    __global__ void k(long* out) { *out = Tree<40, int>::size; }";
    desk.write("tree.cu", doubling);
    desk.run("run tree.cu k --grid 1 --block 1 i64:1:zeros")
        .expect(2, &["the compiler ran out of time or memory"]);
}
