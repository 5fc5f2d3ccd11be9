//! Decides which of a student's files is their work on a problem, or that nobody can tell.
//!
//! The exact name comes first, then a similar one, then what the file defines. Within one of those
//! steps, two files that differ are a doubt.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use exercise::{Exercise, Selection};
use serde::{Deserialize, Serialize};

use crate::contents::{Contents, Server, is_header};
use crate::definitions::{Definitions, Signs};
use crate::given::Given;
use crate::names::{self, is_exactly, staleness};

/// Each candidate is gathered with all that it includes, so their number is bounded.
const MAX_CANDIDATES: usize = 32;

/// What a problem is graded on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Match {
    pub(crate) problem: String,
    /// None if the problem is not started.
    pub(crate) file: Option<PathBuf>,
    pub(crate) by: Evidence,
    /// The other files that hold different work on it.
    pub(crate) passed_over: Vec<PathBuf>,
    /// Why a fault in `file` would not be enough to take marks for.
    #[serde(skip)]
    pub(crate) reservation: Option<String>,
}

impl Match {
    /// A clause that names the files that were passed over, if there are any.
    pub(crate) fn rivals(&self) -> String {
        let names = self.passed_over.iter().map(|it| it.display().to_string());
        match self.passed_over.is_empty() {
            true => String::new(),
            false => format!(", and not {}", Vec::from_iter(names).join(" or ")),
        }
    }
}

/// Why a file was taken, the best reason first, or why none was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Evidence {
    ExactName,
    SimilarName,
    /// It is the problem's file in a checkout of CS149's.
    Checkout,
    Kernel,
    /// Its name is similar, but it defines nothing of the problem's.
    NameAlone,
    StillTheStarter,
    NoFile,
}

/// Matches one student's files.
pub(crate) struct Matcher<'a> {
    contents: &'a Contents,
    given: Given<'a>,
    /// Each of the student's own files, the problem that it is named for, and what it defines.
    files: BTreeMap<&'a Path, (Option<&'static str>, Definitions)>,
    /// The headers of files that are named for a problem, whose kernels are that problem's helpers.
    helpers: BTreeSet<&'a Path>,
}

/// A started file that could be the work on a problem.
struct Candidate<'a> {
    path: &'a Path,
    by: Evidence,
    /// The path and the text, less white space, of all that it is made of. Its own come first.
    parts: Vec<(PathBuf, String)>,
    /// Why something that it includes cannot be had.
    doubt: Option<String>,
}

impl<'a> Matcher<'a> {
    pub(crate) fn new(contents: &'a Contents) -> Self {
        let given = Given::new(contents);
        let own = (contents.files.iter()).filter(|(path, _)| !given.holds(path));
        let files: BTreeMap<_, _> = own
            .map(|(path, text)| (&**path, (contents.problem_of(path), Definitions::of(text))))
            .collect();
        let named = files.iter().filter(|(_, (problem, _))| problem.is_some());
        let lines = named.flat_map(|(path, _)| contents.files[*path].lines());
        let included: BTreeSet<String> = lines
            .filter(|line| line.contains("include"))
            .filter_map(|line| line.split('"').nth(1))
            .map(|name| names::original_name(Path::new(name)))
            .collect();
        let is_helper = |path: &&Path| included.contains(&names::original_name(path));
        Self {
            contents,
            given,
            helpers: files.keys().copied().filter(is_helper).collect(),
            files,
        }
    }

