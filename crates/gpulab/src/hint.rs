//! `gpulab hint`: a problem's hints, one step at a time.

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use exercise::cli::command_name;
use gpu_common::text;
use grader::Assignment;
use include_dir::{Dir, include_dir};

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
        let problem = one_problem(&self.name)?;
        let (hints, shown) = (hints(problem), usize::from(self.steps));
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
            anstream::println!("{}", no_more(problem));
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// A problem's hints, in order, each with its number.
pub(crate) fn hints(problem: &str) -> Vec<String> {
    let file = HINTS.get_file(format!("{problem}.md"));
    file.map_or_else(Vec::new, |file| list_items(&text::decode(file.contents())))
}

/// What to say after the last hint.
pub(crate) fn no_more(problem: &str) -> String {
    format!("That is every hint. The handout is {}", handout(problem))
}

/// Where a problem's handout is, from the top of the course's folder.
pub(crate) fn handout(problem: &str) -> String {
    format!("docs/student/course/{problem}.md")
}

/// Hints are for one problem, so here `scan` is the problem and not the part.
fn one_problem(name: &str) -> Result<&'static str> {
    let picked = course::pick(course::all(), &[name.to_owned()])?;
    let names: Vec<&str> = picked.iter().map(Assignment::name).collect();
    match (
        names.iter().find(|it| text::same_name(it, name)),
        &names[..],
    ) {
        (Some(problem), _) | (None, [problem]) => Ok(problem),
        _ => bail!(
            "`{name}` has several problems; choose from {}",
            names.join(", ")
        ),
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
    use std::path::Path;

    use exercise::REFERENCE;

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
    fn a_problem_wins_over_the_part_of_its_name() {
        assert_eq!(one_problem("Scan").unwrap(), "scan");
        assert_eq!(one_problem("scan/find-repeats").unwrap(), "find_repeats");
    }

    #[test]
    fn every_problem_has_hints_and_a_handout_in_the_course() {
        let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let contents = std::fs::read_to_string(top.join("docs/student/course/README.md")).unwrap();
        for problem in course::all().iter().map(Assignment::name) {
            assert!(hints(problem).len() >= 3, "{problem} needs three hints");
            assert!(
                top.join(handout(problem)).is_file(),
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
            let hints = hints(problem).concat();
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
