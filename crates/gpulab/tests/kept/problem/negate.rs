//! The problem `negate`.

use exercise::{Case, Info, Mismatch, Problem, REFERENCE, Scaled, Solution, Stage, compare, random};
use gpu_common::{Device, Result, Shape, Slice};
use include_dir::{Dir, include_dir};

static SOLUTIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../kernels/extra/solutions");

pub(crate) struct Negate;

impl Problem for Negate {
    const INFO: Info =
        Info { part: "extra", name: "negate", solutions: &SOLUTIONS, scored_cases: &["40000000"] };

    type Params = usize;
    type Input = Vec<i32>;
    type Args = (Slice<i32>, Slice<i32>);
    type Output = Vec<i32>;
    type Expected = Vec<i32>;

    fn solutions() -> Vec<Solution<Self>> {
        vec![Solution::new(REFERENCE, |launcher, (input, out): &Self::Args| {
            let n = input.len();
            launcher.launch("negate", Shape::cover(n, 256), &[input, &(n as i32), out])
        })]
    }

    fn awkward_cases() -> Vec<Case<usize>> {
        [0, 1, 33, 257, 1000].map(|n| Case::new(format!("n{n}"), n)).into()
    }

    fn scored_case(name: &str) -> Result<usize, String> {
        exercise::element_count(name)
    }

    fn miniature(n: &usize) -> usize {
        (*n).min(50_000)
    }

    fn scaled(&n: &usize, seed: u32) -> Scaled<'_, Vec<i32>> {
        Scaled::elements(n, move |divisor| Self::input(&n.div_ceil(divisor), seed))
    }

    fn input(n: &usize, seed: u32) -> Vec<i32> {
        random::values(*n, seed, 0, |rng| rng.i32(-99..100))
    }

    fn least_traffic(input: &Vec<i32>) -> u64 {
        8 * input.len() as u64
    }

    fn stage<'a>(stage: &mut Stage<'a>, input: &'a Vec<i32>) -> Result<Self::Args> {
        Ok((stage.input("in", input)?, stage.output("out", input.len())?))
    }

    fn output(device: &Device, (_, out): &Self::Args) -> Result<Vec<i32>> {
        device.read_output(*out)
    }

    fn expected(input: &Vec<i32>) -> Vec<i32> {
        input.iter().map(|value| -value).collect()
    }

    fn compare(_: &Vec<i32>, expected: &Vec<i32>, out: &Vec<i32>) -> Result<(), Mismatch> {
        compare::exact("out", expected, out)
    }
}
