//! Builds a graded [`Source`] with nvcc: its kernels for any device, and its host function as an
//! executable that makes one call of it.

mod executable;
mod job;
mod log;

use std::collections::BTreeMap;
use std::path::PathBuf;

use diagnostic::{Diagnostic, Error, Result};

pub use self::executable::Executable;
use self::job::{Functions, Job, Made};
use super::confinement::Confinement;
use super::driver::Driver;
use super::toolkit::{Destination, Toolkit};
use crate::Source;
use crate::host::{Signature, definition_in, is_in_entry, unless_left_out};
use crate::prebuilt::{FORMAT, Prebuilt};
use crate::source::Route;

/// What nvcc made of a source.
pub struct Built {
    /// The same source, which [`compile`](crate::compile) now has only to look up.
    pub source: Source,
    /// What nvcc warned of.
    pub warnings: Vec<Diagnostic>,
    /// Its host function, if it defines one.
    pub executable: Option<Executable>,
}

impl Toolkit {
    /// Builds `source` for a card of `capability`, with the first of these host functions that it
    /// defines, or finds the result of having done so before.
    pub fn build_function(
        &self,
        source: &Source,
        signatures: &[&str],
        capability: u32,
    ) -> Result<Built> {
        let driver = Driver::new(self, Destination::Simulator(capability))?;
        let mut source = source.with_system_headers();
        let job = Job {
            driver: &driver,
            source: &source,
        };
        let (mut made, mut executable) = (None, None);
        for &signature in signatures {
            let wanted = Signature(signature);
            let Some((file, definition)) = definition_in(&source, wanted) else {
                continue;
            };
            made = unless_left_out(build(&job, file, wanted), wanted, &definition)?;
            if let Some((index, (program, _))) = &made {
                let readable = [program.clone(), driver.home.join("lib64")];
                executable = Some(Executable {
                    signature: signature.to_owned(),
                    file: program.clone(),
                    index: *index,
                    sets_up_in: (source.route == Route::Native)
                        .then(|| source.files[file].name.clone()),
                    confinement: source
                        .is_confined()
                        .then(|| Confinement::to_libraries(self).reading(readable)),
                });
                break;
            }
        }
        let (_, made) = made.map_or_else(|| job.run(Functions::default()), |(_, it)| Ok(it))?;
        source.prebuilt = Some(Prebuilt {
            format: FORMAT,
            debug_ptx: made.debug_ptx,
            optimized_ptx: made.optimized_ptx,
            cards: [(capability, made.cubin)].into(),
            host_functions: BTreeMap::new(),
        });
        Ok(Built {
            warnings: log::warnings(&made.log, &source),
            source,
            executable,
        })
    }
}

/// Builds `wanted`, which the file of this index defines, and gives its place in the executable.
/// That has the file's other host functions too, unless a mistake in declaring one spoils it.
fn build(job: &Job, file: usize, wanted: Signature) -> Result<(usize, (PathBuf, Made))> {
    let signatures = &[wanted];
    let alone = Functions { file, signatures };
    let named = job.source.built_together.iter().map(|it| Signature(it));
    let is_here = |it: &Signature| definition_in(job.source, *it).is_some_and(|it| it.0 == file);
    let signatures: &Vec<_> = &named.filter(is_here).collect();
    let place = signatures.iter().position(|it| it.0 == wanted.0);
    if let Some(index) = place.filter(|_| job.cached(alone).is_none()) {
        match job.run(Functions { file, signatures }) {
            Err(Error::Compile(errors)) if is_in_entry(&errors) => {}
            built => return Ok((index, built?)),
        }
    }
    Ok((0, job.run(alone)?))
}
