//! The problem `inclusive_scan`: each output is the wrapping sum of the inputs up to its own.

use cpu_ref::patterns::{parallel, serial};
use exercise::{Info, Mismatch, Problem};
use gpu_common::{Launcher, Result, Shape, Slice};
use manifest::{Arrays, BuiltIn, Cores, Input, ManifestProblem};

use crate::part::{BLOCK, PART};

/// The tuned solution shares its look-back with that of `scan`.
const BUILDS_ON: &[Info] = &[scan::Scan::INFO];

pub(crate) fn problem() -> ManifestProblem {
    ManifestProblem::from(BuiltIn {
        launch: Some(|launcher, args| by_blocks(launcher, args.array("in"), args.array("out"))),
        review,
        builds_on: BUILDS_ON,
        ..PART.problem("inclusive_scan", on_cpu)
    })
}

/// Scans each block, scans the blocks' totals in the same way, and adds those in.
fn by_blocks(launcher: &Launcher<'_>, input: Slice<i32>, out: Slice<i32>) -> Result<()> {
    let (shape, n) = (Shape::cover(input.len(), BLOCK), input.len() as i32);
    let blocks = input.len().div_ceil(BLOCK as usize);
    let totals = launcher.scratch("totals", blocks)?;
    launcher.launch("scan_blocks", shape, &[&input, &out, &totals, &n])?;
    if blocks <= 1 {
        return Ok(());
    }
    let running_totals = launcher.scratch("running_totals", blocks)?;
    by_blocks(launcher, totals, running_totals)?;
    launcher.launch("add_totals", shape, &[&out, &running_totals, &n])
}

fn on_cpu(cores: Cores, input: &Input, output: &mut Arrays) {
    let (values, out) = (input.arrays.get("in"), output.get_mut("out"));
    match cores {
        Cores::One => serial::inclusive_scan(values, out),
        Cores::All => parallel::inclusive_scan(values, out),
    }
}

fn review(mismatch: Mismatch, input: &Input, _: &Arrays, output: &Arrays) -> Result<(), Mismatch> {
    let out = output.get::<i32>("out");
    let mut exclusive = vec![0; out.len()];
    cpu_ref::scan::parallel::scan(input.arrays.get("in"), &mut exclusive);
    let mistake = "this is the exclusive scan; an inclusive one counts the element's own value";
    Err(mismatch.note((out == exclusive).then_some(mistake)))
}
