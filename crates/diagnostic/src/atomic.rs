//! Writes a file so that it appears whole or not at all: under a hidden name, and then by a rename.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

use crate::{Error, Result};

/// Writes or replaces `file`, once its contents are safely on disk.
pub fn write(file: &Path, contents: &[u8]) -> Result<()> {
    let renamed = stage_on_disk(file, contents).and_then(|staged| Ok(staged.persist(file)?));
    renamed
        .map(drop)
        .map_err(|error| cannot_write(file, &error))
}

/// The same, but a file that is there already stays as it is. Read it to learn who wrote first.
pub fn write_if_first(file: &Path, contents: &[u8]) -> Result<()> {
    let staged = stage_on_disk(file, contents).map_err(|error| cannot_write(file, &error))?;
    _ = staged.persist_noclobber(file);
    Ok(())
}

/// Writes a file for its owner alone, and does not wait for the disk: it can be made again.
pub fn write_to_cache(file: &Path, contents: &[u8]) -> io::Result<()> {
    let mut staged = NamedTempFile::new_in(folder_of(file))?;
    staged.write_all(contents)?;
    staged.persist(file)?;
    Ok(())
}

fn stage_on_disk(file: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    // Made as any other file is, since tempfile's own are readable by their owner alone.
    let mut staged = Builder::new().make_in(folder_of(file), |path| File::create_new(path))?;
    staged.write_all(contents)?;
    staged.as_file().sync_all()?;
    Ok(staged)
}

fn folder_of(file: &Path) -> &Path {
    let folder = file.parent().filter(|it| !it.as_os_str().is_empty());
    folder.unwrap_or(Path::new("."))
}

fn cannot_write(file: &Path, error: &io::Error) -> Error {
    Error::Setup(format!("cannot write {}: {error}", file.display()))
}
