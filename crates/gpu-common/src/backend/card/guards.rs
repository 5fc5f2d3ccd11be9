//! Guard bands: poisoned memory on both sides of every buffer, where a stray write leaves a mark.

use std::collections::BTreeMap;

use crate::backend::Backend;
use crate::{Diagnostic, Kind, POISON, Result, Slice};

/// Wide enough to catch a whole spare block's worth of `float4`, and a multiple of 256.
const BAND: u64 = 16 << 10;

/// The label and the size of each buffer, by its address.
#[derive(Default)]
pub(super) struct Guards(BTreeMap<u64, (String, u64)>);

impl Guards {
    /// How much to allocate for a buffer of `bytes`.
    pub(super) fn padded(bytes: u64) -> u64 {
        bytes.saturating_add(2 * BAND)
    }

    /// Places a buffer in the allocation at `base`, and gives its address.
    pub(super) fn add(&mut self, label: &str, base: u64, bytes: u64) -> u64 {
        self.0.insert(base + BAND, (label.to_owned(), bytes));
        base + BAND
    }

    /// The size of all the allocations.
    pub(super) fn allocated(&self) -> u64 {
        self.0.values().map(|&(_, bytes)| Self::padded(bytes)).sum()
    }

    /// Forgets the buffer at `address`, and gives its allocation's base.
    pub(super) fn remove(&mut self, address: u64) -> u64 {
        self.0.remove(&address);
        address - BAND
    }

    /// The label and the extent of the buffer that `address` points into, or just past.
    pub(super) fn locate(&self, address: u64) -> Option<(String, Slice<u8>)> {
        let (&start, (label, bytes)) = self.0.range(..=address).next_back()?;
        let is_inside = address - start <= *bytes;
        is_inside.then(|| (label.clone(), Slice::from_raw(start, *bytes as usize)))
    }

    /// Reports each band that has been written to, and repairs it.
    pub(super) fn inspect(&self, card: &dyn Backend) -> Result<Vec<Diagnostic>> {
        let mut findings = Vec::new();
        let mut contents = vec![0; BAND as usize];
        for (&address, (label, bytes)) in &self.0 {
            for (band, side) in [
                (address - BAND, "before the start"),
                (address + bytes, "past the end"),
            ] {
                card.read(band, &mut contents)?;
                let written = contents.iter().filter(|&&byte| byte != POISON).count();
                if written > 0 {
                    let message = format!("{written} bytes were written {side} of `{label}`");
                    findings.push(Diagnostic::error(Kind::OutOfBounds, message));
                    card.poison(Slice::from_raw(band, contents.len()), POISON)?;
                }
            }
        }
        Ok(findings)
    }
}
