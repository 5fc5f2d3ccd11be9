//! Where a source's files may come from.

use std::path::{Path, PathBuf};

use diagnostic::text;

/// The largest file that a program may hold.
pub const MAX_FILE_BYTES: u64 = 1 << 20;
const EXTENSIONS: [&str; 6] = ["cu", "cuh", "h", "hpp", "inl", "cu_inl"];

/// Whether a submission may hold a file of this name: CUDA, or a header.
pub fn is_source_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// A set of files that a program may be made of.
pub trait Files {
    /// The file's text, or the reason why it cannot be had.
    fn read(&self, path: &Path) -> Result<String, String>;
}

/// A submission: the CUDA files and headers under one folder, leaving out the solutions.
pub struct Folder(pub PathBuf);

impl Files for Folder {
    fn read(&self, path: &Path) -> Result<String, String> {
        // Links are followed first, so that the rules apply to the file that is really read.
        let real = |path: &Path| path.canonicalize().map_err(|_| NO_SUCH_FILE);
        let (root, file) = (real(&self.0)?, real(path)?);
        let Ok(inside) = file.strip_prefix(root) else {
            return Err(format!(
                "it is outside {}; move it in there",
                self.0.display()
            ));
        };
        if inside
            .iter()
            .any(|folder| folder.eq_ignore_ascii_case("solutions"))
        {
            return Err("it is one of the solutions, which a submission may not use".to_owned());
        }
        if !is_source_file(&file) {
            return Err(format!("its name must end in .{}", EXTENSIONS.join(", .")));
        }
        Anywhere.read(&file)
    }
}

pub(super) struct Anywhere;

impl Files for Anywhere {
    fn read(&self, path: &Path) -> Result<String, String> {
        text::read(path, MAX_FILE_BYTES).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => NO_SUCH_FILE.to_owned(),
            _ => error.to_string(),
        })
    }
}

pub(super) struct Nowhere;

impl Files for Nowhere {
    fn read(&self, _: &Path) -> Result<String, String> {
        Err(NO_SUCH_FILE.to_owned())
    }
}

const NO_SUCH_FILE: &str = "there is no such file";
