//! `gpulab batch`: grades a class's submissions, and can be stopped and started at will.

use std::num::NonZeroUsize;
use std::path::{self, PathBuf};
use std::process::ExitCode;
use std::thread;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use classroom::{
    Batch, Class, Gradebook, Lists, Marker, Preview, Record, Results, Shard, Student, slurm,
};
use exercise::STUDENT;
use exercise::cli::{DeviceChoice, Flags, WRONG};
use grader::Course;
use serde_json::{Value, json};

use crate::course_flag::{CourseFlag, unlisted};

#[derive(Args)]
pub(crate) struct Command {
    /// The submissions, zipped or not: a download from Canvas, Moodle, Blackboard, Gradescope or
    /// GitHub Classroom, or folders, archives and files such as alice_scan.cu
    #[arg(value_name = "DIR_OR_ZIP")]
    dir: PathBuf,

    /// Where the results go
    #[arg(long, value_name = "DIR", default_value = "gpulab-results")]
    out: PathBuf,

    /// Show which files count for whom, and grade nothing
    #[arg(long, group = "mode")]
    dry_run: bool,

    /// A CSV of who is in the class, such as Canvas's or Moodle's export. It is remembered
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,

    /// The assignment's title in Canvas, for the file to import. It is remembered
    #[arg(long, value_name = "TITLE")]
    canvas_column: Option<String>,

    /// A CSV of marks that replace the grader's. It is remembered [default: overrides.csv in --out]
    #[arg(long, value_name = "FILE")]
    overrides: Option<PathBuf>,

    /// Grade the student with this name or id again, or with none, everybody. It may be repeated
    #[arg(long, value_name = "STUDENT", num_args = 0..=1, default_missing_value = "")]
    regrade: Vec<String>,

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
        let lists = Lists {
            roster: self.roster.clone(),
            overrides: self.overrides.clone(),
            canvas_column: self.canvas_column.clone(),
        };
        let lists = lists.or_remembered(&self.out)?;
        let class = Class::read(&self.dir, &self.out, &lists, &course)?;
        let to_regrade = self.to_regrade(&class)?;
        self.flags.say(class.summary());
        if let Some(note) = unlisted(&course) {
            self.flags.say(note);
        }
        warn(&class.warnings());
        if self.dry_run {
            return Ok(self.preview(&class, &course));
        }
        let results = Results::open(&self.out)?;
        lists.remember(&self.out)?;
        let seed = self
            .flags
            .seed
            .or(course.seed)
            .map_or_else(|| results.seed(self.flags.choose_seed(None)), Ok)?;
        if let Some(shards) = self.slurm {
            return self.submit(shards, seed);
        }

        let mut batch = Batch::new(course, seed, results.clone());
        to_regrade.into_iter().for_each(|it| batch.regrade(it));
        let is_ours = |position| self.shard.is_none_or(|shard| shard.holds(position));
        let students: Vec<&Student> = (0..)
            .zip(class.students())
            .filter(|it| is_ours(it.0))
            .map(|it| it.1)
            .collect();
        let records = if self.merge {
            let records: Vec<_> = students.iter().map(|it| batch.recorded(it)).collect();
            results.allow_merge(&records, seed, &self.out.join(Gradebook::FILE))?;
            records
        } else {
            let mut marker = Marker::new(batch.course.clone(), &self.flags, seed)?;
            if self.flags.device == DeviceChoice::Auto {
                results.allow_fallback(&marker)?;
            }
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
        self.conclude(&class, &batch.course, &records)
    }

    fn to_regrade<'a>(&self, class: &'a Class) -> Result<Vec<&'a Student>> {
        match self.regrade.iter().any(String::is_empty) {
            true => Ok(class.students().iter().collect()),
            false => self.regrade.iter().map(|who| class.student(who)).collect(),
        }
    }

    fn preview(&self, class: &Class, course: &Course) -> ExitCode {
        let shown = Preview::all(class, course).inspect(|preview| self.flags.say(preview));
        let previews: Vec<Preview<'_>> = shown.collect();
        let doubts = previews.iter().filter(|it| it.is_in_doubt()).count();
        self.flags.say(format_args!(
            "Nothing was graded. {doubts} of {} would be ungraded.",
            previews.len()
        ));
        self.end(doubts, json!({ "format": 1, "students": previews }))
    }

    fn submit(&self, shards: u32, seed: u32) -> Result<ExitCode> {
        let absolute = |path: &PathBuf| anyhow::Ok(path::absolute(path)?.display().to_string());
        let device = match self.flags.device {
            DeviceChoice::Auto if slurm::asks_for_a_card(&self.sbatch) => DeviceChoice::Gpu,
            chosen => chosen,
        };
        let device = device.to_possible_value().unwrap_or_default();
        let mut words = vec![
            "batch".to_owned(),
            absolute(&self.dir)?,
            format!("--out={}", absolute(&self.out)?),
            format!("--seed={seed}"),
            format!("--device={}", device.get_name()),
        ];
        words.extend(self.jobs.map(|jobs| format!("--jobs={jobs}")));
        words.extend(self.regrade.iter().map(|who| format!("--regrade={who}")));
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
            self.out.join(Gradebook::FILE).display()
        ));
        Ok(self.end(0, json!({ "format": 1, "merge_job": job })))
    }

    fn conclude(&self, class: &Class, course: &Course, records: &[Record]) -> Result<ExitCode> {
        if self.shard.is_some() {
            let ungraded = records.iter().filter(|record| !record.is_graded()).count();
            self.flags.say(format_args!(
                "{} graded, {ungraded} ungraded.\n\
                 When every shard is done, --merge writes the gradebook.",
                records.len() - ungraded
            ));
            return Ok(self.end(ungraded, json!({ "format": 1, "students": records })));
        }
        let gradebook = Gradebook::new(class, &course.assignments, records);
        self.flags.say(gradebook.summary());
        let written = gradebook.write(&self.out)?;
        for (what, file) in &written.files {
            self.flags.say(format_args!("{what}: {}", file.display()));
        }
        warn(&written.warnings);
        let json = json!({ "format": 1, "students": records, "gradebook": gradebook.lines });
        Ok(self.end(gradebook.ungraded(), json))
    }

    fn end(&self, ungraded: usize, json: Value) -> ExitCode {
        if self.flags.json {
            anstream::println!("{json}");
        }
        match ungraded {
            0 => ExitCode::SUCCESS,
            _ => WRONG.into(),
        }
    }
}

fn warn(warnings: &[String]) {
    for warning in warnings {
        eprintln!("warning: {warning}");
    }
}
