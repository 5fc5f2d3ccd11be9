//! What a file's name says: which problem it is for, whose it is, and whether to look at it.

use std::path::{Path, PathBuf};

use gpu_common::text;
use unicode_normalization::UnicodeNormalization;

/// Folders that hold nothing of the student's own.
const SKIPPED_FOLDERS: [&str; 3] = ["__MACOSX", "target", "site-packages"];
/// What may stand between an owner's name and a file's.
pub(crate) const SEPARATORS: [char; 4] = ['_', '-', ' ', '.'];
/// Some of these cannot be opened, and are known so that they are not passed over in silence.
const ARCHIVES: [&str; 11] = [
    "zip", "7z", "tar", "tgz", "gz", "rar", "bz2", "tbz2", "xz", "txz", "zst",
];
/// Words with which people mark a file or a folder as not the one to hand in.
const SET_ASIDE: [&str; 14] = [
    "old", "older", "backup", "backups", "bak", "orig", "original", "draft", "previous", "starter",
    "tmp", "temp", "test", "tests",
];

/// The `known` problem that a file is named for, however loosely.
///
/// The longest name wins, so `inclusive_scan.cu` is no `scan.cu` of someone called inclusive.
pub(crate) fn problem_of<'a>(path: &Path, known: &[&'a str]) -> Option<&'a str> {
    let (name, at_the_end) = (file_name(path), problem_at_the_end(path, known));
    let is_named = |problem: &str| {
        at_the_end.is_none_or(|end| problem.ends_with(end)) && position_of(problem, &name).is_some()
    };
    longest(known, is_named).or(at_the_end)
}

/// The same, for `scan.cu` and `alice_scan.cu` alone.
pub(crate) fn problem_at_the_end<'a>(path: &Path, known: &[&'a str]) -> Option<&'a str> {
    longest(known, |problem| prefix_before(path, problem).is_some())
}

/// Whether the file is `problem.cu`, but for case, and `-` against `_`.
pub(crate) fn is_exactly(path: &Path, problem: &str) -> bool {
    text::same_name(&file_name(path), &format!("{problem}.cu"))
}

/// For `alice_scan.cu` or `alice_Scan (1).cu`, gives `alice`.
pub(crate) fn owner_of(name: &str, known: &[&str]) -> Option<String> {
    let path = Path::new(name);
    let problem = problem_of(path, known).filter(|_| has_extension(&as_saved(path), &["cu"]))?;
    let owner = prefix_before(path, problem).or_else(|| {
        let prefix = name[..position_of(problem, name)?].strip_suffix(SEPARATORS)?;
        Some(prefix.trim_end_matches(SEPARATORS).to_owned())
    });
    owner.filter(|owner| !owner.is_empty())
}

/// Where whole words of `name` spell `wanted`, as those of `my_VectorAdd2.cu` spell `vector_add`.
pub(crate) fn position_of(wanted: &str, name: &str) -> Option<usize> {
    let (wanted, words) = (letters(wanted), words(name));
    let spell_it = |words: &[(usize, String)]| {
        let mut rest = Some(wanted.as_str());
        let mut rests = words.iter().map_while(|(_, word)| {
            rest = rest?.strip_prefix(word.as_str());
            rest
        });
        rests.any(str::is_empty)
    };
    let first = (0..words.len()).find(|&first| spell_it(&words[first..]))?;
    Some(words[first].0)
}

/// How many words of a path say that it was set aside, as in `old/` or `saxpy_backup.cu`.
pub(crate) fn staleness(path: &Path) -> usize {
    let words = words(&path.to_string_lossy());
    let is_stale = |(_, word): &&(usize, String)| SET_ASIDE.contains(&word.as_str());
    words.iter().filter(is_stale).count()
}

/// A file's name before programs added to it: `k.h` for `k (1).h`, `k-2.h` and `K.h.txt`.
pub(crate) fn original_name(path: &Path) -> String {
    let name = file_name(&as_saved(path)).to_lowercase();
    let Some((stem, extension)) = name.rsplit_once('.') else {
        return name;
    };
    let before_number = |stem, sign| {
        let (before, number) = str::rsplit_once(stem, sign)?;
        is_number(number).then(|| before.trim_end())
    };
    let stem = before_number(stem, '-').unwrap_or(stem);
    let bracketed = stem.strip_suffix(')').and_then(|it| before_number(it, '('));
    format!("{}.{extension}", bracketed.unwrap_or(stem))
}

/// Less the `.txt` that editors and mail programs add.
pub(crate) fn as_saved(path: &Path) -> PathBuf {
    let without = path.with_extension("");
    match has_extension(path, &["txt"]) && without.extension().is_some() {
        true => without,
        false => path.to_owned(),
    }
}

