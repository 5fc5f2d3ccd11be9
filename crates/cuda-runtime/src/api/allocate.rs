//! `cudaMalloc` and its kin, freeing, and variables.

use std::collections::BTreeMap;

use cuda_compile::host::{is_word_part, last_word};
use diagnostic::{Error, Kind, text};

use crate::arrays::{Array, functions};
use crate::mistake::{Checked, Failure, Mistake};
use crate::order::{Cost, Mode};
use crate::runtime::{Reply, Runtime};
use crate::{Code, Region, Side, Site, Slice};

impl<'a> Runtime<'a> {
    pub(crate) fn cuda_malloc(&mut self, to: u64, len: u64, side: Side) -> Checked<Reply<'a>> {
        // A card gives a null pointer for no bytes, and a program that ignores a failure must find one too.
        self.give(to, 0_u64)?;
        if len == 0 && self.is_program() {
            return Ok(Reply::DONE);
        }
        let (memory, is_reused) = self.allocate(len, side, Some(to))?;
        self.give(to, memory.address)?;
        if !is_reused {
            return Ok(Reply::DONE);
        }
        // Work that is still queued may use it under its old name.
        self.wait_for_everything();
        Ok(Reply::when_idle(move |run| {
            Ok(run.device.poison(memory)?)
        }))
    }

    /// Makes an array for the current line, and tells whether it has an earlier one's memory.
    /// `pointer` is where its address will go, if that is known.
    pub(crate) fn allocate(
        &mut self,
        len: u64,
        side: Side,
        pointer: Option<u64>,
    ) -> Checked<(Slice<u8>, bool)> {
        let line = self.caller.place(&self.site).text;
        let is_crowded = line.matches("cudaMalloc").count() > 1;
        let label = pointer
            .filter(|_| is_crowded)
            .and_then(|pointer| self.caller.name_at(pointer))
            .filter(|name| line.contains(&format!("&{name}")))
            .or_else(|| pointer_name(&line).map(str::to_owned))
            .unwrap_or_else(|| format!("the array of line {}", self.site.line));
        let allocation = self.caller.allocate(&label, len, side).map_err(|error| match error {
            Error::OutOfMemory { needed, available, .. } if side.is_on_host() => {
                let ([needed, available], (function, _)) = ([needed, available].map(text::size), functions(side));
                let message = format!("the host is out of memory: {function} is asked for {needed} for `{label}`, and only {available} is available");
                Mistake::of_kind(Kind::Memory, message).advise("check the size: a negative `int` becomes a huge one").into()
            }
            other => Failure::from(other),
        })?;
        let memory = Slice::from_raw(allocation.address, len as usize);
        self.arrays.add(Array {
            made_at: Some(self.site.clone()),
            block: allocation.block,
            ..Array::given(label, memory, side)
        });
        if !self.is_program() {
            self.history.borrow_mut().allocations.allocate(memory, side);
        }
        Ok((memory, allocation.is_reused))
    }

    /// As on a card, it first waits for all work. That takes a graded function no time, unless it
    /// has memory in which it could tell.
    pub(crate) fn cuda_free(&mut self, address: u64, side: Side) -> Checked<Reply<'a>> {
        if address == 0 {
            return Ok(Reply::DONE);
        }
        self.free(address, side)?;
        self.wait_for_everything();
        Ok(if self.arrays.has_shared() {
            Reply::when_idle(|_| Ok(()))
        } else {
            Reply::DONE
        })
    }

    pub(crate) fn cuda_free_async(&mut self, address: u64, stream: u64) -> Checked {
        let stream = self.stream(stream)?;
        let len = self.arrays.find(address).map_or(0, |array| array.len);
        let whole = self.span(Region::row(address, len), "cudaFreeAsync").ok();
        self.free(address, Side::Device)?;
        let uses = whole.and_then(|span| span.used(Mode::Write));
        self.stamp(
            stream,
            self.work("cudaFreeAsync", uses.into_iter().collect()),
            Cost::Nothing,
        );
        Ok(())
    }

    /// Frees an array through the function that is right for memory of this side.
    pub(crate) fn free(&mut self, address: u64, side: Side) -> Checked {
        if address == 0 {
            return Ok(());
        }
        let (allocate, free) = functions(side);
        let Some(array) = self.arrays.find(address) else {
            let message = format!("{free} is given a pointer that did not come from {allocate}");
            return Err(Mistake::new(message).into());
        };
        array.check_freeing(address, free)?;
        (array.freed_at, array.block) = (Some(self.site.clone()), None);
        self.caller
            .release(&array.label, array.memory(), array.side);
        self.drop_stand_in(address);
        if !self.is_program() {
            self.history.borrow_mut().allocations.free(address, side);
        }
        Ok(())
    }

    /// A program's `cudaDeviceReset` frees all that it has. A graded function's only waits.
    pub(crate) fn reset(&mut self) -> Reply<'a> {
        if self.is_program() {
            let arrays: Vec<_> = self
                .arrays
                .unfreed()
                .map(|it| (it.start, it.side))
                .collect();
            arrays
                .into_iter()
                .for_each(|(start, side)| _ = self.free(start, side));
            self.fault = None;
        }
        self.wait_for_device()
    }

    pub(crate) fn memory_info(&mut self, free: u64, total: u64) -> Checked {
        self.give(free, self.device.free_bytes()?)?;
        self.give(total, self.device.properties().memory_bytes)
    }

    /// Gives the address and the size that the device has for the caller's variable at `address`.
    pub(crate) fn symbol(&mut self, to: u64, size_to: u64, address: u64) -> Checked {
        let (start, len) = if let Some(variable) = self.caller.variable_at(address)? {
            self.arrays
                .add(Array::given(variable.label, variable.memory, Side::Device));
            (
                variable.memory.address + variable.offset,
                variable.memory.bytes(),
            )
        } else if let Some(array) = self
            .arrays
            .find(address)
            .filter(|it| it.side == Side::Managed && it.made_at.is_none())
        {
            (address, array.len)
        } else {
            let mistake = Mistake::new("this symbol is not a __device__ or __constant__ variable");
            return Err(mistake
                .giving(Code::InvalidSymbol)
                .advise("pass the variable itself, with no & and no quotes")
                .into());
        };
        self.give(to, start)?;
        self.give(size_to, len)
    }

    /// One warning for each line whose arrays were not all freed `before` the caller ended.
    pub(crate) fn leaks(&self, before: &str) -> BTreeMap<Site, Mistake> {
        let leak = |array: &Array| {
            let mistake = Mistake::of_kind(Kind::Leak, format!("`{}` is never freed", array.label));
            let advice = format!("pass it to {} before {before}", functions(array.side).1);
            Some((
                array.made_at.clone()?,
                mistake.advise(advice).into_warning(),
            ))
        };
        self.arrays.leaked().filter_map(leak).collect()
    }
}

/// The pointer that a line sets: `p` in `cudaMalloc((void**)&p, n)`, in `int* p = new int[n]`, or in
/// `thrust::device_vector<int> p(n)`.
fn pointer_name(line: &str) -> Option<&str> {
    let call = line
        .find("cudaMalloc")
        .or_else(|| line.find("cudaHostAlloc"));
    let name = if let Some(call) = call {
        let (_, name) = line[call..].split(',').next()?.split_once('&')?;
        name.trim_start_matches([' ', '('])
            .split(|c| !is_word_part(c) && c != '.')
            .next()?
    } else if line.contains("_vector<") {
        last_word(line.split(['(', '=', '{', ';']).next()?)
    } else {
        let (target, value) = line.split_once('=')?;
        last_word(Some(target).filter(|_| value.contains("alloc") || value.contains("new"))?)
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
            ("thrust::device_vector<int> keys(n, 1);", Some("keys")),
            ("int sum = thrust::reduce(first, last);", None),
            ("cudaMalloc(out, n & 4);", None),
            ("return new int[n];", None),
        ] {
            assert_eq!(pointer_name(line), name, "{line}");
        }
    }
}
