//! What `--cs149` changes: the problems, their files, `T_ref`, and a second total.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use exercise::{CheckoutFile, Selection, TEXTBOOK};
use gpu_common::{Folder, Kind};
use grader::report::{fraction, with_tilde};
use grader::{Assignment, Course, Outcome, Total, cs149_total};

use crate::course;

/// Refuses a folder that has the file of no problem.
pub(crate) fn require_at(top: &Path) -> Result<()> {
    let mut paths: Vec<&str> = files().map(|file| file.path).collect();
    paths.dedup();
    ensure!(
        paths.iter().any(|path| top.join(path).is_file()),
        "`{}` is not a checkout of CS149's assignment 3; give --cs149 the folder that holds {}",
        top.display(),
        paths.join(", ")
    );
    Ok(())
}

/// The work on a problem, in the checkout at `top`.
pub(crate) fn select(top: &Path, assignment: &Assignment) -> gpu_common::Result<Selection> {
    let Some(wanted) = assignment.exercise.checkout_file() else {
        let message = format!("CS149 does not set {}", assignment.name());
        return Err(gpu_common::Error::Setup(message));
    };
    let file = top.join(wanted.path);
    if !file.exists() {
        return Ok(Selection::NotStarted(file));
    }
    let entry = wanted.entry(&file, &Folder(top.to_owned()))?;
    Ok(Selection::Entry(entry))
}

/// Keeps the problems that CS149 sets. Their `textbook` rungs set `T_ref`, unless others are chosen.
pub(crate) fn narrow(course: &mut Course) {
    course.electives.clear();
    let assignments = &mut course.assignments;
    assignments.retain(|it| it.exercise.checkout_file().is_some());
    for assignment in assignments {
        if assignment.exercise.has_solution(TEXTBOOK) {
            let reference = course.policy.references.entry(assignment.name());
            reference.or_insert(TEXTBOOK);
        }
    }
}

/// A few lines on what CS149's checker makes of a grade. Saxpy, with its one case, has no checker.
pub(crate) fn total(outcome: &Outcome) -> Option<String> {
    let all = course::all();
    let usual = all.iter().find(|it| it.name() == outcome.problem)?;
    let total = cs149_total(usual, &outcome.rows).filter(|_| usual.cases.len() > 1)?;
    let theirs = fraction(Some(total.score), Some(total.max_score));
    let ours = fraction(
        outcome.rows.iter().map(|row| row.score).sum(),
        outcome.rows.iter().map(|row| row.max_score).sum(),
    );
    let [theirs, ours] = [theirs, ours].map(|it| with_tilde(total.is_estimated, it));
    let (problem, in_doubt) = (outcome.problem, total.in_doubt);
    let mut lines = vec![format!(
        "{problem} by CS149's rules: {theirs}, and by ours: {ours}"
    )];
    if in_doubt > 0.0 {
        lines.push(format!(
            "Rows worth {in_doubt} more failed in miniature, which that course does not try, and \
             were not run at full size."
        ));
    }
    let mut verdicts = outcome.checked.iter().map(|it| &it.verdict);
    if total.is_estimated && verdicts.any(|it| it.has_error(Kind::Race)) {
        lines.push("On a card, the race may spoil an output that is right here.".into());
    }
    lines.extend(allocating(&total).map(|it| format!("That course also times allocating, {it}.")));
    Some(lines.join("\n  "))
}

/// What the solution's allocations have to do with its total, if anything.
fn allocating(total: &Total) -> Option<String> {
    if total.omits_allocating {
        return Some(
            "which only a card with room to spare can measure, so it may give less".into(),
        );
    }
    let added = total.allocating.iter();
    let added: Vec<_> = added
        .map(|(case, ms)| format!("{ms:.2} ms on {case}"))
        .collect();
    (!added.is_empty()).then(|| format!("which adds {}", added.join(", ")))
}

/// Whether a folder has a file that only a checkout would have.
pub(crate) fn is_at(top: &Path) -> bool {
    files().any(|file| file.is(&top.join(file.path), &Folder(top.to_owned())))
}

/// The checkout that the current folder is, or is within.
pub(crate) fn around_here() -> Option<PathBuf> {
    let depth = env::current_dir().ok()?.components().count();
    let above = (1..depth).map(|levels| std::iter::repeat_n("..", levels).collect());
    let mut folders = [PathBuf::from(".")].into_iter().chain(above);
    folders.find(|folder| is_at(folder))
}

/// What to tell someone who has pointed at a checkout without the flag.
pub(crate) fn suggestion(top: &Path) -> String {
    let top = top.display();
    format!(
        "`{top}` is a checkout of CS149's assignment 3; to take it as it stands, give --cs149 {top}"
    )
}

fn files() -> impl Iterator<Item = CheckoutFile> {
    let all = course::all().into_iter();
    all.filter_map(|it| it.exercise.checkout_file())
}
