//! The problems `vector_add` and `map`, in which an output depends on its own place alone.

use cpu_ref::patterns::{parallel, serial};
use exercise::Case;
use gpu_common::{Launcher, Result, Shape};

use crate::array::lengths_and;
use crate::{Args, Array, Cores, Input, Operand, Pattern};

pub struct VectorAdd;

impl Pattern for VectorAdd {
    const NAME: &'static str = "vector_add";
    const HOST: &'static str =
        "void launch_vector_add(const float* a, const float* b, float* c, int n)";
    const OPERAND: Operand = Operand::Values;
    const LABELS: [&'static str; 3] = ["a", "b", "c"];

    type Element = f32;

    fn awkward_cases() -> Vec<Case<Array>> {
        lengths_and(&[])
    }

    fn on_cpu(cores: Cores, input: &Input<f32>, out: &mut [f32]) {
        match cores {
            Cores::One => serial::vector_add(&input.values, &input.operand, out),
            Cores::All => parallel::vector_add(&input.values, &input.operand, out),
        }
    }
}

pub struct Map;

impl Pattern for Map {
    const NAME: &'static str = "map";
    const HOST: &'static str = "void launch_map(const int* in, int* out, int n)";

    type Element = i32;

    fn launch(launcher: &Launcher<'_>, args: &Args<i32>) -> Result<()> {
        args.launch(launcher, Self::NAME, cubes(args.n()))
    }

    fn awkward_cases() -> Vec<Case<Array>> {
        lengths_and(&[("example", Array::of_length(123_456))])
    }

    fn on_cpu(cores: Cores, input: &Input<i32>, out: &mut [i32]) {
        match cores {
            Cores::One => serial::map(&input.values, out),
            Cores::All => parallel::map(&input.values, out),
        }
    }
}

/// Blocks of 8 x 8 x 8, in a grid that is as near to a square as will cover `n`.
fn cubes(n: usize) -> Shape {
    const SIDE: u32 = 8;
    let blocks = (n as u32).div_ceil(SIDE.pow(3));
    let across = blocks.saturating_sub(1).isqrt() + 1;
    Shape::new((across, blocks.div_ceil(across)), (SIDE, SIDE, SIDE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn maps_grid_is_nearly_square() {
        for (n, grid) in [
            (123_456, (16, 16)),
            (10_007, (5, 4)),
            (1, (1, 1)),
            (0, (1, 0)),
        ] {
            assert_eq!(cubes(n), Shape::new(grid, (8, 8, 8)));
        }
    }
}
