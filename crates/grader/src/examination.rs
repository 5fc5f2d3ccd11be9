//! Puts one entry through its cases: asks a worker about each, and keeps the verdicts.

use exercise::{Breakdown, CS149, Driver, Entry, FullSize, Status, Verdict, miniature_name};
use gpu_common::{Error, Kind, Result};

use crate::asker::Asker;
use crate::fault::Fault;
use crate::worker::{Reply, Request, Subject, wrong_reply};
use crate::{Assignment, Checked, Examiner, outcome};

/// One entry being put through one problem's cases.
pub(crate) struct Examination<'a> {
    pub(crate) examiner: &'a Examiner,
    pub(crate) assignment: &'a Assignment,
    pub(crate) entry: Entry,
    pub(crate) checked: Vec<Checked>,
    /// What was not run as usual, and why.
    pub(crate) notes: Vec<String>,
    pub(crate) asker: Asker<'a>,
}

impl<'a> Examination<'a> {
    pub(crate) fn new(
        examiner: &'a Examiner,
        assignment: &'a Assignment,
        mut entry: Entry,
    ) -> Result<Self> {
        if entry.source.is_native() {
            entry.source = examiner.native_code.admit(entry.source)?;
        }
        let steps = assignment.exercise.awkward_case_names().len() + 2 * assignment.cases.len();
        let mut asker = Asker::new(examiner, assignment.name(), steps);
        asker.is_unbuilt = entry.source.is_native();
        Ok(Self {
            examiner,
            assignment,
            entry,
            checked: Vec::new(),
            notes: Vec::new(),
            asker,
        })
    }

    /// The solution that sets `T_ref`.
    pub(crate) fn reference(&self) -> Result<Entry> {
        let name = self.examiner.policy.reference(self.assignment.name());
        self.assignment.exercise.entry(name)
    }

