//! How to run a command's CUDA programs, and how the command ended.

use cuda_compile::native::Toolkit;
use cuda_runtime::Device;
use simt::Card;
use simt::model::CardProfile;
use simt::trace::Question;

/// What each process's simulator is like.
pub struct Settings {
    /// What built the programs.
    pub toolkit: Toolkit,
    /// The card that the simulator stands for.
    pub card: Card,
    /// The card whose times events give.
    pub profile: CardProfile,
    /// Whether to run the unoptimised code with every check, or else the optimised with bounds checks.
    pub checks: bool,
    /// Makes one, for that card and with those checks.
    pub simulator: Box<dyn Fn() -> Box<dyn Device> + Sync>,
    /// Whether to keep [`Report::profile`](crate::Report::profile), which runs each launch twice.
    pub counters: bool,
    /// What [`Report::answer`](crate::Report::answer) is to answer.
    pub question: Option<Question>,
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By itself, with this code.
    Exited(u8),
    /// By the signal with this number and name.
    Killed(u8, &'static str),
}

impl Ending {
    /// The code that a shell would give for it.
    pub fn code(self) -> u8 {
        match self {
            Self::Exited(code) => code,
            Self::Killed(signal, _) => 128 + signal,
        }
    }
}
