//! Reads a CSV file as spreadsheets save it, and finds its columns by their headings.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use gpu_common::text;

use crate::names::letters;

const MAX_BYTES: u64 = 64 << 20;
/// How many rows of titles may stand above the headings.
const MAX_TITLE_ROWS: usize = 20;

/// A table with headings.
pub(crate) struct Sheet {
    /// As they were typed.
    pub(crate) headings: Vec<String>,
    /// Those below the headings that are not empty.
    pub(crate) rows: Vec<Row>,
}

/// One row, with a cell for each heading.
pub(crate) struct Row {
    /// The file and the line, for messages.
    pub(crate) place: String,
    cells: Vec<String>,
}

impl Sheet {
    /// The headings are the row with most of `known`, which are in lower case and have no spaces.
    /// `wanted` names them for a file that has none.
    pub(crate) fn read(file: &Path, known: &[&str], wanted: &str) -> Result<Self> {
        let name = file.display();
        let text = text::read(file, MAX_BYTES).with_context(|| format!("cannot read {name}"))?;
        ensure!(
            !text.contains('\u{fffd}'),
            "{name} is not UTF-8 text; save it as \"CSV UTF-8\""
        );
        let is_known = |cell: &&String| known.contains(&letters(cell).as_str());
        let tops = [b',', b';', b'\t', b'|'].into_iter().flat_map(|separator| {
            let top = rows(&text, separator).take(MAX_TITLE_ROWS).enumerate();
            top.map(move |(at, (_, cells))| (cells.iter().filter(is_known).count(), separator, at))
        });
        let Some((1.., separator, at)) = tops.min_by_key(|it| std::cmp::Reverse(it.0)) else {
            bail!("{name} has no row of headings; it needs {wanted}");
        };

        let mut rows = rows(&text, separator).skip(at);
        let (line, headings) = rows.next().unwrap_or_default();
        for (at, heading) in headings.iter().enumerate().filter(|(_, it)| is_known(it)) {
            ensure!(
                !(headings[..at].iter()).any(|it| letters(it) == letters(heading)),
                "{name}:{line}: there are two columns `{heading}`; keep one"
            );
        }
        let rows = rows.filter(|(_, cells)| *cells != headings);
        let rows = rows.map(|(line, cells)| {
            ensure!(
                cells.len() <= headings.len(),
                "{name}:{line}: there are more cells than headings; put a cell that has a `{}` in quotes",
                char::from(separator)
            );
            let place = format!("{name}:{line}");
            Ok(Row { place, cells })
        });
        let rows = rows.collect::<Result<_>>()?;
        Ok(Self { headings, rows })
    }

    /// The columns that there are of these, in this order.
    pub(crate) fn columns(&self, names: &[&str]) -> Vec<usize> {
        let position = |name: &&str| self.headings.iter().position(|it| letters(it) == *name);
        names.iter().filter_map(position).collect()
    }
}

impl Row {
    /// Its cells in these columns that are not empty.
    pub(crate) fn cells(&self, columns: &[usize]) -> impl Iterator<Item = &str> {
        let cells = columns.iter().filter_map(|&at| self.cells.get(at));
        cells.map(String::as_str).filter(|cell| !cell.is_empty())
    }

    /// The first of those.
    pub(crate) fn cell(&self, columns: &[usize]) -> Option<&str> {
        self.cells(columns).next()
    }
}

/// Each row's line and cells, less the empty cells at its end, and the rows with no others.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = (u64, Vec<String>)> {
    let mut reader = csv::ReaderBuilder::new();
    reader
        .has_headers(false)
        .flexible(true)
        .delimiter(separator);
    // With text that is UTF-8 and rows of any length, the reader has no errors to give.
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    let rows = records.map(|record| {
        let mut cells: Vec<String> = record.iter().map(typed).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        // A record's position is before any empty lines above it.
        let line = record.position().map_or(0, |start| {
            let above = text.bytes().skip(start.byte() as usize);
            start.line() + above.take_while(|&byte| byte == b'\n').count() as u64
        });
        (line, cells)
    });
    rows.filter(|(_, cells)| !cells.is_empty())
}

/// Less the white space around it, and the marks that keep a spreadsheet from changing it.
fn typed(cell: &str) -> String {
    let cell = cell.trim();
    let formula = cell.strip_prefix("=\"").and_then(|it| it.strip_suffix('"'));
    let bare = formula.or_else(|| cell.strip_prefix('\''));
    bare.unwrap_or(cell).replace('\u{a0}', " ")
}
