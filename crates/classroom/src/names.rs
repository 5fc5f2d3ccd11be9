//! What a file's name says: whose it is, which problem it is for, and whether to look at it.

use std::path::Path;

use gpu_common::text;

/// Folders that hold nothing of the student's own.
const SKIPPED_FOLDERS: [&str; 3] = ["__MACOSX", "solutions", "target"];

/// For `alice_scan.cu` and the problem `scan`, gives `alice`. For `scan.cu` it is empty.
pub(crate) fn prefix_before(path: &Path, problem: &str) -> Option<String> {
    path.extension()
        .filter(|extension| extension.eq_ignore_ascii_case("cu"))?;
    let stem = path.file_stem()?.to_string_lossy();
    let (prefix, name) = stem.split_at_checked(stem.len().checked_sub(problem.len())?)?;
    let owner = prefix.trim_end_matches(['_', '-', ' ', '.']);
    (text::same_name(name, problem) && (prefix.is_empty() || owner != prefix))
        .then(|| owner.to_owned())
}

/// `inclusive_scan.cu` is a problem of its own, and not a `scan.cu` of someone called inclusive.
pub(crate) fn is_named_for(path: &Path, problem: &str, known: &[&str]) -> bool {
    problem_of(path, known).is_some_and(|found| text::same_name(found, problem))
}

/// The `known` problem whose name the file's ends in, the longest if several.
pub(crate) fn problem_of<'a>(path: &Path, known: &[&'a str]) -> Option<&'a str> {
    known
        .iter()
        .copied()
        .filter(|name| prefix_before(path, name).is_some())
        .max_by_key(|name| name.len())
}

pub(crate) fn is_zip(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

pub(crate) fn is_skipped(path: &Path) -> bool {
    path.iter().any(|part| {
        part.to_string_lossy().starts_with('.') || SKIPPED_FOLDERS.iter().any(|it| part == *it)
    })
}
