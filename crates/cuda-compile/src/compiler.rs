//! Which compiler to use: NVRTC, or clang where that cannot be had.

use std::fmt;
use std::sync::OnceLock;

use diagnostic::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::clang::NO_MACHINE_CODE;
use crate::{Clang, Nvrtc};

/// The compiler that is asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum CompilerChoice {
    /// NVRTC if it can be had, or else clang.
    #[default]
    Auto,
    /// NVIDIA's, which serves a card and the simulator.
    Nvrtc,
    /// LLVM's, which serves the simulator alone.
    Clang,
    /// NVRTC 12.9, whatever else is installed. It knows every card, and its machine code loads on
    /// drivers from 525 on, where that of NVRTC 13 needs 580.
    Portable,
}

impl CompilerChoice {
    /// Finds the compiler, and fetches it if need be. Each choice is looked for only once.
    pub fn find(self) -> Result<&'static Compiler> {
        static FOUND: [OnceLock<Result<Compiler>>; 4] = [const { OnceLock::new() }; 4];
        let find = || match self {
            Self::Auto => Nvrtc::get()
                .map(Compiler::Nvrtc)
                .or_else(Compiler::fall_back),
            Self::Nvrtc => Nvrtc::get().map(Compiler::Nvrtc),
            Self::Clang => Clang::find().map(Compiler::Clang),
            Self::Portable => Nvrtc::pinned().map(Compiler::Nvrtc),
        };
        FOUND[self as usize]
            .get_or_init(find)
            .as_ref()
            .map_err(Error::clone)
    }

    /// The choice that finds the same compiler in another process, with no search.
    pub fn settle(self) -> Result<Self> {
        Ok(match self.find()? {
            _ if self == Self::Portable => self,
            Compiler::Nvrtc(_) => Self::Nvrtc,
            Compiler::Clang(_) => Self::Clang,
        })
    }

    /// Fails if this choice rules out a card.
    pub fn allow_card(self) -> Result<()> {
        if self == Self::Clang {
            let message = format!("{NO_MACHINE_CODE}; use --compiler nvrtc, or --device sim");
            return Err(Error::NoCard(message));
        }
        Ok(())
    }

    /// Its name on a command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Nvrtc | Self::Portable => "nvrtc",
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
    /// Its name and version, which are the same wherever it is installed.
    pub fn release(&self) -> String {
        match self {
            Self::Nvrtc(it) => format!("NVRTC {}", it.version()),
            Self::Clang(it) => format!("clang {}", it.version()),
        }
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
        let path = match self {
            Self::Nvrtc(it) => it.path(),
            Self::Clang(it) => it.path(),
        };
        write!(formatter, "{}, {}", self.release(), path.display())
    }
}
