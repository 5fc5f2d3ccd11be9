//! What a part must say to define a problem: its cases, its solutions and its host function.

use gpu_common::{Call, Device, Error, Launcher, Result};
use image::RgbImage;

use crate::{Case, CheckoutFile, Info, Mismatch, Scaled, Stage};

/// A problem, as a type that holds no data. `crates/scan` is a short example.
pub trait Problem: Sized + Sync + 'static {
    /// Its name, and where its files are.
    const INFO: Info;
    /// The warp instructions that the simulator spends on one case before calling it a timeout.
    const INSTRUCTION_BUDGET: u64 = 600_000_000;
    /// Whether, with no card, a grade runs the largest scored case on the simulator. It is false
    /// where even the best solution is too much work, as for a scene or a matrix product.
    const RUNS_AT_FULL_SIZE: bool = true;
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

/// Queues one run of a solution's kernels.
pub type Launch<P> = fn(&Launcher<'_>, &<P as Problem>::Args) -> Result<()>;

/// The file `kernels/<part>/solutions/<name>/<problem>.cu`, and the code that launches it.
pub struct Solution<P: Problem> {
    pub(crate) name: &'static str,
    pub(crate) launch: Launch<P>,
    pub(crate) host: Option<HostFunction<P>>,
    pub(crate) is_correct: bool,
}

impl<P: Problem> Solution<P> {
    /// A solution that passes every check.
    pub fn new(name: &'static str, launch: Launch<P>) -> Self {
        Self {
            name,
            launch,
            host: P::HOST,
            is_correct: true,
        }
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

    /// Says that it is there to be seen failing.
    pub fn meant_to_fail(mut self) -> Self {
        self.is_correct = false;
        self
    }

    /// Runs it by this function of its file, in place of the problem's host function.
    pub fn entered_by(mut self, host: HostFunction<P>) -> Self {
        self.host = Some(host);
        self
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::all().find(|solution| solution.name == name)
    }

    /// The listed solutions, and then one for each other folder that holds the problem's file.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let mut all = P::solutions();
        for name in P::INFO.folders().filter(|name| P::INFO.has_file(name)) {
            if P::HOST.is_some() && all.iter().all(|listed| listed.name != name) {
                all.push(Self::with_own_launches(name));
            }
        }
        all.into_iter()
    }

    /// The host functions that its file may define, in order of preference.
    pub(crate) fn signatures(&self) -> Vec<&'static str> {
        let host = self.host.as_ref();
        host.map(HostFunction::signatures).unwrap_or_default()
    }
}

/// A problem's host function. A file that defines it is run by it, and not by launch code in Rust.
pub struct HostFunction<P: Problem> {
    pub(crate) signature: &'static str,
    pub(crate) call: fn(&P::Args) -> Call,
    pub(crate) builds_on: Option<&'static str>,
    pub(crate) takes_host_arrays: bool,
    pub(crate) fetches_output: bool,
}

impl<P: Problem> HostFunction<P> {
    /// `signature` is in C++, with every parameter named, and `call` gives the arguments for it.
    pub const fn new(signature: &'static str, call: fn(&P::Args) -> Call) -> Self {
        Self {
            signature,
            call,
            builds_on: None,
            takes_host_arrays: false,
            fetches_output: false,
        }
    }

    /// Names another problem's host function, which a file may define instead of this one. Launch
    /// code can then use it, through [`Launcher::call_host`](gpu_common::Launcher::call_host).
    pub const fn building_on(mut self, signature: &'static str) -> Self {
        self.builds_on = Some(signature);
        self
    }

    /// Has the starter say that the arrays are in host memory.
    pub const fn taking_host_arrays(mut self) -> Self {
        self.takes_host_arrays = true;
        self
    }

    /// Says that it ends by fetching its output, and has a last `int` that is 0 when it need not.
    /// An estimate can sample the last launch only if nothing reads what that launch writes.
    pub const fn fetching_output(mut self) -> Self {
        self.fetches_output = true;
        self
    }

    pub(crate) fn signatures(&self) -> Vec<&'static str> {
        [self.signature].into_iter().chain(self.builds_on).collect()
    }

    /// What the starter ends with.
    pub(crate) fn note(&self) -> String {
        let side = if self.takes_host_arrays {
            "host"
        } else {
            "device"
        };
        format!(
            "\n// The launches are made for you. To make your own instead, with any kernels and any\n\
             // <<<grid, block>>>, define this function here. Its arrays are in {side} memory.\n\
             //\n\
             //     {}\n\
             //\n\
             // Guide: docs/student/launches.md\n",
            self.signature
        )
    }
}
