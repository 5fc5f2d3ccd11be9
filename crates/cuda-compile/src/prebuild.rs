//! Compiles a program ahead of time for every device.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use diagnostic::{Error, Result};

use crate::host::{Signature, compile_for_host};
use crate::prebuilt::{FORMAT, Prebuilt};
use crate::{Compiled, CompilerChoice, Source, Target, compile};

/// Machine code also runs on cards of the same major version and a later minor one.
const CAPABILITIES: [u32; 6] = [75, 80, 86, 90, 100, 120];

/// The simulator's PTX is made once, for the card that it stands for by default.
const SIMULATED: u32 = 90;

/// Compiles `source` for every device, with whichever of these host functions it defines.
/// [`Source::prebuilt`] reads the text that this gives. Students' drivers may be old, so any
/// choice of NVRTC means [`CompilerChoice::Portable`].
pub fn prebuild(compiler: CompilerChoice, source: &Source, signatures: &[&str]) -> Result<String> {
    compiler.allow_card()?;
    let compiler = CompilerChoice::Portable;
    let mut host_functions = BTreeMap::new();
    for &signature in signatures {
        if let Some((compiled, _)) = compile_for_host(compiler, source, Signature(signature))? {
            host_functions.insert(signature.to_owned(), compiled.ptx);
        }
    }
    let for_card = |capability| {
        let Compiled { cubin, log, .. } = compile(compiler, source, Target::Card(capability))?;
        Ok((capability, (BASE64.encode(cubin), log)))
    };
    let prebuilt = Prebuilt {
        format: FORMAT,
        debug_ptx: compile(compiler, source, Target::Debug(SIMULATED))?.ptx,
        optimized_ptx: compile(compiler, source, Target::Optimized(SIMULATED))?.ptx,
        cards: CAPABILITIES
            .into_iter()
            .map(for_card)
            .collect::<Result<_>>()?,
        host_functions,
    };
    serde_json::to_string(&prebuilt).map_err(|error| Error::Setup(error.to_string()))
}
