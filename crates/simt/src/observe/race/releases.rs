//! What a thread knows of others' accesses, from the releases that have reached it.
//!
//! A vector clock over a whole grid would be far too large to copy at each flag. Instead each
//! release is a node in a graph, which points to the nodes that its thread knew of. Knowing a node
//! is knowing all that can be reached from it, and that is only searched when a race is suspected.

use std::collections::{BinaryHeap, HashMap, HashSet};

use super::shadow::Stamp;
use crate::registers::Mask;
use crate::shape::WarpId;

/// A node, or nothing. Later nodes have higher numbers.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Knowledge(u32);

const NOTHING: Knowledge = Knowledge(0);

/// The accesses that some lanes vouch for at a fence: their own, and those they have waited for.
#[derive(Clone, Copy)]
pub(super) struct Release {
    pub(super) warp: WarpId,
    pub(super) mask: Mask,
    /// The times before which it covers the lanes, their warp and their block.
    pub(super) times: [u32; 3],
}

impl Release {
    fn covers(&self, access: Stamp) -> bool {
        let [lanes, warp, block] = self.times.map(|time| access.time < time);
        block
            || access.warp() == self.warp.index
                && (warp || lanes && self.mask >> access.lane() & 1 != 0)
    }
}

struct Node {
    release: Option<Release>,
    parents: [Knowledge; 2],
}

/// Knowledge that holds within a block, and the part of it that holds between blocks too.
#[derive(Clone, Copy, Default)]
pub(super) struct Scoped {
    pub(super) block: Knowledge,
    pub(super) grid: Knowledge,
}

/// What one warp knows. The last two are what it would know if no fence were missing.
#[derive(Clone, Copy, Default)]
pub(super) struct Learned {
    /// What is ordered before its next access.
    pub(super) acquired: Knowledge,
    /// What the flags that it has read will give it at its next fence.
    pub(super) pending: Scoped,
    /// What its fences have made ready for the next flag that it writes.
    pub(super) fenced: Scoped,
    pub(super) seen: Knowledge,
    pub(super) offered: Knowledge,
}

#[derive(Default)]
pub(super) struct Releases {
    nodes: Vec<Node>,
    /// Each block's first release. Nothing older can cover one of its accesses.
    firsts: HashMap<u32, Knowledge>,

    search: Search,
    /// For an access, the last knowledge found to cover it for other blocks. That cuts short the
    /// searches of a long chain of blocks that all read what the first one wrote.
    witnesses: HashMap<Stamp, Knowledge>,
}

/// A search from one node, newest first. The next question usually carries on from the same one.
#[derive(Default)]
struct Search {
    root: Knowledge,
    frontier: BinaryHeap<Knowledge>,
    seen: HashSet<Knowledge>,
    /// The releases met so far, by block.
    found: HashMap<u32, Vec<Release>>,
}

impl Releases {
    pub(super) fn release(&mut self, release: Release, parents: [Knowledge; 2]) -> Knowledge {
        let node = self.push(Some(release), parents);
        self.firsts.entry(release.warp.block).or_insert(node);
        node
    }

    /// Knowledge of both.
    fn join(&mut self, a: Knowledge, b: Knowledge) -> Knowledge {
        let (newer, older) = (a.max(b), a.min(b));
        if older == NOTHING
            || older == newer
            || self.nodes[newer.0 as usize - 1].parents.contains(&older)
        {
            return newer;
        }
        self.push(None, [newer, older])
    }

    /// Adds `more` to what is `known`.
    pub(super) fn learn(&mut self, known: &mut Knowledge, more: Knowledge) {
        *known = self.join(*known, more);
    }

    fn push(&mut self, release: Option<Release>, parents: [Knowledge; 2]) -> Knowledge {
        self.nodes.push(Node { release, parents });
        Knowledge(self.nodes.len() as u32)
    }

    /// Whether a thread of `block` that has `knowledge` knows of the `earlier` access.
    pub(super) fn orders(&mut self, earlier: Stamp, block: u32, knowledge: Knowledge) -> bool {
        let is_ordered = self.search(earlier, block, knowledge);
        if is_ordered && earlier.thread(block).block != block {
            self.witnesses.insert(earlier, knowledge);
        }
        is_ordered
    }

    fn search(&mut self, earlier: Stamp, block: u32, knowledge: Knowledge) -> bool {
        let (owner, witness) = (
            earlier.thread(block).block,
            self.witnesses.get(&earlier).copied(),
        );
        let Some(&first) = self.firsts.get(&owner).filter(|&&first| first <= knowledge) else {
            return false;
        };
        if self.search.root != knowledge {
            self.search = Search {
                root: knowledge,
                frontier: [knowledge].into(),
                ..Search::default()
            };
        }
        let Search {
            frontier,
            seen,
            found,
            ..
        } = &mut self.search;
        if witness.is_some_and(|witness| witness == knowledge || seen.contains(&witness)) {
            return true;
        }
        let suffices = |release: &Release| release.warp.block == owner && release.covers(earlier);
        if found
            .get(&owner)
            .is_some_and(|releases| releases.iter().any(suffices))
        {
            return true;
        }
        while let Some(&next) = frontier.peek().filter(|&&next| next >= first) {
            if Some(next) == witness {
                return true;
            }
            frontier.pop();
            let node = &self.nodes[next.0 as usize - 1];
            frontier.extend(
                node.parents
                    .into_iter()
                    .filter(|&parent| seen.insert(parent)),
            );
            if let Some(release) = node.release {
                found.entry(release.warp.block).or_default().push(release);
                if suffices(&release) {
                    return true;
                }
            }
        }
        false
    }
}
