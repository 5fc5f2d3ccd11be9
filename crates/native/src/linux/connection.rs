//! Answers one process's calls, until it ends.

use std::cell::RefCell;
use std::io;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use cuda_runtime::{Caller, Code, Site, WholeProgram};
use diagnostic::{Diagnostic, Kind, Severity};

use super::fault::Fault;
use super::host::Host;
use super::process::Process;
use super::progress::Progress;
use super::shared::Shared;
use super::wire::{Orders, Request, greet};
use crate::{Report, Settings};

/// A shorter pause between two calls is mostly the cost of reaching us, and takes no simulated time.
const HOST_WORK: Duration = Duration::from_millis(1);

/// Serves the process with this id, and says what its run showed.
pub(super) fn serve(socket: &UnixStream, pid: i32, settings: &Settings) -> io::Result<Report> {
    let process = Process::open(pid)?;
    let shared = Shared::new(process.file(greet(socket)?)?)?;
    Orders::default().send(0, socket)?;

    let (device, progress) = ((settings.simulator)(), Progress::default());
    let host = Rc::new(Host {
        settings,
        device: &*device,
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
    settings
        .question
        .iter()
        .for_each(|it| host.machine().expect(it));
    let monitor = Arc::clone(host.machine().monitor());
    thread::scope(|scope| {
        scope.spawn(|| progress.watch(socket, &monitor, settings.checks));
        let _hang_up = HangUp(socket);
        let program = WholeProgram::new(&*device, host.clone(), settings.profile.clone());
        Connection {
            host: &host,
            program,
            has_ended_well: false,
        }
        .run(socket);
    });
    let mut report = host.report.take();
    let look_up = |file: &str, line| host.lines.borrow_mut().place(file, line);
    report.answer = settings
        .question
        .as_ref()
        .map(|it| host.machine().answer(it, &report.findings, &look_up));
    Ok(report)
}

/// Closes the socket however serving ends, which ends the process and the thread that watches it.
struct HangUp<'a>(&'a UnixStream);

impl Drop for HangUp<'_> {
    fn drop(&mut self) {
        _ = self.0.shutdown(Shutdown::Both);
    }
}

struct Connection<'a> {
    host: &'a Host<'a>,
    program: WholeProgram<'a>,
    has_ended_well: bool,
}

impl Connection<'_> {
    fn run(mut self, socket: &UnixStream) {
        while let Some(request) = Request::receive(socket) {
            let pause = Duration::from_nanos(request.pause_ns);
            if pause > HOST_WORK {
                self.program.pass_time(pause);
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
        }
        self.finish();
    }

    fn answer(&mut self, request: &Request) -> u64 {
        match (request.name(), request.arguments()) {
            ("reserve_heap", &[bytes]) => return self.host.machine().reserve_heap(bytes).into(),
            ("exit", &[status]) => self.has_ended_well = status == 0,
            _ if self.host.units.borrow_mut().register(request) => {}
            _ => return self.answer_on_a_line(request),
        }
        0
    }

    fn answer_on_a_line(&mut self, request: &Request) -> u64 {
        let host = self.host;
        let own_file = |file: &Path| {
            (!host.settings.toolkit.is_library_file(file)).then(|| file.to_string_lossy().into())
        };
        let site = host
            .lines
            .borrow_mut()
            .site(request.frames(), &host.process, &own_file);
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
        if name == "place_managed" {
            return 0;
        }
        if let Some(fault) = Fault::of(request) {
            return u64::from(!self.handle(&fault, site));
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

    /// Reports a fault if it is a mistake, and tells whether the instruction may be run again.
    fn handle(&mut self, fault: &Fault, site: Site) -> bool {
        let host = self.host;
        let array_at = |address| {
            let machine = host.machine();
            machine
                .buffer_at(address)
                .map(|(label, start, _)| (label.to_owned(), start))
        };
        let address = fault.address(&host.process, &host.place(&site).text, array_at);
        let is_known = self
            .program
            .judge_access(address, fault.direction, site.clone());
        if host.shared.borrow_mut().excuse(address) {
            return true;
        }
        if !is_known {
            let message = fault.describe(address, array_at(address).map(|(label, _)| label));
            let mut crash = Diagnostic::error(Kind::Crash, message);
            crash
                .places
                .extend((site.line > 0).then(|| host.place(&site)));
            host.report(crash);
        }
        false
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