/// The folder that an archive of this name unpacks into, if it is an archive's name.
pub(crate) fn unpacked(path: &Path) -> Option<PathBuf> {
    let folder = has_extension(path, &ARCHIVES).then(|| path.with_extension(""))?;
    Some(match has_extension(&folder, &["tar"]) {
        true => folder.with_extension(""),
        false => folder,
    })
}

pub(crate) fn is_skipped(path: &Path) -> bool {
    path.iter().any(|part| {
        part.to_string_lossy().starts_with('.') || SKIPPED_FOLDERS.iter().any(|it| part == *it)
    })
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.iter().any(|it| own.eq_ignore_ascii_case(it))
}

pub(crate) fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

pub(crate) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The letters and digits alone, in lower case and without accents.
pub(crate) fn letters(text: &str) -> String {
    let lower = text.nfkd().flat_map(char::to_lowercase);
    lower.filter(|c| c.is_alphanumeric()).collect()
}

/// For `alice_scan.cu` and the problem `scan`, gives `alice`. For `scan.cu` it is empty.
fn prefix_before(path: &Path, problem: &str) -> Option<String> {
    let stem = path.file_stem().filter(|_| has_extension(path, &["cu"]))?;
    let stem = stem.to_string_lossy();
    let (prefix, name) = stem.split_at_checked(stem.len().checked_sub(problem.len())?)?;
    let owner = prefix.trim_end_matches(SEPARATORS);
    (text::same_name(name, problem) && (prefix.is_empty() || owner != prefix))
        .then(|| owner.to_owned())
}

fn longest<'a>(known: &[&'a str], fits: impl Fn(&str) -> bool) -> Option<&'a str> {
    let fitting = known.iter().copied().filter(|problem| fits(problem));
    fitting.max_by_key(|problem| problem.len())
}

/// Each word in lower case, after its offset. A capital or a number starts a new one.
fn words(name: &str) -> Vec<(usize, String)> {
    let mut words: Vec<(usize, String)> = Vec::new();
    let mut previous = ' ';
    for (offset, c) in name.char_indices() {
        let continues = previous.is_alphanumeric()
            && previous.is_numeric() == c.is_numeric()
            && !(previous.is_lowercase() && c.is_uppercase());
        match words.last_mut() {
            _ if !c.is_alphanumeric() => {}
            Some((_, word)) if continues => word.extend(c.to_lowercase()),
            _ => words.push((offset, c.to_lowercase().collect())),
        }
        previous = c;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    const KNOWN: [&str; 5] = ["scan", "inclusive_scan", "vector_add", "map", "render"];

    #[test]
    fn a_part_of_a_word_names_no_problem() {
        for name in ["scanner.cu", "bitmap.cu", "cudaRenderer.cu", "vector.cu"] {
            assert_eq!(problem_of(Path::new(name), &KNOWN), None, "{name}");
        }
    }

    #[test]
    fn every_mangling_keeps_its_problem_and_its_owner() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut pick = |from: &[&'static str]| from[random.usize(..from.len())];
            let problem = pick(&KNOWN);
            let spelt = match pick(&["plain", "upper", "camel"]) {
                "plain" => problem.replace('_', pick(&["_", "-", " ", ""])),
                "upper" => problem.to_uppercase(),
                _ => problem.replace("_s", "S").replace("_a", "A"),
            };
            let owner = pick(&["ann", "Zoë O'Neil", "李雷", "s123", "de_la_cruz"]);
            let file = [
                &spelt,
                pick(&["", " (1)", "(2)", "-1", "_final", " - Copy", "2", "_v3"]),
                pick(&[".cu", ".CU", ".cu.txt", ".cu.cu"]),
            ]
            .concat();
            let owned = [owner, pick(&["_", "-", " - ", "."]), &file].concat();
            for name in [&file, &owned] {
                assert_eq!(problem_of(Path::new(name), &KNOWN), Some(problem), "{name}");
            }
            assert_eq!(owner_of(&owned, &KNOWN).as_deref(), Some(owner), "{owned}");
            assert_eq!(owner_of(&file, &KNOWN), None, "{file}");
        }
    }

    #[test]
    fn a_copy_has_its_original_name() {
        for name in ["k.h", "K (1).h", "k(12).h", "k-2.h", "k (1)-1.h", "k.h.txt"] {
            assert_eq!(original_name(Path::new(name)), "k.h");
        }
        assert_eq!(original_name(Path::new("k-a.h")), "k-a.h");
    }
}
