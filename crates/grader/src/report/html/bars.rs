//! Times as bars on one scale.

use maud::{Markup, html};

use crate::report::with_tilde;

/// One time.
pub struct Bar<'a> {
    /// Whose it is.
    pub label: &'a str,
    /// The time in milliseconds.
    pub ms: f64,
    /// Whether it is the reader's own, which stands out.
    pub is_own: bool,
}

/// Bars that start at zero, with the longest at full width. Estimates are hatched.
pub fn bars(caption: &str, bars: &[Bar<'_>], is_estimated: bool) -> Markup {
    let longest = bars
        .iter()
        .map(|bar| bar.ms)
        .fold(f64::MIN_POSITIVE, f64::max);
    html! {
        figure.bars.estimated[is_estimated] {
            figcaption { (caption) @if is_estimated { span.quiet { " (estimated)" } } }
            @for bar in bars {
                span { (bar.label) }
                span { span.bar.own[bar.is_own] style=(format!("width:{:.1}%", 100.0 * bar.ms / longest)) {} }
                span.time { (with_tilde(is_estimated, format!("{:.4} ms", bar.ms))) }
            }
        }
    }
}
