//! Finds a CUDA 13 toolkit and a C++ compiler, without starting either.

use std::env::consts::ARCH;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use diagnostic::{Error, Result};

use super::releases::NVCC;
use super::store::stamp;

pub(super) const OVERRIDE: &str = "GPULAB_NVCC";

/// Where a program's kernels are to run, and for which compute capability: 90 for 9.0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// On the simulator, through the stand-in for libcudart.
    Simulator(u32),
    /// On a card, through NVIDIA's libcudart.
    Card(u32),
}

impl Destination {
    pub(super) fn is_simulator(self) -> bool {
        matches!(self, Self::Simulator(_))
    }

    /// The simulator runs the code of any card, so it can stand for one that nvcc has given up.
    pub(super) fn capability(self) -> u32 {
        match self {
            Self::Simulator(capability) => capability.max(75),
            Self::Card(capability) => capability,
        }
    }
}

/// NVIDIA's nvcc with its headers and libraries, and the C++ compiler that it works through.
#[derive(Clone, Debug)]
pub struct Toolkit {
    pub(super) root: PathBuf,
    pub(super) include: PathBuf,
    pub(super) lib: PathBuf,
    /// 13010 for 13.1.
    version: u32,
    pub(super) cxx: PathBuf,
}

impl Toolkit {
    /// One that is installed, or else the one that we fetch.
    pub fn get() -> Result<Self> {
        Self::installed()?.map_or_else(Self::fetch, Ok)
    }

    /// Looks where `GPULAB_NVCC` says, or else in our cache and then on the system.
    ///
    /// # Errors
    /// If this machine could not use one: it is not Linux, or has no C++ compiler.
    pub fn installed() -> Result<Option<Self>> {
        let cxx = cxx()?;
        if let Some(chosen) = env::var_os(OVERRIDE).filter(|path| !path.is_empty()) {
            let toolkit = Self::open(Path::new(&chosen), &cxx).map_err(|reason| {
                Error::Setup(format!(
                    "{OVERRIDE} is set, but {reason}; point it at the nvcc of CUDA 13, or unset it"
                ))
            })?;
            return Ok(Some(toolkit));
        }
        let named = ["CUDA_HOME", "CUDA_PATH"]
            .into_iter()
            .filter_map(env::var_os);
        let mut places = NVCC
            .installed()
            .into_iter()
            .chain(named.map(PathBuf::from))
            .chain(on_path("nvcc"))
            .chain(["/usr/local/cuda", "/opt/cuda"].map(PathBuf::from));
        Ok(places.find_map(|place| Self::open(&place, &cxx).ok()))
    }

    /// Installs the pinned version into our cache, unless it is there already.
    pub fn fetch() -> Result<Self> {
        let cxx = cxx()?;
        let folder = NVCC.install()?;
        Self::open(&folder, &cxx).map_err(|reason| {
            let folder = folder.display();
            Error::Setup(format!("{reason}; delete {folder} to fetch it again"))
        })
    }

    /// `place` is nvcc, its folder, or the folder above that.
    fn open(place: &Path, cxx: &Path) -> Result<Self, String> {
        let missing = || format!("there is no CUDA toolkit at {}", place.display());
        let place = place.canonicalize().map_err(|_| missing())?;
        let is_root = |it: &&Path| {
            ["bin/nvcc", "nvvm/bin/cicc"].map(|tool| it.join(tool).is_file()) == [true; 2]
        };
        let root = place
            .ancestors()
            .take(3)
            .find(is_root)
            .ok_or_else(missing)?;

        // conda's packages keep the headers and libraries under `targets` alone.
        let system = if ARCH == "aarch64" { "sbsa" } else { ARCH };
        let bases = [
            root.join(format!("targets/{system}-linux")),
            root.to_owned(),
        ];
        let read =
            |base: &PathBuf| fs::read_to_string(base.join("include/cuda_runtime_api.h")).ok();
        let found = bases
            .iter()
            .find_map(|base| Some((base, version_in(&read(base)?)?)));
        let (base, version) = found.ok_or_else(missing)?;
        if version / 1000 != 13 {
            return Err(format!("{} is CUDA {}", root.display(), version / 1000));
        }
        let lib64 = Some(base.join("lib64")).filter(|it| it.is_dir());
        Ok(Self {
            root: root.to_owned(),
            include: base.join("include"),
            lib: lib64.unwrap_or_else(|| base.join("lib")),
            version,
            cxx: cxx.to_owned(),
        })
    }

    pub(super) fn tool(&self, name: &str) -> PathBuf {
        self.root.join("bin").join(name)
    }

    /// Text that changes when either compiler does.
    pub(super) fn identity(&self) -> String {
        format!(
            "{self:?} {} {}",
            stamp(&self.tool("nvcc")),
            stamp(&self.cxx)
        )
    }

    /// Whether NVIDIA's own `libNAME` can serve, so that no stand-in is needed.
    pub(super) fn has_library(&self, name: &str, destination: Destination) -> bool {
        !destination.is_simulator() && self.lib.join(format!("lib{name}.so")).exists()
    }
}

impl fmt::Display for Toolkit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (major, minor) = (self.version / 1000, self.version % 1000 / 10);
        let (root, cxx) = (self.root.display(), self.cxx.display());
        write!(formatter, "nvcc {major}.{minor} in {root}, with {cxx}")
    }
}

fn version_in(header: &str) -> Option<u32> {
    let (_, rest) = header.split_once("#define CUDART_VERSION")?;
    rest.split_whitespace().next()?.parse().ok()
}

fn cxx() -> Result<PathBuf> {
    if !cfg!(target_os = "linux") {
        return Err(Error::Setup(
            "whole programs need Linux, or WSL2 on Windows: NVIDIA's nvcc builds them, and there is \
             none for a Mac. `gpulab run FILE KERNEL` runs a single kernel here"
                .to_owned(),
        ));
    }
    let found = on_path("g++").chain(on_path("clang++")).next();
    found.ok_or_else(|| {
        Error::Setup(
            "whole programs need a C++ compiler, and there is no g++ or clang++ on the PATH; \
             install one (Debian and Ubuntu: sudo apt install g++; Fedora: sudo dnf install gcc-c++)"
                .to_owned(),
        )
    })
}

pub(super) fn on_path(program: &str) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let files = folders.into_iter().map(move |folder| folder.join(program));
    files.filter(|file| file.is_file())
}
