//! Turns a PTX entry point into a [`Kernel`].
//!
//! Calls are inlined, so a segment's number says both where a lane is and how it got there. That is
//! what tells two calls of one helper's barrier apart, and what lets a finding blame the call.

mod access;
mod allocate;
mod assignments;
mod asynchronous;
mod builder;
mod call;
mod collective;
mod flow;
mod frame;
mod function;
mod fuse;
mod layout;
mod matrix;
mod merging;
mod operands;
mod places;
mod prune;
mod rows;
mod simplify;
mod spelling;
mod task;
mod undefined;
mod usage;
mod variables;

use ptx::{FunctionId, Module};

use crate::LaunchError;
use crate::kernel::Kernel;
use builder::Builder;
pub(crate) use builder::Externs;

/// Whether a kernel keeps every operation of its PTX.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Arithmetic {
    /// It leaves out what it can, and runs faster.
    Simplified,
    /// It keeps them, for the time model: a card does them all.
    AsWritten,
    /// It keeps them, and marks each assignment to a variable of the user's.
    Traced,
}

/// Lowers `entry`. `addresses` has the address of each of the module's global and constant variables.
pub(crate) fn lower(
    module: &Module,
    addresses: &[Option<u64>],
    entry: FunctionId,
    externs: Externs,
    arithmetic: Arithmetic,
) -> Result<Kernel, LaunchError> {
    let mut builder = Builder::new(module, addresses, externs);
    let is_checkable = arithmetic == Arithmetic::Simplified && externs == Externs::Device;
    builder.reads_source = is_checkable && module.is_debug;
    builder.is_traced = arithmetic == Arithmetic::Traced;
    builder.place_shared_variables(entry)?;
    builder.lower_entry(entry)?;
    let variables = std::mem::take(&mut builder.variables);
    let holders = std::mem::take(&mut builder.holders);
    let (mut kernel, mut rows) = builder.finish();
    kernel.has_grid_barrier = module.has_grid_barrier(entry);
    layout::arrange(&mut kernel);
    if !variables.is_empty() {
        undefined::mark_unset(&mut kernel, &variables);
    }
    if arithmetic == Arithmetic::Traced {
        assignments::mark(&mut kernel, &rows, &holders);
    }
    merging::mark_atomics(&mut kernel, rows.len());
    if arithmetic == Arithmetic::Simplified {
        simplify::simplify(&mut kernel, &rows);
        fuse::fuse_addresses(&mut kernel, &mut rows);
        prune::prune(&mut kernel, &mut rows);
    }
    layout::mark_polling_loops(&mut kernel);
    variables::find_local_words(&mut kernel);
    if is_checkable {
        usage::describe_accesses(&mut kernel, rows.len());
    }
    allocate::place_registers(&mut kernel, &rows);
    simplify::find_steady(&mut kernel);
    Ok(kernel)
}
