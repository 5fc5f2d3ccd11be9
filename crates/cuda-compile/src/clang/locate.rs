//! Finds a clang that can make PTX.

use std::env::consts::EXE_SUFFIX;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use diagnostic::{Error, Result};

use super::Clang;

const OVERRIDE: &str = "GPULAB_CLANG";
const OLDEST: u32 = 16;

/// Homebrew keeps its LLVM off `PATH`: on Apple silicon, on Intel Macs, and on Linux.
const HOMEBREW_PREFIXES: [&str; 3] = ["/opt/homebrew", "/usr/local", "/home/linuxbrew/.linuxbrew"];

const HOW_TO_INSTALL: &str = if cfg!(target_os = "macos") {
    "brew install llvm"
} else {
    "on Debian: apt install clang-19"
};

impl Clang {
    /// Looks where `GPULAB_CLANG` says, or else on `PATH` and then in Homebrew's LLVM.
    pub(crate) fn find() -> Result<Self> {
        if let Some(chosen) = env::var_os(OVERRIDE).filter(|path| !path.is_empty()) {
            return examine(&resolve(Path::new(&chosen))).map_err(|reason| {
            Error::Setup(format!(
                "{OVERRIDE} is set, but {reason}; point it at LLVM's clang {OLDEST} or later, or unset it"
            ))
        });
        }
        let mut first_refusal = None;
        for candidate in candidates() {
            match examine(&candidate) {
                Ok(clang) => return Ok(clang),
                Err(reason) => _ = first_refusal.get_or_insert(reason),
            }
        }
        let reason = first_refusal.unwrap_or_else(|| "there is no clang here".to_owned());
        Err(Error::Setup(format!(
            "{reason}; install LLVM's clang {OLDEST} or later ({HOW_TO_INSTALL}), or set {OVERRIDE} to one"
        )))
    }
}

/// A bare name is one on `PATH`. The result is absolute, since clang is run in another folder.
fn resolve(program: &Path) -> PathBuf {
    let is_bare = program.components().count() == 1;
    let mut on_path = search_path().into_iter().map(|folder| folder.join(program));
    let found = on_path.find(|file| is_bare && file.is_file());
    let file = found.unwrap_or_else(|| program.to_owned());
    path::absolute(&file).unwrap_or(file)
}

fn search_path() -> Vec<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&folders)
        .filter(|folder| folder.is_absolute())
        .collect()
}

fn candidates() -> impl Iterator<Item = PathBuf> {
    let prefixes = env::var_os("HOMEBREW_PREFIX")
        .map(PathBuf::from)
        .into_iter();
    let kegs = prefixes
        .chain(HOMEBREW_PREFIXES.map(PathBuf::from))
        .flat_map(|prefix| releases(&prefix.join("opt"), "llvm", '@'));
    let folders = search_path()
        .into_iter()
        .chain(kegs.map(|keg| keg.join("bin")));
    folders.flat_map(|folder| releases(&folder, "clang", '-'))
}

/// What `folder` has by the name of `stem`, and then such as `stem-19`, the newest first.
fn releases(folder: &Path, stem: &str, separator: char) -> Vec<PathBuf> {
    let rank = |name: &str| match name.trim_end_matches(EXE_SUFFIX).strip_prefix(stem)? {
        "" => Some(u32::MAX),
        suffix => suffix.strip_prefix(separator)?.parse().ok(),
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries
        .filter_map(|entry| Some((rank(entry.file_name().to_str()?)?, entry.path())))
        .collect();
    found.sort();
    found.into_iter().rev().map(|(_, path)| path).collect()
}

fn examine(path: &Path) -> Result<Clang, String> {
    let name = path.display();
    let ask = |option| {
        let output = Command::new(path).arg(option).stdin(Stdio::null()).output();
        let output = output.map_err(|error| format!("{name} does not run ({error})"))?;
        Ok::<_, String>(String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let banner = ask("--version")?;
    if banner.starts_with("Apple ") {
        return Err(format!(
            "{name} is Apple's own clang, which cannot make PTX"
        ));
    }
    let (version, major) = version_in(&banner).ok_or_else(|| format!("{name} is not clang"))?;
    if major < OLDEST {
        return Err(format!("{name} is version {version}, which is too old"));
    }
    if !ask("-print-targets")?.contains("nvptx64") {
        return Err(format!("{name} was built without the NVPTX target"));
    }
    Ok(Clang {
        path: path.to_owned(),
        version: version.to_owned(),
    })
}

/// The version, and its first number, in such as `Debian clang version 19.1.7 (3)`.
fn version_in(banner: &str) -> Option<(&str, u32)> {
    let version = banner
        .split_once("clang version ")?
        .1
        .split_whitespace()
        .next()?;
    Some((version, version.split('.').next()?.parse().ok()?))
}
