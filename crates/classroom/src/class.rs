//! A class: who handed in what, who is on the roster, and what the instructor has overridden.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use gpu_common::text;
use grader::Course;

use crate::download::{Download, Student};
use crate::lists::Lists;
use crate::overrides::{self, Override};
use crate::roster::{Roster, id_key, name_keys};
use crate::seats::{self, Index, Seat};

/// Everything about a class that is known before it is graded.
pub struct Class {
    pub(crate) download: Download,
    pub(crate) roster: Option<Roster>,
    pub(crate) canvas_column: Option<String>,
    /// One for each line of the gradebook.
    pub(crate) seats: Vec<Seat>,
    /// By seat.
    pub(crate) overrides: BTreeMap<usize, Override>,
    /// The seats under their results' names, under their ids, and under their names.
    indexes: [Index; 3],
}

impl Class {
    /// Reads the `submissions` and the `lists`, so that a mistake in them shows before any grading.
    pub fn read(
        submissions: &Path,
        results: &Path,
        lists: &Lists,
        course: &Course,
    ) -> Result<Self> {
        let download = Download::read(submissions, results, &course.known_problems)?;
        let roster = lists.roster.as_deref().map(Roster::read).transpose()?;
        let seats = seats::seat(&download, roster.as_ref());
        if let Some(file) = &lists.roster {
            let strangers = seats.iter().filter(|seat| seat.person.is_none()).count();
            ensure!(
                strangers < download.students.len(),
                "nobody who handed in work, such as {}, is on the roster {}; it needs their names or ids",
                download.students[0].name,
                file.display()
            );
        }
        let mut class = Self {
            indexes: indexes(&seats, &download.students),
            download,
            roster,
            canvas_column: lists.canvas_column.clone(),
            seats,
            overrides: BTreeMap::new(),
        };
        if let Some(file) = lists.overrides_for(results) {
            class.overrides = overrides::read(&file, course, |who| class.seat_of(who))?;
        }
        class.leave_out();
        Ok(class)
    }

    /// A path in the overrides names one of a person's several submissions, or a file within one.
    fn leave_out(&mut self) {
        let students = &mut self.download.students;
        for (&seat, changes) in &self.overrides {
            let (seat, mut paths) = (&mut self.seats[seat], changes.left_out.clone());
            seat.rivals.retain(|&at| {
                let named = paths.extract_if(.., |path| *path == Path::new(&students[at].key));
                named.count() == 0
            });
            if let [only] = seat.rivals[..] {
                (seat.student, seat.doubt) = (Some(only), None);
            }
            if let Some(at) = seat.student {
                students[at].left_out.extend(paths);
            }
        }
    }

    /// Those who handed in work.
    pub fn students(&self) -> &[Student] {
        &self.download.students
    }

    /// The one of those who has this name or id.
    pub fn student(&self, who: &str) -> Result<&Student> {
        let at = self.seats[self.seat_of(who)?].student;
        let at = at.with_context(|| format!("`{who}` has no work to grade"))?;
        Ok(&self.students()[at])
    }

    /// How many handed in work, and through which system.
    pub fn summary(&self) -> String {
        self.download.summary()
    }

    /// What in the download will count for nobody.
    pub fn warnings(&self) -> Vec<String> {
        let strays = (self.download.strays.iter())
            .map(|stray| format!("nobody is graded on {stray}; move it into its owner's folder"));
        let strangers = (self.seats.iter())
            .filter(|seat| self.roster.is_some() && seat.person.is_none())
            .map(|seat| format!("{} is not on the roster, so is in no import", seat.name));
        let warnings = strays.chain(strangers);
        warnings.map(|line| text::printable(&line)).collect()
    }

    fn seat_of(&self, who: &str) -> Result<usize> {
        let [keys, ids, names] = &self.indexes;
        let found = (keys.find([who.to_owned()]))
            .or_else(|| ids.find([id_key(who)]))
            .or_else(|| names.find(name_keys(who)));
        match Vec::from_iter(found.unwrap_or_default())[..] {
            [only] => Ok(only),
            [] => bail!("there is no student `{who}`; --dry-run lists their names and ids"),
            ref several => {
                let ids: Vec<_> = several.iter().map(|&at| &*self.seats[at].id).collect();
                bail!(
                    "`{who}` could be several students; give an id: {}",
                    ids.join(" or ")
                )
            }
        }
    }
}

fn indexes(seats: &[Seat], students: &[Student]) -> [Index; 3] {
    let [mut keys, mut ids, mut names] = <[Index; 3]>::default();
    for (at, seat) in seats.iter().enumerate() {
        keys.add(at, [seat.id.clone()]);
        names.add(at, name_keys(&seat.name));
        if let Some(student) = seat.student.map(|it| &students[it]) {
            let own = [&student.id, &student.email].into_iter().flatten();
            keys.add(at, [student.key.clone()]);
            ids.add(at, own.map(|id| id_key(id)));
        }
        if let Some(person) = &seat.person {
            let own = [&person.id, &person.number, &person.login, &person.email];
            ids.add(at, own.map(|id| id_key(id)));
        }
    }
    [keys, ids, names]
}
