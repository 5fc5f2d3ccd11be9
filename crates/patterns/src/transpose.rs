//! The problem `transpose`, on a matrix that is stored row after row.

use cpu_ref::patterns::{parallel, serial};
use exercise::Mismatch;
use gpu_common::{Launcher, Result, Shape};
use manifest::{Args, Arrays, BuiltIn, Cores, Input, ManifestProblem};

use crate::part::PART;

/// The side of the square that a block owns, and the rows of threads that it has for it.
const TILE: u32 = 32;
const BLOCK_ROWS: u32 = 8;

pub(crate) fn problem() -> ManifestProblem {
    ManifestProblem::from(BuiltIn {
        launch: Some(launch),
        review,
        ..PART.problem("transpose", on_cpu)
    })
}

fn launch(launcher: &Launcher<'_>, args: &Args) -> Result<()> {
    let grid = Shape::cover_2d((args.count("columns"), args.count("rows")), (TILE, TILE)).grid;
    args.launch(launcher, "transpose", Shape::new(grid, (TILE, BLOCK_ROWS)))
}

fn on_cpu(cores: Cores, input: &Input, output: &mut Arrays) {
    let (values, out) = (input.arrays.get("in"), output.get_mut("out"));
    let (rows, columns) = (input.count("rows"), input.count("columns"));
    match cores {
        Cores::One => serial::transpose(values, rows, columns, out),
        Cores::All => parallel::transpose(values, rows, columns, out),
    }
}

fn review(mismatch: Mismatch, input: &Input, _: &Arrays, output: &Arrays) -> Result<(), Mismatch> {
    let (values, out) = (input.arrays.get("in"), output.get::<i32>("out"));
    let mut crosswise = vec![0; out.len()];
    parallel::transpose(
        values,
        input.count("columns"),
        input.count("rows"),
        &mut crosswise,
    );
    Err(mismatch.note(if out == values {
        Some("this is a copy of `in`, with nothing turned")
    } else {
        (out == crosswise).then_some("`rows` and `columns` have changed places")
    }))
}
