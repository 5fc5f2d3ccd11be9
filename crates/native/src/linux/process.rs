//! Another process's memory, through `/proc`.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

/// The longest symbol that is read. Thrust's run to a few thousand bytes.
const MAX_STRING_BYTES: usize = 1 << 20;

pub(super) struct Process {
    folder: PathBuf,
    memory: File,
}

/// Part of an executable or a library, as a process has mapped it.
pub(super) struct Mapped {
    pub(super) addresses: Range<u64>,
    pub(super) file: PathBuf,
    /// What to take from an address to get the one that the file itself uses.
    pub(super) bias: u64,
}

impl Process {
    pub(super) fn open(pid: i32) -> io::Result<Self> {
        let folder = Path::new("/proc").join(pid.to_string());
        let memory = File::options()
            .read(true)
            .write(true)
            .open(folder.join("mem"))?;
        Ok(Self { folder, memory })
    }

    /// Opens the file that it holds as `descriptor`.
    pub(super) fn file(&self, descriptor: u64) -> io::Result<File> {
        File::options()
            .read(true)
            .write(true)
            .open(self.folder.join(format!("fd/{descriptor}")))
    }

    /// Fails unless both ends of the range are mapped.
    pub(super) fn check(&self, address: u64, bytes: u64) -> io::Result<()> {
        self.read(address, &mut [0])?;
        self.read(address.saturating_add(bytes.saturating_sub(1)), &mut [0])
    }

    pub(super) fn read(&self, address: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.memory.read_exact_at(bytes, address)
    }

    pub(super) fn write(&self, address: u64, bytes: &[u8]) -> io::Result<()> {
        self.memory.write_all_at(bytes, address)
    }

    /// A bad address gives an error while the process lives, and the end of the file afterwards.
    pub(super) fn is_gone(&self) -> bool {
        matches!(self.memory.read_at(&mut [0], 0), Ok(0))
    }

    /// Reads a C string.
    pub(super) fn string(&self, address: u64) -> io::Result<String> {
        let (mut text, mut chunk) = (Vec::new(), [0; 256]);
        while !text.contains(&0) && text.len() < MAX_STRING_BYTES {
            match self
                .memory
                .read_at(&mut chunk, address + text.len() as u64)?
            {
                0 => break,
                count => text.extend(&chunk[..count]),
            }
        }
        let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
        Ok(String::from_utf8_lossy(text).into_owned())
    }

    /// The part of a file that is mapped at `address`.
    pub(super) fn mapped_at(&self, address: u64) -> Option<Mapped> {
        /// Where an ELF header says whether the file is loaded at fixed addresses, and the value if so.
        const TYPE_OFFSET: u64 = 16;
        const FIXED: u16 = 2;

        let maps = fs::read(self.folder.join("maps")).ok()?;
        let maps = String::from_utf8_lossy(&maps);
        let entries: Vec<_> = maps.lines().filter_map(entry).collect();
        let (addresses, file) = entries
            .iter()
            .find(|(it, _)| it.contains(&address))?
            .clone();
        let start = entries.iter().find(|(_, it)| *it == file)?.0.start;
        let mut kind = [0; 2];
        self.read(start + TYPE_OFFSET, &mut kind).ok()?;
        let bias = if u16::from_le_bytes(kind) == FIXED {
            0
        } else {
            start
        };
        Some(Mapped {
            addresses,
            file: file.into(),
            bias,
        })
    }
}

/// Reads such as `55d0-55e0 r-xp 00001000 fe:00 1234   /bin/program`.
fn entry(line: &str) -> Option<(Range<u64>, &str)> {
    let (start, end) = line.split_once(' ')?.0.split_once('-')?;
    let number = |text| u64::from_str_radix(text, 16).ok();
    Some((number(start)?..number(end)?, &line[line.find('/')?..]))
}
