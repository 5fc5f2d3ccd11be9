//! `cargo xtask dist`: an archive and a Python wheel of the programs, for people who have no Rust.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use crate::portable::{HAS_GLIBC, Tools};
use crate::shell::{cargo, require, target, workspace};

const PROGRAMS: [&str; 5] = ["gpulab", "cudaSaxpy", "cudaScan", "render", "imaging"];

/// Prints the archive's path, and nothing else, on standard output.
pub(crate) fn run() -> io::Result<()> {
    let mut build = cargo("build");
    build.args(PROGRAMS.map(|program| format!("--bin={program}")));
    let tools = Tools::get();
    let built = match &tools {
        Ok(tools) => {
            tools.link_with_zig(&mut build);
            tools.programs()
        }
        Err(_) => target().join("release"),
    };
    require(&mut build)?;

    let programs = PROGRAMS.map(|program| built.join(format!("{program}{EXE_SUFFIX}")));
    let archive = archive(&programs)?;
    if HAS_GLIBC {
        require(Command::new(&programs[0]).arg("glibc").args(&programs))?;
    }
    match tools {
        Ok(tools) => wheel(&tools, &programs[1..])?,
        Err(reason) => {
            eprintln!("warning: wrote no wheel, since maturin could not be fetched: {reason}");
        }
    }
    println!("{}", archive.display());
    Ok(())
}

fn archive(programs: &[PathBuf]) -> io::Result<PathBuf> {
    let name = format!("gpulab-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let (dist, archive) = (target().join("dist"), format!("{name}.tar.gz"));
    lay_out(&dist.join(&name), "", programs)?;
    require(
        Command::new("tar")
            .args(["-czf", &archive, &name])
            .current_dir(&dist),
    )?;
    Ok(dist.join(archive))
}

/// maturin builds the programs of one crate, gpulab's. It takes the `others` as ready-made scripts.
fn wheel(tools: &Tools, others: &[PathBuf]) -> io::Result<()> {
    let project = target().join("wheel");
    lay_out(&project, "data/scripts", others)?;
    let manifest = workspace().join("crates/gpulab/Cargo.toml");
    let settings = format!(
        "{}manifest-path = {manifest:?}\n",
        include_str!("wheel.toml")
    );
    fs::write(project.join("pyproject.toml"), settings)?;
    require(
        tools
            .maturin()
            .args(["build", "--release", "--out"])
            .arg(target().join("dist"))
            .env("CARGO_TARGET_DIR", target())
            .current_dir(project)
            .stdout(io::stderr()),
    )
}

/// Makes `folder` anew, with the licence, a README, and the programs in `subfolder`.
fn lay_out(folder: &Path, subfolder: &str, programs: &[PathBuf]) -> io::Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    let inner = folder.join(subfolder);
    fs::create_dir_all(&inner)?;
    for program in programs {
        fs::copy(program, inner.join(program.file_name().unwrap_or_default()))?;
    }
    fs::copy(workspace().join("LICENSE"), folder.join("LICENSE"))?;
    fs::write(folder.join("README.md"), include_str!("dist.md"))
}
