//! Finds a course's own problems in its `kernels` folder, and reads their files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use exercise::{OwnFiles, PREBUILT, REFERENCE, check_marks};
use gpu_common::{Error, Files, MAX_FILE_BYTES, Result, Source, text};

use crate::problem::ManifestProblem;

const SOLUTIONS: &str = "solutions";
/// Work in these folders is never taken for a student's.
const RESERVED_PARTS: [&str; 3] = ["include", "lab", SOLUTIONS];
const MAX_PREBUILT_BYTES: u64 = 64 << 20;

/// The problem of each `PART/NAME.toml` under `kernels`, in order of part and name.
pub fn own_problems(kernels: &Path) -> Result<Vec<&'static ManifestProblem>> {
    let mut found: Vec<OwnFiles> = Vec::new();
    for file in entries(kernels).iter().flat_map(|part| entries(part)) {
        let Some(files) = read(&file)? else { continue };
        if let Some(other) = found
            .iter()
            .find(|it| text::same_name(&it.name, &files.name))
        {
            let other = other.path(kernels, "toml");
            return Err(refusal(
                &file,
                format!("{} has this name too; rename one", other.display()),
            ));
        }
        found.push(files);
    }
    let problems = found
        .into_iter()
        .map(|it| ManifestProblem::own(it, kernels));
    problems.collect()
}

/// What a folder holds, in order, but for hidden files. A file holds nothing.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let visible = entries.filter(|it| !it.file_name().to_string_lossy().starts_with('.'));
    let mut paths: Vec<PathBuf> = visible.map(|it| it.path()).collect();
    paths.sort();
    paths
}

/// Nothing unless `manifest` is one. Other tools' TOML has no `function`, and no reference.
fn read(manifest: &Path) -> Result<Option<OwnFiles>> {
    let is_toml = manifest.extension().is_some_and(|it| it == "toml");
    let Some(folder) = manifest.parent().filter(|_| is_toml).map(Part) else {
        return Ok(None);
    };
    let [part, name] = [folder.0.file_name(), manifest.file_stem()]
        .map(|it| it.unwrap_or_default().to_string_lossy().into_owned());
    let reference = Path::new(SOLUTIONS)
        .join(REFERENCE)
        .join(format!("{name}.cu"));
    // Text that is copied from a web page has spaces that TOML does not know, and nobody can see.
    let toml = read_text(manifest, MAX_FILE_BYTES)?.replace('\u{a0}', " ");
    if !folder.0.join(&reference).exists() {
        if !toml
            .lines()
            .any(|line| line.trim_start().starts_with("function"))
        {
            return Ok(None);
        }
        let reference = folder.0.join(reference);
        return Err(refusal(
            manifest,
            format!("it has no reference; write {}", reference.display()),
        ));
    }
    let is_plain = |it: &str| {
        it.chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    };
    if !is_plain(&part) || !is_plain(&name) {
        return Err(refusal(
            manifest,
            "name it and its folder with A to Z, digits, `_` and `-`",
        ));
    }
    if RESERVED_PARTS.iter().any(|it| text::same_name(it, &part)) {
        return Err(refusal(
            manifest,
            format!("`{part}` is not for problems; use another folder"),
        ));
    }

    let mut texts = folder.solutions_of(&name)?;
    texts.insert(format!("{name}.toml").into(), toml);
    for page in [format!("{name}.md"), format!("{name}.hints.md")] {
        if folder.0.join(&page).exists() {
            texts.insert(
                page.clone().into(),
                read_text(&folder.0.join(page), MAX_FILE_BYTES)?,
            );
        }
    }
    Ok(Some(OwnFiles { part, name, texts }))
}

/// The folder of a part, as its solutions may include from it.
struct Part<'a>(&'a Path);

impl Files for Part<'_> {
    fn read(&self, path: &Path) -> Result<String, String> {
        if !path.starts_with(SOLUTIONS) {
            return Err("it is not among the solutions".to_owned());
        }
        text::read(&self.0.join(path), MAX_FILE_BYTES).map_err(|error| error.to_string())
    }
}

impl Part<'_> {
    /// Each solution of a problem, as source or compiled, with whatever it includes.
    fn solutions_of(&self, name: &str) -> Result<BTreeMap<PathBuf, String>> {
        let mut texts = BTreeMap::new();
        for folder in entries(&self.0.join(SOLUTIONS)) {
            let solution = Path::new(SOLUTIONS).join(folder.file_name().unwrap_or_default());
            let [code, prebuilt] =
                ["cu", PREBUILT].map(|it| solution.join(name).with_extension(it));
            let is_prebuilt = self.0.join(&prebuilt).exists();
            if is_prebuilt {
                texts.insert(
                    prebuilt.clone(),
                    read_text(&self.0.join(prebuilt), MAX_PREBUILT_BYTES)?,
                );
            }
            let file = self.0.join(&code);
            if !file.exists() {
                continue;
            }
            let source = Source::gather(&code, self).map_err(|error| refusal(&file, error))?;
            // A handout's reference has been cut down to the starter already.
            if solution.ends_with(REFERENCE) && !is_prebuilt {
                require_a_starter(&file, &source)?;
            }
            let own = source
                .files()
                .filter(|(path, _)| path.starts_with(SOLUTIONS));
            texts.extend(own.map(|(path, text)| (path.to_owned(), text.to_owned())));
        }
        Ok(texts)
    }
}

fn require_a_starter(file: &Path, reference: &Source) -> Result<()> {
    let mut included = reference.files().skip(1);
    if let Some((header, _)) = included.find(|(path, _)| path.starts_with(SOLUTIONS)) {
        let header = header.display();
        return Err(refusal(
            file,
            format!("students will not have {header}; copy its text in here"),
        ));
    }
    check_marks(reference.text())
        .map_err(|(line, cause)| Error::Setup(format!("{}:{line}: {cause}", file.display())))
}

fn read_text(file: &Path, limit: u64) -> Result<String> {
    text::read(file, limit).map_err(|error| refusal(file, error))
}

fn refusal(file: &Path, cause: impl std::fmt::Display) -> Error {
    Error::Setup(format!("{}: {cause}", file.display()))
}
