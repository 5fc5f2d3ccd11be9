//! Our `nvcc`, which build tools call, and the variables under which they find it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use diagnostic::{Error, Result};

use super::arguments::Arguments;
use super::driver::{DEVICE_OUTPUTS, Driver, ONLY_COMPILING};
use super::folders::{self, is_library_file, unusable};
use super::object::{is_source, supply_what_is_missing};
use super::releases::CURAND;
use super::store::Product;
use super::toolkit::{Destination, OVERRIDE, Toolkit};

/// Our `nvcc` is a script that runs this program as `nvcc [--card] CAPABILITY -- ARGUMENT…`, which
/// must call [`Toolkit::nvcc`].
pub const SUBCOMMAND: &str = "nvcc";

/// Options whose output is not an object, or that show the steps. nvcc does these uncached.
const UNCACHED: [&str; 8] = [
    "-E",
    "-M",
    "-MM",
    "-cuda",
    "-v",
    "-dryrun",
    "-keep",
    "-save-temps",
];

/// The variables in which makefiles keep the toolkit's folder, and those in which CMake looks too.
const MAKE_ROOTS: [&str; 4] = ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDA_INSTALL_PATH"];
const CMAKE_ROOTS: [&str; 2] = ["CUDA_BIN_PATH", "CUDAToolkit_ROOT"];

impl Toolkit {
    /// The variables under which make, CMake or a shell find our `nvcc` and our libraries.
    pub fn environment(&self, destination: Destination) -> Result<Vec<(OsString, OsString)>> {
        let home = Driver::new(self, destination)?.home;
        // A plain C++ compiler cannot ask for these when it finds that it needs them.
        if !self.include.join("curand.h").exists()
            && let Err(error) = CURAND.install()
        {
            eprintln!("warning: programs that use cuRAND will not build: {error}");
        }
        let (include, lib) = (home.join("include"), home.join("lib64"));
        let headers = [
            include.clone(),
            include.join("cccl"),
            folders::absolute(&CURAND.folder()),
        ];
        let mut variables = vec![
            ahead_of("PATH", [home.join("bin")])?,
            ahead_of("CPATH", headers)?,
            ahead_of("LIBRARY_PATH", [lib.clone()])?,
            ("CUDACXX", home.join("bin/nvcc").into()),
            (OVERRIDE, self.tool("nvcc").into()),
            (
                "GPULAB_CACHE",
                folders::absolute(&crate::cache::cache_folder()).into(),
            ),
            (
                "GPULAB_PROGRAM",
                env::current_exe().map_err(unusable)?.into(),
            ),
            (
                "GPULAB_CAPABILITY",
                destination.capability().to_string().into(),
            ),
        ];
        let roots = MAKE_ROOTS.into_iter().chain(CMAKE_ROOTS);
        variables.extend(roots.map(|name| (name, home.clone().into())));
        variables.push(("MAKEFLAGS", make_flags(&home)));
        if !destination.is_simulator() {
            variables.push(ahead_of("LD_LIBRARY_PATH", [self.lib.clone()])?);
        }
        Ok(variables
            .into_iter()
            .map(|(name, value)| (name.into(), value))
            .collect())
    }

    /// Does what nvcc would with these arguments, and gives its exit code.
    pub fn nvcc(&self, words: &[String], destination: Destination) -> Result<u8> {
        let driver = Driver::new(self, destination)?;
        let arguments = Arguments::parse(words)?;
        let has_sources = arguments.inputs.iter().any(|it| is_source(it, &arguments));
        let only_compiles = arguments.has_any(&ONLY_COMPILING);
        if arguments.has_any(&["-dlink"]) && destination.is_simulator() {
            let output = output(&arguments, "a_dlink.o");
            return copy(&driver.home.join("lib64/empty.o"), &output).map(|()| 0);
        }
        let is_mistaken = only_compiles && arguments.inputs.len() > 1 && arguments.has_any(&["-o"]);
        if !has_sources
            || is_mistaken
            || arguments.has_any(&UNCACHED)
            || arguments.has_any(&DEVICE_OUTPUTS)
        {
            return driver.hand_over(arguments);
        }

        let objects = driver.compile_all(&arguments)?;
        for (source, object) in &objects {
            eprint!("{}", object.log);
            let name = Path::new(source).with_extension("o");
            let output = output(&arguments, name.file_name().unwrap_or_default());
            if only_compiles {
                copy(&object.file, &output)?;
            }
            if arguments.has_any(&["-MD", "-MMD"]) {
                write_rule(&arguments, &output, object)?;
            }
        }
        if only_compiles {
            return Ok(0);
        }
        driver.hand_over(for_linking(arguments, &objects))
    }
}

