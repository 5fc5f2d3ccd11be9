//! Runs the programs of `benches/peers` for the libraries' times.
//!
//! CUB and Thrust are C++ templates with host code of their own, so nvcc builds their program.
//! cuDNN and `FlashAttention` are no part of the toolkit, and are reached through `PyTorch`.

use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

/// The median time in milliseconds of the library's answer to each problem, at sizes such as `64x48`.
pub(super) fn time_toolkit(requests: &[(&str, &str)]) -> Result<Vec<f64>> {
    time_with_nvcc(&program("NVCC", "nvcc"), requests)
}

/// The same for the jobs of `pytorch.py`. There are none where `PyTorch` cannot reach the card.
pub(super) fn time_pytorch(requests: &[(&str, &str)]) -> Result<Vec<f64>> {
    time_with_python(&program("PYTHON", "python3"), requests)
}

fn program(variable: &str, default: &str) -> OsString {
    env::var_os(variable).unwrap_or_else(|| default.into())
}

const PYTORCH: &str = include_str!("../../../../benches/peers/pytorch.py");

fn time_with_python(python: &OsStr, requests: &[(&str, &str)]) -> Result<Vec<f64>> {
    if requests.is_empty() {
        return Ok(Vec::new());
    }
    if output_of(Command::new(python).args(["-c", "import torch; torch.cuda.init()"])).is_err() {
        eprintln!(
            "The rows of PyTorch, cuDNN and FlashAttention are left out, as {} has no PyTorch for \
             this card: install it, or set PYTHON to a Python that has",
            python.display()
        );
        return Ok(Vec::new());
    }
    times_of(Command::new(python).args(["-c", PYTORCH]), requests)
}

const SOURCES: [(&str, &str); 2] = [
    (
        "libraries.cu",
        include_str!("../../../../benches/peers/libraries.cu"),
    ),
    (
        "stopwatch.cuh",
        include_str!("../../../../benches/peers/stopwatch.cuh"),
    ),
];

const FLAGS: [&str; 3] = ["-O3", "-std=c++17", "-arch=native"];

fn time_with_nvcc(nvcc: &OsStr, requests: &[(&str, &str)]) -> Result<Vec<f64>> {
    if requests.is_empty() {
        return Ok(Vec::new());
    }
    output_of(Command::new(nvcc).arg("--version")).context(
        "timing CUB, cuBLAS and Thrust needs the CUDA toolkit's nvcc: put it on PATH, or set NVCC \
         to it. `peers render` needs none",
    )?;

    eprintln!("Building the libraries' side with nvcc, which takes about half a minute");
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    for (name, text) in SOURCES {
        fs::write(folder.path().join(name), text)?;
    }
    let program = folder.path().join("libraries");
    output_of(
        Command::new(nvcc)
            .args(FLAGS)
            .arg(folder.path().join(SOURCES[0].0))
            .args(["-lcublas", "-o"])
            .arg(&program),
    )?;
    times_of(&mut Command::new(program), requests)
}

fn times_of(program: &mut Command, requests: &[(&str, &str)]) -> Result<Vec<f64>> {
    let arguments = requests
        .iter()
        .flat_map(|&(problem, sizes)| [problem, sizes]);
    parse_times(&output_of(program.args(arguments))?, requests.len())
}

fn output_of(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command
        .output()
        .with_context(|| format!("cannot run {name}"))?;
    ensure!(
        output.status.success(),
        "{name} failed:\n{}",
        String::from_utf8_lossy(&output.stderr).trim_end()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn parse_times(output: &str, count: usize) -> Result<Vec<f64>> {
    let times: Vec<f64> = output.lines().map_while(|line| line.parse().ok()).collect();
    ensure!(
        times.len() == count,
        "the libraries' side should print {count} times, but printed:\n{output}"
    );
    Ok(times)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nvcc_is_asked_for_by_name_and_only_when_needed() {
        let missing = OsStr::new("no-such-folder/nvcc");
        assert!(time_with_nvcc(missing, &[]).unwrap().is_empty());
        let error = format!(
            "{:#}",
            time_with_nvcc(missing, &[("scan", "8")]).unwrap_err()
        );
        assert!(
            error.contains("set NVCC") && error.contains("no-such-folder"),
            "{error}"
        );
    }

    #[test]
    fn the_other_peers_do_without_pytorch() {
        let missing = OsStr::new("no-such-folder/python3");
        let times = time_with_python(missing, &[("softmax", "8x8")]);
        assert!(times.unwrap().is_empty());
    }

    #[test]
    fn every_request_needs_its_time() {
        assert_eq!(parse_times("0.5\n1.25\n", 2).unwrap(), [0.5, 1.25]);
        assert!(parse_times("0.5\n", 2).is_err());
        assert!(parse_times("0.5\nwarning\n1.25\n", 2).is_err());
    }
}
