//! Folds the repeats of one fault into one finding.

use std::collections::BTreeMap;

use diagnostic::{Kind, Severity};

use super::Finding;

/// What makes two findings the same: their kind, their lines and what they are about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Likeness<P> {
    pub(crate) severity: Severity,
    pub(crate) kind: Kind,
    /// The lower comes first, so that a race is the same whichever access is met first.
    places: [P; 2],
    /// Tells apart faults on one line, such as overruns of two arrays.
    subject: u64,
}

impl<P: Ord> Likeness<P> {
    pub(crate) fn new(kind: Kind, mut places: [P; 2], subject: u64) -> Self {
        places.sort();
        Self {
            severity: Severity::Error,
            kind,
            places,
            subject,
        }
    }

    pub(crate) fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }
}

/// Findings, folded. `P` names a place: by number within a launch, and in full across launches.
pub(crate) struct Findings<P> {
    /// Each with its rank: of two alike, the lower is the one told.
    folded: BTreeMap<Likeness<P>, (u64, Finding)>,
}

impl<P> Default for Findings<P> {
    fn default() -> Self {
        Self {
            folded: BTreeMap::new(),
        }
    }
}

impl<P: Ord> Findings<P> {
    pub(crate) fn is_empty(&self) -> bool {
        self.folded.is_empty()
    }

    /// Counts `count` occurrences. `describe` runs only if they are the ones to be told.
    pub(crate) fn add(
        &mut self,
        likeness: Likeness<P>,
        rank: u64,
        count: u64,
        describe: impl FnOnce() -> Finding,
    ) {
        let known = self.folded.get_mut(&likeness);
        let repeats = known.as_ref().map_or(0, |(_, told)| told.repeats + 1) + count - 1;
        match known {
            Some((first, told)) if *first <= rank => told.repeats = repeats,
            _ => {
                let finding = Finding {
                    severity: likeness.severity,
                    repeats,
                    ..describe()
                };
                self.folded.insert(likeness, (rank, finding));
            }
        }
    }

    /// Says which launch they all come from.
    pub(crate) fn set_launch(&mut self, launch: u64) {
        self.folded
            .values_mut()
            .for_each(|(_, it)| it.launch = launch);
    }

    /// Folds in `other`, adding `rank` to its ranks.
    pub(crate) fn absorb<Q>(&mut self, other: Findings<Q>, rank: u64, place: impl Fn(Q) -> P) {
        for (old, (other_rank, finding)) in other.folded {
            let likeness = Likeness::new(old.kind, old.places.map(&place), old.subject)
                .with_severity(old.severity);
            self.add(likeness, rank + other_rank, finding.repeats + 1, || finding);
        }
    }

    /// Removes a finding that is `wanted`, given its rank, if there is one.
    pub(crate) fn take(&mut self, wanted: impl Fn(u64, &Finding) -> bool) -> Option<Finding>
    where
        P: Clone,
    {
        let found = self
            .folded
            .iter()
            .find(|(_, (rank, finding))| wanted(*rank, finding));
        let likeness = found?.0.clone();
        self.folded.remove(&likeness).map(|(_, finding)| finding)
    }

    /// Errors first, then in the order of their ranks.
    pub(crate) fn into_sorted(self) -> Vec<Finding> {
        let mut ranked: Vec<_> = self.folded.into_values().collect();
        ranked.sort_by_key(|(rank, finding)| (finding.severity, *rank));
        ranked.into_iter().map(|(_, finding)| finding).collect()
    }
}
