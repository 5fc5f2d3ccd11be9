//! The kernel under construction, and the means of adding registers, operations and segments to it.

use std::collections::HashMap;

use ptx::{FunctionId, Module, Opcode, Operation, Type, VariableId};

use super::places::Places;
use super::rows::RowUse;
use crate::kernel::{
    Compute, End, FALSE, Guard, Input, Kernel, Op, OpKind, PlaceId, Segment, SegmentId, Value,
};
use crate::registers::{Class, Slot};
use crate::{LaunchError, alu};

pub(super) type Lowered<T = ()> = Result<T, LaunchError>;

/// Who answers calls of functions that the module does not define.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Externs {
    /// The simulator, for `printf`, `assert`, `malloc` and `free`. Others are unsupported.
    Device,
    /// The simulator for `printf` and `assert`, and the caller for all others.
    Host,
}

pub(super) struct Builder<'a> {
    pub(super) module: &'a Module,
    pub(super) addresses: &'a [Option<u64>],
    pub(super) externs: Externs,
    pub(super) kernel: Kernel,
    pub(super) places: Places<'a>,
    /// The segment being added to.
    pub(super) current: SegmentId,
    /// The place and the guard of the instruction being lowered.
    pub(super) place: PlaceId,
    pub(super) guard: Guard,
    /// Whether that is in Thrust, CUB, libcu++ or cooperative groups.
    pub(super) in_library: bool,
    /// Whether to note how the source spells things, which unoptimised code still shows.
    pub(super) reads_source: bool,
    /// The registers that hold the user's variables, with their names.
    pub(super) variables: Vec<(Value, &'a str)>,
    /// Whether to fill in [`Kernel::named`].
    pub(super) is_traced: bool,
    /// The registers that hold those, each with its variable's index there.
    pub(super) holders: Vec<(Value, usize)>,
    /// Every row so far. There is no shortage: they are packed afterwards.
    pub(super) rows: Vec<RowUse>,
    inputs: HashMap<Input, Slot>,
    /// Indices into the kernel's shared arrays.
    pub(super) shared_arrays: HashMap<VariableId, usize>,
    /// The index in the kernel's locals of each function's frame.
    pub(super) local_frames: HashMap<FunctionId, usize>,
    /// The functions being inlined, outermost first.
    pub(super) inlining: Vec<FunctionId>,
    /// How many PTX instructions have been lowered.
    pub(super) size: usize,
    /// The rows that carry arguments to a subroutine, and its results back.
    pub(super) transfer: Vec<Slot>,
    /// The rows through which tasks make their accesses.
    pub(super) scratch: Option<Slot>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(module: &'a Module, addresses: &'a [Option<u64>], externs: Externs) -> Self {
        let mut builder = Self {
            module,
            addresses,
            externs,
            kernel: Kernel {
                cpu: alu::Cpu::detect(),
                ..Kernel::default()
            },
            places: Places::new(module),
            current: 0,
            place: 0,
            guard: Guard::ALWAYS,
            in_library: false,
            reads_source: false,
            variables: Vec::new(),
            is_traced: false,
            holders: Vec::new(),
            rows: Vec::new(),
            inputs: HashMap::new(),
            shared_arrays: HashMap::new(),
            local_frames: HashMap::new(),
            inlining: Vec::new(),
            size: 0,
            transfer: Vec::new(),
            scratch: None,
        };
        builder.kernel.registers.predicates = FALSE as usize + 1;
        builder.rows.extend([RowUse::Common; 2]);
        builder
    }

    pub(super) fn finish(mut self) -> (Kernel, Vec<RowUse>) {
        self.kernel.places = self.places.into_list();
        (self.kernel, self.rows)
    }

    pub(super) fn register(&mut self, class: Class) -> Value {
        let slot = match class {
            Class::Predicate => self.kernel.registers.predicates,
            Class::Narrow | Class::Wide => self.rows.len(),
        } as Slot;
        match class {
            Class::Predicate => self.kernel.registers.predicates += 1,
            Class::Narrow => self.rows.push(RowUse::Low),
            Class::Wide => self.rows.extend([RowUse::Low, RowUse::High]),
        }
        Value { slot, class }
    }

    pub(super) fn input(&mut self, input: Input) -> Value {
        let slot = *self.inputs.entry(input).or_insert_with(|| {
            let slot = self.rows.len() as Slot;
            self.rows.extend([RowUse::Input; 2]);
            self.kernel.registers.inputs.push((slot, input));
            slot
        });
        Value::wide(slot)
    }

    pub(super) fn constant(&mut self, bits: u64) -> Value {
        self.input(Input::Constant(bits))
    }

    pub(super) fn push(&mut self, kind: OpKind) {
        let (guard, place) = (self.guard, self.place);
        self.segment().ops.push(Op { guard, place, kind });
    }

    /// Adds arithmetic that the ALU is known to have.
    pub(super) fn emit(
        &mut self,
        opcode: Opcode,
        ty: Type,
        result: Value,
        sources: &[Value],
    ) -> Lowered {
        self.compute(Operation::new(opcode, ty), &[result], sources)
    }

    pub(super) fn copy_row(&mut self, to: Slot, from: Slot) -> Lowered {
        self.emit(
            Opcode::Mov,
            Type::B32,
            Value::narrow(to),
            &[Value::narrow(from)],
        )
    }

    pub(super) fn compute(
        &mut self,
        operation: Operation,
        results: &[Value],
        sources: &[Value],
    ) -> Lowered {
        let Some(compute) = Compute::new(operation, results, sources) else {
            return Err(self.unsupported(
                &format!("{:?}.{:?}", operation.opcode, operation.ty).to_lowercase(),
            ));
        };
        self.push(OpKind::Compute(compute));
        Ok(())
    }

    pub(super) fn segment(&mut self) -> &mut Segment {
        &mut self.kernel.segments[self.current as usize]
    }

    pub(super) fn new_segment(&mut self) -> SegmentId {
        self.kernel.segments.push(Segment::default());
        self.kernel.segments.len() as SegmentId - 1
    }

    /// Ends the current segment. What follows is unreachable until `current` is set.
    pub(super) fn end(&mut self, end: End, successors: &[SegmentId]) {
        let (place, in_library) = (self.place, self.in_library);
        let segment = self.segment();
        segment.in_library = in_library;
        (segment.end, segment.place, segment.successors) = (end, place, successors.to_vec());
        self.current = self.new_segment();
    }

    /// Ends the current segment, and goes on in `next`.
    pub(super) fn continue_in(&mut self, end: End, next: SegmentId) {
        self.end(end, &[next]);
        self.current = next;
    }

    /// Ends the current segment, and goes on in a new one.
    pub(super) fn pause_for(&mut self, end: End) {
        let next = self.new_segment();
        self.continue_in(end, next);
    }

    /// Stops the launch if a lane gets here. Libraries are full of paths that none takes.
    pub(super) fn refuse_when_reached(&mut self, name: String) -> Lowered {
        if self.externs == Externs::Host {
            return Err(self.unsupported(&name));
        }
        let after = self.new_segment();
        if self.guard != Guard::ALWAYS {
            let reached = self.new_segment();
            self.end(End::Branch(self.guard), &[reached, after]);
            self.current = reached;
        }
        self.end(End::Unsupported(name), &[]);
        self.current = after;
        Ok(())
    }

    pub(super) fn unsupported(&self, name: &str) -> LaunchError {
        let line = &self.places.get(self.place).line;
        LaunchError::Unsupported {
            name: name.to_owned(),
            file: line.file.to_string(),
            line: line.number,
        }
    }
}
