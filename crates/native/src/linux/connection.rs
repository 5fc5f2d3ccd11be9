//! Answers one process's calls, until it ends.

use std::cell::RefCell;
use std::io;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::rc::Rc;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use cuda_runtime::{Caller, Code, Direction, WholeProgram};
use diagnostic::{Diagnostic, Kind, Severity};
use gpu_common::{Device, Platform, Simulation};

use super::fault::Fault;
use super::host::Host;
use super::process::Process;
use super::progress::Progress;
use super::shared::Shared;
use super::units::Symbol;
use super::wire::{ORDER_BYTES, Orders, Request};
use crate::{Report, Settings};

/// A shorter pause between two calls is mostly the cost of reaching us, and takes no simulated time.
const HOST_WORK: Duration = Duration::from_millis(1);

/// Serves the process with this id, and says what its run showed.
pub(super) fn serve(socket: &UnixStream, pid: i32, settings: &Settings) -> io::Result<Report> {
    let hello = Request::receive(socket).ok_or(io::ErrorKind::UnexpectedEof)?;
    let sizes = [size_of::<Request>(), ORDER_BYTES].map(|it| it as u64);
    let Some(&[descriptor]) = hello.arguments().strip_prefix(&sizes) else {
        return Err(io::Error::other(
            "another release of gpulab built it; build it again",
        ));
    };
    let process = Process::open(pid)?;
    let shared = Shared::new(process.file(descriptor)?)?;
    Orders::default().send(0, socket)?;

    let (device, progress) = (simulator(settings), Progress::default());
    let host = Rc::new(Host {
        settings,
        device: &device,
        progress: &progress,
        report: RefCell::default(),
        process,
        shared: RefCell::new(shared),
        units: RefCell::default(),
        launcher: RefCell::default(),
        lines: RefCell::default(),
        orders: RefCell::default(),
        site: RefCell::default(),
    });
    let monitor = Arc::clone(host.machine().monitor());
    thread::scope(|scope| {
        scope.spawn(|| progress.watch(socket, &monitor, settings.checks));
        let _hang_up = HangUp(socket);
        let program = WholeProgram::new(&device, host.clone(), settings.profile.clone());
        Connection {
            host: &host,
            program,
            has_ended_well: false,
        }
        .run(socket);
    });
    Ok(host.report.take())
}

/// Closes the socket however serving ends, which ends the process and the thread that watches it.
struct HangUp<'a>(&'a UnixStream);

impl Drop for HangUp<'_> {
    fn drop(&mut self) {
        _ = self.0.shutdown(Shutdown::Both);
    }
}

fn simulator(settings: &Settings) -> Device {
    let simulation = if settings.checks {
        Simulation::CHECKED
    } else {
        Simulation::FAST
    };
    let platform = Platform {
        card: settings.card,
        ..Platform::default()
    };
    platform.simulator(
        simulation
            .with_budget(settings.budget)
            .with_memory(Simulation::memory_of_this_machine()),
    )
}

struct Connection<'a> {
    host: &'a Host<'a>,
    program: WholeProgram<'a>,
    has_ended_well: bool,
}

impl Connection<'_> {
    fn run(mut self, socket: &UnixStream) {
        let mut answered = Instant::now();
        while let Some(request) = Request::receive(socket) {
            if answered.elapsed() > HOST_WORK {
                self.program.pass_time(answered.elapsed());
            }
            let value = self.answer(&request);
            let mut orders = self.host.orders.take();
            self.host
                .shared
                .borrow_mut()
                .guard(self.program.pending(), &mut orders);
            if orders.send(value, socket).is_err() {
                break;
            }
            answered = Instant::now();
        }
        self.finish();
    }

    fn answer(&mut self, request: &Request) -> u64 {
        let host = self.host;
        match (request.name(), request.arguments()) {
            ("add_code", &[code, is_relocatable]) => {
                host.units.borrow_mut().add_code(code, is_relocatable != 0)
            }
            ("add_symbol", &[code, address, name, bytes]) => host
                .units
                .borrow_mut()
                .add_symbol(address, Symbol { code, name, bytes }),
            ("add_managed", &[code, pointer, name]) => host.units.borrow_mut().add_managed(
                pointer,
                Symbol {
                    code,
                    name,
                    bytes: 0,
                },
            ),
            ("reserve_heap", &[bytes]) => return host.machine().reserve_heap(bytes).into(),
            ("exit", &[status]) => self.has_ended_well = status == 0,
            _ => return self.answer_on_a_line(request),
        }
        0
    }

    fn answer_on_a_line(&mut self, request: &Request) -> u64 {
        let host = self.host;
        let site =
            host.lines
                .borrow_mut()
                .site(request.frames(), &host.process, &host.settings.toolkit);
        host.site.replace(site.clone());
        match host.with_units(|units, loading| units.place_managed(loading)) {
            Ok(variables) => variables
                .into_iter()
                .for_each(|it| self.program.add_managed(it.label, it.memory)),
            Err(error) => {
                host.report(Diagnostic::error(Kind::Unsupported, error.to_string()));
                return Code::NotSupported as u64;
            }
        }
        let (name, arguments) = (request.name(), request.arguments());
        match (name, arguments) {
            ("place_managed", []) => return 0,
            ("fault", &[address, direction, registers, count]) => {
                let direction = *[Direction::Reads, Direction::Writes]
                    .get(direction as usize)
                    .unwrap_or(&Direction::Unknown);
                let fault = Fault {
                    address,
                    direction,
                    registers: (registers, count as usize),
                    site,
                };
                return u64::from(!fault.handle(&mut self.program, host));
            }
            _ => {}
        }
        let (thread, has_per_thread_streams) =
            (request.thread, request.has_per_thread_streams != 0);
        let code = self.program.answer(cuda_runtime::Request {
            name,
            arguments,
            site,
            thread,
            has_per_thread_streams,
        });
        if name == "copy" {
            host.collect_findings("copied to the host here");
        }
        if self.program.has_waited() {
            let printed = host.machine().take_output();
            if !printed.is_empty() {
                host.orders.borrow_mut().print(&printed);
            }
        }
        code
    }

    fn finish(self) {
        let host = self.host;
        if self.has_ended_well && !host.machine().take_output().is_empty() {
            host.report(Diagnostic {
                severity: Severity::Warning,
                notes: vec!["call cudaDeviceSynchronize() after the last launch".to_owned()],
                ..Diagnostic::error(Kind::Host, "what a kernel printed is lost, as on a card, since the program ended without waiting for it")
            });
        }
        if self.program.has_told_time() {
            let note = format!(
                "the times that events gave are estimates for an {}",
                host.settings.profile.name
            );
            host.report.borrow_mut().notes.push(note);
        }
        self.program.finish(self.has_ended_well);
    }
}
