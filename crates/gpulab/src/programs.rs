//! What `run FILE…` and `exec` share: where a whole program's kernels run, and what is said of it.

use std::fs;
use std::path::Path;
use std::process::{self, ExitCode};
use std::sync::Mutex;

use anyhow::{Context, Result};
use exercise::cli::{DeviceChoice, WRONG};
use gpu_common::model::CardProfile;
use gpu_common::native::{Destination, Toolkit};
use gpu_common::{Diagnostic, Platform, Simulation};
use native::{Ending, Report, Settings};

use crate::findings;
use crate::question::QuestionFlags;

/// The flags that decide how whole programs run.
pub(crate) struct Programs<'a> {
    pub(crate) device: DeviceChoice,
    pub(crate) platform: Platform,
    pub(crate) no_checks: bool,
    pub(crate) budget: Option<u64>,
    pub(crate) report: Option<&'a Path>,
    /// Nothing for a command that has no such flags.
    pub(crate) inside: Option<&'a QuestionFlags>,
}

impl Programs<'_> {
    /// Runs the command that `prepare` makes, once it knows what to build for.
    ///
    /// A program cannot be run twice as a kernel can, so it goes to a card only when told to. By
    /// default the simulator stands for the card that is present.
    pub(crate) fn run(
        &self,
        prepare: impl FnOnce(&Toolkit, Destination) -> Result<process::Command>,
    ) -> Result<ExitCode> {
        let toolkit = Toolkit::get()?;
        let card = match self.device {
            DeviceChoice::Auto => self.platform.open_card().ok(),
            DeviceChoice::Gpu => Some(self.platform.open_card()?),
            DeviceChoice::Sim => None,
        };
        let card = card.map(|it| it.properties().clone());
        if let (Some(card), DeviceChoice::Gpu) = (&card, self.device) {
            let ending = native::supervise(prepare(&toolkit, Destination::Card(card.capability))?)?;
            return self.conclude(ending, &card.name, Report::default());
        }

        let card = card.map_or(self.platform.card, |it| it.card);
        let command = prepare(&toolkit, Destination::Simulator(card.capability))?;
        let checks = if self.no_checks {
            Simulation::FAST
        } else {
            Simulation::CHECKED
        };
        let simulation = checks.with_budget(self.budget.unwrap_or(u64::MAX / 2));
        let platform = Platform {
            card,
            ..Platform::default()
        };
        let settings = Settings {
            toolkit,
            card,
            profile: CardProfile::h100(),
            checks: !self.no_checks,
            simulator: Box::new(move || {
                Box::new(
                    platform
                        .simulator(simulation.with_memory(Simulation::memory_of_this_machine())),
                )
            }),
            counters: self.report.is_some(),
            question: self.inside.and_then(QuestionFlags::question),
        };
        let leads = self.inside.is_some() && settings.question.is_none();
        let all = Mutex::new(Report::default());
        let ending = native::serve(command, &settings, &|report| {
            let mut all = all.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            anstream::eprint!("{}", summary(&report, leads));
            all.answer = all.answer.take().or(report.answer);
            all.findings.extend(report.findings);
            report
                .profile
                .into_iter()
                .for_each(|profile| all.count(profile));
        })?;
        let mut all = all.into_inner()?;
        let answer = all.answer.take();
        let code = self.conclude(ending, "simulator", all)?;
        if let Some(inside) = self.inside.filter(|_| settings.question.is_some()) {
            let answer = answer
                .transpose()
                .map_err(anyhow::Error::msg)?
                .unwrap_or_default();
            inside.tell("the program", &answer, |it| anstream::eprintln!("{it}"))?;
        }
        Ok(code)
    }

    fn conclude(&self, ending: Ending, device: &str, all: Report) -> Result<ExitCode> {
        if let Ending::Killed(_, signal) = ending {
            eprintln!("The program was ended by {signal}.");
        }
        if let Some(file) = self.report {
            let json = findings::Report::new(device, &all.findings, all.profile.as_ref(), None);
            fs::write(file, serde_json::to_string(&json)? + "\n")
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        Ok(match ending.code() {
            0 if all.findings.iter().any(Diagnostic::is_error) => WRONG.into(),
            code => code.into(),
        })
    }
}

/// The findings, a closing line and any notes, set apart from the program's own output.
fn summary(report: &Report, leads: bool) -> String {
    let launches = if report.launches == 1 {
        "launch"
    } else {
        "launches"
    };
    let closing = format!(
        "{} {launches} ran on the simulator, with {}.",
        gpu_common::text::count(report.launches),
        findings::tally(&report.findings)
    );
    let findings = report
        .findings
        .iter()
        .map(|finding| format!("\n{}\n", findings::told(finding, leads)));
    let notes = report.notes.iter().map(|note| format!("Note: {note}.\n"));
    findings
        .chain([format!("\n{closing}\n")])
        .chain(notes)
        .collect()
}
