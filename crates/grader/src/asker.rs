//! Gets one examination's requests answered, and shows how far it has come.
//!
//! An examination asks one thing at a time. It may also say what it expects to ask, and a crew then
//! works ahead. A reply is used only for the very request that it answers, so no verdict can change.

use std::collections::HashMap;
use std::time::Duration;

use gpu_common::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::crew::Awaited;
use crate::native::BUILD_TIME;
use crate::worker::{Reply, Request, Supervisor};
use crate::{Examiner, Policy};

const PROGRESS: &str = "{prefix:14} {bar:30} {elapsed:>3} {msg}";
const REDRAW: Duration = Duration::from_millis(250);

pub(crate) struct Asker<'a> {
    examiner: &'a Examiner,
    /// Whether nvcc may have the entry yet to build.
    pub(crate) is_unbuilt: bool,
    pub(crate) progress: ProgressBar,
    /// It gets whatever the crew does not.
    worker: Supervisor,
    /// By the request's JSON.
    foreseen: HashMap<String, Awaited>,
}

impl<'a> Asker<'a> {
    /// For a problem whose progress has this many `steps`.
    pub(crate) fn new(examiner: &'a Examiner, problem: &'static str, steps: usize) -> Self {
        let style = ProgressStyle::with_template(PROGRESS).expect("the template is valid");
        let mut progress = ProgressBar::hidden()
            .with_style(style)
            .with_prefix(problem)
            .with_finish(ProgressFinish::AndClear);
        progress.set_length(steps as u64);
        if examiner.show_progress && !examiner.bars.is_hidden() {
            progress = examiner.bars.add(progress);
            progress.enable_steady_tick(REDRAW);
        }
        Self {
            examiner,
            is_unbuilt: false,
            progress,
            worker: Supervisor::new(examiner.abandon.clone(), examiner.policy.memory_limit),
            foreseen: HashMap::new(),
        }
    }

    /// Has the crew start on these requests for the simulator, and give up any from before.
    pub(crate) fn foresee(&mut self, requests: impl IntoIterator<Item = Request>) {
        self.foreseen.clear();
        let Some(crew) = &self.examiner.crew else {
            return;
        };
        for request in requests {
            let limit = self.limit(&request);
            self.foreseen
                .insert(key(&request), crew.ask(request, limit));
        }
    }

    pub(crate) fn has_foreseen(&self, request: &Request) -> bool {
        !self.foreseen.is_empty() && self.foreseen.contains_key(&key(request))
    }

    /// Gives the reply to a request about `case`.
    pub(crate) fn ask(&mut self, case: &str, request: Request) -> Result<Reply> {
        let Examiner { crew, abandon, .. } = self.examiner;
        let limit = self.limit(&request);
        if std::mem::take(&mut self.is_unbuilt) {
            // It may only be waiting for another problem's build, which must not hold up the crew.
            self.progress.set_message("building with nvcc");
            return self.worker.ask(&request, limit.saturating_add(BUILD_TIME));
        }
        self.progress.set_message(match request {
            Request::CheckFullSize { .. } => format!("{case} at full size"),
            Request::Estimate { .. } => format!("estimating {case}"),
            Request::Time { .. } => format!("timing {case}"),
            _ => case.to_owned(),
        });
        match crew.as_ref().filter(|_| !request.is_on_card()) {
            Some(crew) => {
                let foreseen = self.foreseen.remove(&key(&request));
                foreseen
                    .unwrap_or_else(|| crew.ask(request, limit))
                    .wait(abandon)
            }
            None => self.worker.ask(&request, limit),
        }
    }

    fn limit(&self, request: &Request) -> Duration {
        let limit = self.examiner.policy.time_limit;
        match request {
            // Its instructions are counted, so a short limit would only measure the machine.
            Request::CheckFullSize { .. } => limit.max(Policy::default().time_limit),
            _ => limit,
        }
    }
}

fn key(request: &Request) -> String {
    serde_json::to_string(request).unwrap_or_default()
}
