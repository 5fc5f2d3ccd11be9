//! Builds `benches/peers/libraries.cu` with nvcc, and runs it for the libraries' times.
//!
//! CUB and Thrust are C++ templates with host code of their own, so NVRTC cannot build them.

use std::ffi::OsStr;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

/// The median time in milliseconds of the library's answer to each problem, at sizes such as `64x48`.
pub(super) fn time(requests: &[(&str, &str)]) -> Result<Vec<f64>> {
    time_with(
        &env::var_os("NVCC").unwrap_or_else(|| "nvcc".into()),
        requests,
    )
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

fn time_with(nvcc: &OsStr, requests: &[(&str, &str)]) -> Result<Vec<f64>> {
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

    let arguments = requests
        .iter()
        .flat_map(|&(problem, sizes)| [problem, sizes]);
    parse_times(
        &output_of(Command::new(program).args(arguments))?,
        requests.len(),
    )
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
        assert!(time_with(missing, &[]).unwrap().is_empty());
        let error = format!("{:#}", time_with(missing, &[("scan", "8")]).unwrap_err());
        assert!(
            error.contains("set NVCC") && error.contains("no-such-folder"),
            "{error}"
        );
    }

    #[test]
    fn every_request_needs_its_time() {
        assert_eq!(parse_times("0.5\n1.25\n", 2).unwrap(), [0.5, 1.25]);
        assert!(parse_times("0.5\n", 2).is_err());
        assert!(parse_times("0.5\nwarning\n1.25\n", 2).is_err());
    }
}
