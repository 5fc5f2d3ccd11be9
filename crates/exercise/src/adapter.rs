//! Makes a [`Definition`] of every [`Problem`].

use gpu_common::{Device, Result};
use image::RgbImage;

use crate::{
    Budgets, Case, CheckoutFile, Definition, Info, Mismatch, Problem, Scaled, Solution, Stage,
};

impl<P: Problem> Definition for P {
    type Params = P::Params;
    type Input = P::Input;
    type Args = P::Args;
    type Output = P::Output;
    type Expected = P::Expected;

    fn info(&self) -> Info {
        P::INFO
    }

    fn budgets(&self) -> Budgets {
        Budgets {
            small: P::INSTRUCTION_BUDGET,
            full_size: P::FULL_SIZE_BUDGET,
        }
    }

    fn builds_on(&self) -> &'static [Info] {
        P::BUILDS_ON
    }

    fn checkout_file(&self) -> Option<CheckoutFile> {
        P::CHECKOUT_FILE
    }

    fn launch_note(&self) -> Option<String> {
        P::HOST.map(|host| host.note())
    }

    /// The listed solutions, and then one for each other folder that holds the problem's file.
    fn solutions(&self) -> Vec<Solution<Self>> {
        let mut all = P::solutions();
        for name in P::INFO.solution_folders() {
            if P::HOST.is_some() && all.iter().all(|listed| listed.name != name) {
                all.push(Solution::with_own_launches(name));
            }
        }
        all
    }

    fn awkward_cases(&self) -> Vec<Case<P::Params>> {
        P::awkward_cases()
    }

    fn scored_case(&self, name: &str) -> Result<P::Params, String> {
        P::scored_case(name)
    }

    fn miniature(&self, scored: &P::Params) -> P::Params {
        P::miniature(scored)
    }

    fn scaled<'a>(&'a self, scored: &'a P::Params, seed: u32) -> Scaled<'a, P::Input> {
        P::scaled(scored, seed)
    }

    fn input(&self, params: &P::Params, seed: u32) -> P::Input {
        P::input(params, seed)
    }

    fn second_input(&self, params: &P::Params, seed: u32, first: &P::Input) -> P::Input {
        P::second_input(params, seed, first)
    }

    fn least_traffic(&self, input: &P::Input) -> u64 {
        P::least_traffic(input)
    }

    fn stage<'a>(&self, stage: &mut Stage<'a>, input: &'a P::Input) -> Result<P::Args> {
        P::stage(stage, input)
    }

    fn prelude(&self, args: &P::Args) -> Result<()> {
        P::prelude(args)
    }

    fn output(&self, device: &Device, args: &P::Args) -> Result<P::Output> {
        P::output(device, args)
    }

    fn expected(&self, _: &Device, input: &P::Input) -> Result<P::Expected> {
        Ok(P::expected(input))
    }

    fn compare(
        &self,
        input: &P::Input,
        expected: &P::Expected,
        output: &P::Output,
    ) -> Result<(), Mismatch> {
        P::compare(input, expected, output)
    }

    fn picture(&self, output: &P::Output) -> Option<RgbImage> {
        P::picture(output)
    }
}
