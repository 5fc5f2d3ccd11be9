//! Which lanes of a warp's registers hold junk, and how arithmetic passes it on.

use ptx::{Opcode, Type};

use crate::kernel::{Compute, Kernel, Op, OpKind, Value};
use crate::memory::states::Origin;
use crate::registers::{ALL_LANES, Class, Mask, Registers, lanes};

/// The lanes of one register that hold junk. One origin stands for them all.
#[derive(Clone, Copy, Default)]
pub(super) struct Taint {
    pub(super) lanes: Mask,
    /// The bits that are junk in any of those lanes. Only masks and shifts tell them apart.
    pub(super) bits: u32,
    pub(super) origin: Origin,
    /// Whether it may be a struct's padding, and has only been copied.
    pub(super) is_padding: bool,
}

impl Taint {
    pub(super) fn new(lanes: Mask, origin: Origin) -> Self {
        Self {
            lanes,
            bits: u32::MAX,
            origin,
            is_padding: false,
        }
    }

    pub(super) fn or(self, other: Self) -> Self {
        match (self.lanes, other.lanes) {
            (0, _) => other,
            (_, 0) => self,
            _ => Self {
                lanes: self.lanes | other.lanes,
                bits: self.bits | other.bits,
                origin: if self.is_padding {
                    other.origin
                } else {
                    self.origin
                },
                is_padding: self.is_padding && other.is_padding,
            },
        }
    }

    /// The taint of something that was worked out from it.
    pub(super) fn spread(self) -> Self {
        Self::new(self.lanes, self.origin)
    }

    pub(super) fn within(self, mask: Mask) -> Self {
        Self {
            lanes: self.lanes & mask,
            ..self
        }
    }
}

/// The taint of each of a warp's registers.
#[derive(Clone)]
pub(super) struct Taints {
    rows: Vec<Taint>,
    predicates: Vec<Taint>,
}

impl Taints {
    pub(super) fn new(kernel: &Kernel) -> Self {
        Self {
            rows: vec![Taint::default(); kernel.registers.rows],
            predicates: vec![Taint::default(); kernel.registers.predicates],
        }
    }

    pub(super) fn of(&self, value: Value) -> Taint {
        let slot = value.slot as usize;
        match value.class {
            Class::Predicate => self.predicates[slot],
            Class::Narrow => self.rows[slot],
            Class::Wide => self.rows[slot].or(self.rows[slot + 1]),
        }
    }

    /// Replaces the taint of the lanes in `mask`.
    pub(super) fn set(&mut self, value: Value, mask: Mask, taint: Taint) {
        let slot = value.slot as usize;
        let targets = match value.class {
            Class::Predicate => &mut self.predicates[slot..=slot],
            Class::Narrow => &mut self.rows[slot..=slot],
            Class::Wide => &mut self.rows[slot..=slot + 1],
        };
        for target in targets {
            *target = taint.within(mask).or(target.within(!mask));
        }
    }

    /// Passes taint through an operation that is about to run.
    pub(super) fn compute(&mut self, compute: &Compute, registers: &Registers, mask: Mask) {
        let mut sources = [Taint::default(); 4];
        sources
            .iter_mut()
            .zip(compute.sources())
            .for_each(|(taint, value)| *taint = self.of(value).within(mask));
        let mixed = sources.into_iter().fold(Taint::default(), Taint::or);
        if mixed.lanes != 0
            && (self.copy_halves(compute, mask) || self.mask_bits(compute, registers, mask))
        {
            return;
        }
        let taint = if mixed.lanes == 0 {
            mixed
        } else {
            surviving(compute, registers, sources, mixed)
        };
        compute
            .destinations()
            .for_each(|result| self.set(result, mask, taint));
    }

    /// Passes taint through `op` if it has some to pass, and else leaves its results alone.
    pub(super) fn follow(&mut self, op: &Op, registers: &Registers) {
        if let OpKind::Compute(compute) = &op.kind
            && compute.sources().any(|value| self.of(value).lanes != 0)
        {
            self.compute(compute, registers, ALL_LANES);
        }
    }

