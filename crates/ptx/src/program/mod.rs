//! The typed program: what the parser makes and the simulator runs. Every name is resolved.

pub(crate) mod asynchronous;
pub(crate) mod compute;
pub(crate) mod id;
pub(crate) mod instruction;
pub(crate) mod matrix;
pub(crate) mod module;
mod names;
pub(crate) mod operand;
pub(crate) mod ordering;
pub(crate) mod shape;
mod signature;
