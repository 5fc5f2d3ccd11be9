//! The release of NVRTC that we fetch.

use std::path::Path;

use crate::wheels::{Bundle, Wheel};

pub(super) const NVRTC: Bundle = Bundle {
    title: "NVRTC 12.9.86, the CUDA compiler",
    name: "nvrtc-12.9.86",
    megabytes: 90,
    wheels: &[Wheel {
        requirement: "nvidia-cuda-nvrtc-cu12==12.9.86",
        checksums: &[
            (
                "linux",
                "x86_64",
                "210cf05005a447e29214e9ce50851e83fc5f4358df8b453155d5e1918094dcb4",
            ),
            (
                "linux",
                "aarch64",
                "096d4de6bda726415dfaf3198d4f5c522b8e70139c97feef5cd2ca6d4cd9cead",
            ),
            (
                "windows",
                "x86_64",
                "72972ebdcf504d69462d3bcd67e7b81edd25d0fb85a2c46d3ea3517666636349",
            ),
        ],
    }],
    place: library,
    alternative: "To use a copy that you already have, set GPULAB_NVRTC to its folder.",
};

/// Keeps the compiler and its builtins, and leaves the rest of the wheel.
fn library(path: &Path) -> Option<&Path> {
    let name = path.file_name()?.to_str()?;
    let wanted = (name.contains(".so.") || name.ends_with(".dll")) && !name.contains(".alt.");
    wanted.then_some(Path::new(name))
}
