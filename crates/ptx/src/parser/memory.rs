//! Reads the instructions that touch memory or addresses.

use super::body::Body;
use super::lexer::Lexer;
use super::modifiers::Modifiers;
use crate::{
    Address, Asynchronous, Atomic, AtomicOp, ConvertAddress, InstructionKind, Load, Ordering,
    Predicate, Sample, Scope, Space, Store, Type,
};

pub(super) const ORDERINGS: [(&str, Ordering); 6] = [
    ("weak", Ordering::Weak),
    ("volatile", Ordering::Volatile),
    ("relaxed", Ordering::Relaxed),
    ("acquire", Ordering::Acquire),
    ("release", Ordering::Release),
    ("acq_rel", Ordering::AcqRel),
];

pub(super) const SCOPES: [(&str, Scope); 5] = [
    ("cta", Scope::Block),
    ("cluster", Scope::Block),
    ("gpu", Scope::Gpu),
    ("gl", Scope::Gpu),
    ("sys", Scope::System),
];

pub(super) const ATOMIC_OPS: [(&str, AtomicOp); 10] = [
    ("add", AtomicOp::Add),
    ("min", AtomicOp::Min),
    ("max", AtomicOp::Max),
    ("inc", AtomicOp::Inc),
    ("dec", AtomicOp::Dec),
    ("and", AtomicOp::And),
    ("or", AtomicOp::Or),
    ("xor", AtomicOp::Xor),
    ("exch", AtomicOp::Exch),
    ("cas", AtomicOp::Cas),
];

