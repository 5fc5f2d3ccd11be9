//! What lets clangd, and so an editor, understand the files under `kernels` with no CUDA toolkit.
//!
//! Clangd is shown the same declarations as clang. A checkout's copy of these files includes them
//! from this crate. A folder with no source in it needs their text.

use std::path::{Path, PathBuf};

use crate::Clang;
use crate::source::STANDARD_HEADERS;

const FLAGS: &str = include_str!("../../../kernels/compile_flags.txt");
const SETTINGS: &str = include_str!("../../../kernels/.clangd");
const PRELUDE: &str = include_str!("../../../kernels/.editor/prelude.h");
const HALVES: &str = include_str!("../../../kernels/.editor/cuda_fp16.h");
const WMMA: &str = include_str!("../../../kernels/.editor/mma.h");

/// Heads the shim, so that completing a name from it adds only an `#include` that compiles.
const PRIVATE: &str = "// IWYU pragma: private, include <cuda_runtime.h>\n";

/// Each file that a `kernels` folder needs for that, with its text.
pub fn editor_files(kernels: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let shim = PRIVATE.to_owned() + &Clang::prelude();
    let own = [
        ("compile_flags.txt", FLAGS),
        (".clangd", SETTINGS),
        (".editor/prelude.h", PRELUDE),
        (".editor/cuda_fp16.h", HALVES),
        (".editor/mma.h", WMMA),
        (".editor/shim.h", &shim),
    ];
    let own = own.map(|(name, text)| (kernels.join(name), text.into()));
    let standard = STANDARD_HEADERS
        .split_whitespace()
        .map(|name| (kernels.join(".editor/standard").join(name), Vec::new()));
    own.into_iter().chain(standard).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::source::included_name;

    #[test]
    fn a_checkout_has_the_same_files() {
        let kernels = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../kernels");
        for (path, _) in editor_files(&kernels) {
            assert!(path.is_file(), "{} is missing", path.display());
        }

        let read = |name: &str| fs::read_to_string(kernels.join(".editor").join(name)).unwrap();
        let expanded = |line: &str| included_name(line).map_or_else(|| format!("{line}\n"), read);
        let shim: String = read("shim.h").lines().skip(1).map(expanded).collect();
        assert!(shim == Clang::prelude(), "shim.h lists other files");
    }
}
