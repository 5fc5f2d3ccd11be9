//! Runs the kernels in this folder on the simulator, and holds each to what its comments say.
//!
//! [`fixture`] describes those comments. A kernel that expects no finding must get none.

mod counters;
mod fixture;
mod host;
mod limits;
mod modern;

use std::path::Path;

use fixture::{Case, Expectation};
use gpu_common::{Diagnostic, Simulation, Source};

#[test]
fn bounds() {
    check_file("bounds.cu");
}

#[test]
fn races() {
    check_file("races.cu");
}

#[test]
fn races_between_blocks() {
    check_file("grid_races.cu");
}

#[test]
fn harmless_races() {
    check_file("idioms.cu");
}

#[test]
fn barriers() {
    check_file("barriers.cu");
}

#[test]
fn uninitialized_values() {
    check_file("uninitialized.cu");
}

#[test]
fn hangs_and_assertions() {
    check_file("stops.cu");
}

#[test]
fn tutorial_kernels() {
    check_file("tutorial.cu");
}

#[test]
fn asynchronous_copies() {
    check_file("copies.cu");
}

#[test]
fn cooperative_groups() {
    check_file("groups.cu");
}

#[test]
fn tensor_cores() {
    check_file("tensors.cu");
}

#[test]
fn control_flow() {
    check_file("control.cu");
}

const BUDGET: u64 = 5_000_000;

fn check_file(name: &str) {
    let source = Source::open(&Path::new("tests/findings").join(name)).unwrap();
    let cases = fixture::parse(source.text());
    assert!(!cases.is_empty());
    let complaints: Vec<_> = cases
        .iter()
        .flat_map(|case| {
            check_case(&source, case)
                .into_iter()
                .map(|complaint| format!("{}: {complaint}", case.name()))
        })
        .collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n\n"));
}

fn check_case(source: &Source, case: &Case) -> Vec<String> {
    let run = |simulation: Simulation, cores| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(cores)
            .build()
            .unwrap();
        pool.install(|| case.run(source, simulation.with_budget(BUDGET)))
    };
    let checked = run(Simulation::CHECKED, 1);
    let mut complaints = mismatches(&case.findings, &checked.findings);
    complaints.extend(case.wrong_results(&checked));
    if checked != run(Simulation::CHECKED, 3) {
        complaints.push("the checked run depends on the number of cores".to_owned());
    }

    let counted = run(Simulation::COUNTED, 1);
    if case.findings.is_empty() {
        complaints.extend(mismatches(&[], &counted.findings));
        complaints.extend(
            case.wrong_results(&counted)
                .into_iter()
                .map(|text| format!("optimised, {text}")),
        );
    }
    if counted != run(Simulation::COUNTED, 3) {
        complaints.push("the counted run depends on the number of cores".to_owned());
    }
    complaints
}

fn mismatches(expected: &[Expectation], found: &[Diagnostic]) -> Vec<String> {
    let missing = expected
        .iter()
        .filter(|it| !found.iter().any(|finding| it.matches(finding)));
    let extra = found
        .iter()
        .filter(|finding| !expected.iter().any(|it| it.matches(finding)));
    let missing = missing.map(|it| format!("missed on line {}: {}", it.line, it.text));
    missing
        .chain(extra.map(|finding| format!("unexpected {finding}")))
        .collect()
}
