//! Reads one instruction: picks its family by the opcode, and reads those of control itself.

use super::body::Body;
use super::lexer::{Lexer, Token};
use super::modifiers::Modifiers;
use super::scopes::Binding;
use crate::{Call, Compute, InstructionKind, Opcode, Operand, Operation, Param, Predicate, Type};

impl<'a> Body<'a, '_> {
    pub(super) fn instruction(&mut self, lexer: &mut Lexer<'a>) -> Option<()> {
        let guard = self.guard(lexer)?;
        let opcode = lexer.name()?;
        let modifiers = &mut Modifiers::read(lexer);
        let kind = match opcode {
            "ld" | "ldu" => self.load(modifiers, lexer),
            "st" => self.store(modifiers, lexer),
            "atom" | "red" => self.atomic(guard, opcode == "atom", modifiers, lexer),
            "cp" if modifiers.flag("async") => self.copy(modifiers, lexer),
            "mbarrier" => self.memory_barrier(modifiers, lexer),
            "mma" | "wmma" | "ldmatrix" | "stmatrix" | "movmatrix" => self
                .matrix(opcode, modifiers, lexer)
                .map(|matrix| InstructionKind::Matrix(Box::new(matrix))),
            "tex" => self.sample(modifiers, lexer),
            "cvta" => self.convert_address(modifiers, lexer),
            "isspacep" => self.is_space(modifiers, lexer),
            "membar" | "fence" => super::memory::fence(modifiers),
            // A launch starts when the one before has ended, so `griddepcontrol` waits for nothing.
            "prefetch" | "prefetchu" | "applypriority" | "discard" | "createpolicy"
            | "griddepcontrol" | "pmevent" => self.hint(opcode, modifiers, lexer),
            "bar" | "barrier" => self.barrier(modifiers, lexer),
            "shfl" => self.shuffle(modifiers, lexer),
            "vote" => self.vote(modifiers, lexer),
            "match" => self.match_lanes(modifiers, lexer),
            "redux" => self.reduce(modifiers, lexer),
            "elect" if modifiers.flag("sync") => self.elect(lexer),
            "activemask" => self
                .destination(lexer, modifiers.ty()?)
                .map(InstructionKind::ActiveMask),
            "nanosleep" => self
                .source(lexer, modifiers.ty()?)
                .map(|_| InstructionKind::Sleep),
            "bra" | "brx" | "call" | "ret" | "exit" | "trap" | "brkpt" => {
                self.control(opcode, modifiers, lexer)
            }
            _ => self
                .compute(opcode, modifiers, lexer)
                .map(InstructionKind::Compute),
        }?;
        lexer.expect(';')?;
        modifiers.all_taken().then(|| self.emit(guard, kind))
    }

    /// The `@p` that may begin an instruction.
    pub(super) fn guard(&mut self, lexer: &mut Lexer<'a>) -> Option<Option<Predicate>> {
        if lexer.eat('@') {
            self.predicate(lexer).map(Some)
        } else {
            Some(None)
        }
    }

    /// Reads an instruction that changes no result. A cache policy is a number that nothing reads.
    pub(super) fn hint(
        &mut self,
        opcode: &str,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<InstructionKind> {
        modifiers.ignore(|_| true);
        let kind = match opcode {
            "createpolicy" => InstructionKind::Compute(Compute {
                operation: Operation::new(Opcode::Mov, Type::B64),
                dst: vec![self.destination(lexer, Type::B64)?],
                src: vec![Operand::Immediate(0)],
            }),
            _ => InstructionKind::Nop,
        };
        while !matches!(lexer.peek(), Token::Mark(';' | '}') | Token::End) {
            lexer.advance();
        }
        Some(kind)
    }

    fn control(
        &mut self,
        opcode: &str,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<InstructionKind> {
        modifiers.flag("uni");
        match opcode {
            "bra" => self
                .branch_label(lexer)
                .map(|()| InstructionKind::Branch(0)),
            "brx" if modifiers.flag("idx") => {
                let index = self.source(lexer, Type::U32)?;
                lexer.expect(',')?;
                self.branch_label(lexer)?;
                Some(InstructionKind::BranchIndexed {
                    index,
                    targets: Vec::new(),
                })
            }
            "call" => self.call(lexer).map(InstructionKind::Call),
            "ret" => Some(InstructionKind::Return),
            "exit" => Some(InstructionKind::Exit),
            "trap" | "brkpt" => Some(InstructionKind::Trap),
            _ => None,
        }
    }

    /// `(results), callee, (arguments), prototype`, of which only the callee must be there.
    fn call(&mut self, lexer: &mut Lexer<'a>) -> Option<Call> {
        let (mut results, mut args) = (Vec::new(), Vec::new());
        if lexer.peek() == Token::Mark('(') {
            results = self.call_params(lexer)?;
            lexer.expect(',')?;
        }
        let callee = self.source(lexer, Type::U64)?;
        while lexer.eat(',') {
            if lexer.name().is_none() {
                args = self.call_params(lexer)?;
            }
        }
        matches!(callee, Operand::Function(_) | Operand::Reg(_)).then_some(Call {
            callee,
            args,
            results,
        })
    }

    fn call_params(&mut self, lexer: &mut Lexer<'a>) -> Option<Vec<Param>> {
        lexer.parenthesised(|lexer| match self.resolve(lexer.name()?)? {
            Binding::Param(param) => Some(param),
            _ => None,
        })
    }
}
