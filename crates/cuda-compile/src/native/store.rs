//! Keeps objects and executables under a hash of the command and of every file that it read.
//!
//! Which files a command reads is known only once it has run. So a list of them is kept under the
//! hash of the command alone, and the next time their contents lead to the product.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use diagnostic::atomic;
use diagnostic::text::hex;
use sha2::{Digest, Sha256};

use super::folders::{self, is_library_file};
use crate::cache::remove_old_entries;

/// A file in the cache, with what went into it and what the tools said as they made it.
pub(super) struct Product {
    pub(super) file: PathBuf,
    pub(super) inputs: Vec<PathBuf>,
    pub(super) log: String,
}

/// The place of one command's products.
pub(super) struct Slot {
    command: String,
    extension: &'static str,
    opened: SystemTime,
}

impl Slot {
    /// Make it before the command starts.
    pub(super) fn new(command: &str, extension: &'static str) -> Self {
        Self {
            command: digest([command]),
            extension,
            opened: SystemTime::now(),
        }
    }

    pub(super) fn load(&self) -> Option<Product> {
        let inputs: Vec<PathBuf> = serde_json::from_slice(&fs::read(self.list()).ok()?).ok()?;
        let file = self.file(&inputs);
        let log = fs::read_to_string(file.with_extension("log")).ok()?;
        file.exists().then_some(Product { file, inputs, log })
    }

    /// Keeps others who ask from making the product too, until the file is closed.
    pub(super) fn lock(&self) -> io::Result<fs::File> {
        fs::create_dir_all(folder())?;
        let file = fs::File::create(self.list().with_extension("lock"))?;
        file.lock()?;
        Ok(file)
    }

    /// Moves `made`, which is in a [`folders::scratch`], into the cache.
    pub(super) fn store(
        &self,
        made: &Path,
        inputs: Vec<PathBuf>,
        log: String,
    ) -> io::Result<Product> {
        fs::create_dir_all(folder())?;
        _ = remove_old_entries(&folder());
        let file = self.file(&inputs);
        fs::rename(made, &file)?;
        atomic::write_to_cache(&file.with_extension("log"), log.as_bytes())?;
        atomic::write_to_cache(&self.list(), &serde_json::to_vec(&inputs)?)?;
        Ok(Product { file, inputs, log })
    }

    fn list(&self) -> PathBuf {
        folder().join(&self.command).with_extension("inputs")
    }

    fn file(&self, inputs: &[PathBuf]) -> PathBuf {
        let states = inputs
            .iter()
            .map(|input| format!("{input:?} {}", self.state(input)));
        let key = digest(states.chain([self.command.clone()]));
        folder().join(key).with_extension(self.extension)
    }

    fn state(&self, input: &Path) -> String {
        if is_library_file(input) {
            return stamp(input);
        }
        let contents = fs::read(input).map(|bytes| digest([bytes]));
        let modified = fs::metadata(input).and_then(|it| it.modified());
        match (contents, modified) {
            (Ok(contents), Ok(time)) if !(self.opened..SystemTime::now()).contains(&time) => {
                contents
            }
            // It changed under the compiler, so nobody must find this product again.
            _ => format!("{:?}", SystemTime::now()),
        }
    }
}

fn folder() -> PathBuf {
    folders::root().join("products")
}

/// A hash that is short enough for a file's name.
pub(super) fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part.as_ref().len().to_le_bytes());
        hasher.update(part);
    }
    hex(&hasher.finalize()[..12])
}

/// Stands for the contents of an installed file, of which there are too many to read each time.
pub(super) fn stamp(file: &Path) -> String {
    let metadata = fs::metadata(file).ok();
    format!("{:?}", metadata.map(|it| (it.len(), it.modified().ok())))
}
