//! Finds the source that is to be run: a student's file, or an embedded solution.

use std::path::{Path, PathBuf};

use gpu_common::{Error, Files, Folder, Result, Source, text};

use crate::{Entry, Exercise, Info, PREBUILT, REFERENCE, STUDENT, starter};

const KERNELS: &str = "kernels";

/// What was found under a solution's name.
pub enum Selection {
    /// Something to run.
    Entry(Entry),
    /// The student's file, which is missing or is still the starter.
    NotStarted(PathBuf),
}

impl dyn Exercise + '_ {
    /// Finds the student's work under `kernels`, or an embedded solution.
    pub fn select(&self, solution: &str, kernels: &Path) -> Result<Selection> {
        if !text::same_name(solution, STUDENT) {
            return self.entry(solution).map(Selection::Entry);
        }
        let file = self.info().student_file(kernels);
        if !file.exists() {
            return Ok(Selection::NotStarted(file));
        }
        self.submitted(file, &Folder(kernels.to_owned()))
    }

    /// Takes `file`, one of `files`, as a student's work on this problem.
    pub fn submitted(&self, file: PathBuf, files: &dyn Files) -> Result<Selection> {
        let source = Source::gather(&file, files)?;
        // Dropping the closing note is no start either.
        let starters = [
            self.starter()?,
            self.starter_entry()?.source.text().to_owned(),
        ];
        if starters
            .iter()
            .any(|starter| starter::is_untouched(source.text(), starter))
        {
            return Ok(Selection::NotStarted(file));
        }
        Ok(Selection::Entry(Entry {
            launch: REFERENCE.to_owned(),
            source,
        }))
    }

    /// An embedded solution.
    pub fn entry(&self, solution: &str) -> Result<Entry> {
        let info = self.info();
        let name = self.solution_named(solution);
        let Some((name, prebuilt)) = name.zip(name.and_then(|name| info.embedded(name, PREBUILT)))
        else {
            return self.edited_entry(solution, &|text| text);
        };
        let source = Source::prebuilt(&info.solution_file(Path::new(KERNELS), name), prebuilt)?;
        Ok(Entry {
            launch: name.to_owned(),
            source,
        })
    }

    /// What a student starts with, as something to run.
    pub fn starter_entry(&self) -> Result<Entry> {
        self.edited_entry(REFERENCE, &|text| starter::from_reference(&text))
    }

    /// An embedded solution, with `edit` applied to each of its own files.
    pub fn edited_entry(&self, solution: &str, edit: &dyn Fn(String) -> String) -> Result<Entry> {
        let info = self.info();
        let Some(name) = self.solution_named(solution) else {
            let known = [STUDENT].into_iter().chain(self.solution_names());
            let advice = text::suggest(solution, known);
            return Err(Error::Setup(format!(
                "{} has no solution `{solution}`; {advice}",
                info.name
            )));
        };
        let path = info.solution_file(Path::new(KERNELS), name);
        let problems = [&[info], self.builds_on()].concat();
        Ok(Entry {
            launch: name.to_owned(),
            source: Source::gather(&path, &Embedded { problems, edit })?,
        })
    }

    /// Whether `name` is the student's, or an embedded solution's.
    pub fn has_solution(&self, name: &str) -> bool {
        text::same_name(name, STUDENT) || self.solution_named(name).is_some()
    }

    /// The text that the student's file starts with.
    pub fn starter(&self) -> Result<String> {
        let note = self.launch_note().unwrap_or_default();
        Ok(self.starter_entry()?.source.text().to_owned() + &note)
    }

    fn solution_named(&self, name: &str) -> Option<&'static str> {
        self.solution_names()
            .into_iter()
            .find(|known| text::same_name(known, name))
    }
}

/// Some problems' embedded solutions, under the paths that they have in the repository.
struct Embedded<'a> {
    problems: Vec<Info>,
    edit: &'a dyn Fn(String) -> String,
}

impl Files for Embedded<'_> {
    fn read(&self, path: &Path) -> Result<String, String> {
        let file = self.problems.iter().find_map(|info| {
            let inside = path
                .strip_prefix(info.solutions_folder(Path::new(KERNELS)))
                .ok()?;
            info.solutions.get_file(inside)
        });
        file.map(|file| (self.edit)(text::decode(file.contents())))
            .ok_or_else(|| "there is no such file".to_owned())
    }
}
