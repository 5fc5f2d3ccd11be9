//! Compiles for the simulator with clang, where there is no NVRTC. No CUDA toolkit is needed.
//!
//! The shim stands in for the toolkit's headers and maths library. Clang sees only the program's
//! own files (`sandbox`), and makes LLVM IR of them, which is mended (`wide_copies`) and then made
//! into PTX.

mod locate;
pub(crate) mod log;
mod sandbox;
mod wide_copies;

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use diagnostic::{Error, Result};

use crate::output::Output;
use crate::prelude::{HOST_PASS_OPTION, PRELUDE_NAME, RUNTIME, STANDARD};
use crate::runaway::within_limits;
use crate::{Source, Target};
use sandbox::Sandbox;

const SHIM: [&str; 7] = [
    include_str!("shim/language.h"),
    include_str!("shim/vectors.h"),
    include_str!("shim/threads.h"),
    include_str!("shim/intrinsics.h"),
    include_str!("shim/series.h"),
    include_str!("shim/maths.h"),
    include_str!("shim/runtime.h"),
];

/// These are options of the compiler proper, `clang -cc1`. Its driver would look for a toolkit and
/// for the system's headers, and would not compile host code to PTX.
const COMMON_OPTIONS: &str = "-triple nvptx64-nvidia-cuda -target-feature +ptx78 \
    -dwarf-version=2 -fdebug-compilation-dir=. -fno-caret-diagnostics -disable-llvm-verifier";

/// The newest architecture that every clang from 16 on knows.
const NEWEST_CAPABILITY: u32 = 90;

/// The SDK's version chooses the calls that a launch becomes. Aliasing is relaxed because CUDA code
/// reads arrays through vector types. Narrowing in braces is only a warning to NVRTC.
const LANGUAGE_OPTIONS: &str = "-std=c++17 -fgnuc-version=4.2.1 -target-sdk-version=12.0 \
    -nostdsysteminc -nobuiltininc -relaxed-aliasing -fno-sized-deallocation -fno-threadsafe-statics \
    -fno-aligned-allocation -fno-rtti -ferror-limit 20 -Wno-c++11-narrowing -Wno-register \
    -Wno-unknown-pragmas -Wunused-variable -Wno-unused-const-variable -Wuninitialized";

/// Why a card cannot be used.
pub(crate) const NO_MACHINE_CODE: &str = "a card's machine code needs NVRTC, and the compiler in use \
    is clang, which serves the simulator alone";

/// A clang that can make PTX.
pub struct Clang {
    path: PathBuf,
    version: String,
}

impl Clang {
    /// Such as `19.1.7`.
    pub(crate) fn version(&self) -> &str {
        &self.version
    }

    /// The program's file.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The text that every program starts with. What NVRTC compiles for the device whatever it is
    /// marked as must be marked for both sides here.
    pub(crate) fn prelude() -> String {
        let for_both_sides = [
            "#pragma clang force_cuda_host_device begin\n",
            STANDARD,
            "#pragma clang force_cuda_host_device end\n",
        ];
        [&SHIM[..], &for_both_sides, &[RUNTIME]].concat().concat()
    }

    /// Every option, for both steps: each ignores those of the other. Those of `source` are in NVRTC's spelling.
    pub(crate) fn options(source: &Source, target: Target) -> Result<Vec<String>> {
        let (capability, specific) = match target {
            Target::Debug(it) => (it, "-O0 -debug-info-kind=constructor -ffp-contract=off"),
            Target::Optimized(it) => (
                it,
                "-O2 -debug-info-kind=line-directives-only -ffp-contract=fast",
            ),
            Target::Card(_) => return Err(Error::Setup(NO_MACHINE_CODE.to_owned())),
        };
        let architecture = format!("-target-cpu sm_{}", capability.min(NEWEST_CAPABILITY));
        let mut options: Vec<&str> = [COMMON_OPTIONS, &architecture, LANGUAGE_OPTIONS, specific]
            .iter()
            .flat_map(|it| it.split(' '))
            .collect();
        if !source
            .options
            .iter()
            .any(|option| option == HOST_PASS_OPTION)
        {
            options.push("-fcuda-is-device");
        }
        for option in &source.options {
            options.push(match option.as_str() {
                "--fmad=false" => "-ffp-contract=off",
                definition if definition.starts_with("-D") => definition,
                other => {
                    return Err(Error::Setup(format!(
                        "the option {other} is for NVRTC, and the compiler in use is clang"
                    )));
                }
            });
        }
        Ok(options.into_iter().map(str::to_owned).collect())
    }

    /// Compiles the first of `files`, each a name and its text. The others are its headers.
    /// Errors in the program give an output with a log and nothing else.
    pub(crate) fn compile(&self, files: &[(&str, &str)], options: &[String]) -> Result<Output> {
        self.try_compile(files, options).map_err(|error| {
            Error::Setup(format!(
                "cannot run {}: {error}; check it, and that the temporary folder has room",
                self.path.display()
            ))
        })
    }

    fn try_compile(&self, files: &[(&str, &str)], options: &[String]) -> io::Result<Output> {
        let sandbox = Sandbox::holding(files)?;
        let mut output = Output::default();

        let mut front = self.command(&sandbox, options);
        front.args(["-x", "cuda", "-emit-llvm", "-disable-llvm-passes"]);
        front.args([
            "-ivfsoverlay",
            sandbox::OVERLAY,
            "-include",
            PRELUDE_NAME,
            files[0].0,
        ]);
        let Some(ir) = product(front, &mut output.log)? else {
            return Ok(output);
        };

        sandbox.write("program.ll", &wide_copies::join(&ir))?;
        let mut back = self.command(&sandbox, options);
        back.args(["-S", "-x", "ir", "program.ll"]);
        output.ptx = product(back, &mut output.log)?.unwrap_or_default();
        Ok(output)
    }

    fn command(&self, sandbox: &Sandbox, options: &[String]) -> Command {
        let mut command = Command::new(&self.path);
        command.arg("-cc1").args(options).args(["-o", "-"]);
        command.current_dir(sandbox.folder()).stdin(Stdio::null());
        command
    }
}

/// Runs a step, and gives what it made if it succeeded. What it said is added to `log`.
fn product(mut step: Command, log: &mut String) -> io::Result<Option<String>> {
    let child = step.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let step = match within_limits(child.id(), || child.wait_with_output()) {
        Ok(step) => step?,
        Err(refusal) => {
            log.push_str(&refusal.log);
            return Ok(None);
        }
    };
    log.push_str(&String::from_utf8_lossy(&step.stderr).replace('\0', " "));
    if step.status.code().is_none() {
        return Err(io::Error::other(format!(
            "it did not finish ({})",
            step.status
        )));
    }
    let text = String::from_utf8_lossy(&step.stdout);
    Ok(step.status.success().then(|| text.into_owned()))
}
