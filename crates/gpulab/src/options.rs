//! What the commands that examine problems have in common: their flags, and how they start and end.

use std::path::{Path, PathBuf};
use std::slice;
use std::time::Duration;

use anyhow::{Error, Result, bail, ensure};
use clap::Args;
use exercise::cli::{DeviceChoice, Flags, command_name};
use exercise::{STUDENT, Selection};
use gpu_common::{CompilerChoice, text};
use grader::report::{Replay, explain};
use grader::{Assignment, Course, Examiner, Outcome};

use crate::checkout;
use crate::course;
use crate::course_flag::CourseFlag;

/// Where pictures of wrong images go, within the current folder.
const PICTURES: &str = "gpulab-out";

/// The file in a `kernels` folder that marks it as a handout's, and what it says.
pub(crate) const WITHHELD: (&str, &str) = (
    "withheld.txt",
    "This course withholds the solutions, so `gpulab solution` prints none here.\n",
);

#[derive(Args)]
pub(crate) struct Options {
    /// Parts or problems, such as `render`, `scan` or `scan/scan` [default: all]
    #[arg(value_name = "NAME")]
    pub(crate) names: Vec<String>,

    #[command(flatten)]
    pub(crate) flags: Flags,

    #[command(flatten)]
    course: CourseFlag,

    /// Take the work from this unchanged checkout of Stanford CS149's assignment 3
    #[arg(long, value_name = "DIR", conflicts_with = "kernels")]
    pub(crate) cs149: Option<PathBuf>,

    /// How long any one case may take [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    time_limit: Option<u64>,
}

/// For a command that takes the usual flags, but runs nobody's work.
pub(crate) fn hide_flags_of_a_run(flag: clap::Arg) -> clap::Arg {
    match flag.get_id().as_str() {
        "solution" | "device" | "seed" | "json" => flag.hide(true),
        _ => flag,
    }
}

impl Options {
    /// The problems that were named, less any that lack the chosen solution. With no names, they
    /// are those that the course sets, and the electives that the student has started.
    pub(crate) fn assignments(&self) -> Result<Vec<Assignment>> {
        self.assignments_electing(|it| {
            self.flags.solution == STUDENT
                && !matches!(self.select(it), Ok(Selection::NotStarted(_)))
        })
    }

    /// The same, for a command that has its own rule on which electives count unnamed.
    pub(crate) fn assignments_electing(
        &self,
        counts: impl Fn(&Assignment) -> bool,
    ) -> Result<Vec<Assignment>> {
        let solution = &self.flags.solution;
        self.suggest_cs149()?;
        let mut course = self.course()?;
        course
            .electives
            .retain(|it| !self.names.is_empty() || counts(it));
        let all = course.all_on_offer();
        let (having, lacking): (Vec<_>, Vec<_>) = course::pick(all, &self.names)?
            .into_iter()
            .partition(|it| it.exercise.has_solution(solution));
        if let Some(last) = lacking.last().filter(|_| having.is_empty()) {
            // Asking for it gives the error that lists the solutions there are.
            last.exercise.entry(solution)?;
        }
        Ok(having)
    }

    /// The course, cut down to CS149's problems for a checkout of that one.
    fn course(&self) -> Result<Course> {
        let Some(top) = &self.cs149 else {
            return self.course.load(&self.flags);
        };
        checkout::require_at(top)?;
        let mut course = self.course.load_if_named()?;
        checkout::narrow(&mut course);
        ensure!(
            !course.assignments.is_empty(),
            "the course sets none of CS149's problems; leave out --course or --cs149"
        );
        Ok(course)
    }

    /// Speaks up if a checkout is pointed at without the flag, and stops if there is no other work.
    fn suggest_cs149(&self) -> Result<()> {
        if self.cs149.is_some() || self.flags.solution != STUDENT {
            return Ok(());
        }
        let kernels = self.flags.kernels_folder()?;
        let is_problem = |name: &String| course::pick(course::all(), slice::from_ref(name)).is_ok();
        let folders = self.names.iter().filter(|name| !is_problem(name));
        let named = folders.map(PathBuf::from).find(|it| checkout::is_at(it));
        if let Some(top) = named.or_else(|| checkout::around_here().filter(|_| !kernels.is_dir())) {
            bail!(checkout::suggestion(&top));
        }
        if checkout::is_at(&kernels) {
            eprintln!("Note: {}.", checkout::suggestion(&kernels));
        }
        Ok(())
    }

    /// The folder that holds the student's work.
    pub(crate) fn work_folder(&self) -> gpu_common::Result<PathBuf> {
        let checkout = self.cs149.clone();
        checkout.map_or_else(|| self.flags.kernels_folder(), Ok)
    }

