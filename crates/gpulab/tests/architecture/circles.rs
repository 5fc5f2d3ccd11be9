//! No files of a crate use each other in a circle.
//!
//! A file uses the files that define what it imports or names, however that is re-exported on the
//! way. To re-export is not to use, and a `tests` module does not count.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};
use walkdir::WalkDir;

/// A path, such as `["crate", "worker", "Reply"]`, or a file's place below its crate's root.
type Names = Vec<String>;

#[derive(Default)]
struct File {
    defined: BTreeSet<String>,
    imports: Vec<Names>,
    used: Vec<Names>,
}

impl Visit<'_> for File {
    fn visit_item_use(&mut self, item: &ItemUse) {
        let paths = flattened(&item.tree, &[]);
        if matches!(item.vis, Visibility::Inherited) {
            self.used.extend(paths.clone());
        }
        self.imports.extend(paths);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names = path.segments.iter().map(|it| it.ident.to_string());
        self.used.push(names.collect());
        visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_item_mod(&mut self, _: &ItemMod) {}

    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        self.defined.insert(item.ident.to_string());
        visit::visit_item_struct(self, item);
    }

    fn visit_item_enum(&mut self, item: &syn::ItemEnum) {
        self.defined.insert(item.ident.to_string());
        visit::visit_item_enum(self, item);
    }
}

fn flattened(tree: &UseTree, before: &[String]) -> Vec<Names> {
    let with = |name: &dyn ToString| [before, &[name.to_string()]].concat();
    match tree {
        UseTree::Path(it) => flattened(&it.tree, &with(&it.ident)),
        UseTree::Name(it) => vec![with(&it.ident)],
        UseTree::Rename(it) => vec![with(&it.ident)],
        UseTree::Glob(_) => vec![with(&"*")],
        UseTree::Group(it) => it
            .items
            .iter()
            .flat_map(|it| flattened(it, before))
            .collect(),
    }
}

struct Crate(BTreeMap<Names, File>);

impl Crate {
    /// `files` are paths below `src`, each with its text.
    fn new(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let parsed = |(path, text): (String, String)| {
            let mut place: Names = path
                .trim_end_matches(".rs")
                .split('/')
                .map(String::from)
                .collect();
            place.pop_if(|last| ["mod", "lib", "main"].contains(&last.as_str()));
            let mut file = File::default();
            file.visit_file(&syn::parse_file(&text).unwrap());
            (place, file)
        };
        Self(files.into_iter().map(parsed).collect())
    }

    /// The file that defines what `path` names in the file `from`, if that is in this crate.
    fn home(&self, from: &[String], path: &[String]) -> Option<Names> {
        let mut place = from.to_vec();
        for (index, name) in path.iter().enumerate() {
            let child = [&place[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                // Each program under `bin` is a crate of its own.
                "crate" => place.truncate(if from.starts_with(&["bin".into()]) {
                    2
                } else {
                    0
                }),
                "super" => drop(place.pop()),
                "self" | "*" => {}
                _ if self.0.contains_key(&child) && index + 1 < path.len() => place = child,
                _ => match self.import_of(&place, name) {
                    Some(import) if import != path => return self.home(&place, import),
                    _ if index == 0 => return None,
                    _ if self.0.contains_key(&child) => place = child,
                    _ => break,
                },
            }
        }
        Some(place)
    }

    fn import_of(&self, place: &[String], name: &str) -> Option<&Names> {
        let is_local = |import: &&Names| {
            ["crate", "self", "super"].contains(&import[0].as_str())
                || self.0.contains_key(&[place, &import[..1]].concat())
        };
        let brings_it = |import: &&Names| match &import[..] {
            [.., last] if last == "*" => {
                let file = self.home(place, import).and_then(|it| self.0.get(&it));
                file.is_some_and(|file| file.defined.contains(name))
            }
            [.., last] => last == name,
            [] => false,
        };
        self.0
            .get(place)?
            .imports
            .iter()
            .filter(is_local)
            .find(brings_it)
    }

    /// The files that lead back to themselves.
    fn in_circles(&self) -> Vec<String> {
        let uses = |(place, file): (&Names, &File)| {
            let homes = file.used.iter().filter_map(|path| self.home(place, path));
            (place.clone(), homes.filter(|it| it != place).collect())
        };
        let graph: BTreeMap<Names, BTreeSet<Names>> = self.0.iter().map(uses).collect();
        let leads_back = |start: &&Names| {
            let (mut seen, mut next) = (BTreeSet::new(), vec![*start]);
            while let Some(place) = next.pop() {
                next.extend(
                    graph
                        .get(place)
                        .into_iter()
                        .flatten()
                        .filter(|it| seen.insert(*it)),
                );
            }
            seen.contains(start)
        };
        graph
            .keys()
            .filter(leads_back)
            .map(|it| it.join("/"))
            .collect()
    }
}

#[test]
fn the_crates_have_no_circles() {
    let mut found = Vec::new();
    for folder in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).unwrap() {
        let folder = folder.unwrap();
        let src = folder.path().join("src");
        let files = WalkDir::new(&src).into_iter().filter_map(|entry| {
            let file = entry.unwrap().into_path();
            let name = file
                .strip_prefix(&src)
                .unwrap()
                .to_str()?
                .replace('\\', "/");
            // Beside a library, `main.rs` is a program of one file.
            let is_apart = name == "main.rs" && src.join("lib.rs").exists();
            (name.ends_with(".rs") && !is_apart).then(|| (name, fs::read_to_string(&file).unwrap()))
        });
        let places = Crate::new(files).in_circles().into_iter();
        found.extend(places.map(|place| format!("{}/src/{place}", folder.file_name().display())));
    }
    assert!(found.is_empty(), "these files are in circles: {found:#?}");
}

#[test]
fn a_circle_is_seen_through_re_exports() {
    let with_b = |b: &str| {
        let files = [
            ("lib.rs", "mod a; mod b; pub use a::*; pub use b::B;"),
            ("a.rs", "use crate::B; pub struct A(B);"),
            ("b.rs", b),
        ];
        Crate::new(files.map(|(path, text)| (path.to_owned(), text.to_owned()))).in_circles()
    };
    assert!(with_b("pub struct B; mod tests { use crate::A; }").is_empty());
    assert_eq!(with_b("use crate::A; pub struct B;"), ["a", "b"]);
    assert_eq!(with_b("pub struct B(Box<super::a::A>);"), ["a", "b"]);
}
