//! Turns a [`Source`] into PTX, and into machine code for a card.

use diagnostic::{Error, Result};

use crate::output::Output;
use crate::prelude::{PRELUDE_NAME, RUNTIME, STANDARD};
use crate::{
    Clang, Compiled, Compiler, CompilerChoice, Source, Target, cache, clang, failure, nvrtc,
};

/// Compiles `source`, or finds the result of having done so before.
pub fn compile(compiler: CompilerChoice, source: &Source, target: Target) -> Result<Compiled> {
    if let Some(prebuilt) = &source.prebuilt {
        return prebuilt.compiled_for(target);
    }
    let compiler = compiler.find()?;
    let (options, prelude, parse_log): (_, _, fn(&str, &Source) -> _) = match compiler {
        Compiler::Nvrtc(_) => (
            nvrtc_options(source, target),
            [STANDARD, RUNTIME].concat(),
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
        Target::Debug(capability) => format!("-arch=compute_{capability} -G"),
        Target::Optimized(capability) => format!("-arch=compute_{capability} -lineinfo"),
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
