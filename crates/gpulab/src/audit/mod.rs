//! `gpulab audit`, and the faults that it plants in the parts' solutions.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use exercise::cli::WRONG;
use include_dir::{Dir, include_dir};
use maintainer::{Audit, Fault, Proof};

use crate::options::Options;

static FAULTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/audit/faults");

#[derive(Args)]
pub(crate) struct Command {
    #[command(flatten)]
    options: Options,

    /// Check only --solution, on the small cases, under this many consecutive seeds
    #[arg(long, value_name = "N", requires = "solution", value_parser = clap::value_parser!(u32).range(1..))]
    seeds: Option<u32>,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let flags = &self.options.flags;
        let assignments = self.options.assignments_electing(|_| true)?;
        let mut examiner = self.options.examiner()?;
        examiner.pictures = None;
        flags.say(format_args!(
            "Device: {}. Seed: {}.\n",
            examiner.device_name(),
            examiner.seed
        ));

        let faults = Fault::read_all(&FAULTS)?;
        let mut proofs = Vec::new();
        for assignment in &assignments {
            let mut audit = Audit {
                examiner: examiner.clone(),
                assignment,
                conclude: &mut |proof: Proof| {
                    flags.say(&proof);
                    proofs.push(proof);
                },
            };
            if audit.needs_nvrtc()? {
                flags.say(format_args!(
                    "-      {}: skipped, as it needs NVRTC",
                    assignment.name()
                ));
                continue;
            }
            match self.seeds {
                Some(seeds) => {
                    audit.many_seeds(&flags.solution, &flags.kernels_folder()?, seeds)?
                }
                None => match assignment.exercise.own_files() {
                    Some(files) => audit.everything(&Fault::read_own(files)?)?,
                    None => audit.everything(&faults)?,
                },
            }
        }

        let failed = proofs.iter().filter(|proof| !proof.holds).count();
        flags.say(format_args!(
            "\naudit: {} passed, {failed} failed",
            proofs.len() - failed
        ));
        if flags.json {
            let (device, seed) = (examiner.device_name(), examiner.seed);
            anstream::println!(
                "{}",
                serde_json::json!({ "format": 1, "device": device, "seed": seed, "proofs": proofs })
            );
        }
        Ok(if failed == 0 {
            ExitCode::SUCCESS
        } else {
            WRONG.into()
        })
    }
}

#[cfg(test)]
mod tests {
    use exercise::miniature_name;

    use super::*;
    use crate::course;

    #[test]
    fn every_fault_applies_and_names_a_case_that_grading_runs() {
        let (course, faults) = (course::all(), Fault::read_all(&FAULTS).unwrap());
        assert!(faults.len() >= 40);
        for fault in faults {
            let assignment = course
                .iter()
                .find(|it| it.name() == fault.problem)
                .expect(&fault.problem);
            fault.plant(assignment.exercise).unwrap();
            let mut cases = assignment.exercise.awkward_case_names();
            cases.extend(assignment.cases.iter().map(|case| miniature_name(case)));
            cases.extend(assignment.cases.clone());
            assert!(cases.contains(&fault.case), "{}", fault.name);
        }
    }
}
