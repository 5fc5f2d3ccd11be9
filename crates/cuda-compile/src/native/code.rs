//! The PTX that a program carries, which `steps/fatbinary` put there.

use std::io;
use std::path::Path;
use std::sync::OnceLock;

use diagnostic::{Error, Result};

use super::folders::{is_library_file, tidied};
use super::toolkit::Toolkit;
use crate::usage::KernelUsage;

/// The first word of what a program registers, where NVIDIA's fat binaries have a mark of theirs.
const MARK: u64 = u64::from_le_bytes(*b"gpulab\0\x01");
const MAX_PTX_BYTES: u64 = 1 << 31;

/// The device code of one translation unit, or of several that are linked.
#[derive(Clone, Debug)]
pub struct DeviceCode {
    units: Vec<Unit>,
    /// Kept, since each kernel's usage needs it.
    optimized: OnceLock<Result<ptx::Module>>,
}

#[derive(Clone, Debug)]
struct Unit {
    is_relocatable: bool,
    debug: String,
    optimized: String,
}

impl DeviceCode {
    /// Reads what a process registered at `wrapper_address`, which `elf_file` maps. `memory` fills
    /// a buffer from an address in the process.
    pub fn read(
        wrapper_address: u64,
        elf_file: &Path,
        memory: &dyn Fn(u64, &mut [u8]) -> io::Result<()>,
    ) -> Result<Self> {
        let file = elf_file.display();
        let unreadable =
            |reason: &str| Error::Setup(format!("cannot read the kernels of {file}: {reason}"));
        let read = |address, into: &mut [u8]| {
            memory(address, into).map_err(|error| unreadable(&error.to_string()))
        };
        let word = |index: u64| {
            let mut bytes = [0; 8];
            read(wrapper_address.wrapping_add(8 * index), &mut bytes)
                .map(|()| u64::from_le_bytes(bytes))
        };
        let text = |start: u64, end: u64| {
            let length = end.checked_sub(start).filter(|&it| it <= MAX_PTX_BYTES);
            let mut bytes = vec![0; length.ok_or_else(|| unreadable("they are damaged"))? as usize];
            read(start, &mut bytes).map(|()| String::from_utf8_lossy(&bytes).into_owned())
        };
        if word(0)? != MARK {
            return Err(Error::Unsupported(format!(
                "{file} has kernels that were not compiled for the simulator; \
                 build all of it again under `gpulab exec`"
            )));
        }
        let unit = Unit {
            is_relocatable: word(1)? != 0,
            debug: text(word(2)?, word(3)?)?,
            optimized: text(word(3)?, word(4)?)?,
        };
        Ok(Self {
            units: vec![unit],
            optimized: OnceLock::new(),
        })
    }

    /// Joins relocatable units, so that each can use the others' functions and variables.
    pub fn link(parts: Vec<Self>) -> Self {
        let units = parts.into_iter().flat_map(|part| part.units).collect();
        Self {
            units,
            optimized: OnceLock::new(),
        }
    }

    /// The typed program: as a card would run it, or unoptimised, for the checks.
    ///
    /// The paths of the libraries' headers start with `gpulab-std/`. The others are absolute.
    pub fn program(&self, optimized: bool) -> Result<ptx::Module> {
        if optimized {
            self.optimized().cloned()
        } else {
            self.parse(|unit| &unit.debug)
        }
    }

    fn optimized(&self) -> Result<&ptx::Module> {
        let parsed = self
            .optimized
            .get_or_init(|| self.parse(|unit| &unit.optimized));
        parsed.as_ref().map_err(Error::clone)
    }

    fn parse(&self, text: fn(&Unit) -> &str) -> Result<ptx::Module> {
        let mut program = ptx::link(self.units.iter().map(text))
            .map_err(|error| Error::Unsupported(format!("nvcc's PTX cannot be read: {error}")))?;
        for file in &mut program.files {
            let path = tidied(Path::new(file));
            let prefix = if is_library_file(&path) {
                "gpulab-std"
            } else {
                ""
            };
            *file = format!("{prefix}{}", path.display());
        }
        Ok(program)
    }
}

impl Toolkit {
    /// What one kernel takes of an SM. ptxas assembles that kernel alone, the first time.
    pub fn usage(&self, code: &DeviceCode, symbol: &str, capability: u32) -> Result<KernelUsage> {
        let program = code.optimized()?;
        let kernel = program.kernels().find(|(_, kernel)| kernel.name == symbol);
        let heading = format!(".entry {symbol}(");
        let unit = code
            .units
            .iter()
            .find(|unit| unit.optimized.contains(&heading));
        let ((id, kernel), unit) = kernel
            .zip(unit)
            .ok_or_else(|| Error::Signature(format!("the program has no kernel `{symbol}`")))?;

        let mut options = vec!["-e", symbol];
        options.extend(unit.is_relocatable.then_some("-c"));
        let assembled = self.assemble(&unit.optimized, capability, &options)?;
        let mut usage = KernelUsage::read(kernel, &assembled.log)?;
        if unit.is_relocatable {
            // Shared memory is laid out only when the units are linked.
            usage.shared_bytes = program
                .static_shared_size(id)
                .try_into()
                .unwrap_or(u32::MAX);
        }
        Ok(usage)
    }

    /// Whether a source file is NVIDIA's, the system's or ours, and so not the user's.
    pub fn is_library_file(&self, file: &Path) -> bool {
        let file = tidied(file);
        file.starts_with(&self.include) || is_library_file(&file)
    }
}
