//! Compiles the kernels of a [`Source`] whose other code is more than NVRTC can read.

use std::path::{Path, PathBuf};
use std::{env, fs};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use diagnostic::{Result, text};

use super::driver::Driver;
use super::folders::{self, embedded, extract, is_library_file, tidied, unusable};
use super::project::{Project, plain};
use super::store::digest;
use super::toolkit::{Destination, Toolkit};
use crate::prebuilt::{FORMAT, Prebuilt};
use crate::source::{MAX_FILE_BYTES, PUBLIC_HEADERS, Source, instantiation};

impl Toolkit {
    /// Gives the first of a project's files as a source that is compiled already, for the simulator
    /// and for a card of `capability`.
    /// `instance` is as for [`Source::with_instance`]. Warnings go to standard error.
    pub fn kernels_of(
        &self,
        project: &Project,
        instance: Option<&str>,
        capability: u32,
    ) -> Result<Source> {
        let (file, headers) = (&project.files[0], embedded(&PUBLIC_HEADERS));
        let instance = instance.map(instantiation).unwrap_or_default();
        let main = format!(
            "#include \"{}\"\n{instance}",
            plain(&folders::absolute(file))?
        );
        let key = digest(
            headers
                .iter()
                .map(|it| it.contents())
                .chain([main.as_bytes()]),
        );
        let folder = folders::made_once(&format!("kernels-{key}"), |folder, _| {
            extract(&headers, folder)?;
            folders::write(&folder.join("main.cu"), &main)
        })?;
        let project = Project {
            files: vec![if instance.is_empty() {
                file.to_owned()
            } else {
                folder.join("main.cu")
            }],
            include_folders: [&project.include_folders[..], &[folder]].concat(),
            definitions: project.definitions.clone(),
            libraries: Vec::new(),
        };

        let destination = Destination::Simulator(capability);
        let (driver, arguments) = (
            Driver::new(self, destination)?,
            project.arguments(destination)?,
        );
        let compile = |flag| {
            let mut arguments = arguments.clone();
            arguments.flag("-ptx");
            arguments.flag(flag);
            let made = driver.compile(&arguments.inputs[0].clone(), arguments)?;
            fs::read_to_string(&made.file)
                .map(|ptx| (ptx, made.log))
                .map_err(unusable)
        };
        let (optimized, debug) = rayon::join(|| compile("-lineinfo"), || compile("-G"));
        let ((optimized, warnings), (debug, _)) = (optimized?, debug?);
        eprint!("{warnings}");
        let assembled = self.assemble(&optimized, capability, &[])?;
        let cubin = BASE64.encode(fs::read(assembled.file).map_err(unusable)?);

        let mut source = Source::open(file)?;
        source.prebuilt = Some(Prebuilt {
            format: FORMAT,
            debug_ptx: with_names_from(&mut source, &debug),
            optimized_ptx: with_names_from(&mut source, &optimized),
            cards: [(capability, (cubin, assembled.log))].into(),
            host_functions: Default::default(),
        });
        Ok(source)
    }
}

/// Renames the files in `ptx` as `source` knows them, which so learns of any that it lacks.
fn with_names_from(source: &mut Source, ptx: &str) -> String {
    with_files_renamed(ptx, |path| name_in(source, path))
}

pub(super) fn with_files_renamed(ptx: &str, mut rename: impl FnMut(PathBuf) -> String) -> String {
    let mut renamed = |line: &str| {
        let number = line
            .trim_start()
            .strip_prefix(".file")?
            .split_whitespace()
            .next()?;
        let path = ptx::parse(&format!(".version 9.0 {line}"))
            .ok()?
            .files
            .pop()?;
        Some(format!(
            ".file {number} \"{}\"",
            rename(tidied(Path::new(&path)))
        ))
    };
    let lines: Vec<_> = ptx
        .lines()
        .map(|line| renamed(line).unwrap_or_else(|| line.to_owned()))
        .collect();
    lines.join("\n")
}

/// The last part of a name is all that is looked up, so it must be no name of the user's.
pub(super) fn library_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    format!("gpulab-std/<{}>", name.display())
}

fn name_in(source: &mut Source, path: PathBuf) -> String {
    if is_library_file(&path) {
        return library_name(&path);
    }
    let is_same = |known: &&Path| tidied(&folders::absolute(known)) == path;
    let known = source.files().map(|(known, _)| known).find(is_same);
    let shown = known.or_else(|| path.strip_prefix(env::current_dir().ok()?).ok());
    let text = text::read(&path, MAX_FILE_BYTES).unwrap_or_default();
    source.add(shown.unwrap_or(&path).to_owned(), text)
}
