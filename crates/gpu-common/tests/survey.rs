//! What a surveyor makes of kernels whose limits are known.

use gpu_common::model::{CardProfile, Coverage, LaunchEstimate, RunEstimate, Term};
use gpu_common::{Device, Shape, Simulation, Source};

const THREADS: usize = 1 << 19;

/// Launches `body` once for each of `launches`, on an array of zeros with one element a thread.
fn survey(body: &str, launches: usize, last_launch: Coverage) -> (RunEstimate, Vec<u32>) {
    let code = format!(
        "__global__ void kernel(unsigned* data) {{
            unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
            {body}
        }}"
    );
    let card = CardProfile::h100();
    let device = Device::surveyor(&card, Simulation::FAST);
    let module = device.load(&Source::from_text("kernel.cu", &code)).unwrap();
    let data = device.upload("data", &vec![0_u32; THREADS]).unwrap();
    device.take_demands(Coverage::Whole).unwrap();
    for _ in 0..launches {
        let shape = Shape::cover(THREADS, 256);
        module
            .launcher()
            .launch("kernel", shape, &[&*data])
            .unwrap();
    }
    let demands = device.take_demands(last_launch).unwrap().demands;
    (
        RunEstimate::new(&card, demands),
        device.read(*data).unwrap(),
    )
}

fn estimate(body: &str, coverage: Coverage) -> LaunchEstimate {
    survey(body, 1, coverage).0.launches.remove(0)
}

#[test]
fn the_largest_term_names_the_bottleneck() {
    let divisions =
        "unsigned x = ~i; for (int k = 0; k < 20; k++) x = ~i / (x | 1) + k; data[i] = x;";
    let conflicts = "__shared__ volatile unsigned s[32 * 256];
                     for (int k = 0; k < 8; k++) s[32 * threadIdx.x] = k;";
    let straggler = "if (i == 0) for (int k = 0; k < 5000; k++) data[0] += data[32 * k + 1];";
    for (body, term) in [
        (divisions, Term::Issue),
        (conflicts, Term::Shared),
        ("atomicAdd(data + i % 2, 1);", Term::Atomics),
        ("data[i * 32 % 524287] = i;", Term::L2),
        (straggler, Term::LongestBlock),
        ("", Term::Launch),
    ] {
        assert_eq!(
            estimate(body, Coverage::Whole).terms.ranked()[0].0,
            term,
            "{body}"
        );
    }
}

/// As the machine code of `ptxas` 13 shows.
#[test]
fn only_integers_at_an_address_that_is_plainly_shared_are_merged() {
    let ms = |body| estimate(body, Coverage::Whole).terms.ms(Term::Atomics);
    let one_a_warp = ms("if (i % 32 == 0) atomicAdd(data, 1);");
    for (body, updates) in [
        ("atomicAdd(data, i);", 1.0),
        ("atomicMax(data + 1 + data[0] * blockIdx.x, i);", 1.0),
        ("atomicOr(data + data[i], 0);", 32.0),
        ("atomicAdd((float*)data, 1.0f);", 32.0),
        ("atomicInc(data, ~0u);", 32.0),
    ] {
        assert_eq!((ms(body) / one_a_warp).round(), updates, "{body}");
    }
}

#[test]
fn a_second_launch_finds_a_small_array_in_the_cache() {
    let (run, _) = survey("data[i]++;", 2, Coverage::Whole);
    let [first, second] = [0, 1].map(|launch| run.launches[launch].terms.ms(Term::Dram));
    assert!(first > 0.0 && second == 0.0, "{first} and {second}");
    assert_eq!(run.by_kernel()[0].launches, 2.0);
}

#[test]
fn a_sample_stands_for_the_whole_grid() {
    let uneven = "unsigned x = data[i]; for (int k = 0; k < blockIdx.x / 32; k++) x = x * x + k; data[i] = x;";
    let [whole, sampled] =
        [Coverage::Whole, Coverage::Sample].map(|coverage| estimate(uneven, coverage));
    assert_eq!(sampled.demand.blocks(), whole.demand.blocks());
    assert!(
        (sampled.ms / whole.ms - 1.0).abs() < 0.05,
        "{sampled:?} against {whole:?}"
    );
}

#[test]
fn only_the_last_launch_is_sampled() {
    let (_, data) = survey("data[i]++;", 2, Coverage::Sample);
    assert_eq!((data.iter().min(), data.iter().max()), (Some(&1), Some(&2)));
}

#[test]
fn blocks_that_share_a_counter_all_run_once() {
    let (_, data) = survey(
        "if (threadIdx.x == 0) data[1 + atomicAdd(data, 1)] = 1;",
        1,
        Coverage::Sample,
    );
    assert_eq!(data[0] as usize, THREADS / 256);
}

#[test]
fn a_short_body_costs_as_much_when_it_is_skipped() {
    let issue = |limit: u32, steps: u32| {
        let body = format!(
            "volatile unsigned* mine = data + i;
             if (*mine >= {limit} + blockIdx.y) {{
                 unsigned x = i;
                 _Pragma(\"unroll\") for (int k = 0; k < {steps}; k++) x = x * x + i;
                 *mine = x;
             }}"
        );
        estimate(&body, Coverage::Sample).terms.ms(Term::Issue)
    };
    assert!(issue(1, 3) > 0.9 * issue(0, 3));
    assert!(issue(1, 60) < 0.5 * issue(0, 60));
}

#[test]
fn every_warp_pays_for_what_all_threads_compute_alike() {
    let issue = |value: &str| {
        let body = format!("data[i] = {value};");
        estimate(&body, Coverage::Sample).terms.ms(Term::Issue)
    };
    assert!(issue("threadIdx.x / blockDim.y % blockDim.x") > 2.0 * issue("threadIdx.x"));
}

#[test]
fn the_blocks_of_an_sm_share_a_table_that_they_all_read() {
    let l2 = |first: &str| {
        let body = format!(
            "unsigned sum = 0;
             for (int k = 0; k < 16; k++) sum += data[({first} + 256 * k) % {THREADS}];
             if (sum) data[i] = sum;"
        );
        estimate(&body, Coverage::Whole).terms.ms(Term::L2)
    };
    assert!(l2("threadIdx.x") < 0.25 * l2("i"));
}
