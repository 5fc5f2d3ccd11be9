//! Tells the course's own files from a student's, since a whole checkout is often handed in.

use std::collections::BTreeSet;
use std::path::Path;

use exercise::Exercise;

use crate::contents::Contents;

/// What a checkout has beside its `kernels`. Tests and benchmarks there hold right answers.
const FOLDERS: [&str; 5] = ["benches", "crates", "docs", "xtask", "kernels/lab"];

/// The files that a student was given.
pub(crate) struct Given<'a> {
    contents: &'a Contents,
    /// The folders that have a `kernels` in them.
    checkouts: BTreeSet<&'a Path>,
}

impl<'a> Given<'a> {
    pub(crate) fn new(contents: &'a Contents) -> Self {
        let folders = contents.files.keys().flat_map(|path| path.ancestors());
        let checkouts = folders.filter(|folder| folder.ends_with("kernels"));
        Self {
            contents,
            checkouts: checkouts.filter_map(Path::parent).collect(),
        }
    }

    /// Whether the file is the course's, and still where it was put.
    pub(crate) fn holds(&self, path: &Path) -> bool {
        let is_in_checkout = path.ancestors().any(|top| {
            let inside = path.strip_prefix(top).unwrap_or(path);
            self.checkouts.contains(top) && FOLDERS.iter().any(|it| inside.starts_with(it))
        });
        let is_in_lab = path.parent().is_some_and(|folder| folder.ends_with("lab"));
        is_in_checkout || (is_in_lab && self.is_from_lab(path))
    }

    /// Whether the file can be work on this problem. One that was made from a lab's can only be
    /// that in the problem's own place, where `grade` would take it too.
    pub(crate) fn is_a_start(&self, path: &Path, exercise: &dyn Exercise) -> bool {
        path.ends_with(exercise.info().student_file(Path::new(""))) || !self.is_from_lab(path)
    }

    /// The lab of release 0.1.0 has a file with a problem's name and its answer.
    fn is_from_lab(&self, path: &Path) -> bool {
        let text = self.contents.files.get(path).map_or("", String::as_str);
        let mut heading = text.lines().take_while(|line| line.starts_with("//"));
        heading.any(|line| line.starts_with("// Handout: ") && line.trim_end().ends_with("/lab.md"))
    }
}
