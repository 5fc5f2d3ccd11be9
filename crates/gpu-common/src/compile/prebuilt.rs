//! A program compiled ahead of time for every device, so that it can travel without its source.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Serialize};

use super::{Compiled, Target, compile};
use crate::{Error, Result, Source};

const FORMAT: u32 = 2;

/// Machine code also runs on cards of the same major version and a later minor one.
const CAPABILITIES: [u32; 6] = [75, 80, 86, 90, 100, 120];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Prebuilt {
    format: u32,
    debug_ptx: String,
    optimized_ptx: String,
    /// By compute capability: the CUBIN in base 64, and the compiler's log.
    cards: BTreeMap<u32, (String, String)>,
    /// By signature: the PTX of each host function that the program defines.
    host_functions: BTreeMap<String, String>,
}

/// Compiles `source` for every device, and packs it with the PTX of its host functions.
pub(crate) fn pack(source: &Source, host_functions: BTreeMap<String, String>) -> Result<String> {
    let for_card = |capability| {
        let Compiled { cubin, log, .. } = compile(source, Target::Card(capability))?;
        Ok((capability, (BASE64.encode(cubin), log)))
    };
    let prebuilt = Prebuilt {
        format: FORMAT,
        debug_ptx: compile(source, Target::Debug)?.ptx,
        optimized_ptx: compile(source, Target::Optimized)?.ptx,
        cards: CAPABILITIES
            .into_iter()
            .map(for_card)
            .collect::<Result<_>>()?,
        host_functions,
    };
    serde_json::to_string(&prebuilt).map_err(|error| Error::Setup(error.to_string()))
}

impl Prebuilt {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        serde_json::from_str(text)
            .ok()
            .filter(|it: &Self| it.format == FORMAT)
            .ok_or_else(damaged)
    }

    pub(crate) fn host_function(&self, signature: &str) -> Option<Compiled> {
        let ptx = self.host_functions.get(signature)?;
        Some(ptx_alone(ptx))
    }

    pub(super) fn compiled_for(&self, target: Target) -> Result<Compiled> {
        let ptx = if target == Target::Debug {
            &self.debug_ptx
        } else {
            &self.optimized_ptx
        };
        let mut compiled = ptx_alone(ptx);
        if let Target::Card(capability) = target {
            let (major, minor) = (capability / 10, capability % 10);
            let Some((_, (cubin, log))) = self.cards.range(10 * major..=capability).next_back()
            else {
                return Err(Error::Setup(format!(
                    "this handout has no solutions for a card of compute capability {major}.{minor}; \
                     use --device sim, or ask your instructor for a newer one"
                )));
            };
            compiled.cubin = BASE64.decode(cubin).map_err(|_| damaged())?;
            compiled.log.clone_from(log);
        }
        Ok(compiled)
    }
}

fn ptx_alone(ptx: &str) -> Compiled {
    Compiled {
        ptx: ptx.to_owned(),
        cubin: Vec::new(),
        warnings: Vec::new(),
        log: String::new(),
    }
}

fn damaged() -> Error {
    Error::Setup("a .prebuilt file is damaged; restore it from your handout".to_owned())
}
