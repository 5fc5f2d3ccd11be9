//! The simulator as a device. Work is done as soon as it is queued, whatever its stream.

use std::cell::{RefCell, RefMut};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

use cuda_runtime::{HostBlock, Region, Stream};
use simt::model::{CardProfile, Coverage, Demand};
use simt::{Machine, MemoryError};

use super::surveying::{Queued, Surveyed, Surveying};
use super::translate::{launch_error, memory_error, texture_error};
use super::{Backend, Code, Placement};
use crate::{
    Argument, Card, Diagnostic, Error, Event, HostMemory, KernelUsage, LaunchProfile, POISON,
    Properties, Result, Shape, Simulation, Slice, Source, Target, Texture,
};

pub(crate) struct Simulator {
    state: Rc<RefCell<State>>,
    target: Target,
    properties: Properties,
}

struct State {
    machine: Machine,
    /// Findings, tied to the lines of whichever source was running.
    findings: Vec<Diagnostic>,
    running: Option<Rc<Source>>,
    surveying: Option<Surveying>,
    stops_when_wild: bool,
}

impl State {
    fn collect_findings(&mut self) {
        let Some(source) = &self.running else { return };
        let found = self.machine.take_findings();
        self.findings.extend(
            found
                .into_iter()
                .map(|finding| finding.into_diagnostic(|file, line| source.place(file, line))),
        );
    }
}

impl Simulator {
    pub(crate) fn new(card: Card, simulation: Simulation) -> Self {
        let machine = Machine::new(simt::Options {
            card,
            checks: simulation.checks,
            counters: simulation.counters,
            instruction_budget: simulation.instruction_budget,
            memory_limit: simulation.memory_bytes,
            is_reordered: simulation.is_reordered,
        });
        let mut properties = Properties::new("simulator".to_owned(), card, simulation.memory_bytes);
        properties.peak_bandwidth = None;
        Self {
            state: Rc::new(RefCell::new(State {
                machine,
                findings: Vec::new(),
                running: None,
                surveying: None,
                stops_when_wild: simulation.stops_when_wild,
            })),
            target: if simulation.optimized {
                Target::Optimized(card.capability)
            } else {
                Target::Debug(card.capability)
            },
            properties,
        }
    }

    /// A simulator that notes what each run asks of the card that `profile` measured.
    pub(crate) fn surveying(profile: &CardProfile, simulation: Simulation) -> Self {
        let simulator = Self::new(profile.card(), simulation);
        simulator.state.borrow_mut().surveying = Some(Surveying::new(profile));
        simulator
    }

    fn memory<T>(&self, act: impl FnOnce(&mut Machine) -> Result<T, MemoryError>) -> Result<T> {
        let State {
            machine, surveying, ..
        } = &mut *self.state.borrow_mut();
        if let Some(surveying) = surveying {
            surveying.catch_up(machine, Coverage::Whole)?;
        }
        act(machine).map_err(memory_error)
    }

    fn note(&self, demand: impl FnOnce() -> Demand) {
        if let Some(surveying) = &mut self.state.borrow_mut().surveying {
            surveying.note(demand());
        }
    }
}

impl Backend for Simulator {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn target(&self) -> Target {
        self.target
    }

    fn free_bytes(&self) -> Result<u64> {
        Ok(0)
    }

    fn allocate(
        &self,
        label: &str,
        bytes: u64,
        element_size: u32,
        placement: Placement,
    ) -> Result<u64> {
        let words = |_| {
            let words: Vec<_> = (0..bytes.div_ceil(4)).map(|_| AtomicU32::new(0)).collect();
            Some(Box::new(words) as simt::Mapping)
        };
        let address = self.memory(|machine| match placement {
            Placement::Anywhere => machine.allocate(label, bytes, element_size),
            Placement::Mappable => machine.allocate_mapped(label, bytes, words),
        })?;
        self.poison(Slice::from_raw(address, bytes as usize), POISON)?;
        Ok(address)
    }

