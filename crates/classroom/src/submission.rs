//! One student's work: their files, and which of them counts for each problem.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use exercise::{Exercise, Selection, Status};
use gpu_common::{Error, text};
use grader::Course;
use grader::report::Report;
use sha2::{Digest, Sha256};

use crate::contents::{Contents, Server};
use crate::download::Student;
use crate::matching::{Evidence, Match, Matcher};
use crate::names::problem_at_the_end;
use crate::place::Place;

/// One student's work.
pub(crate) struct Submission {
    contents: Contents,
    /// For each problem in turn, its file, or why that is in doubt.
    matches: Vec<(&'static str, Result<Match, String>)>,
    /// The problems that are graded on another file than results of format 1 take for granted.
    rematched: BTreeMap<&'static str, Option<PathBuf>>,
}

impl Submission {
    /// Reads a folder that holds one student's work.
    pub(crate) fn in_folder(folder: &Path, course: &Course) -> Result<Self> {
        let parts = vec![(PathBuf::new(), Place::Disk(folder.to_owned()))];
        let student = Student {
            parts,
            ..Student::default()
        };
        Self::read(&student, course)
    }

    /// Reads all that the student handed in, up to the course's limits.
    pub(crate) fn read(student: &Student, course: &Course) -> Result<Self> {
        let read = || Contents::read(&student.parts, &student.left_out, course);
        // A decoder that trips over one student's archive must not stop the class.
        let contents = panic::catch_unwind(AssertUnwindSafe(read))
            .unwrap_or_else(|_| Err(anyhow!("an archive is damaged, and cannot be read")))?;
        if contents.files.is_empty() && contents.unread.is_empty() && contents.unopened.is_empty() {
            if let Some(archive) = &contents.empty_archive {
                bail!(
                    "{} is empty, so its upload may have failed",
                    archive.display()
                );
            } else if let Some(doubt) = &student.doubt_if_no_code {
                bail!("{doubt}");
            }
        }

        let matcher = Matcher::new(&contents);
        let (mut matches, mut rematched) = (Vec::new(), BTreeMap::new());
        for assignment in &course.assignments {
            let found = matcher.find(assignment.exercise);
            if let Ok(found) = &found
                && found.file != plain_choice(&contents, assignment.exercise, course)
            {
                rematched.insert(assignment.name(), found.file.clone());
            }
            matches.push((assignment.name(), found.map_err(|doubt| doubt.to_string())));
        }
        Ok(Self {
            contents,
            matches,
            rematched,
        })
    }

    /// Each problem's file, for those that are in no doubt.
    pub(crate) fn matches(&self) -> Vec<Match> {
        let matches = self.matches.iter();
        matches.filter_map(|(_, it)| it.clone().ok()).collect()
    }

    /// Fails with every doubt, if there is any.
    pub(crate) fn require_no_doubt(&self) -> Result<()> {
        let mut doubts: Vec<&str> = Vec::new();
        for doubt in self.matches.iter().filter_map(|(_, it)| it.as_ref().err()) {
            if !doubts.contains(&doubt.as_str()) {
                doubts.push(doubt);
            }
        }
        match doubts.is_empty() {
            true => Ok(()),
            false => bail!("{}", doubts.join(". ")),
        }
    }

    /// Fails if `report` takes marks for a file that may not be the one that the student meant.
    pub(crate) fn confirm(&self, report: &Report) -> Result<()> {
        let mut faulty = (report.rows.iter()).filter(|row| row.status != Status::Correct);
        let reservation = faulty.find_map(|row| {
            let found = self.match_of(&row.problem)?.as_ref().ok()?;
            found.reservation.as_ref()
        });
        reservation.map_or(Ok(()), |reservation| bail!("{reservation}"))
    }

    /// A file of the student's, if none of them is CUDA.
    pub(crate) fn instead_of_code(&self) -> Option<&Path> {
        let other = self.contents.other_file.as_deref();
        other.filter(|_| self.contents.files.is_empty())
    }

    /// The work on one problem. A doubt is an error of set-up, which costs no marks.
    pub(crate) fn select(&self, exercise: &dyn Exercise) -> gpu_common::Result<Selection> {
        let (info, server) = (exercise.info(), Server::new(&self.contents));
        let found = self.match_of(info.name).cloned().transpose();
        let found = found.map_err(Error::Setup)?;
        let Some((file, by)) = found.and_then(|it| Some((it.file?, it.by))) else {
            return Ok(Selection::NotStarted(info.student_file(Path::new(""))));
        };
        match exercise
            .checkout_file()
            .filter(|_| by == Evidence::Checkout)
        {
            Some(in_checkout) => in_checkout.entry(&file, &server).map(Selection::Entry),
            None => exercise.submitted(file, &server),
        }
    }

    /// A hash of the files, and of whatever else decides their marks.
    pub(crate) fn digest(&self, settings: &str) -> String {
        let mut text = format!("{settings:?} {:?}", self.contents.files);
        if !self.rematched.is_empty() {
            text += &format!(" {:?}", self.rematched);
        }
        text::hex(&Sha256::digest(text))
    }

    fn match_of(&self, problem: &str) -> Option<&Result<Match, String>> {
        let found = self.matches.iter().find(|(name, _)| *name == problem);
        found.map(|(_, found)| found)
    }
}

/// The file that a digest stands for when it names none: the first started one whose name ends in
/// the problem's, or else a checkout's. So a stored mark stays only if it is for the right file.
fn plain_choice(contents: &Contents, exercise: &dyn Exercise, course: &Course) -> Option<PathBuf> {
    let (info, server) = (exercise.info(), Server::new(contents));
    let rank = |path: &Path, usual: &Path| (!path.ends_with(usual), path.components().count());
    let mut named: Vec<&PathBuf> = contents.files.keys().collect();
    named.retain(|path| problem_at_the_end(path, &course.known_problems) == Some(info.name));
    named.sort_by_key(|path| rank(path, &info.student_file(Path::new(""))));
    let started = named.into_iter().find(|path| {
        let selection = exercise.submitted(path.to_path_buf(), &server);
        !matches!(selection, Ok(Selection::NotStarted(_)))
    });
    let in_checkout = || {
        let wanted = exercise.checkout_file()?;
        let files = contents.files.keys().filter(|it| wanted.is(it, &server));
        files.min_by_key(|path| rank(path, Path::new(wanted.path)))
    };
    started.or_else(in_checkout).cloned()
}
