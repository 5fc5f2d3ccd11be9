//! Reads the list of who is in the class: a system's export, or any CSV with names or ids.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use unicode_normalization::UnicodeNormalization;

use crate::download::System;
use crate::names::{is_number, letters};
use crate::sheet::{Row, Sheet};

const NAMES: [&str; 4] = ["student", "studentname", "fullname", "name"];
const FIRST_NAMES: [&str; 2] = ["firstname", "givenname"];
const LAST_NAMES: [&str; 3] = ["lastname", "surname", "familyname"];
/// In an export from Canvas or Moodle, these hold that system's own ids.
const IDS: [&str; 4] = ["identifier", "id", "userid", "canvasid"];
const NUMBERS: [&str; 5] = ["sisuserid", "idnumber", "studentid", "studentnumber", "sid"];
const LOGINS: [&str; 4] = ["sisloginid", "username", "login", "githubusername"];
const EMAILS: [&str; 2] = ["emailaddress", "email"];
const GROUPS: [&str; 2] = ["group", "groupname"];
/// Rows of Canvas's export that are no students.
const POINTS_POSSIBLE: &str = "Points Possible";
const TEST_STUDENT: &str = "Student, Test";
const MAX_WORDS: usize = 12;

/// Who is in the class.
pub(crate) struct Roster {
    pub(crate) people: Vec<Person>,
    /// Whose export it is, if Canvas's or Moodle's.
    pub(crate) system: Option<System>,
    /// Each heading, with the points that the export says its column is out of.
    pub(crate) columns: Vec<(String, Option<f64>)>,
}

/// One row of a roster. What it does not say is empty.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Person {
    pub(crate) name: String,
    pub(crate) id: String,
    /// The school's number for them.
    pub(crate) number: String,
    pub(crate) login: String,
    pub(crate) email: String,
    pub(crate) group: String,
    /// When Moodle last had a grade for them.
    pub(crate) last_graded: String,
}

impl Roster {
    pub(crate) fn read(file: &Path) -> Result<Self> {
        let known = [
            &NAMES[..],
            &FIRST_NAMES,
            &LAST_NAMES,
            &IDS,
            &NUMBERS,
            &LOGINS,
            &EMAILS,
        ];
        let sheet = Sheet::read(file, &known.concat(), "`name`, `id` or `email`")?;
        let has = |headings: &[&str]| sheet.columns(headings).len() == headings.len();
        let system = if has(&["identifier", "lastmodifiedgrade"]) {
            Some(System::Moodle)
        } else {
            has(&["id", "section"])
                .then_some(System::Canvas)
                .filter(|_| has(&["student"]) || has(&["sisloginid"]))
        };

        let (mut people, mut seen) = (Vec::new(), BTreeSet::new());
        for row in &sheet.rows {
            let person = Person::of(row, &sheet, system)?;
            if person.is_somebody(system) && seen.insert(person.clone()) {
                people.push(person);
            }
        }
        ensure!(!people.is_empty(), "{} lists nobody", file.display());
        Ok(Self {
            people,
            system,
            columns: columns(&sheet, system),
        })
    }
}

impl Person {
    /// The id to show beside their name.
    pub(crate) fn best_id(&self) -> &str {
        let ids = [&self.id, &self.number, &self.login, &self.email];
        ids.into_iter()
            .find(|id| !id.is_empty())
            .map_or("", |id| id)
    }

    /// Their name, or else their id.
    pub(crate) fn label(&self) -> &str {
        Some(&*self.name)
            .filter(|name| !name.is_empty())
            .unwrap_or(self.best_id())
    }

    /// An export gives every student an id, and any roster may end in a total.
    fn is_somebody(&self, system: Option<System>) -> bool {
        match self.best_id() {
            "" => system.is_none() && !matches!(&*letters(&self.name), "" | "total"),
            _ => self.name != TEST_STUDENT,
        }
    }

    fn of(row: &Row, sheet: &Sheet, system: Option<System>) -> Result<Self> {
        let cell = |headings: &[&str]| {
            let cell = row.cell(&sheet.columns(headings)).unwrap_or_default();
            ensure!(
                !cell.contains('\n'),
                "{}: a cell runs over several lines; close its quotes",
                row.place
            );
            ensure!(
                !is_rounded(cell),
                "{}: a spreadsheet has rounded an id to {cell}; export the roster again",
                row.place
            );
            let whole = cell.strip_suffix(".0").filter(|it| is_number(it));
            Ok(whole.unwrap_or(cell).nfc().collect::<String>())
        };
        let (mut name, mut id) = (cell(&NAMES)?, cell(&IDS)?);
        let halves = [cell(&FIRST_NAMES)?, cell(&LAST_NAMES)?];
        if name.is_empty() || (halves[0].is_empty() != halves[1].is_empty()) {
            let parts = [&halves[0], &name, &halves[1]].map(String::as_str);
            name = parts
                .join(" ")
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
        }
        if system == Some(System::Moodle) {
            id.retain(|c| c.is_ascii_digit());
        }
        Ok(Self {
            name,
            id,
            number: cell(&NUMBERS)?,
            login: cell(&LOGINS)?,
            email: cell(&EMAILS)?,
            group: cell(&GROUPS)?,
            last_graded: cell(&["lastmodifiedgrade"])?,
        })
    }
}

/// An id in the one form that it is compared in, since spreadsheets drop the zeros before a number.
pub(crate) fn id_key(id: &str) -> String {
    let whole = id.strip_suffix(".0").unwrap_or(id);
    match is_number(whole) {
        true => format!("0{}", whole.trim_start_matches('0')),
        false => id.to_lowercase(),
    }
}

/// The forms that a name is compared in: `leeann` and `annlee`, for `Lee, Ann` or for `Ann Lee`.
/// A family name may be several words, so each word in turn comes first.
pub(crate) fn name_keys(name: &str) -> BTreeSet<String> {
    let cuts = name.match_indices([' ', ',']).map(|(at, _)| at);
    let turned = |at| letters(&name[at..]) + &letters(&name[..at]);
    let keys = [0].into_iter().chain(cuts).take(MAX_WORDS).map(turned);
    keys.filter(|key| !key.is_empty()).collect()
}

/// Whether it is like `1.23457E+11`.
fn is_rounded(cell: &str) -> bool {
    cell.to_uppercase().contains("E+") && cell.replace(',', ".").parse::<f64>().is_ok()
}

fn columns(sheet: &Sheet, system: Option<System>) -> Vec<(String, Option<f64>)> {
    let points = |row: Option<&Row>, columns: &[usize]| row?.cell(columns)?.parse().ok();
    let possible = (sheet.rows.iter()).find(|row| row.cell(&[0]) == Some(POINTS_POSSIBLE));
    let column = |(at, heading): (usize, &String)| {
        let out_of = match system {
            Some(System::Moodle) => points(sheet.rows.first(), &sheet.columns(&["maximumgrade"])),
            _ => points(possible, &[at]),
        };
        (heading.clone(), out_of)
    };
    sheet.headings.iter().enumerate().map(column).collect()
}
