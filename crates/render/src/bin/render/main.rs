//! `render`: draws a scene with any solution or on the CPU, then times, checks, saves or shows it.

mod files;
mod frames;
mod options;
mod renderer;
mod viewer;

use std::process::ExitCode;

use anyhow::Result;
use exercise::cli::{self, WRONG};
use gpu_common::{Device, Simulation};
use render::{Frame, Render};

use crate::options::{Options, RendererChoice};
use crate::renderer::{OnCpu, OnDevice, Renderer};

fn main() -> ExitCode {
    cli::finish(run(&cli::parse()))
}

fn run(options: &Options) -> Result<ExitCode> {
    let frame = options.frame()?;
    let window = options
        .interactive
        .then(|| viewer::open(options))
        .transpose()?;
    let Some(mut renderer) = choose_renderer(options, &frame)? else {
        return Ok(WRONG.into());
    };
    match window {
        Some(window) => viewer::play(options, window, &mut *renderer),
        None => frames::run(options, &frame, &mut *renderer),
    }
}

/// `None` if the student's file is not started or does not compile, which has then been said.
fn choose_renderer<'a>(
    options: &Options,
    frame: &'a Frame,
) -> Result<Option<Box<dyn Renderer + 'a>>> {
    let on_cpu = |name, draw| Ok(Some(Box::new(OnCpu::new(name, draw, frame)) as _));
    match options.renderer {
        RendererChoice::Cpuref => on_cpu("one CPU core", cpu_ref::render::serial),
        RendererChoice::Cpu => on_cpu("all CPU cores", cpu_ref::render::fast),
        RendererChoice::Cuda => {
            let Some(entry) = options.flags.entry(&Render)? else {
                return Ok(None);
            };
            let device = options
                .flags
                .open_device(Simulation::FAST.with_budget(u64::MAX))?;
            warn_if_slow(&device, frame);
            match OnDevice::new(device, &entry, frame) {
                Ok(renderer) => Ok(Some(Box::new(renderer))),
                Err(error) => {
                    options.flags.report(&exercise::Verdict::of_error(error)?);
                    Ok(None)
                }
            }
        }
    }
}

fn warn_if_slow(device: &Device, frame: &Frame) {
    /// The reference takes the simulator some seconds for this many pixels times circles.
    const SLOW: usize = 20_000_000_000;
    if !device.is_card() && frame.width * frame.height * frame.scene.len() > SLOW {
        eprintln!(
            "note: on the simulator a frame this large can take minutes; try `-s 256`, or `-r cpu`"
        );
    }
}
