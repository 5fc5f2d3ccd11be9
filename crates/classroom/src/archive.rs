//! Goes through the files of a zip, a 7z or a tar, within a limit on what they unpack to.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use flate2::bufread::MultiGzDecoder;
use gpu_common::text;
use sevenz_rust2::{ArchiveReader, Password};
use zip::ZipArchive;

/// The size of a tar's header, which any archive's entry is charged.
const TAR_BLOCK: u64 = 512;
/// What merely opening an archive is charged, so that thousands of tiny ones reach the limit too.
const COST_OF_OPENING: u64 = 1 << 20;
const LINK: &str = "it is a link, which could lead to anybody's work";

/// A file's contents, or why they cannot be had.
pub(crate) type Content<'a> = io::Result<&'a mut dyn Read>;

/// Is shown the files of a folder or an archive, one by one.
pub(crate) trait Visitor {
    /// Whether this file is worth opening.
    fn wants(&mut self, path: &Path) -> bool;
    /// Takes a file that it wants. An error ends the visit.
    fn take(&mut self, path: &Path, content: Content<'_>) -> Result<()>;
}

/// How much some archives may still unpack to, all together.
pub(crate) struct Allowance {
    limit: u64,
    left: Cell<u64>,
}

impl Allowance {
    pub(crate) fn new(limit: u64) -> Self {
        let left = Cell::new(limit);
        Self { limit, left }
    }

    /// Charges for bytes as they are read, since an archive may lie about their number.
    pub(crate) fn meter<R: Read>(&self, reader: R) -> impl Read {
        Metered(reader, self)
    }

    fn spend(&self, bytes: u64) -> io::Result<()> {
        let left = self.left.get().checked_sub(bytes);
        self.left.set(left.unwrap_or(0));
        left.map(drop).ok_or_else(|| {
            let limit = text::size(self.limit);
            io::Error::other(format!("the archives unpack to more than {limit}"))
        })
    }
}

struct Metered<'a, R>(R, &'a Allowance);

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.0.read(buffer)?;
        self.1.spend(len as u64).map(|()| len)
    }
}

/// Shows `visitor` each file of `archive`, as if it were unpacked into `folder`.
///
/// The first bytes decide the format, since browsers and upload forms change names.
pub(crate) fn visit(
    archive: impl Read + Seek,
    folder: &Path,
    allowance: &Allowance,
    visitor: &mut dyn Visitor,
) -> Result<()> {
    allowance.spend(COST_OF_OPENING)?;
    let mut archive = BufReader::new(archive);
    match archive.fill_buf()? {
        [b'7', b'z', 0xbc, 0xaf, ..] => visit_7z(archive, folder, allowance, visitor),
        [0x1f, 0x8b, ..] => visit_gzip(archive, folder, allowance, visitor),
        head if is_tar(head) => visit_tar(allowance.meter(archive), folder, visitor),
        [b'R', b'a', b'r', b'!', ..]
        | [b'B', b'Z', b'h', ..]
        | [0xfd, b'7', b'z', b'X', b'Z', ..]
        | [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            bail!("only zip, 7z, tar and tar.gz can be opened, so unpack it by hand")
        }
        _ => {
            let mut zip = ZipArchive::new(archive)?;
            (0..zip.len()).try_for_each(|index| {
                allowance.spend(TAR_BLOCK)?;
                let entry = zip.by_index_raw(index)?;
                let (path, is_folder) = (folder.join(confined(entry.name_raw())), entry.is_dir());
                drop(entry);
                match is_folder {
                    true => Ok(()),
                    false => visit_zipped(&mut zip, index, &path, visitor),
                }
            })
        }
    }
}

/// Shows `visitor` one file of a zip.
pub(crate) fn visit_zipped(
    zip: &mut ZipArchive<impl Read + Seek>,
    index: usize,
    path: &Path,
    visitor: &mut dyn Visitor,
) -> Result<()> {
    if !visitor.wants(path) {
        return Ok(());
    }
    match zip.by_index(index) {
        Ok(entry) if entry.is_symlink() => visitor.take(path, link()),
        Ok(mut entry) => visitor.take(path, Ok(&mut entry)),
        Err(error) => visitor.take(path, Err(io::Error::other(error))),
    }
}

