//! Keeps the last few programs that were parsed, since a worker loads the same ones for case after case.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use cuda_compile::Compiled;

use crate::Result;

/// Both builds of a few solutions. One that uses Thrust has megabytes of PTX.
const MOST_KEPT: usize = 8;

/// Each with its PTX, the last to be used first.
static KEPT: Mutex<VecDeque<(String, Arc<ptx::Module>)>> = Mutex::new(VecDeque::new());

/// The typed program of `compiled`.
pub(crate) fn program(compiled: &Compiled) -> Result<Arc<ptx::Module>> {
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let place = kept.iter().position(|(ptx, _)| *ptx == compiled.ptx);
    let (ptx, program) = match place.and_then(|place| kept.remove(place)) {
        Some(found) => found,
        None => (compiled.ptx.clone(), Arc::new(compiled.program()?)),
    };
    kept.push_front((ptx, Arc::clone(&program)));
    kept.truncate(MOST_KEPT);
    Ok(program)
}
