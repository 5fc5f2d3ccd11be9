//! Gives shared and local variables their room and their addresses.

use std::collections::HashMap;

use ptx::{FunctionId, Opcode, Space, Special, Type, VariableId};

use super::builder::{Builder, Lowered};
use super::frame::Frame;
use crate::LaunchError;
use crate::kernel::{Input, Kernel, MemoryOp, Op, Value, Variable};
use crate::limits::MAX_LOCAL_BYTES;
use crate::memory::{Name, address};
use crate::registers::Class;

/// The widest access, and so the most that anything needs to be aligned to.
const ALIGNMENT: u32 = 16;

/// What the driver keeps at the start of a block's shared memory.
const RESERVED_SHARED_BYTES: u32 = 1024;

impl Builder<'_> {
    /// Packs the shared arrays as a card would, since their offsets decide their banks.
    pub(super) fn place_shared_variables(&mut self, entry: FunctionId) -> Lowered {
        let bytes = self.module.static_shared_size(entry);
        if bytes > address::MAX_SHARED_ARRAY_BYTES.into() {
            return Err(LaunchError::Invalid(format!(
                "the kernel declares {bytes} bytes of shared memory, which is more than any card has"
            )));
        }

        if self.module.reads_special(entry, Special::ReservedShared) {
            self.kernel.reserved_shared_bytes = RESERVED_SHARED_BYTES;
            self.kernel.shared.push(Variable {
                name: Name::variable("the group's scratch", None),
                offset: 0,
                size: Some(RESERVED_SHARED_BYTES),
            });
        }
        let (mut end, mut dynamic) = (self.kernel.reserved_shared_bytes, None);
        for id in self.module.reachable_variables(entry) {
            let variable = self.module.variable(id);
            if variable.space != Space::Shared {
                continue;
            }
            let next = self.kernel.shared.len();
            // Every `extern __shared__` array is the same memory.
            let index = if variable.is_extern {
                self.kernel.dynamic_names.push(variable.source_name());
                *dynamic.get_or_insert(next)
            } else {
                next
            };
            self.shared_arrays.insert(id, index);
            if index != next {
                continue;
            }
            // An array of bytes is often read as words, so it too starts on one.
            let align = if variable.size >= 4 {
                variable.align.max(4)
            } else {
                variable.align
            };
            let (offset, size) = (
                end.next_multiple_of(align),
                (!variable.is_extern).then_some(variable.size as u32),
            );
            end = size.map_or(end, |size| offset + size);
            let scalar = size
                .filter(|&size| size == variable.align)
                .map(|element_size| ptx::Shape::new(element_size, &[]));
            let name = Name::variable(
                &variable.source_name(),
                variable.shape.as_ref().or(scalar.as_ref()),
            );
            self.kernel.shared.push(Variable { name, offset, size });
        }
        self.kernel.static_shared_bytes = end.next_multiple_of(ALIGNMENT);
        if let Some(index) = dynamic {
            self.kernel.shared[index].offset = self.kernel.static_shared_bytes;
        }
        if self.kernel.shared.len() > address::MAX_SHARED_ARRAYS {
            return Err(self.unsupported("more than 255 shared variables"));
        }
        Ok(())
    }

    /// A variable's address in its own space.
    pub(super) fn variable_address(&self, id: VariableId) -> Lowered<u64> {
        let shared = self.shared_arrays.get(&id);
        let shared = shared.map(|&index| address::of_shared_array(index).into());
        shared
            .or(self.addresses[id.0 as usize])
            .ok_or_else(|| self.unsupported(&self.module.variable(id).source_name()))
    }

    /// The address of `offset` in the running function's local frame.
    ///
    /// An address inside a named variable belongs to that variable's region, so that running off
    /// its end is seen even where the next variable begins.
    pub(super) fn local_address(
        &mut self,
        frame: &Frame,
        offset: u32,
        by_name: bool,
    ) -> Lowered<Value> {
        let first = self.local_frame(frame.id)?;
        let mut locals = frame.function.locals.iter().zip(first + 2..);
        let named =
            locals.find(|(local, _)| (local.offset..local.offset + local.size).contains(&offset));
        match named.filter(|_| by_name) {
            Some((local, index)) => self.address_in_local(frame, index, offset - local.offset),
            None => self.address_in_local(frame, first, offset),
        }
    }

    /// The address of `offset` in the copy of its parameters that a function keeps in local memory.
    pub(super) fn spilled_parameter_address(
        &mut self,
        frame: &Frame,
        offset: u32,
    ) -> Lowered<Value> {
        let first = self.local_frame(frame.id)?;
        self.address_in_local(frame, first + 1, offset)
    }

    fn address_in_local(&mut self, frame: &Frame, index: usize, offset: u32) -> Lowered<Value> {
        let base = address::base(address::FIRST_LOCAL + index as u32);
        let outermost = self.constant(base + u64::from(offset));
        if !frame.in_subroutine {
            return Ok(outermost);
        }
        let (result, depth) = (
            self.register(Class::Wide),
            Value::wide(self.kernel.registers.depth),
        );
        self.emit(Opcode::Add, Type::U64, result, &[outermost, depth])?;
        Ok(result)
    }

    /// The index among the kernel's locals of a function's frame. Its spilled parameters come next,
    /// then its named variables. A thread is in a function once at each depth, so one frame is enough.
    fn local_frame(&mut self, id: FunctionId) -> Lowered<usize> {
        if let Some(&index) = self.local_frames.get(&id) {
            return Ok(index);
        }
        let function = self.module.function(id);
        let (start, index) = (self.kernel.local_bytes, self.kernel.locals.len());
        let spilled = super::frame::spilled_bytes(function);
        if u64::from(start) + u64::from(function.local_frame_size) + u64::from(spilled)
            > MAX_LOCAL_BYTES.into()
        {
            return Err(LaunchError::Invalid(format!(
                "a thread needs more than {MAX_LOCAL_BYTES} bytes for its local arrays"
            )));
        }
        let frame_size = function.local_frame_size.next_multiple_of(ALIGNMENT);
        self.kernel.local_bytes += frame_size + spilled.next_multiple_of(ALIGNMENT);

        let whole = |text, offset, size| (Name::variable(text, None), offset, size);
        let named = function.locals.iter().map(|local| {
            (
                Name::variable(&local.name, Some(&local.shape)),
                local.offset,
                local.size,
            )
        });
        let frames = [
            whole("local memory", 0, function.local_frame_size),
            whole("parameters", frame_size, spilled),
        ];
        self.kernel
            .locals
            .extend(
                frames
                    .into_iter()
                    .chain(named)
                    .map(|(name, offset, size)| Variable {
                        name,
                        offset: start + offset,
                        size: Some(size),
                    }),
            );
        if self.kernel.locals.len() > (address::FIRST_BUFFER - address::FIRST_LOCAL) as usize {
            return Err(self.unsupported("more than 3,800 variables in local memory"));
        }
        self.name_locals(function, start);
        self.local_frames.insert(id, index);
        Ok(index)
    }
}

