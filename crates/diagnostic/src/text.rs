//! Reads text as people save it, and matches names as people type them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Reads a text file of at most `limit` bytes. See [`decode`] for the encodings understood.
pub fn read(path: &Path, limit: u64) -> io::Result<String> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        let limit = size(limit);
        return Err(io::Error::other(format!(
            "it is larger than the limit of {limit}"
        )));
    }
    Ok(decode(&bytes))
}

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark, and ends every line with `\n`.
///
/// Bytes of a legacy encoding become U+FFFD. In code and data they can only stand in comments and
/// strings, where that does no harm.
pub fn decode(bytes: &[u8]) -> String {
    let (text, _, is_legacy) = guess_unmarked(bytes).decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if !is_legacy {
        return text;
    }
    let lines: Vec<&str> = text.split('\n').map(drop_false_backslash).collect();
    lines.join("\n")
}

/// Shift JIS, GBK and Big5 have characters that end in the byte of a backslash, which would
/// continue a comment on to the next line.
fn drop_false_backslash(line: &str) -> &str {
    let stripped = line.trim_end().strip_suffix('\\');
    stripped
        .filter(|rest| rest.ends_with(|c: char| !c.is_ascii()))
        .unwrap_or(line)
}

/// In UTF-16, every other byte of mostly-ASCII text is zero.
fn guess_unmarked(bytes: &[u8]) -> &'static Encoding {
    let zeros = |first| {
        bytes
            .iter()
            .skip(first)
            .step_by(2)
            .filter(|&&byte| byte == 0)
            .count()
    };
    if zeros(1) > bytes.len() / 4 {
        UTF_16LE
    } else if zeros(0) > bytes.len() / 4 {
        UTF_16BE
    } else {
        UTF_8
    }
}

/// Whether two names are the same but for case, and `-` against `_`.
pub fn same_name(a: &str, b: &str) -> bool {
    fold(a) == fold(b)
}

/// What to say after "there is no such name": the nearest of `known`, or else all of them.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let distance = |other: &str| strsim::damerau_levenshtein(&fold(name), &fold(other));
    match known.iter().min_by_key(|other| distance(other)) {
        Some(nearest) if distance(nearest) <= name.len().div_ceil(3) => {
            format!("did you mean `{nearest}`?")
        }
        Some(_) => format!("choose from {}", known.join(", ")),
        None => "there are none to choose from".to_owned(),
    }
}

fn fold(name: &str) -> String {
    name.to_lowercase().replace('-', "_")
}

/// A count with its thousands set apart: `1,204`.
pub fn count(n: u64) -> String {
    indicatif::HumanCount(n).to_string()
}

/// A number of bytes in a fitting unit: `1.50 GiB`.
pub fn size(bytes: u64) -> String {
    indicatif::HumanBytes(bytes).to_string()
}

/// Bytes in hexadecimal, as checksums are written.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Replaces control characters, so that a user's text cannot drive the terminal.
pub fn printable(text: &str) -> String {
    let keep = |c: char| !c.is_control() || c == '\n' || c == '\t';
    text.chars()
        .map(|c| if keep(c) { c } else { '\u{fffd}' })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "int a; // 数组\nint b;\n";

    #[test]
    fn every_way_of_saving_reads_the_same() {
        let windows = CLEAN.replace('\n', "\r\n");
        let little: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for saved in [
            [b"\xef\xbb\xbf", windows.as_bytes()].concat(),
            [b"\xff\xfe", &little[..]].concat(),
            [b"\xfe\xff", &big[..]].concat(),
            CLEAN.replace('\n', "\r").into_bytes(),
            little,
            big,
        ] {
            assert_eq!(decode(&saved), CLEAN);
        }
    }

    #[test]
    fn a_shift_jis_comment_does_not_swallow_the_next_line() {
        assert_eq!(decode(b"// \x95\x5c\r\nint a;"), "// \u{fffd}\nint a;");
    }

    #[test]
    fn suggests_only_what_is_near() {
        let known = ["scan", "find_repeats"];
        assert_eq!(
            suggest("Find-Repeat", known),
            "did you mean `find_repeats`?"
        );
        assert_eq!(suggest("matmul", known), "choose from scan, find_repeats");
    }
}
