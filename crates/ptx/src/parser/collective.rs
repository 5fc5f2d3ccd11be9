//! Reads the instructions in which threads meet: barriers, shuffles, votes, matches and reductions.

use super::body::Body;
use super::lexer::Lexer;
use super::modifiers::Modifiers;
use crate::{
    Barrier, BarrierReduction, Elect, InstructionKind, Match, Predicate, Reduce, ReductionOp,
    Shuffle, ShuffleMode, Type, Vote, VoteMode,
};

impl<'a> Body<'a, '_> {
    pub(super) fn barrier(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<InstructionKind> {
        modifiers.ignore(|word| matches!(word, "cta" | "aligned"));
        if modifiers.flag("red") {
            return self
                .reducing_barrier(modifiers, lexer)
                .map(InstructionKind::Barrier);
        }
        let waits = modifiers.choice(&[("sync", true), ("arrive", false)])?;
        let first = self.source(lexer, Type::U32)?;
        if modifiers.flag("warp") {
            return Some(InstructionKind::WarpSync(first));
        }
        let threads = if lexer.eat(',') {
            Some(self.source(lexer, Type::U32)?)
        } else {
            None
        };
        Some(InstructionKind::Barrier(Barrier {
            id: first,
            threads,
            waits,
            reduction: None,
        }))
    }

    /// `d, id, p` or `d, id, threads, p`.
    fn reducing_barrier(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<Barrier> {
        let op = modifiers.choice(&[
            ("popc", ReductionOp::Popc),
            ("and", ReductionOp::And),
            ("or", ReductionOp::Or),
        ])?;
        let dst = self.destination(lexer, modifiers.ty()?)?;
        let id = self.next_source(lexer, Type::U32)?;
        let mut ahead = *lexer;
        let threads = self
            .next_source(&mut ahead, Type::U32)
            .filter(|_| ahead.peek() == super::Token::Mark(','));
        if threads.is_some() {
            *lexer = ahead;
        }
        let reduction = Some(BarrierReduction {
            op,
            dst,
            predicate: self.next_predicate(lexer)?,
        });
        Some(Barrier {
            id,
            threads,
            waits: true,
            reduction,
        })
    }

    pub(super) fn shuffle(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<InstructionKind> {
        let ty = synchronised_type(modifiers).filter(|&ty| ty == Type::B32)?;
        Some(InstructionKind::Shuffle(Shuffle {
            mode: modifiers.choice(&[
                ("up", ShuffleMode::Up),
                ("down", ShuffleMode::Down),
                ("bfly", ShuffleMode::Butterfly),
                ("idx", ShuffleMode::Index),
            ])?,
            dst: self.destination(lexer, ty)?,
            in_range: self.second_destination(lexer)?,
            value: self.next_source(lexer, ty)?,
            lane: self.next_source(lexer, ty)?,
            clamp: self.next_source(lexer, ty)?,
            mask: self.next_source(lexer, ty)?,
        }))
    }

    pub(super) fn vote(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<InstructionKind> {
        Some(InstructionKind::Vote(Vote {
            mode: modifiers.choice(&[
                ("all", VoteMode::All),
                ("any", VoteMode::Any),
                ("uni", VoteMode::Uniform),
                ("ballot", VoteMode::Ballot),
            ])?,
            dst: self.destination(lexer, synchronised_type(modifiers)?)?,
            predicate: self.next_predicate(lexer)?,
            mask: self.next_source(lexer, Type::B32)?,
        }))
    }

    pub(super) fn match_lanes(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<InstructionKind> {
        let ty = synchronised_type(modifiers).filter(|ty| matches!(ty, Type::B32 | Type::B64))?;
        Some(InstructionKind::Match(Match {
            all: modifiers.choice(&[("all", true), ("any", false)])?,
            ty,
            dst: self.destination(lexer, Type::B32)?,
            all_equal: self.second_destination(lexer)?,
            value: self.next_source(lexer, ty)?,
            mask: self.next_source(lexer, Type::B32)?,
        }))
    }

    pub(super) fn reduce(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<InstructionKind> {
        let ty = synchronised_type(modifiers).filter(|ty| ty.size() == 4 && !ty.is_float())?;
        Some(InstructionKind::Reduce(Reduce {
            op: modifiers.choice(&super::memory::ATOMIC_OPS)?,
            ty,
            dst: self.destination(lexer, ty)?,
            value: self.next_source(lexer, ty)?,
            mask: self.next_source(lexer, Type::B32)?,
        }))
    }

    pub(super) fn elect(&mut self, lexer: &mut Lexer<'a>) -> Option<InstructionKind> {
        Some(InstructionKind::Elect(Elect {
            leader: self.destination(lexer, Type::B32)?,
            is_leader: self.second_destination(lexer)??,
            mask: self.next_source(lexer, Type::B32)?,
        }))
    }

    fn next_predicate(&mut self, lexer: &mut Lexer<'a>) -> Option<Predicate> {
        lexer.expect(',')?;
        self.predicate(lexer)
    }
}

/// The type of a warp instruction that has `.sync`. The forms without it ended with Pascal.
fn synchronised_type(modifiers: &mut Modifiers) -> Option<Type> {
    modifiers.flag("sync").then(|| modifiers.ty())?
}
