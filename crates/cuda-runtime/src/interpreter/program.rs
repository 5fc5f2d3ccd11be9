//! Compiles a program a second time, for the interpreter to run its host function.

use std::cell::RefCell;
use std::sync::Arc;

use cuda_compile::host::{ENTRY, HostCode, Signature};
use cuda_compile::{CompilerChoice, Source};
use diagnostic::{Diagnostic, Error, Kind, Place, Result};
use simt::{HostOptions, HostThread, LaunchError};

use super::blocks::Blocks;
use crate::{Loaded, Slice};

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
    /// The `__managed__` variables, of which the device has the only copy.
    pub(crate) managed: Vec<(String, Slice<u8>)>,
}

impl HostProgram {
    /// Gives nothing if `source` does not define this function. `loaded` has its kernels.
    pub fn load(
        compiler: CompilerChoice,
        source: &Source,
        signature: &str,
        loaded: &dyn Loaded,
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
        let variables = module.variables.iter().filter(|it| it.is_managed);
        let on_device = variables.filter_map(|it| Some((it, loaded.variable(&it.name)?)));
        let (placed, managed) = on_device
            .map(|(it, memory)| {
                (
                    (it.name.clone(), memory.address),
                    (it.source_name(), memory),
                )
            })
            .unzip();
        let thread = HostThread::new(Arc::new(module), ENTRY, &placed, options);
        Ok(Some(Self {
            signature: signature.to_owned(),
            source: source.clone(),
            blocks: Blocks::default(),
            managed,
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
