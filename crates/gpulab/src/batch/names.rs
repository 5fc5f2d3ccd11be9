//! What a file's name says: whose it is, which problem it is for, and whether to look at it.

use std::path::Path;

use gpu_common::text;

/// Folders that hold nothing of the student's own.
const SKIPPED_FOLDERS: [&str; 3] = ["__MACOSX", "solutions", "target"];

/// For `alice_scan.cu` and the problem `scan`, gives `alice`. For `scan.cu` it is empty.
pub(super) fn prefix_before(path: &Path, problem: &str) -> Option<String> {
    path.extension()
        .filter(|extension| extension.eq_ignore_ascii_case("cu"))?;
    let stem = path.file_stem()?.to_string_lossy();
    let (prefix, name) = stem.split_at_checked(stem.len().checked_sub(problem.len())?)?;
    let owner = prefix.trim_end_matches(['_', '-', ' ', '.']);
    (text::same_name(name, problem) && (prefix.is_empty() || owner != prefix))
        .then(|| owner.to_owned())
}

/// `inclusive_scan.cu` is a problem of its own, and not a `scan.cu` of someone called inclusive.
pub(super) fn is_named_for(path: &Path, problem: &str) -> bool {
    problem_of(path).is_some_and(|found| text::same_name(found, problem))
}

/// The problem whose name the file's ends in, the longest if several.
pub(super) fn problem_of(path: &Path) -> Option<&'static str> {
    let names = crate::course::all()
        .into_iter()
        .map(|assignment| assignment.name());
    names
        .filter(|name| prefix_before(path, name).is_some())
        .max_by_key(|name| name.len())
}

pub(super) fn is_zip(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

pub(super) fn is_skipped(path: &Path) -> bool {
    path.iter().any(|part| {
        part.to_string_lossy().starts_with('.') || SKIPPED_FOLDERS.iter().any(|it| part == *it)
    })
}
