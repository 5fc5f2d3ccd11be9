//! The problem `inclusive_scan`: each output is the wrapping sum of the inputs up to its own.

use cpu_ref::patterns::{parallel, serial};
use exercise::{Case, Info, Problem};
use gpu_common::{Launcher, Result, Shape, Slice};

use crate::launch::BLOCK;
use crate::{Args, Array, Cores, Input, Pattern, array};

pub struct InclusiveScan;

impl Pattern for InclusiveScan {
    const NAME: &'static str = "inclusive_scan";
    const HOST: &'static str = "void launch_inclusive_scan(const int* in, int* out, int n)";
    const BUILDS_ON: &'static [Info] = &[scan::Scan::INFO];

    type Element = i32;

    fn launch(launcher: &Launcher<'_>, args: &Args<i32>) -> Result<()> {
        by_blocks(launcher, args.input, args.out)
    }

    fn awkward_cases() -> Vec<Case<Array>> {
        array::for_sums(&[1, 2, 3, 4, 5])
    }

    fn on_cpu(cores: Cores, input: &Input<i32>, out: &mut [i32]) {
        match cores {
            Cores::One => serial::inclusive_scan(&input.values, out),
            Cores::All => parallel::inclusive_scan(&input.values, out),
        }
    }

    fn mistake(input: &Input<i32>, out: &[i32]) -> Option<&'static str> {
        let mut exclusive = vec![0; out.len()];
        cpu_ref::scan::parallel::scan(&input.values, &mut exclusive);
        (out == exclusive).then_some(
            "this is the exclusive scan; an inclusive one counts the element's own value",
        )
    }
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