impl<'a> Body<'a, '_> {
    pub(super) fn load(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<InstructionKind> {
        let Access {
            ty,
            count,
            space,
            ordering,
            scope,
        } = Access::take(modifiers, Ordering::Weak)?;
        let dst = self.destinations(lexer, ty)?;
        let address = self.next_address(lexer, space)?;
        self.cache_policy(lexer)?;
        (dst.len() == count).then_some(InstructionKind::Load(Load {
            ty,
            dst,
            address,
            ordering,
            scope,
        }))
    }

    pub(super) fn store(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<InstructionKind> {
        let Access {
            ty,
            count,
            space,
            ordering,
            scope,
        } = Access::take(modifiers, Ordering::Weak)?;
        let address = self.address(lexer, space)?;
        let src = self.next_sources(lexer, ty)?;
        self.cache_policy(lexer)?;
        (src.len() == count).then_some(InstructionKind::Store(Store {
            ty,
            src,
            address,
            ordering,
            scope,
        }))
    }

    /// Each element of a vector is atomic by itself, and becomes an instruction of its own.
    pub(super) fn atomic(
        &mut self,
        guard: Option<Predicate>,
        has_result: bool,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<InstructionKind> {
        let Access {
            ty,
            count,
            space,
            ordering,
            scope,
        } = Access::take(modifiers, Ordering::Relaxed)?;
        let op = modifiers.choice(&ATOMIC_OPS)?;
        modifiers.flag("noftz");
        let mut dst = Vec::new();
        if has_result {
            dst = self
                .destinations(lexer, ty)
                .filter(|dst| dst.len() == count)?;
            lexer.expect(',')?;
        }
        let first = self.address(lexer, space)?;
        let expected = if op == AtomicOp::Cas {
            Some(self.next_source(lexer, ty)?)
        } else {
            None
        };
        let values = self
            .next_sources(lexer, ty)
            .filter(|values| values.len() == count)?;
        self.cache_policy(lexer)?;

        let mut elements: Vec<_> = (0..)
            .zip(values)
            .map(|(index, value): (u32, _)| {
                let address = Address {
                    offset: first.offset.wrapping_add((index * ty.size()).into()),
                    ..first
                };
                let dst = dst.get(index as usize).copied();
                InstructionKind::Atomic(Atomic {
                    op,
                    ty,
                    dst,
                    address,
                    value,
                    expected,
                    ordering,
                    scope,
                })
            })
            .collect();
        let last = elements.pop();
        elements
            .into_iter()
            .for_each(|element| self.emit(guard, element));
        last
    }

    pub(super) fn convert_address(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<InstructionKind> {
        let (to_generic, space, ty) = (!modifiers.flag("to"), modifiers.space()?, modifiers.ty()?);
        let (dst, src) = (self.destination(lexer, ty)?, self.next_source(lexer, ty)?);
        (ty == Type::U64).then_some(InstructionKind::ConvertAddress(ConvertAddress {
            dst,
            src,
            space,
            to_generic,
        }))
    }

    pub(super) fn is_space(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<InstructionKind> {
        Some(InstructionKind::IsSpace {
            space: modifiers.space()?,
            dst: self.destination(lexer, Type::Pred)?,
            address: self.next_source(lexer, Type::U64)?,
        })
    }

    /// `tex.2d.v4.f32.f32 {r, g, b, a}, [texture, {x, y}]`.
    pub(super) fn sample(
        &mut self,
        modifiers: &mut Modifiers,
        lexer: &mut Lexer<'a>,
    ) -> Option<InstructionKind> {
        modifiers.ignore(|word| matches!(word, "v4" | "base"));
        let dimensions = modifiers.choice(&[("1d", 1), ("2d", 2)])?;
        let (ty, coordinate) = (modifiers.ty()?, modifiers.ty()?);
        let dst = self.destinations(lexer, ty)?;
        lexer.expect(',').and_then(|()| lexer.expect('['))?;
        let texture = self.source(lexer, Type::U64)?;
        let mut coordinates = self.next_sources(lexer, coordinate)?;
        lexer.expect(']')?;
        coordinates.truncate(dimensions);
        let is_fetch = coordinate == Type::S32;
        let is_known = ty.size() == 4
            && dst.len() == 4
            && coordinates.len() == dimensions
            && !(is_fetch && dimensions > 1);
        is_known.then_some(InstructionKind::Sample(Sample {
            dst,
            texture,
            coordinates,
            is_fetch,
        }))
    }

    /// Moves past the cache policy that may end an access.
    pub(super) fn cache_policy(&mut self, lexer: &mut Lexer<'a>) -> Option<()> {
        if lexer.eat(',') {
            self.source(lexer, Type::B64)?;
        }
        Some(())
    }
}

pub(super) fn fence(modifiers: &mut Modifiers) -> Option<InstructionKind> {
    if modifiers.flag("proxy") {
        let is_for_copies = modifiers.flag("async") || modifiers.flag("async::generic");
        let is_for_shared = !modifiers.flag("global");
        modifiers.ignore(|_| true);
        return Some(match is_for_copies && is_for_shared {
            true => InstructionKind::Asynchronous(Box::new(Asynchronous::ProxyFence)),
            false => InstructionKind::Nop,
        });
    }
    modifiers.ignore(|word| {
        matches!(
            word,
            "sc" | "acq_rel" | "acquire" | "release" | "mbarrier_init"
        ) || word.starts_with("sync_restrict")
    });
    modifiers.choice(&SCOPES).map(InstructionKind::Fence)
}

/// The modifiers that loads, stores and atomics share.
struct Access {
    ty: Type,
    count: usize,
    space: Space,
    ordering: Ordering,
    scope: Scope,
}

impl Access {
    fn take(modifiers: &mut Modifiers, unstated: Ordering) -> Option<Self> {
        modifiers.ignore(is_cache_hint);
        Some(Self {
            ty: modifiers.ty().filter(|&ty| ty != Type::Pred)?,
            count: modifiers.choice(&[("v2", 2), ("v4", 4)]).unwrap_or(1),
            space: modifiers.space().unwrap_or(Space::Generic),
            ordering: modifiers.choice(&ORDERINGS).unwrap_or(unstated),
            scope: modifiers.choice(&SCOPES).unwrap_or(Scope::Gpu),
        })
    }
}

pub(super) fn is_cache_hint(word: &str) -> bool {
    matches!(
        word,
        "nc" | "ca" | "cg" | "cs" | "lu" | "cv" | "wb" | "wt" | "mmio"
    ) || word.starts_with("L1")
        || word.starts_with("L2")
}
