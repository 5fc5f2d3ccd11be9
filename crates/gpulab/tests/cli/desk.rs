//! A scratch folder to run `gpulab` in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Desk(TempDir);

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// The source of a problem's reference, which is named as `part/problem`.
pub(crate) fn reference(problem: &str) -> String {
    let (part, name) = problem.split_once('/').unwrap();
    let kernels = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../kernels");
    fs::read_to_string(kernels.join(format!("{part}/solutions/reference/{name}.cu"))).unwrap()
}

/// A saxpy kernel with this body, in which `i` is the thread's element.
pub(crate) fn saxpy(body: &str) -> String {
    format!(
        "__global__ void saxpy(int n, float alpha, const float* x, const float* y, float* result) {{\n    \
         int i = blockIdx.x * blockDim.x + threadIdx.x;\n    {body}\n}}\n"
    )
}

pub(crate) const RIGHT: &str = "if (i < n) result[i] = alpha * x[i] + y[i];";
pub(crate) const UNGUARDED: &str = "result[i] = alpha * x[i] + y[i];";

impl Desk {
    /// A folder with an empty `kernels` in it.
    pub(crate) fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        fs::create_dir(desk.path("kernels")).unwrap();
        desk
    }

    /// Its course allows little memory, which keeps a grade's run of the scored case short.
    pub(crate) fn with_saxpy(body: &str) -> Self {
        let desk = Self::new();
        desk.write("course.toml", "memory_limit_mib = 256");
        desk.write("kernels/saxpy/saxpy.cu", saxpy(body));
        desk
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gpulab"));
        command.args(words.split(' ')).current_dir(self.0.path());
        command
            .env_remove("GRADING_TOKEN")
            .env_remove("GPULAB_COMMAND");
        command
    }

    /// Runs on the simulator, even on a machine with a card.
    pub(crate) fn run(&self, words: &str) -> Ran {
        Ran::of(self.command(words).env("CUDA_VISIBLE_DEVICES", ""))
    }
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Requires this exit code, and each of `phrases` on one stream or the other.
    #[track_caller]
    pub(crate) fn expect(&self, code: i32, phrases: &[&str]) -> &Self {
        let text = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, Some(code), "{text}");
        for phrase in phrases {
            assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
        }
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
