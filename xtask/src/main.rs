//! `cargo xtask X` is `gpulab X`, built in release first. Only `dist` and `handout` are done here.

mod dist;
mod handout;
mod portable;
mod shell;

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, ExitCode};

use crate::portable::Tools;
use crate::shell::gpulab;

const UNUSABLE: u8 = 2;

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let usage = |words| {
        Err(io::Error::other(format!(
            "write it as: cargo xtask {words}"
        )))
    };
    let outcome = match (
        arguments.first().and_then(|word| word.to_str()),
        &arguments[..],
    ) {
        (Some("dist"), [_]) => dist::run().map(|()| ExitCode::SUCCESS),
        (Some("dist"), _) => usage("dist"),
        (Some("handout"), [_, dir]) if !dir.to_string_lossy().starts_with('-') => {
            handout::run(Path::new(dir)).map(|()| ExitCode::SUCCESS)
        }
        (Some("handout"), _) => usage("handout DIR"),
        (Some("gradescope"), _) if ships(&arguments) => forward(shippable_gpulab(), &arguments),
        _ => forward(gpulab(), &arguments),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        UNUSABLE.into()
    })
}

fn ships(arguments: &[OsString]) -> bool {
    portable::HAS_GLIBC
        && !arguments
            .iter()
            .any(|word| word == "--help" || word == "-h")
}

/// The autograder holds the gpulab that writes it, which warns if it cannot start on an old Linux.
fn shippable_gpulab() -> Command {
    let mut gpulab = gpulab();
    match Tools::get() {
        Ok(tools) => tools.link_with_zig(&mut gpulab),
        Err(reason) => eprintln!("warning: linking for this system's glibc: {reason}"),
    }
    gpulab
}

fn forward(mut gpulab: Command, arguments: &[OsString]) -> io::Result<ExitCode> {
    let code = gpulab.args(arguments).status()?.code();
    Ok(code
        .and_then(|code| u8::try_from(code).ok())
        .unwrap_or(UNUSABLE)
        .into())
}
