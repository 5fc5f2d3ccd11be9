//! Compiles a program a second time, with an entry point that calls its host function.

use diagnostic::{Diagnostic, Error, Kind, Place, Result};

use super::{Signature, plain_call, stubs};
use crate::prelude::HOST_PASS_OPTION;
use crate::{Compiled, CompilerChoice, Source, Target, compile};

/// The symbol at which the interpreter starts.
pub const ENTRY: &str = "gpulab_entry";
const ENTRY_FILE: &str = "gpulab-std/entry.cu";

/// Host code is the same for every card. The file's kernels must still compile, so this is the
/// newest architecture that every compiler knows.
const HOST_TARGET: Target = Target::Debug(90);

/// A host function, compiled for the interpreter.
pub struct HostCode {
    /// The program, in which [`ENTRY`] calls the function.
    pub module: ptx::Module,
    /// Where the function is defined.
    pub definition: Place,
}

impl HostCode {
    /// Gives nothing if `source` does not define this function.
    pub fn compile(
        compiler: CompilerChoice,
        source: &Source,
        wanted: Signature,
    ) -> Result<Option<Self>> {
        let Some((compiled, definition)) = compile_for_host(compiler, source, wanted)? else {
            return Ok(None);
        };
        let mut module = compiled.program()?;
        stubs::mark_functions(&mut module, ENTRY);
        plain_call::refuse(&module, source, ENTRY)?;
        let is_only_declared =
            |it: &ptx::Function| !it.is_defined && it.source_name() == wanted.name();
        let is_defined = !module.functions.iter().any(is_only_declared);
        Ok(is_defined.then_some(Self { module, definition }))
    }
}

/// The program that calls the function, and where the function is defined, if it is.
pub(crate) fn compile_for_host(
    compiler: CompilerChoice,
    source: &Source,
    wanted: Signature,
) -> Result<Option<(Compiled, Place)>> {
    if let Some(prebuilt) = &source.prebuilt {
        let compiled = prebuilt.host_function(wanted.0);
        return Ok(compiled.map(|compiled| (compiled, Place::default())));
    }
    let Some((_, definition)) = definition_in(source, wanted) else {
        return Ok(None);
    };
    let compiled = compile(compiler, &with_entry(source, wanted), HOST_TARGET);
    Ok(unless_left_out(compiled, wanted, &definition)?.map(|it| (it, definition)))
}

/// The index of the file that seems to define the function, and the place.
pub(crate) fn definition_in(source: &Source, wanted: Signature) -> Option<(usize, Place)> {
    source.files.iter().enumerate().find_map(|(index, file)| {
        let line = wanted.line_of_definition(&file.code)?;
        Some((index, source.place(&file.name, line)))
    })
}

/// Reads what came of compiling with an entry point. Gives nothing if the definition was not one.
pub(crate) fn unless_left_out<T>(
    compiled: Result<T>,
    wanted: Signature,
    definition: &Place,
) -> Result<Option<T>> {
    match compiled {
        Err(Error::Compile(errors)) if is_in_entry(&errors) => {
            let is_left_out = errors.iter().any(|error| says_undefined(error, wanted));
            if is_left_out {
                Ok(None)
            } else {
                Err(misfit(wanted, definition.clone()))
            }
        }
        other => other.map(Some),
    }
}

/// Adds a kernel that calls the host function, without which the compiler might drop it.
fn with_entry(source: &Source, signature: Signature) -> Source {
    let mut source = source.clone().with_option(HOST_PASS_OPTION);
    if let Some(main) = source.files.first_mut() {
        main.code += &entry_point(ENTRY, signature);
    }
    source
}

/// The C++ of a function called `entry`, which takes the host function's parameters and passes on
/// its result.
pub(crate) fn entry_point(entry: &str, signature: Signature) -> String {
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
    format!(
        "\n#line 1 \"{ENTRY_FILE}\"\nextern \"C\" GPULAB_ENTRY void {entry}({}) {{ {body} }}\n",
        parameters.join(", ")
    )
}

pub(super) fn first_place(source: &Source, find: impl Fn(&str) -> Option<u32>) -> Option<Place> {
    let mut files = source.files.iter();
    files.find_map(|file| Some(source.place(&file.name, find(&file.code)?)))
}

pub(crate) fn is_in_entry(errors: &[Diagnostic]) -> bool {
    let place = errors.first().and_then(|error| error.places.first());
    place.is_some_and(|place| place.file == ENTRY_FILE)
}

pub(super) fn says_undefined(error: &Diagnostic, signature: Signature) -> bool {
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
        ..Diagnostic::error(Kind::Signature, message)
    }])
}
