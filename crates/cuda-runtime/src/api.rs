//! Answers each function that `runtime.h` declares.

use std::sync::LazyLock;
use std::time::Instant;

use simt::{Card, HostCall};

use crate::command::Command;
use crate::memory::Origin;
use crate::mistake::{Checked, Mistake};
use crate::run::{HostRun, Reply, SUCCESS};

/// The length of `gpulab_device::name`.
const NAME_BYTES: usize = 256;

impl<'a> HostRun<'a> {
    pub(crate) fn answer(&mut self, call: &HostCall) -> Checked<Reply<'a>> {
        let words: Vec<u64> = call.arguments.iter().map(|bytes| word(bytes)).collect();
        let value = match (call.name.as_str(), &words[..]) {
            ("cudaGetParameterBufferV2", &[kernel, _, _, shared]) => self.configure_launch(
                kernel,
                [&call.arguments[1], &call.arguments[2]],
                shared as u32,
            )?,
            ("cudaLaunchDeviceV2", &[_, stream]) => self.launch(stream)?,
            ("__cudaPushCallConfiguration", [_, _, _, _]) => self.push_configuration(call),
            ("__cudaPopCallConfiguration", to @ [_, _, _, _]) => self.pop_configuration(to)?,
            ("cudaLaunchKernel", &[stub, _, _, arguments, shared, stream]) => {
                let extents = [&call.arguments[1][..], &call.arguments[2]];
                let buffer = self.configure_launch(stub, extents, shared as u32)?;
                self.gather_arguments(arguments, buffer)?;
                self.launch(stream)?
            }

            ("gpulab_malloc", &[pointer, len]) => return self.allocate_on_device(pointer, len),
            ("gpulab_malloc_host", &[pointer, len]) => {
                let address = self.allocate_on_host(len, Origin::CudaMallocHost)?;
                self.store(pointer, &address.to_le_bytes())?
            }
            ("malloc", &[len]) => self.allocate_on_host(len, Origin::Malloc)?,
            ("gpulab_free", &[address]) => self.free(address, Origin::CudaMalloc)?,
            ("gpulab_free_host", &[address]) => self.free(address, Origin::CudaMallocHost)?,
            ("free", &[address]) => self.free(address, Origin::Malloc)?,
            ("gpulab_symbol", &[address]) => self.symbol_address(address)?,

            ("gpulab_copy", &[to, from, len, kind, stream, is_async]) => {
                let stream = self.handles.stream(stream)?;
                return self.cuda_memcpy([to, from], len, kind, stream, is_async != 0);
            }
            ("gpulab_fill", &[to, byte, len, stream]) => {
                self.cuda_memset(to, byte as u8, len, stream)?
            }
            ("gpulab_memcpy", &[to, from, len]) => return self.memcpy(to, from, len),
            ("gpulab_memset", &[to, byte, len]) => self.memset(to, byte as u8, len)?,

            ("gpulab_new_stream", []) => self.handles.add_stream(self.device.new_stream()?),
            ("gpulab_new_event", []) => self.handles.add_event(self.device.new_event()?),
            ("gpulab_destroy_stream", &[stream]) => {
                self.handles.destroy_stream(stream).map(|()| SUCCESS)?
            }
            ("gpulab_destroy_event", &[event]) => {
                self.handles.destroy_event(event).map(|()| SUCCESS)?
            }
            ("gpulab_record", &[event, stream]) => self.record(event, stream)?,
            ("gpulab_wait", &[event, stream]) => self.wait(event, stream)?,
            ("gpulab_synchronize", []) => return Ok(Reply::when_idle(|_| Ok(SUCCESS))),
            ("gpulab_elapsed", &[start, end]) => return self.elapsed(start, end),
            ("gpulab_seconds", []) => {
                return Ok(Reply::when_idle(|run| Ok(run.seconds().to_bits())));
            }

            ("gpulab_describe", &[to]) => self.describe_device(to)?,
            ("gpulab_return", &[from, len]) => self
                .load(from, len)
                .map(|it| self.result = it)
                .map(|()| SUCCESS)?,
            ("gpulab_exit", &[status]) => {
                return Err(Mistake::new(format!(
                    "the host function called exit({})",
                    status as i32
                ))
                .into());
            }
            (symbol, _) => maths(symbol, &words).ok_or_else(|| undefined(symbol))?,
        };
        Ok(Reply::Now(value))
    }

    fn record(&mut self, event: u64, stream: u64) -> Checked<u64> {
        let (event, stream) = (self.handles.record(event)?, self.handles.stream(stream)?);
        self.queue
            .extend(event.map(|event| Command::Record(event, stream)));
        Ok(SUCCESS)
    }

    /// As in CUDA, an event that was never recorded holds nothing up.
    fn wait(&mut self, event: u64, stream: u64) -> Checked<u64> {
        let (event, stream) = (self.handles.recorded(event)?, self.handles.stream(stream)?);
        self.queue
            .extend(event.map(|event| Command::Wait(event, stream)));
        Ok(SUCCESS)
    }

    fn elapsed(&mut self, start: u64, end: u64) -> Checked<Reply<'a>> {
        let Some((start, end)) = self
            .handles
            .recorded(start)?
            .zip(self.handles.recorded(end)?)
        else {
            let mistake =
                Mistake::new("cudaEventElapsedTime is given an event that was never recorded");
            return Err(mistake
                .advise("pass both events to cudaEventRecord first")
                .into());
        };
        Ok(Reply::when_idle(move |run| {
            let ms = run.device.elapsed(start, end)?.as_secs_f32() * 1e3;
            Ok(ms.to_bits().into())
        }))
    }

    /// Time stands still on the simulator, so that its results repeat exactly.
    fn seconds(&self) -> f64 {
        static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
        match self.device.is_card() {
            true => EPOCH.elapsed().as_secs_f64(),
            false => 0.0,
        }
    }

    /// Fills in a `gpulab_device`.
    fn describe_device(&mut self, to: u64) -> Checked<u64> {
        let device = self.device.properties();
        let numbers = [
            device.capability.into(),
            device.multiprocessors.into(),
            device.shared_bytes_per_block,
            device.card.sm.shared_bytes().into(),
            (device.card.sm.max_warps * Card::WARP_SIZE).into(),
            device.memory_bytes,
            device.l2_bytes,
        ];
        let mut name: Vec<u8> = device.name.bytes().take(NAME_BYTES - 1).collect();
        name.resize(NAME_BYTES, 0);
        self.store(to, &[bytemuck::bytes_of(&numbers), &name].concat())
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

/// The first eight bytes at most, as a number.
pub(crate) fn word(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .take(8)
        .rev()
        .fold(0, |high, &byte| high << 8 | u64::from(byte))
}
