//! What a part must say to define a problem in Rust: its cases, its solutions and its host function.

use gpu_common::{Device, Error, Result};
use image::RgbImage;

use crate::{
    Budgets, Case, CheckoutFile, HostFunction, Info, Launch, Mismatch, Scaled, Solution, Stage,
};

/// A problem, as a type that holds no data. `crates/scan` is a short example.
pub trait Problem: Sized + Sync + 'static {
    /// Its name, and where its files are.
    const INFO: Info;
    /// The warp instructions that the simulator spends on one case before calling it a timeout.
    const INSTRUCTION_BUDGET: u64 = Budgets::USUAL.small;
    /// The same for a scored case, which a grade with no card runs at full size. Where most solutions
    /// are too much work, as for a scene, a small budget still finds the faults that show at once.
    const FULL_SIZE_BUDGET: u64 = Budgets::USUAL.full_size;
    /// Problems of other parts, whose solutions' files this one's solutions may include.
    const BUILDS_ON: &'static [Info] = &[];
    /// The function with which a solution may make its own launches.
    const HOST: Option<HostFunction<Self>> = None;
    /// Its file in a checkout of CS149's third assignment, if that course sets it.
    const CHECKOUT_FILE: Option<CheckoutFile> = None;

    /// What tells one case from another, such as a length.
    type Params;
    /// A case's inputs, on the host.
    type Input: Sync;
    /// What launch code is given: sizes, and arrays on the device.
    type Args;
    /// What a run leaves behind, on the host.
    type Output;
    /// What the output is held against.
    type Expected;

    /// The solutions that Rust has something to say of. One is called `reference`. With a
    /// [`HOST`](Self::HOST), the others are found from their folders, and make their own launches.
    fn solutions() -> Vec<Solution<Self>>;

    /// The small cases that find bugs, smallest first.
    fn awkward_cases() -> Vec<Case<Self::Params>>;
    /// The full-size case with this name, or the reason why there is none.
    fn scored_case(name: &str) -> Result<Self::Params, String>;
    /// A scored case, shrunk until the simulator can check it.
    fn miniature(scored: &Self::Params) -> Self::Params;
    /// A scored case's inputs at the smaller sizes from which its times are estimated.
    fn scaled(scored: &Self::Params, seed: u32) -> Scaled<'_, Self::Input>;

    /// Makes a case's inputs. The same seed gives the same inputs.
    fn input(params: &Self::Params, seed: u32) -> Self::Input;
    /// An input that costs as much as `first` but has another answer, for timing to alternate with.
    fn second_input(params: &Self::Params, seed: u32, _first: &Self::Input) -> Self::Input {
        Self::input(params, !seed)
    }
    /// The fewest bytes that any solution must move through device memory.
    fn least_traffic(input: &Self::Input) -> u64;

    /// Puts the inputs on the device, and makes room for the outputs.
    fn stage<'a>(stage: &mut Stage<'a>, input: &'a Self::Input) -> Result<Self::Args>;
    /// Given work that comes before the solution's in every run, and is timed with it.
    fn prelude(_args: &Self::Args) -> Result<()> {
        Ok(())
    }
    /// Fetches the outputs, with [`Device::read_output`].
    fn output(device: &Device, args: &Self::Args) -> Result<Self::Output>;

    /// Works out the answer from the host's own copy of the inputs.
    fn expected(input: &Self::Input) -> Self::Expected;
    /// Says how `output` is wrong, if it is.
    fn compare(
        input: &Self::Input,
        expected: &Self::Expected,
        output: &Self::Output,
    ) -> Result<(), Mismatch>;
    /// A right output as a picture, if it is one worth seeing.
    fn picture(_output: &Self::Output) -> Option<RgbImage> {
        None
    }
}

impl<P: Problem> Solution<P> {
    /// A solution that passes every check.
    pub fn new(name: &'static str, launch: Launch<P>) -> Self {
        Self::of(name, launch, P::HOST)
    }

    /// A solution that passes every check, and whose file defines the problem's host function.
    pub fn with_own_launches(name: &'static str) -> Self {
        Self::new(name, |_, _| {
            Err(Error::Signature(
                "the solution does not define its host function".to_owned(),
            ))
        })
    }

    /// A solution that is there to be seen failing.
    pub fn faulty(name: &'static str, launch: Launch<P>) -> Self {
        Self::new(name, launch).meant_to_fail()
    }
}
