//! Whether a solution may go through nvcc and run natively, and on what terms.

use std::time::Duration;

use gpu_common::native::Toolkit;
use gpu_common::{Error, Result, Source};

/// What the first case gets on top of its limit, since nvcc takes half a minute over Thrust.
pub(crate) const BUILD_TIME: Duration = Duration::from_secs(15 * 60);

/// What becomes of a solution that needs nvcc.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NativeCode {
    /// It is the user's own, and runs as any program of theirs would.
    Trusted,
    /// It is built and run with no network, and no files but its own.
    Confined,
    /// It gets no mark.
    Refused,
}

impl NativeCode {
    /// Makes `source` ready for nvcc. An error is one of set-up, and so never costs marks.
    pub(crate) fn admit(self, source: Source) -> Result<Source> {
        let file = source
            .files()
            .next()
            .map(|(path, _)| path.display().to_string());
        let needs = format!("{} needs nvcc and native code", file.unwrap_or_default());
        if self == Self::Refused {
            return Err(Error::Setup(format!(
                "{needs}, which this course does not allow; \
                 `native_host = true` in course.toml has it graded, confined"
            )));
        }
        // A fetch is done here, where its progress shows and no case's time limit runs.
        Toolkit::get().map_err(|error| Error::Setup(format!("{needs}, but {error}")))?;
        Ok(match self {
            Self::Confined => source.through_nvcc().confined(),
            _ => source.through_nvcc(),
        })
    }
}
