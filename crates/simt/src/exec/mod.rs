//! The executor: runs a block's warps, each 32 lanes an operation at a time.

mod access;
mod area;
mod barrier;
mod block;
mod calls;
mod collective;
mod copy;
mod deadlock;
mod deferred;
mod executor;
mod fault;
mod host;
mod inputs;
mod launch;
mod log;
mod path;
mod printf;
mod route;
mod runtime;
mod sample;
mod script;
mod sprint;
mod task;
mod transfer;
mod turn;
mod warp;

pub(crate) use area::Area;
pub(crate) use block::{Block, Turn};
pub(crate) use deferred::Deferred;
pub(crate) use executor::Executor;
pub(crate) use launch::Launch;
pub(crate) use log::{Heap, Log, Stop};
pub(crate) use script::Shelf;
