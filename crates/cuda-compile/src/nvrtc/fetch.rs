//! Installs NVRTC into our cache, from NVIDIA's own Python wheel.
//!
//! NVIDIA's licence keeps us from shipping it. pip does the download, because it already knows the
//! user's index, proxy and certificates.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use diagnostic::text::hex;
use diagnostic::{Error, Result};
use indicatif::{ProgressBar, ProgressStyle};
use sha2::{Digest, Sha256};

use crate::cache_folder;

const PACKAGE: &str = "nvidia-cuda-nvrtc-cu12";
const VERSION: &str = "12.9.86";

/// The SHA-256 of this platform's wheel.
pub(super) fn checksum() -> Option<&'static str> {
    match (OS, ARCH) {
        ("linux", "x86_64") => {
            Some("210cf05005a447e29214e9ce50851e83fc5f4358df8b453155d5e1918094dcb4")
        }
        ("linux", "aarch64") => {
            Some("096d4de6bda726415dfaf3198d4f5c522b8e70139c97feef5cd2ca6d4cd9cead")
        }
        ("windows", "x86_64") => {
            Some("72972ebdcf504d69462d3bcd67e7b81edd25d0fb85a2c46d3ea3517666636349")
        }
        _ => None,
    }
}

/// Where the libraries are, once installed.
pub(super) fn folder() -> PathBuf {
    cache_folder().join(format!("nvrtc-{VERSION}"))
}

pub(super) fn install() -> Result<PathBuf> {
    let Some(checksum) = checksum() else {
        return Err(Error::Setup(format!(
            "NVIDIA makes no CUDA compiler for {OS} on {ARCH}"
        )));
    };
    let folder = folder();
    install_into(&folder, checksum, download).map_err(|reason| {
        Error::Setup(format!(
            "cannot install NVRTC, the CUDA compiler, into {}: {reason}\n\
             To use a copy that you already have, set GPULAB_NVRTC to its folder. \
             To install elsewhere, set GPULAB_CACHE.",
            folder.display()
        ))
    })?;
    Ok(folder)
}

/// The folder appears by a rename, so it is either whole or absent. A lock makes a second process
/// wait for the first, and the system lets go of it if that one dies.
fn install_into(
    folder: &Path,
    checksum: &str,
    download: impl FnOnce(&Path) -> io::Result<PathBuf>,
) -> io::Result<()> {
    fs::create_dir_all(folder.parent().unwrap_or(folder))?;
    let lock = File::create(folder.with_file_name("nvrtc.lock"))?;
    lock.lock()?;
    if folder.exists() {
        return Ok(());
    }

    let staging = folder.with_file_name("nvrtc.partial");
    if staging.exists() {
        fs::remove_dir_all(&staging)?;
    }
    let libraries = staging.join("libraries");
    fs::create_dir_all(&libraries)?;
    let wheel = fs::read(download(&staging)?)?;
    if hex(&Sha256::digest(&wheel)) != checksum {
        return Err(io::Error::other(
            "the download's checksum is wrong; try again",
        ));
    }
    unpack(&wheel, &libraries)?;
    fs::rename(libraries, folder)?;
    fs::remove_dir_all(staging)
}

/// Has pip save the wheel in `folder`, and gives its path.
fn download(folder: &Path) -> io::Result<PathBuf> {
    let mut pip = find_pip()?;
    pip.args([
        "download",
        "--no-deps",
        "--no-input",
        "--only-binary=:all:",
        "--dest",
    ]);
    pip.arg(folder).arg(format!("{PACKAGE}=={VERSION}"));

    eprintln!("Fetching NVRTC {VERSION}, the CUDA compiler, with pip (90 MB, needed once)");
    let style = ProgressStyle::with_template("{spinner} downloading, {elapsed}");
    let spinner = ProgressBar::new_spinner().with_style(style.map_err(io::Error::other)?);
    spinner.enable_steady_tick(Duration::from_millis(100));
    let output = pip.stdin(Stdio::null()).output();
    spinner.finish_and_clear();

    let mut files = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let wheel = files.find(|file| file.extension().is_some_and(|extension| extension == "whl"));
    let complaint = String::from_utf8_lossy(&output?.stderr).into_owned();
    wheel.ok_or_else(|| {
        let last = complaint.trim().lines().last().unwrap_or_default();
        io::Error::other(format!(
            "pip failed ({last}); check the network and try again"
        ))
    })
}

fn find_pip() -> io::Result<Command> {
    let command = |words: &[&str]| {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]);
        command
    };
    let works = |words: &&[&str]| {
        command(words)
            .arg("--version")
            .output()
            .is_ok_and(|output| output.status.success())
    };
    let ways: [&[&str]; 4] = [
        &["python3", "-m", "pip"],
        &["python", "-m", "pip"],
        &["py", "-m", "pip"],
        &["pip"],
    ];
    ways.into_iter().find(works).map(command).ok_or_else(|| {
        io::Error::other("there is no pip; install it (on Debian: apt install python3-pip)")
    })
}

/// Writes the compiler and its builtins into `folder`, and leaves the rest of the wheel.
fn unpack(wheel: &[u8], folder: &Path) -> io::Result<()> {
    let mut archive = zip::ZipArchive::new(io::Cursor::new(wheel))?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let path = entry.enclosed_name().unwrap_or_default();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if (name.contains(".so.") || name.ends_with(".dll")) && !name.contains(".alt.") {
            let mut file = File::create(folder.join(&*name))?;
            io::copy(&mut entry, &mut file)?;
            file.sync_all()?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    fn wheel() -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
        for name in [
            "lib/libnvrtc.so.12",
            "lib/libnvrtc.alt.so.12",
            "include/nvrtc.h",
        ] {
            zip.start_file(name, zip::write::SimpleFileOptions::default())
                .unwrap();
            zip.write_all(b"code").unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    fn save(folder: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
        fs::write(folder.join("a.whl"), bytes).map(|()| folder.join("a.whl"))
    }

    #[test]
    fn a_bad_download_installs_nothing_and_the_next_try_recovers() {
        let cache = tempfile::tempdir().unwrap();
        let (folder, wheel) = (cache.path().join("nvrtc"), wheel());
        let checksum = hex(&Sha256::digest(&wheel));

        let error = install_into(&folder, &checksum, |to| save(to, &wheel[..40])).unwrap_err();
        assert!(error.to_string().contains("checksum"));
        assert!(!folder.exists());

        install_into(&folder, &checksum, |to| save(to, &wheel)).unwrap();
        let names: Vec<_> = fs::read_dir(folder)
            .unwrap()
            .map(|e| e.unwrap().file_name())
            .collect();
        assert_eq!(names, ["libnvrtc.so.12"]);
    }

    #[test]
    fn racing_installs_download_once() {
        let cache = tempfile::tempdir().unwrap();
        let (folder, wheel) = (cache.path().join("nvrtc"), wheel());
        let checksum = hex(&Sha256::digest(&wheel));
        let downloads = AtomicUsize::new(0);
        let download = |to: &Path| {
            downloads.fetch_add(1, Ordering::Relaxed);
            save(to, &wheel)
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| install_into(&folder, &checksum, download).unwrap());
            }
        });
        assert_eq!(downloads.into_inner(), 1);
    }
}
