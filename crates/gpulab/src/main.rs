//! The command line. Each subcommand is a module with a `Command` and its `run`.

mod accuracy;
#[cfg(feature = "audit")]
mod audit;
mod autograde;
mod batch;
mod calibrate;
mod card_profile;
mod check;
mod checkout;
mod course;
mod course_flag;
mod doctor;
mod exec;
mod findings;
mod glibc;
mod grade;
mod gradescope;
mod handout;
mod hint;
mod init;
mod lab;
mod nvcc;
mod occupancy;
mod onwards;
mod options;
mod page;
mod peers;
mod prebuild;
mod profile;
mod programs;
mod proof;
mod question;
mod run;
mod solution;
mod starters;
mod watch;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use exercise::cli;

/// A GPU programming course in a box: fill in CUDA kernels, and have them checked and graded
#[derive(Parser)]
#[command(name = "gpulab", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check, time and score kernels
    Grade(grade::Command),
    /// Check that kernels are right, and show what they print
    Check(check::Command),
    /// Check each problem as you save it, and move on when it passes
    Watch(watch::Command),
    /// Give hints on a problem, one step at a time
    Hint(hint::Command),
    /// Print one of a problem's solutions, once your own passes
    Solution(solution::Command),
    /// Run a lesson on how threads, warps and memory behave
    Lab(lab::Command),
    /// Work out how many blocks fit on an SM, and what limits them
    Occupancy(occupancy::Command),
    /// Show where the time goes, line by line, and what to do about it
    Profile(profile::Command),
    /// Run a whole CUDA program, or one kernel, with checks and counters
    Run(run::Command),
    /// Run make, CMake or any command, with its CUDA programs on the simulator
    Exec(exec::Command),
    /// Prove the grader: every solution passes, and every starter and planted fault fails
    #[cfg(feature = "audit")]
    Audit(audit::Command),
    /// Time the tuned solutions beside NVIDIA's libraries, on a card
    Peers(peers::Command),
    /// Measure a card, so that machines without one can estimate times for it
    Calibrate(calibrate::Command),
    /// Hold the estimates against times that were measured on a card
    #[command(hide = true)]
    Accuracy(accuracy::Command),
    /// Show which compiler and card were found
    Doctor(doctor::Command),
    /// Write the starters and the handouts into a folder of your own
    Init(init::Command),
    /// Write a folder for students, with this course's settings and its own problems
    Handout(handout::Command),
    /// Print a script that completes gpulab's commands in your shell
    Completions { shell: clap_complete::Shell },
    /// Grade a folder of submissions, and write a gradebook
    Batch(batch::Command),
    /// Write the autograder zip for Gradescope
    Gradescope(gradescope::Command),
    /// Grade one submission inside Gradescope
    #[command(hide = true)]
    Autograde(autograde::Command),
    /// Warn of programs that need a glibc later than 2.28
    #[command(hide = true)]
    Glibc(glibc::Command),
    /// Write the solutions compiled, for a handout
    #[command(hide = true)]
    Prebuild(prebuild::Command),
    /// Write each problem's starter, as derived from its reference
    #[command(hide = true)]
    Starters(starters::Command),
    #[command(hide = true, name = gpu_common::native::SUBCOMMAND)]
    Nvcc(nvcc::Command),
    #[command(hide = true, name = grader::worker::SUBCOMMAND)]
    Worker,
}

fn main() -> ExitCode {
    cli::finish(run(cli::parse::<Cli>().command))
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Grade(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Watch(command) => command.run(),
        Command::Hint(command) => command.run(),
        Command::Solution(command) => command.run(),
        Command::Lab(command) => command.run(),
        Command::Occupancy(command) => command.run(),
        Command::Profile(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Exec(command) => command.run(),
        #[cfg(feature = "audit")]
        Command::Audit(command) => command.run(),
        Command::Peers(command) => command.run(),
        Command::Calibrate(command) => command.run(),
        Command::Accuracy(command) => command.run(),
        Command::Doctor(command) => command.run(),
        Command::Init(command) => command.run(),
        Command::Handout(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut cli::command::<Cli>(), "gpulab", &mut script);
            anstream::print!("{}", String::from_utf8(script)?);
            Ok(ExitCode::SUCCESS)
        }
        Command::Batch(command) => command.run(),
        Command::Gradescope(command) => command.run(),
        Command::Autograde(command) => command.run(),
        Command::Glibc(command) => command.run(),
        Command::Prebuild(command) => command.run(),
        Command::Starters(command) => command.run(),
        Command::Nvcc(command) => command.run(),
        Command::Worker => {
            let exercises: Vec<_> = course::all().iter().map(|it| it.exercise).collect();
            grader::worker::serve(&exercises, course::read_own)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}
