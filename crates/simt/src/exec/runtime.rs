//! The functions that a card's driver supplies to kernels: `printf`, `assert`, `malloc` and `free`.

use diagnostic::Kind;

use super::area::Area;
use super::executor::Running;
use super::warp::Path;
use super::{Stop, printf, transfer};
use crate::kernel::{Extern, ExternCall};
use crate::memory::words;
use crate::observe::{Home, Observer};
use crate::registers::lanes;

/// The longest string that `printf` and `assert` will read.
const MAX_STRING: u64 = 1 << 16;

impl<O: Observer> Running<'_, '_, O> {
    /// Tells whether the call has been answered. If not, the lanes wait for the host.
    #[inline(never)]
    pub(super) fn call_extern(&mut self, call: &ExternCall, path: Path) -> Result<bool, Stop> {
        for lane in lanes(path.mask) {
            let argument = |index: usize| self.warp.value(&call.arguments[index].0, lane);
            let result = match call.function {
                Extern::Printf => self.print(lane, argument(0), argument(1)),
                Extern::AssertFail => {
                    let message = format!(
                        "the assertion `{}` is false",
                        self.read_string(lane, argument(0))
                    );
                    let place = self.launch.kernel.segment(path.segment).place;
                    return Err(self.stop(Kind::Assert, place, path.mask, &message, "fails it"));
                }
                Extern::Malloc => {
                    let bytes = argument(0);
                    self.executor.log.heap.allocate(bytes)
                }
                Extern::Free => {
                    let address = argument(0);
                    self.executor.log.heap.free(address);
                    0
                }
                Extern::Host(_) => {
                    self.warp.at_host_call = Some(path);
                    return Ok(false);
                }
            };
            self.warp.set_value(&call.results, lane, result);
        }
        Ok(true)
    }

    /// Returns the number of arguments, as a card's `printf` does.
    fn print(&mut self, lane: usize, format: u64, arguments: u64) -> u64 {
        if self.executor.log.output.is_full() {
            return 0;
        }
        let mut list = ArgumentList {
            running: self,
            lane,
            next: arguments,
            count: 0,
        };
        let text = printf::format(&self.read_string(lane, format), &mut list);
        let count = list.count;
        self.executor.log.output.push(self.block.index, text);
        count
    }

    fn read_string(&self, lane: usize, address: u64) -> String {
        let bytes =
            (0..MAX_STRING).map_while(|offset| self.read_byte(lane, address.wrapping_add(offset)));
        String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<_>>())
            .into_owned()
    }

    fn read_byte(&self, lane: usize, address: u64) -> Option<u8> {
        let area = Area::of(self.launch, self.warp.local.len(), address)
            .filter(|area| area.holds(address, 1))?;
        let offset = area.offset(address);
        Some(match area.home {
            Home::Global(_, buffer) | Home::ReadOnly(buffer) => {
                words::load(&*buffer.words, offset, 1) as u8
            }
            Home::Shared(_) => words::load(&*self.block.shared, offset, 1) as u8,
            Home::Local(_) => transfer::local_byte(self.warp, lane, offset),
        })
    }
}

/// The arguments of one lane's `printf`, which lie in its memory, each aligned to its size.
struct ArgumentList<'l, 'r, 'a, O: Observer> {
    running: &'l Running<'r, 'a, O>,
    lane: usize,
    next: u64,
    count: u64,
}

impl<O: Observer> printf::Arguments for ArgumentList<'_, '_, '_, O> {
    fn number(&mut self, size: u64) -> u64 {
        let start = self.next.wrapping_add(size - 1) & !(size - 1);
        (self.next, self.count) = (start.wrapping_add(size), self.count + 1);
        let bytes = (0..size).rev().map(|offset| {
            self.running
                .read_byte(self.lane, start + offset)
                .unwrap_or(0)
        });
        bytes.fold(0, |value, byte| value << 8 | u64::from(byte))
    }

    fn string(&mut self) -> String {
        match self.number(8) {
            0 => "(null)".to_owned(),
            address => self.running.read_string(self.lane, address),
        }
    }
}
