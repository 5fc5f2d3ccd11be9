//! The autograder's zip, which holds this very program.

use std::io::{Cursor, Write};
use std::{env, fs};

use anyhow::{Result, ensure};
use zip::write::SimpleFileOptions;

/// The zip to upload, for the course that this `course.toml` sets.
pub fn autograder_zip(course: &[u8], native_host: bool) -> Result<Vec<u8>> {
    ensure!(
        (env::consts::OS, env::consts::ARCH) == ("linux", "x86_64"),
        "Gradescope runs Linux on x86-64, so make the zip on such a machine"
    );
    let for_native_code = if native_host {
        include_str!("setup_nvcc.sh")
    } else {
        ""
    };
    let setup = [include_str!("setup.sh"), for_native_code].concat();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, mode, contents) in [
        ("setup.sh", 0o755, setup.as_bytes()),
        ("run_autograder", 0o755, include_bytes!("run_autograder")),
        ("gpulab", 0o755, &fs::read(env::current_exe()?)?),
        ("course.toml", 0o644, course),
    ] {
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
        zip.write_all(contents)?;
    }
    Ok(zip.finish()?.into_inner())
}
