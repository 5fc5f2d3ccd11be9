//! Works out who handed in what, from the names in the folder of submissions.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::names::{is_skipped, is_zip, prefix_before, problem_of};

/// Someone who handed in work.
pub struct Student {
    pub(crate) name: String,
    /// A folder, a zip, or some loose files.
    pub(crate) places: Vec<PathBuf>,
}

/// Whose each entry of a folder of submissions is.
pub struct Roster {
    /// In order of name.
    pub students: Vec<Student>,
    /// Whatever could not be put down to anyone.
    pub strays: Vec<PathBuf>,
}

impl Roster {
    /// Reads `folder`, leaving out `results` should that be in there. A loose file is named for its
    /// owner and one of `problems`.
    pub fn read(folder: &Path, results: &Path, problems: &[&str]) -> Result<Self> {
        let entries = fs::read_dir(folder)
            .with_context(|| format!("cannot read the folder {}", folder.display()))?;
        let mut places = entries
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<Vec<PathBuf>>>()?;
        let results = results.canonicalize().ok();
        places.retain(|place| {
            !is_skipped(Path::new(&file_name(place)))
                && (results.is_none() || place.canonicalize().ok() != results)
        });
        places.sort();

        let mut students: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
        let mut strays = Vec::new();
        for place in places {
            let Some(mut name) = owner(&place, problems) else {
                strays.push(place);
                continue;
            };
            // Loose files of one name belong together. A folder and a zip may be two attempts.
            let clashes = |others: &Vec<PathBuf>| !is_loose(&place) || !is_loose(&others[0]);
            while students.get(&name).is_some_and(clashes) {
                name += " (again)";
            }
            students.entry(name).or_default().push(place);
        }
        ensure!(
            !students.is_empty(),
            "there are no submissions in {}; each is a folder, a zip, or files such as alice_scan.cu",
            folder.display()
        );
        Ok(Self {
            students: students
                .into_iter()
                .map(|(name, places)| Student { name, places })
                .collect(),
            strays,
        })
    }
}

fn owner(place: &Path, problems: &[&str]) -> Option<String> {
    if place.is_dir() {
        Some(file_name(place))
    } else if is_zip(place) {
        Some(file_name(&place.with_extension("")))
    } else {
        prefix_before(place, problem_of(place, problems)?).filter(|name| !name.is_empty())
    }
}

fn is_loose(place: &Path) -> bool {
    !place.is_dir() && !is_zip(place)
}

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_handing_in_has_an_owner() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["ann", "__MACOSX", "out"] {
            fs::create_dir(folder.path().join(name)).unwrap();
        }
        for name in [
            "ann.zip",
            "b.c.ZIP",
            "di_scan.cu",
            "di-Find_Repeats.cu",
            "scan.cu",
            "notes.txt",
            ".DS_Store",
        ] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        let roster = Roster::read(
            folder.path(),
            &folder.path().join("out"),
            &["scan", "find_repeats"],
        )
        .unwrap();
        let students: Vec<_> = roster
            .students
            .iter()
            .map(|it| (it.name.as_str(), it.places.len()))
            .collect();
        assert_eq!(
            students,
            [("ann", 1), ("ann (again)", 1), ("b.c", 1), ("di", 2)]
        );
        assert_eq!(
            roster
                .strays
                .iter()
                .map(|it| file_name(it))
                .collect::<Vec<_>>(),
            ["notes.txt", "scan.cu"]
        );
    }
}
