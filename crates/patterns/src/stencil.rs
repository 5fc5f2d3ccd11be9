//! The problem `stencil`: each output is the sum of the seven inputs around its place.

use cpu_ref::patterns::{parallel, serial};
use exercise::Mismatch;
use manifest::{Arrays, BuiltIn, Cores, Input, ManifestProblem};

use crate::part::{BLOCK, PART, per_element};

pub(crate) fn problem() -> ManifestProblem {
    ManifestProblem::from(BuiltIn {
        launch: Some(|launcher, args| per_element(launcher, args, "stencil")),
        review,
        ..PART.problem("stencil", on_cpu)
    })
}

fn on_cpu(cores: Cores, input: &Input, output: &mut Arrays) {
    let (values, out) = (input.arrays.get("in"), output.get_mut("out"));
    match cores {
        Cores::One => serial::stencil(values, out),
        Cores::All => parallel::stencil(values, out),
    }
}

fn review(
    mismatch: Mismatch,
    _: &Input,
    expected: &Arrays,
    output: &Arrays,
) -> Result<(), Mismatch> {
    let [right, out] = [expected, output].map(|it| it.get::<i32>("out"));
    let block = BLOCK as usize;
    let is_near_a_seam = |i: usize| !(3..block - 3).contains(&(i % block));
    let mut wrong = (0..out.len()).filter(|&i| out[i] != right[i]);
    let mistake = (out.len() > block && wrong.all(is_near_a_seam))
        .then_some("only elements within 3 of a block's edge are wrong: look at the halos");
    Err(mismatch.note(mistake))
}
