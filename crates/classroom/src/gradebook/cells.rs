//! Writes CSV in which what users typed stays text.

use anyhow::Result;
use grader::report::points;

/// Tells Excel that the file is UTF-8.
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// A spreadsheet keeps this many digits of a number.
const EXACT_DIGITS: usize = 15;

pub(super) fn csv(rows: impl IntoIterator<Item = Vec<String>>) -> Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(BYTE_ORDER_MARK.to_vec());
    rows.into_iter().try_for_each(|row| csv.write_record(row))?;
    Ok(csv.into_inner()?)
}

/// Points, or an empty cell.
pub(super) fn number(value: Option<f64>) -> String {
    value.map(|_| points(value)).unwrap_or_default()
}

/// Puts an apostrophe before whatever a spreadsheet would run as a formula, or would change by
/// reading it as a number or a date.
pub(super) fn as_text(text: &str) -> String {
    let is_plain_number =
        text.len() <= EXACT_DIGITS && text.parse::<u64>().is_ok_and(|n| n.to_string() == text);
    match text.starts_with(|c: char| c.is_ascii_digit()) && !is_plain_number {
        true => format!("'{}", defused(text)),
        false => defused(text),
    }
}

/// The same for formulas alone, since a program that imports an id needs its digits as they are.
pub(super) fn defused(text: &str) -> String {
    // Where the list separator is a semicolon, one would start a new cell.
    let text = text.replace(char::is_control, " ").replace(';', ",");
    match text.trim_start().starts_with(['=', '+', '-', '@']) {
        true => format!("'{text}"),
        false => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        for name in [
            "=1+1",
            " @SUM(A1)",
            "-2",
            "007",
            "1-2",
            "12e3",
            "1234567890123456",
        ] {
            assert_eq!(as_text(name), format!("'{name}"));
        }
        for name in ["Zoë O'Neil", "20261234", ""] {
            assert_eq!(as_text(name), name);
        }
        assert_eq!(as_text("broken\nzip"), "broken zip");
    }
}