    /// The awkward cases and then the miniatures, until a verdict is one to stop at.
    pub(crate) fn check_small(&mut self, stop_at: impl Fn(&Verdict) -> bool) -> Result<()> {
        if self.check_awkward(&stop_at)? {
            for case in &self.assignment.cases {
                if stop_at(self.check_on_both(&miniature_name(case))?) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Tells whether it got through them all. It never stops at a failure that may be forgiven.
    pub(crate) fn check_awkward(&mut self, stop_at: impl Fn(&Verdict) -> bool) -> Result<bool> {
        let mut goes_on = true;
        let cases = self.awkward_cases();
        for (index, case) in cases.iter().enumerate() {
            // The first has had the entry compiled, and has shown which compiler it needs.
            if index == 1 {
                self.foresee_small(&cases[index..]);
            }
            let is_stop = stop_at(self.check_on_both(case)?);
            if is_stop && !self.checked.last().is_some_and(|it| self.is_forgivable(it)) {
                goes_on = false;
                self.asker.foresee([]);
                break;
            }
        }
        self.forgive_edges();
        Ok(goes_on)
    }

    /// Notes any that the entry's driver skips, and leaves them out.
    fn awkward_cases(&mut self) -> Vec<String> {
        let all = self.assignment.exercise.awkward_case_names();
        let Some(driver) = self.driver() else {
            return all;
        };
        let (skipped, cases): (Vec<_>, _) = all.into_iter().partition(|it| (driver.skips)(it));
        self.asker.progress.inc(skipped.len() as u64);
        self.notes.push(self.skipping(&skipped.join(", "), driver));
        cases
    }

    /// What runs the entry, if that is a file of a CS149 checkout that needs a driver.
    fn driver(&self) -> Option<Driver> {
        let file = self.assignment.exercise.checkout_file()?;
        file.driver.filter(|_| self.entry.launch == CS149)
    }

    fn skipping(&self, cases: &str, driver: Driver) -> String {
        let problem = self.assignment.name();
        format!("{problem} on {cases}: skipped, as {}", driver.why_skipped)
    }

    fn is_forgivable(&self, Checked { case, verdict }: &Checked) -> bool {
        matches!(
            verdict.status,
            Status::Wrong | Status::Crashed | Status::Timeout
        ) && !self.examiner.policy.strict_edges
            && self.assignment.exercise.is_edge_case(case)
    }

    /// An edge case that shares its fault with another case stays a failure, as the simplest to read.
    fn forgive_edges(&mut self) {
        let others = self.checked.iter().filter(|it| !self.is_forgivable(it));
        let elsewhere: Vec<Fault<'_>> = others.flat_map(|it| Fault::all_in(&it.verdict)).collect();
        let is_alone = |it: &Checked| {
            let faults = Fault::all_in(&it.verdict);
            self.is_forgivable(it) && !faults.iter().any(|fault| elsewhere.contains(fault))
        };
        let forgiven: Vec<bool> = self.checked.iter().map(is_alone).collect();
        for (Checked { case, verdict }, is_forgiven) in self.checked.iter_mut().zip(forgiven) {
            if is_forgiven {
                verdict.forgive(&format!(
                    "case {case} fails, but a failure at such an edge alone costs no marks"
                ));
            }
        }
    }

    /// Code that does not compile is not tried again. Nor is code that has run out of time on two
    /// cases in a row, since each further try would cost the whole instruction budget.
    pub(crate) fn check_miniature(&mut self, scored: &str) -> Result<()> {
        let case = miniature_name(scored);
        let has = |checked: &Checked, kind| checked.verdict.has_error(kind);
        match &self.checked[..] {
            [.., last] if has(last, Kind::Compile) => self.record(&case, last.verdict.clone()),
            [.., before, last] if has(before, Kind::Timeout) && has(last, Kind::Timeout) => {
                self.record(&case, last.verdict.clone())
            }
            _ => self.check_on_both(&case)?,
        };
        Ok(())
    }

    pub(crate) fn check_one(&mut self, case: &str) -> Result<()> {
        self.assignment
            .exercise
            .require_case(case)
            .map_err(Error::Setup)?;
        if !self
            .assignment
            .cases
            .iter()
            .any(|scored| gpu_common::text::same_name(scored, case))
        {
            return self.check_on_both(case).map(drop);
        }
        if self.examiner.has_card() {
            return self.check_on_card(case);
        }
        self.check_full_size(case)?.map_err(|reason| {
            let small = miniature_name(case);
            Error::Setup(format!(
                "`{case}` is too large for the simulator, as {reason}; try --case {small}"
            ))
        })
    }

    /// Runs a scored case on the simulator and records its verdict, or says why it was spared.
    pub(crate) fn check_full_size(&mut self, case: &str) -> Result<Result<(), String>> {
        let examiner = self.examiner;
        let request = Request::CheckFullSize {
            subject: self.subject(case),
            entry: self.entry.clone(),
            seed: examiner.seed,
            memory_limit: examiner.policy.memory_limit,
            fits_the_machine: examiner.fits_the_machine,
        };
        let (verdict, divisor, limit) = match self.ask(case, request)? {
            Reply::FullSize(FullSize::Ran { verdict, .. }) if self.turn_to_nvcc(&verdict)? => {
                return self.check_full_size(case);
            }
            Reply::FullSize(FullSize::Ran {
                verdict,
                divisor,
                limit,
            }) => (verdict, divisor, limit),
            Reply::FullSize(FullSize::Spared(reason)) => return Ok(Err(reason)),
            Reply::Checked(_) if examiner.fits_the_machine => {
                return Ok(Err("this machine ran out of memory or time".to_owned()));
            }
            Reply::Checked(_) => {
                return Err(Error::Setup(format!(
                    "this machine ran out of memory or time on case {case} of {}; \
                     lower `memory_limit_mib` or raise `time_limit_s` in course.toml",
                    self.assignment.name()
                )));
            }
            _ => return Err(wrong_reply()),
        };
        if divisor > 1 {
            self.notes.push(format!(
                "{} on {case}: it was run at 1/{divisor} of its size, to fit in {} of memory",
                self.assignment.name(),
                gpu_common::text::size(limit)
            ));
        }
        self.record(case, verdict);
        Ok(Ok(()))
    }

    pub(crate) fn check_on_card(&mut self, case: &str) -> Result<()> {
        let verdict = self.run(case, true)?;
        self.record(case, verdict);
        Ok(())
    }

    /// Runs a small case on the simulator, and then on the card if that is safe and can tell more.
    pub(crate) fn check_on_both(&mut self, case: &str) -> Result<&Verdict> {
        let mut verdict = self.run(case, false)?;
        let is_miniature = self
            .assignment
            .cases
            .iter()
            .any(|it| miniature_name(it) == case);
        let goes_on = if is_miniature {
            is_fit_for_a_card
        } else {
            is_worth_a_card
        };
        if self.examiner.has_card() && goes_on(&verdict) {
            verdict = verdict.and_on_card(self.run(case, true)?);
        }
        Ok(self.record(case, verdict))
    }

    /// Times each of an entry's kernels on the card, or says why that could not be done.
    pub(crate) fn break_down(
        &mut self,
        case: &str,
        entry: Entry,
    ) -> Result<Result<Breakdown, String>> {
        let (subject, seed) = (self.subject(case), self.examiner.seed);
        match self.ask(
            case,
            Request::BreakDown {
                subject,
                entry,
                seed,
            },
        )? {
            Reply::BrokenDown(measured) => Ok(Ok(measured)),
            other => reason_of(other).map(Err),
        }
    }

    pub(crate) fn may_run_full_size(&self, case: &str) -> bool {
        let miniature = self.verdict_of(&miniature_name(case));
        self.examiner.has_card() && miniature.is_some_and(is_fit_for_a_card)
    }

    pub(crate) fn verdict_of(&self, case: &str) -> Option<&Verdict> {
        outcome::verdict_of(&self.checked, case)
    }

    /// Whether a scored case's output was right in miniature, and at full size if that was run.
    pub(crate) fn is_right_so_far(&self, scored: &str) -> bool {
        let is_right = |verdict: &Verdict| verdict.output_is_right;
        self.verdict_of(&miniature_name(scored))
            .is_some_and(is_right)
            && self.verdict_of(scored).is_none_or(is_right)
    }

    /// Says that these cases and then the miniatures are likely to be run on the simulator.
    fn foresee_small(&mut self, awkward: &[String]) {
        let miniatures = self.assignment.cases.iter().map(|it| miniature_name(it));
        let cases = awkward.iter().cloned().chain(miniatures);
        let requests: Vec<_> = cases
            .map(|it| self.check_request(self.subject(&it), false))
            .collect();
        self.asker.foresee(requests);
    }

    fn check_request(&self, subject: Subject, on_card: bool) -> Request {
        Request::Check {
            subject,
            entry: self.entry.clone(),
            on_card,
            seed: self.examiner.seed,
        }
    }

    fn run(&mut self, case: &str, on_card: bool) -> Result<Verdict> {
        // Nobody could foresee which failure would be the first, so that one is run again for its pictures.
        let (plain, illustrated) = (self.subject(case), self.illustrated_subject(case));
        let wants_pictures = illustrated.pictures.is_some();
        let [plain, illustrated] = [plain, illustrated].map(|it| self.check_request(it, on_card));
        let foreseen = self
            .asker
            .has_foreseen(&plain)
            .then(|| self.ask(case, plain));
        let reply = match foreseen.transpose()? {
            Some(Reply::Checked(it)) if wants_pictures && it.has_error(Kind::Output) => {
                self.ask(case, illustrated)?
            }
            Some(reply) => reply,
            None => self.ask(case, illustrated)?,
        };
        match reply {
            Reply::Checked(verdict) if self.turn_to_nvcc(&verdict)? => self.run(case, on_card),
            Reply::Checked(verdict) => Ok(verdict),
            _ => Err(wrong_reply()),
        }
    }

    /// Sends the entry through nvcc from now on, if that may mend this verdict, and tells whether so.
    pub(crate) fn turn_to_nvcc(&mut self, verdict: &Verdict) -> Result<bool> {
        let source = &self.entry.source;
        if source.is_native() || !source.may_need_nvcc(&verdict.diagnostics) {
            return Ok(false);
        }
        self.entry.source = self.examiner.native_code.admit(source.clone())?;
        self.asker.is_unbuilt = true;
        Ok(true)
    }

    pub(crate) fn subject(&self, case: &str) -> Subject {
        Subject {
            problem: self.assignment.name().to_owned(),
            own_files: self.assignment.exercise.own_files().cloned(),
            case: case.to_owned(),
            platform: self.examiner.platform(),
            pictures: None,
            embeds_pictures: self.examiner.illustrates,
        }
    }

    /// The same, with a folder for the pictures of a wrong image if no case has failed yet.
    pub(crate) fn illustrated_subject(&self, case: &str) -> Subject {
        let is_first_failure = self.checked.iter().all(|it| it.verdict.is_correct());
        Subject {
            pictures: self.examiner.pictures.clone().filter(|_| is_first_failure),
            ..self.subject(case)
        }
    }

    pub(crate) fn ask(&mut self, case: &str, request: Request) -> Result<Reply> {
        if let Some(driver) = self.driver().filter(|driver| (driver.skips)(case)) {
            return Err(Error::Setup(self.skipping(case, driver)));
        }
        self.asker.ask(case, request)
    }

    pub(crate) fn record(&mut self, case: &str, verdict: Verdict) -> &Verdict {
        self.asker.progress.inc(1);
        self.checked.push(Checked {
            case: case.to_owned(),
            verdict,
        });
        &self.checked[self.checked.len() - 1].verdict
    }
}

pub(crate) fn is_fit_for_a_card(verdict: &Verdict) -> bool {
    !verdict.could_hang_a_card() && verdict.status != Status::CompileError
}

/// An awkward case that has failed has nothing more to lose, and one that skips a barrier is a risk.
fn is_worth_a_card(verdict: &Verdict) -> bool {
    let has_barrier_finding = verdict
        .diagnostics
        .iter()
        .any(|it| it.kind == Kind::Barrier);
    matches!(verdict.status, Status::Correct | Status::Unsupported) && !has_barrier_finding
}

/// Whether the cases after this verdict's are not worth waiting for.
pub(crate) fn is_hopeless(verdict: &Verdict) -> bool {
    matches!(verdict.status, Status::Timeout | Status::CompileError)
}

/// Why a worker gave a verdict in place of what it was asked for.
pub(crate) fn reason_of(reply: Reply) -> Result<String> {
    let Reply::Checked(verdict) = reply else {
        return Err(wrong_reply());
    };
    let reason = verdict.errors().next().map(|error| error.message.clone());
    Ok(reason.unwrap_or_else(|| verdict.status.to_string()))
}
