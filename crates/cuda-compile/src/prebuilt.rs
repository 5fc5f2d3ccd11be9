//! A program compiled ahead of time for every device, so that it can travel without its source.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use diagnostic::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::{Compiled, Target};

pub(crate) const FORMAT: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Prebuilt {
    pub(crate) format: u32,
    pub(crate) debug_ptx: String,
    pub(crate) optimized_ptx: String,
    /// By compute capability: the CUBIN in base 64, and the compiler's log.
    pub(crate) cards: BTreeMap<u32, (String, String)>,
    /// By signature: the PTX of each host function that the program defines.
    pub(crate) host_functions: BTreeMap<String, String>,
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

    pub(crate) fn compiled_for(&self, target: Target) -> Result<Compiled> {
        let ptx = if let Target::Debug(_) = target {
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
