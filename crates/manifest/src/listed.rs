//! Reads one case of a manifest, and names it.

use exercise::{MAX_ELEMENTS, MINIATURE_SUFFIX};

use crate::arguments::Arguments;
use crate::document::{Found, Item};
use crate::fill_rule::FillRule;
use crate::formula::{Formula, Scope};
use crate::instance::Changes;

const MAX_CASES: usize = 100;
const MAX_NAME: usize = 60;

/// A case, as it is written.
#[derive(Clone)]
pub(crate) struct Listed {
    pub(crate) name: Option<String>,
    pub(crate) is_edge: Option<bool>,
    pub(crate) is_reordered: bool,
    pub(crate) sizes: Vec<usize>,
    pub(crate) changes: Changes,
    /// What its changes add to a name that is made up for it.
    suffix: String,
}

impl Listed {
    pub(crate) fn read_all(list: Item<'_>, arguments: &Arguments) -> Found<Vec<Self>> {
        let cases = list.list()?;
        if cases.len() > MAX_CASES {
            return Err(list.must_be(&format!("a list of {MAX_CASES} cases at most")));
        }
        cases.iter().map(|it| Self::read(*it, arguments)).collect()
    }

    /// A case that has these sizes, and changes nothing.
    pub(crate) fn plain(sizes: Vec<usize>, at: usize) -> Self {
        Self {
            name: None,
            is_edge: None,
            is_reordered: false,
            sizes,
            changes: Changes {
                at,
                ..Changes::default()
            },
            suffix: String::new(),
        }
    }

    fn read(item: Item<'_>, arguments: &Arguments) -> Found<Self> {
        let parameters = arguments.signature.names();
        let table = item.table(&[&parameters[..], &["name", "edge", "reordered"]].concat())?;
        let own_key = |key| table.get(key).filter(|_| !parameters.contains(&key));
        let sizes = arguments
            .sizes
            .iter()
            .map(|it| size(table.required(&it.name, &format!("{{ {} = 1000 }}", it.name))?));
        let mut case = Self {
            name: own_key("name").map(name).transpose()?,
            is_edge: own_key("edge").map(Item::boolean).transpose()?,
            is_reordered: own_key("reordered").map(Item::boolean).transpose()? == Some(true),
            ..Self::plain(sizes.collect::<Found<_>>()?, table.at)
        };
        for parameter in &arguments.signature.parameters {
            let key = &parameter.name;
            let is_size = arguments.sizes.iter().any(|it| it.name == *key);
            let Some(item) = table.get(key).filter(|_| !is_size) else {
                continue;
            };
            case.suffix += &format!("-{key}");
            if let Some(array) = arguments.arrays.iter().find(|it| it.parameter.name == *key) {
                let usual = array.fill.clone().unwrap_or(FillRule::RANDOM);
                let fill = usual.in_case(item, parameter)?;
                case.changes.fills.insert(key.clone(), fill);
            } else {
                case.suffix
                    .extend(item.number().ok().map(|it| it.to_string()));
                case.changes
                    .scalars
                    .insert(key.clone(), Formula::read(item)?);
            }
        }
        Ok(case)
    }

    /// Such as `40000000` or `8192x8192-radius2`, unless it has a name of its own.
    pub(crate) fn scored_name(&self) -> String {
        let sizes: Vec<String> = self.sizes.iter().map(usize::to_string).collect();
        let made_up = || sizes.join("x") + &self.suffix;
        self.name.clone().unwrap_or_else(made_up)
    }

    /// The same, but that a single size has its name first, as in `n1000`.
    pub(crate) fn awkward_name(&self, arguments: &Arguments) -> String {
        match (&self.name, &arguments.sizes[..]) {
            (None, [size]) => size.name.clone() + &self.scored_name(),
            _ => self.scored_name(),
        }
    }
}

fn size(item: Item<'_>) -> Found<usize> {
    let size = Formula::read(item)?.value(&Scope::new())?.whole();
    let size = size.and_then(|it| usize::try_from(it).ok());
    size.filter(|&it| it <= MAX_ELEMENTS).ok_or_else(|| {
        let most = gpu_common::text::count(MAX_ELEMENTS as u64);
        item.must_be(&format!("a whole number from 0 to {most}"))
    })
}

fn name(item: Item<'_>) -> Found<String> {
    let name = item.string()?;
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if !is_plain || name.len() > MAX_NAME || name.ends_with(MINIATURE_SUFFIX) {
        return Err(item.must_be(&format!(
            "one word of up to {MAX_NAME} letters, digits, `-` and `_`, \
             which does not end in `{MINIATURE_SUFFIX}`"
        )));
    }
    Ok(name.to_owned())
}
