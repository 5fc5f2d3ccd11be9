//! `imaging`: puts a picture of one's own through the grayscale or the blur kernel.

mod apply;
mod destination;
mod file;
mod planes;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, ValueEnum, value_parser};
use exercise::Exercise;
use exercise::cli::{self, Flags};
use image::imageops::FilterType;
use imaging::{BLUR, GRAYSCALE, MAX_RADIUS};

use crate::apply::Job;
use crate::destination::Destination;

/// Runs your grayscale or blur kernel on a picture, checks the result, and saves it
#[derive(Parser)]
#[command(name = "imaging", version)]
struct Command {
    /// Which kernel to run
    #[arg(value_enum, ignore_case = true)]
    filter: Choice,

    /// The picture: a PNG, JPEG or PPM file
    input: PathBuf,

    /// Where to save the result: a name that ends in .png, .jpg or .ppm
    output: PathBuf,

    /// How many pixels the blur reaches each way
    #[arg(short, long, default_value_t = 1, allow_negative_numbers = true,
          value_parser = value_parser!(u16).range(0..=MAX_RADIUS as i64))]
    radius: u16,

    /// Shrink the picture first, until neither side is longer than this
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u32).range(1..))]
    fit: Option<u32>,

    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Choice {
    #[value(alias = "greyscale")]
    Grayscale,
    Blur,
}

fn main() -> ExitCode {
    cli::finish(cli::parse::<Command>().run())
}

impl Command {
    fn run(&self) -> Result<ExitCode> {
        let flags = &self.flags;
        let destination = Destination::new(&self.output, &self.input)?;
        let mut picture = file::read(&self.input)?;
        let longest = picture.width().max(picture.height());
        if let Some(side) = self.fit.filter(|&side| side < longest) {
            picture = picture.resize(side, side, FilterType::Triangle);
        }
        let exercise: &dyn Exercise = match self.filter {
            Choice::Grayscale => &*GRAYSCALE,
            Choice::Blur => &*BLUR,
        };
        let Some(entry) = flags.entry(exercise)? else {
            return Ok(cli::WRONG.into());
        };

        let (width, height) = (picture.width(), picture.height());
        flags.say(format_args!("Picture: {width} x {height}"));
        let job = Job { flags, entry };
        let applied = match self.filter {
            Choice::Grayscale => job.grayscale(&picture)?,
            Choice::Blur => job.blur(&picture, self.radius.into())?,
        };
        let exit_code = flags.report(&applied.verdict);
        // A wrong picture is saved too: the look of it often gives the bug away.
        if let Some(result) = &applied.picture {
            destination.write(result)?;
            let (file, status) = (self.output.display(), applied.verdict.status);
            flags.say(format_args!("Saved {file}, which is {status}"));
        }
        if flags.json {
            let summary = serde_json::json!({
                "format": 1,
                "device": applied.device,
                "status": applied.verdict.status,
                "width": width,
                "height": height,
                "saved": applied.picture.is_some(),
            });
            anstream::println!("{summary}");
        }
        Ok(exit_code)
    }
}
