//! Copies of device memory as it was. They share each buffer for as long as nothing writes to it.

use std::collections::HashMap;
use std::sync::Arc;

use super::address::HOST_MAPPED;
use super::{Buffer, Memory, Name, Region};

/// The buffers that were live at one moment.
pub(crate) struct Snapshot {
    first_region: u32,
    pub(crate) buffers: Vec<Kept>,
}

/// One buffer of a [`Snapshot`].
pub(crate) struct Kept {
    index: usize,
    is_constant: bool,
    pub(crate) name: Name,
    pub(crate) address: u64,
    pub(crate) bytes: Arc<Vec<u8>>,
}

/// Takes snapshots. It must be told of each write.
#[derive(Default)]
pub(crate) struct Camera {
    /// By address, the copies that are still true.
    copies: HashMap<u64, Arc<Vec<u8>>>,
}

impl Camera {
    /// Notes that the buffer at `address` has changed, or is gone.
    pub(crate) fn forget(&mut self, address: u64) {
        self.copies.remove(&address);
    }

    /// Also gives the number of bytes that it had to copy.
    pub(crate) fn take(&mut self, memory: &Memory) -> (Snapshot, usize) {
        // The host writes to what it has mapped without a word.
        self.copies
            .retain(|address, _| !HOST_MAPPED.contains(address));
        let (mut buffers, mut copied) = (Vec::new(), 0);
        for (index, buffer) in memory
            .live
            .iter()
            .filter_map(|&at| Some((at, memory.live_at(at)?)))
        {
            let bytes = self.copies.entry(buffer.address).or_insert_with(|| {
                let mut bytes = super::zeroed(buffer.size as usize);
                buffer.read(0, &mut bytes);
                copied += bytes.len();
                Arc::new(bytes)
            });
            buffers.push(Kept {
                index,
                is_constant: buffer.is_constant,
                name: buffer.name.clone(),
                address: buffer.address,
                bytes: Arc::clone(bytes),
            });
        }
        let first_region = memory.first_region;
        (
            Snapshot {
                first_region,
                buffers,
            },
            copied,
        )
    }
}

impl Snapshot {
    /// The buffer that holds the byte at `address`.
    pub(crate) fn holding(&self, address: u64) -> Option<&Kept> {
        let holds = |it: &&Kept| address.wrapping_sub(it.address) < it.bytes.len() as u64;
        self.buffers.iter().find(holds)
    }

    /// Memory as it was.
    pub(crate) fn restore(&self) -> Memory {
        self.rebuild(|buffer, kept| buffer.write(0, &kept.bytes))
    }

    /// The same buffers without their contents, which is enough to name an address.
    pub(crate) fn outline(&self) -> Memory {
        self.rebuild(|_, _| {})
    }

    fn rebuild(&self, fill: impl Fn(&mut Buffer, &Kept)) -> Memory {
        let mut memory = Memory::new(self.first_region, u64::MAX, false);
        for kept in &self.buffers {
            let mut buffer = Buffer::new(kept.name.clone(), kept.bytes.len() as u32, false);
            (buffer.address, buffer.is_constant) = (kept.address, kept.is_constant);
            fill(&mut buffer, kept);
            memory
                .regions
                .resize_with(kept.index, || Region::Freed(String::new()));
            if HOST_MAPPED.contains(&kept.address) {
                memory.mapped.insert(kept.address, kept.index);
            }
            memory.add(buffer);
        }
        memory
    }
}
