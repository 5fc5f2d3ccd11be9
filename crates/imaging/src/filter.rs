//! What sets one filter apart, and the problem that is made of it.

use exercise::{
    Case, HostFunction, Info, Mismatch, Problem, REFERENCE, Scaled, Solution, Stage, compare,
    random, sides,
};
use gpu_common::{Call, Device, Launcher, Result, Slice};
use include_dir::{Dir, include_dir};

use crate::Params;
use crate::mismatch::illustrate;

static SOLUTIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../kernels/imaging/solutions");

/// The longest side of a named case, at which the index of any byte still fits an `int`.
const MAX_SIDE: usize = 1 << 14;
const MINIATURE_SIDE: usize = 128;
/// Widths and heights: lines, shapes on either side of a block, and oblongs both ways up.
const AWKWARD_SIZES: [(usize, usize); 11] = [
    (0, 0),
    (1, 1),
    (2, 1),
    (1, 2),
    (3, 2),
    (16, 1),
    (15, 17),
    (16, 16),
    (33, 18),
    (3, 300),
    (528, 7),
];
/// More than a grid of a fixed size is likely to cover.
const LARGE_SIZE: (usize, usize) = (1031, 1025);

/// A function from a picture to one of the same size, with one byte a pixel.
pub trait Filter: Sized + Sync + 'static {
    /// The name of the problem, of its file and of its kernel.
    const NAME: &'static str;
    /// The signature of its [`HostFunction`].
    const HOST: &'static str;
    /// How many bytes a pixel of its input has.
    const CHANNELS: usize;
    /// What the kernel calls its input and its output.
    const LABELS: [&'static str; 2];
    /// The awkward cases that it has beyond the shared sizes, which come first.
    const OWN_CASES: &'static [(&'static str, Params)];

    /// Launches the reference's kernel, or a student's.
    fn launch(launcher: &Launcher<'_>, args: &Args) -> Result<()>;
    /// The arguments of its host function.
    fn call(args: &Args) -> Call;
    /// The CPU twin on one core, which is the definition.
    fn serial(input: &Input, out: &mut [u8]);
    /// The CPU twin on all cores.
    fn parallel(input: &Input, out: &mut [u8]);
    /// Whether `actual` is right for this pixel, though it is not what the CPU twin gives.
    fn forgives(_input: &Input, _pixel: usize, _actual: u8) -> bool {
        false
    }
}

/// A picture on the host.
pub struct Input {
    /// Its size.
    pub params: Params,
    /// Its pixels, row after row from the top.
    pub bytes: Vec<u8>,
}

/// What launch code is given.
pub struct Args {
    pub(crate) params: Params,
    pub(crate) input: Slice<u8>,
    pub(crate) out: Slice<u8>,
}

impl Args {
    /// The start of a call to a host function: both pictures, the width and the height.
    pub(crate) fn pictures(&self) -> Call {
        let [width, height, _] = self.params.ints();
        Call::new()
            .with(self.input)
            .with(self.out)
            .with(width)
            .with(height)
    }
}

/// A filter, as a problem.
pub struct Warmup<F>(pub(crate) F);

impl<F: Filter> Problem for Warmup<F> {
    const INFO: Info = Info {
        part: "imaging",
        name: F::NAME,
        solutions: &SOLUTIONS,
        scored_cases: &["8192x8192"],
    };
    const HOST: Option<HostFunction<Self>> = Some(HostFunction::new(F::HOST, F::call));

    type Params = Params;
    type Input = Input;
    type Args = Args;
    type Output = Vec<u8>;
    type Expected = Vec<u8>;

    fn solutions() -> Vec<Solution<Self>> {
        vec![Solution::new(REFERENCE, F::launch)]
    }

    fn awkward_cases() -> Vec<Case<Params>> {
        let sized = |(width, height)| {
            Case::new(format!("{width}x{height}"), Params::new(width, height, 1))
                .edge_if((width, height) == (1, 1))
        };
        let own = F::OWN_CASES
            .iter()
            .map(|&(name, params)| Case::new(name, params));
        let large = sized(LARGE_SIZE).with_bounds_checks_alone();
        let small = AWKWARD_SIZES.into_iter().map(sized).chain(own);
        small.chain([large]).collect()
    }

    fn scored_case(name: &str) -> Result<Params, String> {
        sides(name, MAX_SIDE).map(|(width, height)| Params::new(width, height, 1))
    }

    fn miniature(scored: &Params) -> Params {
        let [width, height] = [scored.width, scored.height].map(|side| side.min(MINIATURE_SIDE));
        Params::new(width, height, scored.radius)
    }

    fn scaled(scored: &Params, seed: u32) -> Scaled<'_, Input> {
        Scaled::elements(scored.pixels(), move |divisor| {
            let [width, height] =
                [scored.width, scored.height].map(|side| side.div_ceil(divisor.isqrt()));
            Self::input(&Params::new(width, height, scored.radius), seed)
        })
    }

    fn input(&params: &Params, seed: u32) -> Input {
        let bytes = random::values(F::CHANNELS * params.pixels(), seed, 0, |rng| rng.u8(..));
        Input { params, bytes }
    }

    fn least_traffic(input: &Input) -> u64 {
        (input.bytes.len() + input.params.pixels()) as u64
    }

    fn stage<'a>(stage: &mut Stage<'a>, input: &'a Input) -> Result<Args> {
        let [from, to] = F::LABELS;
        Ok(Args {
            params: input.params,
            input: stage.input(from, &input.bytes)?,
            out: stage.output(to, input.params.pixels())?,
        })
    }

    fn output(device: &Device, args: &Args) -> Result<Vec<u8>> {
        device.read_output(args.out)
    }

    fn expected(input: &Input) -> Vec<u8> {
        let mut out = vec![0; input.params.pixels()];
        F::parallel(input, &mut out);
        out
    }

    fn compare(input: &Input, expected: &Vec<u8>, out: &Vec<u8>) -> Result<(), Mismatch> {
        let mut wanted = expected.clone();
        for (pixel, (wanted, &actual)) in wanted.iter_mut().zip(out).enumerate() {
            if actual != *wanted && F::forgives(input, pixel, actual) {
                *wanted = actual;
            }
        }
        let [_, label] = F::LABELS;
        compare::exact(label, &wanted, out)
            .map_err(|mismatch| illustrate(mismatch, input.params, &wanted, out))
    }
}
