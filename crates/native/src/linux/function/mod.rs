//! Runs a graded host function as a process, with a fresh one for each call.

mod child;
mod filter;
mod memory;
mod meter;
mod running;

use std::cell::RefCell;
use std::rc::Rc;

use cuda_compile::Source;
use cuda_compile::native::Executable;
use cuda_runtime::{Call, HostRun, Loaded};
use diagnostic::Result;

use self::running::Running;
use super::lines::Lines;

/// A host function that is ready to be called.
pub struct Function {
    executable: Executable,
    lines: RefCell<Lines>,
}

impl Function {
    /// Takes what nvcc has built.
    pub fn new(executable: Executable) -> Self {
        Self {
            executable,
            lines: RefCell::default(),
        }
    }

    /// Its declaration.
    pub fn signature(&self) -> &str {
        &self.executable.signature
    }

    /// Runs it up to its first wait for the device. `loaded` has the kernels of its `source`.
    pub fn start<'a>(
        &'a self,
        loaded: &'a dyn Loaded,
        source: &'a Source,
        call: Call,
    ) -> Result<HostRun<'a>> {
        let process = Running::new(&self.executable, &self.lines, loaded, source)?;
        HostRun::start_process(loaded, (source, self.signature()), Rc::new(process), call)
    }
}
