//! `gpulab run`: a whole program, or one kernel of the user's own, with checks and counters.

mod argument;
mod job;
mod number;
mod nvcc;
mod program;
mod report;
mod shape;
mod short;
mod speed;
mod stdout;
mod structure;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::Args;
use exercise::cli::{DeviceChoice, Flags, WRONG};
use gpu_common::model::{CardProfile, Coverage};
use gpu_common::{Device, Dim3, Error, Platform, Shape, Simulation};

use self::job::{Job, Outcome};
pub(crate) use self::number::count;
use self::nvcc::Preprocessor;
use self::program::ProgramFlags;
use crate::programs::Programs;
use crate::question::QuestionFlags;

/// The time model keeps to one core, so a launch of more warp instructions than this is estimated
/// from a sample of its blocks.
const LONGEST_WHOLE_SURVEY: u64 = 20_000_000;

const ARGUMENT_HELP: &str = "\
With no kernel named, the files are built as a program and its main is run.
  gpulab run saxpy.cu timer.cpp -I include -- 1000

With a kernel, --grid and --block, that kernel alone is launched.
An ARG is a scalar, TYPE:VALUE, a buffer, TYPE:COUNT:FILL, or a struct of those, '{ARG, ARG}'.
  TYPE  i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64
  FILL  zeros, ones, iota, random, uninit, or @FILE (numbers as text)
  gpulab run scale.cu scale f32:1000:iota f32:2.5 i32:1000 --grid 4 --block 256 --print 0";

#[derive(Args)]
#[command(
    after_help = ARGUMENT_HELP,
override_usage = "gpulab run [OPTIONS] FILE... [-- PROGRAM_ARG...]\n       gpulab run [OPTIONS] FILE.cu KERNEL [ARG]... --grid X --block X",
    mut_arg("solution", |flag| flag.hide(true)),
    mut_arg("kernels", |flag| flag.hide(true)),
    mut_arg("seed", |flag| flag.help("The seed of `random` buffers [default: 0]")),
)]
pub(crate) struct Command {
    /// The CUDA source
    #[arg(value_name = "FILE.cu")]
    file: PathBuf,

    /// More files of the program; or a __global__ function, such as `scale` or 'sum<256>', and an ARG for each of its parameters
    #[arg(value_name = "FILE | KERNEL ARG")]
    words: Vec<String>,

