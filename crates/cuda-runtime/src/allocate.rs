//! `cudaMalloc`, `malloc` and their kin. Device memory comes from the module's scratch pool.

use std::collections::{HashMap, VecDeque};

use cuda_compile::host::{is_word_part, last_word};

use crate::Slice;
use crate::memory::Origin;
use crate::mistake::{Checked, Mistake};
use crate::run::{HostRun, Reply, SUCCESS};

/// Freed device memory is handed out again only past these limits, since a use after free is seen
/// only for as long as the address is not in use.
const QUARANTINED_ARRAYS: usize = 64;
const QUARANTINED_BYTES: u64 = 512 << 20;

#[derive(Default)]
pub(crate) struct Allocator {
    /// The device arrays that have been freed, oldest first, with their labels.
    freed: VecDeque<(String, Slice<u8>)>,
    /// Room for the variables that no kernel uses, which the assembler drops.
    stand_ins: HashMap<String, Slice<u8>>,
}

impl Allocator {
    fn reuse(&mut self, label: &str, len: u64) -> Option<Slice<u8>> {
        let bytes: u64 = self.freed.iter().map(|(_, memory)| memory.bytes()).sum();
        if self.freed.len() <= QUARANTINED_ARRAYS && bytes <= QUARANTINED_BYTES {
            return None;
        }
        let fits = |(old, memory): &(String, Slice<u8>)| old == label && memory.bytes() == len;
        let oldest = self.freed.iter().position(fits)?;
        self.freed.remove(oldest).map(|(_, memory)| memory)
    }
}

impl<'a> HostRun<'a> {
    pub(crate) fn allocate_on_device(&mut self, pointer: u64, len: u64) -> Checked<Reply<'a>> {
        let label = self.label();
        let reused = self.allocator.reuse(&label, len);
        let memory = match reused {
            Some(memory) => memory,
            None => self.device.allocate(&label, len)?,
        };
        self.memory
            .add(&label, memory, Origin::CudaMalloc, Some(self.site.clone()));
        self.store(pointer, &memory.address.to_le_bytes())?;
        if reused.is_none() {
            return Ok(Reply::Now(SUCCESS));
        }
        // Work that is still queued may use it under its old name.
        Ok(Reply::when_idle(move |run| {
            run.device.poison(memory)?;
            Ok(SUCCESS)
        }))
    }

    pub(crate) fn allocate_on_host(&mut self, len: u64, origin: Origin) -> Checked<u64> {
        let (label, site) = (self.label(), self.site.clone());
        Ok(self
            .memory
            .add_on_host(&label, len, origin, Some(site))?
            .start)
    }

    pub(crate) fn free(&mut self, address: u64, origin: Origin) -> Checked<u64> {
        if address == 0 {
            return Ok(SUCCESS);
        }
        let memory = self.memory.free(address, origin, &self.site)?;
        if let Some(array) = self
            .memory
            .find(address)
            .filter(|_| origin == Origin::CudaMalloc)
        {
            self.allocator
                .freed
                .push_back((array.label.clone(), memory));
        }
        Ok(SUCCESS)
    }

    /// Where the device keeps the variable that the host function knows by `address`.
    pub(crate) fn symbol_address(&mut self, address: u64) -> Checked<u64> {
        let Some((variable, offset)) = self.thread.variable_at(address) else {
            let mistake = Mistake::new("this symbol is not a __device__ or __constant__ variable");
            return Err(mistake
                .advise("pass the variable itself, with no & and no quotes")
                .into());
        };
        let (label, size) = (variable.source_name(), variable.size);
        let device = self.device;
        let loaded = device
            .variable(&variable.name)
            .or_else(|| device.variable(&label));
        let memory = match loaded.or(self.allocator.stand_ins.get(&label).copied()) {
            Some(memory) => memory,
            None => {
                let memory = device.allocate(&label, size)?;
                self.allocator.stand_ins.insert(label.clone(), memory);
                memory
            }
        };
        self.memory.add(&label, memory, Origin::GivenOnDevice, None);
        Ok(memory.address + offset)
    }

    /// What to call an array that the current line allocates.
    fn label(&self) -> String {
        let line = self
            .program
            .source
            .place(&self.site.file, self.site.line)
            .text;
        pointer_name(&line).map_or_else(
            || format!("the array of line {}", self.site.line),
            str::to_owned,
        )
    }
}

/// The pointer that a line sets: `p` in `cudaMalloc((void**)&p, n)` or in `int* p = new int[n]`.
fn pointer_name(line: &str) -> Option<&str> {
    let call = line
        .find("cudaMalloc")
        .or_else(|| line.find("cudaHostAlloc"));
    let name = match call {
        Some(call) => {
            let (_, name) = line[call..].split(',').next()?.split_once('&')?;
            name.trim_start_matches([' ', '('])
                .split(|c| !is_word_part(c) && c != '.')
                .next()?
        }
        None => last_word(line.split_once('=')?.0),
    };
    (!name.is_empty()).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_is_named_after_its_pointer() {
        for (line, name) in [
            ("CHECK(cudaMalloc((void **)&d_x, n));", Some("d_x")),
            (
                "err = cudaMallocHost(&(bins.counts), n);",
                Some("bins.counts"),
            ),
            ("cudaMalloc(&sums[level], n);", Some("sums")),
            ("int* seen = (int*)malloc(n);", Some("seen")),
            ("cudaMalloc(out, n & 4);", None),
            ("return new int[n];", None),
        ] {
            assert_eq!(pointer_name(line), name, "{line}");
        }
    }
}
