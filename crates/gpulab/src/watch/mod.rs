//! `gpulab watch`: checks the current problem on every save, and moves on when it passes.

mod events;
mod passes;
mod progress;
mod running;
mod screen;

use std::process::ExitCode;
use std::slice;

use anyhow::{Result, ensure};
use clap::Args;
use exercise::{STUDENT, Selection};
use grader::report::Report;
use grader::{Assignment, Examiner};

use self::events::{Event, Events};
use self::passes::Passes;
use self::progress::{Progress, Standing, Version};
use self::running::{Ended, Running};
use self::screen::Screen;
use crate::options::Options;

// The simulator is the default, since opening a card takes longer than checking a warm-up.
#[derive(Args)]
#[command(mut_arg("device", |it| it.help("With gpu, run each case on the card too, which is slower")))]
#[command(mut_arg("device", |it| it.hide_possible_values(true).default_value("sim")))]
#[command(mut_arg("solution", |it| it.hide(true)))]
pub(crate) struct Command {
    #[command(flatten)]
    options: Options,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let mut session = Session::new(&self.options)?;
        session.look_at_files();
        loop {
            match session.events.next() {
                Event::MaybeSaved => session.look_at_files(),
                Event::CheckEnded => session.take_verdict()?,
                Event::Typed(line) => match line.trim().to_lowercase().as_str() {
                    "h" | "hint" => session.give_hint(),
                    "n" | "next" => session.skip(),
                    "q" | "quit" => return Ok(ExitCode::SUCCESS),
                    _ => session.screen.show_keys(),
                },
            }
        }
    }
}

struct Session<'a> {
    options: &'a Options,
    assignments: Vec<Assignment>,
    examiner: Examiner,
    events: Events,
    passes: Passes,
    progress: Progress,
    /// The check of the current problem, until it ends.
    running: Option<Running>,
    /// How many hints each problem has had.
    hints_given: Vec<usize>,
    screen: Screen<'a>,
}

impl<'a> Session<'a> {
    fn new(options: &'a Options) -> Result<Self> {
        let (kernels, assignments) = (options.work_folder()?, options.assignments()?);
        ensure!(
            options.flags.solution == STUDENT,
            "watch follows your own files; use `check` for another solution"
        );
        ensure!(
            kernels.is_dir(),
            "there is no `kernels` folder at or above this one; name yours with --kernels"
        );
        ensure!(
            !assignments.is_empty(),
            "the course has no problem to watch"
        );
        let examiner = options.examiner()?;
        Ok(Self {
            options,
            events: Events::listen(&kernels),
            passes: Passes::on(&examiner),
            progress: Progress::new(assignments.iter().map(Assignment::name)),
            running: None,
            hints_given: vec![0; assignments.len()],
            screen: Screen(options),
            assignments,
            examiner,
        })
    }

    /// Reads every problem's files, and checks what has changed. Editors save in many ways, so it
    /// is the text that counts, and not what the system says has happened to it.
    fn look_at_files(&mut self) {
        let look = |assignment: &Assignment| {
            let selection = self.options.select(assignment);
            let standing = match selection {
                Ok(Selection::NotStarted(_)) => Standing::NotStarted,
                _ => Standing::Unchecked,
            };
            (Version::of(assignment.exercise, &selection), standing)
        };
        let is_first_look = self.progress.is_fresh();
        if self
            .progress
            .update(self.assignments.iter().map(look).collect())
        {
            // A save is checked even if it passed once, since the student may want its printing.
            let saved = (!is_first_look).then(|| self.progress.current());
            self.progress
                .recall(saved, |problem, version| self.passes.has(problem, version));
            self.start_afresh();
        }
    }

    fn skip(&mut self) {
        self.progress.move_on();
        self.start_afresh();
    }

    fn start_afresh(&mut self) {
        self.running = None;
        self.screen.clear();
        self.check_what_is_next();
    }

    /// Starts on the current problem, or on the next one if that has passed.
    fn check_what_is_next(&mut self) {
        if self.progress.standing() == Standing::Passed && !self.progress.move_on() {
            return self.screen.show_progress(&self.progress);
        }
        let assignment = &self.assignments[self.progress.current()];
        let selection = self.options.select(assignment);
        if matches!(selection, Ok(Selection::Entry(_))) {
            self.screen.show_start(assignment.name());
        }
        self.running = Some(Running::start(
            &self.examiner,
            assignment,
            selection,
            self.events.sender(),
        ));
    }

    fn take_verdict(&mut self) -> Result<()> {
        // An abandoned check ends too, and has nothing to say.
        let Some(ended) = self.running.as_ref().and_then(Running::poll) else {
            return Ok(());
        };
        let Ended {
            version,
            outcome,
            took,
        } = ended?;
        if self.options.flags.json {
            let (device, seed) = (self.examiner.device_name(), self.examiner.seed);
            let report = Report::new(device, seed, slice::from_ref(&outcome));
            anstream::println!("{}", serde_json::to_string(&report)?);
        }
        let exercise = self.assignments[self.progress.current()].exercise;
        self.screen
            .show_outcome(exercise, &outcome, self.examiner.seed, took);
        self.progress.record(version, Standing::of(&outcome));
        if outcome.is_correct() {
            self.passes.add(outcome.problem, version);
            self.check_what_is_next();
        } else {
            self.screen.show_progress(&self.progress);
        }
        Ok(())
    }

    fn give_hint(&mut self) {
        let current = self.progress.current();
        self.screen.show_hint(
            self.assignments[current].exercise,
            self.hints_given[current],
        );
        self.hints_given[current] += 1;
    }
}
