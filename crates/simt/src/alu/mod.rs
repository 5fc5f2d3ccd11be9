//! What each computing instruction does to a warp's registers.
//!
//! [`scalar::evaluate`] defines every form, one lane at a time. [`common`] repeats the forms that
//! kernels spend their time in as loops that the compiler vectorises, and a test holds the two equal.

mod atomic;
mod bits;
mod common;
mod convert;
mod float;
mod integer;
mod lift;
pub(crate) mod mbarrier;
mod real;
mod rounding;
mod scalar;
mod short;
#[cfg(test)]
mod tests;

pub(crate) use atomic::{Atomic, atomic};
use ptx::{Compute, Type};

use crate::registers::Class;
pub(crate) use convert::{narrow, widen};
pub(crate) use lift::{Alu, Cpu};
pub(crate) use short::{Brain, Half, Short};

/// Makes an instruction ready to run, unless PTX has no such form or the simulator lacks it.
pub(crate) fn resolve(compute: &Compute) -> Option<Alu> {
    let operation = compute.operation;
    // Whether a form exists never depends on the values.
    scalar::evaluate(operation, [0; 4])?;
    let classes = |types: Vec<Type>, count| {
        std::array::from_fn(|index| {
            types[..]
                .get(index)
                .filter(|_| index < count)
                .copied()
                .map(Class::of)
        })
    };
    Some(Alu {
        body: common::body(operation, compute.dst.len()).unwrap_or(lift::lane_by_lane),
        cpu: Cpu::detect(),
        operation,
        results: classes(operation.result_types(), compute.dst.len()),
        sources: classes(operation.source_types(), compute.src.len()),
    })
}
