//! Reads operands. Those that compute something, `!p` and `name+8`, become instructions of their own.

use super::body::Body;
use super::lexer::{Lexer, Token};
use super::scopes::Binding;
use crate::{
    Address, Compute, InstructionKind, Opcode, Operand, Operation, Predicate, Reg, Space, Special,
    Type,
};

impl<'a> Body<'a, '_> {
    /// A register to write, or `_`.
    pub(super) fn destination(&mut self, lexer: &mut Lexer<'a>, ty: Type) -> Option<Reg> {
        match lexer.name()? {
            "_" => Some(self.scopes.fresh_register(ty)),
            name => self.register(name, ty),
        }
    }

    /// The `|p` that may follow a destination.
    pub(super) fn second_destination(&mut self, lexer: &mut Lexer<'a>) -> Option<Option<Reg>> {
        if lexer.eat('|') {
            self.destination(lexer, Type::Pred).map(Some)
        } else {
            Some(None)
        }
    }

    pub(super) fn source(&mut self, lexer: &mut Lexer<'a>, ty: Type) -> Option<Operand> {
        if ty == Type::Pred && lexer.eat('!') {
            let predicate = Operand::Reg(self.register(lexer.name()?, ty)?);
            return Some(self.computed(Opcode::Not, ty, vec![predicate]));
        }
        let operand = self.plain_source(lexer, ty)?;
        Some(match lexer.offset()? {
            0 => operand,
            offset => {
                let ty = if ty.size() == 8 { Type::U64 } else { Type::U32 };
                self.computed(
                    Opcode::Add,
                    ty,
                    vec![operand, Operand::Immediate(offset.cast_unsigned())],
                )
            }
        })
    }

    /// A comma, then a source.
    pub(super) fn next_source(&mut self, lexer: &mut Lexer<'a>, ty: Type) -> Option<Operand> {
        lexer.expect(',')?;
        self.source(lexer, ty)
    }

    /// `p` or `!p`.
    pub(super) fn predicate(&mut self, lexer: &mut Lexer<'a>) -> Option<Predicate> {
        let negated = lexer.eat('!');
        let operand = match self.plain_source(lexer, Type::Pred)? {
            constant @ Operand::Immediate(_) => {
                self.computed(Opcode::Mov, Type::Pred, vec![constant])
            }
            operand => operand,
        };
        let Operand::Reg(reg) = operand else {
            return None;
        };
        Some(Predicate { reg, negated })
    }

    pub(super) fn address(&mut self, lexer: &mut Lexer<'a>, space: Space) -> Option<Address> {
        lexer.expect('[')?;
        let base = self.plain_source(lexer, Type::U64)?;
        let offset = lexer.offset()?;
        lexer.expect(']')?;
        Some(Address {
            space,
            base,
            offset,
        })
    }

    /// A comma, then an address.
    pub(super) fn next_address(&mut self, lexer: &mut Lexer<'a>, space: Space) -> Option<Address> {
        lexer.expect(',')?;
        self.address(lexer, space)
    }

    /// A vector of registers to write.
    pub(super) fn destinations(&mut self, lexer: &mut Lexer<'a>, ty: Type) -> Option<Vec<Reg>> {
        self.vector(lexer, |body, lexer| body.destination(lexer, ty))
    }

    /// A comma, then a vector of sources.
    pub(super) fn next_sources(&mut self, lexer: &mut Lexer<'a>, ty: Type) -> Option<Vec<Operand>> {
        lexer.expect(',')?;
        self.vector(lexer, |body, lexer| body.source(lexer, ty))
    }

    /// `{a, b}`, or one item without braces.
    pub(super) fn vector<T>(
        &mut self,
        lexer: &mut Lexer<'a>,
        mut item: impl FnMut(&mut Self, &mut Lexer<'a>) -> Option<T>,
    ) -> Option<Vec<T>> {
        if !lexer.eat('{') {
            return Some(vec![item(self, lexer)?]);
        }
        let items = lexer.list(|lexer| item(self, lexer))?;
        lexer.expect('}').map(|()| items)
    }

    pub(super) fn plain_source(&mut self, lexer: &mut Lexer<'a>, ty: Type) -> Option<Operand> {
        if !matches!(lexer.peek(), Token::Name(name) if name != "WARP_SZ") {
            return Some(Operand::Immediate(lexer.literal()?.bits(ty)));
        }
        let name = lexer.name()?;
        match self.resolve(name) {
            Some(Binding::Register(reg)) => self.suits(reg, ty).then_some(Operand::Reg(reg)),
            _ if ty == Type::Pred => None,
            Some(Binding::Param(param)) => Some(Operand::Param(param.offset)),
            Some(Binding::Local(offset)) => Some(Operand::Local(offset)),
            Some(Binding::Symbol(symbol)) => Some(symbol.into()),
            None => special(name, lexer),
        }
    }

    fn register(&mut self, name: &'a str, ty: Type) -> Option<Reg> {
        let Binding::Register(reg) = self.resolve(name)? else {
            return None;
        };
        self.suits(reg, ty).then_some(reg)
    }

    /// Predicates and numbers never stand in for each other.
    fn suits(&self, reg: Reg, ty: Type) -> bool {
        (self.scopes.registers[reg.0 as usize] == Type::Pred) == (ty == Type::Pred)
    }

    pub(super) fn computed(&mut self, opcode: Opcode, ty: Type, src: Vec<Operand>) -> Operand {
        let result = self.scopes.fresh_register(ty);
        let operation = Operation::new(opcode, ty);
        self.emit(
            None,
            InstructionKind::Compute(Compute {
                operation,
                dst: vec![result],
                src,
            }),
        );
        Operand::Reg(result)
    }
}

