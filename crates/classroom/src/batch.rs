//! Grades each student whose work has no record yet, several at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;

use anyhow::{Result, anyhow};
use exercise::OwnFiles;
use exercise::cli::command_name;
use gpu_common::Kind;
use grader::report::{Replay, html};
use grader::{Course, Outcome, Policy};
use rayon::prelude::*;

use crate::download::Student;
use crate::marker::Marker;
use crate::results::{Record, Results};
use crate::submission::Submission;

/// The grading of a class, which can be stopped and started at will.
pub struct Batch {
    /// What is graded.
    pub course: Course,
    settings: String,
    results: Results,
    /// The students whose stored marks do not count.
    to_regrade: BTreeSet<String>,
}

impl Batch {
    /// Takes up whatever `results` already holds for this course and seed.
    pub fn new(course: Course, seed: u32, results: Results) -> Self {
        Self {
            settings: settings(&course, seed),
            course,
            results,
            to_regrade: BTreeSet::new(),
        }
    }

    /// Has the student graded again, even if nothing has changed.
    pub fn regrade(&mut self, student: &Student) {
        self.to_regrade.insert(student.key.clone());
    }

    /// Gives every student's record. Each new one is saved, and then passed to `announce`.
    pub fn grade_all(
        &self,
        marker: &Marker,
        students: &[&Student],
        jobs: NonZeroUsize,
        announce: impl Fn(&Record) + Sync,
    ) -> Result<Vec<Record>> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(jobs.get())
            .build()?;
        pool.install(|| {
            students
                .par_iter()
                .with_max_len(1)
                .map(|student| self.grade(marker, student, &announce))
                .collect()
        })
    }

    /// Grades one student, unless that has been done for these very files by a marker like this.
    fn grade(
        &self,
        marker: &Marker,
        student: &Student,
        announce: impl Fn(&Record),
    ) -> Result<Record> {
        let (submission, digest) = self.read(student);
        let is_done = |record: &Record| marker.stands_by(record);
        let stored = self.stored(student, &submission, &digest).filter(is_done);
        if let Some(record) = stored.filter(|_| !self.to_regrade.contains(&student.key)) {
            return Ok(record);
        }

        let outcomes = match &submission {
            Ok(submission) => self.outcomes(marker, submission),
            Err(error) => Err(anyhow!("{error:#}")),
        };
        let report = outcomes
            .as_ref()
            .map(|outcomes| marker.report(outcomes))
            .map_err(|error| format!("{error:#}"));
        let mut record = with_matches(Record::new(&student.key, &digest, report), &submission);
        record.faults = outcomes.as_deref().map(faults).unwrap_or_default();
        record.tools = Some(marker.tools.clone());
        self.results
            .save(&record, &page(marker, student, &outcomes))?;
        announce(&record);
        Ok(record)
    }

    fn outcomes(&self, marker: &Marker, submission: &Submission) -> Result<Vec<Outcome>> {
        let problems = self.course.assignments.iter();
        let outcomes = problems.map(|problem| marker.grade(problem, submission));
        let outcomes = outcomes.collect::<Result<Vec<_>>>()?;
        submission.confirm(&marker.report(&outcomes))?;
        Ok(outcomes)
    }

    /// What is on record for the student's present files.
    pub fn recorded(&self, student: &Student) -> Record {
        let (submission, digest) = self.read(student);
        let pending = || {
            let reason = match &submission {
                Ok(_) => "not graded yet, run the batch again".to_owned(),
                Err(error) => format!("{error:#}"),
            };
            Record::new(&student.key, &digest, Err(reason))
        };
        self.stored(student, &submission, &digest)
            .unwrap_or_else(pending)
    }

    /// The record for these very files, unless its mark is now in doubt.
    fn stored(
        &self,
        student: &Student,
        submission: &Result<Submission>,
        digest: &str,
    ) -> Option<Record> {
        let work = submission.as_ref().ok()?;
        let record = self.results.record(&student.key, digest)?;
        let stands = record.report.iter().all(|it| work.confirm(it).is_ok());
        stands.then(|| with_matches(record, submission))
    }

    fn read(&self, student: &Student) -> (Result<Submission>, String) {
        let submission = Submission::read(student, &self.course);
        let submission = submission.and_then(|it| it.require_no_doubt().map(|()| it));
        let digest = submission
            .as_ref()
            .map(|it| it.digest(&self.settings))
            .unwrap_or_default();
        (submission, digest)
    }
}

fn with_matches(mut record: Record, submission: &Result<Submission>) -> Record {
    if let Ok(submission) = submission {
        record.matches = submission.matches();
        record.instead_of_code = submission.instead_of_code().map(Into::into);
    }
    record
}

/// The kinds of error in each problem that has any.
fn faults(outcomes: &[Outcome]) -> BTreeMap<String, BTreeSet<Kind>> {
    let kinds = |outcome: &Outcome| {
        let errors = outcome.failures().flat_map(|it| it.verdict.errors());
        let kinds: BTreeSet<Kind> = errors.map(|error| error.kind).collect();
        (!kinds.is_empty()).then(|| (outcome.problem.to_owned(), kinds))
    };
    outcomes.iter().filter_map(kinds).collect()
}

/// Everything besides a submission's own files that decides its marks, but for their `Basis`.
///
/// Stored results carry a hash of this text, so the same settings must give the same text in every
/// release. The first part is fixed, and a later setting is added only where a course changes it.
fn settings(course: &Course, seed: u32) -> String {
    let problems: Vec<_> = course
        .assignments
        .iter()
        .map(|it| (it.name(), &it.cases, it.rule))
        .collect();
    let Policy {
        penalty,
        time_limit,
        correctness_alone,
        strict_edges,
        memory_limit,
        references,
    } = &course.policy;
    let mut text = format!(
        "0.1.0 {seed} {problems:?} Policy {{ penalty: {penalty:?}, time_limit: {time_limit:?}, \
         correctness_alone: {correctness_alone} }} {}",
        course.count_estimates
    );
    let later = [
        course.native_host.then(|| " native_host".to_owned()),
        strict_edges.then(|| " strict_edges".to_owned()),
        (*memory_limit != Policy::default().memory_limit)
            .then(|| format!(" memory_limit {memory_limit}")),
        (!references.is_empty()).then(|| format!(" references {references:?}")),
    ];
    text.extend(later.into_iter().flatten());
    let own = course
        .assignments
        .iter()
        .filter_map(|it| it.exercise.own_files());
    text.extend(
        own.flat_map(OwnFiles::graded_by)
            .map(|file| format!(" {file:?}")),
    );
    text
}

/// The page to give back to a student.
fn page(marker: &Marker, student: &Student, outcomes: &Result<Vec<Outcome>>) -> String {
    let title = format!("Grade: {}", student.name);
    let replay = Replay {
        command: command_name(),
        seed: marker.examiner.seed,
        flags: Vec::new(),
    };
    match outcomes {
        Ok(outcomes) => html::grade_page(&title, &marker.examiner, outcomes, &replay),
        Err(why) => html::ungraded_page(&title, &format!("{why:#}")),
    }
}
