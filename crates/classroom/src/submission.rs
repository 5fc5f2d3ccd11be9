//! One student's files, held in memory. Nothing of theirs is ever written to disk or run.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use exercise::{Exercise, Selection};
use gpu_common::{Files, MAX_FILE_BYTES, is_source_file, text};
use grader::Course;
use sha2::{Digest, Sha256};

use crate::names::{is_named_for, is_skipped, is_zip};

const MAX_FILES: usize = 10_000;

/// The CUDA files and headers of one submission, by their paths within it.
pub(crate) struct Submission {
    files: BTreeMap<PathBuf, String>,
    known_problems: Vec<&'static str>,
    bytes_left: u64,
    max_bytes: u64,
}

impl Submission {
    /// Reads folders, zips and loose files, up to the course's limit of CUDA in all.
    pub(crate) fn read(places: &[PathBuf], course: &Course) -> Result<Self> {
        let max_bytes = course.max_submission_bytes;
        let mut submission = Self {
            files: BTreeMap::new(),
            known_problems: course.known_problems.clone(),
            bytes_left: max_bytes,
            max_bytes,
        };
        for place in places {
            let inside = if place.is_dir() {
                OsStr::new("")
            } else {
                place.file_name().unwrap_or_default()
            };
            submission.add(place, Path::new(inside))?;
        }
        Ok(submission)
    }

    /// Finds the work on one problem, wherever in the submission it lies: in a file with the
    /// problem's name, or else in a checkout of CS149's.
    pub(crate) fn select(&self, exercise: &dyn Exercise) -> gpu_common::Result<Selection> {
        let by_name = self.select_by_name(exercise);
        let in_checkout = exercise.checkout_file().and_then(|wanted| {
            let files = self.files.keys().filter(|path| wanted.is(path, self));
            let file = files.min_by_key(|path| rank(path, Path::new(wanted.path)))?;
            Some((wanted, file))
        });
        match (by_name, in_checkout) {
            (Ok(Selection::NotStarted(_)), Some((wanted, file))) => {
                wanted.entry(file, self).map(Selection::Entry)
            }
            (by_name, _) => by_name,
        }
    }

    /// Of several files with the problem's name, one that has been started wins.
    fn select_by_name(&self, exercise: &dyn Exercise) -> gpu_common::Result<Selection> {
        let usual = exercise.info().student_file(Path::new(""));
        let mut candidates: Vec<&PathBuf> = self
            .files
            .keys()
            .filter(|path| is_named_for(path, exercise.info().name, &self.known_problems))
            .collect();
        candidates.sort_by_key(|path| rank(path, &usual));
        let mut selections = candidates
            .into_iter()
            .map(|path| exercise.submitted(path.clone(), self));
        let started =
            selections.find(|selection| !matches!(selection, Ok(Selection::NotStarted(_))));
        started.unwrap_or(Ok(Selection::NotStarted(usual)))
    }

    /// A hash of the files, and of whatever else decides their marks.
    pub(crate) fn digest(&self, settings: &str) -> String {
        text::hex(&Sha256::digest(format!("{settings:?} {:?}", self.files)))
    }

    fn add(&mut self, place: &Path, inside: &Path) -> Result<()> {
        let cannot_read = || format!("cannot read {}", inside.display());
        if place.is_dir() {
            for entry in fs::read_dir(place).with_context(cannot_read)? {
                let entry = entry?;
                let inside = inside.join(entry.file_name());
                // A link could lead to a solution, or to another student's work.
                if !entry.file_type()?.is_symlink() && !is_skipped(&inside) {
                    self.add(&entry.path(), &inside)?;
                }
            }
        } else if place.is_file() && is_zip(place) {
            self.add_zip(place, inside).with_context(cannot_read)?;
        } else if place.is_file() && is_source_file(place) {
            self.add_file(inside, File::open(place).with_context(cannot_read)?)?;
        }
        Ok(())
    }

    fn add_zip(&mut self, place: &Path, inside: &Path) -> Result<()> {
        let mut archive = zip::ZipArchive::new(BufReader::new(File::open(place)?))?;
        for index in 0..archive.len() {
            // Some Windows programs write backslashes. Whatever would climb out is dropped.
            let name =
                String::from_utf8_lossy(archive.by_index_raw(index)?.name_raw()).replace('\\', "/");
            let plain = Path::new(&name)
                .components()
                .filter(|part| matches!(part, Component::Normal(_)));
            let path = inside.with_extension("").join(plain.collect::<PathBuf>());
            if is_source_file(&path) && !is_skipped(&path) {
                let entry = archive.by_index(index)?;
                if entry.is_file() {
                    self.add_file(&path, entry)?;
                }
            }
        }
        Ok(())
    }

    /// Counts the bytes as they come, since a zip may lie about their number.
    fn add_file(&mut self, path: &Path, file: impl Read) -> Result<()> {
        let mut bytes = Vec::new();
        let len = file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64;
        ensure!(
            len <= MAX_FILE_BYTES,
            "{} is larger than the limit of {} for one file",
            path.display(),
            text::size(MAX_FILE_BYTES)
        );
        ensure!(
            len <= self.bytes_left,
            "it unpacks to more than {}; max_submission_mib in course.toml raises that",
            text::size(self.max_bytes)
        );
        ensure!(
            self.files.len() < MAX_FILES,
            "it has more than {MAX_FILES} CUDA files and headers"
        );
        self.bytes_left -= len;
        self.files.insert(path.to_owned(), text::decode(&bytes));
        Ok(())
    }
}

/// Puts a file in the usual folder first, and then the shallowest.
fn rank(path: &Path, usual: &Path) -> (bool, usize) {
    (!path.ends_with(usual), path.components().count())
}

/// Uploading often flattens folders or renames files, so a path that is not there falls back on
/// the one file that has its name.
impl Files for Submission {
    fn read(&self, path: &Path) -> Result<String, String> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let is_cuda = path.extension().is_some_and(|extension| extension == "cu");
        let mut namesakes = self.files.iter().filter(|(other, _)| {
            other.file_name() == path.file_name()
                || (is_cuda && is_named_for(other, &stem, &self.known_problems))
        });
        match (self.files.get(path), namesakes.next(), namesakes.next()) {
            (Some(text), ..) | (None, Some((_, text)), None) => Ok(text.clone()),
            _ => Err("the submission has no such file".to_owned()),
        }
    }
}
