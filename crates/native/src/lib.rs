//! Runs whole CUDA programs as processes of their own, with their kernels on the simulator.
//!
//! A program is linked with a stand-in for libcudart, which sends each call over a socket (`wire`).
//! A `session` starts the command, and gives each process that calls in a thread and a simulator
//! of its own (`connection`). The simulator so stays in our process: its findings outlive the
//! program's crash, and the program cannot touch them.
//!
//! A graded host function that needs real C++ is such a program too (`function`), with its kernels
//! on whichever device its caller has loaded them.

mod report;
mod settings;

#[cfg(target_os = "linux")]
mod linux;

#[cfg(target_os = "linux")]
pub use linux::{Function, serve, supervise};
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

/// A host function that runs natively, of which there can be none here.
#[cfg(not(target_os = "linux"))]
pub struct Function(cuda_compile::native::Executable);

#[cfg(not(target_os = "linux"))]
impl Function {
    /// Takes what nvcc has built.
    pub fn new(executable: cuda_compile::native::Executable) -> Self {
        Self(executable)
    }

    /// Its declaration.
    pub fn signature(&self) -> &str {
        &self.0.signature
    }

    /// Fails, since this is not Linux.
    pub fn start<'a>(
        &'a self,
        _: &'a dyn cuda_runtime::Loaded,
        _: &'a cuda_compile::Source,
        _: cuda_runtime::Call,
    ) -> diagnostic::Result<cuda_runtime::HostRun<'a>> {
        let message = "native host functions need Linux or WSL2";
        Err(diagnostic::Error::Setup(message.to_owned()))
    }
}
