//! Finds out whether a card's assembler would take a program that only the simulator is to run.

use diagnostic::{Diagnostic, Error, Kind, Result, text};

use crate::{Compiler, CompilerChoice, KernelUsage, Source, Target, compile};

/// The most that a kernel may declare as `__shared__`, and a program as `__constant__`, on any card.
const STATIC_SHARED_BYTES: u64 = 48 << 10;
const CONSTANT_BYTES: u64 = 64 << 10;

/// What each kernel takes of a card with this compute capability, or the error with which that
/// card's assembler refuses `source`. `program` is its PTX. The list is empty where nobody can say.
pub fn assemble(
    compiler: CompilerChoice,
    source: &Source,
    program: &ptx::Module,
    capability: u32,
) -> Result<Vec<KernelUsage>> {
    // The optimiser may drop an array, so `program` alone never decides.
    let refusal = if let Compiler::Clang(_) = compiler.find()? {
        if excesses(program, source).is_empty() {
            return Ok(Vec::new());
        }
        Vec::new()
    } else {
        match KernelUsage::all_in(compiler, source, capability) {
            Err(Error::Compile(diagnostics)) => diagnostics,
            usage => return Ok(usage.unwrap_or_default()),
        }
    };
    let optimised = compile(compiler, source, Target::Optimized(capability))?.program()?;
    // Ours name the line and the fix, where the assembler gives a symbol and two numbers in hex.
    let errors = [excesses(&optimised, source), refusal];
    match errors.into_iter().find(|errors| !errors.is_empty()) {
        Some(errors) => Err(Error::Compile(errors)),
        None => Ok(Vec::new()),
    }
}

fn excesses(program: &ptx::Module, source: &Source) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (id, kernel) in program.kernels() {
        let bytes = program.static_shared_size(id);
        if bytes > STATIC_SHARED_BYTES {
            let message = format!(
                "`{}` declares {} bytes of shared memory, and a card's assembler allows {}; \
                 use less, or ask for it at the launch as `extern __shared__`",
                kernel.source_name(),
                text::count(bytes),
                text::count(STATIC_SHARED_BYTES)
            );
            errors.push(Diagnostic {
                places: source.place_of(program, kernel).into_iter().collect(),
                ..Diagnostic::error(Kind::Compile, message)
            });
        }
    }
    let constants = program
        .variables
        .iter()
        .filter(|it| it.space == ptx::Space::Const);
    let bytes: u64 = constants.map(|it| it.size).sum();
    if bytes > CONSTANT_BYTES {
        let message = format!(
            "the file declares {} bytes of constant memory, and a card has {}; \
             make the largest array `__device__` instead",
            text::count(bytes),
            text::count(CONSTANT_BYTES)
        );
        errors.push(Diagnostic::error(Kind::Compile, message));
    }
    errors
}
