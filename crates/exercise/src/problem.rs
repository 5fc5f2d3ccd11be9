//! What a part must say to define a problem.

use std::path::{Path, PathBuf};

use gpu_common::{Device, Error, Launcher, Result};
use image::RgbImage;
use include_dir::Dir;

use crate::{Case, HostFunction, Mismatch, Scaled, Stage};

/// A problem, as a type that holds no data. `crates/scan` is a short example.
pub trait Problem: Sized + Sync + 'static {
    /// Its name, and where its files are.
    const INFO: Info;
    /// The warp instructions that the simulator spends on one case before calling it a timeout.
    const INSTRUCTION_BUDGET: u64 = 600_000_000;
    /// Problems of other parts, whose solutions' files this one's solutions may include.
    const BUILDS_ON: &'static [Info] = &[];
    /// The function with which a solution may make its own launches.
    const HOST: Option<HostFunction<Self>> = None;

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

/// The extension of a solution that a handout holds compiled, in place of its source.
pub const PREBUILT: &str = "prebuilt";

/// A problem's name, and where its files are.
#[derive(Clone, Copy, Debug)]
pub struct Info {
    /// The folder under `kernels/`.
    pub part: &'static str,
    /// The file's name, without `.cu`.
    pub name: &'static str,
    /// `kernels/<part>/solutions`, embedded.
    pub solutions: &'static Dir<'static>,
    /// The names of the cases that the course scores.
    pub scored_cases: &'static [&'static str],
}

impl Info {
    /// The student's file, within a `kernels` folder.
    pub fn student_file(&self, kernels: &Path) -> PathBuf {
        kernels.join(self.part).join(self.file_name())
    }

    /// A solution's file, within a `kernels` folder.
    pub fn solution_file(&self, kernels: &Path, solution: &str) -> PathBuf {
        self.solutions_folder(kernels)
            .join(solution)
            .join(self.file_name())
    }

    pub(crate) fn solutions_folder(&self, kernels: &Path) -> PathBuf {
        kernels.join(self.part).join("solutions")
    }

    /// The text of a solution's embedded file, with this extension.
    pub(crate) fn embedded(&self, solution: &str, extension: &str) -> Option<&'static str> {
        let path = Path::new(solution)
            .join(self.name)
            .with_extension(extension);
        self.solutions.get_file(path)?.contents_utf8()
    }

    /// Whether a solution's file is embedded, as source or compiled.
    pub(crate) fn has_file(&self, solution: &str) -> bool {
        ["cu", PREBUILT]
            .iter()
            .any(|extension| self.embedded(solution, extension).is_some())
    }

    /// The names of the part's folders of solutions.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &'static str> {
        self.solutions.dirs().filter_map(|it| it.path().to_str())
    }

    fn file_name(&self) -> String {
        format!("{}.cu", self.name)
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
