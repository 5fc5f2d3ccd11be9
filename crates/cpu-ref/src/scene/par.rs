//! Reads a `.par` file: a count, then one circle a line as `x y z vx vy vz radius`.
//!
//! Blank lines are skipped, and so is whatever follows a `#` or `//`.

use super::build::WHITE;
use super::{Circle, Scene, Shading};

impl Scene {
    /// The still, snow-shaded scene that the text of a `.par` file describes.
    pub fn from_par(text: &str) -> Result<Self, ParError> {
        let mut lines = content_lines(text);
        let (count_line, count) = lines.next().unwrap_or((1, ""));
        let at = |line: usize| move |fault: Fault| ParError { line, fault };
        let count = parse_count(count).map_err(at(count_line))?;
        let mut scene = Self::still(Shading::Snow, []);
        for (line, circle) in lines {
            if scene.len() == count {
                return Err(at(line)(Fault::ExtraCircle { count, count_line }));
            }
            scene.push(parse_circle(circle).map_err(at(line))?);
        }
        match scene.len() {
            found if found < count => Err(at(count_line)(Fault::MissingCircles { count, found })),
            _ => Ok(scene),
        }
    }
}

/// The most circles that a `.par` file may hold.
const MAX_PAR_CIRCLES: usize = 10_000_000;

/// Beyond this, neighbouring `f32`s are too far apart to place a circle's edge on a pixel.
const MAX_MAGNITUDE: f32 = 1000.0;

const FIELDS: [&str; 7] = ["x", "y", "z", "vx", "vy", "vz", "radius"];

/// What is wrong with a `.par` file, and on which line.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {fault}")]
pub struct ParError {
    line: usize,
    fault: Fault,
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("the file is empty; it must start with the number of circles")]
    Empty,
    #[error("expected the number of circles alone on its line, found `{0}`")]
    BadCount(String),
    #[error("{0} circles are more than the limit of {MAX_PAR_CIRCLES}")]
    TooMany(u64),
    #[error("the count is {count}, but the file holds {found}; correct the count")]
    MissingCircles { count: usize, found: usize },
    #[error("one circle more than the {count} that line {count_line} announces; correct the count")]
    ExtraCircle { count: usize, count_line: usize },
    #[error("expected 7 numbers split by white space (x y z vx vy vz radius), found {0}")]
    FieldCount(usize),
    #[error(
        "{field} is `{text}`; write a number from -{MAX_MAGNITUDE} to {MAX_MAGNITUDE}, such as 0.25"
    )]
    BadNumber { field: &'static str, text: String },
    #[error("the radius is {0}; it must be greater than 0")]
    BadRadius(f32),
}

/// The lines that hold more than white space and comments, with their numbers. LF, CRLF or CR ends a line.
fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text
        .trim_start_matches('\u{feff}')
        .lines()
        .flat_map(|line| line.trim_end().split('\r'));
    let contents = lines.map(|line| before("//", before("#", line)).trim());
    (1..)
        .zip(contents)
        .filter(|(_, content)| !content.is_empty())
}

fn before<'a>(marker: &str, line: &'a str) -> &'a str {
    line.split_once(marker).map_or(line, |(start, _)| start)
}

fn parse_count(text: &str) -> Result<usize, Fault> {
    match text.parse::<u64>() {
        Ok(count) if count <= MAX_PAR_CIRCLES as u64 => Ok(count as usize),
        Ok(count) => Err(Fault::TooMany(count)),
        Err(_) if text.is_empty() => Err(Fault::Empty),
        Err(_) => Err(Fault::BadCount(excerpt(text))),
    }
}

fn parse_circle(line: &str) -> Result<Circle, Fault> {
    let found = line.split_whitespace().count();
    if found != FIELDS.len() {
        return Err(Fault::FieldCount(found));
    }
    let mut values = [0.0; FIELDS.len()];
    for ((value, field), text) in values.iter_mut().zip(FIELDS).zip(line.split_whitespace()) {
        let number = text
            .parse()
            .ok()
            .filter(|number: &f32| number.abs() <= MAX_MAGNITUDE);
        *value = number.ok_or_else(|| Fault::BadNumber {
            field,
            text: excerpt(text),
        })?;
    }
    let [x, y, z, vx, vy, vz, radius] = values;
    if radius <= 0.0 {
        return Err(Fault::BadRadius(radius));
    }
    Ok(Circle {
        position: [x, y, z],
        radius,
        color: WHITE,
        velocity: [vx, vy, vz],
    })
}

/// The start of `text`, safe to print on a terminal.
fn excerpt(text: &str) -> String {
    text.chars().take(40).flat_map(char::escape_debug).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_and_comments_change_nothing() {
        let clean = Scene::from_par("2\n.1 .2 .3 4 5 6 .7\n1 1 0 0 0 0 1e-2\n").unwrap();
        assert_eq!(
            clean.circle(0),
            Circle {
                velocity: [4.0, 5.0, 6.0],
                ..Circle::new([0.1, 0.2, 0.3], 0.7, WHITE)
            }
        );
        for text in [
            "\u{feff}2\r\n.1\t.2 .3 4 5 6 .7\r\n\r\n 1 1 0 0 0 0 0.01",
            "# 雪\r2 // flakes\r.1 .2 .3 4 5 6 .7 # big\r+1 1 0 0 0 0 1E-2\r\r",
        ] {
            assert_eq!(Scene::from_par(text).unwrap(), clean);
        }
    }

    #[test]
    fn each_fault_names_its_line() {
        for (text, message) in [
            ("", "line 1: the file is empty"),
            ("\n0 0 0 0 0 0 1", "line 2: expected the number of circles"),
            (
                "10000001",
                "line 1: 10000001 circles are more than the limit of 10000000",
            ),
            (
                "2\n0 0 0 0 0 0 1",
                "line 1: the count is 2, but the file holds 1",
            ),
            (
                "0\n\n0 0 0 0 0 0 1",
                "line 3: one circle more than the 0 that line 1",
            ),
            ("1\r\n\r\n0 0 0 1", "line 3: expected 7 numbers"),
            ("1\n0 0,5 0 0 0 0 1", "line 2: y is `0,5`"),
            ("1\nNaN 0 0 0 0 0 1", "line 2: x is `NaN`"),
            ("1\n0 0 0 0 0 0 1e9", "line 2: radius is `1e9`"),
            ("1\n0 0 0 0 0 0 0", "line 2: the radius is 0"),
        ] {
            let error = Scene::from_par(text).unwrap_err().to_string();
            assert!(error.starts_with(message), "{text:?} gave {error}");
        }
    }
}
