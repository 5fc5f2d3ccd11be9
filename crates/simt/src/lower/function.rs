//! Lowers a function's body, an instruction at a time.

use std::collections::HashMap;

use ptx::{Instruction, InstructionKind as Kind, Matrix, Opcode, Type};

use super::builder::{Builder, Lowered};
use super::frame::Frame;
use crate::LaunchError;
use crate::kernel::{End, Guard, OpKind, SegmentId, Unit};

/// The most PTX instructions in a kernel, once its calls are inlined.
const MAX_SIZE: usize = 2_000_000;

/// The segment that begins at each branch target, and the one that follows a return.
struct Labels {
    targets: HashMap<u32, SegmentId>,
    after_return: SegmentId,
}

impl<'a> Builder<'a> {
    /// Appends the function's body to the current segment. What is added next follows its return.
    pub(super) fn lower_body(&mut self, frame: &mut Frame<'a>) -> Lowered {
        let labels = self.labels(frame);
        self.inlining.push(frame.id);
        self.spill_parameters(frame)?;
        let is_called_by_library = self.in_library;
        if self.reads_source
            && frame
                .function
                .location
                .is_some_and(|id| self.places.is_users(id))
        {
            let variables = frame.function.register_variables.iter();
            for variable in variables.filter(|it| !it.declared.is_parameter) {
                let registers = variable.registers.iter().map(|&reg| frame.register(reg));
                self.variables
                    .extend(registers.map(|value| (value, variable.name.as_str())));
            }
        }
        self.name_registers(frame);
        for (index, instruction) in (0..).zip(&frame.function.body) {
            if let Some(&segment) = labels.targets.get(&index) {
                self.continue_in(End::Jump, segment);
            }
            // Code that the compiler makes up, or inlines from a library, keeps the line before.
            let place = self.places.locate(instruction.location, frame.call);
            if place != frame.call
                || instruction
                    .location
                    .is_none_or(|id| self.places.is_users(id))
            {
                self.place = place;
            }
            self.in_library = self
                .places
                .is_library(instruction.location)
                .unwrap_or(is_called_by_library);
            frame.statement = instruction.location;
            self.count(instruction)?;
            self.lower_guarded(frame, &labels, instruction)?;
            if self.reads_source {
                frame.follow_pointers(self.module, &instruction.kind);
            }
        }
        self.inlining.pop();
        self.current = labels.after_return;
        Ok(())
    }

    fn labels(&mut self, frame: &Frame) -> Labels {
        let mut targets = HashMap::new();
        for instruction in &frame.function.body {
            let named = match &instruction.kind {
                Kind::Branch(target) => std::slice::from_ref(target),
                Kind::BranchIndexed { targets, .. } => targets,
                _ => continue,
            };
            for &target in named {
                targets.entry(target).or_insert_with(|| self.new_segment());
            }
        }
        let after_return = self.new_segment();
        Labels {
            targets,
            after_return,
        }
    }

    fn count(&mut self, instruction: &Instruction) -> Lowered {
        self.size += 1;
        if self.size > MAX_SIZE {
            return Err(self.unsupported("a kernel of more than two million instructions"));
        }
        let counted = (self.place, unit_of(&instruction.kind));
        self.segment().instructions.push(counted);
        Ok(())
    }

    /// An instruction that ends a segment cannot be guarded, so the other lanes branch round it.
    fn lower_guarded(
        &mut self,
        frame: &mut Frame,
        labels: &Labels,
        instruction: &Instruction,
    ) -> Lowered {
        let Some(guard) = instruction.guard.map(|predicate| frame.guard(predicate)) else {
            return self.lower_or_refuse(frame, labels, &instruction.kind);
        };
        match &instruction.kind {
            Kind::Compute(_)
            | Kind::Load(_)
            | Kind::Store(_)
            | Kind::Atomic(_)
            | Kind::Asynchronous(_)
            | Kind::Fence(_) => {
                self.guard = guard;
                self.lower_or_refuse(frame, labels, &instruction.kind)?;
                self.guard = Guard::ALWAYS;
            }
            Kind::Branch(target) => {
                let otherwise = self.new_segment();
                self.end(End::Branch(guard), &[labels.targets[target], otherwise]);
                self.current = otherwise;
            }
            kind => {
                let (taken, after) = (self.new_segment(), self.new_segment());
                self.end(End::Branch(guard), &[taken, after]);
                self.current = taken;
                self.lower_or_refuse(frame, labels, kind)?;
                self.continue_in(End::Jump, after);
            }
        }
        Ok(())
    }

