//! Planted faults: small edits to a solution, each with the reason for which it must fail.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use exercise::{Entry, Exercise, OwnFiles, REFERENCE, Verdict};
use gpu_common::Kind;
use include_dir::Dir;
use serde::Deserialize;

/// One `[[fault]]` of a TOML file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    /// What the mistake is.
    pub name: String,
    /// The problem's bare name, which a manifest's own faults need not give.
    #[serde(default)]
    pub problem: String,
    /// The solution to edit, if not the reference.
    solution: Option<String>,
    /// One of the cases that every grade runs, which must catch it.
    pub case: String,
    /// The kind of error that must be reported: a finding's, or `output`.
    pub(crate) kind: Kind,
    /// Words that the error must contain.
    says: Option<String>,
    /// Whether it must be kept off a card, which it could hang or bring down.
    #[serde(default)]
    pub(crate) could_hang: bool,
    /// Pairs of old and new text. The old must stand exactly once in the solution's files.
    edits: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    fault: Vec<Fault>,
}

impl Fault {
    /// The faults of every file in `folder`.
    pub fn read_all(folder: &Dir<'_>) -> Result<Vec<Self>> {
        let mut faults = Vec::new();
        for file in folder.files() {
            let parsed: File = toml::from_slice(file.contents())
                .with_context(|| file.path().display().to_string())?;
            faults.extend(parsed.fault);
        }
        Ok(faults)
    }

    /// The faults in the manifest of a course's own problem.
    pub fn read_own(files: &OwnFiles) -> Result<Vec<Self>> {
        let manifest = files.path(Path::new("kernels"), "toml");
        let parsed: File = toml::from_str(files.text("toml").unwrap_or_default())
            .with_context(|| manifest.display().to_string())?;
        let of_this_problem = |fault| Self {
            problem: files.name.clone(),
            ..fault
        };
        Ok(parsed.fault.into_iter().map(of_this_problem).collect())
    }

    /// The solution, with this fault in it.
    pub fn plant(&self, exercise: &dyn Exercise) -> Result<Entry> {
        let solution = self.solution.as_deref().unwrap_or(REFERENCE);
        let clean = exercise.entry(solution)?;
        for (old, _) in &self.edits {
            let own_files = clean
                .source
                .files()
                .filter(|(path, _)| !path.starts_with("kernels/include"));
            let count: usize = own_files.map(|(_, text)| text.matches(old).count()).sum();
            ensure!(
                count == 1,
                "the fault `{}` edits {old:?}, which stands {count} times in {solution}; \
                 give text that stands there exactly once",
                self.name
            );
        }
        let edit = |text: String| {
            self.edits
                .iter()
                .fold(text, |text, (old, new)| text.replace(old, new))
        };
        Ok(exercise.edited_entry(solution, &edit)?)
    }

    /// Whether `verdict` fails this fault, and for the right reason.
    pub(crate) fn is_explained_by(&self, verdict: &Verdict) -> bool {
        let mut of_its_kind = verdict.errors().filter(|error| error.kind == self.kind);
        let says = self.says.as_deref().unwrap_or_default();
        !verdict.is_correct()
            && of_its_kind.any(|error| {
                error
                    .notes
                    .iter()
                    .chain([&error.message])
                    .any(|text| text.contains(says))
            })
    }
}
