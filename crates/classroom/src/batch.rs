//! Grades each student whose work has no record yet, several at a time.

use std::num::NonZeroUsize;

use anyhow::Result;
use exercise::cli::command_name;
use grader::report::{Replay, html};
use grader::{Course, Outcome, Policy};
use rayon::prelude::*;

use crate::marker::Marker;
use crate::results::{Record, Results};
use crate::roster::Student;
use crate::submission::Submission;

/// The grading of a class, which can be stopped and started at will.
pub struct Batch {
    /// What is graded.
    pub course: Course,
    settings: String,
    results: Results,
}

impl Batch {
    /// Takes up whatever `results` already holds for this course and seed.
    pub fn new(course: Course, seed: u32, results: Results) -> Self {
        Self {
            settings: settings(&course, seed),
            course,
            results,
        }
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

    /// Grades one student, unless that has been done for these very files and on this device.
    fn grade(
        &self,
        marker: &Marker,
        student: &Student,
        announce: impl Fn(&Record),
    ) -> Result<Record> {
        let (submission, digest) = self.read(student);
        let is_done = |record: &Record| {
            record
                .report
                .as_ref()
                .is_some_and(|it| it.device == marker.examiner.device_name())
        };
        if let Some(record) = self.results.record(&student.name, &digest).filter(is_done) {
            return Ok(record);
        }

        let outcomes: Result<Vec<_>> = submission.and_then(|it| {
            self.course
                .assignments
                .iter()
                .map(|problem| marker.grade(problem, &it))
                .collect()
        });
        let report = outcomes
            .as_ref()
            .map(|outcomes| marker.report(outcomes))
            .map_err(|error| format!("{error:#}"));
        let record = Record::new(&student.name, &digest, report);
        self.results
            .save(&record, &page(marker, student, &outcomes))?;
        announce(&record);
        Ok(record)
    }

    /// What is on record for the student's present files.
    pub fn recorded(&self, student: &Student) -> Record {
        let digest = self.read(student).1;
        let pending = || {
            Record::new(
                &student.name,
                &digest,
                Err("not graded yet, run the batch again".to_owned()),
            )
        };
        self.results
            .record(&student.name, &digest)
            .unwrap_or_else(pending)
    }

    fn read(&self, student: &Student) -> (Result<Submission>, String) {
        let submission = Submission::read(&student.places, &self.course);
        let digest = submission
            .as_ref()
            .map(|it| it.digest(&self.settings))
            .unwrap_or_default();
        (submission, digest)
    }
}

/// Everything besides a submission's own files that decides its marks, but for the device and the compiler.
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
