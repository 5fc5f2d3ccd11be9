//! Gathers the entries of a download from Canvas, Moodle or Blackboard into students.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::labels::{Blackboard, Canvas, Moodle};
use super::student::{Student, System};
use crate::names::{self, original_name};
use crate::place::Place;

const MAX_RECEIPT_BYTES: u64 = 1 << 20;
const ONLY_TEXT: &str = "text or a link was handed in, and no CUDA file";

/// An entry of a download, after its name.
pub(super) type Entry = (String, Place);

/// Takes out of `entries` those that have a label, and gives their owners.
pub(super) fn claim(entries: &mut Vec<Entry>, problems: &[&str]) -> Vec<Student> {
    let mut take = |has_label: fn(&str) -> bool| -> Vec<Entry> {
        entries
            .extract_if(.., |(name, _)| has_label(name))
            .collect()
    };
    // Canvas's label is the easiest to have by chance, so it comes last.
    let mut students = moodle(&take(|name| Moodle::parse(name).is_some()));
    students.extend(blackboard(&take(|name| Blackboard::parse(name).is_some())));
    let labelled = take(|name| Canvas::parse(name).is_some());
    match canvas(&labelled, problems) {
        Some(more) => students.extend(more),
        None => entries.extend(labelled),
    }
    students
}

/// The entries' labels, by owner.
fn by_owner<'a, Label, Owner: Ord>(
    entries: &'a [Entry],
    parse: impl Fn(&'a str) -> Option<Label>,
    owner: impl Fn(&Label) -> Owner,
) -> BTreeMap<Owner, Vec<(Label, &'a Entry)>> {
    let mut owners: BTreeMap<Owner, Vec<_>> = BTreeMap::new();
    for entry in entries {
        if let Some(label) = parse(&entry.0) {
            let labels = owners.entry(owner(&label)).or_default();
            labels.push((label, entry));
        }
    }
    owners
}

fn moodle(entries: &[Entry]) -> Vec<Student> {
    let owners = by_owner(entries, Moodle::parse, |label| (label.name, label.id));
    let student = |labels: Vec<(Moodle<'_>, &Entry)>| {
        let Moodle { name, id, .. } = labels[0].0;
        let number = id.map(|id| format!("_{id}")).unwrap_or_default();
        let mut student = Student {
            key: format!("{name}{number}_assignsubmission_file"),
            name: name.to_owned(),
            id: id.map(str::to_owned),
            system: Some(System::Moodle),
            ..Student::default()
        };
        for (label, (entry, place)) in labels {
            if label.plugin != "file" {
                student.doubt_if_no_code = Some(ONLY_TEXT.to_owned());
                continue;
            }
            if label.file.is_empty() {
                student.key.clone_from(entry);
            }
            student.add(label.file, place.clone());
        }
        student
    };
    owners.into_values().map(student).collect()
}

fn blackboard(entries: &[Entry]) -> Vec<Student> {
    let owners = by_owner(entries, Blackboard::parse, |label| label.title_and_user);
    // The title is what all the names start with.
    let first = owners.keys().next().copied().unwrap_or_default();
    let mut titles = first.rmatch_indices('_').map(|(at, _)| &first[..=at]);
    let title = titles.find(|title| owners.keys().all(|it| it.starts_with(title)));

    let student = |(head, mut labels): (&str, Vec<(Blackboard<'_>, &Entry)>)| {
        let times: BTreeSet<&str> = labels.iter().map(|(label, _)| label.time).collect();
        labels.retain(|(label, _)| Some(&label.time) == times.last());
        let receipt = labels.iter().find(|(label, _)| label.file.is_none());
        let (name, user) = (receipt.and_then(|(_, (_, place))| signature(place, head)))
            .unwrap_or_else(|| {
                let user = &head[title.map_or(0, str::len)..];
                (user.to_owned(), user.to_owned())
            });
        let mut student = Student {
            key: user.clone(),
            name,
            id: Some(user),
            system: Some(System::Blackboard),
            ..Student::default()
        };
        for (label, (_, place)) in labels {
            label.file.inspect(|file| student.add(file, place.clone()));
        }
        if times.len() > 1 {
            let latest = format!("the latest of {} attempts", times.len());
            student.doubt_if_no_code = Some(format!("{latest} has no CUDA file"));
            student.remarks.push(latest);
        } else if student.parts.is_empty() {
            student.doubt_if_no_code = Some(ONLY_TEXT.to_owned());
        }
        student
    };
    owners.into_iter().map(student).collect()
}

/// The name and the user in a receipt's first line, which is `Name: Ann Lee (alee)`.
fn signature(receipt: &Place, title_and_user: &str) -> Option<(String, String)> {
    let text = receipt.text(MAX_RECEIPT_BYTES).ok()?;
    let (_, line) = text.lines().next()?.split_once(':')?;
    let (name, user) = line.trim().strip_suffix(')')?.rsplit_once('(')?;
    let is_theirs = title_and_user.ends_with(&format!("_{user}"));
    is_theirs.then(|| (name.trim().to_owned(), user.to_owned()))
}

/// None if the numbers are not Canvas's, as in `ann_2026_10_saxpy.cu` or `hw_3_1041_saxpy.cu`.
fn canvas(entries: &[Entry], problems: &[&str]) -> Option<Vec<Student>> {
    let owners = by_owner(entries, Canvas::parse, |label| label.id);
    let is_alone = owners.len() == 1;
    let student = |(id, mut labels): (&str, Vec<(Canvas<'_>, &Entry)>)| {
        labels.sort_by_key(|(label, _)| label.file);
        let (latest, _) = labels.last()?;
        let files = || labels.iter().filter_map(|(label, _)| Some(label.file?.1));
        let repeats = files().count() - files().collect::<BTreeSet<_>>().len();
        if labels.iter().any(|it| it.0.name != latest.name) || (is_alone && repeats > 1) {
            return None;
        }
        let mut student = Student {
            key: format!("{}_{id}", latest.name),
            name: latest.name.to_owned(),
            id: Some(id.to_owned()),
            system: Some(System::Canvas),
            ..Student::default()
        };
        (student.remarks).extend(latest.is_late.then(|| "handed in late".to_owned()));

        let uploaded: BTreeSet<String> = files().map(str::to_lowercase).collect();
        let mut newest = BTreeMap::new();
        for (label, (_, place)) in &labels {
            let Some((_, file)) = label.file else {
                student.doubt_if_no_code = Some(ONLY_TEXT.to_owned());
                continue;
            };
            // `saxpy-1.cu` replaces `saxpy.cu`, but `part-2.zip` does not replace `part-1.zip`.
            let original = original_name(Path::new(file));
            let is_a_problems = |it: &&str| names::is_exactly(Path::new(&original), it);
            let is_a_series = uploaded.contains(&original) || problems.iter().any(is_a_problems);
            let series = if is_a_series { &original } else { file };
            if let Some((older, _)) = newest.insert(series.to_owned(), (file, place)) {
                (student.remarks).push(format!("a later upload replaces {older}"));
            }
        }
        let part = |(file, place): (&str, &Place)| (file.into(), place.clone());
        student.parts = newest.into_values().map(part).collect();
        Some(student)
    };
    owners.into_iter().map(student).collect()
}
