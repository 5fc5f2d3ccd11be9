//! One copy of a function in the kernel: where its registers and parameters are, and its operands.

use std::collections::HashMap;

use ptx::{
    Function, FunctionId, InstructionKind, LocationId, Operand, Param, Predicate, Reg, Special,
};

use super::builder::{Builder, Lowered};
use super::spelling::Pointers;
use crate::kernel::{FALSE, Guard, Input, OpKind, PlaceId, TRUE, Value};
use crate::memory::address;
use crate::registers::{ALL_LANES, Class, Slot};

pub(super) struct Frame<'a> {
    pub(super) id: FunctionId,
    pub(super) function: &'a Function,
    /// Where it was called from.
    pub(super) call: PlaceId,
    /// Whether it is the entry point, whose parameters are the launch's arguments.
    pub(super) is_entry: bool,
    /// Whether it is a subroutine, or inlined into one.
    pub(super) in_subroutine: bool,
    registers: Vec<Value>,
    /// The row of each word of the parameter frame. An inlined call shares its caller's.
    parameter_rows: HashMap<u32, Slot>,
    /// Whether the slots for calls still hold those of one that is over.
    has_called: bool,
    /// The registers that point into the local frame throughout, with their offsets there.
    pub(super) frame_pointers: HashMap<Reg, u32>,
    pub(super) pointers: Pointers<'a>,
    /// Where the instruction being lowered is in the source.
    pub(super) statement: Option<LocationId>,
}

impl<'a> Frame<'a> {
    /// Notes what an instruction does to pointers.
    pub(super) fn follow_pointers(&mut self, module: &'a ptx::Module, kind: &InstructionKind) {
        match kind {
            InstructionKind::ConvertAddress(convert) => {
                self.pointers.convert(module, convert.dst, convert.src)
            }
            InstructionKind::Compute(compute) => {
                let offset = self.local_variable_offset(compute);
                match self
                    .function
                    .locals
                    .iter()
                    .find(|local| Some(local.offset) == offset)
                {
                    Some(local) => self.pointers.point_to(compute.dst[0], &local.shape),
                    None => self
                        .pointers
                        .compute(module, compute, |reg| self.registers[reg.0 as usize]),
                }
            }
            _ => {}
        }
    }

    /// The offset in `add.u64 d, %SP, offset`, which is how a local variable's address is taken.
    pub(super) fn local_variable_offset(&self, compute: &ptx::Compute) -> Option<u32> {
        let (ptx::Opcode::Add, &[Operand::Reg(base), Operand::Immediate(offset)]) =
            (compute.operation.opcode, &compute.src[..])
        else {
            return None;
        };
        self.frame_pointers
            .get(&base)?
            .checked_add(offset.try_into().ok()?)
    }

    pub(super) fn register(&self, reg: Reg) -> Value {
        self.registers[reg.0 as usize]
    }

    pub(super) fn guard(&self, predicate: Predicate) -> Guard {
        Guard {
            predicate: self.register(predicate.reg).slot,
            flip: if predicate.negated { ALL_LANES } else { 0 },
        }
    }

    /// Keeps a parameter in the given rows.
    pub(super) fn bind(&mut self, param: &Param, rows: Vec<Slot>) {
        self.parameter_rows.extend((param.offset / 4..).zip(rows));
    }

    /// Notes that a call is being prepared. Calls share their slots, but are better off with rows of their own.
    pub(super) fn begin_call(&mut self) {
        if std::mem::take(&mut self.has_called) {
            let own = self.function.params.iter().chain(&self.function.results);
            let end = own
                .map(|param| param.offset + param.size)
                .max()
                .unwrap_or(0);
            self.parameter_rows.retain(|word, _| 4 * word < end);
        }
    }

    pub(super) fn end_call(&mut self) {
        self.has_called = true;
    }

    /// Whether `offset` in the parameter frame is among the launch's arguments.
    pub(super) fn is_argument(&self, offset: u32) -> bool {
        self.is_entry && offset < self.function.parameter_bytes()
    }
}

