//! A file or a folder of a download, whether that is on disk or zipped.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use gpu_common::text;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::archive::{self, Allowance, Content, Visitor};
use crate::names::is_skipped;

/// The most that a whole download may unpack to, if it is no zip.
const MAX_DOWNLOAD_BYTES: u64 = 16 << 30;

/// A zip's table of contents is read once, and then serves every student.
type SharedZip = Arc<Mutex<ZipArchive<BufReader<File>>>>;

/// A file or a folder.
#[derive(Clone)]
pub(crate) enum Place {
    Disk(PathBuf),
    /// The file at this index.
    ZippedFile(SharedZip, usize),
    /// What is in a folder, by its paths from there. A folder has no index.
    ZippedFolder(SharedZip, Vec<(PathBuf, Option<usize>)>),
}

impl Place {
    pub(crate) fn is_folder(&self) -> bool {
        match self {
            Self::Disk(path) => path.is_dir(),
            Self::ZippedFile(..) => false,
            Self::ZippedFolder(..) => true,
        }
    }

    /// What is directly in this folder or archive and is not skipped, in order of name.
    pub(crate) fn children(&self) -> Result<Vec<(String, Self)>> {
        let mut children = match self {
            Self::Disk(path) if path.is_dir() => fs::read_dir(path)?
                .map(|entry| {
                    let entry = entry?;
                    let name = entry.file_name().to_string_lossy().into_owned();
                    Ok((name, Self::Disk(entry.path())))
                })
                .collect::<Result<_>>()?,
            Self::Disk(path) => Self::of_archive(File::open(path)?)?.children()?,
            Self::ZippedFile(..) => {
                let mut copy = tempfile::tempfile()?;
                self.copy(&mut copy, MAX_DOWNLOAD_BYTES)?;
                Self::of_archive(copy)?.children()?
            }
            Self::ZippedFolder(zip, entries) => zipped_children(zip, entries),
        };
        children.retain(|(name, _)| !is_skipped(Path::new(name)));
        children.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(children)
    }

    /// This file's text, if it has `limit` bytes at most.
    pub(crate) fn text(&self, limit: u64) -> Result<String> {
        let mut bytes = Vec::new();
        self.copy(&mut bytes, limit)?;
        Ok(text::decode(&bytes))
    }

    /// Shows `visitor` this file, or each file in this folder, as if this were at `path`.
    pub(crate) fn visit(&self, path: &Path, visitor: &mut dyn Visitor) -> Result<()> {
        let zipped = |zip: &SharedZip, index, path: &Path, visitor: &mut dyn Visitor| {
            let mut zip = zip.lock().unwrap_or_else(PoisonError::into_inner);
            archive::visit_zipped(&mut zip, index, path, visitor)
        };
        match self {
            Self::Disk(place) => visit_disk(place, path, visitor),
            Self::ZippedFile(zip, index) => zipped(zip, *index, path, visitor),
            Self::ZippedFolder(zip, entries) => entries.iter().try_for_each(|(inside, index)| {
                index.map_or(Ok(()), |it| zipped(zip, it, &path.join(inside), visitor))
            }),
        }
    }

    fn copy(&self, to: &mut dyn io::Write, limit: u64) -> Result<()> {
        self.visit(Path::new(""), &mut Copier { to, limit })
    }

