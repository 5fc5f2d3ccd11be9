//! Lowers what threads do together: barriers, shuffles, votes, matches and reductions.

use ptx::{Operand, VoteMode};

use super::builder::{Builder, Lowered};
use super::frame::Frame;
use crate::alu;
use crate::kernel::{Barrier, Collective, CollectiveKind, End, Guard};

impl Builder<'_> {
    pub(super) fn lower_barrier(&mut self, frame: &Frame, barrier: &ptx::Barrier) -> Lowered {
        let barrier = Barrier {
            id: self.row(frame, barrier.id)?,
            threads: barrier
                .threads
                .map(|threads| self.row(frame, threads))
                .transpose()?,
            waits: barrier.waits,
            reduction: barrier.reduction.map(|reduction| {
                (
                    reduction.op,
                    frame.guard(reduction.predicate),
                    frame.register(reduction.dst),
                )
            }),
        };
        self.pause_for(End::Barrier(barrier));
        Ok(())
    }

    pub(super) fn lower_warp_sync(&mut self, frame: &Frame, mask: Operand) -> Lowered {
        let sync = self.collective(frame, CollectiveKind::Sync, mask)?;
        self.pause_for(End::Collective(sync));
        Ok(())
    }

    pub(super) fn lower_shuffle(&mut self, frame: &Frame, shuffle: &ptx::Shuffle) -> Lowered {
        let sources =
            [shuffle.value, shuffle.lane, shuffle.clamp].map(|operand| self.row(frame, operand));
        let collective = Collective {
            sources: sources.into_iter().collect::<Lowered<_>>()?,
            result: Some(frame.register(shuffle.dst).slot),
            verdict: shuffle.in_range.map(|reg| frame.register(reg).slot),
            ..self.collective(frame, CollectiveKind::Shuffle(shuffle.mode), shuffle.mask)?
        };
        self.pause_for(End::Collective(collective));
        Ok(())
    }

    pub(super) fn lower_vote(&mut self, frame: &Frame, vote: &ptx::Vote) -> Lowered {
        let (slot, is_ballot) = (frame.register(vote.dst).slot, vote.mode == VoteMode::Ballot);
        let collective = Collective {
            vote: frame.guard(vote.predicate),
            result: is_ballot.then_some(slot),
            verdict: (!is_ballot).then_some(slot),
            ..self.collective(frame, CollectiveKind::Vote(vote.mode), vote.mask)?
        };
        self.pause_for(End::Collective(collective));
        Ok(())
    }

    pub(super) fn lower_match(&mut self, frame: &Frame, matching: &ptx::Match) -> Lowered {
        let kind = if matching.all {
            CollectiveKind::MatchAll
        } else {
            CollectiveKind::MatchAny
        };
        let halves = self.halves(frame, matching.value)?;
        let collective = Collective {
            sources: halves
                .into_iter()
                .take(matching.ty.size() as usize / 4)
                .collect(),
            result: Some(frame.register(matching.dst).slot),
            verdict: matching.all_equal.map(|reg| frame.register(reg).slot),
            ..self.collective(frame, kind, matching.mask)?
        };
        self.pause_for(End::Collective(collective));
        Ok(())
    }

    pub(super) fn lower_reduce(&mut self, frame: &Frame, reduce: &ptx::Reduce) -> Lowered {
        if alu::atomic(reduce.op, reduce.ty).is_none() {
            return Err(
                self.unsupported(&format!("redux.{:?}.{:?}", reduce.op, reduce.ty).to_lowercase())
            );
        }
        let collective = Collective {
            sources: vec![self.row(frame, reduce.value)?],
            result: Some(frame.register(reduce.dst).slot),
            ..self.collective(
                frame,
                CollectiveKind::Reduce(reduce.op, reduce.ty),
                reduce.mask,
            )?
        };
        self.pause_for(End::Collective(collective));
        Ok(())
    }

    pub(super) fn lower_elect(&mut self, frame: &Frame, elect: &ptx::Elect) -> Lowered {
        let collective = Collective {
            result: Some(frame.register(elect.leader).slot),
            verdict: Some(frame.register(elect.is_leader).slot),
            ..self.collective(frame, CollectiveKind::Elect, elect.mask)?
        };
        self.pause_for(End::Collective(collective));
        Ok(())
    }

    fn collective(
        &mut self,
        frame: &Frame,
        kind: CollectiveKind,
        mask: Operand,
    ) -> Lowered<Collective> {
        Ok(Collective {
            kind,
            members: self.row(frame, mask)?,
            sources: Vec::new(),
            vote: Guard::ALWAYS,
            result: None,
            verdict: None,
        })
    }
}