impl<'a> Builder<'a> {
    pub(super) fn new_frame(
        &mut self,
        id: FunctionId,
        call: PlaceId,
        in_subroutine: bool,
    ) -> Frame<'a> {
        let function = self.module.function(id);
        Frame {
            id,
            function,
            call,
            is_entry: false,
            in_subroutine,
            registers: function
                .registers
                .iter()
                .map(|&ty| self.register(Class::of(ty)))
                .collect(),
            parameter_rows: HashMap::new(),
            has_called: false,
            frame_pointers: frame_pointers(function),
            pointers: Pointers::default(),
            statement: None,
        }
    }

    /// The row of the word at `offset` in the parameter frame.
    pub(super) fn parameter_row(&mut self, frame: &mut Frame, offset: u32) -> Slot {
        let row = frame.parameter_rows.entry(offset / 4);
        *row.or_insert_with(|| self.register(Class::Narrow).slot)
    }

    pub(super) fn parameter_rows(&mut self, frame: &mut Frame, param: &Param) -> Vec<Slot> {
        let offsets = (param.offset..param.offset + param.size).step_by(4);
        offsets
            .map(|offset| self.parameter_row(frame, offset))
            .collect()
    }

    pub(super) fn operand(&mut self, frame: &Frame, operand: Operand) -> Lowered<Value> {
        let bits = match operand {
            Operand::Reg(reg) => return Ok(frame.register(reg)),
            Operand::Special(Special::Clock | Special::Clock64 | Special::GlobalTimer) => {
                let time = self.register(Class::Wide);
                self.push(OpKind::Clock(time.slot));
                return Ok(time);
            }
            Operand::Special(Special::ReservedShared) if self.kernel.reserved_shared_bytes > 0 => {
                address::of_shared_array(0).into()
            }
            Operand::Special(special) => return Ok(self.input(Input::Special(special))),
            Operand::Local(offset) => return self.local_address(frame, offset, false),
            Operand::Param(offset) if !frame.is_entry => {
                return self.spilled_parameter_address(frame, offset);
            }
            Operand::Param(offset) => address::base(address::ARGUMENTS) + u64::from(offset),
            Operand::Immediate(bits) => bits,
            Operand::Variable(id) => self.variable_address(id)?,
            Operand::Function(id) => address::of_function(id),
        };
        Ok(self.constant(bits))
    }

    /// An operand where a predicate is needed.
    pub(super) fn predicate_operand(&mut self, frame: &Frame, operand: Operand) -> Lowered<Value> {
        match operand {
            Operand::Immediate(bits) => Ok(Value::predicate(if bits == 0 { FALSE } else { TRUE })),
            _ => self.operand(frame, operand),
        }
    }

    /// The rows of an operand's low and high halves.
    pub(super) fn halves(&mut self, frame: &Frame, operand: Operand) -> Lowered<[Slot; 2]> {
        let value = self.operand(frame, operand)?;
        match value.class {
            Class::Wide => Ok([value.slot, value.slot + 1]),
            Class::Narrow => Ok([value.slot, self.constant(0).slot]),
            Class::Predicate => Err(self.unsupported("a predicate used as a number")),
        }
    }

    /// The row of an operand's low half.
    pub(super) fn row(&mut self, frame: &Frame, operand: Operand) -> Lowered<Slot> {
        Ok(self.halves(frame, operand)?[0])
    }
}

/// How many bytes of parameters a function must keep in memory, as it takes the address of one.
pub(super) fn spilled_bytes(function: &Function) -> u32 {
    let is_address = |operand: &Operand| matches!(operand, Operand::Param(_));
    let takes_address = function
        .body
        .iter()
        .any(|instruction| match &instruction.kind {
            InstructionKind::Compute(compute) => compute.src.iter().any(is_address),
            InstructionKind::ConvertAddress(convert) => is_address(&convert.src),
            _ => false,
        });
    if takes_address && !function.is_kernel {
        function.parameter_bytes().next_multiple_of(4)
    } else {
        0
    }
}

/// Finds `%SP` and `%SPL`, which compilers set in a function's first instructions and never again.
fn frame_pointers(function: &Function) -> HashMap<Reg, u32> {
    let mut pointers = HashMap::new();
    for instruction in function.body.iter().take(2) {
        let (result, source) = match &instruction.kind {
            InstructionKind::Compute(mov) if mov.operation.opcode == ptx::Opcode::Mov => {
                (mov.dst[0], mov.src[0])
            }
            InstructionKind::ConvertAddress(convert) => (convert.dst, convert.src),
            _ => break,
        };
        let offset = match source {
            Operand::Local(offset) => Some(offset),
            Operand::Reg(reg) => pointers.get(&reg).copied(),
            _ => None,
        };
        pointers.extend(
            offset
                .filter(|_| !function.locals.is_empty())
                .map(|offset| (result, offset)),
        );
    }
    pointers
}
