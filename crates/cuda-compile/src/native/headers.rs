//! Lays out the folder that nvcc is started from: NVIDIA's headers with ours, and our steps.
//!
//! nvcc reads the `nvcc.profile` that lies beside the name it was started by, so a link to it in
//! this folder follows our profile.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use diagnostic::Result;
use include_dir::{Dir, include_dir};

use super::folders::{self, embedded, extract, link, write};
use super::store::digest;
use super::toolkit::{Destination, Toolkit};

static STEPS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/native/steps");
static INCLUDE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/native/include");

/// Libraries that have no stand-in: the name for people, the name for the linker, and the headers.
pub(super) const ABSENT: [(&str, &str, &[&str]); 9] = [
    ("cuBLASLt", "cublasLt", &["cublasLt.h"]),
    ("cuDNN", "cudnn", &["cudnn.h"]),
    ("cuFFT", "cufft", &["cufft.h", "cufftw.h", "cufftXt.h"]),
    ("cuSOLVER", "cusolver", &["cusolverDn.h", "cusolverSp.h"]),
    ("cuSPARSE", "cusparse", &["cusparse.h", "cusparse_v2.h"]),
    ("NCCL", "nccl", &["nccl.h"]),
    ("NPP", "nppc", &["npp.h", "nppi.h", "npps.h"]),
    ("NVML", "nvidia-ml", &["nvml.h"]),
    ("NVRTC", "nvrtc", &["nvrtc.h"]),
];

/// The members that `cudaDeviceProp` lost in CUDA 13. `gpulab/dropped_calls.h` fills them in.
const DROPPED_PROPERTIES: &str = "
    int clockRate, memoryClockRate, deviceOverlap, computeMode, kernelExecTimeoutEnabled,
        maxTexture1DLinear, singleToDoublePrecisionPerfRatio, cooperativeMultiDeviceLaunch;";

/// Gives the folder, which holds `include` and `steps`, with nvcc in `bin`.
pub(super) fn folder(toolkit: &Toolkit, destination: Destination) -> Result<PathBuf> {
    let files = [embedded(&STEPS), embedded(&INCLUDE)].concat();
    // This file's own text is part of the recipe, so that another release makes another folder.
    let recipe = format!(
        "{} {} {}",
        toolkit.identity(),
        destination.is_simulator(),
        include_str!("headers.rs")
    );
    let key = digest(
        files
            .iter()
            .map(|file| file.contents())
            .chain([recipe.as_bytes()]),
    );
    folders::made_once(&format!("compiler-{key}"), |folder, _| {
        extract(&embedded(&STEPS), &folder.join("steps"))?;
        for name in ["nvcc", "crt"] {
            link(&toolkit.tool(name), &folder.join("bin").join(name))?;
        }
        fs::rename(
            folder.join("steps/nvcc.profile"),
            folder.join("bin/nvcc.profile"),
        )?;
        let include = folder.join("include");
        add_ours(toolkit, destination, &include)?;
        add_nvidias(toolkit, &include)
    })
}

fn add_ours(toolkit: &Toolkit, destination: Destination, include: &Path) -> io::Result<()> {
    let is_needed = |file: &&include_dir::File| {
        destination.is_simulator() || !toolkit.include.join(file.path()).exists()
    };
    let files: Vec<_> = embedded(&INCLUDE).into_iter().filter(is_needed).collect();
    extract(&files, include)?;
    // On a card, one that the toolkit lacks may still be installed elsewhere.
    for (name, _, headers) in ABSENT.iter().filter(|_| destination.is_simulator()) {
        let refusal = format!(
            "#error \"gpulab's simulator does not offer {name}; this program needs a card\"\n"
        );
        for header in *headers {
            write(&include.join(header), &refusal)?;
        }
    }
    Ok(())
}

/// The files are copied, since a header looks for its neighbours in the folder where it really is.
fn add_nvidias(toolkit: &Toolkit, include: &Path) -> io::Result<()> {
    for entry in fs::read_dir(&toolkit.include)? {
        let entry = entry?;
        let (original, copy) = (entry.path(), include.join(entry.file_name()));
        if copy.exists() {
            continue;
        }
        if original.is_file() {
            let text = fs::read(original)?;
            write(&copy, amended(&entry.file_name().to_string_lossy(), text)?)?;
        } else {
            link(&original, &copy)?;
        }
    }
    Ok(())
}

fn amended(name: &str, original: Vec<u8>) -> io::Result<Vec<u8>> {
    let edit: fn(&str) -> Option<String> = match name {
        "cuda_runtime_api.h" => {
            |text| Some(format!("{text}\n#include \"gpulab/dropped_calls.h\"\n"))
        }
        "cuda_runtime.h" => |text| {
            Some(format!(
                "{text}\n#include \"gpulab/dropped_intrinsics.h\"\n"
            ))
        },
        "driver_types.h" => with_dropped_properties,
        "device_atomic_functions.h" | "sm_20_intrinsics.h" => {
            |text| Some(text.lines().map(with_our_vote).collect())
        }
        _ => return Ok(original),
    };
    let edited = edit(&String::from_utf8_lossy(&original)).map(String::into_bytes);
    edited.ok_or_else(|| io::Error::other(format!("{name} is not as CUDA 13.0 has it")))
}

fn with_dropped_properties(text: &str) -> Option<String> {
    let start = text.find("struct __device_builtin__ cudaDeviceProp")?;
    let (before, after) = text.split_at(start + text[start..].find("\n};")?);
    Some([before, DROPPED_PROPERTIES, after].concat())
}

/// The votes that name no lanes are still declared, as instructions that no longer assemble.
fn with_our_vote(line: &str) -> String {
    let votes = ["int __any(", "int __all(", "unsigned int __ballot("];
    match votes.into_iter().find(|vote| line.contains(vote)) {
        Some(vote) => format!("static __device__ __inline__ {vote}int);\n"),
        None => format!("{line}\n"),
    }
}
