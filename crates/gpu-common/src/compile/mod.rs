//! Turns a [`Source`] into PTX, and into machine code for a card.

mod cache;
mod compiler;
mod failure;
mod prebuilt;

pub use cache::cache_folder;
pub use compiler::{Compiler, CompilerKind};
pub(crate) use prebuilt::{Prebuilt, pack};

use crate::{Clang, Diagnostic, Error, Result, Source, clang, host, nvrtc};

pub(crate) const PRELUDE_NAME: &str = "gpulab-std/prelude.h";
pub(crate) const PRELUDE: &str = include_str!("prelude.h");

/// What to compile for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Unoptimised PTX, in which every access that the source makes is still there to be checked.
    Debug,
    /// Optimised PTX, which does the work that a card would do.
    Optimized,
    /// Machine code for a card of this compute capability: 90 for 9.0.
    Card(u32),
}

/// A compiled program.
#[derive(Debug)]
pub struct Compiled {
    /// Its PTX.
    pub ptx: String,
    /// Its machine code; empty unless the target is a card.
    pub cubin: Vec<u8>,
    /// What the compiler warned of.
    pub warnings: Vec<Diagnostic>,
    /// Everything that the compiler said, which for a card includes each kernel's register count.
    pub log: String,
}

impl Compiled {
    /// Its PTX, as a typed program.
    pub(crate) fn program(&self) -> Result<ptx::Module> {
        ptx::parse(&self.ptx).map_err(|error| {
            Error::Unsupported(format!("the compiler's PTX cannot be read: {error}"))
        })
    }
}

/// What the compiler made of a program.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Output {
    pub(crate) log: String,
    pub(crate) ptx: String,
    pub(crate) cubin: Vec<u8>,
}

impl Output {
    pub(crate) fn succeeded(&self) -> bool {
        !self.ptx.is_empty()
    }
}

/// Compiles `source`, or finds the result of having done so before.
pub fn compile(source: &Source, target: Target) -> Result<Compiled> {
    if let Some(prebuilt) = &source.prebuilt {
        return prebuilt.compiled_for(target);
    }
    let compiler = Compiler::get()?;
    let (options, prelude, parse_log): (_, _, fn(&str, &Source) -> _) = match compiler {
        Compiler::Nvrtc(_) => (
            nvrtc_options(source, target),
            [PRELUDE, host::RUNTIME].concat(),
            nvrtc::log::parse,
        ),
        Compiler::Clang(_) => (
            Clang::options(source, target)?,
            Clang::prelude(),
            clang::log::parse,
        ),
    };
    let mut files: Vec<(&str, &str)> = source
        .files
        .iter()
        .map(|file| (file.name.as_str(), file.code.as_str()))
        .collect();
    files.push((PRELUDE_NAME, &prelude));

    let entry = cache::Entry::new(&compiler.to_string(), &options, &files);
    let Output { ptx, cubin, log } = match entry.load() {
        Some(output) => output,
        None => {
            let output = match compiler {
                Compiler::Nvrtc(nvrtc) => nvrtc.compile(&files, &options)?,
                Compiler::Clang(clang) => clang.compile(&files, &options)?,
            };
            if !output.succeeded() {
                let diagnostics = parse_log(&output.log, source);
                return Err(Error::Compile(failure::explain(diagnostics, &output.log)));
            }
            entry.store(&output);
            output
        }
    };
    Ok(Compiled {
        ptx,
        cubin,
        warnings: parse_log(&log, source),
        log,
    })
}

fn nvrtc_options(source: &Source, target: Target) -> Vec<String> {
    let specific = match target {
        Target::Debug => "-arch=compute_75 -G".to_owned(),
        Target::Optimized => "-arch=compute_75 -lineinfo".to_owned(),
        Target::Card(capability) => format!("-arch=sm_{capability} -lineinfo --ptxas-options=-v"),
    };
    let common =
        format!("-std=c++17 -default-device --no-source-include --pre-include={PRELUDE_NAME}");
    let ours = common
        .split(' ')
        .chain(specific.split(' '))
        .map(str::to_owned);
    ours.chain(source.options.iter().cloned()).collect()
}
