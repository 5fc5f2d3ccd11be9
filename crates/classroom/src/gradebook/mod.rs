//! The gradebook: one line a student, for a spreadsheet, for Canvas or Moodle, and as a page.

mod cells;
mod imports;
mod line;
mod notes;
mod page;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gpu_common::atomic;
use grader::Assignment;

use crate::class::Class;
use crate::overrides::most_points;
use crate::results::Record;
use cells::{as_text, number};
pub use line::Line;
use line::Standing;

/// The class's marks.
pub struct Gradebook<'a> {
    class: &'a Class,
    assignments: &'a [Assignment],
    /// In order of name.
    pub lines: Vec<Line<'a>>,
}

/// What came of writing a gradebook.
pub struct Written {
    /// Each file, after what it is.
    pub files: Vec<(&'static str, PathBuf)>,
    /// What to look at before importing.
    pub warnings: Vec<String>,
}

impl<'a> Gradebook<'a> {
    /// Its name among the results.
    pub const FILE: &'static str = "gradebook.csv";

    /// Takes one of `records` for each of the class's students, in their order.
    pub fn new(class: &'a Class, assignments: &'a [Assignment], records: &'a [Record]) -> Self {
        let line = |place| Line::new(class, place, assignments, records);
        Self {
            class,
            assignments,
            lines: (0..class.seats.len()).map(line).collect(),
        }
    }

    /// How many students have no score.
    pub fn ungraded(&self) -> usize {
        self.count(Standing::Ungraded)
    }

    /// How many have a mark, and how many have none.
    pub fn summary(&self) -> String {
        let (missing, ungraded) = (self.count(Standing::Missing), self.ungraded());
        let graded = self.lines.len() - missing - ungraded;
        let mut summary = format!("{graded} graded, {ungraded} ungraded");
        if missing > 0 {
            summary += &format!(", {missing} with nothing handed in");
        }
        match self.count(Standing::Overridden) {
            0 => summary + ".",
            overridden => format!("{summary}. Overridden: {overridden}."),
        }
    }

    /// Writes its files into the folder of `results`.
    pub fn write(&self, results: &Path) -> Result<Written> {
        let page = page::render(self.assignments, &self.lines, &self.summary());
        let mut contents = vec![("Class page", "class.html", page.into_bytes())];
        let mut warnings = Vec::new();
        for import in imports::all(self.class, &self.lines, most_points(self.assignments))? {
            let file = results.join(import.name);
            warnings.extend(import.warning);
            match import.csv {
                Some(csv) => contents.push(("To import", import.name, csv)),
                // Its marks would be out of date, and look no different.
                None if file.exists() => fs::remove_file(&file)
                    .with_context(|| format!("cannot remove {}", file.display()))?,
                None => {}
            }
        }
        // It comes last, so whoever waits for it finds the rest there too.
        contents.push(("Gradebook", Self::FILE, self.csv()?));
        let mut files = Vec::new();
        for (what, name, bytes) in contents {
            atomic::write(&results.join(name), &bytes)?;
            files.push((what, results.join(name)));
        }
        Ok(Written { files, warnings })
    }

    /// The ids come last, and only if there are any, so that format 1's columns keep their places.
    fn csv(&self) -> Result<Vec<u8>> {
        let has_ids = self.lines.iter().any(|line| !line.id.is_empty());
        let mut headings = vec!["student", "status", "score", "max_score"];
        headings.extend(self.assignments.iter().map(Assignment::name));
        headings.push("note");
        headings.extend(has_ids.then_some("id"));
        let rows = self.lines.iter().map(|line| {
            let most = line.score.map(|_| most_points(self.assignments));
            let mut cells = vec![as_text(line.student), line.status.to_string()];
            cells.extend(
                [line.score, most]
                    .iter()
                    .chain(&line.scores)
                    .map(|it| number(*it)),
            );
            cells.push(as_text(&line.note));
            cells.extend(has_ids.then(|| as_text(line.id)));
            cells
        });
        let headings = headings.into_iter().map(str::to_owned).collect();
        cells::csv([headings].into_iter().chain(rows))
    }

    fn count(&self, status: Standing) -> usize {
        self.lines.iter().filter(|it| it.status == status).count()
    }
}
