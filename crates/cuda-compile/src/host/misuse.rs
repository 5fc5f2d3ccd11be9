//! What can be said of host code before it runs: that it is in a kernel, missing, or never called.

use diagnostic::{Diagnostic, Error, Kind, Result, Severity};

use super::entry::{first_place, says_undefined};
use super::signature::{Signature, line_of_launch};
use crate::Source;

/// Refuses a kernel that does what only a host function may.
pub fn check_kernels(program: &ptx::Module, source: &Source) -> Result<()> {
    let is_for_the_host = |id: ptx::FunctionId| {
        let ptx::Function {
            name, is_defined, ..
        } = program.function(id);
        !is_defined && (name.starts_with("gpulab_") || name == "cudaLaunchDeviceV2")
    };
    let mut kernels = program.kernels();
    let Some((_, kernel)) = kernels.find(|(id, _)| {
        program
            .reachable_functions(*id)
            .into_iter()
            .any(is_for_the_host)
    }) else {
        return Ok(());
    };
    let message = format!(
        "the kernel `{}` makes a launch, or calls the CUDA runtime or `exit`; only a host function can",
        kernel.source_name()
    );
    Err(Error::Compile(vec![Diagnostic {
        places: source.place_of(program, kernel).into_iter().collect(),
        ..Diagnostic::error(Kind::Compile, message)
    }]))
}

/// Says what to write, if the program calls one of these host functions and does not define it.
pub fn explain_missing(mut error: Error, signatures: &[&str]) -> Error {
    if let Error::Compile(diagnostics) = &mut error {
        for diagnostic in diagnostics {
            let missing = signatures
                .iter()
                .find(|it| says_undefined(diagnostic, Signature(it)));
            diagnostic.notes.extend(missing.map(|signature| {
                format!(
                    "a host function can call only what you wrote, not the given launch code: \
                     define `{signature}` in that problem's file, and #include the file here"
                )
            }));
        }
    }
    error
}

/// Warns of launches that will never run, most likely because the function's name is misspelt.
pub fn unused_launches(source: &Source, signature: &str) -> Option<Diagnostic> {
    let message = format!(
        "the file does not define `{signature}`, so the given launch code runs and this launch does not"
    );
    Some(Diagnostic {
        severity: Severity::Warning,
        places: vec![first_place(source, line_of_launch)?],
        ..Diagnostic::error(Kind::Host, message)
    })
}
