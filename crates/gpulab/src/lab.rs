//! `gpulab lab`: the lessons on the SIMT model.

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand};
use exercise::cli::command_name;
use gpu_common::CompilerChoice;
use lab::{Lesson, Page};

use crate::page::PageFlag;

#[derive(Args)]
#[command(
    subcommand_value_name = "LESSON",
    subcommand_help_heading = "Lessons",
    disable_help_subcommand = true,
    mut_arg("html", |flag| flag.global(true).help("For divergence and bank-conflicts: write a page that steps through a warp")),
)]
pub(crate) struct Command {
    #[command(subcommand)]
    lesson: Option<Lesson>,

    /// Print the table as JSON on standard output, and all else on standard error
    #[arg(long, global = true)]
    json: bool,

    #[command(flatten)]
    page: PageFlag,

    #[arg(from_global)]
    compiler: CompilerChoice,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        match &self.lesson {
            Some(lesson) => self.teach(lesson)?,
            None => self.list(),
        }
        Ok(ExitCode::SUCCESS)
    }

    fn teach(&self, lesson: &Lesson) -> Result<()> {
        let platform = self.compiler.into();
        let answer = self
            .page
            .is_wanted()
            .then(|| lesson.trace(platform))
            .transpose()?;
        show(&lesson.run(platform)?, self.json);
        answer.map_or(Ok(()), |answer| {
            self.page.write(
                |it| eprintln!("\n{it}"),
                || inspect::trace::page("Inside the lesson", &answer),
            )
        })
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
