//! Compiles a program a second time, for the interpreter to run its host function.

use std::cell::RefCell;
use std::sync::Arc;

use simt::{HostOptions, HostThread, LaunchError};

use super::blocks::Blocks;
use super::signature::{Signature, line_of_launch};
use crate::{Diagnostic, Error, Place, Result, Severity, Source, Target, compile};

/// The unoptimised PTX instructions that one call may run, besides those that its launches earn.
pub(super) const INSTRUCTION_BUDGET: u64 = 1_000_000;
/// The most bytes in variables at file scope.
const VARIABLE_BYTES: u64 = 2 << 30;

const ENTRY: &str = "gpulab_entry";
const ENTRY_FILE: &str = "gpulab-std/entry.cu";

/// A host function that is ready to be called.
pub(crate) struct HostProgram {
    pub(crate) signature: String,
    pub(super) source: Source,
    pub(super) thread: RefCell<HostThread>,
    pub(super) blocks: Blocks,
}

impl HostProgram {
    /// Gives nothing if `source` does not define this function.
    pub(crate) fn load(source: &Source, signature: &str) -> Result<Option<Self>> {
        let wanted = Signature(signature);
        let Some(definition) = first_place(source, |text| wanted.line_of_definition(text)) else {
            return Ok(None);
        };
        let mut module = match compile(&with_entry(source, wanted), Target::Debug) {
            Ok(compiled) => compiled.program()?,
            Err(Error::Compile(errors)) if is_in_entry(&errors) => {
                let is_left_out = errors.iter().any(|error| says_undefined(error, wanted));
                return if is_left_out {
                    Ok(None)
                } else {
                    Err(misfit(wanted, definition))
                };
            }
            Err(error) => return Err(error),
        };
        super::stubs::mark_functions(&mut module, ENTRY);
        let is_only_declared =
            |it: &ptx::Function| !it.is_defined && it.source_name() == wanted.name();
        if module.functions.iter().any(is_only_declared) {
            return Ok(None);
        }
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

/// Adds a kernel that calls the host function, without which the compiler might drop it.
fn with_entry(source: &Source, signature: Signature) -> Source {
    let names: Vec<String> = (0..signature.parameter_names().count())
        .map(|index| format!("gpulab_{index}"))
        .collect();
    // The parameters' own names may be macros by now: `N` often is.
    let typed = signature
        .parameters()
        .split(',')
        .zip(signature.parameter_names())
        .zip(&names);
    let parameters: Vec<String> = typed
        .map(|((parameter, own), name)| {
            format!("{} {name}", parameter.trim().trim_end_matches(own))
        })
        .collect();
    let call = format!("::{}({})", signature.name(), names.join(", "));
    let body = match signature.result_type() {
        "void" => format!("{call};"),
        other => format!(
            "{other} gpulab_result = {call}; gpulab_return(&gpulab_result, sizeof gpulab_result);"
        ),
    };
    let mut source = source.clone().with_option(super::PASS_OPTION);
    if let Some(main) = source.files.first_mut() {
        main.code += &format!(
            "\n#line 1 \"{ENTRY_FILE}\"\nextern \"C\" GPULAB_ENTRY void {ENTRY}({}) {{ {body} }}\n",
            parameters.join(", ")
        );
    }
    source
}

fn first_place(source: &Source, find: impl Fn(&str) -> Option<u32>) -> Option<Place> {
    let mut files = source.files.iter();
    files.find_map(|file| Some(source.place(&file.name, find(&file.code)?)))
}

fn is_in_entry(errors: &[Diagnostic]) -> bool {
    let place = errors.first().and_then(|error| error.places.first());
    place.is_some_and(|place| place.file == ENTRY_FILE)
}

fn says_undefined(error: &Diagnostic, signature: Signature) -> bool {
    let name = signature.name();
    error.message == format!("identifier \"{name}\" is undefined")
        || error.message == format!("the global scope has no \"{name}\"")
}

fn misfit(Signature(wanted): Signature, definition: Place) -> Error {
    let message = format!("the host function must be declared as `{wanted}`");
    Error::Compile(vec![Diagnostic {
        places: vec![definition],
        notes: vec![
            "if this is a helper and not the host function, give it another name".to_owned(),
        ],
        ..Diagnostic::error("signature", message)
    }])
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
        ..Diagnostic::error("compile", message)
    }])
}

/// Refuses a kernel that does what only a host function may.
pub(crate) fn check_kernels(program: &ptx::Module, source: &Source) -> Result<()> {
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
    let location = kernel.location.map(|id| program.location(id));
    let place =
        location.and_then(|at| Some(source.place(program.files.get(at.file as usize)?, at.line)));
    Err(Error::Compile(vec![Diagnostic {
        places: place.into_iter().collect(),
        ..Diagnostic::error("compile", message)
    }]))
}

/// Says what to write, if the program calls one of these host functions and does not define it.
pub(crate) fn explain_missing(mut error: Error, signatures: &[&str]) -> Error {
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
pub(crate) fn unused_launches(source: &Source, signature: &str) -> Option<Diagnostic> {
    let message = format!(
        "the file does not define `{signature}`, so the given launch code runs and this launch does not"
    );
    Some(Diagnostic {
        severity: Severity::Warning,
        places: vec![first_place(source, line_of_launch)?],
        ..Diagnostic::error("host", message)
    })
}
