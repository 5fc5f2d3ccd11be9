//! A module, as the runtime that answers its host function sees it.

use std::time::Duration;

use cuda_runtime::{Command, HostBlock, Kernel, Stream};

use crate::{Argument, Diagnostic, Event, HostMemory, Module, Properties, Result, Slice};

impl cuda_runtime::Device for Module {
    fn properties(&self) -> &Properties {
        self.device.properties()
    }

    fn is_card(&self) -> bool {
        self.device.is_card()
    }

    fn find_kernel(&self, name: &str) -> Result<&Kernel> {
        self.kernel(name)
    }

    fn variable(&self, name: &str) -> Option<Slice<u8>> {
        self.launcher().variable(name).ok()
    }

    fn allocate(&self, label: &str, bytes: u64) -> Result<Slice<u8>> {
        self.scratch
            .borrow_mut()
            .take_bytes(&self.device, label, bytes)
    }

    fn allocate_host(&self, bytes: usize, memory: HostMemory) -> Result<HostBlock> {
        self.device.backend.allocate_host(bytes, memory)
    }

    fn locate(&self, address: u64) -> Option<(String, Slice<u8>)> {
        self.device.backend.locate(address)
    }

    fn poison(&self, memory: Slice<u8>) -> Result<()> {
        self.device.poison(memory)
    }

    fn judge_output(&self, memory: Slice<u8>) -> Result<()> {
        self.device.judge_output(memory)
    }

    fn write(&self, to: Slice<u8>, bytes: &[u8]) -> Result<()> {
        self.device.write(to, bytes)
    }

    fn read(&self, from: u64, bytes: &mut [u8]) -> Result<()> {
        self.device.backend.read(from, bytes)
    }

    fn new_stream(&self) -> Result<Stream> {
        Ok(self.launcher().new_stream()?.stream)
    }

    fn new_event(&self) -> Result<Event> {
        self.launcher().new_event()
    }

    fn elapsed(&self, start: Event, end: Event) -> Result<Duration> {
        self.device.backend.elapsed(start, end)
    }

    fn issue(&self, command: &Command) -> Result<()> {
        let backend = &self.device.backend;
        match command {
            Command::Launch(symbol, shape, arguments, stream) => {
                let arguments: Vec<&dyn Argument> = arguments.iter().map(|it| it as _).collect();
                self.launch(symbol, shape, &arguments, *stream, false)
            }
            Command::Fill(memory, byte, stream) => backend.fill(*memory, *byte, *stream),
            Command::Copy(to, from, stream) => backend.copy(to.address(), *from, *stream),
            Command::Upload(to, from, stream) => {
                backend.upload(to.address(), &from.block, from.range.clone(), *stream)
            }
            Command::Download(to, from, stream) => {
                backend.download(from.address(), &to.block, to.range.clone(), *stream)
            }
            Command::HostCopy(to, from) => backend.synchronize().map(|()| to.copy_from(from)),
            Command::Record(event, stream) => backend.record(*event, *stream),
            Command::Wait(event, stream) => backend.wait(*stream, *event),
        }
    }

    fn synchronize(&self) -> Result<()> {
        self.device.synchronize()
    }

    fn start_clock(&self) -> Result<()> {
        self.device.stopwatch.resume_events(&self.device)
    }

    fn off_the_clock(&self, action: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        let (stopwatch, backend) = (&self.device.stopwatch, &*self.device.backend);
        stopwatch.pause_events(backend)?;
        backend.synchronize()?;
        stopwatch.exclude(backend, action)
    }

    fn warn(&self, warning: Diagnostic) {
        let warnings = &mut self.device.host_log.borrow_mut().warnings;
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    fn print(&self, text: &str) {
        // What kernels have printed so far comes first.
        let text = self.device.backend.take_output() + text;
        self.device.host_log.borrow_mut().print(&text);
    }
}