    fn free(&self, address: u64) {
        _ = self.state.borrow_mut().machine.free(address);
    }

    fn locate(&self, address: u64) -> Option<(String, Slice<u8>)> {
        let state = self.state.borrow();
        let (label, start, size) = state.machine.buffer_at(address)?;
        let is_inside = address.wrapping_sub(start) <= size;
        is_inside.then(|| (label.to_owned(), Slice::from_raw(start, size as usize)))
    }

    fn allocate_host(&self, bytes: usize, _: HostMemory) -> Result<HostBlock> {
        super::pageable(bytes)
    }

    fn poison(&self, memory: Slice<u8>, byte: u8) -> Result<()> {
        self.memory(|machine| machine.poison(memory.address(), memory.bytes(), byte))
    }

    fn judge_output(&self, memory: Slice<u8>) -> Result<()> {
        self.memory(|machine| machine.judge_output(memory.address(), memory.bytes()))
    }

    fn write(&self, to: u64, data: &[u8]) -> Result<()> {
        self.note(|| Demand::upload(data.len() as u64));
        self.memory(|machine| machine.write(to, data))
    }

    fn read(&self, from: u64, data: &mut [u8]) -> Result<()> {
        self.note(|| Demand::download(data.len() as u64));
        self.memory(|machine| machine.read(from, data))
    }

    fn fill(&self, memory: Slice<u8>, byte: u8, _: Stream) -> Result<()> {
        self.note(|| Demand::fill(memory.bytes()));
        self.memory(|machine| machine.fill(memory.address(), memory.bytes(), byte))
    }

    fn copy(&self, to: u64, from: Slice<u8>, _: Stream) -> Result<()> {
        self.note(|| Demand::copy(from.bytes()));
        self.memory(|machine| machine.copy(to, from.address(), from.bytes()))
    }

    fn fill_rows(&self, rows: Region, byte: u8, _: Stream) -> Result<()> {
        self.note(|| Demand::fill(rows.bytes()));
        self.memory(|machine| {
            rows.slices()
                .try_for_each(|row| machine.fill(row.address(), row.bytes(), byte))
        })
    }

    fn copy_rows(&self, to: Region, from: Region, _: Stream) -> Result<()> {
        self.note(|| Demand::copy(from.bytes()));
        let mut rows = to.slices().zip(from.slices());
        self.memory(|machine| {
            rows.try_for_each(|(to, from)| machine.copy(to.address(), from.address(), from.bytes()))
        })
    }

    fn upload(&self, to: u64, from: &HostBlock, range: Range<usize>, _: Stream) -> Result<()> {
        self.write(to, &from.bytes()[range])
    }

    fn download(&self, from: u64, to: &HostBlock, range: Range<usize>, _: Stream) -> Result<()> {
        self.read(from, &mut to.bytes()[range])
    }

    fn load(&self, source: &Source, program: &Arc<ptx::Module>, _: &[u8]) -> Result<Box<dyn Code>> {
        let id = self.memory(|machine| machine.load(Arc::clone(program)))?;
        Ok(Box::new(Loaded {
            state: Rc::clone(&self.state),
            id,
            source: Rc::new(source.clone()),
        }))
    }

    fn create_texture(&self, texture: Texture) -> Result<u64> {
        self.memory(|machine| Ok(machine.create_texture(texture)))?
            .map_err(texture_error)
    }

    fn destroy_texture(&self, object: u64) -> Result<()> {
        self.memory(|machine| Ok(machine.destroy_texture(object)))?
            .map_err(texture_error)
    }

    fn record(&self, _: Event, _: Stream) -> Result<()> {
        Ok(())
    }

    fn wait(&self, _: Stream, _: Event) -> Result<()> {
        Ok(())
    }

    fn elapsed(&self, _: Event, _: Event) -> Result<Duration> {
        Ok(Duration::ZERO)
    }

    fn synchronize(&self) -> Result<()> {
        self.note(Demand::wait);
        Ok(())
    }

