//! A card or the simulator: what the harness holds, and launch code never sees.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;
use std::time::Duration;

use bytemuck::Pod;
use cuda_runtime::Stream;
use simt::Machine;

use crate::backend::Backend;
use crate::host_log::HostLog;
use crate::memory::same_length;
use crate::model::Coverage;
use crate::stopwatch::Stopwatch;
use crate::trace::{Answer, Question};
use crate::{
    AllocationStep, Buffer, Clock, CompilerChoice, Diagnostic, Error, HostBuffer, HostMemory,
    LaunchProfile, POISON, Properties, Result, Slice, Source, Surveyed, Target,
};

/// Somewhere to keep arrays and run kernels. A clone is the same device.
#[derive(Clone)]
pub struct Device {
    pub(crate) backend: Rc<dyn Backend>,
    pub(crate) compiler: CompilerChoice,
    pub(crate) stopwatch: Rc<Stopwatch>,
    pub(crate) host_log: Rc<RefCell<HostLog>>,
    /// What memory holds until it is written.
    blank: u8,
}

impl Device {
    pub(crate) fn on(backend: impl Backend + 'static, compiler: CompilerChoice) -> Self {
        let backend: Rc<dyn Backend> = Rc::new(backend);
        Self {
            compiler,
            stopwatch: Rc::new(Stopwatch::new(Rc::clone(&backend), compiler)),
            backend,
            host_log: Rc::default(),
            blank: POISON,
        }
    }

    /// The same device, with zeros in place of poison, as a new process finds a card's memory.
    pub fn with_zeroed_memory(self) -> Self {
        Self { blank: 0, ..self }
    }

    /// The same simulator, keeping what it will take to [answer](Self::answer) `question`.
    pub fn expecting(self, question: &Question) -> Self {
        self.machine().iter_mut().for_each(|it| it.expect(question));
        self
    }

    /// Answers that question about the run of `source`, which had these findings.
    pub fn answer(
        &self,
        question: &Question,
        source: &Source,
        findings: &[Diagnostic],
    ) -> Result<Answer> {
        let answer = match self.machine() {
            Some(mut machine) => {
                machine.answer(question, findings, &|file, line| source.place(file, line))
            }
            None => Err("only the simulator can look inside a kernel".to_owned()),
        };
        answer.map_err(Error::Setup)
    }

    /// The same device, which knows of no launches, warnings or printing so far.
    pub(crate) fn with_fresh_log(&self) -> Self {
        Self {
            host_log: Rc::default(),
            blank: POISON,
            ..self.clone()
        }
    }

    /// Whether this is a real card, on which times mean something.
    pub fn is_card(&self) -> bool {
        matches!(self.backend.target(), Target::Card(_))
    }

    /// Its name and its limits.
    pub fn properties(&self) -> &Properties {
        self.backend.properties()
    }

    /// Whether `bytes` more could be allocated and still leave a quarter of a card's memory free.
    pub fn can_spare(&self, bytes: usize) -> Result<bool> {
        Ok(self.backend.free_bytes()? > bytes as u64 + self.properties().memory_bytes / 4)
    }

