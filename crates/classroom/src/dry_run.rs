//! Says which files count for whom, and grades nothing.

use std::fmt;

use gpu_common::text;
use grader::Course;
use serde::Serialize;

use crate::class::Class;
use crate::matching::{Evidence, Match};
use crate::submission::Submission;

/// What one line of the gradebook would be graded on.
#[derive(Serialize)]
pub struct Preview<'a> {
    student: &'a str,
    id: &'a str,
    handed_in: bool,
    remarks: &'a [String],
    matches: Vec<Match>,
    ungraded: Option<String>,
}

impl<'a> Preview<'a> {
    /// Each line's in turn. One student's files are held at a time.
    pub fn all(class: &'a Class, course: &'a Course) -> impl Iterator<Item = Self> {
        class.seats.iter().map(|seat| {
            let student = seat.student.map(|at| &class.students()[at]);
            let (matches, doubt) = match student.map(|it| Submission::read(it, course)) {
                None => (Vec::new(), seat.doubt.clone()),
                Some(Err(error)) => (Vec::new(), Some(format!("{error:#}"))),
                Some(Ok(work)) => {
                    let doubt = work.require_no_doubt().err();
                    (work.matches(), doubt.map(|doubt| doubt.to_string()))
                }
            };
            Self {
                student: &seat.name,
                id: &seat.id,
                handed_in: student.is_some(),
                remarks: student.map_or(&[], |it| &it.remarks),
                matches,
                ungraded: doubt,
            }
        })
    }

    /// Whether the student would be left ungraded.
    pub fn is_in_doubt(&self) -> bool {
        self.ungraded.is_some()
    }
}

impl fmt::Display for Preview<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut heading = self.student.to_owned();
        if !self.id.is_empty() && self.id != self.student {
            heading += &format!(" ({})", self.id);
        }
        let mut lines = vec![heading];
        lines.extend(self.remarks.iter().cloned());
        let mut not_started = Vec::new();
        for found in &self.matches {
            let Some(file) = &found.file else {
                not_started.push(&*found.problem);
                continue;
            };
            let by = match found.by {
                Evidence::ExactName => "",
                Evidence::Checkout => ", as in CS149's checkout",
                Evidence::Kernel => ", by what it defines",
                _ => ", by a similar name",
            };
            let (problem, rivals) = (&found.problem, found.rivals());
            lines.push(format!("{problem}: {}{by}{rivals}", file.display()));
        }
        if !not_started.is_empty() {
            lines.push(format!("not started: {}", not_started.join(", ")));
        }
        match &self.ungraded {
            Some(doubt) => lines.push(format!("ungraded: {doubt}")),
            None if !self.handed_in => lines.push("nothing was handed in".to_owned()),
            None => {}
        }
        f.write_str(&text::printable(&lines.join("\n    ")))
    }
}
