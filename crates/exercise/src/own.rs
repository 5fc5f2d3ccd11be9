//! The files of a problem that a course brings itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// All that defines a course's own problem. It is read from the disk once, and then goes wherever
/// the problem is needed: to a worker, into an autograder, or into the digest of a mark.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct OwnFiles {
    /// The folder under `kernels/`.
    pub part: String,
    /// The problem's name.
    pub name: String,
    /// The text of each file, by its path from the part's folder.
    pub texts: BTreeMap<PathBuf, String>,
}

impl OwnFiles {
    /// The text of the file that is named for the problem and has this extension.
    pub fn text(&self, extension: &str) -> Option<&str> {
        let file = Path::new(&self.name).with_extension(extension);
        self.texts.get(&file).map(String::as_str)
    }

    /// Where that file is, within a `kernels` folder.
    pub fn path(&self, kernels: &Path, extension: &str) -> PathBuf {
        let file = Path::new(&self.name).with_extension(extension);
        kernels.join(&self.part).join(file)
    }

    /// The files that decide marks, which are all but the pages, by their paths from `kernels`.
    pub fn graded_by(&self) -> impl Iterator<Item = (PathBuf, &str)> {
        let files = self.texts.iter();
        files
            .filter(|(path, _)| path.extension().is_none_or(|it| it != "md"))
            .map(|(path, text)| (Path::new(&self.part).join(path), text.as_str()))
    }
}
