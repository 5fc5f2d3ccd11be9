//! `gpulab batch`: grades a folder of submissions, and can be stopped and started at will.

use std::num::NonZeroUsize;
use std::path::{self, PathBuf};
use std::process::ExitCode;
use std::thread;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use classroom::{Batch, Marker, Record, Results, Roster, Shard, Student, gradebook, slurm};
use exercise::STUDENT;
use exercise::cli::{Flags, WRONG};
use gpu_common::{atomic, text};
use grader::Course;

use crate::course_flag::CourseFlag;

#[derive(Args)]
pub(crate) struct Command {
    /// The folder of submissions: folders, zips, or files such as alice_scan.cu
    dir: PathBuf,

    /// Where the results go
    #[arg(long, value_name = "DIR", default_value = "gpulab-results")]
    out: PathBuf,

    /// How many submissions to check at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Grade only the I-th of N equal shares, counting from 1
    #[arg(long, value_name = "I/N", group = "mode")]
    shard: Option<Shard>,

    /// Grade nothing, and write the gradebook from the results that there are
    #[arg(long, group = "mode")]
    merge: bool,

    /// Submit N shards as a Slurm job array, and a job that merges them
    #[arg(long, value_name = "N", group = "mode", num_args = 0..=1, default_missing_value = "8")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1000))]
    slurm: Option<u32>,

    /// An option for sbatch, such as --sbatch=--gres=gpu:1. It may be repeated
    #[arg(
        long,
        value_name = "OPTION",
        requires = "slurm",
        allow_hyphen_values = true
    )]
    sbatch: Vec<String>,

    #[command(flatten)]
    course: CourseFlag,

    #[command(flatten)]
    flags: Flags,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        ensure!(
            self.flags.solution == STUDENT,
            "batch grades students' work; leave out --solution"
        );
        let course = self.course.load(&self.flags)?;
        let roster = Roster::read(&self.dir, &self.out, &course.known_problems)?;
        for stray in &roster.strays {
            let stray = text::printable(&stray.display().to_string());
            eprintln!("warning: nobody is graded on {stray}; move it into its owner's folder");
        }
        let results = Results::open(&self.out)?;
        let seed = self
            .flags
            .seed
            .or(course.seed)
            .map_or_else(|| results.seed(self.flags.choose_seed(None)), Ok)?;
        if let Some(shards) = self.slurm {
            return self.submit(shards, seed);
        }

        let batch = Batch::new(course, seed, results);
        let is_ours = |position| self.shard.is_none_or(|shard| shard.holds(position));
        let students: Vec<&Student> = (0..)
            .zip(&roster.students)
            .filter(|it| is_ours(it.0))
            .map(|it| it.1)
            .collect();
        let records = if self.merge {
            students
                .iter()
                .map(|student| batch.recorded(student))
                .collect()
        } else {
            let mut marker = Marker::new(batch.course.clone(), &self.flags, seed)?;
            marker.examiner.fits_the_machine = false;
            marker.examiner.illustrates = true;
            self.flags.say(marker.basis());
            batch.grade_all(
                &marker,
                &students,
                self.jobs.map_or_else(thread::available_parallelism, Ok)?,
                |record| self.flags.say(record),
            )?
        };
        self.conclude(&batch.course, &records)
    }

    fn submit(&self, shards: u32, seed: u32) -> Result<ExitCode> {
        let absolute = |path: &PathBuf| anyhow::Ok(path::absolute(path)?.display().to_string());
        let device = self.flags.device.to_possible_value().unwrap_or_default();
        let mut words = vec![
            "batch".to_owned(),
            absolute(&self.dir)?,
            format!("--out={}", absolute(&self.out)?),
            format!("--seed={seed}"),
            format!("--device={}", device.get_name()),
        ];
        words.extend(self.jobs.map(|jobs| format!("--jobs={jobs}")));
        if let Some(file) = self.course.file(&self.flags)? {
            words.push(format!("--course={}", absolute(&file)?));
        }
        // Compute nodes often have no network, so the compiler is fetched here.
        words.push(format!(
            "--compiler={}",
            self.flags.compiler.settle()?.name()
        ));
        let job = slurm::submit(&words, shards, &self.sbatch, &self.out.join("logs"))?;
        self.flags.say(format_args!(
            "Submitted {shards} shards. Job {job} then writes {}.",
            self.gradebook().display()
        ));
        if self.flags.json {
            anstream::println!("{}", serde_json::json!({ "format": 1, "merge_job": job }));
        }
        Ok(ExitCode::SUCCESS)
    }

    fn conclude(&self, course: &Course, records: &[Record]) -> Result<ExitCode> {
        let ungraded = records.iter().filter(|record| !record.is_graded()).count();
        self.flags.say(format_args!(
            "{} graded, {ungraded} ungraded.",
            records.len() - ungraded
        ));
        if self.shard.is_none() {
            atomic::write(
                &self.gradebook(),
                &gradebook::csv(&course.assignments, records)?,
            )?;
            self.flags
                .say(format_args!("Gradebook: {}", self.gradebook().display()));
        } else {
            self.flags
                .say("When every shard is done, --merge writes the gradebook.");
        }
        if self.flags.json {
            anstream::println!(
                "{}",
                serde_json::json!({ "format": 1, "students": records })
            );
        }
        Ok(if ungraded == 0 {
            ExitCode::SUCCESS
        } else {
            WRONG.into()
        })
    }

    fn gradebook(&self) -> PathBuf {
        self.out.join("gradebook.csv")
    }
}
