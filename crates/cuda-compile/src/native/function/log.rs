//! Reads what nvcc said of a graded source. Its front end writes as NVRTC does, and the C++
//! compiler behind it as clang does.

use diagnostic::{Diagnostic, Error, Kind};

use crate::{Source, clang, nvrtc};

/// What the linker and the two assemblers say of a mistake. They name no line.
const COMPLAINTS: [&str; 5] = [
    "undefined reference to",
    "multiple definition of",
    "Error: ",
    "ptxas error",
    "Unresolved extern function",
];

/// What a tool says when the machine, and not the source, has stopped it.
const BREAKDOWNS: [&str; 7] = [
    "No space left",
    "out of memory",
    "memory exhausted",
    "bad_alloc",
    "Killed",
    "limit exceeded",
    "internal compiler error",
];

pub(super) fn warnings(log: &str, source: &Source) -> Vec<Diagnostic> {
    let mut warnings = nvrtc::log::parse(log, source);
    warnings.retain(|it| !it.is_error());
    warnings
}

/// Why a build failed. It is the source's fault only if a tool says what is wrong with it.
pub(super) fn failure(log: &str, source: &Source) -> Error {
    let is_placed = |it: &Diagnostic| it.is_error() && !it.places.is_empty();
    let mut errors = nvrtc::log::parse(log, source);
    if !errors.iter().any(is_placed) {
        errors = clang::log::parse(log, source);
    }
    errors.retain(is_placed);
    if errors.is_empty() {
        let complaints = log.lines().filter_map(|line| {
            let start = COMPLAINTS.iter().find_map(|it| line.find(it))?;
            Some(Diagnostic::error(Kind::Compile, &line[start..]))
        });
        errors.extend(complaints);
    }
    // The lines of source that a log quotes are indented, and may say anything.
    let mut said = log.lines().filter(|line| !line.starts_with(' '));
    if errors.is_empty() || said.any(|line| BREAKDOWNS.iter().any(|it| line.contains(it))) {
        return Error::Setup(format!("nvcc could not finish:\n{}", log.trim_end()));
    }
    Error::Compile(errors)
}
