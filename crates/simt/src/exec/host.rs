//! Lets the owner of a block of one thread answer that thread's calls of undefined functions,
//! and its accesses to memory that the owner keeps.

use super::area::Area;
use super::executor::Running;
use super::{Block, Launch, transfer};
use crate::kernel::{End, Extern, ExternCall, Kernel, MemoryOp, PlaceId};
use crate::observe::{Home, Observer};

/// The most bytes that one lane's access moves.
const WIDEST_ACCESS: usize = 32;

impl<O: Observer> Running<'_, '_, O> {
    /// Tells whether the observer has served one lane's load or store.
    pub(super) fn offer_to_observer(&mut self, op: &MemoryOp, lane: usize, address: u64) -> bool {
        let (mut bytes, part_size) = ([0; WIDEST_ACCESS], op.part_size as usize);
        let Some(bytes) = bytes
            .get_mut(..op.size as usize)
            .filter(|_| op.atomic().is_none())
        else {
            return false;
        };
        for (part, &row) in bytes.chunks_mut(part_size).zip(&op.values) {
            part.copy_from_slice(&self.warp.row(row)[lane].to_le_bytes()[..part_size]);
        }
        if !self.executor.observer.serves(op, address, bytes) {
            return false;
        }
        for (part, &row) in bytes.chunks(part_size).zip(&op.results) {
            let value = part
                .iter()
                .rfold(0, |high, &byte| high << 8 | u32::from(byte));
            self.warp
                .set_value(&[row], lane, transfer::extend(op, value).into());
        }
        self.executor.log.global_changes += u64::from(op.writes());
        true
    }
}

impl<W> Block<W> {
    fn waiting_call<'k>(&self, kernel: &'k Kernel) -> Option<(&'k ExternCall, u32)> {
        let segment = self.warps[0].at_host_call?.segment;
        match &kernel.segment(segment).end {
            End::Extern(call) => Some((call, segment)),
            _ => None,
        }
    }

    /// The call that the thread waits in: the function's symbol, its arguments and its place.
    pub(crate) fn host_call(&self, kernel: &Kernel) -> Option<(String, Vec<Vec<u8>>, PlaceId)> {
        let (
            ExternCall {
                function: Extern::Host(name),
                arguments,
                ..
            },
            segment,
        ) = self.waiting_call(kernel)?
        else {
            return None;
        };
        let arguments = arguments.iter().map(|(rows, size)| {
            let bytes = rows
                .iter()
                .flat_map(|&row| self.warps[0].row(row)[0].to_le_bytes());
            bytes.take(*size as usize).collect()
        });
        Some((
            name.clone(),
            arguments.collect(),
            kernel.segment(segment).place,
        ))
    }

    /// Returns from the call that the thread waits in, if any. Missing bytes are zeros.
    pub(crate) fn answer_host_call(&mut self, kernel: &Kernel, result: &[u8]) {
        let Some((call, segment)) = self.waiting_call(kernel) else {
            return;
        };
        let (warp, mut bytes) = (&mut self.warps[0], result.iter().copied());
        for &row in &call.results {
            let word = u32::from_le_bytes(std::array::from_fn(|_| bytes.next().unwrap_or(0)));
            warp.set_value(&[row], 0, word.into());
        }
        warp.at_host_call = None;
        warp.schedule(kernel.segment(segment).successors[0], 1);
    }

    /// The local variable or frame whose region `address` is in.
    pub(crate) fn local_area<'a>(&self, launch: &Launch<'a>, address: u64) -> Option<Area<'a>> {
        Area::of(launch, self.warps[0].local.len(), address)
            .filter(|area| matches!(area.home, Home::Local(_)))
    }

    /// Reads the thread's local memory.
    pub(crate) fn read_local(&self, offset: u32, bytes: &mut [u8]) {
        for (byte, offset) in bytes.iter_mut().zip(offset..) {
            *byte = transfer::local_byte(&self.warps[0], 0, offset);
        }
    }

    /// Writes the thread's local memory.
    pub(crate) fn write_local(&mut self, offset: u32, bytes: &[u8]) {
        for (&byte, offset) in bytes.iter().zip(offset..) {
            let word = &mut self.warps[0].local[offset as usize / 4][0];
            *word = crate::memory::words::insert(*word, offset, 1, byte.into());
        }
    }
}
