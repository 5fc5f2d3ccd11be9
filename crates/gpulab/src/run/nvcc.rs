//! Turns to nvcc for a file whose other code is more than NVRTC can read.

use std::path::PathBuf;

use clap::Args;
use gpu_common::native::{Project, Toolkit};
use gpu_common::{Diagnostic, Error, Result, Source};

/// The flags that only nvcc takes, for a program and for one kernel alike.
#[derive(Args)]
pub(super) struct Preprocessor {
    /// A folder to look for headers in
    #[arg(short = 'I', value_name = "DIR")]
    include_folders: Vec<PathBuf>,

    /// A macro to define
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    definitions: Vec<String>,
}

impl Preprocessor {
    pub(super) fn is_given(&self) -> bool {
        !self.include_folders.is_empty() || !self.definitions.is_empty()
    }

    pub(super) fn project(&self, files: Vec<PathBuf>) -> Project {
        Project {
            files,
            include_folders: self.include_folders.clone(),
            definitions: self.definitions.clone(),
            libraries: Vec::new(),
        }
    }
}

/// Whether the errors may come from headers or host code, and so be no fault of the file's.
pub(super) fn may_help(errors: &[Diagnostic], source: &Source) -> bool {
    let has_host_code = |text: &str| {
        ["main(", "main (", "<<<"]
            .iter()
            .any(|it| text.contains(it))
    };
    let mut lines = errors.iter().filter_map(|error| error.places.first());
    lines.any(|line| line.text.contains("include"))
        || source.files().any(|(_, text)| has_host_code(text))
}

/// Compiles a project of one file. `errors` are NVRTC's, if that has tried.
pub(super) fn compile(
    project: &Project,
    kernel: &str,
    capability: u32,
    mut errors: Vec<Diagnostic>,
) -> Result<Source> {
    let instance = kernel.contains('<').then_some(kernel);
    let compiled =
        Toolkit::get().and_then(|toolkit| toolkit.kernels_of(project, instance, capability));
    let (Err(failure), Some(first)) = (&compiled, errors.first_mut()) else {
        return compiled;
    };
    let said = failure.to_string();
    match failure {
        // Where the two agree, NVRTC's error is the better laid out.
        Error::Compile(_)
            if first
                .places
                .iter()
                .any(|it| said.contains(&format!("({}): error", it.line))) => {}
        Error::Compile(_) => return compiled,
        _ => first
            .notes
            .push(format!("nvcc may be able to compile it, but {said}")),
    }
    Err(Error::Compile(errors))
}
