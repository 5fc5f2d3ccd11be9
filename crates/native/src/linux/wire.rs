//! The messages between a process and us. `link.h` of the stand-in for libcudart has the same
//! structs, and says how large they are when it first calls.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::os::unix::net::UnixStream;

use bytemuck::{Pod, Zeroable};

/// The variable that tells a process our socket's name.
pub(super) const SOCKET_VARIABLE: &str = "GPULAB_SOCKET";

/// Takes a process's first request, and gives its descriptor of the file that it shares with us.
pub(super) fn greet(socket: &UnixStream) -> io::Result<u64> {
    let hello = Request::receive(socket).ok_or(io::ErrorKind::UnexpectedEof)?;
    let sizes = [size_of::<Request>(), ORDER_BYTES].map(|it| it as u64);
    match hello.arguments().strip_prefix(&sizes) {
        Some(&[descriptor]) => Ok(descriptor),
        _ => Err(io::Error::other(
            "another release of gpulab built it; build it again",
        )),
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Request {
    name: [u8; 24],
    pub(super) thread: u64,
    /// How long the process went without a call, before this one.
    pub(super) pause_ns: u64,
    pub(super) has_per_thread_streams: u32,
    argument_count: u32,
    arguments: [u64; 12],
    frames: [u64; 64],
}

impl Request {
    /// Gives nothing once the process has gone.
    pub(super) fn receive(mut socket: &UnixStream) -> Option<Self> {
        let mut request = Self::zeroed();
        socket
            .read_exact(bytemuck::bytes_of_mut(&mut request))
            .ok()?;
        Some(request)
    }

    pub(super) fn name(&self) -> &str {
        str::from_utf8(&self.name)
            .unwrap_or_default()
            .trim_end_matches('\0')
    }

    pub(super) fn arguments(&self) -> &[u64] {
        self.arguments
            .get(..self.argument_count as usize)
            .unwrap_or_default()
    }

    /// The return addresses of the calls that led here, innermost first.
    pub(super) fn frames(&self) -> impl Iterator<Item = u64> {
        self.frames.into_iter().take_while(|&address| address != 0)
    }
}

/// What the host may do with some pages, by the numbers that `mprotect` takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    None = 0,
    Read = 1,
    All = 3,
}

/// What a process is to do before its call returns.
#[derive(Default)]
pub(super) struct Orders(Vec<u8>);

/// An `Order` is a verb, an address, a length and a value.
const ORDER_BYTES: usize = size_of::<[u64; 4]>();

enum Verb {
    GiveBack,
    Print,
    Map,
    Unmap,
    Protect,
}

impl Orders {
    pub(super) fn print(&mut self, text: &str) {
        self.add(Verb::Print, 0..text.len() as u64, 0);
        self.0.extend(text.as_bytes());
    }

    /// Maps the shared file from `offset`.
    pub(super) fn map(&mut self, pages: Range<u64>, offset: u64) {
        self.add(Verb::Map, pages, offset);
    }

    pub(super) fn unmap(&mut self, pages: Range<u64>) {
        self.add(Verb::Unmap, pages, 0);
    }

    pub(super) fn protect(&mut self, pages: Range<u64>, access: Access) {
        self.add(Verb::Protect, pages, access as u64);
    }

    /// Sends them, and has the call return `value`.
    pub(super) fn send(mut self, value: u64, mut socket: &UnixStream) -> io::Result<()> {
        self.add(Verb::GiveBack, 0..0, value);
        socket.write_all(&self.0)
    }

    fn add(&mut self, verb: Verb, Range { start, end }: Range<u64>, value: u64) {
        self.0.extend(bytemuck::bytes_of(&[
            verb as u64,
            start,
            end - start,
            value,
        ]));
    }
}
