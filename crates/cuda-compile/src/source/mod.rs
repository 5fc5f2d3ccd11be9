//! A CUDA file together with everything that it includes.
//!
//! The compiler is handed these files, and reads nothing from the disk but NVIDIA's headers. So a
//! build can be cached by content, and an `#include` reaches only what its [`Files`] allow.

mod files;
mod includes;
mod libraries;
mod route;
mod witnesses;

use std::path::{Component, Path, PathBuf};

use diagnostic::{Diagnostic, Error, Kind, Place, Result};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use crate::prebuilt::Prebuilt;

pub use files::{Files, Folder, MAX_FILE_BYTES, is_source_file};
pub(crate) use includes::{STANDARD_HEADERS, included_name};
pub(crate) use libraries::{Library, is_tame};

/// `kernels/include`. These are found by name, whatever is on disk.
pub static PUBLIC_HEADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../kernels/include");

/// An empty kernel whose template argument is the kernel of [`Source::with_instance`]. Its name so
/// holds that kernel's, as the compiler spells it.
pub const INSTANCE: &str = "gpulab_instance";

/// The timer that course code includes. Ours stands in for it, since theirs reads `/proc`.
pub(crate) const TIMER: &str = "CycleTimer.h";

/// The most files that one source may be made of.
const MAX_FILES: usize = 256;
const MAX_QUOTED_BYTES: usize = 1000;

/// A program's text, ready to be compiled for any device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// The main file comes first.
    pub(crate) files: Vec<File>,
    pub(crate) options: Vec<String>,
    /// Stands in for the files of a solution whose source is withheld.
    pub(crate) prebuilt: Option<Prebuilt>,
    /// The names of the files besides the main one that are compiled by themselves.
    pub(crate) units: Vec<String>,
    pub(crate) route: Route,
    is_confined: bool,
    is_lenient: bool,
    /// The signatures of the host functions that nvcc is to build into one executable.
    pub(crate) built_together: Box<[String]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct File {
    /// What its author calls it.
    path: PathBuf,
    /// What its author wrote.
    text: String,
    /// What the compiler calls it: plain ASCII, and unique within the source.
    pub(crate) name: String,
    /// What the compiler reads: the same lines, with each `#include` resolved.
    pub(crate) code: String,
}

/// What compiles a source, and what runs its host function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Route {
    /// NVRTC or clang, and the interpreter.
    #[default]
    Interpreted,
    /// nvcc and a process, for a file that turned out to need them.
    Fallback,
    /// The same, for a program that was written to be run so.
    Native,
}

impl Source {
    /// Reads the file at `path` from `files`, and whatever it includes from there or from the
    /// public headers.
    pub fn gather(path: &Path, files: &dyn Files) -> Result<Self> {
        let text = files.read(path).map_err(|reason| {
            let message = format!("cannot read {}: {reason}", path.display());
            Error::Compile(vec![Diagnostic::error(Kind::Compile, message)])
        })?;
        Ok(Self::starting_from(path, text, files))
    }

    /// Reads one of the user's own files, which may include any other.
    pub fn open(path: &Path) -> Result<Self> {
        Self::gather(path, &files::Anywhere)
    }

    /// Takes text that includes nothing but public headers. `path` is only its name in messages.
    pub fn from_text(path: &str, text: &str) -> Self {
        Self::starting_from(Path::new(path), text.to_owned(), &files::Nowhere)
    }

    /// Takes what [`prebuild`](crate::prebuild) gave. It runs like its source, but has no text to show.
    pub fn prebuilt(path: &Path, text: &str) -> Result<Self> {
        let blank = Self::starting_from(path, String::new(), &files::Nowhere);
        Ok(Self {
            prebuilt: Some(Prebuilt::parse(text)?),
            ..blank
        })
    }

    /// Adds a compiler option, such as `--fmad=false` or `-DTILE=32`.
    pub fn with_option(mut self, option: &str) -> Self {
        self.options.push(option.to_owned());
        self
    }

    /// Instantiates a kernel template that nothing in the source does, given as C++: `sum<256>`.
    /// The loaded module then gives the name to launch it by.
    pub fn with_instance(mut self, kernel: &str) -> Self {
        let line = instantiation(kernel);
        if let Some(main) = self.files.first_mut() {
            main.text.truncate(main.text.trim_end().len());
            main.code.truncate(main.code.trim_end().len());
            main.text.push_str(&line);
            main.code.push_str(&line);
        }
        self
    }

    /// The main file's text.
    pub fn text(&self) -> &str {
        self.files.first().map_or("", |file| &file.text)
    }

