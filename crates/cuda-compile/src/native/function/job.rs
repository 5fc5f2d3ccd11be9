//! One build of a graded source, in a folder that holds nothing else, through the cache.

use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use diagnostic::{Error, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::executable::{Executable, OWN_FOLDER};
use super::log;
use crate::Source;
use crate::host::{ENTRY, Signature, entry_point};
use crate::native::arguments::Arguments;
use crate::native::confinement::Confinement;
use crate::native::driver::Driver;
use crate::native::folders::{self, unusable};
use crate::native::kernels::{library_name, with_files_renamed};
use crate::native::object::{VARIABLES, supply_what_is_missing};
use crate::native::store::Slot;
use crate::source::TIMER;

const PRELUDE: &str = include_str!("prelude.h");
const TIMER_TEXT: &str = include_str!("CycleTimer.h");
/// The most of a tool's words that are read.
const MAX_LOG_BYTES: u64 = 1 << 20;
/// Stands for the device code of a source that has none.
const NO_KERNELS: &str = ".version 9.0\n.target sm_75\n.address_size 64\n";

pub(super) struct Job<'a> {
    pub(super) driver: &'a Driver<'a>,
    pub(super) source: &'a Source,
}

/// Host functions that one file defines.
#[derive(Clone, Copy, Default)]
pub(super) struct Functions<'a> {
    /// The index of that file.
    pub(super) file: usize,
    pub(super) signatures: &'a [Signature<'a>],
}

/// All that a build gives besides the executable. The cache keeps it as that file's log.
#[derive(Serialize, Deserialize)]
pub(super) struct Made {
    pub(super) debug_ptx: String,
    pub(super) optimized_ptx: String,
    /// In base 64, with the assembler's log.
    pub(super) cubin: (String, String),
    pub(super) log: String,
}

impl Job<'_> {
    /// Builds an executable that can call each of `functions`. With none, it is an empty file.
    pub(super) fn run(&self, functions: Functions) -> Result<(PathBuf, Made)> {
        if let Some(found) = self.cached(functions) {
            return Ok(found);
        }
        let files = self.files(functions);
        // Whoever else wants this build waits, and then finds it.
        let slot = self.slot(&files);
        let _turn = slot.lock();
        if let Some(found) = self.cached(functions) {
            return Ok(found);
        }

        folders::remove_abandoned();
        let scratch = folders::scratch().map_err(unusable)?;
        let folder = scratch.path();
        for (name, text) in &files {
            folders::write(&folder.join(name), text).map_err(unusable)?;
        }
        let made = self.build(folder, !functions.signatures.is_empty())?;
        let log = serde_json::to_string(&made).map_err(|error| unusable(error.into()))?;
        let product = slot.store(&folder.join("program"), Vec::new(), log);
        Ok((product.map_err(unusable)?.file, made))
    }

    /// What [`Self::run`] gave before, if it has run.
    pub(super) fn cached(&self, functions: Functions) -> Option<(PathBuf, Made)> {
        let product = self.slot(&self.files(functions)).load()?;
        Some((product.file, serde_json::from_str(&product.log).ok()?))
    }

    fn slot(&self, files: &[(String, String)]) -> Slot {
        let Source { units, options, .. } = self.source;
        let recipe = format!(
            "{files:?} {units:?} {options:?} {} {:?} {:?} {:?} {}",
            self.source.is_confined(),
            self.driver.home,
            self.driver.destination,
            VARIABLES.map(env::var_os),
            include_str!("job.rs"),
        );
        Slot::new(&recipe, "")
    }

    fn units(&self) -> impl Iterator<Item = &String> {
        let main = self.source.files.first().map(|file| &file.name);
        main.into_iter().chain(&self.source.units)
    }

    /// Each file's path within the folder, and its text.
    fn files(&self, Functions { file, signatures }: Functions) -> Vec<(String, String)> {
        let own = self.source.files.iter();
        let mut files: Vec<_> = own
            .map(|file| (format!("{OWN_FOLDER}/{}", file.name), file.code.clone()))
            .collect();
        if !signatures.is_empty() {
            // A definition in a header is taken to be the main file's.
            let is_unit = self.source.units.contains(&self.source.files[file].name);
            files[if is_unit { file } else { 0 }].1 += &main_calling(signatures);
        }
        let ours = [("prelude.h", PRELUDE), (TIMER, TIMER_TEXT), ("program", "")];
        files.extend(ours.map(|(name, text)| (name.to_owned(), text.to_owned())));
        files
    }

    fn build(&self, folder: &Path, has_function: bool) -> Result<Made> {
        let units: Vec<_> = self.units().collect();
        let compile = |(index, unit): (usize, &&String)| self.compile(folder, index, unit);
        let logs: Vec<_> = units.par_iter().enumerate().map(compile).collect();
        let log = logs.into_iter().collect::<Result<_>>()?;
        if has_function {
            let mut linking = Arguments::default();
            linking.inputs = (0..units.len())
                .map(|it| format!("../{it}/unit.o"))
                .collect();
            // Looking up symbols on first use would count as the function's own time.
            linking.set("-Xlinker", "-z,now");
            linking.set("-Xcompiler", "-pie");
            linking.set("-o", "../program");
            self.nvcc(linking, folder)?;
        }

        let with_kernels: Vec<_> = (0..units.len())
            .filter_map(|index| device_code(&folder.join(index.to_string())))
            .collect();
        let [debug_ptx, optimized_ptx] = match &with_kernels[..] {
            [] => [NO_KERNELS; 2].map(str::to_owned),
            [only] => only.clone(),
            _ => {
                let message = "kernels and device variables must all be in one translation unit";
                return Err(Error::Unsupported(message.to_owned()));
            }
        };
        let Driver {
            toolkit,
            destination,
            ..
        } = self.driver;
        let assembled = toolkit.assemble(&optimized_ptx, destination.capability(), &[])?;
        let cubin = BASE64.encode(fs::read(assembled.file).map_err(unusable)?);
        Ok(Made {
            debug_ptx,
            optimized_ptx,
            cubin: (cubin, assembled.log),
            log,
        })
    }

    /// Leaves the unit's object and its PTX in a folder that is named after its index.
    fn compile(&self, folder: &Path, index: usize, unit: &str) -> Result<String> {
        fs::create_dir(folder.join(index.to_string())).map_err(unusable)?;
        let mut arguments = Arguments::parse(&self.source.options)?;
        arguments.inputs = vec![unit.to_owned()];
        for flag in ["-c", "-keep", "-expt-relaxed-constexpr"] {
            arguments.flag(flag);
        }
        if !unit.ends_with(".cpp") {
            arguments.set("-x", "cu");
        }
        if self.source.has_long_lines() {
            arguments.set("-brief-diag", "true");
        }
        arguments.set("-O", "2");
        arguments.set("-include", "../prelude.h");
        arguments.set("-keep-dir", format!("../{index}"));
        arguments.set("-o", format!("../{index}/unit.o"));
        self.nvcc(arguments, folder)
    }

    /// Runs nvcc among the source's files, and gives what it said.
    fn nvcc(&self, mut arguments: Arguments, folder: &Path) -> Result<String> {
        loop {
            let mut command = self.driver.command(&arguments, folder);
            command.current_dir(folder.join(OWN_FOLDER));
            if self.source.is_confined() {
                Confinement::to_compilers(self.driver, folder).apply_to(&mut command)?;
            }
            let ran = run(command, folder).map_err(|error| self.driver.cannot_start(&error))?;
            match ran {
                (true, log) => return Ok(log),
                (false, log) if supply_what_is_missing(&log, &mut arguments)? => {}
                (false, log) => return Err(log::failure(&log, self.source)),
            }
        }
    }
}

