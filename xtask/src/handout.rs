//! `cargo xtask handout DIR`: the students' workspace, with no solution's source in it.

use std::path::Path;
use std::{fs, io};

use crate::shell::{gpulab, require, workspace};

const COPIED: [&str; 12] = [
    ".cargo",
    ".gitignore",
    "Cargo.lock",
    "Cargo.toml",
    "LICENSE",
    "benches/peers",
    "course.toml",
    "crates",
    // The rungs' times, which a grade quotes.
    "crates/gpulab/tests/measured/h100.json",
    "docs/student",
    "kernels",
    "xtask",
];

/// The solutions, the faults that are planted in them, and the tests, whose fixtures give some away.
const LEFT_OUT: [&str; 3] = ["solutions", "audit", "tests"];

pub(crate) fn run(to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    let refuse = |reason| {
        Err(io::Error::other(format!(
            "{} {reason}; name a new folder",
            to.display()
        )))
    };
    if fs::read_dir(to)?.next().is_some() {
        return refuse("is not empty");
    }
    let (real, root) = (to.canonicalize()?, workspace().canonicalize()?);
    if COPIED.iter().any(|name| real.starts_with(root.join(name))) {
        return refuse("is inside what would be copied");
    }

    for name in COPIED.iter().filter(|name| root.join(name).exists()) {
        copy(&root.join(name), &to.join(name))?;
    }
    fs::write(to.join("README.md"), include_str!("handout.md"))?;
    leave_out_audit(&to.join("crates/gpulab"))?;
    let (ours, theirs) = (root.join("kernels"), to.join("kernels"));
    leave_out_own_problems(&theirs)?;
    require(
        gpulab()
            .arg("prebuild")
            .arg(&theirs)
            .arg("--from")
            .arg(ours),
    )?;
    // This also replaces whatever the instructor has written in the students' files.
    require(gpulab().arg("starters").arg(theirs))?;
    println!("Wrote the handout in {}", to.display());
    Ok(())
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        if !LEFT_OUT.iter().any(|it| name == *it) {
            copy(&from.join(&name), &to.join(&name))?;
        }
    }
    Ok(())
}

/// A manifest may have hidden cases. `prebuild` writes what students are to have of each problem.
fn leave_out_own_problems(kernels: &Path) -> io::Result<()> {
    for part in fs::read_dir(kernels)? {
        let files = fs::read_dir(part?.path()).into_iter().flatten();
        for file in files.collect::<io::Result<Vec<_>>>()? {
            let file = file.path();
            if file.extension().is_some_and(|it| it == "toml") {
                let own = ["toml", "cu", "md", "hints.md"].map(|it| file.with_extension(it));
                own.iter()
                    .filter(|it| it.exists())
                    .try_for_each(fs::remove_file)?;
            }
        }
    }
    Ok(())
}

fn leave_out_audit(gpulab: &Path) -> io::Result<()> {
    let manifest = gpulab.join("Cargo.toml");
    let without = fs::read_to_string(&manifest)?.replace(r#"default = ["audit"]"#, "default = []");
    fs::write(manifest, without)?;
    // rustfmt looks for a module even when its feature is off.
    fs::write(
        gpulab.join("src/audit.rs"),
        "//! The audit needs the solutions' source, so a handout has none.\n",
    )
}
