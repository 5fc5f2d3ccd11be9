//! The problem `reduce`: the wrapping sum of an array.

use cpu_ref::patterns::{parallel, serial};
use exercise::Case;
use gpu_common::{Launcher, Result, Shape};

use crate::launch::BLOCK;
use crate::{Args, Array, Cores, Input, Pattern, array};

pub struct Reduce;

impl Pattern for Reduce {
    const NAME: &'static str = "reduce";
    const HOST: &'static str = "void launch_reduce(const int* in, int* sum, int n)";
    const LABELS: [&'static str; 3] = ["in", "", "sum"];

    type Element = i32;

    /// Sums each block's elements, then each block of those sums, until one block writes the answer.
    fn launch(launcher: &Launcher<'_>, args: &Args<i32>) -> Result<()> {
        let mut level = args.input;
        loop {
            let blocks = level.len().div_ceil(BLOCK as usize).max(1);
            let sums = match blocks {
                1 => args.out,
                _ => launcher.scratch("sums", blocks)?,
            };
            let (shape, n) = (Shape::new(blocks as u32, BLOCK), level.len() as i32);
            launcher.launch(Self::NAME, shape, &[&level, &sums, &n])?;
            if blocks == 1 {
                return Ok(());
            }
            level = sums;
        }
    }

    fn awkward_cases() -> Vec<Case<Array>> {
        array::for_sums(&[1, 2, 3, 4, 5, 6, 7, 8])
    }

    fn output_len(_len: usize) -> usize {
        1
    }

    fn on_cpu(cores: Cores, input: &Input<i32>, out: &mut [i32]) {
        out.fill(match cores {
            Cores::One => serial::reduce(&input.values),
            Cores::All => parallel::reduce(&input.values),
        });
    }
}
