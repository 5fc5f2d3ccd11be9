//! Gathers the folders of Gradescope's export into students, by its `submission_metadata.yml`.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use yaml_rust2::{Yaml, YamlLoader};

use super::labelled::Entry;
use super::student::{Student, System};

const METADATA: &str = "submission_metadata.yml";
/// It holds every earlier attempt's results too.
const MAX_METADATA_BYTES: u64 = 256 << 20;

/// Takes out of `entries` those that the metadata lists, and gives their owners.
pub(super) fn claim(entries: &mut Vec<Entry>) -> Result<Vec<Student>> {
    let Some(at) = entries.iter().position(|(name, _)| name == METADATA) else {
        return Ok(Vec::new());
    };
    let text = entries.remove(at).1.text(MAX_METADATA_BYTES);
    let documents = text
        .and_then(|text| Ok(YamlLoader::load_from_str(&text)?))
        .with_context(|| format!("cannot read {METADATA}; export the submissions again"))?;
    let mut submissions: Vec<(&str, &Yaml)> = (documents.iter())
        .filter_map(Yaml::as_hash)
        .flatten()
        .filter_map(|(folder, about)| Some((folder.as_str()?, about)))
        .collect();
    // Later ones come last, and so replace a student's earlier ones.
    submissions
        .sort_by_key(|(folder, about)| (about[":created_at"].as_str(), folder.len(), *folder));

    let mut unclaimed: BTreeMap<_, _> = entries.drain(..).collect();
    let mut students = BTreeMap::new();
    for (folder, about) in submissions {
        let Some(submitters) = about[":submitters"].as_vec().filter(|it| !it.is_empty()) else {
            continue;
        };
        let place = unclaimed.remove(folder);
        for submitter in submitters {
            let mut student = student(submitter, folder);
            match &place {
                Some(place) => student.add(folder, place.clone()),
                None => student.doubt_if_no_code = Some(format!("the export lacks {folder}")),
            }
            if submitters.len() > 1 {
                let remark = format!("in a group of {}", submitters.len());
                student.remarks.push(remark);
            }
            students.insert((student.key.clone(), student.email.clone()), student);
        }
    }
    entries.extend(unclaimed);
    Ok(students.into_values().collect())
}

fn student(submitter: &Yaml, folder: &str) -> Student {
    let field = |key: &str| match &submitter[key] {
        Yaml::String(text) | Yaml::Real(text) if !text.is_empty() => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        _ => None,
    };
    let name = field(":name").unwrap_or_else(|| folder.to_owned());
    let id = field(":sid").or_else(|| field(":email"));
    Student {
        key: format!("{name}_{}", id.as_deref().unwrap_or(folder)),
        name,
        id,
        email: field(":email"),
        system: Some(System::Gradescope),
        ..Student::default()
    }
}
