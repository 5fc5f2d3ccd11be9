//! Makes one operation of the two or three that turn an index into an address.
//!
//! `p[i]` widens `i`, multiplies it by an element's size and adds `p`, all of which `mad.wide` does.

use std::collections::HashMap;

use ptx::{Opcode, Operation, Part, Type};

use super::operands::{Role, visit_op};
use super::rows::RowUse;
use crate::kernel::{Compute, Guard, Input, Kernel, OpKind, Value};
use crate::registers::Slot;

/// A 64-bit value that is a 32-bit one times a constant.
#[derive(Clone, Copy)]
struct Product {
    index: Slot,
    /// The type of the index, which says how it is widened.
    ty: Type,
    /// It is positive under either type.
    factor: u32,
    /// The number of the operation that read the index, and of the one that gave the product.
    read_at: usize,
    made_at: usize,
}

struct Fuser {
    /// By slot, the constants that could be factors.
    constants: HashMap<Slot, u32>,
    /// This segment's products, by their first rows.
    products: HashMap<Slot, Product>,
    /// The number of the operation at hand, and of the last to write each row.
    now: usize,
    written_at: Vec<usize>,
}

/// The operations that this leaves unread are for `prune` to remove.
pub(super) fn fuse_addresses(kernel: &mut Kernel, rows: &mut Vec<RowUse>) {
    let inputs = &mut kernel.registers.inputs;
    let constants = inputs.iter().filter_map(|&(slot, input)| match input {
        Input::Constant(bits) => Some((slot, as_factor(bits)?)),
        _ => None,
    });
    let mut fuser = Fuser {
        constants: constants.collect(),
        products: HashMap::new(),
        now: 0,
        written_at: vec![0; rows.len()],
    };
    let mut factors = HashMap::new();
    let mut row_of = |factor: u32| {
        *factors.entry(factor).or_insert_with(|| {
            let slot = rows.len() as Slot;
            rows.extend([RowUse::Input; 2]);
            inputs.push((slot, Input::Constant(factor.into())));
            slot
        })
    };
    for segment in &mut kernel.segments {
        fuser.products.clear();
        for op in &mut segment.ops {
            fuser.now += 1;
            match &mut op.kind {
                OpKind::Compute(compute) if op.guard == Guard::ALWAYS => {
                    if let Some(fused) = fuser.fused(compute, &mut row_of) {
                        *compute = fused;
                    } else if let Some(product) = fuser.made_by(compute) {
                        fuser
                            .products
                            .insert(compute.slots.destinations[0], product);
                    }
                }
                OpKind::Access(site) => {
                    for subscript in &mut kernel.accesses[*site as usize].spelling.subscripts {
                        if let Some(product) = fuser.product(subscript.scaled) {
                            (subscript.scaled, subscript.factor) = (product.index, product.factor);
                        }
                    }
                }
                _ => {}
            }
            visit_op(op, &mut kernel.accesses, |value, role| {
                for row in value.rows().filter(|_| role == Role::Write) {
                    fuser.written_at[row as usize] = fuser.now;
                }
            });
        }
    }
}

fn as_factor(bits: u64) -> Option<u32> {
    i32::try_from(bits).ok().map(i32::cast_unsigned)
}

impl Fuser {
    /// The product that is in `slot`, if neither it nor its index has been written since.
    fn product(&self, slot: Slot) -> Option<Product> {
        let written_at = |row: Slot| self.written_at[row as usize];
        self.products.get(&slot).copied().filter(|product| {
            written_at(product.index) < product.read_at
                && Value::wide(slot)
                    .rows()
                    .all(|row| written_at(row) == product.made_at)
        })
    }

    fn made_by(&self, compute: &Compute) -> Option<Product> {
        let (
            Operation {
                opcode, ty, sat, ..
            },
            [a, b, ..],
        ) = (compute.operation, compute.slots.sources);
        let widened = |ty| Product {
            index: a,
            ty,
            factor: 1,
            read_at: self.now,
            made_at: self.now,
        };
        let constant = || self.constants.get(&b).copied();
        let (product, times) = match (opcode, ty) {
            _ if sat => return None,
            (
                Opcode::Cvt {
                    from: from @ (Type::S32 | Type::U32),
                    ..
                },
                Type::S64 | Type::U64,
            ) => (widened(from), 1),
            (Opcode::Mul(Part::Wide), Type::S32 | Type::U32) => (widened(ty), constant()?),
            (Opcode::Mul(Part::Lo), Type::S64 | Type::U64) => (self.product(a)?, constant()?),
            (Opcode::Shl, Type::B64) => (self.product(a)?, 1_u32.checked_shl(constant()?)?),
            _ => return None,
        };
        Some(Product {
            factor: as_factor(u64::from(product.factor) * u64::from(times))?,
            made_at: self.now,
            ..product
        })
    }

    /// What takes the place of `compute`, if that adds a product. `row_of` gives a constant's row.
    fn fused(&self, compute: &Compute, row_of: impl FnOnce(u32) -> Slot) -> Option<Compute> {
        let (operation, [a, b, ..]) = (compute.operation, compute.slots.sources);
        if !matches!(
            (operation.opcode, operation.ty),
            (Opcode::Add, Type::S64 | Type::U64)
        ) {
            return None;
        }
        let (base, product) = [(a, b), (b, a)]
            .into_iter()
            .find_map(|(base, other)| Some((base, self.product(other)?)))?;
        let [index, factor] = [product.index, row_of(product.factor)].map(Value::narrow);
        Compute::new(
            Operation::new(Opcode::Mad(Part::Wide), product.ty),
            &[Value::wide(compute.slots.destinations[0])],
            &[index, factor, Value::wide(base)],
        )
    }
}
