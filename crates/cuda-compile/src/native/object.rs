//! Compiles one source file to an object, through the cache.

use std::path::{Path, PathBuf};
use std::{env, fs};

use diagnostic::{Diagnostic, Error, Kind, Result};
use rayon::prelude::*;

use super::arguments::Arguments;
use super::driver::Driver;
use super::folders::{self, unusable};
use super::releases::CURAND;
use super::store::{Product, Slot};

/// The options that say what to make and where to put it, or that matter only to a link.
const NOT_FOR_COMPILING: [&str; 19] = [
    "-o",
    "-odir",
    "-c",
    "-dlink",
    "-lib",
    "-link",
    "-run",
    "-run-args",
    "-MD",
    "-MMD",
    "-MF",
    "-MT",
    "-MP",
    "-l",
    "-L",
    "-Xlinker",
    "-Xnvlink",
    "-Xarchive",
    "-cudart",
];

/// The variables that change what nvcc or the C++ compiler makes.
pub(super) const VARIABLES: [&str; 6] = [
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "NVCC_PREPEND_FLAGS",
    "NVCC_APPEND_FLAGS",
    "NVCC_CCBIN",
];

/// Whether an input is to be compiled, and not handed to the linker.
pub(super) fn is_source(input: &str, arguments: &Arguments) -> bool {
    match Path::new(input).extension().and_then(|it| it.to_str()) {
        Some("cu" | "c" | "cc" | "cpp" | "cxx") => true,
        Some("o" | "obj" | "a" | "so") => false,
        _ => arguments.has_any(&["-x"]),
    }
}

impl Driver<'_> {
    /// Compiles the sources among the inputs side by side. Gives each with its object.
    pub(super) fn compile_all(&self, arguments: &Arguments) -> Result<Vec<(String, Product)>> {
        let sources = arguments
            .inputs
            .par_iter()
            .filter(|input| is_source(input, arguments));
        let compile =
            |source: &String| Ok((source.clone(), self.compile(source, arguments.clone())?));
        // Collected first, so that the failure which is reported is always the first file's.
        sources
            .map(compile)
            .collect::<Vec<_>>()
            .into_iter()
            .collect()
    }

    pub(super) fn compile(&self, source: &str, mut arguments: Arguments) -> Result<Product> {
        arguments.remove(&NOT_FOR_COMPILING);
        arguments.inputs = vec![source.to_owned()];
        if !arguments.has_any(&["-dc", "-dw", "-ptx"]) {
            arguments.flag("-c");
        }
        let context = (env::current_dir().ok(), VARIABLES.map(env::var_os));
        let command = self.command(&arguments, Path::new(""));
        let words: Vec<_> = command.get_args().collect();
        let slot = Slot::new(&format!("{:?} {words:?} {context:?}", self.compiler), "o");
        if let Some(object) = slot.load() {
            return Ok(object);
        }

        let scratch = folders::scratch().map_err(unusable)?;
        let (object, rule) = (scratch.path().join("unit.o"), scratch.path().join("unit.d"));
        arguments.flag("-MD");
        arguments.set("-MT", "unit");
        arguments.set("-MF", rule.to_string_lossy());
        arguments.set("-o", object.to_string_lossy());
        loop {
            let (succeeded, log) = self.run(&arguments, scratch.path())?;
            if succeeded {
                let inputs = prerequisites(&fs::read_to_string(rule).map_err(unusable)?);
                return slot.store(&object, inputs, log).map_err(unusable);
            }
            if !supply_what_is_missing(&log, &mut arguments)? {
                return Err(failure(&format!("{source} does not compile"), &log));
            }
        }
    }
}

/// Mends a failure that is not the program's fault, and says whether to try again.
pub(super) fn supply_what_is_missing(log: &str, arguments: &mut Arguments) -> Result<bool> {
    let lacks_curand = |line: &str| {
        let error = line.split_once("fatal error: ");
        error.is_some_and(|(_, what)| what.trim_start_matches('\'').starts_with("curand"))
    };
    if log.lines().any(lacks_curand) && CURAND.installed().is_none() {
        return CURAND.install().map(|_| true);
    }
    // Thrust and CUB took older standards when the program was written.
    if log.contains("at least C++") && arguments.value("-std") != Some("c++17") {
        arguments.set("-std", "c++17");
        return Ok(true);
    }
    // It doubles the time of a small build, so it waits until it is needed.
    if log.contains("requires --extended-lambda") && !arguments.has_any(&["-extended-lambda"]) {
        arguments.flag("-extended-lambda");
        return Ok(true);
    }
    Ok(false)
}

/// An error in the tools' own words.
pub(super) fn failure(summary: &str, log: &str) -> Error {
    let message = format!("{summary}:\n{}", log.trim_end());
    Error::Compile(vec![Diagnostic::error(Kind::Compile, message)])
}

/// The files in a rule that nvcc wrote for make: one to a line, with its spaces escaped.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let (_, files) = rule.split_once(':').unwrap_or_default();
    let names = files.lines().map(|line| line.trim_end_matches('\\').trim());
    let names = names.filter(|name| !name.is_empty());
    names.map(|name| name.replace("\\ ", " ").into()).collect()
}
