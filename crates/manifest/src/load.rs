//! Makes a problem of a course's own files, or of a part's embedded ones.

use std::path::Path;

use exercise::{Info, OwnFiles};
use gpu_common::{Error, Result};
use include_dir::{Dir, DirEntry, File};

use crate::built_in::BuiltIn;
use crate::manifest::Manifest;
use crate::problem::{ManifestProblem, Origin};

impl ManifestProblem {
    /// A course's own problem. A mistake is given with its line, and its file within `kernels`.
    pub fn own(files: OwnFiles, kernels: &Path) -> Result<&'static Self> {
        let files = forever(files);
        let manifest = read(&files.path(kernels, "toml"), files.text("toml"))?;
        let info = Info {
            part: &files.part,
            name: &files.name,
            solutions: solutions_in(files),
            scored_cases: scored_cases(manifest),
        };
        let origin = Origin::Own(files);
        Ok(forever(Self {
            info,
            manifest,
            origin,
        }))
    }
}

/// It panics if the part's manifest has a mistake, which any test of the part shows.
impl From<BuiltIn> for ManifestProblem {
    fn from(built_in: BuiltIn) -> Self {
        let BuiltIn { part, name, .. } = built_in;
        let file = Path::new(name).with_extension("toml");
        let text = part.manifests.get_file(&file).and_then(File::contents_utf8);
        let manifest = read(&file, text).expect("a part's manifests are right");
        let info = Info {
            part: part.name,
            name,
            solutions: &part.solutions,
            scored_cases: scored_cases(manifest),
        };
        let origin = Origin::BuiltIn(built_in);
        Self {
            info,
            manifest,
            origin,
        }
    }
}

fn read(file: &Path, text: Option<&str>) -> Result<&'static Manifest> {
    let file = file.display();
    let text = text.ok_or_else(|| Error::Setup(format!("{file} is missing")))?;
    Manifest::read(text).map(forever).map_err(|mistake| {
        Error::Setup(format!(
            "{file}:{}: {}",
            mistake.line(text),
            mistake.message
        ))
    })
}

fn scored_cases(manifest: &Manifest) -> &'static [&'static str] {
    let scored = manifest.cases.scored.iter();
    Vec::leak(scored.map(|it| &*it.scored_name().leak()).collect())
}

/// The solutions, as they would be if they were embedded.
fn solutions_in(files: &'static OwnFiles) -> &'static Dir<'static> {
    let mut entries = Vec::new();
    for (path, text) in &files.texts {
        let Some(inside) = path.strip_prefix("solutions").ok().and_then(Path::to_str) else {
            continue;
        };
        let folder = inside.split_once(std::path::is_separator);
        let folder = folder.map(|(name, _)| DirEntry::Dir(Dir::new(name, &[])));
        entries.extend(folder.filter(|it| !entries.contains(it)));
        entries.push(DirEntry::File(File::new(inside, text.as_bytes())));
    }
    forever(Dir::new("", entries.leak()))
}

fn forever<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
