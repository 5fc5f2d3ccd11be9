//! The release of NVRTC that we fetch, and the headers that go with it.

use std::path::Path;

use crate::wheels::{Bundle, Wheel};

pub(super) const VERSION: (i32, i32) = (12, 9);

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

pub(super) const HEADERS: Bundle = Bundle {
    title: "CUDA 12.9's headers",
    name: "cuda-headers-12.9.79",
    megabytes: 47,
    wheels: &[
        Wheel {
            requirement: "nvidia-cuda-runtime-cu12==12.9.79",
            checksums: &[
                (
                    "linux",
                    "x86_64",
                    "25bba2dfb01d48a9b59ca474a1ac43c6ebf7011f1b0b8cc44f54eb6ac48a96c3",
                ),
                (
                    "linux",
                    "aarch64",
                    "83469a846206f2a733db0c42e223589ab62fd2fabac4432d2f8802de4bded0a4",
                ),
                (
                    "windows",
                    "x86_64",
                    "8e018af8fa02363876860388bd10ccb89eb9ab8fb0aa749aaf58430a9f7c4891",
                ),
            ],
        },
        Wheel {
            requirement: "nvidia-cuda-cccl-cu12==12.9.27",
            checksums: &[
                (
                    "linux",
                    "x86_64",
                    "37869e17ce2e1ecec6eddf1927cca0f8c34e64fd848d40453df559091e2d7117",
                ),
                (
                    "linux",
                    "aarch64",
                    "d7898b38aa68beaa234d48f0868273702342a196d6e2e9d0ef058dca2390ebea",
                ),
                (
                    "windows",
                    "x86_64",
                    "72106f95a9bb3be18472806b4f663ebf0f9248a86d14b4ae3305725b855d9d92",
                ),
            ],
        },
        Wheel {
            requirement: "nvidia-cuda-nvcc-cu12==12.9.86",
            checksums: &[
                (
                    "linux",
                    "x86_64",
                    "5d6a0d32fdc7ea39917c20065614ae93add6f577d840233237ff08e9a38f58f0",
                ),
                (
                    "linux",
                    "aarch64",
                    "44e1eca4d08926193a558d2434b1bf83d57b4d5743e0c431c0c83d51da1df62b",
                ),
                (
                    "windows",
                    "x86_64",
                    "8ed7f0b17dea662755395be029376db3b94fed5cbb17c2d35cc866c5b1b84099",
                ),
            ],
        },
    ],
    place: header,
    alternative: "To use a toolkit's, set GPULAB_NVRTC to its lib64 folder.",
};

/// Merges each wheel's `nvidia/PACKAGE/include`.
fn header(path: &Path) -> Option<&Path> {
    let mut parts = path.components();
    parts.nth(1)?;
    Some(parts.as_path()).filter(|rest| rest.starts_with("include"))
}
