//! Lays out the folder that build tools take for a CUDA toolkit: our nvcc, and the libraries.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use diagnostic::Result;
use include_dir::{Dir, File, include_dir};
use rayon::prelude::*;

use super::folders::{self, embedded, extract, link, write};
use super::headers::ABSENT;
use super::refusals;
use super::store::{Slot, digest};
use super::toolkit::{Destination, Toolkit};

static CUDART: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/native/cudart");
static PRELUDE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/prelude");
static LIBRARIES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/native/libraries");

/// The libraries that have a stand-in on the CPU, each in a folder of its name.
pub(super) const STAND_INS: [&str; 2] = ["cublas", "curand"];

/// Libraries that programs name, and from which they need nothing.
const EMPTY: [&str; 4] = ["cudadevrt", "culibos", "nvToolsExt", "nvtx3interop"];

/// The headers that declare the runtime's and the driver's functions.
const DECLARATIONS: [&str; 8] = [
    "cuda_runtime_api.h",
    "cuda_gl_interop.h",
    "cuda_egl_interop.h",
    "cuda_vdpau_interop.h",
    "cuda.h",
    "cudaGL.h",
    "cudaEGL.h",
    "cudaVDPAU.h",
];

/// Gives the folder. `compiler` is the one with the headers.
pub(super) fn folder(
    toolkit: &Toolkit,
    destination: Destination,
    compiler: &Path,
) -> Result<PathBuf> {
    let mut runtime = embedded(&CUDART);
    runtime.extend(PRELUDE.get_dir("api").into_iter().flat_map(embedded));
    let (libraries, nvcc) = (embedded(&LIBRARIES), nvcc_script(destination));
    let recipe = format!(
        "{compiler:?} {}{}",
        include_str!("home.rs"),
        include_str!("refusals.rs")
    );
    let sources = runtime.iter().chain(&libraries).map(|file| file.contents());
    let key = digest(sources.chain([recipe.as_bytes()]));

    folders::made_once(&format!("cuda-{key}"), |folder, home| {
        write(&folder.join("bin/nvcc"), &nvcc)?;
        link(&compiler.join("include"), &folder.join("include"))?;
        link(
            &toolkit.root.join("nvvm/libdevice"),
            &folder.join("nvvm/libdevice"),
        )?;
        link(Path::new("lib64"), &folder.join("lib"))?;
        let lib = Lib {
            toolkit,
            folder: folder.join("lib64"),
            home: home.join("lib64"),
        };
        fs::create_dir(&lib.folder)?;
        if destination.is_simulator() {
            lib.add_runtime(&runtime)?;
        } else {
            lib.add_nvidias()?;
        }
        let missing = STAND_INS
            .par_iter()
            .filter(|name| !toolkit.has_library(name, destination));
        missing
            .try_for_each(|name| lib.add_stand_in(name, &libraries, &compiler.join("include")))?;
        let absent = ABSENT.map(|(_, name, _)| name);
        let unused = absent
            .iter()
            .filter(|&&name| destination.is_simulator() || name == "cublasLt");
        let mut empty = EMPTY.iter().chain(unused);
        empty.try_for_each(|name| lib.add(&format!("lib{name}.a"), "!<arch>\n"))
    })
}

fn nvcc_script(destination: Destination) -> String {
    let flag = if destination.is_simulator() {
        ""
    } else {
        "--card "
    };
    format!(
        "#!/bin/sh\nexec \"${{GPULAB_PROGRAM:?this nvcc works only under gpulab exec}}\" \
         nvcc {flag}\"$GPULAB_CAPABILITY\" -- \"$@\"\n"
    )
}

/// The folder of libraries, while it is being filled.
struct Lib<'a> {
    toolkit: &'a Toolkit,
    folder: PathBuf,
    /// Where it will be.
    home: PathBuf,
}

