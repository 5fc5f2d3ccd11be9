//! Which compiler this process uses: NVRTC, or clang where that cannot be had.

use std::fmt;
use std::sync::OnceLock;

use diagnostic::{Error, Result};

use crate::clang::NO_MACHINE_CODE;
use crate::{Clang, Nvrtc};

static CHOSEN: OnceLock<CompilerKind> = OnceLock::new();

/// One of the compilers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompilerKind {
    /// NVIDIA's, which serves a card and the simulator.
    Nvrtc,
    /// LLVM's, which serves the simulator alone.
    Clang,
}

impl CompilerKind {
    /// Makes this the compiler of the process. Only the first call counts, and it must come before
    /// anything is compiled.
    pub fn choose(self) {
        _ = CHOSEN.set(self);
    }

    /// The one that was chosen, if any was.
    pub fn chosen() -> Option<Self> {
        CHOSEN.get().copied()
    }

    /// Its name on a command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nvrtc => "nvrtc",
            Self::Clang => "clang",
        }
    }
}

/// A compiler that is ready for use.
#[non_exhaustive]
pub enum Compiler {
    /// NVRTC.
    Nvrtc(&'static Nvrtc),
    /// Clang.
    Clang(Clang),
}

impl Compiler {
    /// The one that was chosen. With no choice it is NVRTC, fetched if need be, or else clang.
    pub fn get() -> Result<&'static Self> {
        static FOUND: OnceLock<Result<Compiler>> = OnceLock::new();
        let find = || match CompilerKind::chosen() {
            Some(CompilerKind::Nvrtc) => Nvrtc::get().map(Self::Nvrtc),
            Some(CompilerKind::Clang) => Clang::find().map(Self::Clang),
            None => Nvrtc::get().map(Self::Nvrtc).or_else(Self::fall_back),
        };
        FOUND.get_or_init(find).as_ref().map_err(Error::clone)
    }

    /// Which one it is.
    pub fn kind(&self) -> CompilerKind {
        match self {
            Self::Nvrtc(_) => CompilerKind::Nvrtc,
            Self::Clang(_) => CompilerKind::Clang,
        }
    }

    /// Fails if the choice of compiler, or the fall back, rules out a card.
    pub fn allow_card(kind: Option<CompilerKind>) -> Result<()> {
        if kind == Some(CompilerKind::Clang) {
            let message = format!("{NO_MACHINE_CODE}; use --compiler nvrtc, or --device sim");
            return Err(Error::NoCard(message));
        }
        Ok(())
    }

    fn fall_back(no_nvrtc: Error) -> Result<Self> {
        // An NVRTC that was named and does not load is a mistake to mend, not one to work around.
        Nvrtc::installed()?;
        let clang = Clang::find().map_err(|no_clang| {
            Error::Setup(format!(
                "{no_nvrtc}\nClang could serve the simulator instead, but {no_clang}"
            ))
        })?;
        if Nvrtc::is_made_for_this_platform() {
            eprintln!(
                "{no_nvrtc}\nUsing clang and the simulator instead; --compiler clang goes straight there."
            );
        }
        Ok(Self::Clang(clang))
    }
}

/// Its name, version and file.
impl fmt::Display for Compiler {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nvrtc(it) => write!(formatter, "NVRTC {}, {}", it.version(), it.path().display()),
            Self::Clang(it) => write!(formatter, "clang {}, {}", it.version(), it.path().display()),
        }
    }
}
