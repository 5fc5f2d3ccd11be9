//! Why a worker gave no reply that can be used, and whose fault that is.

use std::time::Duration;

use exercise::{Status, Verdict};
use gpu_common::{Diagnostic, Error, Kind, Result, text};

/// The most that kernels may print in one case.
pub(super) const MAX_PRINTED_BYTES: usize = 256 << 10;

pub(super) enum Loss {
    TimedOut,
    Flooded,
    /// It held more than this many bytes.
    TooLarge(u64),
    /// It got no processor for minutes.
    Stalled,
    /// It was suspended while it was timing.
    Disturbed,
    /// A signal ended it. No kernel runs as its code, so none can have done that.
    Died(String),
    /// The driver failed, in these words. It does for a while after it has reset a card.
    Driver(String),
    /// Any other error of set-up.
    Setup(String),
    /// A mistake of our own.
    Broke(String),
}

impl Loss {
    /// Whether another worker may well fare better.
    pub(super) fn may_pass(&self) -> bool {
        !matches!(
            self,
            Self::TimedOut | Self::Flooded | Self::Setup(_) | Self::Broke(_)
        )
    }

    /// A verdict if the solution is at fault. Otherwise an error, which never costs marks.
    pub(super) fn verdict(self, limit: Duration, printed: &str) -> Result<Verdict> {
        let failed = |status, kind, message: String| {
            Ok(Verdict::failed(
                status,
                vec![Diagnostic::error(kind, message)],
            ))
        };
        let printed = text::printable(printed);
        let reason = match self {
            Self::TimedOut => {
                let seconds = limit.as_secs_f64();
                let message =
                    format!("it was stopped after {seconds} s; look for a loop that never ends");
                return failed(Status::Timeout, Kind::Timeout, message);
            }
            Self::Flooded => {
                let most = text::size(MAX_PRINTED_BYTES as u64);
                let message =
                    format!("it printed more than {most}; print from one thread, or not at all");
                return failed(Status::Crashed, Kind::Printf, message);
            }
            Self::TooLarge(bytes) => format!(
                "compiling and running it took more than {} of memory; \
                 raise `memory_limit_mib` in course.toml",
                text::size(bytes)
            ),
            Self::Stalled => {
                "a worker got no time on a processor; try a machine that is less busy".to_owned()
            }
            Self::Disturbed => {
                "the timing was suspended again and again; let it run undisturbed".to_owned()
            }
            Self::Died(how) => format!(
                "one worker after another was ended ({how}); \
                 see that nothing kills them, and that the machine has memory to spare\n{printed}"
            ),
            Self::Driver(reason) | Self::Setup(reason) => reason,
            Self::Broke(how) => {
                format!("gpulab itself failed ({how}); please report this\n{printed}")
            }
        };
        Err(Error::Setup(reason.trim_end().to_owned()))
    }
}
