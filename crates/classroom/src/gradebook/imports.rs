//! The marks in the forms that Canvas and Moodle import.
//!
//! An ungraded student has no row, since an empty cell would wipe out a grade that Canvas has.

use anyhow::Result;
use grader::report::points;

use super::cells::{csv, defused, number};
use super::line::Line;
use crate::class::Class;
use crate::download::System;
use crate::names::letters;
use crate::roster::{Person, Roster, id_key};

/// Canvas asks which assignment is meant by a title that it does not know.
const USUAL_COLUMN: &str = "gpulab";

/// One system's file.
pub(super) struct Import {
    pub(super) name: &'static str,
    /// None if the class has no such file, so that one from an earlier run must go.
    pub(super) csv: Option<Vec<u8>>,
    /// Says that the system has the assignment out of other points than the course.
    pub(super) warning: Option<String>,
}

/// An export from Canvas or Moodle gets that system's file, and any other roster gets both.
pub(super) fn all(class: &Class, lines: &[Line<'_>], most: f64) -> Result<Vec<Import>> {
    let import = |(system, name): (System, _)| {
        let is_for_it = |roster: &&Roster| roster.system.is_none_or(|it| it == system);
        let Some(roster) = class.roster.as_ref().filter(is_for_it) else {
            let (csv, warning) = (None, None);
            return Ok(Import { name, csv, warning });
        };
        let marks = marks(class, lines, system);
        let (rows, out_of) = match system {
            System::Canvas => canvas(roster, class.canvas_column.as_deref(), &marks, most),
            _ => moodle(roster, &marks),
        };
        let warning = out_of.filter(|it| (it - most).abs() > 0.01).map(|out_of| {
            let (system, most) = (system.name(), points(Some(most)));
            format!("{name} has marks out of {most}, but {system}'s assignment is out of {out_of}")
        });
        let csv = Some(csv(rows)?);
        Ok(Import { name, csv, warning })
    };
    let systems = [
        (System::Canvas, "for-canvas.csv"),
        (System::Moodle, "for-moodle.csv"),
    ];
    systems.into_iter().map(import).collect()
}

/// Each person's score, with their `id` set to the one that `system` has for them, if that is known.
fn marks(class: &Class, lines: &[Line<'_>], system: System) -> Vec<(Person, String)> {
    let submitted_as = |line: &Line<'_>| {
        let student = &class.students()[line.seat.student?];
        student
            .id
            .clone()
            .filter(|_| student.system == Some(system))
    };
    let is_rosters = |line: &Line<'_>| {
        let ids = submitted_as(line).zip(line.seat.person.as_ref());
        ids.is_some_and(|(id, person)| id_key(&id) == id_key(&person.id))
    };
    let is_export = class.roster.as_ref().is_some_and(|it| it.system.is_some());
    let has_its_ids = is_export || lines.iter().any(is_rosters);
    let mark = |line: &Line<'_>| {
        let mut person = line.seat.person.clone()?;
        if !has_its_ids {
            let id = std::mem::replace(&mut person.id, submitted_as(line).unwrap_or_default());
            if person.number.is_empty() {
                person.number = id;
            }
        }
        Some((person, number(Some(line.score?))))
    };
    lines.iter().filter_map(mark).collect()
}

type Rows = Vec<Vec<String>>;

fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(defused).into()
}

fn canvas(
    roster: &Roster,
    title: Option<&str>,
    marks: &[(Person, String)],
    most: f64,
) -> (Rows, Option<f64>) {
    // An export's heading for an assignment is its title, and then its number in brackets.
    let known = roster.columns.iter().find(|(heading, _)| {
        let bare = heading.rsplit_once(" (").map_or("", |(title, _)| title);
        title.is_some_and(|title| title == heading || letters(title) == letters(bare))
    });
    // Points on offer would replace those of an assignment that is there already.
    let (column, possible) = match known {
        Some((heading, _)) => (&**heading, None),
        None => (
            title.unwrap_or(USUAL_COLUMN),
            title.is_none().then_some(most),
        ),
    };
    let mut rows = vec![
        row([
            "Student",
            "ID",
            "SIS User ID",
            "SIS Login ID",
            "Section",
            column,
        ]),
        row(["Points Possible", "", "", "", "", &number(possible)]),
    ];
    rows.extend(marks.iter().map(|(person, score)| {
        let login = match person.login.is_empty() {
            true => &person.email,
            false => &person.login,
        };
        row([person.label(), &person.id, &person.number, login, "", score])
    }));
    (rows, known.and_then(|(_, out_of)| *out_of))
}

/// It serves as an assignment's grading worksheet, and for the import into a course's grades.
fn moodle(roster: &Roster, marks: &[(Person, String)]) -> (Rows, Option<f64>) {
    let mut rows = vec![row([
        "Identifier",
        "Full name",
        "Username",
        "ID number",
        "Email address",
        "Grade",
        "Last modified (grade)",
    ])];
    rows.extend(marks.iter().map(|(person, score)| {
        let identifier = (!person.id.is_empty()).then(|| format!("Participant {}", person.id));
        row([
            &identifier.unwrap_or_default(),
            person.label(),
            &person.login,
            &person.number,
            &person.email,
            score,
            // Moodle writes a dash for never, and reads an empty cell the same way.
            person.last_graded.trim_matches('-'),
        ])
    }));
    let out_of = roster.columns.first().and_then(|(_, out_of)| *out_of);
    (rows, out_of.filter(|_| roster.system.is_some()))
}
