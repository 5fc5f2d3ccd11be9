//! The time that no solution beats: that of moving the data once, or of the arithmetic if it is longer.

use gpu_common::{Card, Unit};
use serde::{Deserialize, Serialize};

/// The arithmetic that a problem's definition asks for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arithmetic {
    /// A multiply-add is two.
    pub operations: f64,
    /// What is to do them.
    pub unit: Unit,
}

/// The least that a case asks of one card.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Floor {
    /// What must move through device memory.
    pub bytes: f64,
    /// How long that takes.
    pub memory_ms: f64,
    /// Nothing for a problem that states none.
    pub arithmetic: Option<Arithmetic>,
    /// How long that takes at the card's peak speed, or 0.
    pub arithmetic_ms: f64,
}

impl Floor {
    /// For `bytes` that take `memory_ms`.
    pub fn new(bytes: f64, memory_ms: f64, arithmetic: Option<Arithmetic>, card: &Card) -> Self {
        let ms = |it: Arithmetic| 1e3 * it.operations / card.peak_operations(it.unit);
        Self {
            bytes,
            memory_ms,
            arithmetic,
            arithmetic_ms: arithmetic.map_or(0.0, ms),
        }
    }

    /// With the memory at its peak speed, if the card says what that is.
    pub(crate) fn at_peak(bytes: u64, arithmetic: Option<Arithmetic>, card: &Card) -> Option<Self> {
        let memory_ms = 1e3 * bytes as f64 / card.peak_bandwidth()?;
        Some(Self::new(bytes as f64, memory_ms, arithmetic, card))
    }

    /// The two can overlap, so it is the longer and not their sum.
    pub fn ms(&self) -> f64 {
        self.memory_ms.max(self.arithmetic_ms)
    }

    /// Whether the arithmetic is the longer.
    pub fn is_arithmetic(&self) -> bool {
        self.arithmetic_ms > self.memory_ms
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_product(side: f64, unit: Unit) -> Floor {
        let operations = 2.0 * side.powi(3);
        let arithmetic = Some(Arithmetic { operations, unit });
        Floor::at_peak((12.0 * side * side) as u64, arithmetic, &Card::H100).unwrap()
    }

    #[test]
    fn a_small_product_waits_for_memory_and_a_large_one_for_arithmetic() {
        let (small, large) = (
            of_product(64.0, Unit::Float),
            of_product(4096.0, Unit::Float),
        );
        assert!(!small.is_arithmetic() && small.ms() == small.memory_ms);
        // NVIDIA gives the H100 SXM 67 TFLOP/s on floats.
        assert!(large.is_arithmetic() && (large.ms() - 137.4 / 67.0).abs() < 0.01);
        assert_eq!(16.0 * of_product(4096.0, Unit::Tensor).ms(), large.ms());
    }
}
