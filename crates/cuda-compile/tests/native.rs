//! Building whole programs. What they do when they run is tested in the `gpulab` crate.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use cuda_compile::native::{Destination, Project, Toolkit};
use diagnostic::Result;

const SIMULATOR: Destination = Destination::Simulator(90);

/// Writes the files, and takes all but the headers for the program's.
fn project(folder: &Path, files: &[(&str, &str)]) -> Project {
    let mut project = Project::default();
    for (name, text) in files {
        fs::write(folder.join(name), text).unwrap();
        project
            .files
            .extend((!name.ends_with(".h")).then(|| folder.join(name)));
    }
    project
}

fn build(project: &Project) -> Result<PathBuf> {
    Toolkit::get()?.build(project, SIMULATOR)
}

fn output(executable: &Path) -> String {
    String::from_utf8(Command::new(executable).output().unwrap().stdout).unwrap()
}

#[test]
fn the_cache_follows_the_contents_of_headers() {
    let folder = tempfile::Builder::new()
        .prefix("my programs")
        .tempdir()
        .unwrap();
    let main = "#include <stdio.h>\n#include \"word.h\"\nint main(void) { fputs(WORD, stdout); }";
    let with = |word: &str| {
        let header = format!("#define WORD \"{word}\"");
        let executable = build(&project(
            folder.path(),
            &[("main.c", main), ("word.h", &header)],
        ))
        .unwrap();
        assert_eq!(output(&executable), word);
        fs::metadata(executable).unwrap().modified().unwrap()
    };
    let first = with("one");
    with("two");
    assert_eq!(with("one"), first);
}

#[test]
fn text_stays_text_on_its_way_through_nvccs_shell() {
    let folder = tempfile::tempdir().unwrap();
    let main = "#include <stdio.h>\nint main(void) { fputs(TEXT, stdout); }";
    let mut program = project(folder.path(), &[("main.c", main)]);
    program
        .definitions
        .push(r#"TEXT="a,b $HOME `id` \"c\"\n""#.to_owned());
    assert_eq!(output(&build(&program).unwrap()), "a,b $HOME `id` \"c\"\n");

    let refusal = build(&project(folder.path(), &[("$HOME.c", main)])).unwrap_err();
    assert!(refusal.to_string().contains("rename it"), "{refusal}");
}

#[test]
fn a_failure_is_told_in_the_tools_own_words() {
    for (code, expected) in [
        (
            "__global__ void k() { missing(); }",
            "main.cu(1): error: identifier \"missing\" is undefined",
        ),
        ("#include <cufft.h>", "does not offer cuFFT"),
        ("#include <nvml.h>", "does not offer NVML"),
        (
            "__device__ void absent(); __global__ void k() { absent(); } int main() {}",
            "undefined reference to `absent()",
        ),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let error = build(&project(folder.path(), &[("main.cu", code)])).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn files_that_separate_compilation_would_refuse_are_built_whole() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("a.cu", "__constant__ int size; int main() {}"),
        ("b.cu", "__constant__ int size;"),
    ];
    let executable = build(&project(folder.path(), &files)).unwrap();
    assert!(executable.is_file());
}
