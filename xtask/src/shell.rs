//! The workspace's folders, and the commands that are run on it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

pub(crate) fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask is inside the workspace")
}

pub(crate) fn target() -> PathBuf {
    let named = env::var_os("CARGO_TARGET_DIR").and_then(|it| std::path::absolute(it).ok());
    named.unwrap_or_else(|| workspace().join("target"))
}

/// A cargo command on the workspace's release build, which leaves the current folder as it is.
pub(crate) fn cargo(subcommand: &str) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo
        .args([subcommand, "--release", "--manifest-path"])
        .arg(workspace().join("Cargo.toml"));
    cargo
}

pub(crate) fn gpulab() -> Command {
    let mut gpulab = cargo("run");
    // gpulab writes GPULAB_COMMAND into the commands that it suggests.
    gpulab
        .args(["--package", "gpulab", "--"])
        .env("GPULAB_COMMAND", "cargo xtask");
    gpulab
}

/// Runs a command that must succeed.
pub(crate) fn require(command: &mut Command) -> io::Result<()> {
    let program = command.get_program().display().to_string();
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(io::Error::other(format!("{program} failed ({status})"))),
        Err(error) => Err(io::Error::other(format!("cannot run {program}: {error}"))),
    }
}
