//! The roster and the overrides that a batch was given. Its results remember them, so that a later
//! run cannot drop a student or an override for want of a flag.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gpu_common::{atomic, text};
use serde::{Deserialize, Serialize};

const FILE: &str = "lists.json";
const USUAL_OVERRIDES: &str = "overrides.csv";

/// What the instructor says of the class, besides its submissions.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lists {
    /// Who is in the class.
    pub roster: Option<PathBuf>,
    /// Marks that replace the grader's.
    pub overrides: Option<PathBuf>,
    /// The title of the assignment in Canvas.
    pub canvas_column: Option<String>,
}

impl Lists {
    /// Fills in what is not given from what the folder of `results` remembers.
    pub fn or_remembered(self, results: &Path) -> Result<Self> {
        let (file, before) = (results.join(FILE), Self::remembered(results)?);
        let settle = |given: Option<PathBuf>, before: Option<PathBuf>, flag| {
            if let (None, Some(before)) = (&given, &before) {
                ensure!(
                    before.exists(),
                    "{} is gone; name it again with {flag}, or delete {} to do without it",
                    before.display(),
                    file.display()
                );
            }
            Ok(given.or(before).map(path::absolute).transpose()?)
        };
        Ok(Self {
            roster: settle(self.roster, before.roster, "--roster")?,
            overrides: settle(self.overrides, before.overrides, "--overrides")?,
            canvas_column: self.canvas_column.or(before.canvas_column),
        })
    }

    /// Has the folder of `results` remember these.
    pub fn remember(&self, results: &Path) -> Result<()> {
        if *self != Self::remembered(results)? {
            atomic::write(&results.join(FILE), &serde_json::to_vec_pretty(self)?)?;
        }
        Ok(())
    }

    /// The file of overrides that was named, or else the one among the `results`.
    pub(crate) fn overrides_for(&self, results: &Path) -> Option<PathBuf> {
        let usual = Some(results.join(USUAL_OVERRIDES)).filter(|file| file.exists());
        self.overrides.clone().or(usual)
    }

    fn remembered(results: &Path) -> Result<Self> {
        let file = results.join(FILE);
        if !file.exists() {
            return Ok(Self::default());
        }
        let read = || anyhow::Ok(serde_json::from_str(&text::decode(&fs::read(&file)?))?);
        read().with_context(|| format!("cannot read {}; mend or delete it", file.display()))
    }
}
