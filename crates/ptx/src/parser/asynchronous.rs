//! Reads `cp.async` and `mbarrier`.

use super::body::Body;
use super::lexer::Lexer;
use super::memory::{ORDERINGS, SCOPES, is_cache_hint};
use super::modifiers::Modifiers;
use crate::{
    Address, ArrivalKind, Arrive, Asynchronous, Grouping, InstructionKind, Opcode, Operand,
    Ordering, Space, Type,
};

const NONE: Operand = Operand::Immediate(0);
const ONE: Operand = Operand::Immediate(1);

impl<'a> Body<'a, '_> {
    pub(super) fn copy(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<InstructionKind> {
        let is_bulk = modifiers.flag("bulk");
        let group = |commits, leaves| {
            Asynchronous::Group(Grouping {
                is_bulk,
                commits,
                leaves,
            })
        };
        let instruction = if modifiers.flag("commit_group") {
            group(true, None)
        } else if modifiers.flag("wait_group") {
            modifiers.flag("read");
            group(false, Some(lexer.integer()?))
        } else if modifiers.flag("wait_all") {
            group(true, Some(0))
        } else if modifiers.flag("prefetch") {
            return self.hint("cp", modifiers, lexer);
        } else if is_bulk {
            self.bulk_copy(modifiers, lexer)?
        } else if modifiers.flag("mbarrier") {
            modifiers.ignore(|word| matches!(word, "arrive" | "b64"));
            let barrier = self.address(lexer, modifiers.space().unwrap_or(Space::Generic))?;
            // Without `.noinc` the barrier awaits one more arrival, which is then this one.
            let count = if modifiers.flag("noinc") { ONE } else { NONE };
            Asynchronous::Arrive(Arrive {
                count,
                ..Arrive::plain(ArrivalKind::AfterCopies, barrier)
            })
        } else {
            self.thread_copy(modifiers, lexer)?
        };
        Some(InstructionKind::Asynchronous(Box::new(instruction)))
    }

    /// `[to], [from], size`, then perhaps a smaller size or a predicate for none, and a cache policy.
    fn thread_copy(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<Asynchronous> {
        let has_policy = modifiers.flag("L2::cache_hint");
        modifiers.ignore(is_cache_hint);
        let to = self.address(lexer, modifiers.space()?)?;
        let from = self.next_address(lexer, modifiers.space()?)?;
        lexer.expect(',')?;
        let size: u32 = lexer.integer().filter(|size| matches!(size, 4 | 8 | 16))?;
        let whole = Operand::Immediate(size.into());
        let mut rest = Vec::new();
        while lexer.eat(',') {
            let start = *lexer;
            rest.push(self.source(lexer, Type::U32).or_else(|| {
                *lexer = start;
                let is_ignored = self.source(lexer, Type::Pred)?;
                Some(self.computed(Opcode::Selp, Type::U32, vec![NONE, whole, is_ignored]))
            })?);
        }
        rest.truncate(rest.len().checked_sub(has_policy.into())?);
        let source_size = rest.first().copied().unwrap_or(whole);
        Some(Asynchronous::Copy {
            to,
            from,
            size,
            source_size,
        })
    }

    fn bulk_copy(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<Asynchronous> {
        modifiers.ignore(|word| is_cache_hint(word) || word == "bulk_group");
        let to = self.address(lexer, modifiers.space()?)?;
        let from = self.next_address(lexer, modifiers.space()?)?;
        let size = self.next_source(lexer, Type::U32)?;
        let mut barrier = None;
        if modifiers.flag("mbarrier::complete_tx::bytes") {
            barrier = Some(self.next_address(lexer, Space::Shared)?);
        }
        self.cache_policy(lexer)?;
        Some(Asynchronous::BulkCopy {
            to,
            from,
            size,
            barrier,
        })
    }

    pub(super) fn memory_barrier(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<InstructionKind> {
        if modifiers.flag("inval") {
            return self.hint("mbarrier", modifiers, lexer);
        }
        modifiers.ignore(|word| matches!(word, "b64" | "parity" | "noComplete"));
        modifiers.choice(&SCOPES);
        let ordering = modifiers.choice(&ORDERINGS).unwrap_or(Ordering::Release);
        let space = modifiers.space().unwrap_or(Space::Generic);
        let instruction = if modifiers.flag("init") {
            Asynchronous::InitBarrier {
                barrier: self.address(lexer, space)?,
                count: self.next_source(lexer, Type::U32)?,
            }
        } else if modifiers.flag("pending_count") {
            Asynchronous::PendingCount {
                dst: self.destination(lexer, Type::U32)?,
                state: self.next_source(lexer, Type::B64)?,
            }
        } else if modifiers.flag("test_wait") || modifiers.flag("try_wait") {
            let test = Asynchronous::TestPhase {
                dst: self.destination(lexer, Type::Pred)?,
                barrier: self.next_address(lexer, space)?,
                phase: self.next_source(lexer, Type::B64)?,
            };
            let _time_limit = self.next_source(lexer, Type::U32);
            test
        } else {
            Asynchronous::Arrive(Arrive {
                ordering,
                ..self.arrival(modifiers, lexer, space)?
            })
        };
        Some(InstructionKind::Asynchronous(Box::new(instruction)))
    }

    fn arrival(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
        space: Space,
    ) -> Option<Arrive> {
        let arriving = modifiers.choice(&[
            ("arrive", ArrivalKind::Expect),
            ("arrive_drop", ArrivalKind::Drop),
        ]);
        let of_bytes = modifiers.choice(&[
            ("expect_tx", ArrivalKind::Expect),
            ("complete_tx", ArrivalKind::Complete),
        ]);
        let mut dst = None;
        if arriving.is_some() {
            dst = Some(self.destination(lexer, Type::B64)?);
            lexer.expect(',')?;
        }
        let barrier = self.address(lexer, space)?;
        let number = if lexer.eat(',') {
            self.source(lexer, Type::U32)?
        } else {
            ONE
        };
        let (count, bytes) = match (arriving, of_bytes) {
            (Some(_), Some(_)) => (ONE, number),
            (Some(_), None) => (number, NONE),
            (None, _) => (NONE, number),
        };
        Some(Arrive {
            dst,
            count,
            bytes,
            ..Arrive::plain(arriving.or(of_bytes)?, barrier)
        })
    }
}

impl Arrive {
    /// One that counts as no arrival, and speaks of no bytes.
    pub const fn plain(kind: ArrivalKind, barrier: Address) -> Self {
        Self {
            kind,
            dst: None,
            barrier,
            count: NONE,
            bytes: NONE,
            ordering: Ordering::Release,
        }
    }
}