impl Driver<'_> {
    /// Lets nvcc do the whole job, with our standard input and output.
    fn hand_over(&self, mut arguments: Arguments) -> Result<u8> {
        let scratch = folders::scratch().map_err(unusable)?;
        loop {
            let mut command = self.command(&arguments, scratch.path());
            let output = command
                .stdin(std::process::Stdio::inherit())
                .stdout(io::stdout())
                .output();
            let output = output.map_err(|error| self.cannot_start(&error))?;
            let log = String::from_utf8_lossy(&output.stderr);
            if output.status.success() || !supply_what_is_missing(&log, &mut arguments)? {
                eprint!("{log}");
                return Ok(output.status.code().map_or(1, |code| code as u8));
            }
        }
    }
}

/// The same command line, with each source replaced by its object.
pub(super) fn for_linking(mut arguments: Arguments, objects: &[(String, Product)]) -> Arguments {
    arguments.remove(&["-x", "-MD", "-MMD", "-MF", "-MT", "-MP"]);
    for input in &mut arguments.inputs {
        if let Some((_, object)) = objects.iter().find(|(source, _)| source == input) {
            *input = object.file.to_string_lossy().into_owned();
        }
    }
    arguments
}

fn output(arguments: &Arguments, default: impl AsRef<Path>) -> PathBuf {
    let folder = Path::new(arguments.value("-odir").unwrap_or_default());
    arguments
        .value("-o")
        .map_or_else(|| folder.join(default), PathBuf::from)
}

/// The copy is a new file, so that make sees it as fresh.
fn copy(object: &Path, output: &Path) -> Result<()> {
    write(output, &fs::read(object).map_err(unusable)?)
}

/// Writes the rule that tells make which files an object depends on.
fn write_rule(arguments: &Arguments, output: &Path, object: &Product) -> Result<()> {
    let escaped = |file: &Path| file.to_string_lossy().replace(' ', "\\ ");
    let is_listed = |file: &&PathBuf| arguments.has_any(&["-MD"]) || !is_library_file(file);
    let files: Vec<_> = object
        .inputs
        .iter()
        .filter(is_listed)
        .map(|it| escaped(it))
        .collect();
    let target = arguments
        .value("-MT")
        .map_or_else(|| escaped(output), str::to_owned);
    let mut rule = format!("{target} : {}\n", files.join(" \\\n    "));
    if arguments.has_any(&["-MP"]) {
        rule.extend(files.iter().skip(1).map(|file| format!("\n{file}:\n")));
    }
    let file = arguments
        .value("-MF")
        .map_or_else(|| output.with_extension("d"), PathBuf::from);
    write(&file, rule.as_bytes())
}

fn write(file: &Path, contents: &[u8]) -> Result<()> {
    fs::write(file, contents)
        .map_err(|error| Error::Setup(format!("cannot write {}: {error}", file.display())))
}

/// A makefile's `CUDA_PATH = /usr/local/cuda` beats the environment, but not make's own flags.
fn make_flags(home: &Path) -> OsString {
    let home = home.to_string_lossy().replace(' ', "\\ ");
    let mut flags = env::var_os("MAKEFLAGS").unwrap_or_default();
    for name in MAKE_ROOTS {
        flags.push(format!(" {name}={home}"));
    }
    flags
}

/// A search path with `folders` put first.
fn ahead_of<const N: usize>(name: &str, folders: [PathBuf; N]) -> Result<(&str, OsString)> {
    let present = env::var_os(name).filter(|path| !path.is_empty());
    let all = folders
        .into_iter()
        .chain(present.iter().flat_map(env::split_paths));
    let joined = env::join_paths(all).map_err(|error| unusable(io::Error::other(error)))?;
    Ok((name, joined))
}
