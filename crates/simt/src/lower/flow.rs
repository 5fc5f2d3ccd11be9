//! Which values each value is made from, through registers and the words of local memory.
//!
//! Compilers write nearly every register in only one place, so the order of the code is ignored.

use std::collections::HashSet;
use std::ops::RangeBounds;

use ptx::AtomicOp;

use super::operands::{Role, visit_end, visit_op};
use crate::kernel::{End, Kernel, MemoryOp, OpKind, SegmentId, Value};
use crate::registers::{Class, Slot};

/// A row, a predicate or a word of local memory. A row's number is its slot.
pub(super) type Node = u32;

/// What a value finally does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// It chooses a path.
    Decides,
    /// It is the operand of an atomic minimum or maximum.
    Bounds,
    /// It is stored, or is an address, or leaves the kernel in some other way.
    Lasts,
    /// It is stored in a local array, from which it may or may not be read again.
    Waits,
}

pub(super) struct Flow {
    first_predicate: Node,
    first_local: Node,
    /// For each node, those that it is made from, and in which segment.
    sources: Vec<Vec<(Node, SegmentId)>>,
    /// For each segment, the values that have an effect there.
    effects: Vec<Vec<(Node, Effect)>>,
}

/// Stands for the prologue, which is in no segment.
const PROLOGUE: SegmentId = SegmentId::MAX;

impl Flow {
    /// `rows` is how many the kernel has, before they are packed.
    pub(super) fn of(kernel: &mut Kernel, rows: usize) -> Self {
        let first_local = (rows + kernel.registers.predicates) as Node;
        let mut flow = Self {
            first_predicate: rows as Node,
            first_local,
            sources: vec![Vec::new(); (first_local + kernel.local_bytes / 4) as usize],
            effects: vec![Vec::new(); kernel.segments.len()],
        };
        let lists = (0..).zip(kernel.segments.iter_mut().map(|segment| &mut segment.ops));
        for (id, ops) in lists.chain([(PROLOGUE, &mut kernel.prologue)]) {
            for op in ops {
                if let OpKind::Access(site) = op.kind {
                    flow.add_access(id, &kernel.accesses[site as usize]);
                    continue;
                }
                let effect = matches!(op.kind, OpKind::Task(_)).then_some(Effect::Lasts);
                let mut read = Vec::new();
                visit_op(op, &mut kernel.accesses, |value, role| {
                    flow.add(id, *value, role, effect, &mut read)
                });
            }
        }
        for (id, segment) in (0..).zip(&mut kernel.segments) {
            let effect = match segment.end {
                End::Branch(_) | End::Switch(_) => Some(Effect::Decides),
                End::Call(_) | End::Extern(_) => Some(Effect::Lasts),
                _ => None,
            };
            let mut read = Vec::new();
            visit_end(&mut segment.end, |value, role| {
                flow.add(id, *value, role, effect, &mut read)
            });
        }
        flow
    }

    /// Adds one operand of an operation. `read` gathers those that its results are made from.
    fn add(
        &mut self,
        id: SegmentId,
        value: Value,
        role: Role,
        effect: Option<Effect>,
        read: &mut Vec<Node>,
    ) {
        let predicate =
            (value.class == Class::Predicate).then_some(self.first_predicate + value.slot);
        for node in value.rows().chain(predicate) {
            match (role, effect) {
                (Role::Read, Some(effect)) => self.effects[id as usize].push((node, effect)),
                (Role::Read, None) => read.push(node),
                (Role::Write, _) => {
                    self.sources[node as usize].extend(read.iter().map(|&it| (it, id)))
                }
            }
        }
    }

    fn add_access(&mut self, id: SegmentId, op: &MemoryOp) {
        if let Some(word) = op.local_word {
            let words = self.first_local + word..;
            let loaded = op.results.iter().copied().zip(words.clone());
            for (to, from) in loaded.chain(words.zip(op.values.iter().copied())) {
                self.sources[to as usize].push((from, id));
            }
            return;
        }
        if let Some(word) = op.within_local_word {
            for &to in &op.results {
                self.sources[to as usize].push((self.first_local + word, id));
            }
        }
        let effect = match op.atomic() {
            Some(AtomicOp::Min | AtomicOp::Max) => Effect::Bounds,
            _ if op.spelling.is_local => Effect::Waits,
            _ => Effect::Lasts,
        };
        let effects = &mut self.effects[id as usize];
        effects.extend(op.address.map(|row| (row, Effect::Lasts)));
        effects.extend(op.values.iter().map(|&row| (row, effect)));
    }

    /// The values that have a `wanted` effect in some segments.
    pub(super) fn having(
        &self,
        wanted: &[Effect],
        segments: impl IntoIterator<Item = SegmentId>,
    ) -> Vec<Node> {
        let effects = segments
            .into_iter()
            .flat_map(|id| &self.effects[id as usize]);
        effects
            .filter(|(_, effect)| wanted.contains(effect))
            .map(|&(node, _)| node)
            .collect()
    }

    /// `nodes`, and all that the code of `segments` makes them from.
    pub(super) fn behind(
        &self,
        mut nodes: Vec<Node>,
        segments: impl RangeBounds<SegmentId>,
    ) -> HashSet<Node> {
        let mut found = HashSet::new();
        while let Some(node) = nodes.pop() {
            if found.insert(node) {
                let sources = self.sources[node as usize].iter();
                nodes.extend(
                    sources
                        .filter(|(_, id)| segments.contains(id))
                        .map(|&(source, _)| source),
                );
            }
        }
        found
    }

    /// `nodes`, and all that is made from them. `more` are further pairs of a source and its product.
    pub(super) fn ahead(
        &self,
        mut nodes: Vec<Node>,
        more: impl Iterator<Item = (Node, Node)>,
    ) -> HashSet<Node> {
        let all = (0..).zip(&self.sources);
        let pairs = all.flat_map(|(node, sources)| sources.iter().map(move |it| (it.0, node)));
        let mut products = vec![Vec::new(); self.sources.len()];
        for (source, product) in pairs.chain(more) {
            products[source as usize].push(product);
        }
        let mut found = HashSet::new();
        while let Some(node) = nodes.pop() {
            if found.insert(node) {
                nodes.extend(&products[node as usize]);
            }
        }
        found
    }

    /// Whether `rows` may differ from one time round a loop to the next: they are made from
    /// something that is set both inside it and outside.
    pub(super) fn varies(&self, rows: &[Slot], body: impl RangeBounds<SegmentId> + Clone) -> bool {
        self.behind(rows.to_vec(), body.clone())
            .into_iter()
            .any(|node| {
                let mut inside = self.sources[node as usize]
                    .iter()
                    .map(|(_, id)| body.contains(id));
                inside.clone().any(|is_inside| is_inside) && inside.any(|is_inside| !is_inside)
            })
    }
}
