//! Each pattern's host function, written as its handout describes.

use exercise::{Entry, Exercise, REFERENCE, Selection, Venue};
use gpu_common::Files;
use manifest::ManifestProblem;

/// A submission of one file.
struct Submission(String);

impl Files for Submission {
    fn read(&self, _: &std::path::Path) -> Result<String, String> {
        Ok(self.0.clone())
    }
}

/// The reference, with a host function of this `body`. Its kernel is renamed, so that only the host
/// function can launch it.
fn with_host_function(exercise: &dyn Exercise, body: &str) -> Entry {
    let (name, host) = (exercise.info().name, exercise.host_signatures(REFERENCE)[0]);
    let reference = exercise.entry(REFERENCE).unwrap();
    let kernels = reference
        .source
        .text()
        .replace(&format!("void {name}("), "void kernel(");
    let file = Submission(format!("{kernels}\n{host} {{ {body} }}"));
    match exercise.submitted("own.cu".into(), &file).unwrap() {
        Selection::Entry(entry) => entry,
        Selection::NotStarted(_) => panic!("the file is not taken as work"),
    }
}

fn passes(problem: &ManifestProblem, case: &str, body: &str) {
    let entry = with_host_function(problem, body);
    let verdict = problem
        .check(Venue::Simulator(Default::default()), &entry, case, 1)
        .unwrap();
    assert!(
        verdict.is_correct(),
        "{}: {verdict:#?}",
        problem.info().name
    );
}

#[test]
fn arguments_arrive_in_the_order_of_the_signature() {
    let line = |arrays| format!("kernel<<<(n + 255) / 256, 256>>>({arrays}, n);");
    passes(&patterns::VECTOR_ADD, "n1000", &line("a, b, c"));
    passes(&patterns::MAP, "n1000", &line("in, out"));
    passes(&patterns::GATHER, "n1000", &line("in, indices, out"));
    passes(&patterns::SCATTER, "n1000", &line("in, indices, out"));
    passes(&patterns::STENCIL, "n1000", &line("in, out"));
    passes(&patterns::REDUCE, "n255", &line("in, sum"));
    let tiles = "kernel<<<dim3(5, 3), dim3(32, 8)>>>(in, out, rows, columns);";
    passes(&patterns::TRANSPOSE, "65x130", tiles);
}

#[test]
fn a_scan_can_find_room_for_its_totals() {
    let body = "
        int blocks = (n + BLOCK - 1) / BLOCK;
        int* totals;
        cudaMalloc(&totals, 2 * blocks * sizeof(int));
        scan_blocks<<<blocks, BLOCK>>>(in, out, totals, n);
        if (blocks > 1) launch_inclusive_scan(totals, totals + blocks, blocks);
        add_totals<<<blocks, BLOCK>>>(out, totals + blocks, n);
        cudaFree(totals);";
    passes(&patterns::INCLUSIVE_SCAN, "n10007", body);
}
