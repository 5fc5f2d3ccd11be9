//! Compiles a program a second time, for the interpreter to run its host function.

use std::cell::RefCell;
use std::sync::Arc;

use cuda_compile::host::{ENTRY, HostCode, Signature};
use cuda_compile::{CompilerChoice, Source};
use diagnostic::{Diagnostic, Error, Kind, Place, Result};
use simt::{HostOptions, HostThread, LaunchError};

use crate::blocks::Blocks;

/// The unoptimised PTX instructions that one call may run, besides those that its launches earn.
pub(crate) const INSTRUCTION_BUDGET: u64 = 1_000_000;
/// The most bytes in variables at file scope.
const VARIABLE_BYTES: u64 = 2 << 30;

/// A host function that is ready to be called.
pub struct HostProgram {
    /// Its declaration.
    pub signature: String,
    pub(crate) source: Source,
    pub(crate) thread: RefCell<HostThread>,
    pub(crate) blocks: Blocks,
}

impl HostProgram {
    /// Gives nothing if `source` does not define this function.
    pub fn load(
        compiler: CompilerChoice,
        source: &Source,
        signature: &str,
    ) -> Result<Option<Self>> {
        let Some(HostCode { module, definition }) =
            HostCode::compile(compiler, source, Signature(signature))?
        else {
            return Ok(None);
        };
        let options = HostOptions {
            instruction_budget: INSTRUCTION_BUDGET,
            memory_limit: VARIABLE_BYTES,
        };
        let thread = HostThread::new(Arc::new(module), ENTRY, options);
        Ok(Some(Self {
            signature: signature.to_owned(),
            source: source.clone(),
            blocks: Blocks::default(),
            thread: RefCell::new(thread.map_err(|error| refusal(error, source, definition))?),
        }))
    }
}

/// A host function runs on the interpreter even beside a card, so this is final.
fn refusal(error: LaunchError, source: &Source, definition: Place) -> Error {
    let (message, place) = match error {
        LaunchError::Unsupported { name, file, line } => (
            format!("a host function cannot use `{name}`"),
            source.place(&file, line),
        ),
        other => (
            format!("this host function cannot be run: {other}"),
            definition,
        ),
    };
    Error::Compile(vec![Diagnostic {
        places: vec![place],
        ..Diagnostic::error(Kind::Compile, message)
    }])
}
