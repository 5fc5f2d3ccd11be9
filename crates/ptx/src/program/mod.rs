//! The typed program: what the parser makes and the simulator runs. Every name is resolved.

pub(crate) mod compute;
pub(crate) mod id;
pub(crate) mod instruction;
pub(crate) mod module;
mod names;
pub(crate) mod operand;
mod signature;