    /// An error is a doubt.
    pub(crate) fn find(&self, exercise: &dyn Exercise) -> Result<Match> {
        let mut unopened = self.contents.unopened.iter();
        if let Some((_, reason)) = unopened.find(|(path, _)| !self.given.holds(path)) {
            bail!("{reason}");
        }
        let (problem, signs) = (exercise.info().name, Signs::of(exercise)?);
        let found: Vec<_> = (self.files.keys())
            .filter_map(|path| Some((*path, self.evidence(path, exercise, &signs)?)))
            .collect();
        ensure!(
            found.len() <= MAX_CANDIDATES,
            "{} files could be {problem}",
            found.len()
        );
        let has_a_file = !found.is_empty();
        let mut candidates = Vec::new();
        for (path, by) in found {
            candidates.extend(self.candidate(path, by, exercise, &signs)?);
        }

        let chosen = choose(&candidates, exercise)?;
        self.require_none_unread(chosen, exercise)?;
        let Some(chosen) = chosen else {
            self.require_no_suspect(exercise, &signs, has_a_file)?;
            return Ok(Match {
                problem: problem.to_owned(),
                file: None,
                by: match has_a_file {
                    true => Evidence::StillTheStarter,
                    false => Evidence::NoFile,
                },
                passed_over: Vec::new(),
                reservation: None,
            });
        };
        if let Some(doubt) = &chosen.doubt {
            bail!("{doubt}");
        }
        Ok(conclude(exercise, chosen, &candidates))
    }

    fn evidence(&self, path: &Path, exercise: &dyn Exercise, signs: &Signs) -> Option<Evidence> {
        let (info, text) = (exercise.info(), &self.contents.files[path]);
        let (named_for, defined) = &self.files[path];
        let is_in_checkout = exercise.checkout_file().is_some_and(|file| {
            let stem = Path::new(file.path).file_stem().unwrap_or_default();
            file.sign.is_some_and(|sign| text.contains(sign))
                && !is_header(path)
                && names::position_of(&stem.to_string_lossy(), &names::file_name(path)).is_some()
        });
        let is_spoken_for = named_for.is_some() || self.helpers.contains(path);
        if !self.given.is_a_start(path, exercise) {
            None
        } else if is_exactly(path, info.name) {
            Some(Evidence::ExactName)
        } else if *named_for == Some(info.name) {
            Some(Evidence::SimilarName)
        } else if is_in_checkout {
            Some(Evidence::Checkout)
        } else if signs.are_sure_in(defined) || (!is_spoken_for && signs.are_in(defined)) {
            Some(Evidence::Kernel)
        } else {
            None
        }
    }

    /// None for a starter.
    fn candidate(
        &self,
        path: &'a Path,
        by: Evidence,
        exercise: &dyn Exercise,
        signs: &Signs,
    ) -> Result<Option<Candidate<'a>>> {
        let server = Server::new(self.contents);
        let Selection::Entry(entry) = exercise.submitted(path.to_owned(), &server)? else {
            return Ok(None);
        };
        let files = || entry.source.files();
        let defines_it = || files().any(|(_, text)| signs.are_in(&Definitions::of(text)));
        let visible = |text: &str| text.split_whitespace().collect();
        Ok(Some(Candidate {
            path,
            by: match by {
                Evidence::SimilarName if !defines_it() => Evidence::NameAlone,
                _ => by,
            },
            parts: (files().map(|(path, text)| (path.to_owned(), visible(text)))).collect(),
            doubt: server.into_doubt(),
        }))
    }

    /// A file that could not be read is a doubt if it might have been chosen.
    fn require_none_unread(
        &self,
        chosen: Option<&Candidate<'_>>,
        exercise: &dyn Exercise,
    ) -> Result<()> {
        let problem = exercise.info().name;
        for (path, reason) in &self.contents.unread {
            let named_for = self.contents.problem_of(path);
            let matters = match chosen {
                None => named_for.is_none_or(|it| it == problem) && !is_header(path),
                Some(chosen) => {
                    named_for == Some(problem)
                        && staleness(path) <= staleness(chosen.path)
                        && (chosen.by != Evidence::ExactName || is_exactly(path, problem))
                        && !is_at_home(chosen.path, path, exercise)
                }
            };
            ensure!(!matters || self.given.holds(path), "{reason}");
        }
        Ok(())
    }

    /// Before a problem is called not started: nothing that defines its kernel may be left over.
    fn require_no_suspect(
        &self,
        exercise: &dyn Exercise,
        signs: &Signs,
        has_starter: bool,
    ) -> Result<()> {
        let problem = exercise.info().name;
        let mut defining = self.files.iter().filter(|(_, it)| signs.are_in(&it.1));
        match defining.find(|(path, _)| !has_starter || !self.given.is_a_start(path, exercise)) {
            None => Ok(()),
            Some((path, _)) if self.given.is_a_start(path, exercise) => bail!(
                "{} is for another problem, but also has a kernel of {problem}'s",
                path.display()
            ),
            Some((path, _)) => bail!(
                "{} is made from a lab's file, which is no work on {problem}",
                path.display()
            ),
        }
    }
}

