//! One call of a native host function, as the runtime sees it.

use std::cell::{RefCell, RefMut};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use cuda_compile::Source;
use cuda_compile::native::Executable;
use cuda_runtime::{
    Allocation, Happening, Host, HostVariable, Kernel, Loaded, Process, Side, Site, Slice,
};
use diagnostic::{Kind, Result, text};
use signal_hook::low_level::signal_name;
use simt::MemoryError;

use super::child::{CPU_TIME, Child, PRINTED_BYTES, cannot_start};
use super::memory::Memory;
use super::meter::{Meter, Reading};
use crate::linux::fault::Fault;
use crate::linux::lines::Lines;
use crate::linux::units::Units;
use crate::linux::wire::{Request, greet};

/// The most requests in one call: a few for each launch that it may make.
const MAX_REQUESTS: u64 = 2_000_000;
/// Where a function faults when it overflows its stack, which `function.cpp` places just above.
const BELOW_THE_STACK: Range<u64> = 0x4ffe_0000_0000..0x4fff_0000_0000;

pub(super) struct Running<'a> {
    executable: &'a Executable,
    lines: &'a RefCell<Lines>,
    loaded: &'a dyn Loaded,
    source: &'a Source,
    /// Nothing once it has returned. Ending a process takes time, so that is done off the clock.
    state: RefCell<Option<State>>,
}

struct State {
    child: Child,
    memory: Memory,
    units: Units,
    meter: Meter,
    requests: u64,
    /// The line of its last call.
    site: Site,
    arguments: Vec<Vec<u8>>,
    result: Vec<u8>,
}

impl<'a> Running<'a> {
    pub(super) fn new(
        executable: &'a Executable,
        lines: &'a RefCell<Lines>,
        loaded: &'a dyn Loaded,
        source: &'a Source,
    ) -> Result<Self> {
        lines.borrow_mut().forget_addresses();
        let child = Child::start(executable)?;
        let file = greet(&child.socket).and_then(|it| child.process.file(it));
        let state = State {
            memory: file.and_then(Memory::new).map_err(cannot_start)?,
            child,
            units: Units::default(),
            meter: Meter::default(),
            requests: 0,
            site: Site::default(),
            arguments: Vec::new(),
            result: Vec::new(),
        };
        Ok(Self {
            executable,
            lines,
            loaded,
            source,
            state: RefCell::new(Some(state)),
        })
    }

    fn state(&self) -> RefMut<'_, State> {
        RefMut::map(self.state.borrow_mut(), |state| {
            state
                .as_mut()
                .expect("a function that has returned makes no more calls")
        })
    }

    /// Answers its last request with `value`, and runs it until the runtime has to know.
    fn run(&self, mut value: u64, watches: bool) -> Result<(Site, Happening)> {
        let mut state = self.state();
        let happening = loop {
            state.memory.guard(watches);
            // If it has gone, that shows when we listen.
            _ = std::mem::take(&mut state.memory.orders).send(value, &state.child.socket);
            value = 0;
            let happening = match state.child.receive() {
                Ok(request) => self.attend(&mut state, &request)?,
                Err(Some(libc::SIGKILL | libc::SIGTERM | libc::SIGHUP)) => {
                    let message = "the host function's process was killed from outside; try again";
                    return Err(diagnostic::Error::Setup(message.to_owned()));
                }
                Err(signal) => Some(killed_by(signal)),
            };
            if let Some(happening) = happening {
                break happening;
            }
        };
        if !matches!(happening, Happening::Touched(..)) {
            state.memory.write_back(self.loaded.device())?;
        }
        let site = state.site.clone();
        drop(state);
        if let Happening::Returned(..) = happening {
            self.end();
        }
        Ok((site, happening))
    }

    /// Gives nothing if the request has been dealt with.
    fn attend(&self, state: &mut State, request: &Request) -> Result<Option<Happening>> {
        state.requests += 1;
        if state.requests > MAX_REQUESTS {
            let most = text::count(MAX_REQUESTS);
            let message = format!("the host function has made {most} calls; {LOOK_FOR_A_LOOP}");
            return Ok(Some(Happening::Failed(Kind::Timeout, message)));
        }
        if state.units.register(request) || request.name() == "begin" {
            return Ok(None);
        }
        state.meter.start(|| state.child.cpu_time());
        let own_file = |file: &Path| Executable::own_file(file).map(Rc::from);
        let process = &state.child.process;
        state.site = self
            .lines
            .borrow_mut()
            .site(request.frames(), process, &own_file);
        if let Some(fault) = Fault::of(request) {
            return self.judge(state, &fault).map(Some);
        }
        let may_set_up = self.executable.sets_up_in.as_deref() == Some(&*state.site.file);
        let reading = |ns: u64| Reading {
            // Noise can make a reading that is close to zero fall below it.
            claimed: Duration::from_nanos((ns as i64).max(0) as u64),
            seen: state.child.cpu_time(),
        };
        Ok(Some(match (request.name(), request.arguments()) {
            ("arguments", &[to, _, room]) => {
                for (index, bytes) in (0..).zip(&state.arguments) {
                    _ = process.write(to.wrapping_add(room.wrapping_mul(index)), bytes);
                }
                return Ok(None);
            }
            ("return", &[from, len @ ..=256]) => {
                state.result = vec![0; len as usize];
                _ = process.read(from, &mut state.result);
                return Ok(None);
            }
            ("end", &[ns]) => {
                let charge = state.meter.charge(reading(ns));
                Happening::Returned(std::mem::take(&mut state.result), charge)
            }
            ("setup", &[begins, ns]) if may_set_up => {
                state.meter.set_up(begins != 0, reading(ns));
                Happening::SetsUp(begins != 0)
            }
            ("setup", _) => {
                let message = "all of a host function is timed, so it can have no set-up";
                Happening::Failed(Kind::Host, message.to_owned())
            }
            ("exit", &[status]) => {
                let message = format!("the host function called exit({})", status as i32);
                Happening::Failed(Kind::Host, message)
            }
            ("signal", &[signal]) => killed_by(Some(signal as i32)),
            (name, arguments) => {
                state.meter.count(name);
                Happening::Called {
                    name: name.to_owned(),
                    arguments: arguments.to_vec(),
                    thread: request.thread,
                }
            }
        }))
    }

    fn judge(&self, state: &mut State, fault: &Fault) -> Result<Happening> {
        let array_at = |address| {
            let found = self.loaded.device().locate(address);
            found.map(|(label, memory)| (label, memory.address()))
        };
        let line = self.source.place(&state.site.file, state.site.line).text;
        let address = fault.address(&state.child.process, &line, array_at);
        if state.memory.open(self.loaded.device(), address)? {
            return Ok(Happening::Touched(address, fault.direction));
        }
        let message = if BELOW_THE_STACK.contains(&address) {
            "the host function has overflowed its stack of 8 MiB; keep large arrays on the heap"
                .to_owned()
        } else {
            fault.describe(address, None)
        };
        Ok(Happening::Faulted(address, fault.direction, message))
    }

    fn end(&self) {
        let printed = self.state.take().map(|state| state.child.printed());
        if let Some(printed) = printed.filter(|it| !it.is_empty()) {
            self.loaded.print(&printed);
        }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.end();
    }
}

