//! A launch's counters, by where in the source they arose.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Counters;

/// The counters of one launch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaunchProfile {
    /// The kernel's name in the source.
    pub kernel: String,
    /// The sum over all lines.
    pub total: Counters,
    /// Each line that ran, by file and then by number, once for each of its callers and loops.
    pub lines: Vec<LineCounters>,
}

/// The counters of one source line, as one caller ran it in one loop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineCounters {
    /// The source file.
    pub file: String,
    /// The line, from 1, or 0 for code with no line information.
    pub line: u32,
    /// If it is in another file than the kernel, such as a helper's header: the call's file and line.
    pub caller: Option<(String, u32)>,
    /// Stands for the innermost loop around it in the compiled code, if there is one.
    pub in_loop: Option<u32>,
    /// What ran on it.
    pub counters: Counters,
}

impl LineCounters {
    /// Its file and its number.
    pub fn own_line(&self) -> (&str, u32) {
        (&self.file, self.line)
    }

    /// The line of the kernel's file that answers for it: its caller, or else itself.
    pub fn charged_line(&self) -> (&str, u32) {
        match &self.caller {
            Some((file, line)) => (file, *line),
            None => self.own_line(),
        }
    }

    fn key(&self) -> impl Ord {
        (self.own_line(), &self.caller, self.in_loop)
    }
}

impl LaunchProfile {
    /// Sums the lines that have the same key, leaving out those that have none.
    pub fn sum_by<'a, K: Ord>(
        &'a self,
        key: impl Fn(&'a LineCounters) -> Option<K>,
    ) -> BTreeMap<K, Counters> {
        let mut sums = BTreeMap::new();
        for line in &self.lines {
            if let Some(key) = key(line) {
                *sums.entry(key).or_default() += line.counters;
            }
        }
        sums
    }

    /// Takes in the counters of another launch.
    pub fn absorb(&mut self, other: Self) {
        self.total += other.total;
        for line in other.lines {
            match self.lines.binary_search_by(|it| it.key().cmp(&line.key())) {
                Ok(index) => self.lines[index].counters += line.counters,
                Err(index) => self.lines.insert(index, line),
            }
        }
    }
}
