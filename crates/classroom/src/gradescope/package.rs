//! The autograder's zip, which holds this very program.

use std::io::{Cursor, Write};
use std::{env, fs};

use anyhow::{Result, ensure};
use exercise::OwnFiles;
use grader::Course;
use zip::write::SimpleFileOptions;

/// The zip to upload, for `course` and the `settings` that it was read from. It grades for `deadline` seconds.
pub fn autograder_zip(course: &Course, settings: &[u8], deadline: u64) -> Result<Vec<u8>> {
    ensure!(
        (env::consts::OS, env::consts::ARCH) == ("linux", "x86_64"),
        "Gradescope runs Linux on x86-64, so make the zip on such a machine"
    );
    let for_native_code = if course.native_host {
        include_str!("setup_nvcc.sh")
    } else {
        ""
    };
    let setup = [include_str!("setup.sh"), for_native_code].concat();
    let run = include_str!("run_autograder").replace("DEADLINE", &deadline.to_string());
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, mode, contents) in [
        ("setup.sh", 0o755, setup.as_bytes()),
        ("run_autograder", 0o755, run.as_bytes()),
        ("gpulab", 0o755, &fs::read(env::current_exe()?)?),
        ("course.toml", 0o644, settings),
    ] {
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
        zip.write_all(contents)?;
    }
    let problems = course.all_on_offer();
    let own = problems.iter().filter_map(|it| it.exercise.own_files());
    for (path, text) in own.flat_map(OwnFiles::graded_by) {
        let name = format!("kernels/{}", path.display());
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(0o644))?;
        zip.write_all(text.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}
