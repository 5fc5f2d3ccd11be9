//! Reads `course.toml`, in which an instructor says how their course differs from the usual one.

use std::ops::RangeInclusive;
use std::time::Duration;

use gpu_common::text;
use serde::Deserialize;
use toml::Spanned;

use crate::{Assignment, Policy, Rule};

const FORMAT: u32 = 1;

/// A whole course.
#[derive(Clone)]
#[non_exhaustive]
pub struct Course {
    /// The problems, in order.
    pub assignments: Vec<Assignment>,
    /// The problems that it offers and does not set. Official marks leave them out.
    pub electives: Vec<Assignment>,
    /// The problems that a file may be named for: the usual ones, set or not, and any other that is set.
    pub known_problems: Vec<&'static str>,
    /// Whether `course.toml` chose the problems.
    pub lists_problems: bool,
    /// Penalties and limits.
    pub policy: Policy,
    /// The seed that the whole class is graded on.
    pub seed: Option<u32>,
    /// Whether estimated times may count towards official marks, when there is no card.
    pub count_estimates: bool,
    /// Whether a submission that needs nvcc may be run, confined, for official marks.
    pub native_host: bool,
    /// The most that one submission's CUDA files and headers may unpack to.
    pub max_submission_bytes: u64,
}

/// What is wrong with a `course.toml`.
#[derive(Debug, PartialEq, Eq)]
pub struct CourseError {
    /// Counted from 1.
    pub line: usize,
    /// The cause, and the fix.
    pub message: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: Option<Spanned<u32>>,
    seed: Option<u32>,
    penalty: Option<Spanned<f64>>,
    time_limit_s: Option<Spanned<f64>>,
    max_submission_mib: Option<Spanned<f64>>,
    memory_limit_mib: Option<Spanned<f64>>,
    #[serde(default)]
    strict_edges: bool,
    #[serde(default)]
    count_estimates: bool,
    #[serde(default)]
    native_host: bool,
    #[serde(default)]
    problem: Vec<Problem>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Problem {
    name: Spanned<String>,
    cases: Option<Spanned<Vec<Spanned<Case>>>>,
    points: Option<Spanned<f64>>,
    base: Option<Spanned<f64>>,
    slack: Option<Spanned<f64>>,
    cutoff: Option<Spanned<f64>>,
    round_up: Option<bool>,
    reference: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a case is an element count, or a name in quotes"
)]
enum Case {
    Count(u64),
    Name(String),
}

/// A mistake, at this byte of the file.
type Found<T> = Result<T, (usize, String)>;

impl Course {
    /// The course that sets `assignments` as they are.
    pub fn usual(assignments: Vec<Assignment>) -> Self {
        Self {
            known_problems: assignments.iter().map(Assignment::name).collect(),
            assignments,
            electives: Vec::new(),
            lists_problems: false,
            policy: Policy::default(),
            seed: None,
            count_estimates: false,
            native_host: false,
            max_submission_bytes: 16 << 20,
        }
    }

    /// This course, offering these problems too. Each takes the place of any that has its name.
    pub fn offering(mut self, electives: Vec<Assignment>) -> Self {
        for elective in electives {
            let differs = |name: &str| !text::same_name(name, elective.name());
            self.assignments.retain(|it| differs(it.name()));
            self.electives.retain(|it| differs(it.name()));
            self.known_problems.retain(|it| differs(it));
            self.electives.push(elective);
        }
        self
    }

    /// The problems that it sets, and then its electives.
    pub fn all_on_offer(&self) -> Vec<Assignment> {
        [&self.assignments[..], &self.electives].concat()
    }

    /// This course, with the changes that the text of a `course.toml` makes.
    pub fn changed_by(self, toml: &str) -> Result<Self, CourseError> {
        let file = toml::from_str(toml).map_err(|error| {
            (
                error.span().map_or(0, |span| span.start),
                error.message().to_owned(),
            )
        });
        file.and_then(|file| self.apply(file))
            .map_err(|(offset, message)| {
                let line = 1 + toml
                    .bytes()
                    .take(offset)
                    .filter(|&byte| byte == b'\n')
                    .count();
                CourseError { line, message }
            })
    }

