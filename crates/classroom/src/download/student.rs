//! Someone who handed in work, and where in the download that is.

use std::path::PathBuf;

use crate::place::Place;

/// What a download came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum System {
    Canvas,
    Moodle,
    Blackboard,
    Gradescope,
    GitHubClassroom,
}

impl System {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Canvas => "Canvas",
            Self::Moodle => "Moodle",
            Self::Blackboard => "Blackboard",
            Self::Gradescope => "Gradescope",
            Self::GitHubClassroom => "GitHub Classroom",
        }
    }
}

/// Someone who handed in work.
#[derive(Clone, Default)]
pub struct Student {
    /// What their files among the results are called. No two students have the same.
    pub(crate) key: String,
    pub(crate) name: String,
    /// What `system` knows them by.
    pub(crate) id: Option<String>,
    pub(crate) email: Option<String>,
    pub(crate) system: Option<System>,
    /// Their folders, archives and files, each after the path that it has within their work.
    pub(crate) parts: Vec<(PathBuf, Place)>,
    /// What the instructor has ruled out of that.
    pub(crate) left_out: Vec<PathBuf>,
    /// What the gradebook should say of how it was handed in.
    pub(crate) remarks: Vec<String>,
    /// Why a zero would be a guess, should there be no CUDA in `parts`.
    pub(crate) doubt_if_no_code: Option<String>,
}

impl Student {
    /// Adds a file or an archive that the student called `name`, or all that is in a folder.
    pub(super) fn add(&mut self, name: &str, place: Place) {
        let is_whole = place.is_folder() && self.parts.is_empty();
        let path = if is_whole { "" } else { name };
        self.parts.push((path.into(), place));
    }
}
