//! Installs parts of CUDA into our cache, from NVIDIA's own Python wheels.
//!
//! NVIDIA's licence keeps us from shipping them.

pub(crate) mod damage;
mod installer;

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use diagnostic::{Error, Result};
use walkdir::WalkDir;

use self::installer::Installer;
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

    /// The folder, if it is there and undamaged.
    pub(crate) fn installed(&self) -> Option<PathBuf> {
        Some(self.folder()).filter(|folder| damage::is_whole(folder))
    }

    /// Gives the folder, after fetching it if it is missing or damaged.
    pub(crate) fn install(&self) -> Result<PathBuf> {
        let (title, folder) = (self.title, self.folder());
        if damage::is_whole(&folder) {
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
        if damage::is_whole(folder) {
            return Ok(());
        }

        let staging = folder.with_file_name(format!("{}.partial", self.name));
        if staging.exists() {
            fs::remove_dir_all(&staging)?;
        }
        let (contents, kept) = (staging.join("contents"), staging.join("kept"));
        fs::create_dir_all(&contents)?;
        fs::create_dir_all(&kept)?;
        download(&contents)?;
        self.keep_what_is_wanted(&contents, &kept)?;
        damage::record_sizes(&kept)?;
        if folder.exists() {
            fs::rename(folder, staging.join("damaged"))?;
        }
        fs::rename(kept, folder)?;
        fs::remove_dir_all(staging)
    }

    /// Puts the contents of all the wheels in `folder`.
    fn download(&self, folder: &Path) -> io::Result<()> {
        let requirements = folder.with_file_name("requirements.txt");
        let line = |wheel: &Wheel| {
            let checksum = wheel.checksum().unwrap_or_default();
            format!("{} --hash=sha256:{checksum}\n", wheel.requirement)
        };
        fs::write(
            &requirements,
            String::from_iter(self.wheels.iter().map(line)),
        )?;

        let installer = Installer::find()?;
        let (title, megabytes, name) = (self.title, self.megabytes, installer.name());
        eprintln!("Fetching {title}, with {name} ({megabytes} MB, needed once)");
        installer.fetch(&requirements, folder)?;
        let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
        for file in files.collect::<io::Result<Vec<_>>>()? {
            if file.extension().is_some_and(|it| it == "whl") {
                zip::ZipArchive::new(io::BufReader::new(File::open(&file)?))?.extract(folder)?;
                fs::remove_file(file)?;
            }
        }
        Ok(())
    }

    fn keep_what_is_wanted(&self, contents: &Path, kept: &Path) -> io::Result<()> {
        for entry in WalkDir::new(contents).sort_by_file_name() {
            let file = entry?.into_path();
            let within = file.strip_prefix(contents).ok().filter(|_| file.is_file());
            let Some(place) = within.and_then(self.place) else {
                continue;
            };
            let path = kept.join(place);
            fs::create_dir_all(path.parent().unwrap_or(kept))?;
            // Windows flushes only a file that is open for writing.
            File::options()
                .read(true)
                .write(cfg!(windows))
                .open(&file)?
                .sync_all()?;
            fs::rename(&file, path)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    const BUNDLE: Bundle = Bundle {
        title: "",
        name: "both",
        megabytes: 0,
        wheels: &[],
        place: |path| path.strip_prefix("cuda").ok(),
        alternative: "",
    };

    fn download(folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder.join("cuda/bin"))?;
        ["cuda/bin/nvcc", "cuda/a.h", "LICENSE"]
            .iter()
            .try_for_each(|name| fs::write(folder.join(name), "code"))
    }

    #[test]
    fn a_failed_download_installs_nothing_and_the_next_try_recovers() {
        let cache = tempfile::tempdir().unwrap();
        let folder = cache.path().join("both");
        let cut = |to: &Path| download(to).and(Err(io::Error::other("cut")));
        assert!(BUNDLE.install_into(&folder, cut).is_err());
        assert!(!folder.exists());

        BUNDLE.install_into(&folder, download).unwrap();
        assert!(folder.join("bin/nvcc").is_file() && folder.join("a.h").is_file());
        assert!(!folder.join("LICENSE").exists());
    }

    #[test]
    fn a_file_that_is_cut_or_lost_is_fetched_again() {
        let cache = tempfile::tempdir().unwrap();
        let folder = cache.path().join("both");
        let header = folder.join("a.h");
        BUNDLE.install_into(&folder, download).unwrap();
        for spoil in [|it| fs::write(it, "co"), fs::remove_file::<&Path>] {
            spoil(&header).unwrap();
            BUNDLE.install_into(&folder, download).unwrap();
            assert_eq!(fs::read(&header).unwrap(), b"code");
        }
    }

    #[test]
    fn racing_installs_download_once() {
        let cache = tempfile::tempdir().unwrap();
        let (folder, downloads) = (cache.path().join("both"), AtomicUsize::new(0));
        let counted = |to: &Path| {
            downloads.fetch_add(1, Ordering::Relaxed);
            download(to)
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| BUNDLE.install_into(&folder, counted).unwrap());
            }
        });
        assert_eq!(downloads.into_inner(), 1);
    }
}
