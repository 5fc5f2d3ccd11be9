//! Lays out the simulator's answer to `--trace` and `--why`, for the terminal and as a page.

mod lanes;
mod map;
mod page;
mod path;
mod why;
mod words;

use gpu_common::text;
use gpu_common::trace::Answer;

pub use page::page;

/// The whole answer, as text.
pub fn describe(answer: &Answer) -> String {
    if answer.launches.is_empty() {
        return "No kernel was launched, so there is nothing to look inside.".to_owned();
    }
    let (trace, why) = (
        answer.trace.as_ref().map(path::describe),
        answer.why.as_ref().map(why::describe),
    );
    let parts: Vec<_> = [trace, why, words::launches(answer)]
        .into_iter()
        .flatten()
        .collect();
    text::printable(&parts.join("\n\n"))
}
