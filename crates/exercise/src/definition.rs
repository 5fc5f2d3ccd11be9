//! What the flow needs of a problem, whether that is written in Rust or read from a manifest.

use gpu_common::{Call, Device, Launcher, Result};
use image::RgbImage;

use crate::{Arithmetic, Budgets, Case, CheckoutFile, Info, Mismatch, OwnFiles, Scaled, Stage};

/// A problem, as a value. Each item means what its namesake in [`Problem`](crate::Problem) does.
pub trait Definition: Sized + Sync + 'static {
    /// What tells one case from another.
    type Params;
    /// A case's inputs, on the host.
    type Input: Sync;
    /// What launch code is given.
    type Args;
    /// What a run leaves behind, on the host.
    type Output;
    /// What the output is held against.
    type Expected;

    /// Its name, and where its files are.
    fn info(&self) -> Info;
    /// What the simulator may spend on a case.
    fn budgets(&self) -> Budgets;
    /// Problems of other parts, whose solutions' files this one's solutions may include.
    fn builds_on(&self) -> &'static [Info];
    /// Its file in a checkout of CS149's third assignment, if that course sets it.
    fn checkout_file(&self) -> Option<CheckoutFile> {
        None
    }
    /// What it was read from, if it is a course's own. Its answers then come from its reference.
    fn own_files(&self) -> Option<&OwnFiles> {
        None
    }
    /// What its starter ends with: how to take over the launches, if they are given.
    fn launch_note(&self) -> Option<String>;
    /// Every solution.
    fn solutions(&self) -> Vec<Solution<Self>>;

    /// The small cases that find bugs.
    fn awkward_cases(&self) -> Vec<Case<Self::Params>>;
    /// The full-size case with this name, or the reason why there is none.
    fn scored_case(&self, name: &str) -> Result<Self::Params, String>;
    /// A scored case, shrunk until the simulator can check it.
    fn miniature(&self, scored: &Self::Params) -> Self::Params;
    /// A scored case's inputs at the smaller sizes from which its times are estimated.
    fn scaled<'a>(&'a self, scored: &'a Self::Params, seed: u32) -> Scaled<'a, Self::Input>;

    /// Makes a case's inputs.
    fn input(&self, params: &Self::Params, seed: u32) -> Self::Input;
    /// An input that costs as much as `first` but has another answer.
    fn second_input(&self, params: &Self::Params, seed: u32, _first: &Self::Input) -> Self::Input {
        self.input(params, !seed)
    }
    /// The fewest bytes that any solution must move through device memory.
    fn least_traffic(&self, input: &Self::Input) -> u64;
    /// The arithmetic in a case, if there is enough to matter.
    fn arithmetic(&self, _params: &Self::Params) -> Option<Arithmetic> {
        None
    }

    /// Puts the inputs on the device, and makes room for the outputs.
    fn stage<'a>(&self, stage: &mut Stage<'a>, input: &'a Self::Input) -> Result<Self::Args>;
    /// Given work that comes before the solution's in every run.
    fn prelude(&self, _args: &Self::Args) -> Result<()> {
        Ok(())
    }
    /// Fetches the outputs.
    fn output(&self, device: &Device, args: &Self::Args) -> Result<Self::Output>;

    /// Works out the answer for a run on `device`. An error here never costs marks: it is one of
    /// set-up, or [`Unsupported`](gpu_common::Error::Unsupported) if the simulator is not up to it.
    fn expected(&self, device: &Device, input: &Self::Input) -> Result<Self::Expected>;
    /// Says how `output` is wrong, if it is.
    fn compare(
        &self,
        input: &Self::Input,
        expected: &Self::Expected,
        output: &Self::Output,
    ) -> Result<(), Mismatch>;
    /// A right output as a picture, if it is one worth seeing.
    fn picture(&self, _output: &Self::Output) -> Option<RgbImage> {
        None
    }
}

/// Queues one run of a solution's kernels.
pub type Launch<P> = fn(&Launcher<'_>, &<P as Definition>::Args) -> Result<()>;

/// The file `kernels/<part>/solutions/<name>/<problem>.cu`, and the code that launches it.
pub struct Solution<P: Definition> {
    pub(crate) name: &'static str,
    pub(crate) launch: Launch<P>,
    pub(crate) host: Option<HostFunction<P>>,
    pub(crate) is_correct: bool,
}

impl<P: Definition> Solution<P> {
    /// A right solution. It is run by `host` if its file defines that, and otherwise by `launch`.
    pub fn of(name: &'static str, launch: Launch<P>, host: Option<HostFunction<P>>) -> Self {
        Self {
            name,
            launch,
            host,
            is_correct: true,
        }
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

    pub(crate) fn named(problem: &P, name: &str) -> Option<Self> {
        problem.solutions().into_iter().find(|it| it.name == name)
    }

    /// The host functions that its file may define, in order of preference.
    pub(crate) fn signatures(&self) -> Vec<&'static str> {
        let host = self.host.as_ref();
        host.map(HostFunction::signatures).unwrap_or_default()
    }
}

/// A problem's host function. A file that defines it is run by it, and not by launch code in Rust.
pub struct HostFunction<P: Definition> {
    pub(crate) signature: &'static str,
    pub(crate) call: fn(&P::Args) -> Call,
    pub(crate) builds_on: Option<&'static str>,
    pub(crate) takes_host_arrays: bool,
    pub(crate) fetches_output: bool,
}

impl<P: Definition> HostFunction<P> {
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
    pub fn note(&self) -> String {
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
