//! Runs each solution on its small cases, and keeps the bits of what it wrote.

use cpu_ref::render::Image;
use cpu_ref::scene::Shading;
use exercise::{Entry, Exercise, Problem, Program, Trial, miniature_name};
use gpu_common::Device;

const SEED: u32 = 1;
/// Larger cases are there for bounds checks alone.
const MOST_BYTES: u64 = 1 << 20;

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
        exact(patterns::VECTOR_ADD),
        exact(patterns::MAP),
        exact(patterns::GATHER),
        exact(patterns::SCATTER),
        exact(patterns::STENCIL),
        exact(patterns::TRANSPOSE),
        exact(patterns::REDUCE),
        exact(patterns::INCLUSIVE_SCAN),
        exact(imaging::GRAYSCALE),
        exact(imaging::BLUR),
        exact(saxpy::Saxpy),
        exact(scan::Scan),
        exact(scan::FindRepeats),
        solutions(render::Render, |frame| frame.scene.shading == Shading::Flat),
    ]
    .into_iter()
    .flatten()
}

/// The distance between two floats, given as bits. A NaN is far from everything.
pub(crate) fn difference(a: u32, b: u32) -> f32 {
    let difference = (f32::from_bits(a) - f32::from_bits(b)).abs();
    difference.min(f32::INFINITY)
}

fn exact<P: Problem<Output: Bits>>(problem: P) -> Vec<Solution> {
    solutions(problem, |_| true)
}

/// A rung that is there to be seen failing has a race, and so no bits of its own.
fn solutions<P: Problem<Output: Bits>>(
    problem: P,
    is_exact: fn(&P::Input) -> bool,
) -> Vec<Solution> {
    let exercise: &dyn Exercise = &problem;
    let names = exercise.solution_names().into_iter();
    names
        .filter(|name| !exercise.is_meant_to_fail(name))
        .map(|name| {
            let Entry { launch, source } = exercise.entry(name).unwrap();
            let source = source.with_option("--fmad=false");
            let entry = Entry { launch, source };
            Solution {
                name: format!("{}/{name}", P::INFO.name),
                run: Box::new(move |device| outputs::<P>(device, &entry, is_exact)),
            }
        })
        .collect()
}

fn outputs<P: Problem<Output: Bits>>(
    device: &Device,
    entry: &Entry,
    is_exact: fn(&P::Input) -> bool,
) -> Vec<Output> {
    let program = Program::<P>::load(device, entry).unwrap();
    let awkward = P::awkward_cases().into_iter();
    let miniatures = P::INFO.scored_cases.iter().map(|name| {
        let scored = P::scored_case(name).unwrap();
        (miniature_name(name), P::miniature(&scored))
    });
    awkward
        .map(|case| (case.name, case.params))
        .chain(miniatures)
        .map(|(case, params)| (case, P::input(&params, SEED)))
        .filter(|(_, input)| P::least_traffic(input) <= MOST_BYTES)
        .map(|(case, input)| {
            let mut trial = Trial::new(device, &input).unwrap();
            trial.run(&program).unwrap();
            Output {
                case,
                bits: P::output(device, trial.args()).unwrap().bits(),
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
