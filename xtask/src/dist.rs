//! `cargo xtask dist`: an archive of the programs, for people who have no Rust toolchain.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

use crate::{cargo, require, workspace};

const PROGRAMS: [&str; 5] = ["gpulab", "cudaSaxpy", "cudaScan", "render", "imaging"];

pub(crate) fn run() -> io::Result<()> {
    require(cargo("build").args(PROGRAMS.map(|program| format!("--bin={program}"))))?;

    let target =
        env::var_os("CARGO_TARGET_DIR").map_or_else(|| workspace().join("target"), PathBuf::from);
    let name = format!("gpulab-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let (dist, archive) = (target.join("dist"), format!("{name}.tar.gz"));
    let folder = dist.join(&name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    for file in PROGRAMS.map(|program| format!("{program}{EXE_SUFFIX}")) {
        fs::copy(target.join("release").join(&file), folder.join(&file))?;
    }
    fs::copy(workspace().join("LICENSE"), folder.join("LICENSE"))?;
    fs::write(folder.join("README.md"), include_str!("dist.md"))?;
    require(
        Command::new("tar")
            .args(["-czf", &archive, &name])
            .current_dir(&dist),
    )?;
    println!("{}", dist.join(archive).display());
    Ok(())
}
