//! The problems `vector_add` and `map`, in which an output depends on its own place alone.

use cpu_ref::patterns::{parallel, serial};
use gpu_common::Shape;
use manifest::{Arrays, BuiltIn, Cores, Input, ManifestProblem};

use crate::part::{PART, per_element};

pub(crate) fn vector_add() -> ManifestProblem {
    ManifestProblem::from(BuiltIn {
        launch: Some(|launcher, args| per_element(launcher, args, "vector_add")),
        ..PART.problem("vector_add", add_on_cpu)
    })
}

pub(crate) fn map() -> ManifestProblem {
    ManifestProblem::from(BuiltIn {
        launch: Some(|launcher, args| args.launch(launcher, "map", cubes(args.count("n")))),
        ..PART.problem("map", map_on_cpu)
    })
}

fn add_on_cpu(cores: Cores, input: &Input, output: &mut Arrays) {
    let [a, b] = ["a", "b"].map(|name| input.arrays.get(name));
    match cores {
        Cores::One => serial::vector_add(a, b, output.get_mut("c")),
        Cores::All => parallel::vector_add(a, b, output.get_mut("c")),
    }
}

fn map_on_cpu(cores: Cores, input: &Input, output: &mut Arrays) {
    let (values, out) = (input.arrays.get("in"), output.get_mut("out"));
    match cores {
        Cores::One => serial::map(values, out),
        Cores::All => parallel::map(values, out),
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