    /// What fails inside a call has been dealt with there, or is about the whole kernel.
    fn lower_or_refuse(&mut self, frame: &mut Frame, labels: &Labels, kind: &Kind) -> Lowered {
        match self.lower_instruction(frame, labels, kind) {
            Err(LaunchError::Unsupported { name, .. }) if !matches!(kind, Kind::Call(_)) => {
                self.refuse_when_reached(name)
            }
            other => other,
        }
    }

    fn lower_instruction(&mut self, frame: &mut Frame, labels: &Labels, kind: &Kind) -> Lowered {
        match kind {
            Kind::Compute(compute) => self.lower_compute(frame, compute)?,
            Kind::Load(load) => self.lower_load(frame, load)?,
            Kind::Store(store) => self.lower_store(frame, store)?,
            Kind::Atomic(atomic) => self.lower_atomic(frame, atomic)?,
            Kind::Asynchronous(instruction) => self.lower_asynchronous(frame, instruction)?,
            Kind::Matrix(matrix) => self.lower_matrix(frame, matrix)?,
            Kind::Sample(sample) => self.lower_sample(frame, sample)?,
            Kind::ConvertAddress(convert) => self.lower_convert_address(frame, convert)?,
            Kind::IsSpace {
                dst,
                space,
                address,
            } => self.lower_is_space(frame, *dst, *space, *address)?,
            Kind::Fence(scope) => self.push(OpKind::Fence(*scope)),
            Kind::ActiveMask(dst) => self.push(OpKind::ActiveMask(frame.register(*dst).slot)),
            Kind::Branch(target) => self.end(End::Jump, &[labels.targets[target]]),
            Kind::BranchIndexed { index, targets } => {
                let index = self.row(frame, *index)?;
                let targets: Vec<_> = targets
                    .iter()
                    .map(|target| labels.targets[target])
                    .collect();
                self.end(End::Switch(index), &targets);
            }
            Kind::Call(call) => {
                frame.begin_call();
                self.lower_call(frame, call)?;
                frame.end_call();
            }
            Kind::Return => self.end(End::Jump, &[labels.after_return]),
            Kind::Exit => self.end(End::Exit, &[]),
            Kind::Trap => self.end(End::Trap, &[]),
            Kind::Sleep | Kind::Nop => {}
            Kind::Barrier(barrier) => self.lower_barrier(frame, barrier)?,
            Kind::WarpSync(mask) => self.lower_warp_sync(frame, *mask)?,
            Kind::Shuffle(shuffle) => self.lower_shuffle(frame, shuffle)?,
            Kind::Vote(vote) => self.lower_vote(frame, vote)?,
            Kind::Match(matching) => self.lower_match(frame, matching)?,
            Kind::Reduce(reduce) => self.lower_reduce(frame, reduce)?,
            Kind::Elect(elect) => self.lower_elect(frame, elect)?,
            Kind::Unsupported { name, .. } => return Err(self.unsupported(name)),
        }
        Ok(())
    }

    fn lower_compute(&mut self, frame: &Frame, compute: &ptx::Compute) -> Lowered {
        let results: Vec<_> = compute.dst.iter().map(|&reg| frame.register(reg)).collect();
        if let Some(offset) = frame.local_variable_offset(compute) {
            let address = self.local_address(frame, offset, true)?;
            return self.emit(Opcode::Mov, Type::B64, results[0], &[address]);
        }
        let mut sources = Vec::new();
        for (&operand, ty) in compute.src.iter().zip(compute.operation.source_types()) {
            sources.push(match ty == Type::Pred {
                true => self.predicate_operand(frame, operand)?,
                false => self.operand(frame, operand)?,
            });
        }
        self.compute(compute.operation, &results, &sources)?;
        if self.reads_source && !self.in_library {
            self.mark_division(compute, results[0], &sources);
        }
        Ok(())
    }
}

fn unit_of(kind: &Kind) -> Unit {
    use Opcode::{Cos, Div, Ex2, Lg2, Mov, Pack, Rcp, Rem, Rsqrt, Selp, Sin, Sqrt, Tanh, Unpack};
    let compute = match kind {
        Kind::Compute(compute) => compute,
        Kind::Matrix(matrix) if matches!(**matrix, Matrix::Multiply(_)) => return Unit::Tensor,
        _ => return Unit::Common,
    };
    match (compute.operation.opcode, compute.operation.ty) {
        (Mov | Selp | Pack(_) | Unpack(_), _) => Unit::Common,
        (_, Type::F64) => Unit::Double,
        (Div | Rem | Rcp | Sqrt | Rsqrt | Sin | Cos | Lg2 | Ex2 | Tanh, _) => Unit::SpecialFunction,
        _ => Unit::Common,
    }
}
