//! Reads a whole manifest, and writes the copy that students get.

use exercise::Budgets;
use gpu_common::Error;

use crate::arguments::Arguments;
use crate::cases::Cases;
use crate::document::{self, Found, Item};

const FORMAT: u64 = 1;
const KEYS: [&str; 16] = [
    "format",
    "function",
    "points",
    "cases",
    "usual_cases",
    "scored",
    "hidden",
    "miniature",
    "largest",
    "traffic",
    "operations",
    "tensor_operations",
    "budget",
    "full_size_budget",
    "arguments",
    "fault",
];
/// What a student's copy lacks. A planted fault quotes the answer.
const WITHHELD: [&str; 2] = ["hidden", "fault"];
const USUAL_POINTS: f64 = 2.0;
const MAX_BUDGET: u64 = 1_000_000_000_000;

pub(crate) struct Manifest {
    pub(crate) cases: Cases,
    pub(crate) points: f64,
    pub(crate) budgets: Budgets,
}

impl Manifest {
    pub(crate) fn read(text: &str) -> Found<Self> {
        let value = &document::parse(text)?;
        let top = Item { key: "", value };
        // A later format has keys that this release would only call unknown.
        if let Some(value) = value.get_ref().get("format") {
            let format = Item {
                key: "format",
                value,
            };
            if format.count(u64::MAX)? != FORMAT {
                return Err(format.mistake(format!("this gpulab reads format {FORMAT}; update it")));
            }
        }
        let top = top.table(&KEYS)?;
        let budget = |key, least| top.optional(key, |it| it.within(least, MAX_BUDGET));
        Ok(Self {
            points: top.optional("points", points)?.unwrap_or(USUAL_POINTS),
            budgets: Budgets {
                small: budget("budget", 1)?.unwrap_or(Budgets::USUAL.small),
                full_size: budget("full_size_budget", 0)?.unwrap_or(Budgets::USUAL.full_size),
            },
            cases: Cases::read(top, Arguments::read(top, &KEYS)?)?,
        })
    }
}

/// A manifest as students get it. It is written afresh, since a comment may give a case away.
pub fn for_students(manifest: &str) -> Result<String, Error> {
    let table = manifest.parse::<toml::Table>();
    let mut table = table.map_err(|error| Error::Setup(error.to_string()))?;
    table.retain(|key, _| !WITHHELD.contains(&key));
    Ok(table.to_string())
}

fn points(item: Item<'_>) -> Found<f64> {
    let points = Some(item.number()?.float()).filter(|it| (0.001..=1e6).contains(it));
    points.ok_or_else(|| item.must_be("from 0.001 to 1000000"))
}
