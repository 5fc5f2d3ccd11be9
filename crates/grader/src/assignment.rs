//! What is graded, and for how many points.

use std::collections::BTreeMap;
use std::time::Duration;

use exercise::{Exercise, REFERENCE};

use crate::Rule;

/// A problem, as a course sets it.
#[derive(Clone)]
pub struct Assignment {
    /// The problem.
    pub exercise: &'static dyn Exercise,
    /// Its scored cases, which make one row each.
    pub cases: Vec<String>,
    /// How a row's time becomes its score.
    pub rule: Rule,
    /// The table that its rows go in. Neighbours with one title share a table.
    pub layout: Layout,
}

/// The words of a score table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// What stands above it.
    pub title: &'static str,
    /// The headings of the case, the reference's time and the student's time.
    pub headings: [&'static str; 3],
}

/// How strictly a course marks, within which limits, and against what.
#[derive(Clone, Debug)]
pub struct Policy {
    /// The share of a problem's points that an error outside the scored outputs takes away.
    pub penalty: f64,
    /// How long one case may take by the clock, with making and checking its data.
    pub time_limit: Duration,
    /// Whether, with no card, a right answer earns full marks and no time is estimated.
    pub correctness_alone: bool,
    /// Whether a failure at length 0 or 1 alone, or with no circles, is an error and not a warning.
    pub strict_edges: bool,
    /// The bytes of the host's memory that a worker may take, and that a scored case is shrunk to.
    pub memory_limit: u64,
    /// By problem, the solution that sets `T_ref`, where that is not the reference.
    pub references: BTreeMap<&'static str, &'static str>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            penalty: 0.5,
            time_limit: Duration::from_secs(120),
            correctness_alone: false,
            strict_edges: false,
            memory_limit: 6 << 30,
            references: BTreeMap::new(),
        }
    }
}

impl Policy {
    /// The name of the solution that sets a problem's `T_ref`.
    pub fn reference(&self, problem: &str) -> &'static str {
        self.references.get(problem).unwrap_or(&REFERENCE)
    }
}

impl Assignment {
    /// Sets a problem with its usual cases.
    pub fn new(exercise: &'static dyn Exercise, rule: Rule, layout: Layout) -> Self {
        let cases = exercise
            .info()
            .scored_cases
            .iter()
            .map(ToString::to_string)
            .collect();
        Self {
            exercise,
            cases,
            rule,
            layout,
        }
    }

    /// The problem's bare name.
    pub fn name(&self) -> &'static str {
        self.exercise.info().name
    }
}
