//! `gpulab init`: writes a student's folder, which needs nothing but this program.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use include_dir::{Dir, DirEntry, include_dir};

use crate::course;

static DOCS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../docs");

#[derive(Args)]
pub(crate) struct Command {
    /// The folder to write into. Files that are there already are left as they are
    dir: PathBuf,
}

impl Command {
    pub(crate) fn run(&self) -> Result<ExitCode> {
        let mut files = embedded(&DOCS, Path::new("docs"));
        files.extend(embedded(
            &gpu_common::PUBLIC_HEADERS,
            Path::new("kernels/include"),
        ));
        for assignment in course::all() {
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

/// Every file of `dir`, under `to`. The pages are reworded for someone who has no cargo.
fn embedded(dir: &Dir<'_>, to: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let files_of = |entry: &DirEntry<'_>| match entry {
        DirEntry::Dir(inner) => embedded(inner, to),
        DirEntry::File(file) => {
            let page = file
                .contents_utf8()
                .filter(|_| file.path().starts_with("student/course"));
            let contents = page.map_or_else(
                || file.contents().to_vec(),
                |it| without_cargo(it).into_bytes(),
            );
            vec![(to.join(file.path()), contents)]
        }
    };
    dir.entries().iter().flat_map(files_of).collect()
}

/// `cargo xtask check` becomes `gpulab check`, and `cargo run --release --bin render -- -i`, `render -i`.
fn without_cargo(page: &str) -> String {
    let page = page.replace("cargo xtask", "gpulab");
    let mut pieces = page.split("cargo run --release --bin ");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |page, piece| {
        let (program, rest) = piece.split_at(piece.find(|c: char| !c.is_alphabetic()).unwrap_or(0));
        page + program + rest.strip_prefix(" --").unwrap_or(rest)
    })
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
