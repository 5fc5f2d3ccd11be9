//! Turns to nvcc for a file whose other code is more than NVRTC can read.

use std::path::Path;

use gpu_common::native::Toolkit;
use gpu_common::{Diagnostic, Error, Result, Source};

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

/// Compiles the file that gave NVRTC these `errors`.
pub(super) fn compile(
    file: &Path,
    kernel: &str,
    capability: u32,
    mut errors: Vec<Diagnostic>,
) -> Result<Source> {
    let instance = kernel.contains('<').then_some(kernel);
    let compiled =
        Toolkit::get().and_then(|toolkit| toolkit.kernels_of(file, instance, capability));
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
