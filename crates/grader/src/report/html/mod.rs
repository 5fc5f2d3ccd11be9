//! Self-contained pages, and the pieces that they are made of.
//!
//! A page fetches nothing. Every string goes through `maud`, which escapes it; our own style
//! sheets and script are the only things that are written as they are.

mod bars;
mod grade;
mod heat;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use exercise::Picture;
use gpu_common::{Diagnostic, text};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

pub use bars::{Bar, bars};
pub use grade::{grade_page, ungraded_page};
pub use heat::{Extent, HEAT_LEGEND, heat_map};

use super::{Replay, failures};
use crate::Outcome;

/// A second line of defence: the browser itself refuses to fetch anything, or to run any other script.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// A whole page, in the reader's light or dark colours.
pub fn page(title: &str, body: &Markup) -> String {
    assemble(title, body, "", None)
}

/// The same, with more style and a script.
pub fn scripted_page(
    title: &str,
    body: &Markup,
    style: &'static str,
    script: &'static str,
) -> String {
    assemble(title, body, style, Some(script))
}

fn assemble(title: &str, body: &Markup, style: &str, script: Option<&str>) -> String {
    let allowed = script.map(|it| {
        format!(
            "; script-src 'sha256-{}'",
            STANDARD.encode(Sha256::digest(it))
        )
    });
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content={ (POLICY) (allowed.unwrap_or_default()) };
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) (PreEscaped(style)) }
            }
            body {
                main { h1 { (title) } (body) }
                @if let Some(script) = script { script { (PreEscaped(script)) } }
            }
        }
    };
    text::printable(&page.into_string())
}

/// A table whose first record is its headings. With `has_total`, the last is set apart.
pub fn table(records: &[Vec<String>], has_total: bool) -> Markup {
    html! {
        div.scroll { table.figures.totalled[has_total] {
            @if let [headings, rows @ ..] = records {
                thead { tr { @for heading in headings { th { (heading) } } } }
                tbody { @for row in rows { tr { @for cell in row { td { (cell) } } } } }
            }
        } }
    }
}

/// A problem's warnings and errors, the pictures of its first wrong image, and its notes.
pub fn findings(outcome: &Outcome, replay: &Replay) -> Markup {
    let mut wrong = outcome.failures().filter(|it| !it.verdict.output_is_right);
    let pictured = wrong.find(|it| !it.verdict.embedded.is_empty());
    html! {
        @if let Some(file) = &outcome.not_started {
            p.quiet { "Not started: " code { (file.display()) } }
        }
        @for diagnostic in failures::findings(outcome, replay) { (finding(&diagnostic)) }
        @if let Some(checked) = pictured {
            div.pictures.large {
                @for picture in &checked.verdict.embedded {
                    (figure(picture, &format!("{}: {}", checked.case, picture.name)))
                }
            }
        }
        @for note in &outcome.notes { p.note { "Note: " (note) "." } }
    }
}

/// One warning or error.
pub fn finding(diagnostic: &Diagnostic) -> Markup {
    let text = diagnostic.to_string();
    let (heading, rest) = text.split_once('\n').unwrap_or((&text, ""));
    html! {
        div.finding.error[diagnostic.is_error()] {
            strong { (heading) }
            @if !rest.is_empty() { pre { (rest) } }
        }
    }
}

fn figure(picture: &Picture, caption: &str) -> Markup {
    html! {
        figure {
            img src={ "data:image/png;base64," (picture.png) } alt=(caption);
            figcaption { (caption) }
        }
    }
}