/// The C++ of a `main` that calls one of these: the one whose index is in `GPULAB_FUNCTION`.
fn main_calling(signatures: &[Signature]) -> String {
    let (mut entries, mut cases) = (String::new(), String::new());
    for (index, &signature) in signatures.iter().enumerate() {
        let entry = format!("{ENTRY}_{index}");
        entries += &entry_point(&entry, signature);
        cases += &format!("case {index}: return gpulab_apply({entry}, gpulab_arguments);");
    }
    format!(
        "{entries}#undef main\nint main() {{ gpulab_serve([](char (*gpulab_arguments)[256]) \
         {{ switch (atoi(getenv(\"GPULAB_FUNCTION\"))) {{ {cases} }} }}); }}\n"
    )
}

/// Gives whether it succeeded, and what it said. That goes through a file, whose size has a limit.
fn run(mut command: Command, folder: &Path) -> io::Result<(bool, String)> {
    let (mut file, mut log) = (tempfile::tempfile_in(folder)?, Vec::new());
    command.stdout(file.try_clone()?).stderr(file.try_clone()?);
    let status = command.env("LC_ALL", "C").stdin(Stdio::null()).status()?;
    file.rewind()?;
    file.take(MAX_LOG_BYTES).read_to_end(&mut log)?;
    Ok((status.success(), String::from_utf8_lossy(&log).into_owned()))
}

/// The unoptimised and the optimised PTX that a unit left in `folder`, if it needs any loaded.
fn device_code(folder: &Path) -> Option<[String; 2]> {
    let mut files = fs::read_dir(folder)
        .ok()?
        .flatten()
        .map(|entry| entry.path());
    let debug = files.find(|it| it.to_string_lossy().ends_with(".ptx.debug"))?;
    let read = |file: PathBuf| {
        let name = |path: PathBuf| {
            Executable::own_file(&path).map_or_else(|| library_name(&path), str::to_owned)
        };
        Some(with_files_renamed(
            &String::from_utf8_lossy(&fs::read(file).ok()?),
            name,
        ))
    };
    let [optimized, debug] = [read(debug.with_extension(""))?, read(debug)?];
    let declares = |line: &str| {
        let line = line
            .trim_start_matches(".visible ")
            .trim_start_matches(".weak ");
        [".entry", ".global", ".const"]
            .iter()
            .any(|it| line.starts_with(it))
    };
    optimized
        .lines()
        .any(declares)
        .then_some([debug, optimized])
}
