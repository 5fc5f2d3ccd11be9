//! Lowers calls: inlined where possible, else as calls of subroutines or of the simulator itself.

use ptx::{Call, FunctionId, Operand, Param};

use super::builder::{Builder, Externs, Lowered};
use super::frame::Frame;
use super::places::NOWHERE;
use super::rows::RowUse;
use crate::kernel::{End, Extern, ExternCall, Subroutine};
use crate::memory::address;
use crate::registers::Slot;

/// Past this many instructions, or this many calls deep, nothing more is inlined.
const INLINE_SIZE: usize = 400_000;
const INLINE_DEPTH: usize = 48;

impl Builder<'_> {
    /// Lowers the entry point, then each subroutine that it turns out to need.
    pub(super) fn lower_entry(&mut self, entry: FunctionId) -> Lowered {
        let mut frame = self.new_frame(entry, NOWHERE, false);
        frame.is_entry = true;
        self.kernel.name = frame.function.source_name();
        self.kernel.entry = self.new_segment();
        self.current = self.kernel.entry;
        self.lower_body(&mut frame)?;
        self.end(End::Exit, &[]);

        let calls_by_pointer = |builder: &Self| {
            builder.kernel.segments.iter().any(|segment| {
            matches!(segment.end, End::Call(row) if builder.rows[row as usize] != RowUse::Input)
        })
        };
        let (mut lowered, mut all_declared) = (0, false);
        loop {
            if lowered < self.kernel.subroutines.len() {
                self.lower_subroutine(lowered)?;
                lowered += 1;
            } else if !all_declared && calls_by_pointer(self) {
                self.declare_pointer_targets();
                all_declared = true;
            } else {
                return Ok(());
            }
        }
    }

    pub(super) fn lower_call(&mut self, frame: &mut Frame, call: &Call) -> Lowered {
        let Operand::Function(id) = call.callee else {
            let [pointer, _] = self.halves(frame, call.callee)?;
            return self.call_subroutine(frame, call, pointer);
        };
        if !self.module.function(id).is_defined {
            return self.call_extern(frame, call, id);
        }
        let is_recursive = self.inlining.contains(&id)
            || self
                .kernel
                .subroutines
                .iter()
                .any(|known| known.function == id);
        if is_recursive || self.size > INLINE_SIZE || self.inlining.len() > INLINE_DEPTH {
            self.declare_subroutine(id);
            let pointer = self.constant(address::of_function(id)).slot;
            return self.call_subroutine(frame, call, pointer);
        }

        let mut callee = self.new_frame(id, self.place, frame.in_subroutine);
        let function = callee.function;
        let pairs = function
            .params
            .iter()
            .zip(&call.args)
            .chain(function.results.iter().zip(&call.results));
        for (inner, outer) in pairs {
            let shared = Param {
                size: inner.size.min(outer.size),
                ..*outer
            };
            callee.bind(inner, self.parameter_rows(frame, &shared));
        }
        self.lower_body(&mut callee)?;
        self.place = callee.call;
        Ok(())
    }

    fn call_extern(&mut self, frame: &mut Frame, call: &Call, id: FunctionId) -> Lowered {
        let callee = self.module.function(id);
        let function = match (callee.name.as_str(), call.args.len(), self.externs) {
            ("vprintf", 2, _) => Extern::Printf,
            ("__assertfail", 5, _) => Extern::AssertFail,
            (name, _, Externs::Host) => Extern::Host(name.to_owned()),
            ("malloc", 1, _) => Extern::Malloc,
            ("free", 1, _) => Extern::Free,
            _ => return self.refuse_when_reached(callee.source_name()),
        };
        self.kernel.uses_heap |= matches!(function, Extern::Malloc);
        let arguments = call
            .args
            .iter()
            .map(|arg| (self.parameter_rows(frame, arg), arg.size))
            .collect();
        let results = self.rows_of(frame, &call.results);
        self.pause_for(End::Extern(ExternCall {
            function,
            arguments,
            results,
        }));
        Ok(())
    }

    fn call_subroutine(&mut self, frame: &mut Frame, call: &Call, pointer: Slot) -> Lowered {
        self.send(frame, &call.args)?;
        self.pause_for(End::Call(pointer));
        self.receive(frame, &call.results)
    }

    fn declare_subroutine(&mut self, function: FunctionId) {
        if self
            .kernel
            .subroutines
            .iter()
            .all(|known| known.function != function)
        {
            let entry = self.new_segment();
            self.kernel.subroutines.push(Subroutine {
                function,
                entry,
                rows: Vec::new(),
                predicates: 0..0,
            });
        }
    }

    /// Declares every function whose address is taken: another kernel may have stored it.
    fn declare_pointer_targets(&mut self) {
        let module = self.module;
        let in_data = module
            .variables
            .iter()
            .flat_map(|variable| &variable.relocations);
        let in_code = module
            .functions
            .iter()
            .flat_map(|function| &function.body)
            .flat_map(|instruction| match &instruction.kind {
                ptx::InstructionKind::Compute(compute) => &compute.src[..],
                ptx::InstructionKind::Store(store) => &store.src,
                _ => &[],
            });
        for operand in in_data
            .map(|relocation| relocation.symbol.into())
            .chain(in_code.copied())
        {
            if let Operand::Function(id) = operand
                && module.function(id).is_defined
                && !module.function(id).is_kernel
            {
                self.declare_subroutine(id);
            }
        }
    }

    fn lower_subroutine(&mut self, index: usize) -> Lowered {
        let Subroutine {
            function, entry, ..
        } = self.kernel.subroutines[index];
        let (first_row, first_predicate) = (self.rows.len(), self.kernel.registers.predicates);
        let mut frame = self.new_frame(function, NOWHERE, true);
        let function = frame.function;
        (self.current, self.place) = (entry, NOWHERE);
        self.receive(&mut frame, &function.params)?;
        self.lower_body(&mut frame)?;
        self.send(&mut frame, &function.results)?;
        self.end(End::Return(index), &[]);

        let own = (first_row..self.rows.len())
            .filter(|&row| matches!(self.rows[row], RowUse::Low | RowUse::High));
        let subroutine = &mut self.kernel.subroutines[index];
        subroutine.rows = own.map(|row| row as Slot).collect();
        subroutine.predicates = first_predicate as Slot..self.kernel.registers.predicates as Slot;
        Ok(())
    }

    fn send(&mut self, frame: &mut Frame, params: &[Param]) -> Lowered {
        for (word, row) in self.rows_of(frame, params).into_iter().enumerate() {
            let transfer = self.transfer_row(word);
            self.copy_row(transfer, row)?;
        }
        Ok(())
    }

    fn receive(&mut self, frame: &mut Frame, params: &[Param]) -> Lowered {
        for (word, row) in self.rows_of(frame, params).into_iter().enumerate() {
            let transfer = self.transfer_row(word);
            self.copy_row(row, transfer)?;
        }
        Ok(())
    }

    fn rows_of(&mut self, frame: &mut Frame, params: &[Param]) -> Vec<Slot> {
        params
            .iter()
            .flat_map(|param| self.parameter_rows(frame, param))
            .collect()
    }

    fn transfer_row(&mut self, word: usize) -> Slot {
        if word == self.transfer.len() {
            self.transfer.push(self.rows.len() as Slot);
            self.rows.push(RowUse::Common);
        }
        self.transfer[word]
    }
}
