//! Puts one entry through its cases: asks a worker about each, and keeps the verdicts.

use exercise::{Entry, Status, Verdict, miniature_name};
use gpu_common::{Error, Kind, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::worker::{Reply, Request, Subject, Supervisor, wrong_reply};
use crate::{Assignment, Checked, Examiner};

/// One entry being put through one problem's cases.
pub(crate) struct Examination<'a> {
    pub(crate) examiner: &'a Examiner,
    pub(crate) assignment: &'a Assignment,
    pub(crate) entry: Entry,
    pub(crate) checked: Vec<Checked>,
    worker: Supervisor,
    progress: ProgressBar,
}

impl<'a> Examination<'a> {
    pub(crate) fn new(examiner: &'a Examiner, assignment: &'a Assignment, entry: Entry) -> Self {
        let scored = assignment.cases.len() * if examiner.has_card() { 2 } else { 1 };
        let cases = assignment.exercise.awkward_case_names().len() + scored;
        let bar = if examiner.show_progress {
            ProgressBar::new(cases as u64)
        } else {
            ProgressBar::hidden()
        };
        let style =
            ProgressStyle::with_template("{prefix} {bar:30} {msg}").expect("the template is valid");
        let progress = bar
            .with_style(style)
            .with_prefix(assignment.name())
            .with_finish(ProgressFinish::AndClear);
        Self {
            examiner,
            assignment,
            entry,
            checked: Vec::new(),
            worker: Supervisor::heeding(examiner.abandon.clone()),
            progress,
        }
    }

    /// The solution that sets `T_ref`.
    pub(crate) fn reference(&self) -> Result<Entry> {
        let name = self.examiner.policy.reference(self.assignment.name());
        self.assignment.exercise.entry(name)
    }

    pub(crate) fn check_small(&mut self, stop_at: impl Fn(&Verdict) -> bool) -> Result<()> {
        let miniatures = self
            .assignment
            .cases
            .iter()
            .map(|case| miniature_name(case));
        for case in self
            .assignment
            .exercise
            .awkward_case_names()
            .into_iter()
            .chain(miniatures)
        {
            if stop_at(self.check_on_both(&case)?) {
                break;
            }
        }
        Ok(())
    }

    /// Code that has run out of time on two cases in a row is taken never to end, since each
    /// further try would cost the whole instruction budget.
    pub(crate) fn check_miniature(&mut self, scored: &str) -> Result<()> {
        let case = miniature_name(scored);
        match &self.checked[..] {
            [.., before, last]
                if [before, last]
                    .iter()
                    .all(|it| it.verdict.has_error(Kind::Timeout)) =>
            {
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
        if !self.examiner.has_card() {
            let small = miniature_name(case);
            return Err(Error::Setup(format!(
                "`{case}` is too large for the simulator; try --case {small}"
            )));
        }
        self.check_on_card(case)
    }

    pub(crate) fn check_on_card(&mut self, case: &str) -> Result<()> {
        let verdict = self.run(case, true)?;
        self.record(case, verdict);
        Ok(())
    }

    /// Runs a small case on the simulator, and then on the card if that is safe.
    pub(crate) fn check_on_both(&mut self, case: &str) -> Result<&Verdict> {
        let mut verdict = self.run(case, false)?;
        if self.examiner.has_card() && is_fit_for_a_card(&verdict) {
            verdict = verdict.and_on_card(self.run(case, true)?);
        }
        Ok(self.record(case, verdict))
    }

    pub(crate) fn may_run_full_size(&self, case: &str) -> bool {
        let small = miniature_name(case);
        let miniature = self.checked.iter().find(|checked| checked.case == small);
        self.examiner.has_card() && miniature.is_some_and(|it| is_fit_for_a_card(&it.verdict))
    }

    fn run(&mut self, case: &str, on_card: bool) -> Result<Verdict> {
        let (entry, seed) = (self.entry.clone(), self.examiner.seed);
        match self.ask(case, |subject| Request::Check {
            subject,
            entry,
            on_card,
            seed,
        })? {
            Reply::Checked(verdict) => Ok(verdict),
            _ => Err(wrong_reply()),
        }
    }

    pub(crate) fn ask(
        &mut self,
        case: &str,
        request: impl FnOnce(Subject) -> Request,
    ) -> Result<Reply> {
        self.progress.set_message(case.to_owned());
        let is_first_failure = self
            .checked
            .iter()
            .all(|checked| checked.verdict.is_correct());
        let pictures = self.examiner.pictures.clone().filter(|_| is_first_failure);
        let subject = Subject {
            problem: self.assignment.name().to_owned(),
            case: case.to_owned(),
            platform: self.examiner.platform(),
            pictures,
            embeds_pictures: self.examiner.illustrates,
        };
        self.worker
            .ask(&request(subject), self.examiner.policy.time_limit)
    }

    pub(crate) fn record(&mut self, case: &str, verdict: Verdict) -> &Verdict {
        self.progress.inc(1);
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