    /// The path and text of every file, the main one first.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.files
            .iter()
            .map(|file| (file.path.as_path(), file.text.as_str()))
    }

    /// The same to compile, with no text for any report to quote.
    pub fn concealed(mut self) -> Self {
        self.files.iter_mut().for_each(|file| file.text.clear());
        self
    }

    /// Looks up a line that the compiler or the simulator has named.
    pub fn place(&self, compiler_name: &str, line: u32) -> Place {
        let name = compiler_name.rsplit(['/', '\\']).next().unwrap_or_default();
        let Some(file) = self.files.iter().find(|file| file.name == name) else {
            return Place {
                file: compiler_name.to_owned(),
                line,
                ..Place::default()
            };
        };
        let text = file
            .text
            .lines()
            .nth((line as usize).saturating_sub(1))
            .unwrap_or_default();
        let text = text.chars().take(200).collect();
        Place {
            file: file.path.display().to_string(),
            line,
            text,
            ..Place::default()
        }
    }

    /// Whether it is compiled code that came without its text.
    pub fn is_prebuilt(&self) -> bool {
        self.prebuilt.is_some()
    }

    /// The most that it may need of NVIDIA's headers. An `#include` counts even in a comment.
    pub(crate) fn library(&self) -> Option<Library> {
        let lines = self.files.iter().flat_map(|file| file.code.lines());
        lines
            .filter(|line| line.contains("include <"))
            .filter_map(included_name)
            .filter_map(Library::of)
            .max()
    }

    /// Where a function of this source's `program` is defined.
    pub(crate) fn place_of(
        &self,
        program: &ptx::Module,
        function: &ptx::Function,
    ) -> Option<Place> {
        let at = program.location(function.location?);
        Some(self.place(program.files.get(at.file as usize)?, at.line))
    }

    /// Whether NVIDIA's compilers must be kept from quoting it. Each warning repeats its whole
    /// line, so 3,000 on one line would make a log of 200 MB.
    pub(crate) fn has_long_lines(&self) -> bool {
        let mut lines = self.files.iter().flat_map(|file| file.code.lines());
        lines.any(|line| line.len() > MAX_QUOTED_BYTES)
    }

    /// Whether any of its files has this text.
    pub(crate) fn mentions(&self, text: &str) -> bool {
        self.files.iter().any(|file| file.code.contains(text))
    }

    fn starting_from(path: &Path, text: String, files: &dyn Files) -> Self {
        let mut source = Self {
            files: Vec::new(),
            options: Vec::new(),
            prebuilt: None,
            units: Vec::new(),
            route: Route::default(),
            is_confined: false,
            is_lenient: false,
            built_together: Box::default(),
        };
        source.add(normalize(path), text);
        // Resolving a file's includes appends to the list that is being walked.
        let mut next = 0;
        while let Some(file) = source.files.get(next).cloned() {
            let folder = file.path.parent().unwrap_or(Path::new(""));
            let resolve = |wanted: &str| source.resolve(&normalize(&folder.join(wanted)), files);
            source.files[next].code = includes::rewrite(&file.text, resolve);
            next += 1;
        }
        source
    }

    /// Finds an included file, and gives the name that the compiler will know it by.
    fn resolve(&mut self, path: &Path, files: &dyn Files) -> Result<String, String> {
        if self.files.len() >= MAX_FILES {
            return Err(format!(
                "a program may be made of {MAX_FILES} files at most"
            ));
        }
        if let Some(header) = path
            .file_name()
            .and_then(|name| PUBLIC_HEADERS.get_file(name))
        {
            let text = header.contents_utf8().unwrap_or_default().to_owned();
            return Ok(self.add(Path::new("kernels/include").join(header.path()), text));
        }
        Ok(self.add(path.to_owned(), files.read(path)?))
    }

    pub(crate) fn add(&mut self, path: PathBuf, text: String) -> String {
        if let Some(known) = self.files.iter().find(|file| file.path == path) {
            return known.name.clone();
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
        while libraries::is_reserved(&name) || self.files.iter().any(|file| file.name == name) {
            name.insert(0, '_');
        }
        self.files.push(File {
            path,
            text,
            name: name.clone(),
            code: String::new(),
        });
        name
    }
}

/// The C++ that instantiates a kernel template, and names the instance in [`INSTANCE`].
pub(crate) fn instantiation(kernel: &str) -> String {
    format!(
        "\n\ntemplate <auto> __global__ void {INSTANCE}() {{}}\n\
             template __global__ void {INSTANCE}<&{kernel} >();\n"
    )
}

/// Folds away `.` and `..`, so that one file has one path.
fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}
