//! The problem `saxpy`, which is scored on its kernel's time alone.

use exercise::{
    Case, CheckoutFile, HostFunction, Info, Mismatch, Problem, REFERENCE, Scaled, Solution, Stage,
    TUNED, awkward_lengths, compare, element_count, random,
};
use gpu_common::{Device, Result};
use include_dir::{Dir, include_dir};

use crate::{SaxpyArgs, reference};

static SOLUTIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../kernels/saxpy/solutions");

/// More threads than a grid of a fixed size is likely to have.
const LARGE: usize = (1 << 20) + 1;

/// Absolute or relative. Fusing the multiply and the add moves a result by 2e-6 at the most.
const TOLERANCE: f32 = 1e-5;

pub(crate) const SAXPY_CUDA: &str =
    "void saxpyCuda(int N, float alpha, float* x, float* y, float* result)";

/// The part of the tuned `saxpyCuda` that is scored. Every grade times the tuned solution, and
/// entering here spares each of those runs a gigabyte of copies that would not be counted.
const LAUNCH_SAXPY: HostFunction<Saxpy> = HostFunction::<Saxpy>::new(
    "void launch_saxpy(int n, float alpha, const float* x, const float* y, float* result)",
    |args| args.scalars().with(args.x).with(args.y).with(args.result),
);

/// Single-precision alpha times x plus y.
pub struct Saxpy;

/// An input, on the host.
pub struct Vectors {
    /// The factor.
    pub alpha: f32,
    /// What it multiplies.
    pub x: Vec<f32>,
    /// What is added.
    pub y: Vec<f32>,
}

impl Problem for Saxpy {
    const INFO: Info = Info {
        part: "saxpy",
        name: "saxpy",
        solutions: &SOLUTIONS,
        scored_cases: &["100000000"],
    };
    const HOST: Option<HostFunction<Self>> = Some(
        HostFunction::<Self>::new(SAXPY_CUDA, |args| args.call().timing_kernels_alone())
            .taking_host_arrays(),
    );
    const CHECKOUT_FILE: Option<CheckoutFile> = Some(CheckoutFile {
        path: "saxpy/saxpy.cu",
        sign: None,
        functions: &[],
        cold_start_ms: 0.0,
        driver: None,
    });

    /// The length, and alpha.
    type Params = (usize, f32);
    type Input = Vectors;
    type Args = SaxpyArgs;
    type Output = Vec<f32>;
    type Expected = Vec<f32>;

    fn solutions() -> Vec<Solution<Self>> {
        vec![
            Solution::new(REFERENCE, reference::saxpy),
            Solution::with_own_launches(TUNED).entered_by(LAUNCH_SAXPY),
        ]
    }

    fn awkward_cases() -> Vec<Case<Self::Params>> {
        let lengths = awkward_lengths(&[1023, 65_537])
            .into_iter()
            .zip([2.0, -0.7, 3.1].into_iter().cycle());
        let case = |(len, alpha)| Case::new(format!("n{len}"), (len, alpha)).edge_if(len <= 1);
        let large = case((LARGE, 2.0)).with_bounds_checks_alone();
        lengths.map(case).chain([large]).collect()
    }

    fn scored_case(name: &str) -> Result<Self::Params, String> {
        Ok((element_count(name)?, 2.0))
    }

    fn miniature(&(len, alpha): &Self::Params) -> Self::Params {
        (len.div_ceil(500).min(250_000), alpha)
    }

    fn scaled(&(len, alpha): &Self::Params, seed: u32) -> Scaled<'_, Vectors> {
        Scaled::elements(len, move |divisor| {
            Self::input(&(len.div_ceil(divisor), alpha), seed)
        })
    }

    fn input(&(len, alpha): &Self::Params, seed: u32) -> Vectors {
        let vector = |stream| random::values(len, seed, stream, |rng| 20.0 * rng.f32() - 10.0);
        Vectors {
            alpha,
            x: vector(0),
            y: vector(1),
        }
    }

    fn least_traffic(input: &Vectors) -> u64 {
        3 * size_of_val(&input.x[..]) as u64
    }

    fn stage<'a>(stage: &mut Stage<'a>, input: &'a Vectors) -> Result<SaxpyArgs> {
        Ok(SaxpyArgs {
            alpha: input.alpha,
            x: stage.input("x", &input.x)?,
            y: stage.input("y", &input.y)?,
            result: stage.output("result", input.x.len())?,
        })
    }

    fn output(device: &Device, args: &SaxpyArgs) -> Result<Vec<f32>> {
        device.read_output(args.result)
    }

    fn expected(input: &Vectors) -> Vec<f32> {
        let mut result = vec![0.0; input.x.len()];
        cpu_ref::saxpy::parallel(input.alpha, &input.x, &input.y, &mut result);
        result
    }

    fn compare(_: &Vectors, expected: &Vec<f32>, output: &Vec<f32>) -> Result<(), Mismatch> {
        compare::close("result", expected, output, TOLERANCE)
    }
}