/// The best candidate, unless one that differs is as good.
fn choose<'a>(
    candidates: &'a [Candidate<'a>],
    exercise: &dyn Exercise,
) -> Result<Option<&'a Candidate<'a>>> {
    let checkout_name = (exercise.checkout_file()).map(|it| names::file_name(Path::new(it.path)));
    let rank = |it: &Candidate<'_>| {
        let is_renamed =
            it.by == Evidence::Checkout && Some(names::file_name(it.path)) != checkout_name;
        let step = it.by.max(Evidence::Checkout);
        (step, staleness(it.path), it.by, is_renamed)
    };
    let best = candidates.iter().map(rank).min();
    let mut tied: Vec<_> = (candidates.iter().filter(|it| Some(rank(it)) == best)).collect();
    tied.sort_by_key(|it| it.path.components().count());
    let beats = |one: &Candidate<'_>, other: &Candidate<'_>| {
        one.covers(other) || is_at_home(one.path, other.path, exercise)
    };
    let winner = (tied.iter()).find(|one| tied.iter().all(|other| beats(one, other)));
    if winner.is_none() && !tied.is_empty() {
        let paths: Vec<_> = (tied.iter().map(|it| it.path.display().to_string())).collect();
        let problem = exercise.info().name;
        bail!("{problem} could be {}", paths.join(" or "));
    }
    Ok(winner.copied())
}

fn conclude(
    exercise: &dyn Exercise,
    chosen: &Candidate<'_>,
    candidates: &[Candidate<'_>],
) -> Match {
    let problem = exercise.info().name;
    // In a checkout, only a file that is named for the problem can rival the one in its place.
    let is_rival = |it: &&Candidate<'_>| match it.by {
        _ if chosen.covers(it) => false,
        Evidence::ExactName | Evidence::SimilarName => true,
        Evidence::Checkout | Evidence::Kernel => !is_at_home(chosen.path, it.path, exercise),
        _ => false,
    };
    let rivals = || candidates.iter().filter(is_rival);
    let is_live =
        |it: &&Candidate<'_>| staleness(it.path) <= staleness(chosen.path) && !it.covers(chosen);
    let name = chosen.path.display();
    let reservation = match rivals().find(is_live) {
        Some(rival) => Some(format!(
            "{name} has a fault, and {} could be {problem} instead",
            rival.path.display()
        )),
        None => is_header(chosen.path)
            .then(|| format!("{problem} is only in the header {name}, which fails by itself")),
    };
    Match {
        problem: problem.to_owned(),
        file: Some(chosen.path.to_owned()),
        by: chosen.by,
        passed_over: rivals().map(|it| it.path.to_owned()).collect(),
        reservation,
    }
}

/// Whether `path` is where its checkout keeps the problem, and `other` elsewhere in that checkout.
fn is_at_home(path: &Path, other: &Path, exercise: &dyn Exercise) -> bool {
    let ours = exercise.info().student_file(Path::new("kernels"));
    let theirs = exercise
        .checkout_file()
        .map(|file| PathBuf::from(file.path));
    let mut homes = [Some(ours), theirs].into_iter().flatten();
    homes.find(|home| path.ends_with(home)).is_some_and(|home| {
        let top = path.ancestors().nth(home.components().count());
        top.is_some_and(|top| other.starts_with(top)) && !other.ends_with(home)
    })
}

impl Candidate<'_> {
    /// Whether it is the same work as `other`, or includes it.
    fn covers(&self, other: &Self) -> bool {
        let theirs = other.parts.iter().map(|(_, text)| text);
        self.parts.iter().map(|(_, text)| text).eq(theirs)
            || self.parts.iter().any(|(path, _)| path == other.path)
    }
}
