//! Every solution of each problem, beside the CPU twins. The products are smaller than those that are
//! scored, over which the serial twins would take minutes.

use criterion::{Criterion, SamplingMode, Throughput};
use exercise::{Definition, bench};
use gpu_common::{Error, Result};
use tensors::{ATTENTION, CONVOLUTION, MATMUL, MATMUL_HALF, SOFTMAX};

fn main() -> Result<()> {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let card = bench::card();
    for (problem, case) in [
        (&CONVOLUTION, "8192x8192"),
        (&MATMUL, "1024x1024x1024"),
        (&SOFTMAX, "8192x8192"),
        (&MATMUL_HALF, "1024x1024x1024"),
        (&ATTENTION, "8x512"),
    ] {
        let problem = &**problem;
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
