//! Builds programs that run on an older Linux than the one that builds them.
//!
//! A program asks for the glibc that it was linked against. zig can link against any release, and
//! maturin fits rustc's options to it. Both come from PyPI, into the target folder.

use std::env::consts::{ARCH, EXE_SUFFIX};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{fs, io};

use crate::shell::{require, target};

/// Whether this system's programs are tied to a release of glibc.
pub(crate) const HAS_GLIBC: bool = cfg!(all(target_os = "linux", target_env = "gnu"));

const MATURIN: &str = "maturin==1.17.0";
const ZIG: &str = "ziglang==0.17.1";

/// maturin and, where there is a glibc, the linker.
pub(crate) struct Tools(PathBuf);

impl Tools {
    /// Fetches them, unless they are there already.
    pub(crate) fn get() -> io::Result<Self> {
        let tools = Self(target().join("dist-tools"));
        let wanted: &[&str] = if HAS_GLIBC {
            &[MATURIN, ZIG]
        } else {
            &[MATURIN]
        };
        // It is written last, so an install that was cut short is made again.
        let receipt = tools.0.join("installed.txt");
        if fs::read_to_string(&receipt).ok() != Some(wanted.join("\n")) {
            eprintln!("Fetching {} (needed once)", wanted.join(" and "));
            require(
                pip()?
                    .args(["install", "--quiet", "--upgrade", "--target"])
                    .arg(&tools.0)
                    .args(wanted)
                    .env("PIP_REQUIRE_VIRTUALENV", "false")
                    .stdout(io::stderr()),
            )?;
            fs::write(receipt, wanted.join("\n"))?;
        }
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            fs::write(tools.linker(), include_str!("linker.sh"))?;
            fs::set_permissions(tools.linker(), fs::Permissions::from_mode(0o755))?;
        }
        Ok(tools)
    }

    pub(crate) fn maturin(&self) -> Command {
        let mut maturin = Command::new(self.0.join(format!("bin/maturin{EXE_SUFFIX}")));
        self.link_with_zig(&mut maturin);
        maturin
    }

    /// Has `command`, or the cargo that it starts, link for glibc 2.28. Naming the target gives
    /// that build a folder of its own, so that it and the everyday one never undo each other.
    pub(crate) fn link_with_zig(&self, command: &mut Command) {
        if HAS_GLIBC {
            let shouted = triple().to_uppercase().replace('-', "_");
            command
                .env("CARGO_BUILD_TARGET", triple())
                .env(format!("CARGO_TARGET_{shouted}_LINKER"), self.linker());
        }
    }

    /// Where such a build leaves its programs.
    pub(crate) fn programs(&self) -> PathBuf {
        if HAS_GLIBC {
            target().join(triple()).join("release")
        } else {
            target().join("release")
        }
    }

    fn linker(&self) -> PathBuf {
        self.0.join("linker")
    }
}

fn triple() -> String {
    format!("{ARCH}-unknown-linux-gnu")
}

fn pip() -> io::Result<Command> {
    let ways: [&[&str]; 3] = [
        &["python3", "-m", "pip"],
        &["py", "-m", "pip"],
        &["uv", "pip"],
    ];
    let command = |way: &[&str]| {
        let mut command = Command::new(way[0]);
        command.args(&way[1..]);
        command
    };
    let works = |way: &&[&str]| {
        let mut asked = command(way);
        asked
            .arg("--help")
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        asked.status().is_ok_and(|status| status.success())
    };
    ways.into_iter().find(works).map(command).ok_or_else(|| {
        io::Error::other("there is neither pip nor uv (on Debian: apt install python3-pip)")
    })
}
