//! The problems `gather` and `scatter`, which move elements as an array of indices says.

use cpu_ref::patterns::{parallel, serial};
use exercise::Mismatch;
use manifest::{Arrays, BuiltIn, Cores, Input, ManifestProblem};

use crate::part::{PART, per_element};

pub(crate) fn gather() -> ManifestProblem {
    ManifestProblem::from(BuiltIn {
        launch: Some(|launcher, args| per_element(launcher, args, "gather")),
        review: review_gather,
        ..PART.problem("gather", gather_on_cpu)
    })
}

pub(crate) fn scatter() -> ManifestProblem {
    ManifestProblem::from(BuiltIn {
        launch: Some(|launcher, args| per_element(launcher, args, "scatter")),
        review: review_scatter,
        ..PART.problem("scatter", scatter_on_cpu)
    })
}

fn gather_on_cpu(cores: Cores, input: &Input, output: &mut Arrays) {
    let [values, indices] = operands(input);
    match cores {
        Cores::One => serial::gather(values, indices, output.get_mut("out")),
        Cores::All => parallel::gather(values, indices, output.get_mut("out")),
    }
}

fn scatter_on_cpu(cores: Cores, input: &Input, output: &mut Arrays) {
    let [values, indices] = operands(input);
    match cores {
        Cores::One => serial::scatter(values, indices, output.get_mut("out")),
        Cores::All => parallel::scatter(values, indices, output.get_mut("out")),
    }
}

fn review_gather(
    mismatch: Mismatch,
    input: &Input,
    _: &Arrays,
    output: &Arrays,
) -> Result<(), Mismatch> {
    let [values, indices] = operands(input);
    let mistake = is_gathered(output.get("out"), indices, values)
        .then_some("this is a scatter; a gather's indices say where to read");
    Err(mismatch.note(mistake))
}

fn review_scatter(
    mismatch: Mismatch,
    input: &Input,
    _: &Arrays,
    output: &Arrays,
) -> Result<(), Mismatch> {
    let [values, indices] = operands(input);
    let mistake = is_gathered(values, indices, output.get("out"))
        .then_some("this is a gather; a scatter's indices say where to write");
    Err(mismatch.note(mistake))
}

fn operands(input: &Input) -> [&[i32]; 2] {
    ["in", "indices"].map(|name| input.arrays.get(name))
}

/// Whether `to[i]` is `from[indices[i]]` throughout.
fn is_gathered(from: &[i32], indices: &[i32], to: &[i32]) -> bool {
    indices.iter().map(|&index| &from[index as usize]).eq(to)
}
