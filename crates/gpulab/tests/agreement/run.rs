//! Runs each solution on its small cases, and keeps the bits of what it wrote.

use bytemuck::Pod;
use cpu_ref::render::Image;
use cpu_ref::scene::Shading;
use exercise::{Definition, Entry, Exercise, Program, Trial, miniature_name};
use gpu_common::Device;
use manifest::ManifestProblem;

const SEED: u32 = 1;
/// Larger cases are there for bounds checks alone.
const MOST_BYTES: u64 = 1_100_000;

/// How far a channel of snow may be from the card's. A flake's opacity goes through `ex2.approx`, and
/// in the fast renderers through `lg2`, `sqrt` and `div.approx` too. The PTX ISA allows each about
/// 2⁻²², and a blend is an average, which does not magnify an error.
pub(crate) const TOLERANCE: f32 = 4.0 / (1 << 22) as f32;

pub(crate) struct Solution {
    /// Such as `render/tuned`.
    pub(crate) name: String,
    run: Box<Run>,
}

type Run = dyn Fn(&Device) -> Vec<Output>;

pub(crate) struct Output {
    pub(crate) case: String,
    pub(crate) bits: Vec<u32>,
    /// If not, the bits are floats that approximate instructions went into.
    pub(crate) is_exact: bool,
}

impl Solution {
    pub(crate) fn run(&self, device: &Device) -> Vec<Output> {
        (self.run)(device)
    }
}

pub(crate) fn every_solution() -> impl Iterator<Item = Solution> {
    [
        warm_up::<f32>(&patterns::VECTOR_ADD, "c"),
        warm_up::<i32>(&patterns::MAP, "out"),
        warm_up::<i32>(&patterns::GATHER, "out"),
        warm_up::<i32>(&patterns::SCATTER, "out"),
        warm_up::<i32>(&patterns::STENCIL, "out"),
        warm_up::<i32>(&patterns::TRANSPOSE, "out"),
        warm_up::<i32>(&patterns::REDUCE, "sum"),
        warm_up::<i32>(&patterns::INCLUSIVE_SCAN, "out"),
        warm_up::<u8>(&imaging::GRAYSCALE, "gray"),
        warm_up::<u8>(&imaging::BLUR, "out"),
        exact(&saxpy::Saxpy),
        exact(&scan::Scan),
        exact(&scan::FindRepeats),
        solutions(&render::Render, Bits::bits, |frame| {
            frame.scene.shading == Shading::Flat
        }),
    ]
    .into_iter()
    .flatten()
}

/// The distance between two floats, given as bits. A NaN is far from everything.
pub(crate) fn difference(a: u32, b: u32) -> f32 {
    let difference = (f32::from_bits(a) - f32::from_bits(b)).abs();
    difference.min(f32::INFINITY)
}

fn exact<P: Definition<Output: Bits>>(problem: &'static P) -> Vec<Solution> {
    solutions(problem, Bits::bits, |_| true)
}

fn warm_up<T: Pod>(problem: &'static ManifestProblem, output: &'static str) -> Vec<Solution>
where
    Vec<T>: Bits,
{
    solutions(
        problem,
        move |it| it.get::<T>(output).to_vec().bits(),
        |_| true,
    )
}

/// A rung that is there to be seen failing has a race, and so no bits of its own.
fn solutions<P: Definition>(
    problem: &'static P,
    bits: impl Fn(&P::Output) -> Vec<u32> + Copy + 'static,
    is_exact: fn(&P::Input) -> bool,
) -> Vec<Solution> {
    let exercise: &dyn Exercise = problem;
    let names = exercise.solution_names().into_iter();
    names
        .filter(|name| !exercise.is_meant_to_fail(name))
        .map(|name| {
            let Entry { launch, source } = exercise.entry(name).unwrap();
            let source = source.with_option("--fmad=false");
            let entry = Entry { launch, source };
            Solution {
                name: format!("{}/{name}", exercise.info().name),
                run: Box::new(move |device| outputs(problem, device, &entry, bits, is_exact)),
            }
        })
        .collect()
}

fn outputs<P: Definition>(
    problem: &P,
    device: &Device,
    entry: &Entry,
    bits: impl Fn(&P::Output) -> Vec<u32>,
    is_exact: fn(&P::Input) -> bool,
) -> Vec<Output> {
    let program = Program::load(problem, device, entry).unwrap();
    let awkward = problem.awkward_cases().into_iter();
    let miniatures = Definition::info(problem).scored_cases.iter().map(|name| {
        let scored = problem.scored_case(name).unwrap();
        (miniature_name(name), problem.miniature(&scored))
    });
    awkward
        .map(|case| (case.name, case.params))
        .chain(miniatures)
        .map(|(case, params)| (case, problem.input(&params, SEED)))
        .filter(|(_, input)| problem.least_traffic(input) <= MOST_BYTES)
        .map(|(case, input)| {
            let mut trial = Trial::new(problem, device, &input).unwrap();
            trial.run(&program).unwrap();
            Output {
                case,
                bits: bits(&problem.output(device, trial.args()).unwrap()),
                is_exact: is_exact(&input),
            }
        })
        .collect()
}

/// All that a problem specifies of its output.
trait Bits {
    fn bits(&self) -> Vec<u32>;
}

impl Bits for Vec<u8> {
    fn bits(&self) -> Vec<u32> {
        self.iter().copied().map(u32::from).collect()
    }
}

impl Bits for Vec<i32> {
    fn bits(&self) -> Vec<u32> {
        self.iter().copied().map(i32::cast_unsigned).collect()
    }
}

impl Bits for Vec<f32> {
    fn bits(&self) -> Vec<u32> {
        self.iter().copied().map(f32::to_bits).collect()
    }
}

impl Bits for (i32, Vec<i32>) {
    fn bits(&self) -> Vec<u32> {
        [vec![self.0.cast_unsigned()], self.1.bits()].concat()
    }
}

impl Bits for Image {
    fn bits(&self) -> Vec<u32> {
        let channels = self.pixels().iter().flat_map(|pixel| &pixel[..3]);
        channels.copied().map(f32::to_bits).collect()
    }
}
