//! Runs a command, and serves every CUDA program that is started under it.

use std::io;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::panic::{self, AssertUnwindSafe};
use std::process::Command;
use std::thread;

use diagnostic::{Diagnostic, Error, Kind, Result};
use rustix::net::sockopt::socket_peercred;
use rustix::net::{Shutdown, shutdown};
use rustix::process::geteuid;

use super::wire::SOCKET_VARIABLE;
use super::{connection, supervise};
use crate::{Ending, Report, Settings};

/// The simulator lowers a kernel's calls by recursion, and libraries nest them deeply.
const STACK_BYTES: usize = 64 << 20;

/// Runs `command` to its end. Each process that has used CUDA is reported on as soon as it ends.
pub fn serve(
    mut command: Command,
    settings: &Settings,
    on_report: &(dyn Fn(Report) + Sync),
) -> Result<Ending> {
    let name = format!("gpulab-{:032x}", fastrand::u128(..));
    let listener =
        SocketAddr::from_abstract_name(&name).and_then(|address| UnixListener::bind_addr(&address));
    let listener = listener
        .map_err(|error| Error::Setup(format!("cannot listen for the program's calls: {error}")))?;
    command.env(SOCKET_VARIABLE, name);
    thread::scope(|scope| {
        scope.spawn(|| {
            for socket in listener.incoming().map_while(io::Result::ok) {
                let serve = move || report_on(&socket, settings).into_iter().for_each(on_report);
                _ = thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, serve);
            }
        });
        let ending = supervise(command);
        _ = shutdown(&listener, Shutdown::Both);
        ending
    })
}

/// Gives nothing for another user's process, which gets no answer.
fn report_on(socket: &UnixStream, settings: &Settings) -> Option<Report> {
    let peer = socket_peercred(socket)
        .ok()
        .filter(|peer| peer.uid == geteuid())?;
    let serve = || connection::serve(socket, peer.pid.as_raw_nonzero().get(), settings);
    let message = match panic::catch_unwind(AssertUnwindSafe(serve)) {
        Ok(Ok(report)) => return Some(report),
        Ok(Err(error)) => format!("cannot serve the program: {error}"),
        Err(_) => "gpulab itself failed; please report this".to_owned(),
    };
    Some(Report {
        findings: vec![Diagnostic::error(Kind::Unsupported, message)],
        ..Report::default()
    })
}
