//! `gpulab init`: writes a student's folder, which needs nothing but this program.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use include_dir::{Dir, DirEntry, include_dir};

use crate::course;

static DOCS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../docs/student");
static LAB_KERNELS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../kernels/lab");

#[derive(Args)]
pub(crate) struct Command {
    /// The folder to write into. Files that are there already are left as they are
    pub(crate) dir: PathBuf,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let mut files = embedded(&DOCS, Path::new("docs/student"));
        files.extend(embedded(&LAB_KERNELS, Path::new("kernels/lab")));
        files.extend(embedded(
            &gpu_common::PUBLIC_HEADERS,
            Path::new("kernels/include"),
        ));
        files.extend(gpu_common::editor_files(Path::new("kernels")));
        for assignment in course::with_own(&self.dir.join("kernels"))?.all_on_offer() {
            let file = assignment
                .exercise
                .info()
                .student_file(Path::new("kernels"));
            files.push((file, assignment.exercise.starter()?.into_bytes()));
        }

        let mut written = 0;
        for (path, contents) in &files {
            let file = self.dir.join(path);
            written += usize::from(
                create(&file, contents)
                    .with_context(|| format!("cannot write {}", file.display()))?,
            );
        }
        let (dir, kept) = (self.dir.display(), files.len() - written);
        anstream::println!(
            "Wrote {written} files in {dir}, and kept {kept} that were there already."
        );
        anstream::println!(
            "Next: read docs/student/course/README.md, and run `gpulab watch` in {dir}"
        );
        Ok(ExitCode::SUCCESS)
    }
}

/// Every file of `dir`, under `to`.
fn embedded(dir: &Dir<'_>, to: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let files_of = |entry: &DirEntry<'_>| match entry {
        DirEntry::Dir(inner) => embedded(inner, to),
        DirEntry::File(file) => vec![(to.join(file.path()), file.contents().to_vec())],
    };
    dir.entries().iter().flat_map(files_of).collect()
}

/// Says whether the file was written, which it is only if it is new.
fn create(file: &Path, contents: &[u8]) -> std::io::Result<bool> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    match File::create_new(file) {
        Ok(mut new) => new.write_all(contents).map(|()| true),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(error),
    }
}
