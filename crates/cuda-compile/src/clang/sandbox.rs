//! A temporary folder in which clang can open a program's files, and no others.
//!
//! Clang is given an overlay: a list of files that takes the place of the whole file system. Each
//! is stored under a number, so that names which differ only in case are safe on any disk.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::json;
use tempfile::TempDir;

/// The overlay's file, within the folder.
pub(super) const OVERLAY: &str = "overlay.json";

pub(super) struct Sandbox {
    /// With links followed, as clang will see its current folder.
    folder: PathBuf,
    _removed_when_dropped: TempDir,
}

impl Sandbox {
    pub(super) fn holding(files: &[(&str, &str)]) -> io::Result<Self> {
        let temporary = TempDir::with_prefix("gpulab-clang-")?;
        let sandbox = Self {
            folder: temporary.path().canonicalize()?,
            _removed_when_dropped: temporary,
        };
        let path = |name: &str| sandbox.folder.join(name).display().to_string();
        let mut roots = Vec::new();
        for (index, (name, text)) in files.iter().enumerate() {
            let stored = index.to_string();
            sandbox.write(&stored, text)?;
            roots.push(
                json!({ "type": "file", "name": path(name), "external-contents": path(&stored) }),
            );
        }
        let overlay = json!({
            "version": 0,
            "case-sensitive": true,
            "fallthrough": false,
            "use-external-names": false,
            "roots": roots,
        });
        sandbox.write(OVERLAY, &overlay.to_string())?;
        Ok(sandbox)
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn write(&self, name: &str, text: &str) -> io::Result<()> {
        fs::write(self.folder.join(name), text)
    }
}
