//! Keeps compiled programs and other slow results on disk, under a hash of everything that went into them.
//!
//! The cache only saves time. Whatever cannot be read or written is made again.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs, io};

use diagnostic::text::hex;
use diagnostic::{Result, atomic};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::output::Output;

const SWEEP_EVERY: Duration = Duration::from_secs(24 * 60 * 60);
const KEEP_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The folder for compiled kernels and the fetched compiler: `GPULAB_CACHE`, or the user's cache.
pub fn cache_folder() -> PathBuf {
    match env::var_os("GPULAB_CACHE").filter(|folder| !folder.is_empty()) {
        Some(folder) => folder.into(),
        None => dirs::cache_dir()
            .unwrap_or_else(env::temp_dir)
            .join("gpulab"),
    }
}

/// The place of one program, or one result, in the cache.
pub struct Entry(PathBuf);

impl Entry {
    /// For a result that depends on `key` and on the running program, which may compute another
    /// once it has been rebuilt.
    pub fn of_this_build(folder: &str, key: &str) -> Self {
        let program = env::current_exe().and_then(fs::metadata);
        let build = program.map(|it| (it.len(), it.modified().ok())).ok();
        Self::of(
            folder,
            &format!("{} {build:?} {key}", env!("CARGO_PKG_VERSION")),
        )
    }

    /// For a result that depends on `key` alone.
    pub fn of(folder: &str, key: &str) -> Self {
        Self(cache_folder().join(folder).join(hex(&Sha256::digest(key))))
    }

    /// Keeps `new` here, and gives what was here before.
    pub fn replace<T: Serialize + DeserializeOwned>(&self, new: &T) -> Option<T> {
        let old = fs::read(&self.0).unwrap_or_default();
        _ = serde_json::to_vec(new).map(|bytes| self.try_store(&bytes));
        serde_json::from_slice(&old).ok()
    }

    /// The result that is kept here, or else what `make` gives, which is then kept.
    pub fn get_or_make<T: Serialize + DeserializeOwned>(
        &self,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let bytes = fs::read(&self.0).unwrap_or_default();
        if let Ok(kept) = serde_json::from_slice(&bytes) {
            return Ok(kept);
        }
        let made = make()?;
        _ = serde_json::to_vec(&made).map(|bytes| self.try_store(&bytes));
        Ok(made)
    }

    pub(crate) fn new(compiler: &str, options: &[String], files: &[(&str, &str)]) -> Self {
        let key = Sha256::digest(format!("{compiler:?} {options:?} {files:?}"));
        Self(cache_folder().join("kernels-1").join(hex(&key)))
    }

    pub(crate) fn load(&self) -> Option<Output> {
        decode(&fs::read(&self.0).ok()?)
    }

    pub(crate) fn store(&self, output: &Output) {
        _ = self.try_store(&encode(output));
    }

    fn try_store(&self, bytes: &[u8]) -> io::Result<()> {
        let folder = self.0.parent().ok_or(io::ErrorKind::NotFound)?;
        fs::create_dir_all(folder)?;
        atomic::write_to_cache(&self.0, bytes)?;
        remove_old_entries(folder)
    }
}

/// Looks through `folder` once a day at most, or a class's compiles would each pay for all before.
pub(crate) fn remove_old_entries(folder: &Path) -> io::Result<()> {
    let swept = folder.join("swept");
    let last = fs::metadata(&swept).and_then(|it| it.modified());
    if last.is_ok_and(|it| it.elapsed().is_ok_and(|age| age < SWEEP_EVERY)) {
        return Ok(());
    }
    fs::File::create(swept)?.set_modified(SystemTime::now())?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry
            .metadata()?
            .modified()?
            .elapsed()
            .is_ok_and(|age| age > KEEP_FOR)
        {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

/// A checksum, then the log, the PTX and the CUBIN. The two texts each end in a zero byte.
fn encode(output: &Output) -> Vec<u8> {
    let body = [output.log.as_bytes(), output.ptx.as_bytes(), &output.cubin].join(&0);
    [&Sha256::digest(&body)[..], &body].concat()
}

fn decode(bytes: &[u8]) -> Option<Output> {
    let (checksum, body) = bytes.split_at_checked(Sha256::output_size())?;
    if Sha256::digest(body)[..] != *checksum {
        return None;
    }
    let mut parts = body.splitn(3, |&byte| byte == 0).map(<[u8]>::to_vec);
    let log = String::from_utf8(parts.next()?).ok()?;
    let ptx = String::from_utf8(parts.next()?).ok()?;
    Some(Output {
        log,
        ptx,
        cubin: parts.next()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_comes_back_whole_or_not_at_all() {
        let output = Output {
            log: "log".into(),
            ptx: "ptx".into(),
            cubin: vec![0, 1, 0],
        };
        let bytes = encode(&output);
        assert_eq!(decode(&bytes), Some(output));
        for length in 0..bytes.len() {
            assert_eq!(decode(&bytes[..length]), None);
        }
    }
}
