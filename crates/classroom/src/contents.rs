//! One student's CUDA files and headers, held in memory, and what else of theirs might be work.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use exercise::Info;
use gpu_common::{Files, MAX_FILE_BYTES, is_source_file, text};
use grader::Course;

use crate::archive::{self, Allowance, Content, Visitor};
use crate::names::{self, as_saved, has_extension, is_skipped, original_name, problem_of};
use crate::place::Place;

const MAX_FILES: usize = 10_000;
/// The most that one student's archives may unpack to, with whatever is not CUDA.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
const MAX_NESTING: usize = 4;
/// A larger archive waits in a nameless temporary file.
const MAX_ARCHIVE_IN_MEMORY: usize = 4 << 20;
/// What CUDA is saved as by mistake. Such a file counts if it names a problem and has a kernel.
const MISTAKEN_EXTENSIONS: [&str; 6] = ["", "txt", "c", "cc", "cpp", "cuda"];

/// What one student handed in, by its paths within the submission.
#[derive(Default)]
pub(crate) struct Contents {
    pub(crate) files: BTreeMap<PathBuf, String>,
    /// Files that might be wanted, each with why it was not read.
    pub(crate) unread: BTreeMap<PathBuf, String>,
    /// The same for archives, which could hold anything.
    pub(crate) unopened: BTreeMap<PathBuf, String>,
    /// An archive of no bytes at all, as a failed upload leaves.
    pub(crate) empty_archive: Option<PathBuf>,
    /// The first file that is nothing of the kind, such as a report.
    pub(crate) other_file: Option<PathBuf>,
    /// Each file that was read or left unread, under the name that an `#include` may know it by.
    namesakes: BTreeMap<String, Vec<PathBuf>>,
    known_problems: Vec<&'static str>,
    electives: Vec<Info>,
}

impl Contents {
    /// Reads each of `parts` as if it were at the path beside it, but for what is under `left_out`.
    pub(crate) fn read(
        parts: &[(PathBuf, Place)],
        left_out: &[PathBuf],
        course: &Course,
    ) -> Result<Self> {
        let mut reader = Reader {
            contents: Self {
                known_problems: course.known_problems.clone(),
                electives: course
                    .electives
                    .iter()
                    .map(|it| it.exercise.info())
                    .collect(),
                ..Self::default()
            },
            course,
            left_out: left_out.iter().map(|path| (&**path, false)).collect(),
            bytes_left: course.max_submission_bytes,
            allowance: &Allowance::new(MAX_UNPACKED_BYTES),
            nesting: 0,
        };
        for (path, place) in parts {
            place.visit(path, &mut reader)?;
        }
        if let Some((path, _)) = reader.left_out.iter().find(|(_, is_met)| !is_met) {
            bail!(
                "the overrides leave out {}, which is not there",
                path.display()
            );
        }
        let mut contents = reader.contents;
        for path in contents.files.keys().chain(contents.unread.keys()) {
            let name = contents.included_as(path);
            let namesakes = contents.namesakes.entry(name).or_default();
            namesakes.push(path.clone());
        }
        Ok(contents)
    }

    /// The problem that a CUDA file is named for. A header is named for none. An elective has only
    /// the file in its own place, so that `render_sort.cu` is the renderer whatever else is on offer.
    pub(crate) fn problem_of(&self, path: &Path) -> Option<&'static str> {
        let is_at_home = |it: &&Info| path.ends_with(it.student_file(Path::new("")));
        let elective = self.electives.iter().find(is_at_home).map(|it| it.name);
        elective.or_else(|| problem_of(path, &self.known_problems).filter(|_| !is_header(path)))
    }

    fn included_as(&self, path: &Path) -> String {
        let problem = self.problem_of(path);
        problem.map_or_else(|| original_name(path), str::to_owned)
    }

    /// Uploading flattens folders and renames files, so a path that is not there falls back on its
    /// namesakes. An error is a doubt.
    fn find(&self, wanted: &Path) -> Result<Option<&String>, String> {
        let text_of = |path: &Path| match self.unread.get(path) {
            Some(reason) => Err(reason.clone()),
            None => Ok(self.files.get(path)),
        };
        if let Some(text) = text_of(wanted)? {
            return Ok(Some(text));
        }
        let name = names::file_name(wanted);
        let namesakes = self.namesakes.get(&self.included_as(wanted));
        let mut namesakes: Vec<&PathBuf> = namesakes.into_iter().flatten().collect();
        // Any file for scan may stand for scan.cu, but not for block_scan.cu.
        if !(self.problem_of(wanted)).is_some_and(|it| names::is_exactly(wanted, it)) {
            namesakes.retain(|path| original_name(path) == original_name(wanted));
        }
        let rank = |path: &Path| (names::staleness(path), !path.ends_with(&name));
        let best = namesakes.iter().map(|path| rank(path)).min();
        namesakes.retain(|path| Some(rank(path)) == best);
        let Some((first, others)) = namesakes.split_first() else {
            return Ok(None);
        };
        let text = text_of(first)?;
        match others.iter().find(|other| text_of(other) != Ok(text)) {
            None => Ok(text),
            Some(other) => Err(format!(
                "{name} is included, and could be {} or {}",
                first.display(),
                other.display()
            )),
        }
    }
}

pub(crate) fn is_header(path: &Path) -> bool {
    let path = as_saved(path);
    is_source_file(&path) && !has_extension(&path, &["cu"])
}