    /// Only a zip can be read a student at a time, so any other archive is first made into one.
    fn of_archive(mut file: File) -> Result<Self> {
        let mut magic = Vec::new();
        file.rewind()?;
        file.by_ref().take(2).read_to_end(&mut magic)?;
        file.rewind()?;
        if magic != b"PK" {
            let mut zipper = Zipper(ZipWriter::new(tempfile::tempfile()?));
            let allowance = Allowance::new(MAX_DOWNLOAD_BYTES);
            archive::visit(file, Path::new(""), &allowance, &mut zipper)?;
            file = zipper.0.finish()?;
        }
        let mut zip = ZipArchive::new(BufReader::new(file))?;
        let entries = (0..zip.len()).map(|index| {
            let entry = zip.by_index_raw(index)?;
            // Names in a legacy encoding must stay apart, or two students would become one.
            let path = match str::from_utf8(entry.name_raw()) {
                Ok(name) => archive::confined(name.as_bytes()),
                Err(_) => archive::confined(entry.name()?.as_bytes()),
            };
            Ok((path, (!entry.is_dir()).then_some(index)))
        });
        let entries = entries.collect::<Result<_>>()?;
        Ok(Self::ZippedFolder(Arc::new(Mutex::new(zip)), entries))
    }
}

fn zipped_children(zip: &SharedZip, entries: &[(PathBuf, Option<usize>)]) -> Vec<(String, Place)> {
    let mut children = Vec::new();
    let mut folders: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for (path, index) in entries {
        let mut parts = path.iter();
        let Some(name) = parts.next().map(|it| it.to_string_lossy().into_owned()) else {
            continue;
        };
        match (parts.as_path(), index) {
            (rest, Some(index)) if rest.as_os_str().is_empty() => {
                children.push((name, Place::ZippedFile(zip.clone(), *index)));
            }
            (rest, _) => folders.entry(name).or_default().push((rest.into(), *index)),
        }
    }
    let folder = |(name, entries)| (name, Place::ZippedFolder(zip.clone(), entries));
    children.extend(folders.into_iter().map(folder));
    children
}

/// `place` itself may be a link, as the instructor made it. A link within it is a student's.
fn visit_disk(place: &Path, path: &Path, visitor: &mut dyn Visitor) -> Result<()> {
    let cannot_read = |path: &Path| format!("cannot read {}", path.display());
    let kind = fs::metadata(place).with_context(|| cannot_read(path))?;
    let mut pending = vec![(place.to_owned(), path.to_owned(), kind.file_type())];
    while let Some((place, path, kind)) = pending.pop() {
        if kind.is_dir() && !is_skipped(&path) {
            let start = pending.len();
            for entry in fs::read_dir(&place).with_context(|| cannot_read(&place))? {
                let entry = entry?;
                let inside = path.join(&*entry.file_name().to_string_lossy());
                pending.push((entry.path(), inside, entry.file_type()?));
            }
            pending[start..].sort_by(|a, b| b.0.cmp(&a.0));
        } else if kind.is_symlink() && visitor.wants(&path) {
            visitor.take(&path, archive::link())?;
        } else if kind.is_file() && visitor.wants(&path) {
            match File::open(&place) {
                Ok(mut file) => visitor.take(&path, Ok(&mut file))?,
                Err(error) => visitor.take(&path, Err(error))?,
            }
        }
    }
    Ok(())
}

struct Copier<'a> {
    to: &'a mut dyn io::Write,
    limit: u64,
}

impl Visitor for Copier<'_> {
    fn wants(&mut self, _: &Path) -> bool {
        true
    }

    fn take(&mut self, _: &Path, content: Content<'_>) -> Result<()> {
        let len = io::copy(&mut content?.take(self.limit + 1), self.to)?;
        let limit = text::size(self.limit);
        ensure!(len <= self.limit, "it is larger than the limit of {limit}");
        Ok(())
    }
}

struct Zipper(ZipWriter<File>);

impl Visitor for Zipper {
    fn wants(&mut self, path: &Path) -> bool {
        !is_skipped(path)
    }

    fn take(&mut self, path: &Path, content: Content<'_>) -> Result<()> {
        let name = path.to_string_lossy();
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        match content {
            Ok(content) => {
                self.0.start_file(name, options.large_file(true))?;
                io::copy(content, &mut self.0)?;
            }
            // Only a link has no contents in a tar or a 7z.
            Err(_) => self.0.add_symlink(name, "", options)?,
        }
        Ok(())
    }
}
