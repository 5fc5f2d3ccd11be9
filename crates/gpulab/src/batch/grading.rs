//! Grades each student whose work has no record yet, several at a time.

use std::num::NonZeroUsize;

use anyhow::Result;
use exercise::cli::Flags;
use gpu_common::text;
use grader::report::{Replay, fraction, html};
use grader::{Course, Outcome};
use rayon::prelude::*;

use super::results::{Record, Results};
use super::roster::Student;
use super::{Marker, Submission};
use crate::options::command_name;

pub(super) struct Batch<'a> {
    pub(super) course: Course,
    settings: String,
    results: Results,
    flags: &'a Flags,
}

impl<'a> Batch<'a> {
    pub(super) fn new(course: Course, seed: u32, results: Results, flags: &'a Flags) -> Self {
        Self {
            settings: settings(&course, seed),
            course,
            results,
            flags,
        }
    }

    pub(super) fn grade_all(
        &self,
        marker: &Marker,
        students: &[&Student],
        jobs: NonZeroUsize,
    ) -> Result<Vec<Record>> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(jobs.get())
            .build()?;
        pool.install(|| {
            students
                .par_iter()
                .with_max_len(1)
                .map(|student| self.grade(marker, student))
                .collect()
        })
    }

    /// Grades one student, unless that has been done for these very files and on this device.
    fn grade(&self, marker: &Marker, student: &Student) -> Result<Record> {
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
        let mark = report.as_ref().map_or_else(
            |why| format!("ungraded: {why}"),
            |it| fraction(it.score, it.max_score),
        );
        let record = Record::new(&student.name, &digest, report);
        self.results
            .save(&record, &page(marker, student, &outcomes))?;
        self.flags
            .say(text::printable(&format!("{}: {mark}", student.name)));
        Ok(record)
    }

    /// What is on record for the student's present files.
    pub(super) fn recorded(&self, student: &Student) -> Record {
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
        let submission = Submission::read(&student.places, self.course.max_submission_bytes);
        let digest = submission
            .as_ref()
            .map(|it| it.digest(&self.settings))
            .unwrap_or_default();
        (submission, digest)
    }
}

/// Everything besides a submission's own files that decides its marks, but for the device and the compiler.
fn settings(course: &Course, seed: u32) -> String {
    let problems: Vec<_> = course
        .assignments
        .iter()
        .map(|it| (it.name(), &it.cases, it.rule))
        .collect();
    format!(
        "{} {seed} {problems:?} {:?} {}",
        env!("CARGO_PKG_VERSION"),
        course.policy,
        course.count_estimates
    )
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
