//! Starts NVIDIA's nvcc, with a command line that is adapted to where the program is to run.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use diagnostic::{Error, Result};

use super::arguments::Arguments;
use super::releases::CURAND;
use super::toolkit::{Destination, Toolkit};
use super::{folders, headers, home};

/// Options that ask for device code alone, which is then NVIDIA's own and not for the simulator.
pub(super) const DEVICE_OUTPUTS: [&str; 5] = ["-ptx", "-cubin", "-fatbin", "-ltoir", "-optix-ir"];

/// Options that ask for objects, and no link.
pub(super) const ONLY_COMPILING: [&str; 3] = ["-c", "-dc", "-dw"];

/// nvcc, made ready for one destination.
pub(super) struct Driver<'a> {
    pub(super) toolkit: &'a Toolkit,
    pub(super) destination: Destination,
    /// The folder with the headers.
    pub(super) compiler: PathBuf,
    /// The folder with the libraries.
    pub(super) home: PathBuf,
}

impl<'a> Driver<'a> {
    pub(super) fn new(toolkit: &'a Toolkit, destination: Destination) -> Result<Self> {
        let compiler = headers::folder(toolkit, destination)?;
        let home = home::folder(toolkit, destination, &compiler)?;
        Ok(Self {
            toolkit,
            destination,
            compiler,
            home,
        })
    }

    /// Runs nvcc to its end. Gives whether it succeeded, and what it said.
    pub(super) fn run(&self, arguments: &Arguments, scratch: &Path) -> Result<(bool, String)> {
        let output = self
            .command(arguments, scratch)
            .stdin(Stdio::null())
            .output();
        let output = output.map_err(|error| self.cannot_start(&error))?;
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Ok((output.status.success(), log))
    }

    pub(super) fn cannot_start(&self, error: &std::io::Error) -> Error {
        Error::Setup(format!(
            "cannot start {}: {error}",
            self.toolkit.tool("nvcc").display()
        ))
    }

    /// The variables are those that `steps/nvcc.profile` reads.
    pub(super) fn command(&self, arguments: &Arguments, scratch: &Path) -> Command {
        let mut command = Command::new(self.compiler.join("bin/nvcc"));
        let mut arguments = self.modernized(arguments.clone());
        let mut steps = self.toolkit.root.join("nvvm/bin");
        if self.destination.is_simulator() && !arguments.has_any(&DEVICE_OUTPUTS) {
            // These come first, so that the user's own choices win.
            command.args(["-Xcompiler", "-g1,-fPIE,-fno-optimize-sibling-calls"]);
            // No profiler is listening, and Thrust's ranges are slow to compile.
            command.arg("-DCCCL_DISABLE_NVTX");
            if !arguments.has_any(&ONLY_COMPILING) {
                command.arg("-L").arg(self.home.join("lib64"));
            }
            arguments.remove(&["-G", "-dopt", "-Ofc", "-lineinfo", "-cudadevrt", "-nodlink"]);
            arguments.flag("-lineinfo");
            arguments.flag("-nodlink");
            // The PTX is read in by the assembler, while its file is still there.
            arguments.set("-Xcompiler", "-fno-lto");
            steps = self.compiler.join("steps");
        }
        command
            .args(arguments.words())
            .env("GPULAB_HOME", &self.home)
            .env("GPULAB_INCLUDE", self.compiler.join("include"))
            .env("GPULAB_CURAND", folders::absolute(&CURAND.folder()))
            .env("GPULAB_TOOLKIT", &self.toolkit.root)
            .env("GPULAB_STEPS", steps)
            .env("TMPDIR", scratch);
        command
    }

    /// Replaces what today's nvcc would refuse, and whatever names another card or toolkit.
    fn modernized(&self, mut arguments: Arguments) -> Arguments {
        let named = arguments.remove(&["-arch", "-code", "-gencode"]).join(" ");
        let mut number = self.destination.capability().to_string();
        if named.contains(&format!("_{number}a")) {
            number.push('a');
        }
        // For a virtual architecture, ptxas checks the PTX and makes no machine code.
        let wants_machine_code = !self.destination.is_simulator()
            || arguments.has_any(&["-Xptxas", "-res-usage", "-cubin", "-fatbin"]);
        let kind = if wants_machine_code { "sm" } else { "compute" };
        arguments.set("-arch", format!("{kind}_{number}"));
        arguments.remove(&[
            "-dlto",
            "-lto",
            "-gen-opt-lto",
            "-t",
            "-Xopencc",
            "-target-dir",
        ]);

        if let Some(standard) = arguments.remove(&["-std"]).pop() {
            let year = match standard.rsplit('+').next().unwrap_or_default() {
                "98" | "03" | "0x" => "11",
                "1y" => "14",
                "1z" => "17",
                "2a" => "20",
                year => year,
            };
            // One such as `c99` is for the C files.
            match year.parse::<u8>() {
                Ok(_) => arguments.set("-std", format!("c++{year}")),
                Err(_) => arguments.set("-Xcompiler", format!("-std={standard}")),
            }
        }
        for folder in arguments.remove(&["-I"]) {
            let is_toolkit = Path::new(&folder).join("cuda_runtime.h").exists();
            arguments.set(if is_toolkit { "-isystem" } else { "-I" }, folder);
        }
        if !arguments.has_any(&["-ccbin"]) && !self.toolkit.cxx.ends_with("g++") {
            arguments.set("-ccbin", self.toolkit.cxx.to_string_lossy());
        }
        arguments.flag("-allow-unsupported-compiler");
        arguments.flag("-forward-unknown-to-host-compiler");
        arguments
    }
}
