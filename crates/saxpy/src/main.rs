//! `cudaSaxpy`: sets saxpy's kernel beside its transfers, and beside the CPU.

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use exercise::cli::{self, Flags};
use exercise::{Entry, Problem, Program, Timing, check_and_time, element_count};
use gpu_common::{Device, Result};
use saxpy::{Saxpy, Transfers, Vectors, makes_own_transfers, round_trip};
use serde::Serialize;
use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Style};

const ALPHA: f32 = 2.0;
const LENGTH_ON_A_CARD: usize = 100_000_000;
const LENGTH_ON_THE_SIMULATOR: usize = 1_000_000;
const CPU_RUNS: usize = 3;

/// Runs and checks saxpy, and times its kernel, its transfers and the CPU
#[derive(Parser)]
#[command(name = "cudaSaxpy", version)]
struct Command {
    /// How many elements [default: 100000000, or 1000000 on the simulator]
    #[arg(short = 'n', long, value_name = "N", value_parser = element_count)]
    arraysize: Option<usize>,

    #[command(flatten)]
    flags: Flags,
}

/// One line of the table.
#[derive(Serialize)]
struct Figure {
    name: &'static str,
    ms: f64,
    gb_per_s: f64,
}

fn main() -> ExitCode {
    let command: Command = cli::parse();
    cli::finish(run(command.arraysize, &command.flags))
}

fn run(len: Option<usize>, flags: &Flags) -> Result<ExitCode> {
    let Some(entry) = flags.entry(&Saxpy)? else {
        return Ok(cli::WRONG.into());
    };
    let start = Instant::now();
    let device = flags.device_for(len.unwrap_or(0))?;
    let context_ms = device
        .is_card()
        .then(|| start.elapsed().as_secs_f64() * 1e3);
    let len = len.unwrap_or(if device.is_card() {
        LENGTH_ON_A_CARD
    } else {
        LENGTH_ON_THE_SIMULATOR
    });
    let seed = flags.choose_seed(None);
    flags.say(format_args!(
        "Device: {}, seed {seed}",
        device.properties().name
    ));
    flags.say(format_args!("Array size: {len}"));

    let result = check_and_time(&Saxpy, &device, &entry, &(len, ALPHA), seed)?;
    let exit_code = flags.report(&result.verdict);
    let mut figures = Vec::new();
    if result.verdict.is_correct() {
        flags.say("Saxpy outputs are correct!");
        figures = measure(
            &device,
            &entry,
            &Saxpy::input(&(len, ALPHA), seed),
            result.timing,
        )?;
        flags.say(table(&figures));
        flags.say(footnote(&device, context_ms));
    }
    if flags.json {
        let mut json = serde_json::json!(result.summary(&device, seed));
        json["context_ms"] = context_ms.into();
        json["figures"] = serde_json::json!(figures);
        anstream::println!("{json}");
    }
    Ok(exit_code)
}

fn measure(
    device: &Device,
    entry: &Entry,
    input: &Vectors,
    kernel: Option<Timing>,
) -> Result<Vec<Figure>> {
    let mut timings = Vec::new();
    if let Some(kernel) = kernel {
        let program = Program::load(&Saxpy, device, entry)?;
        timings.push(("GPU, kernel alone", kernel));
        for (name, transfers) in [
            ("GPU, with pageable transfers", Transfers::Pageable),
            ("GPU, with pinned transfers", Transfers::Pinned),
            ("GPU, with overlapped transfers", Transfers::Overlapped),
        ] {
            if transfers != Transfers::Overlapped || !makes_own_transfers(&program) {
                timings.push((name, round_trip(device, &program, input, transfers)?));
            }
        }
    }
    timings.push(("CPU, serial", time_on_cpu(cpu_ref::saxpy::serial, input)?));
    timings.push(("CPU, SIMD", time_on_cpu(cpu_ref::saxpy::simd, input)?));
    timings.push((
        "CPU, all cores",
        time_on_cpu(cpu_ref::saxpy::parallel, input)?,
    ));

    let megabytes = Saxpy::least_traffic(input) as f64 / 1e6;
    let figure = |(name, Timing { ms, .. })| Figure {
        name,
        ms,
        gb_per_s: megabytes / ms,
    };
    Ok(timings.into_iter().map(figure).collect())
}

fn time_on_cpu(saxpy: fn(f32, &[f32], &[f32], &mut [f32]), input: &Vectors) -> Result<Timing> {
    let mut result = vec![0.0; input.x.len()];
    Timing::repeat(CPU_RUNS, || {
        let start = Instant::now();
        saxpy(input.alpha, &input.x, &input.y, black_box(&mut result));
        Ok(start.elapsed())
    })
}

fn table(figures: &[Figure]) -> String {
    let mut table = Builder::new();
    table.push_record(["", "ms", "GB/s"]);
    for Figure { name, ms, gb_per_s } in figures {
        table.push_record([
            (*name).to_owned(),
            format!("{ms:.3}"),
            format!("{gb_per_s:.1}"),
        ]);
    }
    table
        .build()
        .with(Style::markdown())
        .modify(Columns::new(1..), Alignment::right())
        .to_string()
}

fn footnote(device: &Device, context_ms: Option<f64>) -> String {
    let Some(context_ms) = context_ms else {
        return "Timing the kernel and its transfers needs a card.".to_owned();
    };
    let peak = device.properties().peak_bandwidth;
    let peak = peak.map(|peak| format!(" The card's memory peaks at {:.0} GB/s.", peak / 1e9));
    format!(
        "Context creation: {context_ms:.1} ms, paid once.{}",
        peak.unwrap_or_default()
    )
}
