//! The flags that every command shares, and the way that they all end.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::{EnumValueParser, TypedValueParser};
use clap::{Arg, Args, Command, Parser, ValueEnum};
use gpu_common::{CompilerChoice, Device, Error, Platform, Result, Simulation};

use crate::{Entry, Exercise, STUDENT, Selection, Verdict};

/// The exit code for work that is wrong or not started.
pub const WRONG: u8 = 1;
/// The exit code for errors of usage and of set-up.
pub const UNUSABLE: u8 = 2;

/// The flags that every command shares.
#[derive(Args, Clone, Debug)]
pub struct Flags {
    /// Whose kernels to run: student, reference, tuned, or another rung
    #[arg(long, value_name = "NAME", default_value = STUDENT)]
    pub solution: String,

    /// Where the kernels run
    #[arg(long, value_enum, default_value_t)]
    pub device: DeviceChoice,

    /// What compiles the kernels
    #[arg(from_global)]
    pub compiler: CompilerChoice,

    /// The folder of the student's kernels [default: the nearest `kernels` at or above this one]
    #[arg(long, value_name = "DIR")]
    pub kernels: Option<PathBuf>,

    /// The seed of the random inputs, to replay a run
    #[arg(long, value_name = "N")]
    pub seed: Option<u32>,

    /// Print JSON alone on standard output, and all else on standard error
    #[arg(long)]
    pub json: bool,
}

/// The values of `--compiler`.
#[derive(ValueEnum, Clone, Copy)]
enum CompilerFlag {
    /// NVRTC if it can be had, or else clang
    Auto,
    /// NVIDIA's compiler, for a card and the simulator
    Nvrtc,
    /// LLVM's compiler, for the simulator alone
    Clang,
}

/// The command line `P`, with `--compiler`, which any subcommand may take up `from_global`.
pub fn command<P: Parser>() -> Command {
    let choice = |flag| match flag {
        CompilerFlag::Auto => CompilerChoice::Auto,
        CompilerFlag::Nvrtc => CompilerChoice::Nvrtc,
        CompilerFlag::Clang => CompilerChoice::Clang,
    };
    let flag = Arg::new("compiler")
        .long("compiler")
        .value_name("COMPILER")
        .help("What compiles the kernels")
        .value_parser(EnumValueParser::new().map(choice))
        .default_value("auto")
        .display_order(100)
        .global(true);
    P::command().arg(flag)
}

/// Reads the command line. A mistake ends the process.
pub fn parse<P: Parser>() -> P {
    P::from_arg_matches(&command::<P>().get_matches()).unwrap_or_else(|error| error.exit())
}

/// The values of `--device`.
#[derive(ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// An NVIDIA card if there is one, or else the simulator
    #[default]
    Auto,
    /// An NVIDIA card
    Gpu,
    /// The simulator
    Sim,
}

impl DeviceChoice {
    /// Opens the card, or else a simulator that runs like this.
    pub fn open(self, platform: Platform, simulation: Simulation) -> Result<Device> {
        match self {
            Self::Auto => Ok(platform
                .open_card()
                .unwrap_or_else(|_| platform.simulator(simulation))),
            Self::Gpu => platform.open_card(),
            Self::Sim => Ok(platform.simulator(simulation)),
        }
    }
}

/// The most elements that an array problem's binary gives the simulator.
const MAX_SIMULATED_ELEMENTS: usize = 1 << 25;
/// Beyond this many elements it keeps to bounds checks.
const MAX_CHECKED_ELEMENTS: usize = 1 << 22;

impl Flags {
    /// The chosen compiler, with the default card.
    pub fn platform(&self) -> Platform {
        self.compiler.into()
    }

    /// Opens the chosen device. A simulator runs like this.
    pub fn open_device(&self, simulation: Simulation) -> Result<Device> {
        self.device.open(self.platform(), simulation)
    }

    /// Opens the chosen device for arrays of `len` elements.
    pub fn device_for(&self, len: usize) -> Result<Device> {
        let simulation = if len <= MAX_CHECKED_ELEMENTS {
            Simulation::CHECKED
        } else {
            Simulation::FAST
        };
        let device = self.open_device(simulation)?;
        if !device.is_card() && len > MAX_SIMULATED_ELEMENTS {
            let most = gpu_common::text::count(MAX_SIMULATED_ELEMENTS as u64);
            return Err(Error::Setup(format!(
                "the simulator takes {most} elements at most; use a smaller -n"
            )));
        }
        Ok(device)
    }

    /// The seed that was asked for, or else `default`, or else one that is drawn afresh by each call.
    pub fn choose_seed(&self, default: Option<u32>) -> u32 {
        self.seed.or(default).unwrap_or_else(|| fastrand::u32(..))
    }

    /// The folder of the student's kernels, by a short path. With none near, it is `kernels`.
    pub fn kernels_folder(&self) -> Result<PathBuf> {
        match &self.kernels {
            Some(folder) if folder.is_dir() => Ok(folder.clone()),
            Some(folder) => Err(Error::Setup(format!(
                "{} is not a folder; give --kernels the one that holds saxpy, scan and render",
                folder.display()
            ))),
            None => Ok(nearest_kernels_folder()),
        }
    }

    /// The chosen solution. For a problem that is not started, it says so and gives `None`.
    pub fn entry(&self, exercise: &dyn Exercise) -> Result<Option<Entry>> {
        match exercise.select(&self.solution, &self.kernels_folder()?)? {
            Selection::Entry(entry) => Ok(Some(entry)),
            Selection::NotStarted(file) => {
                let (name, file) = (exercise.info().name, file.display());
                eprintln!("{name} is not started: open {file}, or try --solution reference");
                Ok(None)
            }
        }
    }

    /// Prints a line for people: on standard output, unless JSON has that.
    pub fn say(&self, line: impl std::fmt::Display) {
        if self.json {
            anstream::eprintln!("{line}")
        } else {
            anstream::println!("{line}")
        }
    }

    /// Prints what the kernels printed and what was found, and gives the exit code to match.
    pub fn report(&self, verdict: &Verdict) -> ExitCode {
        if !verdict.printed.is_empty() {
            self.say(gpu_common::text::printable(verdict.printed.trim_end()));
        }
        verdict
            .diagnostics
            .iter()
            .for_each(|diagnostic| eprintln!("{diagnostic}\n"));
        if verdict.is_correct() {
            ExitCode::SUCCESS
        } else {
            WRONG.into()
        }
    }
}

/// The `kernels` folder at or above the current one, by a short path. With none near, it is `kernels`.
pub fn nearest_kernels_folder() -> PathBuf {
    let depth = std::env::current_dir().map_or(1, |here| here.components().count());
    let up = |levels| std::iter::repeat_n(Path::new(".."), levels).collect::<PathBuf>();
    let mut candidates = (0..depth).map(|levels| up(levels).join("kernels"));
    candidates
        .find(|folder| folder.is_dir())
        .unwrap_or_else(|| "kernels".into())
}

/// How the user starts us: `cargo xtask` or `gpulab`.
pub fn command_name() -> String {
    std::env::var("GPULAB_COMMAND").unwrap_or_else(|_| "gpulab".to_owned())
}

/// Ends a command. An error is printed, and gives the exit code [`UNUSABLE`].
pub fn finish(outcome: Result<ExitCode, impl std::fmt::Display>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        // The alternate form prints an error's causes too. Diagnostics bring their own heading.
        let message = format!("{error:#}");
        let heading = if message.starts_with("error[") {
            ""
        } else {
            "error: "
        };
        eprintln!("{heading}{message}");
        UNUSABLE.into()
    })
}
