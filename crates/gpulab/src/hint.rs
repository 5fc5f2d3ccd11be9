//! `gpulab hint`: a problem's hints, one step at a time.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use exercise::Exercise;
use exercise::cli::{command_name, nearest_kernels_folder};
use include_dir::{Dir, File, include_dir};

use crate::course;

/// `<problem>.md` is a numbered list, from a nudge to nearly the method.
static HINTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../docs/student/course/hints");

#[derive(Args)]
pub(crate) struct Command {
    /// The problem
    name: String,

    /// How many of its hints to show
    #[arg(default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    steps: u16,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let course = course::with_own(&nearest_kernels_folder())?;
        let exercise = course::one_problem(course.all_on_offer(), &self.name)?.exercise;
        let (problem, hints, shown) = (
            exercise.info().name,
            hints(exercise),
            usize::from(self.steps),
        );
        for hint in hints.iter().take(shown) {
            anstream::println!("{hint}\n");
        }
        if shown < hints.len() {
            let (command, next) = (command_name(), shown + 1);
            anstream::println!(
                "Still stuck? Hint {next} of {}: {command} hint {problem} {next}",
                hints.len()
            );
        } else {
            anstream::println!("{}", no_more(exercise));
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// A problem's hints, in order, each with its number.
pub(crate) fn hints(exercise: &dyn Exercise) -> Vec<String> {
    let page = match exercise.own_files() {
        Some(files) => files.text("hints.md"),
        None => {
            (HINTS.get_file(format!("{}.md", exercise.info().name))).and_then(File::contents_utf8)
        }
    };
    list_items(page.unwrap_or_default())
}

/// What to say after the last hint.
pub(crate) fn no_more(exercise: &dyn Exercise) -> String {
    let said = match hints(exercise).is_empty() {
        true => "This problem has no hints.",
        false => "That is every hint.",
    };
    match handout(exercise) {
        Some(page) => format!("{said} The handout is {}", page.display()),
        None => said.to_owned(),
    }
}

/// Where a problem's handout is, from the top of the course's folder, if it has one.
pub(crate) fn handout(exercise: &dyn Exercise) -> Option<PathBuf> {
    match exercise.own_files() {
        Some(files) => files
            .text("md")
            .map(|_| files.path(Path::new("kernels"), "md")),
        None => Some(format!("docs/student/course/{}.md", exercise.info().name).into()),
    }
}

fn list_items(markdown: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    for line in markdown.lines() {
        if line.starts_with(&format!("{}. ", items.len() + 1)) {
            items.push(String::new());
        }
        if let Some(item) = items.last_mut() {
            item.extend([line, "\n"]);
        }
    }
    items
        .iter()
        .map(|item| item.trim_end().to_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    use exercise::REFERENCE;
    use grader::Assignment;

    use super::*;

    #[test]
    fn an_item_runs_on_until_the_next_number() {
        let markdown = "# Hints\n\n1. Look\n   again.\n\n2. Count:\n   1. warps\n";
        assert_eq!(
            list_items(markdown),
            ["1. Look\n   again.", "2. Count:\n   1. warps"]
        );
    }

    #[test]
    fn every_problem_has_hints_and_a_handout_in_the_course() {
        let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let contents = std::fs::read_to_string(top.join("docs/student/course/README.md")).unwrap();
        for Assignment { exercise, .. } in course::all() {
            let problem = exercise.info().name;
            assert!(hints(exercise).len() >= 3, "{problem} needs three hints");
            assert!(
                top.join(handout(exercise).unwrap()).is_file(),
                "{problem} needs a handout"
            );
            assert!(
                contents.contains(&format!("({problem}.md)")),
                "{problem} is not listed"
            );
        }
    }

    #[test]
    fn no_hint_holds_a_statement_of_the_solution() {
        for assignment in course::all() {
            let (problem, exercise) = (assignment.name(), assignment.exercise);
            let (reference, starter) = (
                exercise.entry(REFERENCE).unwrap(),
                exercise.starter().unwrap(),
            );
            let hints = hints(exercise).concat();
            for line in reference.source.text().lines().map(str::trim) {
                let is_answer =
                    line.contains('=') && line.ends_with(';') && !starter.contains(line);
                assert!(
                    !(is_answer && hints.contains(line)),
                    "{problem} gives away `{line}`"
                );
            }
        }
    }
}
