//! The releases of nvcc and of cuRAND's headers that we fetch.

use crate::wheels::{Bundle, Wheel};

pub(super) const NVCC: Bundle = Bundle {
    title: "nvcc 13.0.88, the compiler for whole CUDA programs",
    name: "toolkit-13.0.88",
    megabytes: 105,
    wheels: &[
        Wheel {
            requirement: "nvidia-cuda-nvcc==13.0.88",
            checksums: &[
                (
                    "linux",
                    "x86_64",
                    "56fe502eb77625a12f25172caa3cdddb4e4c8ba2c8c17dba44b164761b380f03",
                ),
                (
                    "linux",
                    "aarch64",
                    "c7ff28f86a24effdc6c034fa15230c549a273e4771b10a7fec14996f8cf3307f",
                ),
            ],
        },
        Wheel {
            requirement: "nvidia-nvvm==13.0.88",
            checksums: &[
                (
                    "linux",
                    "x86_64",
                    "c5f41ffeb6466944a026dfa5317d7d85355c119bbec279205d22f1869d1054e0",
                ),
                (
                    "linux",
                    "aarch64",
                    "c4376a291d72d22a315d9d2f69bdae8f8cd83a627f75bad395cee49a0fe65dc1",
                ),
            ],
        },
        Wheel {
            requirement: "nvidia-cuda-crt==13.0.88",
            checksums: &[
                (
                    "linux",
                    "x86_64",
                    "2c8043c7c9e02492716426e9919fc78d2c5b3b2a7a768a88e952676b08aa55a4",
                ),
                (
                    "linux",
                    "aarch64",
                    "ee2ea2a97073e02ee62bb27841f437332be2c248e3eac013df07997ada39c003",
                ),
            ],
        },
        Wheel {
            requirement: "nvidia-cuda-runtime==13.0.96",
            checksums: &[
                (
                    "linux",
                    "x86_64",
                    "7f82250d7782aa23b6cfe765ecc7db554bd3c2870c43f3d1821f1d18aebf0548",
                ),
                (
                    "linux",
                    "aarch64",
                    "ef9bcbe90493a2b9d810e43d249adb3d02e98dd30200d86607d8d02687c43f55",
                ),
            ],
        },
        Wheel {
            requirement: "nvidia-cuda-cccl==13.0.85",
            checksums: &[
                (
                    "linux",
                    "x86_64",
                    "e0da7ad981f3a8aff08241b5bfc1af868742a63e2762f53a5171c492ef242649",
                ),
                (
                    "linux",
                    "aarch64",
                    "6f0203e29fed809ee2b7fe9b1344df66ecab990c37d6a2e0e189b26d6c97ed7c",
                ),
            ],
        },
        Wheel {
            requirement: "nvidia-nvtx==13.0.85",
            checksums: &[
                (
                    "linux",
                    "x86_64",
                    "4936d1d6780fbe68db454f5e72a42ff64d1fd6397df9f363ae786930fd5c1cd4",
                ),
                (
                    "linux",
                    "aarch64",
                    "cb7780edb6b14107373c835bf8b72e7a178bac7367e23da7acb108f973f157a6",
                ),
            ],
        },
    ],
    place: |path| path.strip_prefix("nvidia/cu13").ok(),
    alternative: "To use a CUDA 13 that you already have, set GPULAB_NVCC to its nvcc.",
};

pub(super) const CURAND: Bundle = Bundle {
    title: "cuRAND 10.4's headers, for random numbers",
    name: "curand-10.4.0.35",
    megabytes: 60,
    wheels: &[Wheel {
        requirement: "nvidia-curand==10.4.0.35",
        checksums: &[
            (
                "linux",
                "x86_64",
                "1aee33a5da6e1db083fe2b90082def8915f30f3248d5896bcec36a579d941bfc",
            ),
            (
                "linux",
                "aarch64",
                "133df5a7509c3e292aaa2b477afd0194f06ce4ea24d714d616ff36439cee349a",
            ),
        ],
    }],
    place: |path| path.strip_prefix("nvidia/cu13/include").ok(),
    alternative: "",
};