    fn apply(mut self, file: File) -> Found<Self> {
        if let Some(format) = file.format.filter(|format| *format.get_ref() != FORMAT) {
            return Err((
                format.span().start,
                format!("this gpulab reads format {FORMAT}; update it"),
            ));
        }
        self.seed = file.seed;
        self.count_estimates = file.count_estimates;
        self.native_host = file.native_host;
        self.policy.strict_edges = file.strict_edges;
        if let Some(mib) = within("memory_limit_mib", &file.memory_limit_mib, 256.0..=1e6)? {
            self.policy.memory_limit = (mib * f64::from(1 << 20)) as u64;
        }
        if let Some(penalty) = within("penalty", &file.penalty, 0.0..=1.0)? {
            self.policy.penalty = penalty;
        }
        if let Some(seconds) = within("time_limit_s", &file.time_limit_s, 1.0..=86_400.0)? {
            self.policy.time_limit = Duration::from_secs_f64(seconds);
        }
        if let Some(mib) = within(
            "max_submission_mib",
            &file.max_submission_mib,
            0.01..=1024.0,
        )? {
            self.max_submission_bytes = (mib * f64::from(1 << 20)) as u64;
        }

        let on_offer = self.all_on_offer();
        let mut chosen: Vec<Assignment> = Vec::new();
        for problem in &file.problem {
            let assignment = problem.assignment(&on_offer)?;
            if chosen
                .iter()
                .any(|earlier| earlier.name() == assignment.name())
            {
                return Err((
                    problem.name.span().start,
                    format!("{} is set twice; keep one", assignment.name()),
                ));
            }
            if let Some(reference) = &problem.reference {
                let reference = checked_reference(reference, &assignment)?;
                self.policy.references.insert(assignment.name(), reference);
            }
            if !self.known_problems.contains(&assignment.name()) {
                self.known_problems.push(assignment.name());
            }
            chosen.push(assignment);
        }
        if !chosen.is_empty() {
            self.electives
                .retain(|it| chosen.iter().all(|set| set.name() != it.name()));
            self.lists_problems = true;
            self.assignments = chosen;
        }
        Ok(self)
    }
}

impl Problem {
    fn assignment(&self, usual: &[Assignment]) -> Found<Assignment> {
        let name = self.name.get_ref();
        let Some(usual) = usual.iter().find(|it| text::same_name(it.name(), name)) else {
            let advice = text::suggest(name, usual.iter().map(Assignment::name));
            return Err((
                self.name.span().start,
                format!("there is no problem `{name}`; {advice}"),
            ));
        };
        let cases = self.cases.as_ref().map_or_else(
            || Ok(usual.cases.clone()),
            |cases| checked_cases(cases, usual),
        )?;
        Ok(Assignment {
            cases,
            rule: self.rule(usual.rule)?,
            ..usual.clone()
        })
    }

    fn rule(&self, usual: Rule) -> Found<Rule> {
        let points = within("points", &self.points, 0.001..=1e6)?.unwrap_or(usual.points);
        let slack = within("slack", &self.slack, 0.001..=1e6)?.unwrap_or(usual.slack);
        Ok(Rule {
            points,
            slack,
            base: within("base", &self.base, 0.0..=points)?
                .unwrap_or(usual.base * points / usual.points),
            cutoff: within("cutoff", &self.cutoff, slack..=f64::INFINITY)?.unwrap_or(usual.cutoff),
            round_up: self.round_up.unwrap_or(usual.round_up),
        })
    }
}

fn checked_reference(wanted: &Spanned<String>, assignment: &Assignment) -> Found<&'static str> {
    let (exercise, name) = (assignment.exercise, wanted.get_ref());
    let mut right = exercise.solution_names();
    right.retain(|solution| !exercise.is_meant_to_fail(solution));
    let found = right.iter().find(|known| text::same_name(known, name));
    found.copied().ok_or_else(|| {
        let (problem, advice) = (assignment.name(), text::suggest(name, right.clone()));
        let message = format!("{problem} has no correct solution `{name}`; {advice}");
        (wanted.span().start, message)
    })
}

fn checked_cases(cases: &Spanned<Vec<Spanned<Case>>>, usual: &Assignment) -> Found<Vec<String>> {
    let mut names: Vec<String> = Vec::new();
    for case in cases.get_ref() {
        let name = match case.get_ref() {
            Case::Count(count) => count.to_string(),
            Case::Name(name) => name.clone(),
        };
        usual
            .exercise
            .require_scored_case(&name)
            .map_err(|reason| (case.span().start, reason))?;
        if names.iter().any(|earlier| text::same_name(earlier, &name)) {
            return Err((
                case.span().start,
                format!("the case {name} is listed twice; keep one"),
            ));
        }
        names.push(name);
    }
    if names.is_empty() {
        return Err((
            cases.span().start,
            "list at least one case, or leave `cases` out".to_owned(),
        ));
    }
    Ok(names)
}

fn within(
    key: &str,
    value: &Option<Spanned<f64>>,
    range: RangeInclusive<f64>,
) -> Found<Option<f64>> {
    match value {
        Some(value) if !range.contains(value.get_ref()) => Err((
            value.span().start,
            format!("`{key}` must be from {} to {}", range.start(), range.end()),
        )),
        _ => Ok(value.as_ref().map(|value| *value.get_ref())),
    }
}
