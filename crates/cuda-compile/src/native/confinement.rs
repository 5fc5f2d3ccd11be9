//! Keeps a process, and all that it starts, to a few files. Linux's Landlock enforces it.
#![cfg_attr(
    target_os = "linux",
    expect(unsafe_code, reason = "makes system calls between fork and exec")
)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use diagnostic::{Error, Result};

use super::driver::Driver;
use super::folders;
use super::releases::CURAND;
use super::toolkit::Toolkit;

/// The files that a process may use, and the resources. All others are closed to it.
#[derive(Clone, Debug)]
pub struct Confinement {
    readable: Vec<PathBuf>,
    writable: Vec<PathBuf>,
}

/// What no process needs more of, be it a compiler. A host function is held to less by its caller.
#[cfg(target_os = "linux")]
const LIMITS: [(rustix::process::Resource, u64); 4] = {
    use rustix::process::Resource;
    [
        (Resource::As, 8 << 30),
        (Resource::Cpu, 300),
        (Resource::Fsize, 512 << 20),
        (Resource::Core, 0),
    ]
};

impl Confinement {
    /// Enough to start a program that is linked with the system's libraries.
    pub(super) fn to_libraries(toolkit: &Toolkit) -> Self {
        Self {
            readable: vec!["/etc/ld.so.cache".into()],
            writable: vec!["/dev/null".into()],
        }
        .reading(of_the_system(toolkit, &["lib", "lib64"]))
    }

    /// Enough to build in `folder`.
    pub(super) fn to_compilers(driver: &Driver, folder: &Path) -> Self {
        let Driver {
            toolkit,
            compiler,
            home,
            ..
        } = driver;
        let mut confinement = Self::to_libraries(toolkit)
            .reading(of_the_system(toolkit, &["bin", "libexec", "include"]))
            .reading(["bin", "nvvm"].map(|it| toolkit.root.join(it)))
            .reading([&toolkit.include, &toolkit.lib, compiler, home].map(PathBuf::clone))
            .reading([folders::absolute(&CURAND.folder())]);
        confinement.writable.push(folder.to_owned());
        confinement
    }

    /// Adds files and folders, but never gpulab itself, which holds the solutions.
    pub(super) fn reading(mut self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let ours = env::current_exe().unwrap_or_default();
        let mut waiting: Vec<_> = paths.into_iter().collect();
        while let Some(path) = waiting.pop() {
            match path.canonicalize() {
                Ok(real) if !ours.starts_with(&real) => self.readable.push(real),
                Ok(real) => {
                    let entries = fs::read_dir(real).into_iter().flatten().flatten();
                    waiting.extend(entries.map(|it| it.path()).filter(|it| !it.is_symlink()));
                }
                Err(_) => {}
            }
        }
        self
    }

    /// Has `command` confine itself as it starts. It can then be started once.
    ///
    /// # Errors
    /// If the kernel cannot enforce it.
    #[cfg(target_os = "linux")]
    pub fn apply_to(&self, command: &mut Command) -> Result<()> {
        use std::io;
        use std::os::unix::process::CommandExt;

        use landlock::{
            ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr,
            RulesetCreatedAttr, RulesetStatus, path_beneath_rules,
        };

        // The first version is all that is needed, and a later one's rights are a second fence.
        let (all, reading) = (AccessFs::from_all(ABI::V5), AccessFs::from_read(ABI::V5));
        let make = || {
            Ruleset::default()
                .set_compatibility(CompatLevel::HardRequirement)
                .handle_access(AccessFs::from_all(ABI::V1))?
                .set_compatibility(CompatLevel::BestEffort)
                .handle_access(all)?
                .create()?
                .add_rules(path_beneath_rules(&self.readable, reading))?
                .add_rules(path_beneath_rules(&self.writable, all))
        };
        let mut rules = Some(make().map_err(|error| unavailable(&error))?);
        let confine = move || {
            lower_limits(&LIMITS)?;
            match rules.take().map(|rules| rules.restrict_self()) {
                Some(Ok(status)) if status.ruleset != RulesetStatus::NotEnforced => Ok(()),
                _ => Err(io::ErrorKind::PermissionDenied.into()),
            }
        };
        // SAFETY: this makes system calls, and neither allocates nor takes a lock.
        unsafe { command.pre_exec(confine) };
        Ok(())
    }

    /// Fails, since this is not Linux.
    #[cfg(not(target_os = "linux"))]
    pub fn apply_to(&self, _: &mut Command) -> Result<()> {
        let _ = &self.writable;
        Err(unavailable(&"this is not Linux"))
    }
}

/// These folders of the system's, and of the C++ compiler's if that is installed elsewhere.
fn of_the_system(toolkit: &Toolkit, names: &[&str]) -> Vec<PathBuf> {
    let cxx = toolkit.cxx.canonicalize().unwrap_or_default();
    let is_installation = |it: &&Path| {
        ["lib/gcc", "lib/clang"]
            .iter()
            .any(|own| it.join(own).is_dir())
    };
    let own = cxx.ancestors().nth(2).filter(is_installation);
    let prefixes = [Path::new("/"), Path::new("/usr")].into_iter().chain(own);
    prefixes
        .flat_map(|prefix| names.iter().map(|name| prefix.join(name)))
        .collect()
}

fn unavailable(reason: &dyn std::fmt::Display) -> Error {
    Error::Setup(format!(
        "native code cannot be confined here, so it was not run; \
         grade it on Linux 5.13 or later, with Landlock enabled ({reason})"
    ))
}

/// Lowers this process's limits for good, and raises none. It may run between fork and exec.
#[cfg(target_os = "linux")]
pub fn lower_limits(limits: &[(rustix::process::Resource, u64)]) -> std::io::Result<()> {
    use rustix::process::{Rlimit, getrlimit, setrlimit};

    for &(resource, most) in limits {
        let most = Some(getrlimit(resource).current.map_or(most, |it| it.min(most)));
        setrlimit(
            resource,
            Rlimit {
                current: most,
                maximum: most,
            },
        )?;
    }
    Ok(())
}
