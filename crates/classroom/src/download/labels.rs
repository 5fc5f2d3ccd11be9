//! Reads the labels that Canvas, Moodle and Blackboard put before the names of students' files.

use crate::names::is_number;

/// `NAME[_LATE]_USERID_FILEID_FILE`, or `NAME[_LATE]_USERID_text.html`.
#[derive(Debug, PartialEq)]
pub(super) struct Canvas<'a> {
    /// In lower case, family name first, with no spaces. It is `anon` under anonymous grading.
    pub(super) name: &'a str,
    pub(super) id: &'a str,
    pub(super) is_late: bool,
    /// Its number, which rises with each upload, and its name. Text or a link has neither.
    pub(super) file: Option<(u64, &'a str)>,
}

impl<'a> Canvas<'a> {
    pub(super) fn parse(entry: &'a str) -> Option<Self> {
        entry.match_indices('_').find_map(|(at, _)| {
            let (name, (id, rest)) = (&entry[..at], entry[at + 1..].split_once('_')?);
            let is_anonymous = matches!(name, "anon" | "LATE_anon");
            if !is_number(id) && !is_anonymous {
                return None;
            }
            let file = match rest.split_once('_') {
                Some((number, file)) if is_number(number) && !file.is_empty() => {
                    Some((number.parse().ok()?, file))
                }
                None if matches!(rest, "text.html" | "link.html") => None,
                _ => return None,
            };
            let on_time = (name.strip_suffix("_LATE"))
                .or_else(|| name.strip_suffix("_late"))
                .or_else(|| name.strip_prefix("LATE_"));
            Some(Self {
                name: on_time.unwrap_or(name),
                id,
                is_late: on_time.is_some(),
                file,
            })
        })
    }
}

/// `NAME_ID_assignsubmission_PLUGIN[_[FILE]]`.
#[derive(Debug, PartialEq)]
pub(super) struct Moodle<'a> {
    pub(super) name: &'a str,
    /// The participant's number in this assignment, or a group's. The default group has none.
    pub(super) id: Option<&'a str>,
    /// `file`, or another way to hand in, such as `onlinetext`.
    pub(super) plugin: &'a str,
    /// Empty for a folder.
    pub(super) file: &'a str,
}

impl<'a> Moodle<'a> {
    pub(super) fn parse(entry: &'a str) -> Option<Self> {
        let (owner, rest) = entry.split_once("_assignsubmission_")?;
        let (plugin, file) = rest.split_once('_').unwrap_or((rest, ""));
        let numbered = owner.rsplit_once('_').filter(|(_, id)| is_number(id));
        Some(Self {
            name: numbered.map_or(owner, |(name, _)| name),
            id: numbered.map(|(_, id)| id),
            plugin,
            file,
        })
    }
}

/// `TITLE_USER_attempt_TIME_FILE`, or `TITLE_USER_attempt_TIME.txt`. The word `attempt` is in the
/// instructor's language.
#[derive(Debug, PartialEq)]
pub(super) struct Blackboard<'a> {
    /// Either half may have underscores, so one name does not say where they part.
    pub(super) title_and_user: &'a str,
    /// Such as `2026-10-01-10-00-00`, which sorts as text.
    pub(super) time: &'a str,
    /// None for the receipt that comes with each attempt.
    pub(super) file: Option<&'a str>,
}

impl<'a> Blackboard<'a> {
    pub(super) fn parse(entry: &'a str) -> Option<Self> {
        const TIME: &str = "0000-00-00-00-00-00";
        entry.match_indices('_').find_map(|(at, _)| {
            let (time, rest) = entry[at + 1..].split_at_checked(TIME.len())?;
            let (title_and_user, word) = entry[..at].rsplit_once('_')?;
            let fits = time.replace(|c: char| c.is_ascii_digit(), "0") == TIME
                && title_and_user.contains('_')
                && !word.contains(|c: char| c.is_ascii_digit());
            let file = rest.strip_prefix('_').filter(|file| !file.is_empty());
            (fits && (file.is_some() || rest == ".txt")).then_some(Self {
                title_and_user,
                time,
                file,
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Text of 1 to 12 pieces, which are the ones that could mislead a parser.
    fn text(random: &mut Rng, pieces: &[&str]) -> String {
        let len = random.usize(1..=12);
        let piece = |_| pieces[random.usize(..pieces.len())];
        (0..len).map(piece).collect()
    }

    const IN_FILES: [&str; 11] = [
        "_",
        "7",
        "_1_2_",
        "saxpy",
        ".cu",
        " ",
        "é",
        "_LATE",
        "text.html",
        "_assignsubmission_file_",
        "_attempt_2020-01-01-00-00-00",
    ];

    #[test]
    fn every_label_is_read_back_whatever_the_file_is_called() {
        let mut random = Rng::with_seed(2);
        for _ in 0..3000 {
            let file = &text(&mut random, &IN_FILES);
            let (id, number) = (&random.u32(..).to_string(), random.u64(..));

            let name = &text(&mut random, &["lee", "é", "李", "x2", "_de"]);
            let is_late = random.bool();
            let late = if is_late { "_LATE" } else { "" };
            let expected = Canvas {
                name,
                id,
                is_late,
                file: Some((number, file)),
            };
            let entry = format!("{name}{late}_{id}_{number}_{file}");
            assert_eq!(Canvas::parse(&entry), Some(expected));

            let name = &text(&mut random, &["Ann", " ", "O'Neil", "-", "李", "3"]);
            let expected = Moodle {
                name,
                id: Some(id),
                plugin: "file",
                file,
            };
            let entry = format!("{name}_{id}_assignsubmission_file_{file}");
            assert_eq!(Moodle::parse(&entry), Some(expected));

            let title = text(&mut random, &["HW", " ", "3", "_", "attempt", "2026-10"]);
            let title_and_user = &format!("{title}_{}", text(&mut random, &["a", "_", "1", "."]));
            let time = &format!("2026-10-{:02}-23-59-00", random.u8(1..=31));
            let expected = Blackboard {
                title_and_user,
                time,
                file: Some(file),
            };
            let entry = format!("{title_and_user}_attempt_{time}_{file}");
            assert_eq!(Blackboard::parse(&entry), Some(expected));
        }
    }

    #[test]
    fn canvas_has_anonymous_and_typed_submissions() {
        let label = Canvas::parse("LATE_anon_x9Kq2_55_saxpy.cu").unwrap();
        assert_eq!(
            (label.name, label.id, label.is_late),
            ("anon", "x9Kq2", true)
        );
        assert_eq!(Canvas::parse("leeann_7_link.html").unwrap().file, None);
    }

    #[test]
    fn a_plain_name_has_no_label() {
        for entry in [
            "ann_saxpy.cu",
            "ann_1_saxpy.cu",
            "s_1_2",
            "ann_2026-10-01-10-00-00_a.cu",
        ] {
            assert!(Canvas::parse(entry).is_none() && Blackboard::parse(entry).is_none());
        }
    }
}