/// Serves a source its files, and remembers one that the student has but that could not be served.
pub(crate) struct Server<'a> {
    contents: &'a Contents,
    doubt: RefCell<Option<String>>,
}

impl<'a> Server<'a> {
    pub(crate) fn new(contents: &'a Contents) -> Self {
        let doubt = RefCell::default();
        Self { contents, doubt }
    }

    pub(crate) fn into_doubt(self) -> Option<String> {
        self.doubt.into_inner()
    }
}

impl Files for Server<'_> {
    fn read(&self, path: &Path) -> Result<String, String> {
        let found = self.contents.find(path);
        let found = found.inspect_err(|doubt| _ = self.doubt.replace(Some(doubt.clone())))?;
        let text = found.ok_or("the submission has no such file")?;
        Ok(text.clone())
    }
}

struct Reader<'a> {
    contents: Contents,
    course: &'a Course,
    /// Each path to leave out, and whether it has been met.
    left_out: Vec<(&'a Path, bool)>,
    bytes_left: u64,
    allowance: &'a Allowance,
    nesting: usize,
}

impl Visitor for Reader<'_> {
    fn wants(&mut self, path: &Path) -> bool {
        let mut is_left_out = false;
        for (_, is_met) in self.left_out.iter_mut().filter(|it| path.starts_with(it.0)) {
            (*is_met, is_left_out) = (true, true);
        }
        if is_left_out || is_skipped(path) || self.is_given_solution(path) {
            return false;
        }
        let is_wanted = is_source_file(&as_saved(path))
            || names::unpacked(path).is_some()
            || has_extension(path, &["ipynb"])
            || (has_extension(path, &MISTAKEN_EXTENSIONS)
                && self.contents.problem_of(path).is_some());
        if !is_wanted && self.contents.other_file.is_none() {
            self.contents.other_file = Some(path.to_owned());
        }
        is_wanted
    }

    fn take(&mut self, path: &Path, content: Content<'_>) -> Result<()> {
        let Some(folder) = names::unpacked(path) else {
            return self.add_file(path, content);
        };
        if let Err(error) = self.add_archive(path, &folder, content) {
            let reason = format!("cannot read {}: {error:#}", path.display());
            self.contents.unopened.insert(path.to_owned(), reason);
        }
        Ok(())
    }
}

impl Reader<'_> {
    /// Whether it is in the `solutions` of one of the course's parts.
    fn is_given_solution(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| {
            let part = folder.parent().unwrap_or(folder);
            let mut parts = self.course.assignments.iter();
            folder.ends_with("solutions")
                && (part.parent().is_some_and(|it| it.ends_with("kernels"))
                    || parts.any(|it| part.ends_with(it.exercise.info().part)))
        })
    }

    fn add_archive(&mut self, path: &Path, folder: &Path, content: Content<'_>) -> Result<()> {
        ensure!(
            self.nesting < MAX_NESTING,
            "archives may lie {MAX_NESTING} deep at most"
        );
        let mut copy = tempfile::spooled_tempfile(MAX_ARCHIVE_IN_MEMORY);
        if io::copy(&mut self.allowance.meter(content?), &mut copy)? == 0 {
            self.contents.empty_archive = Some(path.to_owned());
            return Ok(());
        }
        copy.rewind()?;
        self.nesting += 1;
        let visited = archive::visit(copy, folder, self.allowance, self);
        self.nesting -= 1;
        visited
    }

    fn add_file(&mut self, path: &Path, content: Content<'_>) -> Result<()> {
        ensure!(
            self.contents.files.len() + self.contents.unread.len() < MAX_FILES,
            "it has more than {MAX_FILES} CUDA files and headers"
        );
        let mut bytes = Vec::new();
        let read = content.and_then(|content| {
            let start = content.take(MAX_FILE_BYTES + 1);
            self.allowance.meter(start).read_to_end(&mut bytes)
        });
        let text = text::decode(&bytes);
        let is_cuda = is_source_file(&as_saved(path)) || text.contains("__global__");
        let name = path.display();
        let reason = match read {
            Ok(_) if !is_cuda => return Ok(()),
            Err(error) => format!("cannot read {name}: {error}"),
            Ok(_) if has_extension(path, &["ipynb"]) => {
                format!("{name} is a notebook, so save its kernels as .cu files")
            }
            Ok(len) if len as u64 > MAX_FILE_BYTES => {
                let limit = text::size(MAX_FILE_BYTES);
                format!("{name} is larger than the limit of {limit} for one file")
            }
            Ok(_) if path.iter().any(|folder| folder == "solutions") => {
                format!("{name} is in a folder called solutions, which is never read")
            }
            Ok(_) if self.contents.files.get(path).is_some_and(|it| *it != text) => {
                self.contents.files.remove(path);
                format!("there are two files {name}, which differ")
            }
            Ok(len) => return self.keep(path, text, len as u64),
        };
        self.contents.unread.insert(path.to_owned(), reason);
        Ok(())
    }

    fn keep(&mut self, path: &Path, text: String, len: u64) -> Result<()> {
        ensure!(
            len <= self.bytes_left,
            "it unpacks to more than {}; max_submission_mib in course.toml raises that",
            text::size(self.course.max_submission_bytes)
        );
        self.bytes_left -= len;
        if !self.contents.unread.contains_key(path) {
            self.contents.files.insert(path.to_owned(), text);
        }
        Ok(())
    }
}
