//! `cudaScan`: runs one scan or find_repeats, with the course's flags and lines.

use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use exercise::cli::{self, Flags};
use exercise::{Problem, TUNED, check_and_time, element_count};
use gpu_common::Result;
use scan::{Array, FindRepeats, Scan, Values};

/// Runs, checks and times an exclusive scan or a find_repeats
#[derive(Parser)]
#[command(name = "cudaScan", version)]
struct Command {
    /// Which problem to run
    #[arg(
        short = 'm',
        long,
        value_enum,
        default_value = "scan",
        ignore_case = true
    )]
    test: Test,

    /// What the array holds
    #[arg(short, long, value_enum, default_value = "random", ignore_case = true)]
    input: Input,

    /// How many elements it has
    #[arg(short = 'n', long, value_name = "N", default_value = "64", value_parser = element_count)]
    arraysize: usize,

    /// Run the library-grade version, as --solution tuned does
    #[arg(short, long, conflicts_with = "solution")]
    thrust: bool,

    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Test {
    Scan,
    #[value(name = "find_repeats", alias = "find-repeats")]
    FindRepeats,
}

#[derive(Clone, Copy, ValueEnum)]
enum Input {
    Ones,
    Random,
}

fn main() -> ExitCode {
    let mut command: Command = cli::parse();
    if command.thrust {
        TUNED.clone_into(&mut command.flags.solution);
    }
    let values = match command.input {
        Input::Ones => Values::Ones,
        Input::Random => Values::Digits,
    };
    let array = Array {
        len: command.arraysize,
        values,
    };
    cli::finish(match command.test {
        Test::Scan => run(&Scan, "Scan", array, &command.flags),
        Test::FindRepeats => run(&FindRepeats, "Find_repeats", array, &command.flags),
    })
}

fn run<P: Problem<Params = Array>>(
    problem: &P,
    title: &str,
    array: Array,
    flags: &Flags,
) -> Result<ExitCode> {
    let Some(entry) = flags.entry(problem)? else {
        return Ok(cli::WRONG.into());
    };
    let (device, seed) = (flags.device_for(array.len)?, flags.choose_seed(None));
    flags.say(format_args!(
        "Device: {}, seed {seed}",
        device.properties().name
    ));
    flags.say(format_args!("Array size: {}", array.len));

    let result = check_and_time(problem, &device, &entry, &array, seed)?;
    if let Some(timing) = result.timing {
        flags.say(format_args!("Student GPU time: {:.3} ms", timing.ms));
    }
    let exit_code = flags.report(&result.verdict);
    if result.verdict.is_correct() {
        flags.say(format_args!("{title} outputs are correct!"));
    }
    if flags.json {
        anstream::println!("{}", serde_json::json!(result.summary(&device, seed)));
    }
    Ok(exit_code)
}
