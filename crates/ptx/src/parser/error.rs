//! The few faults that stop the parser.

use super::lexer::Lexer;

/// Why some text is not a PTX module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} of the PTX: {message}")]
pub struct Error {
    line: u32,
    message: &'static str,
}

impl Error {
    pub(super) fn at(lexer: &Lexer, message: &'static str) -> Self {
        Self {
            line: lexer.line(),
            message,
        }
    }

    pub(super) fn cut_short(lexer: &Lexer) -> Self {
        Self::at(
            lexer,
            "the text stops in the middle of a statement; was it cut short?",
        )
    }
}