impl Process for Running<'_> {
    fn start(&self, arguments: &[&[u8]]) -> Result<(Site, Happening)> {
        self.state().arguments = arguments.iter().map(|it| it.to_vec()).collect();
        self.run(0, false)
    }

    fn resume(&self, value: u64, watches: bool) -> Result<(Site, Happening)> {
        self.state().memory.unmap_freed();
        self.run(value, watches)
    }

    fn retry(&self) -> Result<(Site, Happening)> {
        self.run(0, true)
    }
}

impl Host for Running<'_> {
    fn check(&self, address: u64, bytes: u64) -> Result<(), MemoryError> {
        let checked = self.state().child.process.check(address, bytes);
        checked.map_err(|_| MemoryError::NotABuffer(address))
    }

    fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), MemoryError> {
        let read = self.state().child.process.read(address, bytes);
        read.map_err(|_| MemoryError::NotABuffer(address))
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        let written = self.state().child.process.write(address, bytes);
        written.map_err(|_| MemoryError::NotABuffer(address))
    }

    fn memory(&self, bytes: u64, side: Side) -> Result<Allocation> {
        self.state()
            .memory
            .allocate(self.loaded.device(), bytes, side)
    }

    fn managed(&self, label: &str, bytes: u64) -> Option<Result<Slice<u8>>> {
        let array = self.loaded.mappable_scratch(label, bytes);
        Some(array.and_then(|array| self.state().memory.mirror(array).map(|()| array)))
    }

    fn release(&self, memory: Slice<u8>) {
        self.state().memory.free(memory.address());
    }

    fn variable_at(&self, address: u64) -> Option<HostVariable> {
        let state = self.state();
        let (found, offset) = state
            .units
            .symbol_at(address)
            .filter(|(it, _)| it.bytes > 0)?;
        let symbol = state.child.process.string(found.name).ok()?;
        let named = ptx::Function {
            name: symbol.clone(),
            ..Default::default()
        };
        Some(HostVariable {
            label: named.source_name(),
            symbol,
            bytes: found.bytes,
            offset,
        })
    }

    fn kernel_at(&self, address: u64) -> Result<Option<Rc<Kernel>>> {
        let state = self.state();
        let stub = state
            .units
            .symbol_at(address)
            .filter(|(it, _)| it.bytes == 0);
        let symbol = stub.and_then(|(it, _)| state.child.process.string(it.name).ok());
        symbol.map(|it| self.loaded.find_kernel(&it)).transpose()
    }
}

const LOOK_FOR_A_LOOP: &str = "look for a loop that never ends";

fn killed_by(signal: Option<i32>) -> Happening {
    let (kind, what) = match signal {
        Some(libc::SIGXCPU) => {
            let seconds = CPU_TIME.as_secs();
            (
                Kind::Timeout,
                format!("does not end within {seconds} s; {LOOK_FOR_A_LOOP}"),
            )
        }
        Some(libc::SIGXFSZ) => (
            Kind::Crash,
            format!("printed more than {}", text::size(PRINTED_BYTES)),
        ),
        Some(libc::SIGABRT) => (
            Kind::Crash,
            "was aborted, as by a failed assert or an uncaught exception".to_owned(),
        ),
        Some(libc::SIGFPE) => (Kind::Crash, "divided an integer by zero".to_owned()),
        Some(signal) => (
            Kind::Crash,
            format!("was ended by {}", signal_name(signal).unwrap_or("a signal")),
        ),
        None => (
            Kind::Crash,
            "ended its process without returning".to_owned(),
        ),
    };
    Happening::Failed(kind, format!("the host function {what}"))
}
