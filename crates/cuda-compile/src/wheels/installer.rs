//! Has pip or uv do a download, since they already know the user's index, proxy and certificates.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// A program that fetches wheels, with the words that start it.
#[derive(Clone, Copy)]
pub(super) enum Installer {
    Pip(&'static [&'static str]),
    Uv,
}

impl Installer {
    pub(super) fn find() -> io::Result<Self> {
        let all = [
            Self::Pip(&["python3", "-m", "pip"]),
            Self::Pip(&["python", "-m", "pip"]),
            Self::Pip(&["py", "-m", "pip"]),
            Self::Pip(&["pip"]),
            Self::Uv,
        ];
        let works = |it: &Self| {
            let output = it.command().arg("--version").output();
            output.is_ok_and(|output| output.status.success())
        };
        all.into_iter().find(works).ok_or_else(|| {
            io::Error::other(
                "there is no pip or uv; install one (on Debian: apt install python3-pip)",
            )
        })
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Pip(_) => "pip",
            Self::Uv => "uv",
        }
    }

    /// Fetches what the file of `requirements` lists into `folder`, and holds each wheel to its
    /// checksum there. pip leaves the wheels themselves. uv cannot, and leaves their contents.
    pub(super) fn fetch(self, requirements: &Path, folder: &Path) -> io::Result<()> {
        let mut command = self.command();
        match self {
            Self::Pip(_) => command.args(["download", "--no-input", "--dest"]),
            Self::Uv => command.args(["pip", "install", "--no-cache", "--target"]),
        };
        command.arg(folder).arg("-r").arg(requirements);
        command.args(["--no-deps", "--require-hashes", "--only-binary=:all:"]);

        let style = ProgressStyle::with_template("{spinner} downloading, {elapsed}");
        let spinner = ProgressBar::new_spinner().with_style(style.map_err(io::Error::other)?);
        spinner.enable_steady_tick(Duration::from_millis(100));
        let output = command.stdin(Stdio::null()).output();
        spinner.finish_and_clear();

        let output = output?;
        if output.status.success() {
            return Ok(());
        }
        let (name, complaint) = (self.name(), String::from_utf8_lossy(&output.stderr));
        Err(io::Error::other(format!(
            "{name} failed; check the network and try again. It said:\n{}",
            complaint.trim()
        )))
    }

    fn command(self) -> Command {
        let words = match self {
            Self::Pip(words) => words,
            Self::Uv => &["uv"],
        };
        let mut command = Command::new(words[0]);
        command.args(&words[1..]);
        // That setting, under either name, guards Python's own folders. Nothing is put in those.
        command.env("PIP_REQUIRE_VIRTUALENV", "false");
        command.env_remove("PIP_REQUIRE_VENV");
        command
    }
}