/// What stands for the contents of a link.
pub(crate) fn link() -> Content<'static> {
    Err(io::Error::other(LINK))
}

/// An entry's path, less whatever would climb out. Some Windows programs write backslashes.
pub(crate) fn confined(name: &[u8]) -> PathBuf {
    let name = String::from_utf8_lossy(name).replace('\\', "/");
    let parts = Path::new(&name).components();
    parts
        .filter(|part| matches!(part, Component::Normal(_)))
        .collect()
}

/// Whether it starts with a header that has the right checksum. The oldest tars have no other sign.
fn is_tar(head: &[u8]) -> bool {
    let mut tar = tar::Archive::new(head);
    let first = tar.entries().map(|entries| entries.raw(true).next());
    matches!(first, Ok(Some(Ok(_))))
}

/// A gzip holds a tar, or else one file, whose path is then `folder` itself.
fn visit_gzip(
    archive: impl BufRead,
    folder: &Path,
    allowance: &Allowance,
    visitor: &mut dyn Visitor,
) -> Result<()> {
    let mut unpacked = allowance.meter(MultiGzDecoder::new(archive));
    let mut head = Vec::new();
    unpacked.by_ref().take(TAR_BLOCK).read_to_end(&mut head)?;
    let holds_tar = is_tar(&head);
    let mut whole = Cursor::new(head).chain(unpacked);
    if holds_tar {
        visit_tar(&mut whole, folder, visitor)?;
    } else if visitor.wants(folder) {
        visitor.take(folder, Ok(&mut whole))?;
    }
    // The checksum comes last.
    io::copy(&mut whole, &mut io::sink())?;
    Ok(())
}

fn visit_tar(archive: impl Read, folder: &Path, visitor: &mut dyn Visitor) -> Result<()> {
    for entry in tar::Archive::new(archive).entries()? {
        let mut entry = entry?;
        let path = folder.join(confined(&entry.path_bytes()));
        let kind = entry.header().entry_type();
        if kind.is_dir() || kind.is_pax_global_extensions() || !visitor.wants(&path) {
            continue;
        }
        match kind.is_symlink() || kind.is_hard_link() {
            true => visitor.take(&path, link())?,
            false => visitor.take(&path, Ok(&mut entry))?,
        }
    }
    Ok(())
}

fn visit_7z(
    archive: impl Read + Seek,
    folder: &Path,
    allowance: &Allowance,
    visitor: &mut dyn Visitor,
) -> Result<()> {
    let refusal = |error| anyhow!("the 7z is damaged, has a password, or is not LZMA ({error})");
    let mut archive = ArchiveReader::new(archive, Password::empty()).map_err(refusal)?;
    // More threads would each hold a whole block in memory.
    archive.set_thread_count(1);
    // No file is read past the size that it claims, and all must be unpacked to reach the last.
    for entry in &archive.archive().files {
        allowance.spend(entry.size.saturating_add(TAR_BLOCK))?;
    }
    let mut outcome = Ok(());
    let unpacked = archive.for_each_entries(|entry, content| {
        let path = folder.join(confined(entry.name.as_bytes()));
        if outcome.is_ok() && !entry.is_directory && visitor.wants(&path) {
            outcome = match is_7z_link(entry.windows_attributes) {
                true => visitor.take(&path, link()),
                false => visitor.take(&path, Ok(content)),
            };
        }
        io::copy(content, &mut io::sink())?;
        Ok(outcome.is_ok())
    });
    outcome.and(unpacked.map_err(refusal))
}

/// On Unix, 7-Zip keeps a file's mode in the upper half of its attributes.
fn is_7z_link(attributes: u32) -> bool {
    (attributes >> 16) & 0o170_000 == 0o120_000
}