    /// The simulator behind it, for what only that can do. Nothing for a card or a surveyor.
    pub fn machine(&self) -> Option<RefMut<'_, Machine>> {
        self.backend.machine()
    }

    /// Allocates a poisoned array. `label` names it in findings.
    pub fn buffer<T: Pod>(&self, label: &str, len: usize) -> Result<Buffer<T>> {
        self.blanked(Buffer::new(&self.backend, label, len)?)
    }

    /// Gives a new buffer this device's own kind of poison.
    pub(crate) fn blanked<T>(&self, buffer: Buffer<T>) -> Result<Buffer<T>> {
        if self.blank != POISON {
            self.poison(*buffer)?;
        }
        Ok(buffer)
    }

    /// Allocates an array that holds `data`.
    pub fn upload<T: Pod>(&self, label: &str, data: &[T]) -> Result<Buffer<T>> {
        let buffer = self.buffer(label, data.len())?;
        self.write(*buffer, data)?;
        Ok(buffer)
    }

    /// Allocates a poisoned array on the host.
    pub fn host_buffer<T: Pod>(&self, len: usize, memory: HostMemory) -> Result<HostBuffer<T>> {
        HostBuffer::new(&self.backend, len, memory)
    }

    /// Copies from the host, after all queued work.
    pub fn write<T: Pod>(&self, to: Slice<T>, data: &[T]) -> Result<()> {
        same_length(to.len(), data.len())?;
        self.backend.write(to.address(), bytemuck::cast_slice(data))
    }

    /// Copies to the host, after all queued work.
    pub fn read<T: Pod>(&self, from: Slice<T>) -> Result<Vec<T>> {
        let mut data = bytemuck::zeroed_vec(from.len());
        self.backend
            .read(from.address(), bytemuck::cast_slice_mut(&mut data))?;
        Ok(data)
    }

    /// Copies a result to the host. An uninitialised value that reached it becomes a finding.
    pub fn read_output<T: Pod>(&self, from: Slice<T>) -> Result<Vec<T>> {
        self.judge_output(from)?;
        self.read(from)
    }

    /// Judges memory as [`Self::read_output`] does, and copies nothing.
    pub fn judge_output<T>(&self, memory: Slice<T>) -> Result<()> {
        self.backend.judge_output(memory.cast())
    }

    /// Copies within the device.
    pub fn copy<T>(&self, to: Slice<T>, from: Slice<T>) -> Result<()> {
        same_length(to.len(), from.len())?;
        self.backend
            .copy(to.address(), from.cast(), Stream::default())
    }

    /// Fills memory with [`POISON`] or [zeros](Self::with_zeroed_memory), and makes it count as never written.
    pub fn poison<T>(&self, memory: Slice<T>) -> Result<()> {
        self.backend.poison(memory.cast(), self.blank)
    }

    /// Waits for the work of every stream.
    pub fn synchronize(&self) -> Result<()> {
        self.backend.synchronize()
    }

    /// Times the work that `queue` puts on any stream, starting from an idle card and a cold L2.
    pub fn time(&self, clock: Clock, queue: impl FnOnce() -> Result<()>) -> Result<Duration> {
        self.stopwatch.time(clock, queue)
    }

    /// The same, with events around each launch. It gives each launch's kernel and time, in order.
    pub fn time_launches(
        &self,
        queue: impl FnOnce() -> Result<()>,
    ) -> Result<Vec<(String, Duration)>> {
        self.stopwatch.time_launches(queue)
    }

    /// What the last run's host function allocated and freed outside its set-up. No clock saw it.
    pub fn take_allocations(&self) -> Vec<AllocationStep> {
        let log = self.host_log.borrow();
        log.history.borrow_mut().allocations.take()
    }

    /// Takes those steps for real, and times them. Nothing unless this is a card with room to spare.
    pub fn time_allocations(&self, steps: &[AllocationStep]) -> Option<Duration> {
        self.backend.time_allocations(steps)
    }

    /// The faults seen since the last call, errors first. A card sees only writes to guard bands.
    pub fn take_findings(&self) -> Result<Vec<Diagnostic>> {
        let mut findings = self.backend.take_findings()?;
        findings.append(&mut self.host_log.borrow_mut().warnings);
        Ok(findings)
    }

    /// Adds the run's launches, and any copies that stopped short, to the account of a wrong output.
    pub fn explain_output(&self, wrong: &mut Diagnostic) {
        self.host_log.borrow().history.take().explain(wrong);
    }

    /// What has been printed since the last call. A card's kernels print to standard output instead.
    pub fn take_output(&self) -> String {
        std::mem::take(&mut self.host_log.borrow_mut().output) + &self.backend.take_output()
    }

    /// The counters of each launch since the last call, under [`Simulation::COUNTED`](crate::Simulation::COUNTED).
    pub fn take_profiles(&self) -> Vec<LaunchProfile> {
        self.backend.take_profiles()
    }

    /// What a [surveyor](Self::surveyor) has been asked to do since the last call. Its last launch
    /// runs only now, as far as `last_launch` says, unless something has needed its results.
    pub fn take_demands(&self, last_launch: Coverage) -> Result<Surveyed> {
        self.backend.take_demands(last_launch)
    }
}
