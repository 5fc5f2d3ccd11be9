//! Explains a failed compilation by either compiler, above all one that wants a library we lack.

use diagnostic::{Diagnostic, Error, Kind, Place};

use crate::source::{Library, Source, included_name};

/// Why a compilation failed: its diagnostics, errors first and always one, unless the lack is ours.
pub(crate) fn explain(
    mut diagnostics: Vec<Diagnostic>,
    log: &str,
    source: &Source,
    is_clang: bool,
) -> Error {
    let places = diagnostics
        .iter()
        .filter(|it| it.is_error())
        .filter_map(|error| error.places.first());
    let mut included = places.filter_map(|place| included_name(&place.text));
    if let Some(header) = included.find(|name| is_clang && Library::of(name).is_some()) {
        return Error::Unsupported(format!(
            "<{header}> is NVIDIA's, and needs NVRTC where the compiler in use is clang; use --compiler nvrtc, on Linux or Windows"
        ));
    }
    if diagnostics
        .iter()
        .any(|it| it.is_error() && it.message.contains("CUtensorMap"))
    {
        return Error::Unsupported("tensor maps are made by the driver's API, which is not offered; use cp.async, or cp.async.bulk without a map".to_owned());
    }
    if !diagnostics.iter().any(Diagnostic::is_error) {
        diagnostics.push(Diagnostic::error(Kind::Compile, log.trim()));
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
    Error::Compile(explain_what_is_not_offered(diagnostics, source))
}

/// A library that is not there causes a flood of errors, none of which says so.
fn explain_what_is_not_offered(
    mut diagnostics: Vec<Diagnostic>,
    source: &Source,
) -> Vec<Diagnostic> {
    let errors = diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.is_error());
    for place in errors.filter_map(|error| error.places.first()) {
        if let Some(sentence) = not_offered(&place.text) {
            let places = vec![Place {
                column: None,
                ..place.clone()
            }];
            return vec![Diagnostic {
                places,
                ..Diagnostic::error(Kind::Compile, sentence)
            }];
        }
    }
    for diagnostic in &mut diagnostics {
        drop_comment(&mut diagnostic.message);
        diagnostic.notes.extend(advice(diagnostic, source));
    }
    diagnostics
}

/// An `#include` that became an `#error` brings the rest of its line along.
fn drop_comment(message: &mut String) {
    let comment = [" //", " /*"]
        .into_iter()
        .filter_map(|start| message.find(start))
        .min();
    if let Some(start) = comment.filter(|_| message.starts_with("cannot use ")) {
        message.truncate(message[..start].trim_end().len());
    }
}

/// What the compiler's own words leave out.
fn advice(diagnostic: &Diagnostic, source: &Source) -> Option<String> {
    let message = &diagnostic.message;
    if message.starts_with("identifier \"cuda") && message.ends_with("is undefined") {
        return Some(
            "docs/student/launches.md lists the part of the CUDA runtime that is offered"
                .to_owned(),
        );
    }
    let place = diagnostic
        .places
        .first()
        .filter(|_| message.contains("modifiable lvalue"))?;
    let name = words(place.text.get(place.column?..)?).next()?;
    let declares = |line: &str| {
        ["__constant__", name]
            .iter()
            .all(|&word| words(line).any(|it| it == word))
    };
    source.files().any(|(_, text)| text.lines().any(declares)).then(|| {
        format!("`{name}` is `__constant__`: a kernel can only read it, and the host sets it with `cudaMemcpyToSymbol({name}, &value, sizeof value)`")
    })
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

const NO_LIBRARIES: &str = "Thrust, CUB's device algorithms and the C++ containers need nvcc, \
    which `gpulab check` and `gpulab grade` turn to";
const NO_STREAMS_OR_CLOCKS: &str = "C++ streams and the system's clocks need nvcc, \
    which `gpulab check` and `gpulab grade` turn to";

/// What is not offered, with its headers and the names that it would bring into `std`.
const MISSING: [(&str, &str, &str); 2] = [
    (
        NO_LIBRARIES,
        "array bitset deque forward_list list map queue set stack string unordered_map unordered_set vector",
        "multimap multiset priority_queue",
    ),
    (
        NO_STREAMS_OR_CLOCKS,
        "chrono ctime fstream iomanip iostream sstream sys/time.h time.h",
        "cerr cin cout endl ifstream ofstream stringstream",
    ),
];

/// The one sentence to say about a line that does not compile, if it includes or mentions a
/// library that is not offered.
fn not_offered(line: &str) -> Option<&'static str> {
    let code = line.split("//").next().unwrap_or_default();
    let header = included_name(code).unwrap_or_default();
    let mut paths = code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != ':');
    let is_library = |path: &str| {
        let path = path.trim_start_matches(':');
        ["thrust/", "cub/device/", "thrust::", "cub::Device"]
            .iter()
            .any(|start| path.starts_with(start))
    };
    if is_library(header) || paths.clone().any(is_library) || code.contains("namespace thrust") {
        return Some(NO_LIBRARIES);
    }
    let sentence_for = |name: &str| {
        let lists = |names: &str| names.split_whitespace().any(|known| known == name);
        let missing = MISSING
            .iter()
            .find(|(_, headers, others)| lists(headers) || lists(others));
        missing.map(|(sentence, ..)| *sentence)
    };
    sentence_for(header).or_else(|| {
        paths.find_map(|path| sentence_for(path.strip_prefix("std::")?.split(':').next()?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libraries_are_known_by_header_and_by_name() {
        for (line, sentence) in [
            ("#include <thrust/scan.h>", Some(NO_LIBRARIES)),
            ("# include <vector>", Some(NO_LIBRARIES)),
            ("  const std::vector<int>& v", Some(NO_LIBRARIES)),
            (
                "::cub::DeviceScan::InclusiveSum(space, bytes, in, out, n);",
                Some(NO_LIBRARIES),
            ),
            (
                "auto t = std::chrono::steady_clock::now();",
                Some(NO_STREAMS_OR_CLOCKS),
            ),
            ("int vector = cub + std::min(a, b); // std::vector", None),
            ("cub::BlockScan<int> scan;", None),
            ("#include \"vector.cuh\"", None),
        ] {
            assert_eq!(not_offered(line), sentence, "{line}");
        }
    }
}