    fn take_findings(&self) -> Result<Vec<Diagnostic>> {
        let mut state = self.state.borrow_mut();
        state.collect_findings();
        state.findings.sort_by_key(|finding| finding.severity);
        Ok(std::mem::take(&mut state.findings))
    }

    fn take_output(&self) -> String {
        self.state.borrow_mut().machine.take_output()
    }

    fn take_profiles(&self) -> Vec<LaunchProfile> {
        self.state.borrow_mut().machine.take_profiles()
    }

    fn machine(&self) -> Option<RefMut<'_, Machine>> {
        let state = self.state.borrow_mut();
        state
            .surveying
            .is_none()
            .then(|| RefMut::map(state, |state| &mut state.machine))
    }

    fn run_clock(&self, is_running: bool) -> bool {
        let surveying = &mut self.state.borrow_mut().surveying;
        surveying
            .as_mut()
            .is_none_or(|it| std::mem::replace(&mut it.is_on_the_clock, is_running))
    }

    fn note_host_work(&self, time: Duration) {
        self.note(|| Demand::host(time));
    }

    fn take_demands(&self, last_launch: Coverage) -> Result<Surveyed> {
        let State {
            machine, surveying, ..
        } = &mut *self.state.borrow_mut();
        surveying.as_mut().map_or_else(
            || Ok(Surveyed::default()),
            |it| it.take(machine, last_launch),
        )
    }
}

struct Loaded {
    state: Rc<RefCell<State>>,
    id: simt::ModuleId,
    source: Rc<Source>,
}

impl Code for Loaded {
    fn launch(
        &self,
        symbol: &str,
        shape: &Shape,
        arguments: &[&dyn Argument],
        _: Stream,
        is_cooperative: bool,
    ) -> Result<()> {
        let threads = shape.grid.volume().saturating_mul(shape.block.volume());
        if threads > simt::MAX_LAUNCH_THREADS {
            return Err(Error::Unsupported(format!(
                "the launch has {threads} threads, and the simulator's limit is {}; that needs a card",
                simt::MAX_LAUNCH_THREADS
            )));
        }
        let mut state = self.state.borrow_mut();
        if !state
            .running
            .as_ref()
            .is_some_and(|running| Rc::ptr_eq(running, &self.source))
        {
            state.collect_findings();
            state.running = Some(Rc::clone(&self.source));
        }
        let shape = simt::Shape {
            grid: shape.grid.0,
            block: shape.block.0,
            shared_bytes: shape.shared_bytes,
            is_cooperative,
        };
        let arguments = arguments.iter().map(|argument| argument.bytes());
        let State {
            machine, surveying, ..
        } = &mut *state;
        if let Some(surveying) = surveying {
            let launch = Queued {
                module: self.id,
                source: Rc::clone(&self.source),
                symbol: symbol.to_owned(),
                shape,
                arguments: arguments.map(<[u8]>::to_vec).collect(),
            };
            return surveying.queue(machine, launch);
        }
        machine
            .launch(self.id, symbol, shape, &arguments.collect::<Vec<_>>())
            .map_err(|error| launch_error(error, &self.source))?;
        if state.stops_when_wild && state.machine.wild_accesses() > 0 {
            return Err(Error::Stopped);
        }
        Ok(())
    }

    fn describe(&self, kernel: &KernelUsage) {
        let needs = simt::Assembled {
            registers: kernel.registers.unwrap_or(0),
            shared_bytes: kernel.shared_bytes,
        };
        let machine = &mut self.state.borrow_mut().machine;
        machine.describe(self.id, &kernel.symbol, needs);
    }

    fn variable(&self, symbol: &str) -> Option<Slice<u8>> {
        let (address, size) = self.state.borrow().machine.variable(self.id, symbol)?;
        Some(Slice::from_raw(address, size as usize))
    }

    fn reset_variables(&self) -> Result<()> {
        let machine = &mut self.state.borrow_mut().machine;
        machine.reset_variables(self.id).map_err(memory_error)
    }
}
