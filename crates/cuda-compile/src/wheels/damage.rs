//! Finds files that a full disk, an interrupted copy or a cleaner of old files has damaged.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use walkdir::WalkDir;

/// In an installed folder: the size and path of each file, one to a line.
const SIZES: &str = "gpulab-sizes.txt";

/// Notes what `folder` holds now.
pub(super) fn record_sizes(folder: &Path) -> io::Result<()> {
    let mut lines = String::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if let (true, Ok(path)) = (entry.path().is_file(), entry.path().strip_prefix(folder)) {
            lines += &format!("{} {}\n", fs::metadata(entry.path())?.len(), path.display());
        }
    }
    fs::write(folder.join(SIZES), lines)
}

/// Whether `folder` holds what was installed in it. With no record, its libraries must be whole.
pub(super) fn is_whole(folder: &Path) -> bool {
    let Ok(record) = fs::read_to_string(folder.join(SIZES)) else {
        let files = fs::read_dir(folder).into_iter().flatten().flatten();
        let files: Vec<_> = files.map(|entry| entry.path()).collect();
        return !files.is_empty() && !files.iter().any(|file| is_cut_short(file));
    };
    let is_as_recorded = |(size, path): (&str, &str)| {
        fs::metadata(folder.join(path)).is_ok_and(|file| Ok(file.len()) == size.parse())
    };
    let mut lines = record.lines().map(|line| line.split_once(' '));
    record.ends_with('\n') && lines.all(|line| line.is_some_and(is_as_recorded))
}

/// Whether `file` is a Linux library that lacks its end. To load one is to die of `SIGBUS`.
pub(crate) fn is_cut_short(file: &Path) -> bool {
    let is_library = file
        .file_name()
        .is_some_and(|it| it.to_string_lossy().contains(".so"));
    is_library && lacks_sections(file).unwrap_or(true)
}

/// An ELF file ends in its table of sections, whose place and size its header gives.
fn lacks_sections(file: &Path) -> io::Result<bool> {
    let (mut file, mut header) = (File::open(file)?, [0; 64]);
    file.read_exact(&mut header)?;
    let field = |at: usize, bytes: usize| {
        let digits = header[at..at + bytes].iter().rev();
        digits.fold(0, |number, &byte| number << 8 | u64::from(byte))
    };
    let (start, entry_size, entries) = (field(0x28, 8), field(0x3a, 2), field(0x3c, 2));
    Ok(file.metadata()?.len() < start.saturating_add(entry_size * entries))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_that_is_cut_anywhere_is_found() {
        let mut library = [0; 64 + 3 * 64];
        (library[0x28], library[0x3a], library[0x3c]) = (64, 64, 3);
        let folder = tempfile::tempdir().unwrap();
        for length in 0..=library.len() {
            fs::write(folder.path().join("liba.so.1"), &library[..length]).unwrap();
            assert_eq!(is_whole(folder.path()), length == library.len());
        }
    }
}
