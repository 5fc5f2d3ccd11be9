//! Works out who handed in what, from the names in a folder or an archive of submissions.

mod gradescope;
mod labelled;
mod labels;
mod plain;
mod student;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use gpu_common::text;
use sha2::{Digest, Sha256};

pub use student::Student;
pub(crate) use student::System;

use crate::names;
use crate::place::Place;
use labelled::Entry;

/// A file's name has 255 bytes at most, and `.html` takes five.
const MAX_KEY_BYTES: usize = 250;
/// How many folders or zips may be wrapped around a download.
const MAX_WRAPPINGS: usize = 3;

/// Whose each entry of a class's submissions is.
pub(crate) struct Download {
    /// In the order of their results' names.
    pub(crate) students: Vec<Student>,
    /// The names of whatever could not be put down to anyone.
    pub(crate) strays: Vec<String>,
}

impl Download {
    /// Reads the folder or archive at `path`, leaving out `results` should that be in there. A loose
    /// file is named for its owner and one of `problems`.
    pub(crate) fn read(path: &Path, results: &Path, problems: &[&str]) -> Result<Self> {
        let cannot_read = || format!("cannot read the submissions in {}", path.display());
        let name = names::file_name(&path.canonicalize().with_context(cannot_read)?);
        let root = Place::Disk(path.to_owned());
        let mut entries = root.children().with_context(cannot_read)?;
        let results = results.canonicalize().ok();
        entries.retain(|(_, place)| match (place, &results) {
            (Place::Disk(path), Some(_)) => path.canonicalize().ok() != results,
            _ => true,
        });

        // Zipping a folder puts the folder itself in the zip.
        if let [(top, place)] = &entries[..]
            && !root.is_folder()
            && place.is_folder()
            && let Ok(inside) = place.children()
            && (*top == unpacked_name(&name) || inside.len() > 1)
            && !inside.iter().any(|it| is_one_students(it, problems))
        {
            return Self::of(&top.clone(), inside, problems, 0)?.checked(path);
        }
        Self::of(&name, entries, problems, 0)?.checked(path)
    }

    /// How many students there are, and from which system.
    pub(crate) fn summary(&self) -> String {
        let systems: BTreeSet<_> = self.students.iter().filter_map(|it| it.system).collect();
        let systems: Vec<_> = systems.into_iter().map(System::name).collect();
        let count = self.students.len();
        match &systems[..] {
            [] => format!("Students: {count}."),
            _ => format!("Students: {count}, from {}.", systems.join(" and ")),
        }
    }

    /// Whether somebody's code may be among the strays.
    pub(crate) fn stray_code(&self) -> Option<&String> {
        self.strays.iter().find(|name| plain::is_code(name))
    }

    fn of(name: &str, mut entries: Vec<Entry>, problems: &[&str], depth: usize) -> Result<Self> {
        entries.retain(|(name, _)| name != "solutions");
        let mut students = gradescope::claim(&mut entries)?;
        students.extend(plain::claim_clones(&mut entries, &unpacked_name(name)));
        students.extend(labelled::claim(&mut entries, problems));
        students.extend(plain::claim(&mut entries, problems));

        // What looks like a class of one may be a whole download, in a folder or a zip of its own.
        if let [only] = &students[..]
            && let (None, [(path, place)]) = (only.system, &only.parts[..])
            && depth < MAX_WRAPPINGS
            && (place.is_folder() || names::has_extension(path, &["zip"]))
            && let Ok(inside) = place.children()
        {
            let inner = Self::of(&only.name, inside, problems, depth + 1)?;
            if inner.students.iter().any(|it| it.system.is_some()) {
                return Ok(inner);
            }
        }
        let strays = entries.into_iter().map(|(name, _)| name).collect();
        Ok(Self { students, strays })
    }

    /// Gives each student a key that is theirs alone, and is fit to be a file's name.
    fn checked(mut self, path: &Path) -> Result<Self> {
        ensure!(
            !self.students.is_empty(),
            "there are no submissions in {}; each is a folder, an archive, or files such as alice_scan.cu",
            path.display()
        );
        let mut keys = BTreeSet::new();
        for student in &mut self.students {
            let mut key = student.key.replace(['/', '\0'], "_");
            while !keys.insert(shortened(&key)) {
                key += " (again)";
            }
            student.key = shortened(&key);
        }
        self.students.sort_by(|a, b| a.key.cmp(&b.key));
        Ok(self)
    }
}

/// Whether a folder with this in it is one student's, and not a class's.
fn is_one_students((name, _): &Entry, problems: &[&str]) -> bool {
    name == "kernels"
        || problems.contains(&name.as_str())
        || (problems.iter()).any(|problem| names::is_exactly(Path::new(name), problem))
}

fn unpacked_name(name: &str) -> String {
    let folder = names::unpacked(Path::new(name));
    folder.map_or_else(|| name.to_owned(), |folder| names::file_name(&folder))
}

/// A long key keeps its start, and ends in a hash of the whole.
fn shortened(key: &str) -> String {
    if key.len() <= MAX_KEY_BYTES {
        return key.to_owned();
    }
    let start: String = key.chars().take(50).collect();
    format!("{start}~{}", text::hex(&Sha256::digest(key)[..8]))
}
