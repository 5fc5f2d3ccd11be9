//! A device and a module, as the CUDA runtime sees them.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;
use std::time::Duration;

use cuda_runtime::{Command, History, HostBlock, HostBytes, Kernel, Launch, Loaded};
use simt::{Machine, Touched};

use crate::backend::Placement;
use crate::stopwatch::FIRST_FREE_EVENT;
use crate::{
    Argument, Device, Diagnostic, Event, HostMemory, Module, Properties, Result, Slice, Texture,
};

impl cuda_runtime::Device for Device {
    fn properties(&self) -> &Properties {
        self.backend.properties()
    }

    fn is_card(&self) -> bool {
        Device::is_card(self)
    }

    fn machine(&self) -> Option<RefMut<'_, Machine>> {
        Device::machine(self)
    }

    fn free_bytes(&self) -> Result<u64> {
        self.machine().map_or_else(
            || self.backend.free_bytes(),
            |machine| Ok(machine.free_bytes()),
        )
    }

    fn allocate_host(&self, bytes: usize, memory: HostMemory) -> Result<HostBlock> {
        self.backend.allocate_host(bytes, memory)
    }

    fn pin(&self, memory: HostBytes) -> HostBlock {
        self.backend.pin(memory)
    }

    fn locate(&self, address: u64) -> Option<(String, Slice<u8>)> {
        self.backend.locate(address)
    }

    fn element_at(&self, address: u64) -> Option<String> {
        self.machine()?.element_at(address)
    }

    fn poison(&self, memory: Slice<u8>) -> Result<()> {
        Device::poison(self, memory)
    }

    fn judge_output(&self, memory: Slice<u8>) -> Result<()> {
        self.backend.judge_output(memory)
    }

    fn write(&self, to: u64, bytes: &[u8]) -> Result<()> {
        self.backend.write(to, bytes)
    }

    fn read(&self, from: u64, bytes: &mut [u8]) -> Result<()> {
        self.backend.read(from, bytes)
    }

    fn create_texture(&self, texture: Texture) -> Result<u64> {
        self.backend.create_texture(texture)
    }

    fn destroy_texture(&self, object: u64) -> Result<()> {
        self.backend.destroy_texture(object)
    }

    fn issue(&self, command: &Command) -> Result<()> {
        let backend = &self.backend;
        match command {
            Command::Fill(rows, byte, stream) => backend.fill_rows(*rows, *byte, *stream),
            Command::Copy(to, from, stream) => backend.copy_rows(*to, *from, *stream),
            Command::Upload(to, from, stream) => {
                backend.upload(to.address(), &from.block, from.range.clone(), *stream)
            }
            Command::Download(to, from, stream) => {
                backend.download(from.address(), &to.block, to.range.clone(), *stream)
            }
            Command::HostCopy(to, from) => backend.synchronize().map(|()| to.copy_from(from)),
            Command::Record(event, stream) => backend.record(free(*event), *stream),
            Command::Wait(event, stream) => backend.wait(*stream, free(*event)),
        }
    }

    fn elapsed(&self, start: Event, end: Event) -> Result<Duration> {
        self.backend.elapsed(free(start), free(end))
    }

    fn synchronize(&self) -> Result<()> {
        self.backend.synchronize()
    }

    fn start_clock(&self) -> Result<()> {
        self.stopwatch.resume()
    }

    fn off_the_clock(&self, action: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.stopwatch.wait(action)
    }

    fn charge(&self, time: Duration) {
        if !time.is_zero() {
            self.stopwatch.add(time);
            self.backend.note_host_work(time);
        }
    }
}

/// The runtime numbers its events from 0, and the stopwatch has the first few.
fn free(Event(index): Event) -> Event {
    Event(FIRST_FREE_EVENT + index)
}

impl Module {
    /// A fault inside one of Thrust's kernels has no line of the user's but that of the call.
    fn blame_library_findings(&self, launch: &Launch) -> Result<()> {
        let is_a_librarys = ["_ZN3cub", "_ZN6thrust"]
            .iter()
            .any(|it| launch.kernel.symbol.starts_with(it));
        if !is_a_librarys || self.device.machine().is_none() {
            return Ok(());
        }
        for mut finding in self.device.backend.take_findings()? {
            if finding.places.iter().all(|place| place.text.is_empty()) {
                finding.places = vec![self.source.place(&launch.site.file, launch.site.line)];
            }
            self.warn(finding);
        }
        Ok(())
    }
}

impl Loaded for Module {
    fn device(&self) -> &dyn cuda_runtime::Device {
        &self.device
    }

    fn find_kernel(&self, name: &str) -> Result<Rc<Kernel>> {
        self.kernel(name).cloned()
    }

    fn registers(&self, kernel: &Kernel) -> Option<u32> {
        self.usages()
            .iter()
            .find(|it| it.symbol == kernel.symbol)?
            .registers
    }

    fn queue(&self, launch: &Launch) -> Result<Vec<Touched>> {
        let watcher = || self.device.machine().filter(|_| launch.is_watched);
        if let Some(mut machine) = watcher() {
            machine.note_touches();
        }
        let arguments: Vec<&dyn Argument> = launch.arguments.iter().map(|it| it as _).collect();
        let launched = self.launch(
            &launch.kernel.symbol,
            &launch.shape,
            &arguments,
            launch.stream,
            launch.is_cooperative,
        );
        let touched = watcher().map(|mut machine| machine.take_touched());
        self.blame_library_findings(launch)?;
        launched.map(|()| touched.unwrap_or_default())
    }

    fn variable(&self, name: &str) -> Option<Slice<u8>> {
        self.launcher().variable(name).ok()
    }

    fn scratch(&self, label: &str, bytes: u64) -> Result<Slice<u8>> {
        let mut pool = self.scratch.borrow_mut();
        pool.take_bytes(&self.device, label, bytes, Placement::Anywhere)
    }

    fn mappable_scratch(&self, label: &str, bytes: u64) -> Result<Slice<u8>> {
        let mut pool = self.scratch.borrow_mut();
        pool.take_bytes(&self.device, label, bytes, Placement::Mappable)
    }

    fn warn(&self, warning: Diagnostic) {
        let warnings = &mut self.device.host_log.borrow_mut().warnings;
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    fn history(&self) -> Rc<RefCell<History>> {
        Rc::clone(&self.device.host_log.borrow().history)
    }

    fn print(&self, text: &str) {
        // What kernels have printed so far comes first.
        let text = self.device.backend.take_output() + text;
        self.device.host_log.borrow_mut().print(&text);
    }
}
