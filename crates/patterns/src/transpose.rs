//! The problem `transpose`, on a matrix that is stored row after row.

use cpu_ref::patterns::{parallel, serial};
use exercise::{Case, sides};
use gpu_common::{Call, Launcher, Result, Shape};

use crate::array::{Values, smallest_first};
use crate::{Args, Array, Cores, Input, Pattern};

/// The longest side, at which every index still fits an `int`.
const MAX_SIDE: usize = 1 << 15;
/// Rows and columns: lines, shapes on either side of a tile, and oblongs both ways up.
const AWKWARD_SHAPES: [(usize, usize); 13] = [
    (0, 0),
    (1, 1),
    (1, 7),
    (7, 1),
    (9, 5),
    (32, 32),
    (31, 33),
    (33, 31),
    (64, 64),
    (3, 300),
    (300, 3),
    (65, 130),
    (131, 97),
];
/// More than a grid of a fixed size is likely to cover.
const LARGE_SHAPE: (usize, usize) = (1025, 1031);
/// The side of the square that a block owns, and the rows of threads that it has for it.
const TILE: u32 = 32;
const BLOCK_ROWS: u32 = 8;

pub struct Transpose;

impl Pattern for Transpose {
    const NAME: &'static str = "transpose";
    const HOST: &'static str =
        "void launch_transpose(const int* in, int* out, int rows, int columns)";
    const SCORED_CASES: &'static [&'static str] = &["8192x8192"];

    type Element = i32;

    fn launch(launcher: &Launcher<'_>, args: &Args<i32>) -> Result<()> {
        let grid = Shape::cover_2d((args.columns, args.rows), (TILE, TILE)).grid;
        let (rows, columns) = (args.rows as i32, args.columns as i32);
        launcher.launch(
            Self::NAME,
            Shape::new(grid, (TILE, BLOCK_ROWS)),
            &[&args.input, &args.out, &rows, &columns],
        )
    }

    fn call(args: &Args<i32>) -> Call {
        args.arrays()
            .with(args.rows as i32)
            .with(args.columns as i32)
    }

    fn awkward_cases() -> Vec<Case<Array>> {
        let shaped = |(rows, columns)| (format!("{rows}x{columns}"), Array::matrix(rows, columns));
        let example = Array::matrix(2, 4).holding(Values::Given(&[1, 2, 3, 4, 5, 6, 7, 8], &[]));
        let mut cases = smallest_first(AWKWARD_SHAPES.map(shaped), &[("example", example)]);
        let (name, large) = shaped(LARGE_SHAPE);
        cases.push(Case::new(name, large).with_bounds_checks_alone());
        cases
    }

    fn scored_case(name: &str) -> Result<Array, String> {
        sides(name, MAX_SIDE).map(|(rows, columns)| Array::matrix(rows, columns))
    }

    fn on_cpu(cores: Cores, input: &Input<i32>, out: &mut [i32]) {
        match cores {
            Cores::One => serial::transpose(&input.values, input.rows, input.columns, out),
            Cores::All => parallel::transpose(&input.values, input.rows, input.columns, out),
        }
    }

    fn mistake(input: &Input<i32>, out: &[i32]) -> Option<&'static str> {
        let mut crosswise = vec![0; out.len()];
        parallel::transpose(&input.values, input.columns, input.rows, &mut crosswise);
        if out == input.values {
            Some("this is a copy of `in`, with nothing turned")
        } else {
            (out == crosswise).then_some("`rows` and `columns` have changed places")
        }
    }
}
