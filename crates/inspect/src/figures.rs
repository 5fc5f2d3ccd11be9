//! Figures, as a sentence or a table gives them.

use gpu_common::model::Term;
use gpu_common::occupancy::Occupancy;
use gpu_common::text;

pub(crate) fn ratio(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

pub(crate) fn count(number: f64) -> String {
    text::count(number.round() as u64)
}

/// A count to two significant figures.
pub(crate) fn roughly(number: f64) -> String {
    let unit = 10_f64.powf((number.log10().floor() - 1.0).max(0.0));
    count((number / unit).round() * unit)
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// The largest term of a kernel's time, and what that means.
pub(crate) fn bound(term: Term) -> String {
    format!(
        "bound by {term}: most of its time goes on {}",
        term.meaning()
    )
}

/// What an SM runs out of first.
pub(crate) fn limits(occupancy: &Occupancy) -> String {
    let limits: Vec<String> = occupancy.limits().map(|it| it.to_string()).collect();
    limits.join(" and ")
}

/// A kernel's name. One of Thrust's or CUB's runs to hundreds of characters, and is cut to its own word.
pub(crate) fn kernel_name(name: &str) -> &str {
    if !name.starts_with("cub::") && !name.starts_with("thrust::") {
        return name;
    }
    let path = name.split_once('<').map_or(name, |(path, _)| path);
    path.rsplit_once("::").map_or(path, |(_, last)| last)
}
