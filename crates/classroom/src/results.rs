//! The folder of results. Every file appears whole or not at all, so a kill loses nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result};
use gpu_common::{Kind, atomic, text};
use grader::report::{Report, fraction};
use serde::{Deserialize, Serialize};

use crate::basis::{Basis, Tools};
use crate::matching::Match;

const FORMAT: u32 = 1;

/// One student's `.json` file.
#[derive(Serialize, Deserialize)]
pub struct Record {
    format: u32,
    pub(crate) student: String,
    /// Of the files and the settings that were graded. When it changes, they are graded again.
    pub(crate) digest: String,
    /// What `grade --json` would print; null if the submission is ungraded.
    pub(crate) report: Option<Report>,
    /// Why it is ungraded.
    pub(crate) ungraded: Option<String>,
    /// The file that each problem is graded on.
    #[serde(default)]
    pub(crate) matches: Vec<Match>,
    /// The kinds of error that were found, by problem.
    #[serde(default)]
    pub(crate) faults: BTreeMap<String, BTreeSet<Kind>>,
    /// A file that was handed in, if no CUDA was.
    #[serde(skip)]
    pub(crate) instead_of_code: Option<PathBuf>,
    /// What graded it. When that changes, it is graded again.
    #[serde(default)]
    pub(crate) tools: Option<Tools>,
}

impl Record {
    pub(crate) fn new(student: &str, digest: &str, report: Result<Report, String>) -> Self {
        let (student, digest) = (student.to_owned(), digest.to_owned());
        Self {
            format: FORMAT,
            student,
            digest,
            ungraded: report.as_ref().err().cloned(),
            report: report.ok(),
            matches: Vec::new(),
            faults: BTreeMap::new(),
            instead_of_code: None,
            tools: None,
        }
    }

    /// What the mark rests on, if there is one.
    pub(crate) fn basis(&self) -> Option<Basis> {
        self.report.as_ref().map(|report| Basis {
            device: report.device.clone(),
            seed: report.seed,
            tools: self.tools.clone(),
        })
    }

    /// The first release stored a failed estimate as a report with no score. That is no record.
    fn read(file: &Path) -> Option<Self> {
        let record: Self = serde_json::from_str(&text::decode(&fs::read(file).ok()?)).ok()?;
        let is_blank = record.report.as_ref().is_some_and(|it| it.score.is_none());
        (!is_blank).then_some(record)
    }

    /// Whether the student has a mark.
    pub fn is_graded(&self) -> bool {
        self.report.is_some()
    }
}

/// The student's name, and their mark or why they have none.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = match &self.report {
            Some(report) => fraction(report.score, report.max_score),
            None => format!("ungraded: {}", self.ungraded.as_deref().unwrap_or_default()),
        };
        f.write_str(&text::printable(&format!("{}: {mark}", self.student)))
    }
}

/// The folder that a batch writes into.
#[derive(Clone)]
pub struct Results(PathBuf);

impl Results {
    /// Makes the folder, if it is new.
    pub fn open(folder: &Path) -> Result<Self> {
        let students = folder.join("students");
        fs::create_dir_all(&students)
            .with_context(|| format!("cannot make {}; choose another --out", students.display()))?;
        Ok(Self(folder.to_owned()))
    }

    /// The seed that these results were begun with. The first to ask sets it to `fresh`.
    pub fn seed(&self, fresh: u32) -> Result<u32> {
        let file = self.0.join("seed.txt");
        // Shards race for this, and all but one lose.
        atomic::write_if_first(&file, format!("{fresh}\n").as_bytes())?;
        let seed = text::read(&file, 64)
            .ok()
            .and_then(|text| text.trim().parse().ok());
        seed.with_context(|| format!("{} must hold one number; mend or delete it", file.display()))
    }

    pub(crate) fn student_file(&self, student: &str, extension: &str) -> PathBuf {
        self.0
            .join("students")
            .join(format!("{student}.{extension}"))
    }

    /// The student's record, if there is one for exactly this `digest`.
    pub(crate) fn record(&self, student: &str, digest: &str) -> Option<Record> {
        self.stored(student).filter(|it| it.digest == digest)
    }

    /// The student's record, whatever it is for.
    pub(crate) fn stored(&self, student: &str) -> Option<Record> {
        Record::read(&self.student_file(student, "json"))
    }

    /// Every record in the folder.
    pub(crate) fn all(&self) -> impl Iterator<Item = Record> {
        let entries = fs::read_dir(self.0.join("students")).into_iter().flatten();
        let files = entries.flatten().map(|entry| entry.path());
        files
            .filter(|file| file.extension().is_some_and(|it| it == "json"))
            .filter_map(|file| Record::read(&file))
    }

    /// The page goes first, since the record is what says that a student is done.
    pub(crate) fn save(&self, record: &Record, page: &str) -> Result<()> {
        atomic::write(&self.student_file(&record.student, "html"), page.as_bytes())?;
        let json = serde_json::to_vec_pretty(record)?;
        atomic::write(&self.student_file(&record.student, "json"), &json)?;
        Ok(())
    }
}
