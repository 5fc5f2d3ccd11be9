//! Every solution of each pattern at its scored size, beside the CPU twins.

use criterion::{Criterion, SamplingMode, Throughput};
use exercise::{Definition, bench};
use gpu_common::{Device, Error, Result};
use manifest::ManifestProblem;

fn main() -> Result<()> {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let card = bench::card();
    let card = card.as_ref();
    measure(&mut criterion, card, &patterns::VECTOR_ADD)?;
    measure(&mut criterion, card, &patterns::MAP)?;
    measure(&mut criterion, card, &patterns::GATHER)?;
    measure(&mut criterion, card, &patterns::SCATTER)?;
    measure(&mut criterion, card, &patterns::STENCIL)?;
    measure(&mut criterion, card, &patterns::TRANSPOSE)?;
    measure(&mut criterion, card, &patterns::REDUCE)?;
    measure(&mut criterion, card, &patterns::INCLUSIVE_SCAN)?;
    criterion.final_summary();
    Ok(())
}

fn measure(
    criterion: &mut Criterion,
    card: Option<&Device>,
    problem: &ManifestProblem,
) -> Result<()> {
    let info = problem.info();
    let scored = problem
        .scored_case(info.scored_cases[0])
        .map_err(Error::Setup)?;
    let input = problem.input(&scored, 0);

    let mut group = criterion.benchmark_group(info.name);
    group.sampling_mode(SamplingMode::Flat);
    group.throughput(Throughput::Bytes(problem.least_traffic(&input)));
    problem.bench(card, &input, |name, runs| {
        group.bench_function(name, |b| b.iter_custom(&mut *runs));
    })
}
