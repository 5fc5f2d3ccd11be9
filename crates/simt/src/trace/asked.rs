//! Finds the element that a user names, such as `out[5]` or `image[70].y`.

use std::ops::Range;

use diagnostic::text;
use ptx::Scalar;

use super::names::{self, Part};
use crate::history::Start;
use crate::memory::Kept;

/// The most bytes of one element, or one row, that are searched for a member.
const MAX_ELEMENT_BYTES: u64 = 1 << 16;

/// What the words of a larger element are called, if its type is unknown.
const VECTOR_MEMBERS: [&str; 4] = [".x", ".y", ".z", ".w"];

/// One number in device memory.
pub(super) struct Element {
    pub(super) name: String,
    pub(super) addresses: Range<u64>,
    scalar: Option<Scalar>,
}

impl Element {
    /// `starts` are those of the launches, the latest first.
    pub(super) fn named(text: &str, starts: &[&Start]) -> Result<Self, String> {
        let text: String = text
            .chars()
            .filter(|&c| !c.is_whitespace() && c != '`')
            .collect();
        let (array, rest) = text.split_once('[').unwrap_or((&text, "0]"));
        let index = rest
            .split_once(']')
            .and_then(|(index, rest)| Some((index.parse::<u64>().ok()?, rest)));
        let (index, rest) = index.ok_or_else(|| {
            format!("`{text}` is no element; give an array and one number from 0, such as 'out[5]'")
        })?;
        let (_, buffer, first) = arrays(starts).find(|it| it.0.replace(' ', "") == array).ok_or_else(|| {
            let mut known: Vec<_> = arrays(starts).map(|it| it.0).collect();
            known.sort_unstable();
            known.dedup();
            format!(
                "there is no array `{array}` in device memory (--trace shows shared memory and variables); {}",
                text::suggest(array, known)
            )
        })?;

        let (size, skipped) = (stride(buffer), first - buffer.address);
        let length = (buffer.bytes.len() as u64 - skipped) / size;
        if index >= length {
            return Err(format!(
                "there is no `{array}[{index}]`, as the length of `{array}` is {}",
                text::count(length)
            ));
        }
        let offset = skipped + index * size;
        let parts = parts_of(buffer, offset);
        let prefix = parts.first().map_or(0, |it| {
            it.name
                .find(']')
                .map_or(buffer.name.text.len(), |at| at + 1)
        });
        let found = parts.iter().find(|it| it.name[prefix..].starts_with(rest));
        let found = found.ok_or_else(|| {
            format!(
                "there is no `{text}`; {}",
                text::suggest(&text, parts.iter().take(8).map(|it| it.name.as_str()))
            )
        })?;
        Ok(Self::of(buffer, offset, found))
    }

    /// The number that holds the byte at `address`.
    pub(super) fn at(buffer: &Kept, address: u64) -> Option<Self> {
        let (offset, size) = (address - buffer.address, stride(buffer));
        let start = offset / size * size;
        let parts = parts_of(buffer, start);
        let part = parts
            .iter()
            .find(|it| it.bytes.contains(&((offset - start) as usize)))?;
        Some(Self::of(buffer, start, part))
    }

    fn of(buffer: &Kept, offset: u64, part: &Part) -> Self {
        let start = buffer.address + offset;
        Self {
            name: part.name.clone(),
            addresses: start + part.bytes.start as u64..start + part.bytes.end as u64,
            scalar: buffer.name.is_typed().then(|| part.scalar.clone()),
        }
    }

    /// Its value if it had these bytes, unless its type is unknown.
    pub(super) fn text(&self, bytes: &[u8]) -> Option<String> {
        Some(names::number(self.scalar.as_ref()?, bytes))
    }
}

/// What may be asked about, each by its name, its buffer and its first address. Where two share a name, the
/// first is meant: an allocation, then a kernel's pointer, then a variable.
fn arrays<'a>(starts: &[&'a Start]) -> impl Iterator<Item = (&'a str, &'a Kept, u64)> {
    let buffers = starts
        .iter()
        .flat_map(|it| &it.memory.buffers)
        .map(|it| (it.name.text.as_str(), it, it.address));
    let pointers = starts.iter().flat_map(|start| {
        start.pointers.iter().filter_map(|(name, address)| {
            Some((name.as_str(), start.memory.holding(*address)?, *address))
        })
    });
    let allocations = buffers.clone().filter(|it| it.1.name.is_allocation());
    // Libraries and the compiler have many variables of their own, which hold no numbers.
    allocations
        .chain(pointers)
        .chain(buffers.filter(|it| it.1.name.is_typed()))
}

/// The elements of an array of no known type are taken to have four bytes.
fn stride(buffer: &Kept) -> u64 {
    buffer.name.shape().map_or(4, |it| it.size(1).max(1))
}

fn parts_of(buffer: &Kept, offset: u64) -> Vec<Part> {
    let size = stride(buffer)
        .min(MAX_ELEMENT_BYTES)
        .min(buffer.bytes.len() as u64 - offset) as u32;
    let mut parts = names::parts(
        &buffer.name,
        offset as i64,
        size,
        (Scalar::Unsigned, size.min(4)),
    );
    if !buffer.name.is_typed() && (2..=VECTOR_MEMBERS.len()).contains(&parts.len()) {
        parts
            .iter_mut()
            .zip(VECTOR_MEMBERS)
            .for_each(|(part, member)| part.name += member);
    }
    parts
}
