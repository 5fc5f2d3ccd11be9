//! Chooses the widest vector instructions that this processor has.
//!
//! Only code that is inlined into these functions is compiled for them, so whatever they are given
//! must be `#[inline(always)]`, with all that it calls.

#[cfg(target_arch = "x86_64")]
use fearless_simd::{Avx2, Avx512, Level, Simd, kernel};

use crate::registers::{Mask, Registers, Slots};

/// A set of vector instructions. Results never depend on it: without FMA, `mul_add` is still fused.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Cpu {
    /// Those that the build may assume.
    #[default]
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

impl Cpu {
    pub(crate) fn detect() -> Self {
        Self::all().last().unwrap_or_default()
    }

    /// All that this processor has, the widest last.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        [
            Some(Self::Baseline),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx2().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx512().map(Self::Avx512),
        ]
        .into_iter()
        .flatten()
    }

    #[inline(always)]
    pub(crate) fn vectorize<T>(self, work: impl FnOnce() -> T) -> T {
        match self {
            Self::Baseline => baseline(work),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(level) => level.vectorize(work),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(level) => level.vectorize(work),
        }
    }

    /// The same for one instruction, whose arguments then stay in the processor's registers.
    #[inline(always)]
    pub(super) fn compute(
        self,
        work: impl FnOnce(&mut Registers, &Slots, Mask),
        (registers, slots, mask): (&mut Registers, &Slots, Mask),
    ) {
        match self {
            Self::Baseline => on_baseline(work, registers, slots, mask),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(level) => on_avx2(level, work, registers, slots, mask),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(level) => on_avx512(level, work, registers, slots, mask),
        }
    }
}

/// Kept out of line, so that the choice above is a test and a jump.
#[inline(never)]
fn baseline<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[inline(never)]
fn on_baseline(
    work: impl FnOnce(&mut Registers, &Slots, Mask),
    registers: &mut Registers,
    slots: &Slots,
    mask: Mask,
) {
    work(registers, slots, mask);
}

#[cfg(target_arch = "x86_64")]
kernel!(
    #[inline(always)]
    fn on_avx2(
        _level: Avx2,
        work: impl FnOnce(&mut Registers, &Slots, Mask),
        registers: &mut Registers,
        slots: &Slots,
        mask: Mask,
    ) {
        work(registers, slots, mask);
    }
);

#[cfg(target_arch = "x86_64")]
kernel!(
    #[inline(always)]
    fn on_avx512(
        _level: Avx512,
        work: impl FnOnce(&mut Registers, &Slots, Mask),
        registers: &mut Registers,
        slots: &Slots,
        mask: Mask,
    ) {
        work(registers, slots, mask);
    }
);