    /// If the operation masks or shifts, follows each bit, so that a word can be built by fields.
    fn mask_bits(&mut self, compute: &Compute, registers: &Registers, mask: Mask) -> bool {
        let (opcode, ty) = (compute.operation.opcode, compute.operation.ty);
        let junk_bits: fn([u32; 2], [u32; 2]) -> u32 = match (opcode, ty) {
            (_, Type::Pred) => return false,
            (Opcode::And, _) => |[a, b], [x, y]| a & (b | y) | b & x,
            (Opcode::Or, _) => |[a, b], [x, y]| a & (b | !y) | b & !x,
            (Opcode::Shl, Type::B32) => |[a, b], [_, by]| {
                if b == 0 {
                    a.unbounded_shl(by)
                } else {
                    u32::MAX
                }
            },
            (Opcode::Shr, Type::B32 | Type::U32) => |[a, b], [_, by]| {
                if b == 0 {
                    a.unbounded_shr(by)
                } else {
                    u32::MAX
                }
            },
            _ => return false,
        };
        for half in 0..ty.size().div_ceil(4) {
            let rows = [0, 1].map(|source| (compute.slots.sources[source] + half) as usize);
            let taints = rows.map(|row| self.rows[row].within(mask));
            let mixed = taints[0].or(taints[1]);
            let mut result = Taint {
                bits: 0,
                ..Taint::new(0, mixed.origin)
            };
            for lane in lanes(mixed.lanes) {
                let junk = taints.map(|taint| taint.bits * (taint.lanes >> lane & 1));
                let bits = junk_bits(junk, rows.map(|row| registers.rows[row][lane]));
                result.bits |= bits;
                result.lanes |= Mask::from(bits != 0) << lane;
            }
            self.set(
                Value::narrow(compute.slots.destinations[0] + half),
                mask,
                result,
            );
        }
        true
    }

    /// If the operation only moves the two halves of a 64-bit value, keeps their taints apart.
    fn copy_halves(&mut self, compute: &Compute, mask: Mask) -> bool {
        let moves = matches!(
            compute.operation.opcode,
            Opcode::Mov | Opcode::Pack(2) | Opcode::Unpack(2)
        );
        if !moves || compute.operation.ty.size() != 8 {
            return false;
        }
        let [first, second, ..] = compute.slots.sources;
        let high = if compute.operation.opcode == Opcode::Pack(2) {
            second
        } else {
            first + 1
        };
        let taints = [first, high].map(|row| self.rows[row as usize]);
        for (row, taint) in compute.destinations().flat_map(Value::rows).zip(taints) {
            self.set(Value::narrow(row), mask, taint);
        }
        true
    }
}

/// The taint of a result, leaving out the lanes where the junk makes no difference to it.
fn surviving(
    compute: &Compute,
    registers: &Registers,
    [a, b, c, _]: [Taint; 4],
    mixed: Taint,
) -> Taint {
    let slots = compute.slots.sources.map(|slot| slot as usize);
    let holds = |source: usize| registers.predicates[slots[source]];
    let is_zero = |source: usize| {
        let rows =
            &registers.rows[slots[source]..][..compute.operation.ty.size().div_ceil(4) as usize];
        lanes(mixed.lanes)
            .filter(|&lane| rows.iter().all(|row| row[lane] == 0))
            .fold(0, |mask, lane| mask | 1 << lane)
    };
    // Where one operand is a real value that settles the result, the other does not matter.
    let unless = |a_settles: Mask, b_settles: Mask| {
        a.or(b)
            .within(!(a_settles & !a.lanes | b_settles & !b.lanes))
    };
    match (compute.operation.opcode, compute.operation.ty) {
        (Opcode::Unpack(_), _) => Taint {
            bits: u32::MAX,
            ..mixed
        },
        (Opcode::Mov, _) => mixed,
        (Opcode::Selp, _) => a.within(holds(2)).or(b.within(!holds(2))).or(c.spread()),
        (Opcode::And, Type::Pred) => unless(!holds(0), !holds(1)),
        (Opcode::Or, Type::Pred) => unless(holds(0), holds(1)),
        (Opcode::Mul(_) | Opcode::Mad(_), ty) if !ty.is_float() => {
            unless(is_zero(0), is_zero(1)).or(c).spread()
        }
        // These join bytes, of which some are often a struct's padding.
        (Opcode::Bfi | Opcode::Pack(_), _) => a.within(b.lanes),
        _ => mixed.spread(),
    }
}
