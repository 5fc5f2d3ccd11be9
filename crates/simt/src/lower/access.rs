//! Lowers loads, stores, atomics and the conversions between address spaces.

use ptx::{Address, Comparison, Opcode, Operand, Ordering, Reg, Scope, Space, Type};

use super::builder::{Builder, Lowered};
use super::frame::{Frame, spilled_bytes};
use crate::alu;
use crate::kernel::{AccessKind, Input, MemoryOp, OpKind, Purpose, Site, Spelling, Usage, Value};
use crate::memory::address;
use crate::registers::{Class, Slot};

impl Builder<'_> {
    pub(super) fn lower_load(&mut self, frame: &mut Frame, load: &ptx::Load) -> Lowered {
        let registers: Vec<_> = load.dst.iter().map(|&reg| frame.register(reg)).collect();
        let results: Vec<_> = registers
            .iter()
            .flat_map(|value| value.rows().take(parts(load.ty)))
            .collect();
        if let Some(offset) = parameter_offset(load.address).filter(|&at| frame.is_argument(at)) {
            let offsets = (offset..).step_by(load.ty.size() as usize);
            for (rows, offset) in results.chunks(parts(load.ty)).zip(offsets) {
                let argument = self.input(Input::Argument {
                    offset,
                    ty: load.ty,
                });
                rows.iter()
                    .zip(argument.rows())
                    .try_for_each(|(&to, from)| self.copy_row(to, from))?;
            }
        } else if let Some(offset) = parameter_offset(load.address) {
            for (&row, offset) in results
                .iter()
                .zip((offset..).step_by(part_size(load.ty) as usize))
            {
                self.read_parameter(frame, row, offset, load.ty)?;
            }
        } else {
            let op = self.memory_op(
                frame,
                AccessKind::Load,
                load.address,
                load.ty,
                load.dst.len(),
            )?;
            let (ordering, scope) = (load.ordering, load.scope);
            let lead = frame.pointers.lead(load.address, frame.statement);
            self.push_access(MemoryOp {
                spelling: Spelling {
                    lead,
                    ..self.spelling(frame, load.address)
                },
                ordering,
                scope,
                results,
                ..op
            });
        }

        for value in registers
            .iter()
            .filter(|value| value.class == Class::Wide && load.ty.size() < 8)
        {
            let (low, high) = (Value::narrow(value.slot), Value::narrow(value.slot + 1));
            let (sign, zero) = (self.constant(31), self.constant(0));
            match load.ty.is_signed() {
                true => self.emit(Opcode::Shr, Type::S32, high, &[low, sign])?,
                false => self.copy_row(high.slot, zero.slot)?,
            }
        }
        Ok(())
    }

    pub(super) fn lower_store(&mut self, frame: &mut Frame, store: &ptx::Store) -> Lowered {
        let values = self.part_rows(frame, store.src.iter().copied(), store.ty)?;
        if let Some(offset) = parameter_offset(store.address) {
            let size = part_size(store.ty);
            frame.begin_call();
            for (value, offset) in values.into_iter().zip((offset..).step_by(size as usize)) {
                self.write_parameter(frame, value, offset, size)?;
            }
            return Ok(());
        }
        let op = self.memory_op(
            frame,
            AccessKind::Store,
            store.address,
            store.ty,
            store.src.len(),
        )?;
        let (ordering, scope) = (store.ordering, store.scope);
        self.push_access(MemoryOp {
            spelling: self.spelling(frame, store.address),
            ordering,
            scope,
            values,
            ..op
        });
        Ok(())
    }

    pub(super) fn lower_atomic(&mut self, frame: &Frame, atomic: &ptx::Atomic) -> Lowered {
        let Some(apply) = alu::atomic(atomic.op, atomic.ty) else {
            return Err(
                self.unsupported(&format!("atom.{:?}.{:?}", atomic.op, atomic.ty).to_lowercase())
            );
        };
        let operands = std::iter::once(atomic.value).chain(atomic.expected);
        let op = MemoryOp {
            spelling: self.spelling(frame, atomic.address),
            ordering: atomic.ordering,
            scope: atomic.scope,
            values: self.part_rows(frame, operands, atomic.ty)?,
            results: atomic
                .dst
                .iter()
                .flat_map(|&reg| frame.register(reg).rows().take(parts(atomic.ty)))
                .collect(),
            ..self.memory_op(
                frame,
                AccessKind::Atomic(atomic.op, apply),
                atomic.address,
                atomic.ty,
                1,
            )?
        };
        self.push_access(op);
        Ok(())
    }

    /// Only shared memory has addresses of its own: in the other spaces they are generic already.
    pub(super) fn lower_convert_address(
        &mut self,
        frame: &Frame,
        convert: &ptx::ConvertAddress,
    ) -> Lowered {
        let [low, mut high] = self.halves(frame, convert.src)?;
        if convert.space == Space::Shared {
            let window = if convert.to_generic {
                address::SHARED_WINDOW
            } else {
                0
            };
            high = self.constant(window.into()).slot;
        }
        match frame.register(convert.dst) {
            result if result.class == Class::Wide => self.emit(
                Opcode::Pack(2),
                Type::B64,
                result,
                &[low, high].map(Value::narrow),
            ),
            result => self.copy_row(result.slot, low),
        }
    }

    pub(super) fn lower_is_space(
        &mut self,
        frame: &Frame,
        dst: Reg,
        space: Space,
        pointer: Operand,
    ) -> Lowered {
        let (result, pointer) = (frame.register(dst), self.operand(frame, pointer)?);
        let regions = match space {
            Space::Shared => address::SHARED..address::SHARED + 1,
            Space::Param => address::ARGUMENTS..address::ARGUMENTS + 1,
            Space::Local => address::FIRST_LOCAL..address::FIRST_BUFFER,
            Space::Global | Space::Generic => address::FIRST_BUFFER..address::FIRST_HOST,
            Space::Const => 0..0,
        };
        let mut answer = self.points_into(pointer, regions)?;
        if matches!(space, Space::Global | Space::Generic) {
            let [first, end] =
                [address::HOST_MAPPED.start, address::HOST_MAPPED.end].map(address::region);
            let sources = [answer, self.points_into(pointer, first..end)?];
            answer = self.register(Class::Predicate);
            self.emit(Opcode::Or, Type::Pred, answer, &sources)?;
        }
        // Constants lie among the buffers, so each reverses the answer for global and for constant memory.
        let variables = self.module.variables.iter().zip(self.addresses);
        let constants = variables
            .filter_map(|(variable, &address)| address.filter(|_| variable.space == Space::Const));
        for region in constants
            .map(address::region)
            .filter(|_| matches!(space, Space::Global | Space::Const))
        {
            let sources = [answer, self.points_into(pointer, region..region + 1)?];
            answer = self.register(Class::Predicate);
            self.emit(Opcode::Xor, Type::Pred, answer, &sources)?;
        }
        self.emit(Opcode::Mov, Type::Pred, result, &[answer])
    }

    fn points_into(&mut self, pointer: Value, regions: std::ops::Range<u32>) -> Lowered<Value> {
        let start = |region| address::base(region) - address::base(0);
        let [first, length] =
            [regions.start, regions.end - regions.start].map(|region| self.constant(start(region)));
        let (distance, result) = (self.register(Class::Wide), self.register(Class::Predicate));
        self.emit(Opcode::Sub, Type::U64, distance, &[pointer, first])?;
        let below = Comparison {
            less: true,
            equal: false,
            greater: false,
            unordered: false,
            combine: None,
        };
        self.emit(Opcode::Setp(below), Type::U64, result, &[distance, length])?;
        Ok(result)
    }

    /// Copies a function's parameters to local memory, if it takes the address of one.
    pub(super) fn spill_parameters(&mut self, frame: &mut Frame) -> Lowered {
        for offset in (0..spilled_bytes(frame.function)).step_by(4) {
            let place = Address {
                space: Space::Local,
                base: Operand::Param(0),
                offset: offset.into(),
            };
            let op = self.memory_op(frame, AccessKind::Store, place, Type::B32, 1)?;
            let values = vec![self.parameter_row(frame, offset)];
            self.push_access(MemoryOp { values, ..op });
        }
        Ok(())
    }

    fn read_parameter(
        &mut self,
        frame: &mut Frame,
        result: Slot,
        offset: u32,
        ty: Type,
    ) -> Lowered {
        let word = self.parameter_row(frame, offset);
        if ty.size() >= 4 {
            return self.copy_row(result, word);
        }
        let [start, length] = self.bit_field(offset, ty.size());
        let extended = if ty.is_signed() { Type::S32 } else { Type::U32 };
        self.emit(
            Opcode::Bfe,
            extended,
            Value::narrow(result),
            &[Value::narrow(word), start, length],
        )
    }

    fn write_parameter(
        &mut self,
        frame: &mut Frame,
        value: Slot,
        offset: u32,
        size: u32,
    ) -> Lowered {
        let word = self.parameter_row(frame, offset);
        if size == 4 {
            return self.copy_row(word, value);
        }
        let ([start, length], word) = (self.bit_field(offset, size), Value::narrow(word));
        self.emit(
            Opcode::Bfi,
            Type::B32,
            word,
            &[Value::narrow(value), word, start, length],
        )
    }

    fn bit_field(&mut self, offset: u32, size: u32) -> [Value; 2] {
        [offset % 4, size].map(|bytes| self.constant((8 * bytes).into()))
    }

    pub(super) fn part_rows(
        &mut self,
        frame: &Frame,
        operands: impl Iterator<Item = Operand>,
        ty: Type,
    ) -> Lowered<Vec<Slot>> {
        let mut rows = Vec::new();
        for operand in operands {
            rows.extend(&self.halves(frame, operand)?[..parts(ty)]);
        }
        Ok(rows)
    }

    /// An ordinary access of `count` values, with no registers yet.
    pub(super) fn memory_op(
        &mut self,
        frame: &Frame,
        kind: AccessKind,
        at: Address,
        ty: Type,
        count: usize,
    ) -> Lowered<MemoryOp> {
        let [low, mut high] = self.halves(frame, at.base)?;
        let names_shared =
            matches!(at.base, Operand::Variable(id) if self.shared_arrays.contains_key(&id));
        if at.space == Space::Shared || names_shared {
            high = self.constant(address::SHARED_WINDOW.into()).slot;
        }
        Ok(MemoryOp {
            space: at.space,
            kind,
            purpose: Purpose::Plain,
            place: self.place,
            ordering: Ordering::Weak,
            scope: Scope::Gpu,
            address: [low, high],
            local_word: None,
            within_local_word: None,
            is_steady: false,
            offset: at.offset,
            size: ty.size() * count as u32,
            part_size: part_size(ty),
            ty,
            signed: ty.is_signed(),
            results: Vec::new(),
            values: Vec::new(),
            in_library: self.in_library,
            spelling: Spelling::default(),
            usage: Usage::default(),
        })
    }

    fn spelling(&self, frame: &Frame, address: Address) -> Spelling {
        if !self.reads_source || self.in_library {
            return Spelling::default();
        }
        frame
            .pointers
            .spelling(self.module, address, &self.kernel.dynamic_names)
    }

    pub(super) fn push_access(&mut self, op: MemoryOp) {
        self.push(OpKind::Access(self.kernel.accesses.len() as Site));
        self.kernel.accesses.push(op);
    }
}

/// The offset of an access that names a slot of the parameter frame, which is kept in registers.
fn parameter_offset(address: Address) -> Option<u32> {
    match address.base {
        Operand::Param(offset) => {
            u32::try_from(i64::from(offset).checked_add(address.offset)?).ok()
        }
        _ => None,
    }
}

fn parts(ty: Type) -> usize {
    ty.size().div_ceil(4) as usize
}

fn part_size(ty: Type) -> u32 {
    ty.size().min(4)
}