    /// The problems that were named, less any that lack the chosen solution or this case.
    pub(crate) fn assignments_with(&self, case: Option<&str>) -> Result<Vec<Assignment>> {
        let assignments = self.assignments()?;
        let Some(case) = case else {
            return Ok(assignments);
        };
        let (having, lacking): (Vec<_>, Vec<_>) = assignments
            .into_iter()
            .partition(|it| it.exercise.require_case(case).is_ok());
        if let Some(first) = lacking.first().filter(|_| having.is_empty()) {
            first.exercise.require_case(case).map_err(Error::msg)?;
        }
        Ok(having)
    }

    /// Looks for the device, and takes up the course's seed and limits.
    pub(crate) fn examiner(&self) -> Result<Examiner> {
        let course = self.course()?;
        let mut examiner = Examiner::new(
            self.flags.device,
            self.flags.compiler,
            self.flags.choose_seed(course.seed),
        )?;
        examiner.policy = course.policy;
        examiner.pictures = Some(PathBuf::from(PICTURES));
        if let Some(seconds) = self.time_limit {
            examiner.policy.time_limit = Duration::from_secs(seconds);
        }
        Ok(examiner)
    }

    pub(crate) fn heading(&self, examiner: &Examiner) -> String {
        format!(
            "Solution: {}. Device: {}. Seed: {}.\n",
            self.flags.solution,
            examiner.device_name(),
            examiner.seed
        )
    }

    pub(crate) fn select(&self, assignment: &Assignment) -> gpu_common::Result<Selection> {
        let (solution, folder) = (&self.flags.solution, self.work_folder()?);
        if self.cs149.is_some() && text::same_name(solution, STUDENT) {
            return checkout::select(&folder, assignment);
        }
        let is_concealed = !text::same_name(solution, STUDENT) && folder.join(WITHHELD.0).exists();
        Ok(match assignment.exercise.select(solution, &folder)? {
            Selection::Entry(mut entry) if is_concealed => {
                entry.source = entry.source.concealed();
                Selection::Entry(entry)
            }
            selection => selection,
        })
    }

    /// The warnings and errors of one problem, each a paragraph.
    pub(crate) fn explain(&self, outcome: &Outcome, seed: u32) -> Vec<String> {
        let paragraphs = explain(outcome, &self.replay(seed)).into_iter();
        let paragraphs = paragraphs.chain(self.unstarted_cause(outcome));
        paragraphs.map(|paragraph| paragraph + "\n").collect()
    }

    /// If a problem fails while its file includes one that is not started, says which.
    fn unstarted_cause(&self, outcome: &Outcome) -> Option<String> {
        outcome.failures().next()?;
        let all = course::all();
        let failing = all.iter().find(|it| it.name() == outcome.problem)?;
        let Ok(Selection::Entry(entry)) = self.select(failing) else {
            return None;
        };
        let is_included = |file: &Path| entry.source.files().any(|(path, _)| path == file);
        all.iter().find_map(|other| match self.select(other) {
            Ok(Selection::NotStarted(file)) if is_included(&file) => Some(format!(
                "{} builds on {}, which is not started: solve that first.",
                outcome.problem,
                file.display()
            )),
            _ => None,
        })
    }

    /// What it takes to run a case again as it is run now.
    pub(crate) fn replay(&self, seed: u32) -> Replay {
        let Flags {
            solution,
            device,
            compiler,
            kernels,
            ..
        } = &self.flags;
        let flags = [
            (
                "--solution",
                (solution != STUDENT).then(|| solution.clone()),
            ),
            (
                "--device",
                (*device == DeviceChoice::Sim).then(|| "sim".to_owned()),
            ),
            (
                "--compiler",
                (*compiler != CompilerChoice::Auto).then(|| compiler.name().to_owned()),
            ),
            (
                "--course",
                self.course
                    .course
                    .as_ref()
                    .map(|file| file.display().to_string()),
            ),
            (
                "--kernels",
                kernels.as_ref().map(|folder| folder.display().to_string()),
            ),
            (
                "--cs149",
                self.cs149.as_ref().map(|top| top.display().to_string()),
            ),
        ];
        let flags = flags
            .into_iter()
            .filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
        Replay {
            command: command_name(),
            seed,
            flags: flags.flatten().collect(),
        }
    }
}

/// The closing line that names the first file not yet started.
pub(crate) fn next_step(outcomes: &[Outcome]) -> Option<String> {
    outcomes
        .iter()
        .find_map(|outcome| outcome.not_started.as_deref())
        .map(how_to_start)
}

/// What to do about a problem's file, which is in `kernels/<part>`.
pub(crate) fn how_to_start(file: &Path) -> String {
    if file.ancestors().nth(2).is_some_and(Path::is_dir) {
        format!("Next: open {}", file.display())
    } else {
        let command = command_name();
        format!(
            "There is no `kernels` folder here. Go to your course's folder, or make one: {command} init DIR"
        )
    }
}
