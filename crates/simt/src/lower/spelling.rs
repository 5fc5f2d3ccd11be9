//! Reads subscripts back out of unoptimised code, where `tile[y][x]` is the array's address, plus
//! `y` times a row's size, plus `x` times an element's.
//!
//! It does not follow a pointer through a variable or a call: there it may be meant to cross rows.

use std::collections::HashMap;

use ptx::{Address, Compute, LocationId, Module, Opcode, Operand, Reg, Shape, Space, VariableId};

use crate::kernel::{Spelling, Subscript, Value};

/// What is known of one function's registers, as far as it has been lowered.
#[derive(Default)]
pub(super) struct Pointers<'a> {
    pointers: HashMap<Reg, Pointer<'a>>,
    /// The registers that hold an index times a constant, with that constant.
    strides: HashMap<Reg, u64>,
    /// The registers that hold another plus a constant.
    displaced: HashMap<Reg, (Reg, i64)>,
    /// The first of the last run of loads that one statement made through one pointer.
    first_load: Option<(Option<LocationId>, Reg, i64)>,
}

/// A pointer into a named variable.
#[derive(Clone, Default)]
struct Pointer<'a> {
    /// What it points to: a shape, and how many subscripts that has had.
    object: Option<(&'a Shape, usize)>,
    /// The constant bytes into that.
    offset: i64,
    /// Whether that is only a part of the variable.
    is_part: bool,
    is_local: bool,
    subscripts: Vec<Subscript>,
    dynamic_array: Option<VariableId>,
}

impl<'a> Pointers<'a> {
    /// Notes that `result` points to a local variable.
    pub(super) fn point_to(&mut self, result: Reg, shape: &'a Shape) {
        let object = Some((shape, 0));
        self.pointers.insert(
            result,
            Pointer {
                object,
                is_local: true,
                ..Pointer::default()
            },
        );
    }

    /// Notes that `result` is `source` in another address space.
    pub(super) fn convert(&mut self, module: &'a Module, result: Reg, source: Operand) {
        self.pointers
            .extend(self.get(module, source).map(|pointer| (result, pointer)));
    }

    /// `register` gives the rows of one of the function's registers.
    pub(super) fn compute(
        &mut self,
        module: &'a Module,
        compute: &Compute,
        register: impl Fn(Reg) -> Value,
    ) {
        let result = compute.dst[0];
        match (compute.operation.opcode, &compute.src[..]) {
            (Opcode::Mov, &[source @ Operand::Variable(_)]) => self.convert(module, result, source),
            (Opcode::Shl, &[_, Operand::Immediate(bits @ ..32)]) => {
                _ = self.strides.insert(result, 1 << bits)
            }
            (Opcode::Mul(_), &[_, Operand::Immediate(stride)]) => {
                _ = self.strides.insert(result, stride)
            }
            (Opcode::Add, &[Operand::Reg(base), Operand::Immediate(bytes)])
                if compute.operation.ty.size() == 8 =>
            {
                self.displaced
                    .insert(result, self.displacement(base, bytes as i64));
                let moved = self
                    .pointers
                    .get(&base)
                    .map(|pointer| pointer.clone().moved(bytes as i64));
                self.pointers.extend(moved.map(|pointer| (result, pointer)));
            }
            (Opcode::Add, &[Operand::Reg(base), Operand::Reg(index)])
                if self.pointers.contains_key(&base) =>
            {
                let stride = self.strides.get(&index).copied().unwrap_or(1);
                let indexed = self.pointers[&base]
                    .clone()
                    .indexed(register(index), stride);
                self.pointers.insert(result, indexed);
            }
            _ => {}
        }
    }

    /// How an access at `address` is spelt. `names` are those of the dynamic shared arrays.
    pub(super) fn spelling(
        &self,
        module: &'a Module,
        address: Address,
        names: &[String],
    ) -> Spelling {
        let pointer = self
            .get(module, address.base)
            .unwrap_or_default()
            .moved(address.offset);
        let name = pointer
            .dynamic_array
            .map(|id| module.variable(id).source_name());
        Spelling {
            is_local: pointer.is_local,
            subscripts: pointer.subscripts,
            lead: 0,
            dynamic_name: name.and_then(|name| names.iter().position(|known| *known == name)),
        }
    }

    /// How far a load is past the first that its statement made through the same pointer.
    pub(super) fn lead(&mut self, address: Address, statement: Option<LocationId>) -> u32 {
        let Operand::Reg(base) = address.base else {
            return 0;
        };
        let (root, offset) = self.displacement(base, address.offset);
        let first = self
            .first_load
            .filter(|&(at, other, first)| (at, other) == (statement, root) && first < offset);
        self.first_load = first.or(Some((statement, root, offset)));
        first
            .and_then(|(.., first)| offset.abs_diff(first).try_into().ok())
            .unwrap_or(0)
    }

    fn displacement(&self, base: Reg, bytes: i64) -> (Reg, i64) {
        let (root, offset) = self.displaced.get(&base).copied().unwrap_or((base, 0));
        (root, offset.wrapping_add(bytes))
    }

    fn get(&self, module: &'a Module, operand: Operand) -> Option<Pointer<'a>> {
        match operand {
            Operand::Reg(reg) => self.pointers.get(&reg).cloned(),
            Operand::Variable(id) => {
                let variable = module.variable(id);
                Some(Pointer {
                    object: variable.shape.as_ref().map(|shape| (shape, 0)),
                    dynamic_array: (variable.is_extern && variable.space == Space::Shared)
                        .then_some(id),
                    ..Pointer::default()
                })
            }
            _ => None,
        }
    }
}

impl<'a> Pointer<'a> {
    fn moved(mut self, bytes: i64) -> Self {
        self.offset = self.offset.wrapping_add(bytes);
        let stays = |(shape, done): (&Shape, usize)| (self.offset as u64) < shape.size(done);
        if self.is_part && !self.object.is_some_and(stays) {
            self.lost()
        } else {
            self
        }
    }

    fn indexed(mut self, scaled: Value, stride: u64) -> Self {
        let Some((shape, done, offset, is_part)) = self.array_with(stride) else {
            return self.lost();
        };
        // An array of one element at the end of a struct often stands for a longer one.
        if is_part && shape.extents[done] > 1 {
            let [start, stride, bytes] = [offset, stride, shape.size(done)].map(|it| it as u32);
            self.subscripts.push(Subscript {
                scaled: scaled.slot,
                factor: 1,
                start,
                stride,
                bytes,
            });
        }
        Self {
            object: Some((shape, done + 1)),
            offset: (offset % stride) as i64,
            is_part: true,
            ..self
        }
    }

    /// The array that it points into, if that has this stride: its shape and the subscripts that
    /// that has had, the offset in it, and whether it is only a part of the variable.
    fn array_with(&self, stride: u64) -> Option<(&'a Shape, usize, u64, bool)> {
        let (mut shape, mut done) = self.object?;
        let (mut offset, mut is_part) = (u64::try_from(self.offset).ok()?, self.is_part);
        while done == shape.extents.len() {
            let member = shape.member_at(offset)?;
            (shape, done, is_part) = (&member.shape, 0, true);
            offset -= u64::from(member.offset);
        }
        (stride > 0 && shape.size(done + 1) == stride).then_some((shape, done, offset, is_part))
    }

    /// Arithmetic that is no subscript leaves only the variable known.
    fn lost(self) -> Self {
        Self {
            dynamic_array: self.dynamic_array,
            ..Self::default()
        }
    }
}
