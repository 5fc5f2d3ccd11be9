//! Keeps compiled programs on disk, under a hash of everything that went into them.
//!
//! The cache only saves time. Whatever cannot be read or written is compiled again.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use diagnostic::atomic;
use diagnostic::text::hex;
use sha2::{Digest, Sha256};

use crate::output::Output;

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

/// The place of one program in the cache.
pub(crate) struct Entry(PathBuf);

impl Entry {
    pub(crate) fn new(compiler: &str, options: &[String], files: &[(&str, &str)]) -> Self {
        let key = Sha256::digest(format!("{compiler:?} {options:?} {files:?}"));
        Self(cache_folder().join("kernels-1").join(hex(&key)))
    }

    pub(crate) fn load(&self) -> Option<Output> {
        decode(&fs::read(&self.0).ok()?)
    }

    pub(crate) fn store(&self, output: &Output) {
        _ = self.try_store(output);
    }

    fn try_store(&self, output: &Output) -> io::Result<()> {
        let folder = self.0.parent().ok_or(io::ErrorKind::NotFound)?;
        fs::create_dir_all(folder)?;
        atomic::write_to_cache(&self.0, &encode(output))?;
        remove_old_entries(folder)
    }
}

pub(crate) fn remove_old_entries(folder: &Path) -> io::Result<()> {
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
