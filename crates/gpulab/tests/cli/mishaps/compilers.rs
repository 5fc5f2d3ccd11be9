//! Compilers that are too old, too new, damaged or too talkative, and the ways to fetch a good one.

use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use gpu_common::{Nvrtc, cache_folder};
use walkdir::WalkDir;

use super::{batch, build_stand_in, class, mark, record};
use crate::desk::{Desk, RIGHT, Ran, saxpy};

const FOLDER: &str = "nvrtc-12.9.86";
const LIBRARY: &str = "libnvrtc.so.12";

fn real_compiler() -> PathBuf {
    Nvrtc::fetch().unwrap();
    cache_folder().join(FOLDER)
}

/// Runs with a cache of its own, on a machine whose one program is a stand-in for uv. That
/// "installs" the real compiler.
fn with_uv_alone(desk: &Desk, command: &mut Command) -> Ran {
    let uv = r#"#!/bin/sh
        while [ $# -gt 0 ] && [ "$1" != --target ]; do shift; done
        [ $# = 0 ] || /bin/ln -s "$REAL"/*.so.* "$2""#;
    desk.write("bin/uv", uv);
    fs::set_permissions(desk.path("bin/uv"), fs::Permissions::from_mode(0o755)).unwrap();
    command
        .env("PATH", desk.path("bin"))
        .env("REAL", real_compiler());
    Ran::of(command.env("GPULAB_CACHE", desk.path("cache")))
}

/// Puts a stand-in of this version in `toolkit/lib64`.
fn install_stand_in(desk: &Desk, major: u32, minor: u32) -> PathBuf {
    let version = [format!("-DMAJOR={major}"), format!("-DMINOR={minor}")];
    build_stand_in(
        desk,
        "nvrtc.c",
        &format!("toolkit/lib64/{LIBRARY}"),
        &version,
    );
    desk.path("toolkit/lib64")
}

#[test]
fn a_compiler_older_than_12_3_is_passed_over() {
    for (minor, variable, place) in [(0, "CUDA_HOME", ".."), (2, "LD_LIBRARY_PATH", ".")] {
        let desk = class("", &["ann"]);
        let place = install_stand_in(&desk, 12, minor).join(place);
        with_uv_alone(&desk, batch(&desk, "").env(variable, place)).expect(0, &["ann: 5/5"]);
        assert_ne!(
            record(&desk, "ann")["tools"]["compiler"],
            format!("NVRTC 12.{minor}")
        );
    }
}

#[test]
fn any_compiler_that_rejects_our_prelude_gives_no_mark() {
    let desk = class("", &["ann"]);
    let run =
        |minor| Ran::of(batch(&desk, "").env("GPULAB_NVRTC", install_stand_in(&desk, 12, minor)));
    run(1).expect(2, &["is version 12.1", "12.3 or later"]);
    run(8).expect(1, &["cannot compile gpulab's own declarations"]);
    assert_eq!(mark(&desk, "ann"), None);
}

#[test]
fn a_truncated_compiler_is_fetched_again() {
    let desk = class("", &["ann"]);
    let (real, ours) = (
        real_compiler().join(LIBRARY),
        format!("cache/{FOLDER}/{LIBRARY}"),
    );
    let mut start = vec![0; 1 << 20];
    fs::File::open(&real)
        .unwrap()
        .read_exact(&mut start)
        .unwrap();
    let truncate = || {
        // By now it may be a link to the real one.
        _ = fs::remove_file(desk.path(&ours));
        desk.write(&ours, &start);
    };

    truncate();
    with_uv_alone(&desk, &mut batch(&desk, "")).expect(0, &["ann: 5/5"]);
    truncate();
    with_uv_alone(&desk, &mut desk.command("doctor --fetch")).expect(0, &["Fetching NVRTC"]);
    let size = |file| fs::metadata(file).unwrap().len();
    assert_eq!(size(desk.path(&ours)), size(real));

    truncate();
    Ran::of(desk.command("doctor").env("GPULAB_NVRTC", desk.path(&ours)))
        .expect(2, &["is cut short"]);
}

/// With no index pip finds nothing, but it has to get as far as looking.
#[test]
fn pip_needs_no_virtual_environment() {
    let desk = Desk::new();
    let mut fetch = desk.command("doctor --fetch");
    fetch
        .env("GPULAB_CACHE", desk.path("cache"))
        .env("PIP_FIND_LINKS", desk.path("kernels"));
    fetch.envs([("PIP_REQUIRE_VIRTUALENV", "1"), ("PIP_NO_INDEX", "1")]);
    Ran::of(&mut fetch).expect(2, &["No matching distribution"]);
}

#[test]
fn a_handout_is_never_built_by_nvrtc_13() {
    let desk = Desk::new();
    let mut prebuild = desk.command("prebuild kernels");
    prebuild.env("GPULAB_NVRTC", install_stand_in(&desk, 13, 0));
    prebuild
        .env("PATH", "")
        .env("GPULAB_CACHE", desk.path("cache"));
    Ran::of(&mut prebuild).expect(2, &["cannot install NVRTC 12.9"]);
}

#[test]
fn thousands_of_warnings_on_one_line_make_a_short_log() {
    let desk = class("", &[]);
    let unused = String::from_iter((0..3000).map(|it| format!("int unused{it};")));
    desk.write("in/ann/saxpy.cu", saxpy(&format!("{unused} {RIGHT}")));
    with_uv_alone(&desk, &mut batch(&desk, "")).expect(0, &["ann: 5/5"]);
    let kept = WalkDir::new(desk.path("cache/kernels-1")).into_iter();
    let bytes: u64 = kept.map(|it| it.unwrap().metadata().unwrap().len()).sum();
    assert!(bytes < 5 << 20, "{bytes}");

    let lines = unused.replace(';', ";\n");
    let source = gpu_common::Source::from_text("many.cu", &saxpy(&lines));
    let compiled = gpu_common::compile(Default::default(), &source, gpu_common::Target::Debug(90));
    assert_eq!(compiled.unwrap().warnings.len(), 50);
}