    /// Blocks in the grid
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = shape::extents)]
    grid: Option<Dim3>,

    /// Threads in a block
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = shape::extents)]
    block: Option<Dim3>,

    /// Dynamic shared memory for each block
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    shared: u32,

    /// Run the optimised code once, with bounds checks and no counters
    #[arg(long, conflicts_with = "question")]
    no_checks: bool,

    /// Write this buffer, counting arguments from 0 (1.0 for a field), to standard output, and all else to standard error
    #[arg(long, value_name = "INDEX")]
    print: Option<String>,

    /// The warp instructions after which the simulator gives up [default: grows with the grid; none for a program]
    #[arg(long, value_name = "N", value_parser = number::count)]
    budget: Option<u64>,

    #[command(flatten)]
    flags: Flags,

    #[command(flatten)]
    preprocessor: Preprocessor,

    #[command(flatten)]
    program: ProgramFlags,

    #[command(flatten)]
    inside: QuestionFlags,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        ensure!(
            self.inside.question().is_none() || self.flags.device != DeviceChoice::Gpu,
            "only the simulator can look inside a kernel; leave out --device gpu"
        );
        // No kernel's name has a dot in it.
        match self.words.split_first() {
            Some((kernel, arguments)) if !kernel.contains('.') => {
                self.run_kernel(kernel, arguments)
            }
            _ => self.run_program(),
        }
    }

    fn run_program(&self) -> Result<ExitCode> {
        let is_for_a_kernel = self.grid.is_some() || self.block.is_some() || self.print.is_some();
        ensure!(
            !is_for_a_kernel,
            "--grid, --block and --print are for one kernel; name it after the file"
        );
        ensure!(
            !self.flags.json,
            "standard output is the program's own; use --report FILE for JSON"
        );
        let files = [self.file.clone()]
            .into_iter()
            .chain(self.words.iter().map(PathBuf::from));
        let programs = Programs {
            device: self.flags.device,
            platform: self.flags.platform(),
            no_checks: self.no_checks,
            budget: self.budget,
            report: self.program.report.as_deref(),
            inside: Some(&self.inside),
        };
        self.program
            .run(self.preprocessor.project(files.collect()), &programs)
    }

    fn run_kernel(&self, kernel: &str, arguments: &[String]) -> Result<ExitCode> {
        let mut job = self.job(kernel, arguments)?;
        let card = match self.flags.device {
            DeviceChoice::Auto if job.question.is_some() => None,
            DeviceChoice::Auto => self.flags.platform().open_card().ok(),
            DeviceChoice::Gpu => Some(self.flags.platform().open_card()?),
            DeviceChoice::Sim => None,
        };
        let has_data = self.flags.json || self.print.is_some();
        let mut stdout = stdout::claim(has_data && card.is_some())?;
        let described = card
            .as_ref()
            .map_or(self.flags.platform().card, |it| it.properties().card);
        let project = self.preprocessor.project(vec![self.file.clone()]);
        if self.preprocessor.is_given() {
            job.source = nvcc::compile(&project, kernel, described.capability, Vec::new())?;
        }
        let outcome = self.launch(&job, card.as_ref());
        let outcome = match outcome.as_ref().err().and_then(|it| it.downcast_ref()) {
            Some(Error::Compile(errors)) if nvcc::may_help(errors, &job.source) => {
                job.source = nvcc::compile(&project, kernel, described.capability, errors.clone())?;
                self.launch(&job, card.as_ref())?
            }
            _ => outcome?,
        };

        let summary = report::summary(&job, &outcome);
        if has_data {
            anstream::eprint!("{summary}");
        }
        stdout::finish(
            match (self.flags.json, has_data) {
                (true, _) => report::json(&job, &outcome, &mut stdout),
                (false, true) => report::values(&outcome, &mut stdout),
                (false, false) => stdout.write_all(summary.as_bytes()),
            }
            .and_then(|()| stdout.flush()),
        )?;
        if let Some(answer) = &outcome.answer {
            let say = |text: &str| match has_data {
                true => anstream::eprintln!("{text}"),
                false => anstream::println!("{text}"),
            };
            self.inside
                .tell(kernel, answer.as_ref().map_err(Error::clone)?, say)?;
        }
        Ok(if outcome.has_error() {
            WRONG.into()
        } else {
            ExitCode::SUCCESS
        })
    }

    fn job(&self, kernel: &str, arguments: &[String]) -> Result<Job> {
        let Some((grid, block)) = self.grid.zip(self.block) else {
            bail!(
                "to launch the kernel `{kernel}`, give --grid and --block; a program's own arguments go after --"
            );
        };
        let arguments = argument::parse_all(arguments)?;
        if let Some(index) = &self.print {
            ensure!(
                argument::arrays(&arguments)
                    .iter()
                    .any(|(position, _)| position == index),
                "--print {index} does not name a buffer; count the arguments after the kernel's name from 0"
            );
        }
        Ok(Job {
            source: job::source(&self.file, kernel)?,
            kernel: kernel.to_owned(),
            shape: Shape::new(grid, block).with_shared(self.shared),
            arguments,
            seed: self.flags.seed.unwrap_or(0),
            print: self.print.clone(),
            question: self.inside.question(),
        })
    }

    fn launch(&self, job: &Job, card: Option<&Device>) -> Result<Outcome> {
        match card {
            Some(card) => self.on_card(job, card),
            None => self.simulate(job, self.flags.platform()),
        }
    }

    /// Checks read the unoptimised code, and counters the optimised, so there are two runs.
    fn simulate(&self, job: &Job, platform: Platform) -> Result<Outcome> {
        let memory = Simulation::memory_of_this_machine();
        shape::check_simulable(job.shape, &job.buffer_sizes(), memory)?;
        let budget = self.budget.unwrap_or_else(|| shape::budget(job.shape));
        let limited = |simulation: Simulation| simulation.with_budget(budget).with_memory(memory);
        let simulator = |simulation| platform.simulator(limited(simulation));
        if self.no_checks {
            return job.run(&simulator(Simulation::FAST));
        }
        if let Some(question) = &job.question {
            let device = simulator(Simulation::CHECKED).expecting(question);
            let outcome = job.run(&device)?;
            let answer = Some(device.answer(question, &job.source, &outcome.findings));
            return Ok(Outcome { answer, ..outcome });
        }
        let mut checked = job.run(&simulator(Simulation::CHECKED))?;
        if checked.finished {
            // The time model knows one kind of card. For another there are only counters.
            let profile = CardProfile::h100();
            let surveyor = |simulation| platform.surveyor(&profile, limited(simulation));
            let counted = if profile.capability != platform.card.capability {
                job.run(&simulator(Simulation::COUNTED))?
            } else if checked.instructions <= LONGEST_WHOLE_SURVEY {
                job.run(&surveyor(Simulation::COUNTED))?
            } else {
                Outcome {
                    demand: job
                        .run_blocks(&surveyor(Simulation::FAST), Coverage::Sample)?
                        .demand,
                    ..job.run(&simulator(Simulation::COUNTED))?
                }
            };
            checked.speed = speed::estimate(job, &counted, &profile);
            if !checked.has_error() {
                checked.findings.extend(counted.findings);
            }
            checked.profile = counted.profile.filter(|_| counted.finished);
        }
        Ok(checked)
    }

    /// The simulator goes first: it finds what the card would hide, or what would hang it.
    fn on_card(&self, job: &Job, card: &Device) -> Result<Outcome> {
        if self.no_checks {
            return job.run(card);
        }
        let platform = Platform {
            card: card.properties().card,
            ..self.flags.platform()
        };
        let mut simulated = match self.simulate(job, platform) {
            Err(error) if matches!(error.downcast_ref(), Some(Error::Unsupported(_))) => {
                let mut outcome = job.run(card)?;
                outcome
                    .notes
                    .push(format!("nothing was checked, as {error}"));
                return Ok(outcome);
            }
            other => other?,
        };
        if !simulated.finished {
            simulated
                .notes
                .push("it was not run on the card; --no-checks sends it straight there".to_owned());
            return Ok(simulated);
        }
        let mut outcome = job.run(card)?;
        outcome.findings.splice(..0, simulated.findings);
        Ok(Outcome {
            profile: simulated.profile,
            speed: simulated.speed,
            ..outcome
        })
    }
}
