//! The problems `gather` and `scatter`, which move elements as an array of indices says.

use cpu_ref::patterns::{parallel, serial};
use exercise::Case;

use crate::array::{Values, lengths_and};
use crate::{Array, Cores, Input, Operand, Pattern};

pub struct Gather;

impl Pattern for Gather {
    const NAME: &'static str = "gather";
    const HOST: &'static str =
        "void launch_gather(const int* in, const int* indices, int* out, int n)";
    const OPERAND: Operand = Operand::Indices;

    type Element = i32;

    fn awkward_cases() -> Vec<Case<Array>> {
        lengths_and(&[
            ("example", Array::given(&[10, 20, 30, 40], &[2, 0, 3, 3])),
            (
                "repeats",
                Array::of_length(1500).holding(Values::RepeatedIndices),
            ),
        ])
    }

    fn on_cpu(cores: Cores, input: &Input<i32>, out: &mut [i32]) {
        match cores {
            Cores::One => serial::gather(&input.values, &input.operand, out),
            Cores::All => parallel::gather(&input.values, &input.operand, out),
        }
    }

    fn mistake(input: &Input<i32>, out: &[i32]) -> Option<&'static str> {
        is_gathered(out, &input.operand, &input.values)
            .then_some("this is a scatter; a gather's indices say where to read")
    }
}

pub struct Scatter;

impl Pattern for Scatter {
    const NAME: &'static str = "scatter";
    const HOST: &'static str =
        "void launch_scatter(const int* in, const int* indices, int* out, int n)";
    const OPERAND: Operand = Operand::Indices;

    type Element = i32;

    fn awkward_cases() -> Vec<Case<Array>> {
        let (values, indices) = (
            &[1, 0, 1, 0, 1, 0, 1, 0, 1, 0],
            &[0, 5, 1, 6, 2, 7, 3, 8, 4, 9],
        );
        lengths_and(&[("example", Array::given(values, indices))])
    }

    fn on_cpu(cores: Cores, input: &Input<i32>, out: &mut [i32]) {
        match cores {
            Cores::One => serial::scatter(&input.values, &input.operand, out),
            Cores::All => parallel::scatter(&input.values, &input.operand, out),
        }
    }

    fn mistake(input: &Input<i32>, out: &[i32]) -> Option<&'static str> {
        is_gathered(&input.values, &input.operand, out)
            .then_some("this is a gather; a scatter's indices say where to write")
    }
}

/// Whether `to[i]` is `from[indices[i]]` throughout.
fn is_gathered(from: &[i32], indices: &[i32], to: &[i32]) -> bool {
    indices.iter().map(|&index| &from[index as usize]).eq(to)
}
