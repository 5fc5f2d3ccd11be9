//! Finds an NVRTC that is already on this machine, or else has one fetched.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use diagnostic::{Error, Result};

use super::{Nvrtc, environment, fetch};
use crate::wheels::damage::is_cut_short;

const OVERRIDE: &str = "GPULAB_NVRTC";

/// Earlier versions lack `__builtin_bit_cast`, which the prelude needs.
const OLDEST: (i32, i32) = (12, 3);

/// The library's names in CUDA 13 and 12.
const LIBRARIES: [&str; 2] = if cfg!(windows) {
    ["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"]
} else {
    ["libnvrtc.so.13", "libnvrtc.so.12"]
};

impl Nvrtc {
    /// The compiler of this process: one that is installed, or else the one that we fetch.
    pub fn get() -> Result<&'static Self> {
        static LOADED: OnceLock<Result<Nvrtc>> = OnceLock::new();
        let load = || Self::installed()?.map_or_else(Self::fetch, Ok);
        LOADED.get_or_init(load).as_ref().map_err(Error::clone)
    }

    /// Looks where `GPULAB_NVRTC` says, or else in our cache, our Python environment and the system.
    pub(crate) fn installed() -> Result<Option<Self>> {
        if let Some(chosen) = env::var_os(OVERRIDE).filter(|path| !path.is_empty()) {
            return open(Path::new(&chosen)).map(Some).map_err(|reason| {
                Error::Setup(format!(
                    "{OVERRIDE} is set, but {reason}; point it at NVRTC 12.3 or later, or unset it"
                ))
            });
        }
        let program = env::current_exe().unwrap_or_default();
        let in_folder = fetch::NVRTC
            .installed()
            .into_iter()
            .chain(environment::folders_beside(&program))
            .chain(toolkit_folders())
            .find_map(|folder| open(&folder).ok());
        let on_search_path = || {
            LIBRARIES
                .iter()
                .filter_map(|name| Nvrtc::load(Path::new(name), None).ok())
                .find(|nvrtc| nvrtc.version >= OLDEST)
        };
        Ok(in_folder.or_else(on_search_path))
    }

    /// The version that we fetch, whether or not another is installed.
    pub(crate) fn pinned() -> Result<&'static Self> {
        static FETCHED: OnceLock<Result<Nvrtc>> = OnceLock::new();
        match Self::get()? {
            usual if usual.version == fetch::VERSION => Ok(usual),
            _ => FETCHED
                .get_or_init(Self::fetch)
                .as_ref()
                .map_err(Error::clone),
        }
    }

    /// Installs the pinned version into our cache, unless it is there already, and loads it.
    pub fn fetch() -> Result<Self> {
        let folder = fetch::NVRTC.install()?;
        open(&folder).map_err(|reason| {
            let folder = folder.display();
            Error::Setup(format!(
                "cannot load NVRTC: {reason}; delete {folder} to fetch it again"
            ))
        })
    }
}

/// Loads the library at `path`, which is its file or the folder that holds it.
fn open(path: &Path) -> Result<Nvrtc, String> {
    let mut candidates = LIBRARIES
        .iter()
        .map(|name| path.join(name))
        .chain([path.to_owned()]);
    let Some(library) = candidates.find(|file| file.is_file()) else {
        return Err(format!(
            "there is no {} in {}",
            LIBRARIES.join(" or "),
            path.display()
        ));
    };
    let builtins = builtins_beside(&library);
    if let Some(file) = builtins
        .iter()
        .chain([&library])
        .find(|it| is_cut_short(it))
    {
        return Err(format!("{} is cut short", file.display()));
    }
    let nvrtc = Nvrtc::load(&library, builtins.as_deref()).map_err(|error| {
        let cause =
            std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
        format!("{} does not load ({cause})", library.display())
    })?;
    if nvrtc.version < OLDEST {
        return Err(format!(
            "{} is version {}",
            library.display(),
            nvrtc.version()
        ));
    }
    Ok(nvrtc)
}

fn builtins_beside(library: &Path) -> Option<PathBuf> {
    let files = fs::read_dir(library.parent()?)
        .ok()?
        .flatten()
        .map(|entry| entry.path());
    let is_builtins = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("libnvrtc-builtins.so") || name.starts_with("nvrtc-builtins64_")
    };
    files.filter(is_builtins).max()
}

fn toolkit_folders() -> impl Iterator<Item = PathBuf> {
    let named = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"]
        .into_iter()
        .filter_map(env::var_os);
    let roots = named
        .map(PathBuf::from)
        .chain(["/usr/local/cuda", "/opt/cuda"].map(PathBuf::from));
    roots.flat_map(|root| ["lib64", "lib", "bin", "bin/x64"].map(|folder| root.join(folder)))
}