/// A block that is launched in no cluster is a cluster of its own.
fn special(name: &str, lexer: &mut Lexer) -> Option<Operand> {
    let mut axis = || {
        let word = lexer.dotted()?;
        (0..)
            .zip(["x", "y", "z"])
            .find_map(|(axis, name)| (name == word).then_some(axis))
    };
    let special = match name {
        "%tid" => Special::Tid(axis()?),
        "%ntid" => Special::Ntid(axis()?),
        "%ctaid" | "%clusterid" => Special::Ctaid(axis()?),
        "%nctaid" | "%nclusterid" => Special::Nctaid(axis()?),
        "%laneid" => Special::LaneId,
        "%warpid" => Special::WarpId,
        "%nwarpid" => Special::NWarpId,
        "%smid" => Special::SmId,
        "%nsmid" => Special::NSmId,
        "%gridid" => Special::GridId,
        "%lanemask_eq" => Special::LaneMaskEq,
        "%lanemask_lt" => Special::LaneMaskLt,
        "%lanemask_le" => Special::LaneMaskLe,
        "%lanemask_gt" => Special::LaneMaskGt,
        "%lanemask_ge" => Special::LaneMaskGe,
        "%clock" => Special::Clock,
        "%clock64" => Special::Clock64,
        "%globaltimer" => Special::GlobalTimer,
        "%dynamic_smem_size" => Special::DynamicSharedSize,
        "%total_smem_size" => Special::TotalSharedSize,
        "%reserved_smem_offset_1" => Special::ReservedShared,
        "%envreg1" => Special::GridBarrierHigh,
        "%envreg2" => Special::GridBarrierLow,
        "%cluster_ctaid" => return axis().map(|_| Operand::Immediate(0)),
        "%cluster_nctaid" => return axis().map(|_| Operand::Immediate(1)),
        "%cluster_ctarank" => return Some(Operand::Immediate(0)),
        "%cluster_nctarank" => return Some(Operand::Immediate(1)),
        _ => return None,
    };
    Some(Operand::Special(special))
}
