//! The worker's side: does what it is asked, until the grader goes away.

use std::cell::{OnceCell, RefCell};
use std::io::{self, Write};
use std::sync::mpsc;
use std::thread;

use exercise::{Budgets, Exercise, Memory, OwnFiles, Venue, Verdict};
use gpu_common::{Device, Diagnostic, Error, Kind, Platform, Result, Simulation};

use super::protocol::{Reply, Request, Subject};
use crate::SimulatedRun;

/// Makes a course's own problem of its files.
pub type Reader = fn(OwnFiles) -> Result<&'static dyn Exercise>;

/// Answers requests about `exercises`, and about any problem that a request brings for `read`. It
/// ends the process when standard input closes.
pub fn serve(exercises: &[&dyn Exercise], read: Reader) -> io::Result<()> {
    let (sender, lines) = mpsc::channel();
    // Input closes when the grader dies, however that happens. A thread of its own notices at once,
    // even while the main one waits on a kernel that never ends.
    thread::spawn(move || {
        io::stdin()
            .lines()
            .map_while(Result::ok)
            .for_each(|line| _ = sender.send(line));
        // A plain exit would run the compiler's destructors under the main thread, and can hang.
        signal_hook::low_level::exit(0);
    });

    let token = lines.recv().map_err(io::Error::other)?;
    let worker = Worker {
        exercises,
        read,
        own: RefCell::default(),
        card: OnceCell::new(),
    };
    for line in lines {
        let reply = worker.answer(serde_json::from_str(&line)?);
        let reply = reply.unwrap_or_else(|error| Reply::SetupError(error.to_string()));
        io::stdout()
            .write_all(format!("{token}{}\n", serde_json::to_string(&reply)?).as_bytes())?;
    }
    Ok(())
}

struct Worker<'a> {
    exercises: &'a [&'a dyn Exercise],
    read: Reader,
    /// The problems that it has read so far.
    own: RefCell<Vec<&'static dyn Exercise>>,
    card: OnceCell<Result<Device>>,
}

impl Worker<'_> {
    fn answer(&self, request: Request) -> Result<Reply> {
        match request {
            Request::FindCard(platform) => Ok(match self.card(platform).map(Device::properties) {
                Ok(it) => Reply::Card(Ok((it.name.clone(), it.card))),
                Err(Error::NoCard(reason)) => Reply::Card(Err(reason)),
                Err(error) => Reply::DriverFailure(error.to_string()),
            }),
            Request::Check {
                subject,
                entry,
                on_card,
                seed,
            } => {
                let venue = if on_card {
                    Venue::Device(self.card(subject.platform)?)
                } else {
                    Venue::Simulator(subject.platform)
                };
                let mut verdict =
                    self.exercise(&subject)?
                        .check(venue, &entry, &subject.case, seed)?;
                keep_pictures(&mut verdict, &subject);
                Ok(Reply::Checked(verdict))
            }
            Request::CheckFullSize {
                subject,
                entry,
                seed,
                memory_limit,
                fits_the_machine,
            } => {
                let free = free_memory();
                let limit = if fits_the_machine {
                    memory_limit.min(free)
                } else {
                    memory_limit
                };
                let memory = Memory { limit, free };
                self.exercise(&subject)?
                    .check_full_size(subject.platform, &entry, &subject.case, seed, memory)
                    .map(Reply::FullSize)
            }
            Request::Explain {
                subject,
                entry,
                seed,
                question,
                findings,
            } => {
                let exercise = self.exercise(&subject)?;
                let simulation = simulation_for(&findings)
                    .reordered_if(exercise.is_reordered_case(&subject.case));
                let device = subject.platform.simulator(simulation).expecting(&question);
                let verdict =
                    exercise.check(Venue::Device(&device), &entry, &subject.case, seed)?;
                let answer = device.answer(&question, &entry.source, &findings);
                Ok(Reply::Explained(
                    verdict,
                    answer.map(Box::new).map_err(|it| it.to_string()),
                ))
            }
            Request::Time {
                subject,
                entries,
                plan,
            } => {
                let mut measurement = self.exercise(&subject)?.time(
                    self.card(subject.platform)?,
                    &entries,
                    &subject.case,
                    plan,
                )?;
                let verdicts = measurement
                    .entries
                    .iter_mut()
                    .filter_map(|(_, verdict)| verdict.as_mut());
                verdicts.for_each(|verdict| keep_pictures(verdict, &subject));
                Ok(Reply::Timed(measurement))
            }
            Request::Estimate {
                subject,
                entries,
                plan,
            } => {
                let exercise = self.exercise(&subject)?;
                exercise
                    .estimate(&entries, &subject.case, &plan)
                    .map(Reply::Estimated)
            }
            Request::Simulate {
                subject,
                entry,
                plan,
            } => {
                let estimation =
                    self.exercise(&subject)?
                        .estimate(&[entry], &subject.case, &plan)?;
                Ok(Reply::Simulated(SimulatedRun::of(estimation, plan.card)))
            }
            Request::BreakDown {
                subject,
                entry,
                seed,
            } => self
                .exercise(&subject)?
                .break_down(self.card(subject.platform)?, &entry, &subject.case, seed)
                .map(Reply::BrokenDown)
                .or_else(|error| Verdict::of_error(error).map(Reply::Checked)),
        }
    }

    fn card(&self, platform: Platform) -> Result<&Device> {
        self.card
            .get_or_init(|| platform.open_card())
            .as_ref()
            .map_err(Error::clone)
    }

    fn exercise(&self, subject: &Subject) -> Result<&dyn Exercise> {
        if let Some(files) = &subject.own_files {
            return self.own_exercise(files);
        }
        let exercise = self
            .exercises
            .iter()
            .find(|it| it.info().name == subject.problem);
        exercise
            .copied()
            .ok_or_else(|| Error::Setup(format!("there is no problem `{}`", subject.problem)))
    }

    fn own_exercise(&self, files: &OwnFiles) -> Result<&dyn Exercise> {
        let mut own = self.own.borrow_mut();
        if let Some(&known) = own.iter().find(|it| it.own_files() == Some(files)) {
            return Ok(known);
        }
        let exercise = (self.read)(files.clone())?;
        own.push(exercise);
        Ok(exercise)
    }
}

/// The checks are slow and have been made, but only they stop a launch at a barrier that a card would pass.
fn simulation_for(findings: &[Diagnostic]) -> Simulation {
    let is_stopped = findings
        .iter()
        .any(|it| it.is_error() && it.kind == Kind::Barrier);
    let simulation = if is_stopped {
        Simulation::CHECKED
    } else {
        Simulation::TRACEABLE
    };
    simulation.with_budget(Budgets::USUAL.small)
}

/// The bytes that the machine can spare, or its container if that allows fewer.
pub(crate) fn free_memory() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let container = system.cgroup_limits();
    let allowed = container.map_or(u64::MAX, |it| it.total_memory.saturating_sub(it.rss));
    system.available_memory().min(allowed)
}

fn keep_pictures(verdict: &mut Verdict, subject: &Subject) {
    if subject.embeds_pictures {
        verdict.embed_pictures();
    }
    if let Some(folder) = &subject.pictures {
        verdict.save_pictures(folder, &format!("{}-{}", subject.problem, subject.case));
    }
}
