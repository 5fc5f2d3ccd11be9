//! Every solution of both filters on the scored picture, beside the CPU twins. Throughput counts pixels.

use criterion::{Criterion, SamplingMode, Throughput};
use exercise::bench;
use gpu_common::Result;
use imaging::{BLUR, GRAYSCALE};
use manifest::ManifestProblem;

const SIDE: usize = 8192;

fn main() -> Result<()> {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    measure(&mut criterion, "grayscale", &GRAYSCALE, 0)?;
    for radius in [1, 4] {
        measure(
            &mut criterion,
            &format!("blur/radius-{radius}"),
            &BLUR,
            radius,
        )?;
    }
    criterion.final_summary();
    Ok(())
}

fn measure(
    criterion: &mut Criterion,
    title: &str,
    problem: &ManifestProblem,
    radius: usize,
) -> Result<()> {
    let input = problem.input_with(&[("width", SIDE), ("height", SIDE), ("radius", radius)], 0)?;
    let mut group = criterion.benchmark_group(title);
    group
        .sampling_mode(SamplingMode::Flat)
        .throughput(Throughput::Elements((SIDE * SIDE) as u64));
    problem.bench(bench::card().as_ref(), &input, |name, runs| {
        group.bench_function(name, |b| b.iter_custom(&mut *runs));
    })
}
