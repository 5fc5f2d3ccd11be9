//! The problem that is made of a manifest.

use exercise::{
    Arithmetic, Budgets, Case, Definition, HostFunction, Info, Mismatch, OwnFiles, REFERENCE,
    Scaled, Solution, Stage,
};
use gpu_common::{Device, Error, Launcher, Result};

use crate::args::Args;
use crate::array::Arrays;
use crate::built_in::{BuiltIn, Cores, GivenLaunch, Twin};
use crate::input::Input;
use crate::instance::Instance;
use crate::manifest::Manifest;
use crate::reference;
use crate::shrink::Params;

/// A problem that was read from a manifest. Its parts last as long as the program.
pub struct ManifestProblem {
    pub(crate) info: Info,
    pub(crate) manifest: &'static Manifest,
    pub(crate) origin: Origin,
}

pub(crate) enum Origin {
    Own(&'static OwnFiles),
    BuiltIn(BuiltIn),
}

impl ManifestProblem {
    /// What each scored case is worth.
    pub fn points(&self) -> f64 {
        self.manifest.points
    }

    /// Its CPU twins, if it is built in.
    pub fn twin(&self) -> Option<Twin> {
        self.built_in().map(|it| it.twin)
    }

    /// What one of those twins gives.
    pub fn answer(&self, cores: Cores, input: &Input) -> Option<Arrays> {
        let (twin, mut outputs) = (self.twin()?, input.blank_outputs());
        twin(cores, input, &mut outputs);
        Some(outputs)
    }

    /// The inputs for these sizes, and for any other scalars that are not to have their defaults.
    pub fn input_with(&self, scalars: &[(&str, usize)], seed: u32) -> Result<Input> {
        let instance = Instance::with(&self.manifest.cases.arguments, scalars);
        let instance = instance.map_err(|mistake| Error::Setup(mistake.message))?;
        Ok(Input::new(&instance, seed))
    }

    fn built_in(&self) -> Option<&BuiltIn> {
        match &self.origin {
            Origin::BuiltIn(built_in) => Some(built_in),
            Origin::Own(_) => None,
        }
    }

    fn given_launch(&self) -> Option<GivenLaunch> {
        self.built_in()?.launch
    }

    fn host_function(&self) -> HostFunction<Self> {
        HostFunction::new(&self.manifest.cases.arguments.signature.text, Args::call)
    }
}

impl Definition for ManifestProblem {
    type Params = Params;
    type Input = Input;
    type Args = Args;
    type Output = Arrays;
    type Expected = Arrays;

    fn info(&self) -> Info {
        self.info
    }

    fn budgets(&self) -> Budgets {
        self.manifest.budgets
    }

    fn builds_on(&self) -> &'static [Info] {
        self.built_in().map_or(&[], |it| it.builds_on)
    }

    fn own_files(&self) -> Option<&OwnFiles> {
        match self.origin {
            Origin::Own(files) => Some(files),
            Origin::BuiltIn(_) => None,
        }
    }

    fn launch_note(&self) -> Option<String> {
        self.given_launch().map(|_| self.host_function().note())
    }

    /// The reference comes first.
    fn solutions(&self) -> Vec<Solution<Self>> {
        let solution = |name, launch| Solution::of(name, launch, Some(self.host_function()));
        let others = self
            .info
            .solution_folders()
            .filter(|&name| name != REFERENCE);
        let mut all = vec![solution(
            REFERENCE,
            self.given_launch().unwrap_or(no_launch),
        )];
        all.extend(others.map(|name| solution(name, no_launch)));
        all
    }

    fn awkward_cases(&self) -> Vec<Case<Params>> {
        self.manifest.cases.awkward.clone()
    }

    fn scored_case(&self, name: &str) -> Result<Params, String> {
        self.manifest.cases.scored_case(name)
    }

    fn miniature(&self, scored: &Params) -> Params {
        scored.miniature()
    }

    fn scaled<'a>(&'a self, scored: &'a Params, seed: u32) -> Scaled<'a, Input> {
        let make = move |divisor| Input::new(scored.divided(divisor), seed);
        Scaled::elements(scored.whole().elements(), make)
            .shrinking(scored.shrinking(), scored.last_divisor())
    }

    fn input(&self, params: &Params, seed: u32) -> Input {
        Input {
            scale: params.scale,
            ..Input::new(params.whole(), seed)
        }
    }

    fn least_traffic(&self, input: &Input) -> u64 {
        input.instance.traffic
    }

    fn arithmetic(&self, params: &Params) -> Option<Arithmetic> {
        params.whole().arithmetic
    }

    fn stage<'a>(&self, stage: &mut Stage<'a>, input: &'a Input) -> Result<Args> {
        Args::stage(input, stage, &self.manifest.cases.arguments.signature)
    }

    fn output(&self, device: &Device, args: &Args) -> Result<Arrays> {
        args.read_outputs(device)
    }

    fn expected(&self, device: &Device, input: &Input) -> Result<Arrays> {
        self.answer(Cores::All, input)
            .map_or_else(|| reference::answer(self, device, input), Ok)
    }

    fn compare(&self, input: &Input, expected: &Arrays, output: &Arrays) -> Result<(), Mismatch> {
        match (input.compare(expected, output), self.built_in()) {
            (Err(mismatch), Some(it)) => (it.review)(mismatch, input, expected, output),
            (comparison, _) => comparison,
        }
    }
}

/// What runs a file that has no host function, where no launches are given.
fn no_launch(_: &Launcher<'_>, args: &Args) -> Result<()> {
    let message = format!(
        "the file must define `{}`, to launch its kernels",
        args.signature
    );
    Err(Error::Signature(message))
}
