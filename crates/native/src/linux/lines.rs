//! Finds the user's line behind a call, from its backtrace and the program's line tables.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use addr2line::Loader;
use cuda_compile::MAX_FILE_BYTES;
use cuda_runtime::Site;
use diagnostic::{Place, text};

use super::process::{Mapped, Process};

/// Gives the name for a source file, unless it is a library's.
pub(super) type OwnFile<'a> = &'a dyn Fn(&Path) -> Option<Rc<str>>;

#[derive(Default)]
pub(super) struct Lines {
    mappings: Vec<Mapped>,
    /// Nothing for a file that has no tables to read.
    tables: HashMap<PathBuf, Option<Loader>>,
    /// By return address. Nothing where the code is a library's.
    sites: HashMap<u64, Option<Site>>,
    sources: HashMap<String, Vec<String>>,
}

impl Lines {
    /// Keeps only the tables, which will serve another process of the same program.
    pub(super) fn forget_addresses(&mut self) {
        self.mappings.clear();
        self.sites.clear();
    }

    /// The innermost of `frames` that is on a line of the user's own.
    pub(super) fn site(
        &mut self,
        frames: impl Iterator<Item = u64>,
        process: &Process,
        own_file: OwnFile,
    ) -> Site {
        for address in frames {
            if !self.sites.contains_key(&address) {
                // A return address is just past its call, and so perhaps on the next line.
                let site = self.look_up(address - 1, process, own_file);
                self.sites.insert(address, site);
            }
            if let Some(site) = &self.sites[&address] {
                return site.clone();
            }
        }
        Site::default()
    }

    fn look_up(&mut self, address: u64, process: &Process, own_file: OwnFile) -> Option<Site> {
        let holds = |it: &Mapped| it.addresses.contains(&address);
        if !self.mappings.iter().any(holds) {
            self.mappings.push(process.mapped_at(address)?);
        }
        let Mapped { file, bias, .. } = self.mappings.iter().find(|it| holds(it))?;
        let is_the_systems = file.starts_with("/usr/lib") || file.starts_with("/lib");
        let load = || (!is_the_systems).then(|| Loader::new(file).ok()).flatten();
        let tables = self
            .tables
            .entry(file.clone())
            .or_insert_with(load)
            .as_ref()?;
        let mut inlined = tables.find_frames(address - bias).ok()?;
        let mut locations =
            std::iter::from_fn(|| inlined.next().ok()?).filter_map(|it| it.location);
        locations.find_map(|location| {
            let (file, line) = (location.file?, location.line?);
            let is_generated = file.contains(".cudafe1.");
            let file = own_file(Path::new(file)).filter(|_| !is_generated)?;
            Some(Site { file, line })
        })
    }

    /// A line as it stands on disk, in a file that is named from the current folder if it is below that.
    pub(super) fn place(&mut self, file: &str, line: u32) -> Place {
        let read = || text::read(Path::new(file), MAX_FILE_BYTES).unwrap_or_default();
        if !self.sources.contains_key(file) {
            self.sources.insert(
                file.to_owned(),
                read()
                    .lines()
                    .map(|it| it.chars().take(200).collect())
                    .collect(),
            );
        }
        let text = self.sources[file]
            .get((line as usize).wrapping_sub(1))
            .cloned()
            .unwrap_or_default();
        let path = Path::new(file)
            .canonicalize()
            .unwrap_or_else(|_| file.into());
        let here = env::current_dir().unwrap_or_default();
        let file = path
            .strip_prefix(here)
            .unwrap_or(&path)
            .display()
            .to_string();
        Place {
            file,
            line,
            text,
            ..Place::default()
        }
    }
}
