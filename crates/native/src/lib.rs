//! Runs whole CUDA programs as processes of their own, with their kernels on the simulator.
//!
//! A program is linked with a stand-in for libcudart, which sends each call over a socket (`wire`).
//! A `session` starts the command, and gives each process that calls in a thread and a simulator
//! of its own (`connection`). The simulator so stays in our process: its findings outlive the
//! program's crash, and the program cannot touch them.

mod report;
mod settings;

#[cfg(target_os = "linux")]
mod linux;

#[cfg(target_os = "linux")]
pub use linux::{serve, supervise};
pub use report::Report;
pub use settings::{Ending, Settings};

/// Fails, since this is not Linux.
#[cfg(not(target_os = "linux"))]
pub fn supervise(_: std::process::Command) -> diagnostic::Result<Ending> {
    Err(diagnostic::Error::Setup(
        "whole programs need Linux or WSL2".to_owned(),
    ))
}

/// Fails, since this is not Linux.
#[cfg(not(target_os = "linux"))]
pub fn serve(
    command: std::process::Command,
    _: &Settings,
    _: &(dyn Fn(Report) + Sync),
) -> diagnostic::Result<Ending> {
    supervise(command)
}
