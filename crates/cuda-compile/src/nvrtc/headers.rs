//! NVIDIA's own headers for half precision, tensor cores, cooperative groups, libcu++ and CUB.

use std::fs;
use std::path::{Path, PathBuf};

use diagnostic::Result;
use walkdir::WalkDir;

use super::{Nvrtc, fetch};
use crate::source::Library;

/// The folders to search. The inner ones are there since NVRTC is told not to look beside a file.
const FOLDERS: [&str; 5] = [
    "",
    "cccl",
    "crt",
    "cooperative_groups",
    "cooperative_groups/details",
];

/// What stands in for `cub/cub.cuh`, whose algorithms over a whole device NVRTC cannot compile.
const CUB: [(&str, &str); 2] = [
    (
        "block",
        "adjacent_difference discontinuity exchange histogram load merge_sort radix_rank radix_sort reduce scan shuffle store",
    ),
    ("warp", "exchange load merge_sort reduce scan store"),
];

/// An `include` folder that has them.
pub struct Headers(PathBuf);

impl Headers {
    /// Those of the toolkit that `nvrtc` is part of, or else those in our cache.
    pub fn installed(nvrtc: &Nvrtc) -> Option<Self> {
        let toolkit = nvrtc.path().ancestors().nth(2).map(Path::to_owned);
        let cached = std::iter::once_with(|| fetch::HEADERS.installed()).flatten();
        let roots = toolkit.into_iter().chain(cached);
        roots
            .map(|root| Self(root.join("include")))
            .find(|headers| headers.0.join("crt/mma.h").is_file())
    }

    /// Installs the pinned release into our cache, unless it is there already.
    pub fn fetch() -> Result<Self> {
        Ok(Self(fetch::HEADERS.install()?.join("include")))
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn options(&self, library: Library) -> Vec<String> {
        let folders = FOLDERS
            .iter()
            .map(|folder| format!("-I{}", self.0.join(folder).display()));
        // libcu++ defines the prelude's limits again, to the same values.
        let own = ["-DGPULAB_LIBCUDACXX", "--diag-suppress=47"].map(str::to_owned);
        folders
            .chain(own.into_iter().filter(|_| library == Library::Libcudacxx))
            .collect()
    }

    /// The files that NVRTC is handed in place of those on disk, each with its name.
    pub(crate) fn replacements(&self, library: Library) -> Vec<(String, String)> {
        if library == Library::Plain {
            return Vec::new();
        }
        let umbrella = CUB.iter().flat_map(|(level, names)| {
            names
                .split(' ')
                .map(move |name| format!("#include <cub/{level}/{level}_{name}.cuh>\n"))
        });
        let mut files = vec![("cub/cub.cuh".to_owned(), umbrella.collect())];
        for root in [self.0.clone(), self.0.join("cccl")] {
            files.extend(
                WalkDir::new(root.join("thrust"))
                    .into_iter()
                    .flatten()
                    .filter_map(|entry| {
                        let text = spell_out_includes(&fs::read_to_string(entry.path()).ok()?)?;
                        let name = entry
                            .path()
                            .strip_prefix(&root)
                            .ok()?
                            .to_str()?
                            .replace('\\', "/");
                        Some((name, text))
                    }),
            );
        }
        files
    }
}

/// Thrust, which CUB uses, includes some files through macros. A source could define those to
/// reach any file, so each gets its default. Gives nothing if `text` has none.
fn spell_out_includes(text: &str) -> Option<String> {
    let spelt = |line: &str| {
        let name = line
            .trim_start()
            .strip_prefix('#')?
            .trim_start()
            .strip_prefix("include")?
            .trim();
        if name.starts_with(['<', '"']) {
            return None;
        }
        let definition = text
            .split_once(&format!("define {name} <"))
            .and_then(|(_, rest)| rest.split_once('>'));
        Some(definition.map_or(
            "#error this part of Thrust needs a whole program".to_owned(),
            |(path, _)| {
                let path = path.replace("__THRUST_HOST_SYSTEM_ROOT", "thrust/system/cpp");
                format!(
                    "#include <{}>",
                    path.replace("__THRUST_DEVICE_SYSTEM_ROOT", "thrust/system/cuda")
                )
            },
        ))
    };
    let lines = text
        .lines()
        .map(|line| spelt(line).unwrap_or_else(|| line.to_owned()) + "\n");
    text.lines()
        .any(|line| spelt(line).is_some())
        .then(|| lines.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_include_is_left_to_a_macro() {
        let text =
            "#define TAG <__THRUST_HOST_SYSTEM_ROOT/tag.h>\n#include TAG\n # include OTHER\n";
        let lines: Vec<_> = spell_out_includes(text)
            .unwrap()
            .lines()
            .skip(1)
            .map(str::to_owned)
            .collect();
        assert_eq!(lines[0], "#include <thrust/system/cpp/tag.h>");
        assert!(lines[1].starts_with("#error"));
        assert_eq!(spell_out_includes("#include <cuda/std/array>\n"), None);
    }
}
