//! Reads the instructor's last word on marks, and on which files count.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use gpu_common::text;
use grader::{Assignment, Course};

use crate::names::letters;
use crate::sheet::{Row, Sheet};

const STUDENT: [&str; 3] = ["id", "student", "name"];
const PROBLEM: [&str; 1] = ["problem"];
const SCORE: [&str; 3] = ["score", "mark", "points"];
const NOTE: [&str; 3] = ["note", "reason", "comment"];
const LEAVE_OUT: [&str; 1] = ["leaveout"];
const WANTED: &str = "`student`, and `score` or `leave_out`";

/// All that is overridden for one student.
#[derive(Clone, Default)]
pub(crate) struct Override {
    /// By problem, or under `None` for the total.
    pub(crate) scores: BTreeMap<Option<&'static str>, f64>,
    pub(crate) left_out: Vec<PathBuf>,
    pub(crate) notes: Vec<String>,
}

/// The file's overrides, by the seat that `find` gives for a name or an id.
pub(crate) fn read(
    file: &Path,
    course: &Course,
    find: impl Fn(&str) -> Result<usize>,
) -> Result<BTreeMap<usize, Override>> {
    let known = [&STUDENT[..], &PROBLEM, &SCORE, &NOTE, &LEAVE_OUT].concat();
    let sheet = Sheet::read(file, &known, WANTED)?;
    // A `problem` under another heading would turn each of its scores into a total.
    let is_unknown = |it: &&String| !it.is_empty() && !known.contains(&&*letters(it));
    if let Some(heading) = sheet.headings.iter().find(is_unknown) {
        ensure!(
            !sheet.columns(&PROBLEM).is_empty(),
            "{} has a column `{heading}`, and none called `problem`; rename it, or add an empty one",
            file.display()
        );
    }
    let mut overrides: BTreeMap<usize, Override> = BTreeMap::new();
    for row in &sheet.rows {
        let mut add = || {
            let student = row.cell(&sheet.columns(&STUDENT));
            let seat = find(student.context("the `student` is empty; give a name or an id")?)?;
            overrides.entry(seat).or_default().add(row, &sheet, course)
        };
        add().with_context(|| row.place.clone())?;
    }
    Ok(overrides)
}

/// The points on offer for some problems.
pub(crate) fn most_points(assignments: &[Assignment]) -> f64 {
    let points = |it: &Assignment| it.rule.points * it.cases.len() as f64;
    assignments.iter().map(points).sum()
}

impl Override {
    fn add(&mut self, row: &Row, sheet: &Sheet, course: &Course) -> Result<()> {
        let cell = |headings: &[&str]| row.cell(&sheet.columns(headings));
        ensure!(
            cell(&SCORE).or(cell(&LEAVE_OUT)).is_some(),
            "it changes nothing; give a `score`, or a file to `leave_out`"
        );
        self.notes.extend(cell(&NOTE).map(str::to_owned));
        (self.left_out).extend(cell(&LEAVE_OUT).map(|path| path.replace('\\', "/").into()));
        let Some(score) = cell(&SCORE) else {
            return Ok(());
        };

        let all = &course.assignments;
        let (problem, most) = match cell(&PROBLEM) {
            None => (None, most_points(all)),
            Some(name) => {
                let at = all.iter().position(|it| text::same_name(it.name(), name));
                let advice = || text::suggest(name, all.iter().map(Assignment::name));
                let at =
                    at.with_context(|| format!("there is no problem `{name}`; {}", advice()))?;
                (Some(all[at].name()), most_points(&all[at..=at]))
            }
        };
        let earlier = self.scores.insert(problem, points(score, most)?);
        ensure!(
            earlier.is_none(),
            "this student's {} is overridden twice; keep one",
            problem.unwrap_or("total")
        );
        Ok(())
    }
}

/// A score, with a decimal point or a decimal comma.
fn points(cell: &str, most: f64) -> Result<f64> {
    ensure!(
        most < 1000.0 || cell.split_once(',').is_none_or(|(_, end)| end.len() != 3),
        "`{cell}` could be read in two ways; write it with a decimal point, or with no comma"
    );
    match cell.replace(',', ".").parse::<f64>() {
        // The points on offer are a sum, which may fall a hair short of what the gradebook shows.
        Ok(score) if (0.0..=most + 5e-4).contains(&score) => Ok(score.abs()),
        _ => bail!("`{cell}` is no score; give a number from 0 to {most}"),
    }
}
