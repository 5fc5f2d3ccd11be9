//! Installs parts of CUDA into our cache, from NVIDIA's own Python wheels.
//!
//! NVIDIA's licence keeps us from shipping them. pip does the download, because it already knows
//! the user's index, proxy and certificates.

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

use crate::cache::cache_folder;

/// Wheels that are unpacked into one folder of the cache.
pub(crate) struct Bundle<'a> {
    /// What the user is told that it is: "NVRTC 12.9.86, the CUDA compiler".
    pub(crate) title: &'a str,
    /// The folder's name. It must change whenever the contents do.
    pub(crate) name: &'a str,
    /// The size of the download.
    pub(crate) megabytes: u32,
    pub(crate) wheels: &'a [Wheel<'a>],
    /// Where in the folder a wheel's file goes, if it is wanted.
    pub(crate) place: fn(&Path) -> Option<&Path>,
    /// What else the user can do when it cannot be installed. It may be empty.
    pub(crate) alternative: &'a str,
}

/// One release of one package.
pub(crate) struct Wheel<'a> {
    /// As pip takes it: `name==version`.
    pub(crate) requirement: &'a str,
    /// The SHA-256 of each platform's file, under Rust's names for its system and processor.
    pub(crate) checksums: &'a [(&'a str, &'a str, &'a str)],
}

impl Wheel<'_> {
    fn checksum(&self) -> Option<&str> {
        let mut all = self.checksums.iter();
        all.find_map(|&(os, arch, checksum)| ((os, arch) == (OS, ARCH)).then_some(checksum))
    }
}

