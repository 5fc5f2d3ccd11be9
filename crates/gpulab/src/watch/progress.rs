//! How each problem stands, and which one the student is on.

use std::hash::{DefaultHasher, Hash, Hasher};

use exercise::{Exercise, Selection};
use grader::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    NotStarted,
    Unchecked,
    Failing,
    Passed,
}

impl Standing {
    pub(super) fn of(outcome: &Outcome) -> Self {
        match outcome.not_started {
            Some(_) => Self::NotStarted,
            None if outcome.is_correct() => Self::Passed,
            None => Self::Failing,
        }
    }
}

/// A hash of a problem's file and of all that it includes, and of the problem if that can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Version(pub(super) u64);

impl Version {
    pub(super) fn of(exercise: &dyn Exercise, selection: &gpu_common::Result<Selection>) -> Self {
        let mut hasher = DefaultHasher::new();
        exercise.own_files().hash(&mut hasher);
        match selection {
            Ok(Selection::Entry(entry)) => entry
                .source
                .files()
                .for_each(|(_, text)| text.hash(&mut hasher)),
            Ok(Selection::NotStarted(_)) => {}
            Err(error) => error.to_string().hash(&mut hasher),
        }
        Self(hasher.finish())
    }
}

pub(super) struct Progress {
    problems: Vec<Problem>,
    current: usize,
}

struct Problem {
    name: &'static str,
    version: Option<Version>,
    standing: Standing,
}

impl Progress {
    /// There must be at least one problem.
    pub(super) fn new(names: impl Iterator<Item = &'static str>) -> Self {
        let problem = |name| Problem {
            name,
            version: None,
            standing: Standing::Unchecked,
        };
        Self {
            problems: names.map(problem).collect(),
            current: 0,
        }
    }

    pub(super) fn current(&self) -> usize {
        self.current
    }

    /// How the current problem stands.
    pub(super) fn standing(&self) -> Standing {
        self.problems[self.current].standing
    }

    pub(super) fn standings(&self) -> impl Iterator<Item = (&'static str, Standing)> {
        self.problems.iter().map(|it| (it.name, it.standing))
    }

    /// Whether no file has been looked at yet.
    pub(super) fn is_fresh(&self) -> bool {
        self.problems.iter().all(|it| it.version.is_none())
    }

    /// Takes in each problem's version, and the standing to give it if that is new. Says whether
    /// any was. The student is then taken to be on a problem that changed: still the current one if
    /// it did, since they may have edited a file that it includes.
    pub(super) fn update(&mut self, seen: Vec<(Version, Standing)>) -> bool {
        let mut changed = Vec::new();
        for (index, (problem, (version, standing))) in
            self.problems.iter_mut().zip(seen).enumerate()
        {
            if problem.version.replace(version) != Some(version) {
                problem.standing = standing;
                changed.push(index);
            }
        }
        if !changed.contains(&self.current) {
            self.current = changed.first().copied().unwrap_or(self.current);
        }
        !changed.is_empty()
    }

    /// Passes the unchecked problems that are known to have passed before, but for one.
    pub(super) fn recall(
        &mut self,
        but_for: Option<usize>,
        has_passed: impl Fn(&str, Version) -> bool,
    ) {
        for (index, problem) in self.problems.iter_mut().enumerate() {
            let is_open = problem.standing == Standing::Unchecked && Some(index) != but_for;
            if is_open
                && problem
                    .version
                    .is_some_and(|it| has_passed(problem.name, it))
            {
                problem.standing = Standing::Passed;
            }
        }
    }

    /// Notes how a version of the current problem did.
    pub(super) fn record(&mut self, version: Version, standing: Standing) {
        let problem = &mut self.problems[self.current];
        (problem.version, problem.standing) = (Some(version), standing);
    }

    /// Goes to the next problem that has not passed, coming round to any that were skipped.
    /// Says whether there is one.
    pub(super) fn move_on(&mut self) -> bool {
        let len = self.problems.len();
        let mut onward = (1..=len).map(|step| (self.current + step) % len);
        let next = onward.find(|&index| self.problems[index].standing != Standing::Passed);
        self.current = next.unwrap_or(self.current);
        next.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn see(progress: &mut Progress, versions: [u64; 3]) -> bool {
        progress.update(versions.map(|it| (Version(it), Standing::Unchecked)).into())
    }

    fn started() -> Progress {
        let mut progress = Progress::new(["a", "b", "c"].into_iter());
        assert!(see(&mut progress, [0, 0, 0]));
        progress
    }

    #[test]
    fn follows_the_file_that_was_saved() {
        let mut progress = started();
        assert!(!see(&mut progress, [0, 0, 0]));
        assert!(see(&mut progress, [0, 0, 1]));
        assert_eq!(progress.current(), 2);
        assert!(see(&mut progress, [0, 1, 2]));
        assert_eq!(
            progress.current(),
            2,
            "c includes b, and is still being worked on"
        );
    }

    #[test]
    fn comes_back_to_what_was_skipped_and_to_what_has_changed_since_it_passed() {
        let mut progress = started();
        for expected in [1, 2, 0] {
            assert!(progress.move_on());
            assert_eq!(progress.current(), expected);
            progress.record(Version(0), Standing::Passed);
        }
        assert!(!progress.move_on());
        see(&mut progress, [0, 1, 0]);
        assert_eq!(
            (progress.current(), progress.standing()),
            (1, Standing::Unchecked)
        );
    }
}
