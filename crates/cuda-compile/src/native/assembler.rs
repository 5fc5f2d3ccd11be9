//! Turns PTX into machine code with ptxas, through the cache.

use std::process::Command;

use diagnostic::{Error, Result};

use super::folders::{self, unusable};
use super::object::failure;
use super::store::{Product, Slot, digest};
use super::toolkit::{Destination, Toolkit};

impl Toolkit {
    /// Gives a CUBIN, and a log with each kernel's registers and shared memory.
    pub(super) fn assemble(&self, ptx: &str, capability: u32, options: &[&str]) -> Result<Product> {
        let mut target = format!("sm_{}", Destination::Simulator(capability).capability());
        if ptx.contains(&format!(".target {target}a")) {
            target.push('a');
        }
        let mut ptxas = Command::new(self.tool("ptxas"));
        ptxas
            .args(["-v", "-arch", &target, "unit.ptx", "-o", "unit.cubin"])
            .args(options);
        let slot = Slot::new(
            &format!("{} {ptxas:?} {}", self.identity(), digest([ptx])),
            "cubin",
        );
        if let Some(assembled) = slot.load() {
            return Ok(assembled);
        }

        let scratch = folders::scratch().map_err(unusable)?;
        folders::write(&scratch.path().join("unit.ptx"), ptx).map_err(unusable)?;
        let output = ptxas.current_dir(&scratch).output().map_err(unusable)?;
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.code().is_none() {
            return Err(Error::Setup(format!(
                "ptxas did not finish ({})",
                output.status
            )));
        }
        if !output.status.success() {
            return Err(failure("the kernel does not assemble", &log));
        }
        slot.store(&scratch.path().join("unit.cubin"), Vec::new(), log)
            .map_err(unusable)
    }
}