impl Bundle<'_> {
    /// Whether NVIDIA makes it for this machine.
    pub(crate) fn is_offered(&self) -> bool {
        self.wheels.iter().all(|wheel| wheel.checksum().is_some())
    }

    /// Where it is, once installed.
    pub(crate) fn folder(&self) -> PathBuf {
        cache_folder().join(self.name)
    }

    /// Gives the folder, after fetching it if it is not there.
    pub(crate) fn install(&self) -> Result<PathBuf> {
        let (title, folder) = (self.title, self.folder());
        if folder.exists() {
            return Ok(folder);
        }
        if !self.is_offered() {
            return Err(Error::Setup(format!(
                "NVIDIA does not make {title}, for {OS} on {ARCH}"
            )));
        }
        let installed = self.install_into(&folder, |to| self.download(to));
        installed.map_err(|reason| {
            let advice = [self.alternative, "To install elsewhere, set GPULAB_CACHE."].join(" ");
            Error::Setup(format!(
                "cannot install {title}, into {}: {reason}\n{}",
                folder.display(),
                advice.trim_start()
            ))
        })?;
        Ok(folder)
    }

    /// The folder appears by a rename, so it is either whole or absent. A lock makes a second
    /// process wait for the first, and the system lets go of it if that one dies.
    fn install_into(
        &self,
        folder: &Path,
        download: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<()> {
        fs::create_dir_all(folder.parent().unwrap_or(folder))?;
        let lock = File::create(folder.with_file_name(format!("{}.lock", self.name)))?;
        lock.lock()?;
        if folder.exists() {
            return Ok(());
        }

        let staging = folder.with_file_name(format!("{}.partial", self.name));
        if staging.exists() {
            fs::remove_dir_all(&staging)?;
        }
        let (downloads, unpacked) = (staging.join("downloads"), staging.join("unpacked"));
        fs::create_dir_all(&downloads)?;
        fs::create_dir_all(&unpacked)?;
        download(&downloads)?;
        let mut awaited: Vec<_> = self.wheels.iter().map(Wheel::checksum).collect();
        for file in fs::read_dir(downloads)? {
            let wheel = fs::read(file?.path())?;
            let checksum = hex(&Sha256::digest(&wheel));
            if awaited.contains(&Some(&checksum)) {
                awaited.retain(|&it| it != Some(&checksum));
                self.unpack(&wheel, &unpacked)?;
            }
        }
        if !awaited.is_empty() {
            return Err(io::Error::other(
                "the download's checksum is wrong; try again",
            ));
        }
        fs::rename(unpacked, folder)?;
        fs::remove_dir_all(staging)
    }

    /// Has pip save the wheels in `folder`.
    fn download(&self, folder: &Path) -> io::Result<()> {
        let mut pip = find_pip()?;
        pip.args(["download", "--no-deps", "--no-input", "--only-binary=:all:"]);
        pip.arg("--dest").arg(folder);
        pip.args(self.wheels.iter().map(|wheel| wheel.requirement));

        let (title, megabytes) = (self.title, self.megabytes);
        eprintln!("Fetching {title}, with pip ({megabytes} MB, needed once)");
        let style = ProgressStyle::with_template("{spinner} downloading, {elapsed}");
        let spinner = ProgressBar::new_spinner().with_style(style.map_err(io::Error::other)?);
        spinner.enable_steady_tick(Duration::from_millis(100));
        let output = pip.stdin(Stdio::null()).output();
        spinner.finish_and_clear();

        let output = output?;
        if output.status.success() {
            return Ok(());
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        let last = complaint.trim().lines().last().unwrap_or_default();
        Err(io::Error::other(format!(
            "pip failed ({last}); check the network and try again"
        )))
    }

    fn unpack(&self, wheel: &[u8], folder: &Path) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(io::Cursor::new(wheel))?;
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index)?;
            let path = entry.enclosed_name().filter(|_| entry.is_file());
            let Some(place) = path.as_deref().and_then(self.place) else {
                continue;
            };
            let path = folder.join(place);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            let mut options = File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(
                &mut options,
                entry.unix_mode().unwrap_or(0) & 0o111 | 0o644,
            );
            let mut file = options.write(true).create(true).truncate(true).open(path)?;
            io::copy(&mut entry, &mut file)?;
            file.sync_all()?;
        }
        Ok(())
    }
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

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    fn wheel(names: &[&str]) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
        for name in names {
            zip.start_file(name, zip::write::SimpleFileOptions::default())
                .unwrap();
            zip.write_all(b"code").unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    fn with_two_wheels(test: impl FnOnce(&Bundle, &Path, [&[u8]; 2])) {
        let files = [wheel(&["cuda/bin/nvcc", "LICENSE"]), wheel(&["cuda/a.h"])];
        let [first, second] = files.each_ref().map(|file| hex(&Sha256::digest(file)));
        let checksums = [[(OS, ARCH, &*first)], [(OS, ARCH, &*second)]];
        let bundle = Bundle {
            title: "",
            name: "both",
            megabytes: 0,
            wheels: &checksums.each_ref().map(|checksums| Wheel {
                requirement: "",
                checksums,
            }),
            place: |path| path.strip_prefix("cuda").ok(),
            alternative: "",
        };
        let cache = tempfile::tempdir().unwrap();
        test(&bundle, &cache.path().join("both"), [&files[0], &files[1]]);
    }

    fn save(folder: &Path, [first, second]: [&[u8]; 2]) -> io::Result<()> {
        fs::write(folder.join("a.whl"), first)?;
        fs::write(folder.join("b.whl"), second)
    }

    #[test]
    fn a_bad_download_installs_nothing_and_the_next_try_recovers() {
        with_two_wheels(|bundle, folder, files| {
            let cut = bundle.install_into(folder, |to| save(to, [files[0], &files[1][..40]]));
            assert!(cut.unwrap_err().to_string().contains("checksum"));
            assert!(!folder.exists());

            bundle.install_into(folder, |to| save(to, files)).unwrap();
            assert!(folder.join("bin/nvcc").is_file() && folder.join("a.h").is_file());
            assert_eq!(fs::read_dir(folder).unwrap().count(), 2);
        });
    }

    #[test]
    fn racing_installs_download_once() {
        with_two_wheels(|bundle, folder, files| {
            let downloads = AtomicUsize::new(0);
            let download = |to: &Path| {
                downloads.fetch_add(1, Ordering::Relaxed);
                save(to, files)
            };
            std::thread::scope(|scope| {
                for _ in 0..4 {
                    scope.spawn(|| bundle.install_into(folder, download).unwrap());
                }
            });
            assert_eq!(downloads.into_inner(), 1);
        });
    }
}
