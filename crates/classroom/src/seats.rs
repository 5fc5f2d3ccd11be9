//! Joins those who handed in work to those on the roster. Each seat is a line of the gradebook.

use std::collections::{BTreeMap, BTreeSet};

use crate::download::{Download, Student, System};
use crate::names::letters;
use crate::roster::{Person, Roster, id_key, name_keys};

/// What Moodle calls everybody under blind marking.
const BLIND: &str = "Participant";

/// Someone who is on the roster, or handed in work, or both.
#[derive(Default)]
pub(crate) struct Seat {
    pub(crate) name: String,
    pub(crate) id: String,
    /// Their place among the download's students.
    pub(crate) student: Option<usize>,
    pub(crate) person: Option<Person>,
    /// Their submissions, if there are several, which leaves `student` open.
    pub(crate) rivals: Vec<usize>,
    /// Why the work, or the lack of any, may not be theirs.
    pub(crate) doubt: Option<String>,
}

/// Places in a list, under each of the keys that they are known by.
#[derive(Default)]
pub(crate) struct Index(BTreeMap<String, BTreeSet<usize>>);

impl Index {
    pub(crate) fn add(&mut self, place: usize, keys: impl IntoIterator<Item = String>) {
        for key in keys.into_iter().filter(|key| !key.is_empty()) {
            self.0.entry(key).or_default().insert(place);
        }
    }

    /// Every place that has one of `keys`, unless there is none.
    pub(crate) fn find(&self, keys: impl IntoIterator<Item = String>) -> Option<BTreeSet<usize>> {
        let places = keys.into_iter().filter_map(|key| self.0.get(&key));
        Some(places.flatten().copied().collect()).filter(|it: &BTreeSet<_>| !it.is_empty())
    }
}

/// Everybody's seat, in order of name.
pub(crate) fn seat(download: &Download, roster: Option<&Roster>) -> Vec<Seat> {
    let students = &download.students;
    let mut seats = match roster {
        None => (0..students.len()).map(|at| alone(at, students)).collect(),
        Some(roster) => with_roster(download, roster),
    };
    seats.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
    seats
}

fn alone(at: usize, students: &[Student]) -> Seat {
    let Student { key, name, id, .. } = &students[at];
    let is_again = id.is_none() && key.starts_with(name) && key.ends_with(" (again)");
    Seat {
        name: if is_again { key } else { name }.clone(),
        id: id.clone().unwrap_or_default(),
        student: Some(at),
        ..Seat::default()
    }
}

fn with_roster(download: &Download, roster: &Roster) -> Vec<Seat> {
    let (students, finder) = (&download.students, Finder::new(roster));
    let mut work_of = vec![Vec::new(); roster.people.len()];
    let mut seats = Vec::new();
    // Work that may be that of someone who seems to have handed in nothing.
    let mut unplaced = download.stray_code().cloned();
    for (at, student) in students.iter().enumerate() {
        let owners = finder.owners(student);
        owners.iter().for_each(|&person| work_of[person].push(at));
        if owners.is_empty() {
            seats.push(alone(at, students));
        }
        if may_be_anothers(student, &owners, roster) {
            unplaced.get_or_insert_with(|| format!("the work of {}", student.name));
        }
    }

    for (person, work) in roster.people.iter().zip(work_of) {
        let seat = |student, doubt| Seat {
            name: person.label().to_owned(),
            id: person.best_id().to_owned(),
            student,
            person: Some(person.clone()),
            rivals: Vec::new(),
            doubt,
        };
        let keys: Vec<&str> = work.iter().map(|&at| &*students[at].key).collect();
        seats.push(match work[..] {
            [only] => seat(Some(only), None),
            [] => {
                let doubt = |work| format!("nothing was found, but {work} could be theirs");
                seat(None, unplaced.as_ref().map(doubt))
            }
            _ => {
                let doubt = format!("their work could be {}", keys.join(" or "));
                Seat {
                    rivals: work,
                    ..seat(None, Some(doubt))
                }
            }
        });
    }
    seats
}

/// By Canvas's own ids, work that has no owner is that of someone who has left. But it hands over a
/// group's work under one member's id, with the group's name.
fn may_be_anothers(student: &Student, owners: &BTreeSet<usize>, roster: &Roster) -> bool {
    let has_canvas_ids = [student.system, roster.system] == [Some(System::Canvas); 2];
    match owners.first() {
        None => !has_canvas_ids || student.name == "anon",
        Some(&owner) => {
            let names = name_keys(&roster.people[owner].name);
            has_canvas_ids && !names.contains(&letters(&student.name))
        }
    }
}

/// Looks people up on a roster.
struct Finder<'a> {
    roster: &'a Roster,
    ids: Index,
    other_ids: Index,
    names: Index,
    groups: Index,
}

impl<'a> Finder<'a> {
    fn new(roster: &'a Roster) -> Self {
        let [mut ids, mut other_ids, mut names, mut groups] = <[Index; 4]>::default();
        for (at, person) in roster.people.iter().enumerate() {
            let mailbox = person.email.split('@').next().unwrap_or_default();
            let others = [&*person.number, &person.login, &person.email, mailbox];
            ids.add(at, [id_key(&person.id)]);
            other_ids.add(at, others.map(id_key));
            names.add(at, name_keys(person.label()));
            groups.add(at, [letters(&person.group)]);
        }
        Self {
            roster,
            ids,
            other_ids,
            names,
            groups,
        }
    }

    /// A group's members, or else the one person whose work this is, or else nobody.
    fn owners(&self, student: &Student) -> BTreeSet<usize> {
        let has_groups = matches!(
            student.system,
            Some(System::Moodle | System::GitHubClassroom)
        );
        let group = self.groups.find([letters(&student.name)]);
        let members = group.filter(|_| has_groups);
        let owner = || self.candidates(student).filter(|people| people.len() == 1);
        members.or_else(owner).unwrap_or_default()
    }

    /// Canvas's and Moodle's own ids mean nothing outside them, so they meet no other kind.
    fn candidates(&self, student: &Student) -> Option<BTreeSet<usize>> {
        let id = student.id.as_ref().unwrap_or(&student.name);
        let ids = || [Some(id), student.email.as_ref()].into_iter().flatten();
        let among = |index: &Index| index.find(ids().map(|id| id_key(id)));
        let by_name = || self.names.find(name_keys(&student.name));
        // A group's number, or the school's, may be the same as somebody else's id.
        let by_id_and_name = || among(&self.ids).filter(|people| self.agree(people, student));
        match (student.system, self.roster.system) {
            (Some(System::Canvas), Some(System::Canvas)) => among(&self.ids),
            (Some(System::Moodle), Some(System::Moodle)) => by_id_and_name(),
            (Some(System::Canvas | System::Moodle), None) => by_id_and_name().or_else(by_name),
            (Some(System::Canvas | System::Moodle), Some(_)) => by_name(),
            (Some(_), Some(_)) => among(&self.other_ids).or_else(by_name),
            _ => (among(&self.other_ids).or_else(|| among(&self.ids))).or_else(by_name),
        }
    }

    /// Whether the name on the work could be that of one of `people`, or either has none.
    fn agree(&self, people: &BTreeSet<usize>, student: &Student) -> bool {
        let on_work = letters(&student.name);
        let is_on_work = |name: &String| {
            let words = name.split([' ', ',']).map(letters);
            let mut parts = words.filter(|word| word.len() > 2).chain(name_keys(name));
            name.is_empty() || parts.any(|part| on_work.contains(&part))
        };
        let mut names = people.iter().map(|&at| &self.roster.people[at].name);
        student.name == BLIND || names.any(is_on_work)
    }
}
