//! A problem's name, and the files of its solutions.

use std::path::{Path, PathBuf};

use include_dir::Dir;

/// The extension of a solution that a handout holds compiled, in place of its source.
pub const PREBUILT: &str = "prebuilt";

/// A problem's name, and where its files are.
#[derive(Clone, Copy, Debug)]
pub struct Info {
    /// The folder under `kernels/`.
    pub part: &'static str,
    /// The file's name, without `.cu`.
    pub name: &'static str,
    /// `kernels/<part>/solutions`, embedded.
    pub solutions: &'static Dir<'static>,
    /// The names of the cases that the course scores.
    pub scored_cases: &'static [&'static str],
}

impl Info {
    /// The student's file, within a `kernels` folder.
    pub fn student_file(&self, kernels: &Path) -> PathBuf {
        kernels.join(self.part).join(self.file_name())
    }

    /// A solution's file, within a `kernels` folder.
    pub fn solution_file(&self, kernels: &Path, solution: &str) -> PathBuf {
        self.solutions_folder(kernels)
            .join(solution)
            .join(self.file_name())
    }

    pub(crate) fn solutions_folder(&self, kernels: &Path) -> PathBuf {
        kernels.join(self.part).join("solutions")
    }

    /// The text of a solution's embedded file, with this extension.
    pub(crate) fn embedded(&self, solution: &str, extension: &str) -> Option<&'static str> {
        let path = Path::new(solution)
            .join(self.name)
            .with_extension(extension);
        self.solutions.get_file(path)?.contents_utf8()
    }

    /// Whether a solution's file is embedded, as source or compiled.
    pub(crate) fn has_file(&self, solution: &str) -> bool {
        ["cu", PREBUILT]
            .iter()
            .any(|extension| self.embedded(solution, extension).is_some())
    }

    /// The names of the part's folders of solutions that hold this problem's file.
    pub fn solution_folders(self) -> impl Iterator<Item = &'static str> {
        let folders = self.solutions.dirs().filter_map(|it| it.path().to_str());
        folders.filter(move |name| self.has_file(name))
    }

    fn file_name(&self) -> String {
        format!("{}.cu", self.name)
    }
}
