//! `gpulab lab`: the lessons on the SIMT model.

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand};
use exercise::cli::command_name;
use gpu_common::CompilerChoice;
use lab::{Lesson, Page};

#[derive(Args)]
#[command(
    subcommand_value_name = "LESSON",
    subcommand_help_heading = "Lessons",
    disable_help_subcommand = true
)]
pub(crate) struct Command {
    #[command(subcommand)]
    lesson: Option<Lesson>,

    /// Print the table as JSON on standard output, and all else on standard error
    #[arg(long, global = true)]
    json: bool,

    #[arg(from_global)]
    compiler: CompilerChoice,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        match &self.lesson {
            Some(lesson) => show(&lesson.run(self.compiler.into())?, self.json),
            None => self.list(),
        }
        Ok(ExitCode::SUCCESS)
    }

    fn list(&self) {
        let command = Lesson::augment_subcommands(clap::Command::new("lab"));
        let lessons = command.get_subcommands();
        if self.json {
            let names: Vec<&str> = lessons.map(clap::Command::get_name).collect();
            return anstream::println!("{}", serde_json::json!({ "format": 1, "lessons": names }));
        }
        anstream::println!(
            "The lessons, in order. Each runs on the simulator, and takes sizes as flags.\n"
        );
        for lesson in lessons {
            let about = lesson.get_about().unwrap_or_default();
            anstream::println!("  {:16}{about}", lesson.get_name());
        }
        anstream::println!("\nStart with: {} lab block-size", command_name());
    }
}

pub(crate) fn show(page: &Page, as_json: bool) {
    if as_json {
        eprintln!("{page}");
        anstream::println!("{}", page.json());
    } else {
        anstream::println!("{page}");
    }
}
