//! Builds an executable from a few files, with no makefile.

use std::path::{Path, PathBuf};
use std::{env, fs};

use diagnostic::{Error, Result};

use super::arguments::Arguments;
use super::driver::Driver;
use super::folders::{self, unusable};
use super::home::STAND_INS;
use super::object::{failure, is_source};
use super::store::Slot;
use super::toolkit::{Destination, Toolkit};
use super::wrapper::for_linking;

/// The files of a program, and what they are built with.
#[derive(Clone, Debug, Default)]
pub struct Project {
    /// `.cu`, `.cpp` and `.c` files, and any objects and archives.
    pub files: Vec<PathBuf>,
    /// Where to look for headers.
    pub include_folders: Vec<PathBuf>,
    /// Macros, as `NAME` or `NAME=VALUE`.
    pub definitions: Vec<String>,
    /// Libraries, as `-l` takes them. cuBLAS and cuRAND need not be named.
    pub libraries: Vec<String>,
}

impl Toolkit {
    /// Gives the program's executable, which is in the cache. Warnings go to standard error.
    pub fn build(&self, project: &Project, destination: Destination) -> Result<PathBuf> {
        let whole = project.arguments(destination)?;
        let driver = Driver::new(self, destination)?;
        let mut separate = whole.clone();
        separate.set("-rdc", "true");

        // Files that share device code need separate compilation, and most others do not mind it.
        // The exception is two files that each define a device variable of the same name.
        let is_split = whole.inputs.iter().filter(|it| it.ends_with(".cu")).count() > 1;
        let (first, objection, second) = if is_split {
            (&separate, "ultiple definition", &whole)
        } else {
            (&whole, "requires separate compilation", &separate)
        };
        match driver.build(first) {
            Err(error) if error.to_string().contains(objection) => driver.build(second),
            built => built,
        }
    }
}

impl Driver<'_> {
    fn build(&self, arguments: &Arguments) -> Result<PathBuf> {
        let objects = self.compile_all(arguments)?;
        let mut linking = for_linking(arguments.clone(), &objects);
        let command = format!(
            "{:?} {linking:?} {:?}",
            self.home,
            env::var_os("LIBRARY_PATH")
        );
        let slot = Slot::new(&command, "");
        let link = || {
            let scratch = folders::scratch().map_err(unusable)?;
            let executable = scratch.path().join("program");
            linking.set("-o", executable.to_string_lossy());
            linking.set("-Xcompiler", "-pie");
            if !self.destination.is_simulator() {
                linking.set("-Xlinker", format!("-rpath={}", self.toolkit.lib.display()));
            }
            let (succeeded, log) = self.run(&linking, scratch.path())?;
            if !succeeded {
                return Err(failure("the program does not link", &log));
            }
            let prebuilt = arguments
                .inputs
                .iter()
                .filter(|it| !is_source(it, arguments));
            slot.store(&executable, prebuilt.map(PathBuf::from).collect(), log)
                .map_err(unusable)
        };
        let executable = slot.load().map_or_else(link, Ok)?;
        for product in objects
            .iter()
            .map(|(_, object)| object)
            .chain([&executable])
        {
            eprint!("{}", product.log);
        }
        Ok(executable.file)
    }
}

impl Project {
    pub(super) fn arguments(&self, destination: Destination) -> Result<Arguments> {
        let mut arguments = Arguments::default();
        arguments.set("-O", if destination.is_simulator() { "1" } else { "2" });
        arguments.set("-Xcompiler", "-fPIE");
        arguments.flag("-expt-relaxed-constexpr");
        for file in &self.files {
            fs::metadata(file).map_err(|error| {
                Error::Setup(format!("cannot read {}: {error}", file.display()))
            })?;
            let name = plain(file)?;
            arguments.inputs.push(if name.starts_with('-') {
                format!("./{name}")
            } else {
                name.to_owned()
            });
        }
        for folder in &self.include_folders {
            arguments.set("-I", plain(folder)?.replace(',', "\\,"));
        }
        for definition in &self.definitions {
            arguments.set("-D", escaped(definition));
        }
        arguments.set("-Xlinker", "--as-needed");
        for library in self.libraries.iter().map(String::as_str).chain(STAND_INS) {
            arguments.set("-l", plain(Path::new(library))?);
        }
        Ok(arguments)
    }
}

/// nvcc hands names to a shell between double quotes, where these characters would be commands.
pub(super) fn plain(path: &Path) -> Result<&str> {
    let whole = folders::absolute(path);
    let is_plain = whole
        .to_str()
        .is_some_and(|it| !it.contains(['$', '`', '"', '\\', '\n']));
    path.to_str().filter(|_| is_plain).ok_or_else(|| {
        Error::Setup(format!(
            "nvcc cannot take the name {}; rename it to plain text with none of $ ` \" \\",
            whole.display()
        ))
    })
}

/// Keeps a macro's text from nvcc, which splits at commas, and from its shell.
fn escaped(definition: &str) -> String {
    let escape = |it: char| match it {
        ',' | '"' => format!(r"\{it}"),
        '$' | '`' | '\\' => format!(r"\\\{it}"),
        _ => it.to_string(),
    };
    definition.chars().map(escape).collect()
}
