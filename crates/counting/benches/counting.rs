//! Every solution of the histogram and the sort on their scored cases, beside the CPU twins.

use counting::{HISTOGRAM, SORT};
use criterion::{Criterion, SamplingMode, Throughput};
use exercise::{Definition, bench};
use gpu_common::{Error, Result};
use manifest::ManifestProblem;

fn main() -> Result<()> {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let card = bench::card();
    let scored = |problem: &'static ManifestProblem| {
        problem
            .info()
            .scored_cases
            .iter()
            .map(move |case| (problem, case))
    };
    for (problem, case) in scored(&HISTOGRAM).chain(scored(&SORT)) {
        let input = problem.input(&problem.scored_case(case).map_err(Error::Setup)?, 0);
        let mut group = criterion.benchmark_group(format!("{}/{case}", problem.info().name));
        group
            .sampling_mode(SamplingMode::Flat)
            .throughput(Throughput::Bytes(problem.least_traffic(&input)));
        problem.bench(card.as_ref(), &input, |name, runs| {
            group.bench_function(name, |b| b.iter_custom(&mut *runs));
        })?;
    }
    criterion.final_summary();
    Ok(())
}
