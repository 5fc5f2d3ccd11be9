//! What a segment of PTX costs once it has been assembled, worked out before it runs.

use ptx::{Grouping, Type};

use super::super::demand::{Count, Work};
use super::super::{CardProfile, Cost, Instructions};
use super::pipe::{Pipe, is_folded, pipe_of};
use crate::kernel::{
    CollectiveKind, Compute, End, Guard, Kernel, MemoryOp, Op, OpKind, Purpose, RegisterLayout,
    Site, Task, TaskKind, Value,
};
use crate::registers::{Class, LANES, Slot};
use crate::tensor::Product;

/// An SM has four schedulers, and a warp can use only one of them.
const SCHEDULERS: f64 = 4.0;
/// An integer division is up to this many instructions, by the CUDA C++ Programming Guide. Its
/// measured time is more than that, as it waits for two conversions and a reciprocal.
const INTEGER_DIVIDE_SLOTS: f64 = 20.0;

/// Registers are numbered: one that is always ready, one that nothing reads, then the predicates
/// and then the rows.
type Register = u32;
const READY: Register = 0;
const UNREAD: Register = 1;
const FIRST_PREDICATE: Register = 2;

pub(super) fn register_count(layout: &RegisterLayout) -> usize {
    FIRST_PREDICATE as usize + layout.predicates + layout.rows
}

/// One segment's costs.
pub(super) struct Recipe {
    busy: Busy,
    /// How long its warp's own scheduler needs for it.
    pub(super) issue_ns: f64,
    /// How long its branch or barrier then takes.
    pub(super) end_ns: f64,
    pub(super) steps: Vec<Step>,
}

/// An instruction, as far as waiting goes.
pub(super) struct Step {
    pub(super) sources: [Register; 3],
    pub(super) results: [Register; 2],
    pub(super) latency: Latency,
}

#[derive(Clone, Copy)]
pub(super) enum Latency {
    Fixed(f64),
    /// That depends on where the access finds its data.
    OfAccess(Site),
}

impl Recipe {
    pub(super) fn new(card: &CardProfile, kernel: &Kernel, ops: &[Op], end: &End) -> Self {
        let mut writer = Writer {
            costs: &card.instructions,
            kernel,
            steps: Vec::new(),
            busy: Busy::default(),
        };
        for (index, op) in ops.iter().enumerate() {
            match &op.kind {
                OpKind::Compute(compute) => {
                    writer.compute(compute, is_folded(compute, &ops[index + 1..]))
                }
                OpKind::Access(site) => writer.access(*site, kernel.access(*site)),
                OpKind::Task(task) => writer.task(task),
                OpKind::Undefined(_) | OpKind::Assigned(..) => {}
                OpKind::Fence(_) | OpKind::ActiveMask(_) | OpKind::Clock(_) => {
                    writer.busy.slots += 1.0
                }
            }
        }
        let end_ns = writer.end(end);
        Self {
            issue_ns: writer.busy.alone_ns(card),
            busy: writer.busy,
            end_ns,
            steps: writer.steps,
        }
    }

    /// The instructions that it is assembled to.
    pub(super) fn slots(&self) -> f64 {
        self.busy.slots
    }

    /// Adds what `runs` runs of it take of each part of an SM.
    pub(super) fn charge(&self, card: &CardProfile, runs: f64, work: &mut Work) {
        let busy = &self.busy;
        work[Count::IssueNs] += runs * busy.slots * card.instructions.float.busy_ns;
        work[Count::LogicNs] += runs * busy.logic_ns;
        work[Count::SpecialNs] += runs * busy.special_ns;
        work[Count::DoubleNs] += runs * busy.double_ns;
        work[Count::TensorNs] += runs * busy.tensor_ns;
        work[Count::SharedNs] += runs * busy.shared_ns;
        work[Count::BarrierNs] += runs * busy.barrier_ns;
    }

    /// Drops the branch that it ends in. The wait for the condition stays, as a guard needs that too.
    pub(super) fn drop_branch(&mut self, card: &CardProfile) {
        self.busy.slots -= branch_slots(&card.instructions);
    }

    /// Takes over the issuing of `other`'s instructions. Its results still come only when it runs.
    pub(super) fn absorb(&mut self, card: &CardProfile, other: &mut Self) {
        let (ours, theirs) = (&mut self.busy, std::mem::take(&mut other.busy));
        ours.slots += theirs.slots;
        ours.logic_ns += theirs.logic_ns;
        ours.special_ns += theirs.special_ns;
        ours.double_ns += theirs.double_ns;
        ours.tensor_ns += theirs.tensor_ns;
        ours.shared_ns += theirs.shared_ns;
        (self.issue_ns, other.issue_ns) = (ours.alone_ns(card), 0.0);
    }
}

