//! The few faults that stop the parser.

use super::lexer::{Lexer, Token};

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

    pub(super) fn unless_ptx(lexer: &Lexer) -> Result<(), Self> {
        if lexer.peek() == Token::Dotted("version") {
            return Ok(());
        }
        Err(Self::at(
            lexer,
            "this is not PTX, which starts with `.version`",
        ))
    }

    pub(super) fn cut_short(lexer: &Lexer) -> Self {
        Self::at(
            lexer,
            "the text stops in the middle of a statement; was it cut short?",
        )
    }
}