/// Finds the accesses of local memory that need no checking, which in unoptimised code are most.
pub(super) fn find_local_words(kernel: &mut Kernel) {
    let mut constants = HashMap::new();
    for &(slot, input) in &kernel.registers.inputs {
        if let Input::Constant(bits) = input {
            constants.extend([(slot, bits & 0xFFFF_FFFF), (slot + 1, bits >> 32)]);
        }
    }
    // Clang adds a small offset to an aligned address with `or`.
    let computes = kernel.prologue.iter().filter_map(Op::as_compute);
    for or in
        computes.filter(|it| (it.operation.opcode, it.operation.ty) == (Opcode::Or, Type::B64))
    {
        let ([a, b, ..], result) = (or.slots.sources, or.slots.destinations[0]);
        for half in 0..2 {
            if let (Some(a), Some(b)) = (constants.get(&(a + half)), constants.get(&(b + half))) {
                constants.insert(result + half, a | b);
            }
        }
    }
    let first_word = |op: &MemoryOp| {
        let [low, high] = op.address.map(|row| constants.get(&row));
        let address = (high? << 32 | low?).wrapping_add_signed(op.offset);
        let region = address::region(address);
        let local = kernel
            .locals
            .get(region.checked_sub(address::FIRST_LOCAL)? as usize)?;
        let within = u32::try_from(address.checked_sub(address::base(region))?).ok()?;
        let fits = within <= local.size?.checked_sub(op.size)? && within.is_multiple_of(op.size);
        let is_plain = op.atomic().is_none() && local.offset.is_multiple_of(4);
        (fits && is_plain).then(|| (local.offset + within) / 4)
    };
    for op in &mut kernel.accesses {
        let word = first_word(op);
        op.local_word = word.filter(|_| op.part_size == 4);
        op.within_local_word = word.filter(|_| op.part_size < 4 && op.size <= 4 && !op.writes());
    }
}