/// What one run of a segment takes of each part of an SM.
#[derive(Default)]
struct Busy {
    slots: f64,
    logic_ns: f64,
    special_ns: f64,
    double_ns: f64,
    tensor_ns: f64,
    shared_ns: f64,
    barrier_ns: f64,
}

impl Busy {
    fn alone_ns(&self, card: &CardProfile) -> f64 {
        let issue_ns = self.slots * card.instructions.float.busy_ns;
        let pipes = [
            self.logic_ns,
            self.special_ns,
            self.double_ns,
            self.tensor_ns,
        ];
        SCHEDULERS * pipes.into_iter().fold(issue_ns, f64::max)
    }
}

struct Writer<'a> {
    costs: &'a Instructions,
    kernel: &'a Kernel,
    steps: Vec<Step>,
    busy: Busy,
}

impl Writer<'_> {
    fn compute(&mut self, compute: &Compute, is_folded: bool) {
        let (costs, busy) = (self.costs, &mut self.busy);
        let in_slots = |cost: Cost| cost.busy_ns / costs.float.busy_ns;
        let halves = f64::from(compute.operation.ty.size().div_ceil(4));
        let (slots, latency_ns) = match if is_folded {
            Pipe::None
        } else {
            pipe_of(compute.operation)
        } {
            Pipe::None => (0.0, 0.0),
            Pipe::Common => (1.0, costs.float.latency_ns),
            Pipe::Logic => {
                busy.logic_ns += halves * costs.logic.busy_ns;
                (halves, costs.logic.latency_ns)
            }
            Pipe::Special => {
                busy.special_ns += costs.special.busy_ns;
                (1.0, costs.special.latency_ns)
            }
            Pipe::Double => {
                busy.double_ns += costs.double.busy_ns;
                (1.0, costs.double.latency_ns)
            }
            Pipe::Divide => (
                halves * in_slots(costs.divide),
                halves * costs.divide.latency_ns,
            ),
            Pipe::IntegerDivide => {
                busy.special_ns += halves * costs.integer_divide.busy_ns;
                (
                    halves * INTEGER_DIVIDE_SLOTS,
                    halves * costs.integer_divide.latency_ns,
                )
            }
        };
        busy.slots += slots;
        let register = |value| self.register(value);
        let (sources, results): (Vec<_>, Vec<_>) = (
            compute.sources().map(register).collect(),
            compute.destinations().map(register).collect(),
        );
        self.step(&sources, &results, Latency::Fixed(latency_ns));
    }

    /// An access takes its first pass even if no lane makes it. The meter adds any others.
    fn access(&mut self, site: Site, op: &MemoryOp) {
        self.busy.slots += 1.0;
        self.busy.shared_ns += self.costs.shared.busy_ns;
        let rows = |rows: &[Slot]| rows.iter().map(|&row| self.row(row)).collect::<Vec<_>>();
        let sources = [rows(&op.address[..1]), rows(&op.values)].concat();
        self.step(&sources, &rows(&op.results), Latency::OfAccess(site));
    }

    fn task(&mut self, task: &Task) {
        let rows = |rows: &[Slot]| rows.iter().map(|&row| self.row(row)).collect::<Vec<_>>();
        let (sources, results) = (rows(&task.sources), rows(&task.results));
        // A copy's data counts as one register, for a wait to depend on.
        let copies = self
            .kernel
            .accesses
            .iter()
            .find(|op| op.purpose == Purpose::Copy && !op.writes());
        let copied = copies.map_or(Vec::new(), |load| rows(&load.results[..1]));
        match &task.kind {
            // The card's own loads and stores do this on the way.
            TaskKind::Rearrange(_) => return self.step(&sources, &results, Latency::Fixed(0.0)),
            TaskKind::Multiply(product) => {
                let cost = self.multiply(product);
                self.step(
                    &product.first_rows().map(|first| sources[first]),
                    &results,
                    Latency::Fixed(cost.latency_ns),
                );
            }
            TaskKind::Copy | TaskKind::BulkCopy => {
                self.busy.shared_ns += self.costs.shared.busy_ns;
                self.step(&sources, &copied, Latency::OfAccess(task.sites[1]));
            }
            TaskKind::Group(Grouping {
                leaves: Some(0), ..
            }) => self.step(&copied, &[], Latency::Fixed(0.0)),
            // A wait that leaves later groups in flight is taken to find its own already there.
            TaskKind::Group(_) => {}
            TaskKind::ProxyFence => return,
            TaskKind::Sample { .. } => {
                self.busy.shared_ns += self.costs.shared.busy_ns;
                for &site in &task.sites {
                    self.step(
                        &[&sources[2..], &results[..1]].concat(),
                        &results,
                        Latency::OfAccess(site),
                    );
                }
            }
        }
        self.busy.slots += 1.0;
    }

    /// The tensor cores take bytes of factors at a steady rate, whatever their type.
    fn multiply(&mut self, product: &Product) -> Cost {
        /// The measured product's multiplications, times the bytes of a factor.
        const MEASURED: f64 = (16 * 8 * 16 * 2) as f64;
        let cost = self.costs.tensor_or_typical();
        let multiplications = product.multiplications() as f64;
        self.busy.tensor_ns += match product.ty() {
            Type::F64 => multiplications / LANES as f64 * self.costs.double.busy_ns / 2.0,
            ty => multiplications * f64::from(ty.size()) / MEASURED * cost.busy_ns,
        };
        cost
    }

    /// Adds the instruction that ends the segment, and gives the time until the next can start.
    fn end(&mut self, end: &End) -> f64 {
        let costs = self.costs;
        match end {
            End::Jump | End::Exit | End::Trap | End::Unsupported(_) | End::Repeat { .. } => {
                return 0.0;
            }
            End::Branch(guard) => self.step(&[predicate(*guard)], &[], Latency::Fixed(0.0)),
            End::Switch(row) | End::Call(row) => {
                self.step(&[self.row(*row)], &[], Latency::Fixed(0.0))
            }
            End::Return(_) | End::Extern(_) => {}
            End::Barrier(_) => {
                self.busy.slots += 1.0;
                self.busy.barrier_ns += costs.barrier.busy_ns;
                return costs.barrier.latency_ns;
            }
            End::Collective(collective) => {
                let is_shuffle = matches!(collective.kind, CollectiveKind::Shuffle(_));
                let cost = if is_shuffle {
                    costs.shuffle
                } else {
                    costs.logic
                };
                *(if is_shuffle {
                    &mut self.busy.shared_ns
                } else {
                    &mut self.busy.logic_ns
                }) += cost.busy_ns;
                self.busy.slots += 1.0;
                let sources = collective.sources.iter().take(2).map(|&row| self.row(row));
                let sources: Vec<_> = sources.chain([predicate(collective.vote)]).collect();
                let results = [
                    collective.result.map(|row| self.row(row)),
                    collective.verdict.map(|slot| FIRST_PREDICATE + slot),
                ];
                self.step(
                    &sources,
                    &results.map(|result| result.unwrap_or(UNREAD)),
                    Latency::Fixed(cost.latency_ns),
                );
                return 0.0;
            }
        }
        self.busy.slots += branch_slots(costs);
        // The measured loop also had to count and to compare.
        (costs.branch.latency_ns - 2.0 * costs.float.latency_ns).max(0.0)
    }

    /// Adds a step. One with more than two results, which is a wide load, is added for each pair.
    fn step(&mut self, sources: &[Register], results: &[Register], latency: Latency) {
        fn padded<const N: usize>(registers: &[Register], filler: Register) -> [Register; N] {
            std::array::from_fn(|index| registers.get(index).copied().unwrap_or(filler))
        }
        let pairs = results
            .chunks(2)
            .chain(results.is_empty().then_some(&[][..]));
        self.steps.extend(pairs.map(|pair| Step {
            sources: padded(sources, READY),
            results: padded(pair, UNREAD),
            latency,
        }));
    }

    /// A 64-bit value goes by its lower row.
    fn register(&self, value: Value) -> Register {
        match value.class {
            Class::Predicate => FIRST_PREDICATE + value.slot,
            Class::Narrow | Class::Wide => self.row(value.slot),
        }
    }

    fn row(&self, row: Slot) -> Register {
        FIRST_PREDICATE + self.kernel.registers.predicates as Register + row
    }
}

/// The measured loop's slots, less those for counting and comparing.
fn branch_slots(costs: &Instructions) -> f64 {
    (costs.branch.busy_ns / costs.float.busy_ns - 2.0).max(1.0)
}

fn predicate(guard: Guard) -> Register {
    FIRST_PREDICATE + guard.predicate
}
