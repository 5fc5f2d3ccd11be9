//! The part of the C library that `interpreter.h` declares, and the host's own loads and stores.
//! No byte of a `memcpy` or a `memset` goes through the interpreter.

use std::sync::LazyLock;
use std::time::Instant;

use simt::HostAccess;

use crate::api::Storage;
use crate::mistake::{Checked, Mistake};
use crate::order::Mode;
use crate::runtime::{Reply, Runtime, SUCCESS};
use crate::{Command, Region, Side, Stream};

/// A `memcpy` or a `memset` of this many bytes is worth timing.
const LARGE: u64 = 64 << 10;

impl<'a> Runtime<'a> {
    pub(super) fn answer_library(&mut self, symbol: &str, words: &[u64]) -> Checked<Reply<'a>> {
        Ok(Reply::Now(match (symbol, words) {
            ("malloc", &[len]) => self.allocate(len, Side::Pageable, None)?.0.address,
            ("free", &[address]) => self.free(address, Side::Pageable).map(|()| SUCCESS)?,
            ("gpulab_memcpy", &[to, from, len]) => {
                return Ok(giving(to, self.memcpy(to, from, len)?));
            }
            ("gpulab_memset", &[to, byte, len]) => {
                return Ok(giving(to, self.memset(to, byte as u8, len)?));
            }
            ("gpulab_seconds", []) => {
                return Ok(Reply::WhenIdle(Box::new(|run| Ok(run.seconds().to_bits()))));
            }
            ("gpulab_last_error", &[clears]) => self.last_refusal(clears as u8 != 0),
            ("gpulab_exit", &[status]) => {
                return Err(Mistake::new(format!(
                    "the host function called exit({})",
                    status as i32
                ))
                .into());
            }
            _ => maths(symbol, words).ok_or_else(|| undefined(symbol))?,
        }))
    }

    /// Serves a load or a store of the host function's, and tells whether it was to any array.
    pub(super) fn access(&mut self, access: &mut HostAccess) -> Checked<bool> {
        let Some(array) = self.arrays.find(access.address) else {
            return Ok(false);
        };
        let (verb, noun, mode) = match access.is_write {
            true => ("writes", "a write", Mode::Write),
            false => ("reads", "a read", Mode::Read),
        };
        if array.side == Side::Device {
            return Err(array.followed_on_host(verb).into());
        }
        let span = self.host_span(access.address, access.bytes.len() as u64, mode, noun)?;
        match access.is_write {
            true => self.write(&span, access.bytes)?,
            false => self.read(&span, access.bytes)?,
        }
        Ok(true)
    }

    fn memcpy(&mut self, to: u64, from: u64, len: u64) -> Checked<Reply<'a>> {
        if len == 0 {
            return Ok(Reply::DONE);
        }
        let to = self.host_span(to, len, Mode::Write, "a memcpy")?;
        let from = self.host_span(from, len, Mode::Read, "a memcpy")?;
        match (&to.storage, &from.storage) {
            (Storage::Block(to), Storage::Block(from)) if len >= LARGE => Ok(self.transfer(
                vec![Command::HostCopy(to.clone(), from.clone())],
                true,
                |_| Ok(()),
            )),
            (Storage::Device, _) | (_, Storage::Device) if len >= LARGE => {
                self.move_bytes(to, from, Stream::default(), true)
            }
            _ => self.copy_at_once(&to, &from).map(|()| Reply::DONE),
        }
    }

    fn memset(&mut self, to: u64, byte: u8, len: u64) -> Checked<Reply<'a>> {
        let span = self.host_span(to, len, Mode::Write, "a memset")?;
        match &span.storage {
            Storage::Block(range) => range.with_bytes(|bytes| bytes.fill(byte)),
            Storage::Device if len >= LARGE => {
                self.push(Command::Fill(Region::row(to, len), byte, Stream::default()));
                return Ok(Reply::when_idle(|_| Ok(())));
            }
            _ => self.write(&span, &vec![byte; len as usize])?,
        }
        Ok(Reply::DONE)
    }

    /// Time stands still on the simulator, so that its results repeat exactly.
    fn seconds(&self) -> f64 {
        static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
        match self.device.is_card() {
            true => EPOCH.elapsed().as_secs_f64(),
            false => 0.0,
        }
    }
}

/// The same reply, with another value.
fn giving(value: u64, reply: Reply) -> Reply {
    match reply {
        Reply::Now(_) => Reply::Now(value),
        Reply::WhenIdle(sequel) => Reply::WhenIdle(Box::new(move |run| sequel(run).map(|_| value))),
    }
}

/// The host's own maths, on the bits of `double`s.
fn maths(symbol: &str, arguments: &[u64]) -> Option<u64> {
    let arguments: Vec<f64> = arguments.iter().map(|&bits| f64::from_bits(bits)).collect();
    let value = match (symbol.strip_prefix("gpulab_native_")?, &arguments[..]) {
        ("pow", &[x, y]) => x.powf(y),
        ("exp2", &[x]) => x.exp2(),
        ("log", &[x]) => x.ln(),
        ("log2", &[x]) => x.log2(),
        ("log10", &[x]) => x.log10(),
        _ => return None,
    };
    Some(value.to_bits())
}

fn undefined(symbol: &str) -> Mistake {
    let function = ptx::Function {
        name: symbol.to_owned(),
        ..Default::default()
    };
    Mistake::new(format!(
        "`{}` is called, but is not defined",
        function.source_name()
    ))
    .advise(
        "define it in this file or one that it includes; docs/student/launches.md lists what is offered",
    )
}
