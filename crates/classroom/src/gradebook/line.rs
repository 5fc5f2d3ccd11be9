//! One line of the gradebook: a student's marks after any override, and the reasons for them.

use std::fmt;

use grader::Assignment;
use grader::report::{Report, points};
use serde::Serialize;

use super::notes;
use crate::class::Class;
use crate::overrides::Override;
use crate::results::Record;
use crate::seats::Seat;

/// What a line's score rests on.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Standing {
    Graded,
    Estimated,
    Overridden,
    /// On the roster, and handed in nothing.
    Missing,
    Ungraded,
}

impl fmt::Display for Standing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// One student's line.
#[derive(Serialize)]
pub struct Line<'a> {
    pub(super) student: &'a str,
    pub(super) id: &'a str,
    pub(super) status: Standing,
    pub(super) score: Option<f64>,
    pub(super) note: String,
    /// Each problem's points.
    #[serde(skip)]
    pub(super) scores: Vec<Option<f64>>,
    #[serde(skip)]
    pub(super) seat: &'a Seat,
    #[serde(skip)]
    pub(super) record: Option<&'a Record>,
}

impl<'a> Line<'a> {
    /// For the seat at `place`. There is one of `records` for each of the class's students.
    pub(super) fn new(
        class: &'a Class,
        place: usize,
        assignments: &[Assignment],
        records: &'a [Record],
    ) -> Self {
        let seat = &class.seats[place];
        let record = seat.student.map(|at| &records[at]);
        let mut line = Self {
            student: &seat.name,
            id: &seat.id,
            status: Standing::Ungraded,
            score: None,
            note: String::new(),
            scores: vec![None; assignments.len()],
            seat,
            record,
        };
        let mut notes = Vec::new();
        match (record, &seat.doubt) {
            (_, Some(doubt)) => notes.push(doubt.clone()),
            (None, None) => {
                (line.status, line.score) = (Standing::Missing, Some(0.0));
                line.scores.fill(Some(0.0));
                notes.push("nothing was handed in".to_owned());
            }
            (Some(record), None) => {
                (record.report.iter()).for_each(|report| line.take(report, assignments));
                notes.extend(notes::of(record, assignments));
            }
        }
        if let Some(at) = seat.student {
            notes.extend_from_slice(&class.students()[at].remarks);
        }
        if class.roster.is_some() && seat.person.is_none() {
            notes.push("not on the roster".to_owned());
        }
        if let Some(changes) = class.overrides.get(&place) {
            notes.splice(..0, line.apply(changes, assignments));
        }
        let sentences: Vec<_> = notes.iter().map(|it| it.trim_end_matches('.')).collect();
        line.note = sentences.join(". ");
        line
    }

    fn take(&mut self, report: &Report, assignments: &[Assignment]) {
        self.status = match report.rows.iter().any(|row| row.estimated) {
            true => Standing::Estimated,
            false => Standing::Graded,
        };
        self.score = report.score;
        for (score, assignment) in self.scores.iter_mut().zip(assignments) {
            let rows = (report.rows.iter()).filter(|row| row.problem == assignment.name());
            *score = rows.map(|row| row.score).sum();
        }
    }

    /// Gives a note on each change.
    fn apply(&mut self, changes: &Override, assignments: &[Assignment]) -> Vec<String> {
        let mut notes = changes.notes.clone();
        let mut replace = |what: &str, score: &mut Option<f64>, new: f64| {
            let was = score.replace(new).map(|old| points(Some(old)));
            let was = was.unwrap_or_else(|| "ungraded".to_owned());
            notes.push(format!("{what} is overridden, and was {was}"));
        };
        for (score, assignment) in self.scores.iter_mut().zip(assignments) {
            if let Some(&new) = changes.scores.get(&Some(assignment.name())) {
                replace(assignment.name(), score, new);
            }
        }
        if !changes.scores.is_empty() {
            self.score = self.scores.iter().copied().sum();
            if let Some(&new) = changes.scores.get(&None) {
                replace("the total", &mut self.score, new);
            }
            if self.score.is_some() {
                self.status = Standing::Overridden;
            }
        }
        let left_out = changes.left_out.iter();
        notes.extend(left_out.map(|path| format!("{} is left out", path.display())));
        notes
    }
}
