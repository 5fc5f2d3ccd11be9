//! The docs point only at what is there, in the repository and in the folder that `init` writes.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use walkdir::WalkDir;

use crate::desk::Desk;

/// A word that starts with one of these is a path from the top of the repository.
const TOP_FOLDERS: [&str; 5] = ["benches/", "crates/", "docs/", "kernels/", "xtask/"];

#[test]
fn every_link_in_the_repository_leads_somewhere() {
    let pages = files(&repository(), &["md"]);
    assert!(pages.len() > 40);
    assert_none(&pages, dead_links);
}

#[test]
fn every_page_that_the_code_names_is_there() {
    let top = repository();
    let mut code = files(&top, &["rs", "cu", "cuh", "h", "py"]);
    // Tests hold files as earlier releases wrote them.
    code.retain(|file| {
        !file
            .strip_prefix(&top)
            .unwrap()
            .iter()
            .any(|it| it == "tests")
    });
    assert!(code.len() > 100);
    assert_none(&code, |file| {
        let mut absent = absent_paths(file, &top);
        absent.retain(|path| path.starts_with("docs/"));
        absent
    });
}

#[test]
fn what_init_writes_needs_nothing_else() {
    let desk = Desk::new();
    desk.run("init .").expect(0, &[]);
    let top = desk.path("");
    let readers = fs::read_dir(desk.path("docs")).unwrap();
    let readers: Vec<_> = readers.map(|it| it.unwrap().file_name()).collect();
    assert_eq!(readers, ["student"]);

    let written = files(&top, &["md", "cu", "cuh"]);
    assert!(written.len() > 50);
    assert_none(&files(&top, &["md"]), dead_links);
    assert_none(&written, |file| absent_paths(file, &top));
    assert_none(&written, |file| {
        let needs_source = |line: &&str| line.contains("cargo") || line.contains("solutions/");
        read(file)
            .lines()
            .filter(needs_source)
            .map(str::to_owned)
            .collect()
    });
}

/// A problem's file is found by its name at any depth, so no other file may have such a name.
#[test]
fn nothing_that_init_writes_is_taken_for_a_students_work() {
    let desk = Desk::new();
    desk.run("init class/ada").expect(0, &[]);
    desk.run("batch class --out results").expect(0, &[]);
    let result: serde_json::Value =
        serde_json::from_str(&desk.read("results/students/ada.json")).unwrap();
    let rows = result["report"]["rows"].as_array().unwrap();
    assert!(!rows.is_empty());
    for row in rows {
        assert_eq!(row["status"], "not-started", "{row}");
    }
}

#[test]
fn a_dead_link_and_an_absent_path_are_noticed() {
    let desk = Desk::new();
    desk.write("b.md", "# On a Mac: `clang`\n\n```sh\n# comment\n```\n");
    desk.write(
        "a.md",
        "# Top\n[1](#top) [2](b.md#on-a-mac-clang) [3](https://example.com)\n\
         [4](b.md#comment) ![5](c.png) [6](#bottom)\n\
         See `kernels/`, and then kernels/lab.",
    );
    let page = desk.path("a.md");
    assert_eq!(dead_links(&page), ["b.md#comment", "c.png", "#bottom"]);
    assert_eq!(absent_paths(&page, &desk.path("")), ["kernels/lab"]);
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()
}

/// The files with these extensions, apart from what is hidden or built.
fn files(top: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    WalkDir::new(top)
        .min_depth(1)
        .into_iter()
        .filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            !name.starts_with('.') && name != "target"
        })
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| {
            extensions
                .iter()
                .any(|it| path.extension() == Some(it.as_ref()))
        })
        .collect()
}

#[track_caller]
fn assert_none(files: &[PathBuf], faults_of: impl Fn(&Path) -> Vec<String>) {
    let mut report = String::new();
    for file in files {
        for fault in faults_of(file) {
            report += &format!("{}: {fault}\n", file.display());
        }
    }
    assert!(report.is_empty(), "\n{report}");
}

/// The relative links and images of a page whose file or heading is missing.
fn dead_links(page: &Path) -> Vec<String> {
    let leads_somewhere = |link: &str| {
        let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = match path {
            "" => page.to_owned(),
            _ => page.with_file_name(path),
        };
        target.exists() && (anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor))
    };
    Parser::new_ext(&read(page), Options::ENABLE_TABLES)
        .filter_map(|event| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                Some(dest_url.into_string())
            }
            _ => None,
        })
        .filter(|link| !link.contains("://") && !leads_somewhere(link))
        .collect()
}

/// The anchors of a page's headings: in lower case, with dashes for spaces and no other punctuation.
fn anchors(page: &Path) -> Vec<String> {
    let (mut anchors, mut words) = (Vec::new(), String::new());
    for event in Parser::new(&read(page)) {
        match event {
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::Text(text) | Event::Code(text) => words += &text,
            Event::End(TagEnd::Heading(_)) => anchors.push(
                words
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), ""),
            ),
            _ => {}
        }
    }
    anchors
}

/// The paths that a file names, in prose, code or comments, and that are not under `top`.
fn absent_paths(file: &Path, top: &Path) -> Vec<String> {
    read(file)
        .split(|c: char| !c.is_alphanumeric() && !"/._-".contains(c))
        .map(|word| word.trim_end_matches('.'))
        .filter(|word| TOP_FOLDERS.iter().any(|folder| word.starts_with(folder)))
        .filter(|path| !top.join(path).exists())
        .map(str::to_owned)
        .collect()
}
