//! Gathers into students the entries that have only their owner's name: `ann/`, `bo.zip` and
//! `cy_scan.cu`. GitHub Classroom's clones are such folders, with the assignment's title first.

use std::collections::BTreeMap;
use std::path::Path;

use gpu_common::is_source_file;

use super::labelled::Entry;
use super::student::{Student, System};
use crate::names::{self, SEPARATORS};

/// Takes out of `entries` the clones of `gh classroom clone student-repos`, if `folder` is its.
pub(super) fn claim_clones(entries: &mut Vec<Entry>, folder: &str) -> Vec<Student> {
    let Some(title) = folder.strip_suffix("-submissions") else {
        return Vec::new();
    };
    let user_of = |name: &str| Some(name.strip_prefix(title)?.strip_prefix('-')?.to_owned());
    let clones = entries.extract_if(.., |it| it.1.is_folder() && user_of(&it.0).is_some());
    let student = |(name, place): Entry| Student {
        name: user_of(&name).unwrap_or_default(),
        id: user_of(&name),
        key: name,
        system: Some(System::GitHubClassroom),
        parts: vec![("".into(), place)],
        ..Student::default()
    };
    clones.map(student).collect()
}

/// Takes out of `entries` all that have an owner, and gives those.
pub(super) fn claim(entries: &mut Vec<Entry>, problems: &[&str]) -> Vec<Student> {
    let mut students = Vec::new();
    // Loose files of one name belong together. A folder and a zip may be two attempts.
    let mut loose: BTreeMap<String, usize> = BTreeMap::new();
    let mut enrol = |name: String| {
        students.push(Student {
            key: name.clone(),
            name,
            ..Student::default()
        });
        students.len() - 1
    };
    let mut parts = Vec::new();
    entries.retain(|(name, place)| {
        let student = if place.is_folder() {
            enrol(name.clone())
        } else if let Some(folder) = names::unpacked(Path::new(name)) {
            enrol(names::file_name(&folder))
        } else if let Some(owner) = names::owner_of(name, problems) {
            *loose.entry(owner.clone()).or_insert_with(|| enrol(owner))
        } else {
            return true;
        };
        parts.push((student, name.clone(), place.clone()));
        false
    });
    // What is left may be a header or another file of one of those: `cy_util.h`.
    entries.retain(|(name, place)| {
        let mut cuts = name.rmatch_indices(SEPARATORS);
        let owned = cuts.find_map(|(at, _)| Some((*loose.get(&name[..at])?, &name[at..])));
        let Some((student, file)) = owned.filter(|_| is_code(name)) else {
            return true;
        };
        // It may be included with its owner's name, or without.
        let names = [name, file.trim_start_matches(SEPARATORS)];
        parts.extend(names.map(|name| (student, name.to_owned(), place.clone())));
        false
    });
    for (student, name, place) in parts {
        students[student].add(&name, place);
    }
    students
}

pub(super) fn is_code(name: &str) -> bool {
    is_source_file(&names::as_saved(Path::new(name)))
}
