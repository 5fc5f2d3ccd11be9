//! Remembers which versions have passed, so that a new session starts where the last one ended.
//!
//! Each pass is an empty file in the cache. Losing one only means checking again.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{env, fs};

use gpu_common::{Compiler, cache_folder};
use grader::Examiner;

use super::progress::Version;

pub(super) struct Passes {
    folder: PathBuf,
}

impl Passes {
    /// The passes that this very build and compiler have given on the examiner's device, since another may check more.
    pub(super) fn on(examiner: &Examiner) -> Self {
        let built = env::current_exe().and_then(|exe| exe.metadata()?.modified());
        let device = examiner.device_name();
        let compiler = examiner
            .platform()
            .compiler
            .find()
            .map(Compiler::to_string)
            .ok();
        let mut hasher = DefaultHasher::new();
        (device, compiler, env!("CARGO_PKG_VERSION"), built.ok()).hash(&mut hasher);
        Self {
            folder: cache_folder().join(format!("passes-1/{:016x}", hasher.finish())),
        }
    }

    pub(super) fn has(&self, problem: &str, version: Version) -> bool {
        self.file(problem, version).exists()
    }

    pub(super) fn add(&self, problem: &str, version: Version) {
        _ = fs::create_dir_all(&self.folder)
            .and_then(|()| fs::write(self.file(problem, version), ""));
    }

    fn file(&self, problem: &str, Version(hash): Version) -> PathBuf {
        self.folder.join(format!("{problem}-{hash:016x}"))
    }
}
