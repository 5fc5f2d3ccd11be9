//! The problem `stencil`: each output is the sum of the seven inputs around its place.

use cpu_ref::patterns::{parallel, serial};
use exercise::Case;

use crate::array::lengths_and;
use crate::launch::BLOCK;
use crate::{Array, Cores, Input, Pattern};

pub struct Stencil;

impl Pattern for Stencil {
    const NAME: &'static str = "stencil";
    const HOST: &'static str = "void launch_stencil(const int* in, int* out, int n)";

    type Element = i32;

    fn awkward_cases() -> Vec<Case<Array>> {
        lengths_and(&[
            ("example", Array::given(&[4; 61], &[])),
            // The array ends inside the first block's halo.
            ("n258", Array::of_length(258)),
        ])
    }

    fn on_cpu(cores: Cores, input: &Input<i32>, out: &mut [i32]) {
        match cores {
            Cores::One => serial::stencil(&input.values, out),
            Cores::All => parallel::stencil(&input.values, out),
        }
    }

    fn mistake(input: &Input<i32>, out: &[i32]) -> Option<&'static str> {
        let mut right = vec![0; out.len()];
        parallel::stencil(&input.values, &mut right);
        let block = BLOCK as usize;
        let is_near_a_seam = |i: usize| !(3..block - 3).contains(&(i % block));
        let mut wrong = (0..out.len()).filter(|&i| out[i] != right[i]);
        (out.len() > block && wrong.all(is_near_a_seam))
            .then_some("only elements within 3 of a block's edge are wrong: look at the halos")
    }
}
