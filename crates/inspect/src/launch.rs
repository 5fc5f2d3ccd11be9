//! The estimated time of a single launch, and the advice on it.

use gpu_common::Source;
use gpu_common::model::Term;
use grader::SimulatedRun;
use serde_json::{Value, json};

use crate::advice::{Advice, advise};
use crate::figures::bound;
use crate::{json, terminal};

/// What `run` says of a kernel's speed.
pub struct Speed {
    card: String,
    ms: f64,
    bound_by: Term,
    advice: Vec<Advice>,
}

impl Speed {
    /// Takes a run of one launch.
    pub fn of(run: &SimulatedRun, source: &Source) -> Option<Self> {
        let kernel = run.kernels.first()?;
        Some(Self {
            card: run.card.name.clone(),
            ms: run.ms,
            bound_by: kernel.estimate.terms.ranked()[0].0,
            advice: advise(run, source),
        })
    }

    /// The time, and then the advice.
    pub fn paragraphs(&self) -> Vec<String> {
        let Self {
            card,
            ms,
            bound_by,
            advice,
        } = self;
        let time = format!(
            "Estimated for the {card}: ~{ms:.4} ms, {}.",
            bound(*bound_by)
        );
        [time].into_iter().chain(terminal::advice(advice)).collect()
    }

    /// The same, as one object.
    pub fn json(&self) -> Value {
        json!({
            "card": self.card,
            "ms": self.ms,
            "bound_by": self.bound_by.to_string(),
            "advice": self.advice.iter().map(json::advice).collect::<Value>(),
        })
    }
}
