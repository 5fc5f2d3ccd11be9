//! A host function that nvcc has built.

use std::path::{Path, PathBuf};

use crate::native::confinement::Confinement;

/// The folder that holds the source's own files while they are compiled.
pub(super) const OWN_FOLDER: &str = "gpulab-source";

/// A program that calls a host function once, with the stand-in for libcudart as its runtime.
pub struct Executable {
    /// The function's declaration.
    pub signature: String,
    /// The program, in the cache.
    pub file: PathBuf,
    /// Which of the program's functions it is.
    pub index: usize,
    /// The file from which set-up may be begun and ended, if there is one.
    pub sets_up_in: Option<String>,
    /// What it must be held to, if anything.
    pub confinement: Option<Confinement>,
}

impl Executable {
    /// The source's name for a file in the program's line tables, unless that is a library's.
    pub fn own_file(path: &Path) -> Option<&str> {
        let name = path.file_name()?.to_str();
        name.filter(|_| path.parent().is_some_and(|it| it.ends_with(OWN_FOLDER)))
    }
}
