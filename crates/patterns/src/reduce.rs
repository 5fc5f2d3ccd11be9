//! The problem `reduce`: the wrapping sum of an array.

use cpu_ref::patterns::{parallel, serial};
use gpu_common::{Launcher, Result, Shape};
use manifest::{Args, Arrays, BuiltIn, Cores, Input, ManifestProblem};

use crate::part::{BLOCK, PART};

pub(crate) fn problem() -> ManifestProblem {
    ManifestProblem::from(BuiltIn {
        launch: Some(launch),
        ..PART.problem("reduce", on_cpu)
    })
}

/// Sums each block's elements, then each block of those sums, until one block writes the answer.
fn launch(launcher: &Launcher<'_>, args: &Args) -> Result<()> {
    let mut level = args.array::<i32>("in");
    loop {
        let blocks = level.len().div_ceil(BLOCK as usize).max(1);
        let sums = match blocks {
            1 => args.array("sum"),
            _ => launcher.scratch("sums", blocks)?,
        };
        let (shape, n) = (Shape::new(blocks as u32, BLOCK), level.len() as i32);
        launcher.launch("reduce", shape, &[&level, &sums, &n])?;
        if blocks == 1 {
            return Ok(());
        }
        level = sums;
    }
}

fn on_cpu(cores: Cores, input: &Input, output: &mut Arrays) {
    let values = input.arrays.get("in");
    output.get_mut("sum").fill(match cores {
        Cores::One => serial::reduce(values),
        Cores::All => parallel::reduce(values),
    });
}
