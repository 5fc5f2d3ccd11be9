//! Writes a function for each call of a library, which refuses that call by name.
//!
//! They are weak and are linked last, so each one gives way to a real definition.

use std::collections::BTreeSet;
use std::fmt::Write;

/// C source that defines every function in `headers` that is declared with `marker`, such as
/// `CUDARTAPI`, as a call of `refuse`.
pub(super) fn source(headers: &str, markers: &[&str], refuse: &str) -> String {
    let mut source = format!("int {refuse}(const char*);\n");
    for (symbol, name) in functions(headers, markers) {
        _ = writeln!(
            source,
            "__attribute__((weak)) int {symbol}(void) {{ return {refuse}(\"{name}\"); }}"
        );
    }
    source
}

/// Each symbol, with the name that a programmer knows it by.
fn functions<'a>(headers: &'a str, markers: &[&str]) -> BTreeSet<(String, &'a str)> {
    let is_gap = |it: char| !it.is_ascii_alphanumeric() && it != '_';
    let words: Vec<_> = headers.split(is_gap).filter(|it| !it.is_empty()).collect();
    let function = |pair: &[&'a str]| {
        let (before, word) = (pair[0], pair[1]);
        let name = word.split('_').next().filter(|it| it.starts_with("cu"))?;
        // A macro gives a call a later version, or the per-thread default stream.
        let suffix = match before {
            _ if before.ends_with("_API_PTSZ") => "_ptsz",
            _ if before.ends_with("_API_PTDS") => "_ptds",
            _ if markers.contains(&before) || (before == name && word.contains("_v")) => "",
            _ => return None,
        };
        Some([word.to_owned(), format!("{word}{suffix}")].map(|symbol| (symbol, name)))
    };
    words.windows(2).filter_map(function).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_a_call_is_found() {
        let header = "#define cuCopy __CUDA_API_PTDS(cuCopy_v2)
            #define cuInit cuInit_v3
            /* See cuOther. */
            CUresult CUDAAPI cuCopy(CUstream stream);
            typedef void (CUDAAPI *CUcallback)(void);";
        let found = functions(header, &["CUDAAPI"]);
        let symbols: Vec<_> = found.iter().map(|(symbol, _)| symbol).collect();
        assert_eq!(
            symbols,
            ["cuCopy", "cuCopy_v2", "cuCopy_v2_ptds", "cuInit_v3"]
        );
        assert!(found.contains(&("cuCopy_v2_ptds".to_owned(), "cuCopy")));
    }
}
