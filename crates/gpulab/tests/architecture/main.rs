//! Holds the crates' dependencies to the table in ARCHITECTURE.md.

mod circles;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type Arrows = BTreeMap<String, BTreeSet<String>>;

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// From the first and third columns, in which the crates are the words in backticks.
fn documented() -> Arrows {
    let crates = |cell: &str| {
        cell.split('`')
            .skip(1)
            .step_by(2)
            .map(str::to_owned)
            .collect::<BTreeSet<_>>()
    };
    let page = fs::read_to_string(workspace().join("ARCHITECTURE.md")).unwrap();
    let rows = page
        .lines()
        .filter(|line| line.starts_with("| `"))
        .map(|line| line.split('|').collect::<Vec<_>>());
    rows.flat_map(|cells| {
        crates(cells[1])
            .into_iter()
            .map(move |name| (name, crates(cells[3])))
    })
    .collect()
}

/// Every crate's dependencies, from the workspace or not.
fn actual() -> Arrows {
    let folders = fs::read_dir(workspace().join("crates"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let of_crate = |folder: PathBuf| {
        let manifest: toml::Table = fs::read_to_string(folder.join("Cargo.toml"))
            .unwrap()
            .parse()
            .unwrap();
        let dependencies = manifest.get("dependencies").and_then(toml::Value::as_table);
        let name = manifest["package"]["name"].as_str().unwrap().to_owned();
        (
            name,
            dependencies
                .into_iter()
                .flat_map(toml::Table::keys)
                .cloned()
                .collect(),
        )
    };
    folders
        .chain([workspace().join("xtask")])
        .map(of_crate)
        .collect()
}

#[test]
fn the_arrows_are_the_documented_ones() {
    let mut arrows = actual();
    let ours: BTreeSet<String> = arrows.keys().cloned().collect();
    arrows
        .values_mut()
        .for_each(|used| used.retain(|name| ours.contains(name)));
    assert_eq!(arrows, documented());
}

#[test]
fn one_crate_knows_the_driver_and_one_the_compiler() {
    let knows = |(_, used): &(String, BTreeSet<String>)| {
        used.contains("cudarc") || used.contains("libloading")
    };
    let knowing: Vec<String> = actual()
        .into_iter()
        .filter(knows)
        .map(|(name, _)| name)
        .collect();
    assert_eq!(knowing, ["cuda-compile", "gpu-common"]);
}