impl Lib<'_> {
    /// One shared library answers for the runtime, however it is asked for, and for the driver.
    fn add_runtime(&self, files: &[&File]) -> io::Result<()> {
        let read = |name| fs::read_to_string(self.toolkit.include.join(name)).unwrap_or_default();
        let declarations = DECLARATIONS.map(read).concat();
        let refusals = refusals::source(&declarations, &["CUDARTAPI", "CUDAAPI"], "gpulab_refuse");
        let mut units = Unit::all_in(files, "", &[]);
        let per_thread = units.iter().find(|unit| unit.name == Path::new("api.cpp"));
        units.extend(per_thread.map(|&unit| Unit {
            options: &["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"],
            ..unit
        }));
        units.push(Unit::generated(&refusals));

        // A program records this name and the loader follows it, so no search path is needed.
        let library = self.home.join("libcudart.so");
        let mut linker = Command::new(&self.toolkit.cxx);
        linker
            .args(["-shared", "-pthread", "-Xlinker", "-soname", "-Xlinker"])
            .arg(&library);
        linker.args(self.compile(&units, files, &self.toolkit.include)?);
        run(linker
            .args(["-ldl", "-lrt", "-o"])
            .arg(self.folder.join("libcudart.so")))?;
        for alias in ["libcudart_static.a", "libcuda.so"] {
            self.add(alias, &format!("INPUT(\"{}\")\n", library.display()))?;
        }
        // There is no device link to do, but build tools expect an object from one.
        let nothing = self.compile(&[Unit::generated("")], &[], &self.toolkit.include)?;
        fs::copy(&nothing[0], self.folder.join("empty.o")).map(drop)
    }

    fn add_nvidias(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.toolkit.lib)? {
            let entry = entry?;
            link(&entry.path(), &self.folder.join(entry.file_name()))?;
        }
        // The wheels have no names without a version, and no library to link with for the driver.
        self.add("libcudart.so", "INPUT(-l:libcudart.so.13)\n")?;
        if self.folder.join("stubs/libcuda.so").exists() {
            return Ok(());
        }
        self.add("libcuda.so", "INPUT(-l:libcuda.so.1)\n")
    }

    /// An archive, so that it calls whichever runtime the program has.
    fn add_stand_in(&self, name: &str, files: &[&File], include: &Path) -> io::Result<()> {
        let archive = format!("libgpulab_{name}.a");
        let mut archiver = Command::new("ar");
        archiver.arg("rcs").arg(self.folder.join(&archive));
        let units = Unit::all_in(files, name, &["-O3"]);
        run(archiver.args(self.compile(&units, files, include)?))?;
        let script = format!(
            "GROUP(\"{}\" AS_NEEDED(-lstdc++ -lm))\n",
            self.home.join(archive).display()
        );
        self.add(&format!("lib{name}.so"), &script)?;
        self.add(&format!("lib{name}_static.a"), &script)
    }

    /// Adds a file, unless the toolkit has one of that name. The linker reads text as a script.
    fn add(&self, name: &str, text: &str) -> io::Result<()> {
        let file = self.folder.join(name);
        if file.is_symlink() {
            Ok(())
        } else {
            write(&file, text)
        }
    }

    /// Gives an object for each unit. Their headers are among `files` and in `include`.
    fn compile(&self, units: &[Unit], files: &[&File], include: &Path) -> io::Result<Vec<PathBuf>> {
        let headers: Vec<_> = files
            .iter()
            .copied()
            .filter(|file| !is_unit(file))
            .collect();
        let context = digest(headers.iter().map(|file| file.contents()));
        let compile = |unit: &Unit| {
            let (identity, text) = (self.toolkit.identity(), digest([unit.text]));
            let slot = Slot::new(
                &format!("{identity} {include:?} {context} {text} {:?}", unit.options),
                "o",
            );
            if let Some(object) = slot.load() {
                return Ok(object.file);
            }
            let scratch = folders::scratch()?;
            extract(&headers, scratch.path())?;
            write(&scratch.path().join(unit.name), unit.text)?;
            let mut compiler = Command::new(&self.toolkit.cxx);
            compiler
                .current_dir(&scratch)
                .args(["-c", "-std=c++17", "-O1", "-fPIC", "-I.", "-I"]);
            run(compiler
                .arg(include)
                .args(unit.options)
                .arg(unit.name)
                .args(["-o", "unit.o"]))?;
            Ok(slot
                .store(&scratch.path().join("unit.o"), Vec::new(), String::new())?
                .file)
        };
        units.par_iter().map(compile).collect()
    }
}

/// A file of a stand-in, and how to compile it.
#[derive(Clone, Copy)]
struct Unit<'a> {
    name: &'a Path,
    text: &'a [u8],
    options: &'a [&'a str],
}

impl<'a> Unit<'a> {
    fn all_in(files: &[&'a File], folder: &str, options: &'a [&'a str]) -> Vec<Self> {
        let units = files
            .iter()
            .filter(|file| is_unit(file) && file.path().starts_with(folder));
        units
            .map(|file| Self {
                name: file.path(),
                text: file.contents(),
                options,
            })
            .collect()
    }

    fn generated(text: &'a str) -> Self {
        Self {
            name: Path::new("generated.c"),
            text: text.as_bytes(),
            options: &["-xc", "-std=c11", "-O0"],
        }
    }
}

fn is_unit(file: &File) -> bool {
    file.path().extension().is_some_and(|it| it == "cpp")
}

fn run(command: &mut Command) -> io::Result<()> {
    let program = command.get_program().display().to_string();
    let failed =
        |reason: &dyn std::fmt::Display| io::Error::other(format!("{program} failed: {reason}"));
    let output = command.output().map_err(|error| failed(&error))?;
    if output.status.success() {
        return Ok(());
    }
    Err(failed(&String::from_utf8_lossy(&output.stderr)))
}
