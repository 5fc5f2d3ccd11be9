//! Where NVRTC lies when gpulab was installed from its wheel, which depends on NVIDIA's.

use std::fs;
use std::path::{Path, PathBuf};

/// Where NVIDIA's wheel keeps the library, under a folder of Python packages.
const IN_WHEEL: &str = if cfg!(windows) {
    "nvidia/cuda_nvrtc/bin"
} else {
    "nvidia/cuda_nvrtc/lib"
};

/// The folders with an NVRTC in the Python environment that holds `program` in its `bin`.
pub(super) fn folders_beside(program: &Path) -> Vec<PathBuf> {
    let Some(root) = program.ancestors().nth(2) else {
        return Vec::new();
    };
    // Those of `pip install --target` and of Windows, and then each Python's own.
    let mut packages = vec![root.to_owned(), root.join("Lib/site-packages")];
    for lib in ["lib", "lib64"] {
        let inside = fs::read_dir(root.join(lib)).into_iter().flatten().flatten();
        for python in inside.filter(|it| it.file_name().to_string_lossy().starts_with("python")) {
            packages.extend(["site-packages", "dist-packages"].map(|it| python.path().join(it)));
        }
    }
    packages.sort();
    let folders = packages.into_iter().map(|it| it.join(IN_WHEEL));
    folders.filter(|folder| folder.is_dir()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_installing_is_found_from_its_own_programs_alone() {
        for packages in [
            "lib/python3.11/site-packages",
            "lib64/python3.9/site-packages",
            "lib/python3.12/dist-packages",
            "",
        ] {
            let root = tempfile::tempdir().unwrap();
            let folder = root.path().join(packages).join(IN_WHEEL);
            fs::create_dir_all(&folder).unwrap();
            assert_eq!(folders_beside(&root.path().join("bin/gpulab")), [folder]);
            assert!(folders_beside(&root.path().join("other/bin/gpulab")).is_empty());
        }
    }
}
