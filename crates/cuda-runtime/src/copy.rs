//! `cudaMemcpy`, `cudaMemset`, `memcpy` and `memset`. No byte of theirs goes through the interpreter.

use diagnostic::{Kind, text};
use simt::MemoryError;

use crate::command::Command;
use crate::mistake::{Checked, Failure, Mistake};
use crate::run::{HostRun, Reply, SUCCESS};
use crate::{HostBlock, HostMemory, HostRange, Slice, Stream};

/// The values of `cudaMemcpyKind`, in order. The next one, `cudaMemcpyDefault`, suits any copy.
const KINDS: [&str; 4] = [
    "cudaMemcpyHostToHost",
    "cudaMemcpyHostToDevice",
    "cudaMemcpyDeviceToHost",
    "cudaMemcpyDeviceToDevice",
];

/// A `memcpy` of this many bytes is worth timing.
const LARGE_COPY: u64 = 64 << 10;

/// Bytes that have been checked to lie inside one array or variable.
enum Span {
    Device(Slice<u8>),
    Heap(HostRange, HostMemory),
    /// In a variable of the host function's, at this address.
    Variable(u64),
}

impl Span {
    fn is_on_device(&self) -> bool {
        matches!(self, Self::Device(_))
    }
}

impl<'a> HostRun<'a> {
    pub(crate) fn cuda_memcpy(
        &mut self,
        [to, from]: [u64; 2],
        len: u64,
        kind: u64,
        stream: Stream,
        is_async: bool,
    ) -> Checked<Reply<'a>> {
        if len == 0 {
            return Ok(Reply::Now(SUCCESS));
        }
        self.check_direction(to, from, kind)?;
        let (to, from) = (
            self.span(to, len, "a copy")?,
            self.span(from, len, "a copy")?,
        );
        // As on a card, only pinned memory lets the host go on while a copy runs.
        let overlaps = |memory| is_async && memory == HostMemory::Pinned;
        Ok(match (to, from) {
            (Span::Device(to), Span::Device(from)) => {
                self.queue.push(Command::Copy(to, from, stream));
                Reply::Now(SUCCESS)
            }
            (Span::Device(to), Span::Heap(from, memory)) => {
                self.transfer(Command::Upload(to, from, stream), overlaps(memory), |_| {
                    Ok(SUCCESS)
                })
            }
            (Span::Heap(to, memory), Span::Device(from)) => self.transfer(
                Command::Download(to, from, stream),
                overlaps(memory),
                |_| Ok(SUCCESS),
            ),
            (Span::Device(to), Span::Variable(from)) => {
                let snapshot = HostRange::whole(HostBlock::new(self.load(from, len)?));
                self.transfer(Command::Upload(to, snapshot, stream), is_async, |_| {
                    Ok(SUCCESS)
                })
            }
            (Span::Variable(to), Span::Device(from)) => {
                let landing = HostRange::whole(HostBlock::new(vec![0; len as usize]));
                let download = Command::Download(landing.clone(), from, stream);
                self.transfer(download, false, move |run| {
                    landing.with_bytes(|it| run.store(to, it))
                })
            }
            (to, from) => Reply::when_idle(move |run| run.copy_on_host(to, from, len)),
        })
    }

    pub(crate) fn cuda_memset(&mut self, to: u64, byte: u8, len: u64, stream: u64) -> Checked<u64> {
        let stream = self.handles.stream(stream)?;
        if len > 0 {
            let Span::Device(memory) = self.span(to, len, "a cudaMemset")? else {
                let message = format!(
                    "cudaMemset is given {}, which is in host memory",
                    self.describe(to)
                );
                return Err(Mistake::new(message).advise("use memset there").into());
            };
            self.queue.push(Command::Fill(memory, byte, stream));
        }
        Ok(SUCCESS)
    }

    pub(crate) fn memcpy(&mut self, to: u64, from: u64, len: u64) -> Checked<Reply<'a>> {
        if len == 0 {
            return Ok(Reply::Now(to));
        }
        match (
            self.host_span(to, len, "a memcpy")?,
            self.host_span(from, len, "a memcpy")?,
        ) {
            (Span::Heap(target, _), Span::Heap(source, _)) if len >= LARGE_COPY => {
                Ok(self.transfer(Command::HostCopy(target, source), false, move |_| Ok(to)))
            }
            (target, source) => self
                .copy_on_host(target, source, len)
                .map(|_| Reply::Now(to)),
        }
    }

    pub(crate) fn memset(&mut self, to: u64, byte: u8, len: u64) -> Checked<u64> {
        match self.host_span(to, len, "a memset")? {
            Span::Heap(range, _) => range.with_bytes(|bytes| bytes.fill(byte)),
            _ => _ = self.store(to, &vec![byte; len as usize])?,
        }
        Ok(to)
    }

    /// Reads the host's memory.
    pub(crate) fn load(&mut self, from: u64, len: u64) -> Checked<Vec<u8>> {
        let span = self.host_span(from, len, "a read")?;
        self.read(&span, len)
    }

    /// Writes the host's memory.
    pub(crate) fn store(&mut self, to: u64, bytes: &[u8]) -> Checked<u64> {
        let span = self.host_span(to, bytes.len() as u64, "a write")?;
        self.write(&span, bytes)
    }

    /// Names what a pointer points into, for a message.
    pub(crate) fn describe(&mut self, address: u64) -> String {
        let array = self.memory.find(address).map(|array| array.label.clone());
        let name = array.or_else(|| self.thread.name_at(address));
        name.map_or_else(|| "a pointer".to_owned(), |name| format!("`{name}`"))
    }

    /// Queues a copy that has host memory at one end, and says when the host may go on.
    fn transfer(
        &mut self,
        command: Command<'a>,
        overlaps: bool,
        sequel: impl FnOnce(&mut Self) -> Checked<u64> + 'a,
    ) -> Reply<'a> {
        if self.call.times_kernels_alone {
            return Reply::when_idle(move |run| {
                run.judge_if_output(&command)?;
                run.device.issue(&command)?;
                run.device.synchronize()?;
                sequel(run)
            });
        }
        self.queue.push(command);
        if overlaps {
            Reply::Now(SUCCESS)
        } else {
            Reply::when_idle(sequel)
        }
    }

    /// What is known of uninitialised values stays behind on the device, so now is the time to ask.
    fn judge_if_output(&self, command: &Command) -> Checked {
        if let Command::Download(to, from, _) = command
            && self
                .outputs
                .iter()
                .any(|(output, _)| std::rc::Rc::ptr_eq(&output.block, &to.block))
        {
            self.device.judge_output(*from)?;
        }
        Ok(())
    }

    fn copy_on_host(&mut self, to: Span, from: Span, len: u64) -> Checked<u64> {
        let bytes = self.read(&from, len)?;
        self.write(&to, &bytes)
    }

    fn read(&self, from: &Span, len: u64) -> Checked<Vec<u8>> {
        let mut bytes = vec![0; len as usize];
        match from {
            Span::Heap(range, _) => range.with_bytes(|from| bytes.copy_from_slice(from)),
            Span::Variable(address) => self
                .thread
                .read(*address, &mut bytes)
                .map_err(|it| stray(it, "a read"))?,
            Span::Device(memory) => self.device.read(memory.address, &mut bytes)?,
        }
        Ok(bytes)
    }

    fn write(&mut self, to: &Span, bytes: &[u8]) -> Checked<u64> {
        match to {
            Span::Heap(range, _) => range.with_bytes(|to| to.copy_from_slice(bytes)),
            Span::Variable(address) => self
                .thread
                .write(*address, bytes)
                .map_err(|it| stray(it, "a write"))?,
            Span::Device(memory) => self.device.write(*memory, bytes)?,
        }
        Ok(SUCCESS)
    }

    fn check_direction(&mut self, to: u64, from: u64, kind: u64) -> Checked {
        let [to_device, from_device] = [to, from].map(|address| self.span(address, 0, "a copy"));
        let [to_device, from_device] = [to_device?.is_on_device(), from_device?.is_on_device()];
        let right = KINDS[usize::from(to_device) + 2 * usize::from(from_device)];
        let Some(given) = KINDS.get(kind as usize).filter(|&&given| given != right) else {
            return Ok(());
        };
        let side = |is_on_device| if is_on_device { "device" } else { "host" };
        let message = format!(
            "this copy says {given}, but goes from {} on the {} to {} on the {}",
            self.describe(from),
            side(from_device),
            self.describe(to),
            side(to_device)
        );
        let is_symbol = [to, from]
            .iter()
            .any(|&address| self.thread.variable_at(address).is_some());
        let advice = match is_symbol && !to_device && !from_device {
            true => "reach a __device__ variable with cudaMemcpyToSymbol or cudaMemcpyFromSymbol"
                .to_owned(),
            false => format!("the destination comes first; if it does here, write {right}"),
        };
        Err(Mistake::new(message).advise(advice).into())
    }

    fn host_span(&mut self, address: u64, len: u64, what: &str) -> Checked<Span> {
        let span = self.span(address, len, what)?;
        if span.is_on_device() {
            let message = format!(
                "{what} on the host uses {}, which is in device memory",
                self.describe(address)
            );
            let advice = "only a kernel can follow a device pointer; use cudaMemcpy or cudaMemset";
            return Err(Mistake::new(message).advise(advice).into());
        }
        Ok(span)
    }

    fn span(&mut self, address: u64, len: u64, what: &str) -> Checked<Span> {
        let Some(array) = self.memory.find(address) else {
            self.thread
                .check(address, len)
                .map_err(|error| stray(error, what))?;
            return Ok(Span::Variable(address));
        };
        let range = array.host_range(array.offset(address, len, what)?, len);
        Ok(match range.zip(array.origin.host_memory()) {
            Some((range, memory)) => Span::Heap(range, memory),
            None => Span::Device(Slice::from_raw(address, len as usize)),
        })
    }
}

/// Explains why some bytes are in none of the host function's variables.
fn stray(error: MemoryError, what: &str) -> Failure {
    let mistake = match error {
        MemoryError::OutOfRange {
            label,
            offset,
            bytes,
            size,
        } => {
            let (bytes, size) = (text::count(bytes), text::count(size));
            Mistake::of_kind(
                Kind::OutOfBounds,
                format!("{what} of {bytes} bytes from byte {offset} does not fit in `{label}` on the host, which has {size} bytes"),
            )
            .advise("check the size; and if that is a pointer, pass it without the &")
        }
        _ => Mistake::new(format!(
            "{what} uses a pointer that is null, was never set, or is outside every array"
        )),
    };
    mistake.into()
}
