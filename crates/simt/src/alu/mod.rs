//! What each computing instruction does to a warp's registers.
//!
//! [`scalar::evaluate`] defines every form, one lane at a time. [`common`] repeats the forms that
//! kernels spend their time in as loops that the compiler vectorises, and a test holds the two equal.

mod atomic;
mod bits;
mod common;
mod convert;
mod cpu;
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

pub(crate) use atomic::{Atomic, Form, Update, atomic};
use ptx::{Operation, Type};

use crate::registers::Class;
pub(crate) use common::{MULTIPLY_ADD, multiply_add};
pub(crate) use convert::{narrow, widen};
pub(crate) use cpu::Cpu;
pub(crate) use lift::Alu;
pub(crate) use short::{Brain, Half, Short};

/// The code for an operation with so many results and sources, if there is any.
pub(crate) fn resolve(operation: Operation, results: usize, sources: usize) -> Option<Alu> {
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
        body: common::body(operation, results).unwrap_or(lift::lane_by_lane),
        cpu: Cpu::detect(),
        operation,
        results: classes(operation.result_types(), results),
        sources: classes(operation.source_types(), sources),
    })
}
