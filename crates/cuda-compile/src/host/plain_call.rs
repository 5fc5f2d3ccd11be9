//! Refuses a call of a kernel that lacks its `<<<>>>`, as nvcc does.
//!
//! NVRTC takes host code for device code, and copies the kernel's body into the caller. So the
//! mistake shows as a line that names a kernel, followed by the lines of that kernel.

use std::collections::HashSet;

use diagnostic::{Diagnostic, Error, Kind, Result};
use ptx::{Function, Module};

use super::is_word_part;
use crate::Source;

pub(super) fn refuse(module: &Module, source: &Source, entry: &str) -> Result<()> {
    let kernels = module.kernels().filter(|(_, kernel)| kernel.name != entry);
    for (_, kernel) in kernels {
        let name = kernel.source_name();
        let name = name
            .split('<')
            .next()
            .and_then(|path| path.rsplit(':').next())
            .unwrap_or_default();
        let own: HashSet<_> = locations(module, kernel).into_iter().collect();
        let functions = module
            .functions
            .iter()
            .filter(|function| !function.is_kernel);
        let calls = functions.flat_map(|function| {
            let all = locations(module, function);
            let steps = all
                .windows(2)
                .filter(|pair| !own.contains(&pair[0]) && own.contains(&pair[1]));
            steps.map(|pair| pair[0]).collect::<Vec<_>>()
        });
        let mut places = calls.filter_map(|(file, line, _)| {
            Some(source.place(module.files.get(file as usize)?, line))
        });
        let is_call = |text: &str| {
            !text.contains("<<<") && text.split(|c| !is_word_part(c)).any(|word| word == name)
        };
        if let Some(place) = places.find(|place| is_call(&place.text)) {
            let message = format!(
                "`{name}` is a kernel, and a kernel is launched with <<<blocks, threads>>>"
            );
            return Err(Error::Compile(vec![Diagnostic {
                places: vec![place],
                notes: vec![format!(
                    "write {name}<<<blocks, threads>>>(...), with enough threads for the work"
                )],
                ..Diagnostic::error(Kind::Compile, message)
            }]));
        }
    }
    Ok(())
}

/// The files, lines and columns that its instructions pass through, in order, however they were inlined.
fn locations(module: &Module, function: &Function) -> Vec<(u32, u32, u32)> {
    let mut all: Vec<_> = function
        .body
        .iter()
        .filter_map(|instruction| instruction.location)
        .map(|id| module.location(id))
        .map(|at| (at.file, at.line, at.column))
        .collect();
    all.dedup();
    all
}
