//! What sets one pattern apart, and the problem that is made of it.

use std::fmt::Debug;

use bytemuck::Pod;
use exercise::{
    Case, HostFunction, Info, Mismatch, Problem, REFERENCE, Scaled, Solution, Stage, compare,
    element_count,
};
use gpu_common::{Call, Device, Launcher, Result, Shape};
use include_dir::{Dir, include_dir};

use crate::launch::BLOCK;
use crate::{Args, Array, Input, Operand};

static SOLUTIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../kernels/patterns/solutions");

/// A function from one or two arrays to another, whose answer is exact.
pub trait Pattern: Sized + Sync + 'static {
    /// The name of the problem, of its file, and of its kernel if it has just one.
    const NAME: &'static str;
    /// The signature of its [`HostFunction`].
    const HOST: &'static str;
    /// What its second input holds.
    const OPERAND: Operand = Operand::None;
    /// What the kernel calls its input, its second input and its output.
    const LABELS: [&'static str; 3] = ["in", "indices", "out"];
    /// As [`Info::scored_cases`].
    const SCORED_CASES: &'static [&'static str] = &["40000000"];
    /// As [`Problem::BUILDS_ON`].
    const BUILDS_ON: &'static [Info] = &[];

    /// What its arrays hold.
    type Element: Element;

    /// Launches the reference's kernels, or a student's: unless it says otherwise, one kernel with a
    /// thread for each element.
    fn launch(launcher: &Launcher<'_>, args: &Args<Self::Element>) -> Result<()> {
        args.launch(launcher, Self::NAME, Shape::cover(args.n(), BLOCK))
    }
    /// The arguments of its host function: unless it says otherwise, its arrays and then `n`.
    fn call(args: &Args<Self::Element>) -> Call {
        args.arrays().with(args.n() as i32)
    }
    /// As [`Problem::awkward_cases`].
    fn awkward_cases() -> Vec<Case<Array>>;
    /// As [`Problem::scored_case`].
    fn scored_case(name: &str) -> Result<Array, String> {
        element_count(name).map(Array::of_length)
    }

    /// The length of the output, for an input of `len` elements.
    fn output_len(len: usize) -> usize {
        len
    }
    /// The CPU twin.
    fn on_cpu(cores: Cores, input: &Input<Self::Element>, out: &mut [Self::Element]);
    /// Recognises a classic wrong answer.
    fn mistake(_input: &Input<Self::Element>, _out: &[Self::Element]) -> Option<&'static str> {
        None
    }
}

/// Which of the CPU twins to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cores {
    /// The serial one, which is the definition.
    One,
    /// The parallel one.
    All,
}

/// A type of element.
pub trait Element: Pod + Debug + PartialEq + Sync {
    /// Makes one from a random number.
    fn from_draw(draw: i32) -> Self;
}

impl Element for i32 {
    fn from_draw(draw: i32) -> Self {
        draw
    }
}

/// Quarters print shortly and add exactly, and do not survive a trip through an `int`.
impl Element for f32 {
    fn from_draw(draw: i32) -> Self {
        draw as f32 / 4.0
    }
}

/// A pattern, as a problem.
pub struct Warmup<P>(pub(crate) P);

impl<P: Pattern> Problem for Warmup<P> {
    const INFO: Info = Info {
        part: "patterns",
        name: P::NAME,
        solutions: &SOLUTIONS,
        scored_cases: P::SCORED_CASES,
    };
    const BUILDS_ON: &'static [Info] = P::BUILDS_ON;
    /// Small, so that a beginner whose every thread loops over the whole array soon hears of it.
    const INSTRUCTION_BUDGET: u64 = 100_000_000;
    const HOST: Option<HostFunction<Self>> = Some(HostFunction::new(P::HOST, P::call));

    type Params = Array;
    type Input = Input<P::Element>;
    type Args = Args<P::Element>;
    type Output = Vec<P::Element>;
    type Expected = Vec<P::Element>;

    fn solutions() -> Vec<Solution<Self>> {
        vec![Solution::new(REFERENCE, P::launch)]
    }

    fn awkward_cases() -> Vec<Case<Array>> {
        P::awkward_cases()
    }

    fn scored_case(name: &str) -> Result<Array, String> {
        P::scored_case(name)
    }

    fn miniature(scored: &Array) -> Array {
        scored.miniature()
    }

    fn scaled(scored: &Array, seed: u32) -> Scaled<'_, Self::Input> {
        Scaled::elements(scored.len(), move |divisor| {
            Self::input(&scored.divided(divisor), seed)
        })
    }

    fn input(array: &Array, seed: u32) -> Self::Input {
        array.generate(P::OPERAND, seed, Element::from_draw)
    }

    fn least_traffic(input: &Self::Input) -> u64 {
        let len = input.values.len();
        ((len + input.operand.len() + P::output_len(len)) * size_of::<P::Element>()) as u64
    }

    fn stage<'a>(stage: &mut Stage<'a>, input: &'a Self::Input) -> Result<Self::Args> {
        let [first, second, out] = P::LABELS;
        let has_operand = P::OPERAND != Operand::None;
        Ok(Args {
            rows: input.rows,
            columns: input.columns,
            input: stage.input(first, &input.values)?,
            operand: has_operand
                .then(|| stage.input(second, &input.operand))
                .transpose()?,
            out: stage.output(out, P::output_len(input.values.len()))?,
        })
    }

    fn output(device: &Device, args: &Self::Args) -> Result<Self::Output> {
        device.read_output(args.out)
    }

    fn expected(input: &Self::Input) -> Self::Expected {
        let mut out = bytemuck::zeroed_vec(P::output_len(input.values.len()));
        P::on_cpu(Cores::All, input, &mut out);
        out
    }

    fn compare(
        input: &Self::Input,
        expected: &Self::Expected,
        out: &Self::Output,
    ) -> Result<(), Mismatch> {
        let [.., label] = P::LABELS;
        compare::by(label, expected, out, |expected, actual| expected == actual)
            .map_err(|mismatch| mismatch.note(P::mistake(input, out)))
    }
}
