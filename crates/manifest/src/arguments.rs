//! Reads `function` and `[arguments]`: what each parameter is given, in terms of the scalars.

use std::collections::BTreeMap;

use gpu_common::Unit;

use crate::document::{Found, Item, Mistake, Table};
use crate::fill_rule::{FILL_KEYS, FillRule};
use crate::formula::Formula;
use crate::signature::{EXAMPLE, Parameter, Signature};

const OUTPUT_KEYS: [&str; 4] = [
    "tolerance",
    "absolute_tolerance",
    "relative_tolerance",
    "any_order",
];

pub(crate) struct Arguments {
    pub(crate) signature: Signature,
    /// The scalars that a length depends on, and that have no default. They name a case, and they
    /// are what shrinks.
    pub(crate) sizes: Vec<Parameter>,
    pub(crate) defaults: BTreeMap<String, Formula>,
    pub(crate) arrays: Vec<ArrayRule>,
    /// The fewest bytes that a solution moves, if that is not each array once.
    pub(crate) traffic: Option<Formula>,
    pub(crate) operations: Option<(Unit, Formula)>,
}

pub(crate) struct ArrayRule {
    pub(crate) parameter: Parameter,
    pub(crate) length: Formula,
    /// Nothing for an output that starts uninitialised.
    pub(crate) fill: Option<FillRule>,
    pub(crate) output: Option<OutputRule>,
}

pub(crate) struct OutputRule {
    pub(crate) absolute: Option<Formula>,
    pub(crate) relative: Option<Formula>,
    pub(crate) any_order: bool,
}

impl Arguments {
    /// `top_keys` are those that belong above every table.
    pub(crate) fn read(top: Table<'_>, top_keys: &[&str]) -> Found<Self> {
        let function = top.required("function", &format!("function = {EXAMPLE}"))?;
        let signature = Signature::read(function)?;
        let table = top.required("arguments", "[arguments], with a line for each array")?;
        let names = signature.names();
        let mut strays = top_keys.iter().filter(|key| !names.contains(key));
        if let Some((key, value)) =
            strays.find_map(|key| Some((key, table.value.get_ref().get(*key)?)))
        {
            return Err(Item { key, value }.must_be("above [arguments]; move it there"));
        }
        let table = table.table(&names)?;

        let mut parameters = signature.parameters.iter();
        let integer = parameters.find(|it| !it.is_array && it.is_whole());
        let length = format!("length = \"{}\"", integer.map_or("n", |it| &it.name));
        let (mut defaults, mut arrays) = (BTreeMap::new(), Vec::new());
        for parameter @ Parameter { name, .. } in &signature.parameters {
            if parameter.is_array {
                let item = table.required(name, &format!("{name} = {{ {length} }}"))?;
                arrays.push(ArrayRule::read(item, parameter, &length)?);
            } else if let Some(default) = table.optional(name, Formula::read)? {
                defaults.insert(name.clone(), default);
            }
        }
        let is_size = |it: &&Parameter| {
            let is_free = !it.is_array && it.is_whole() && !defaults.contains_key(&it.name);
            is_free && arrays.iter().any(|array| array.length.mentions(&it.name))
        };
        let sizes: Vec<Parameter> = signature
            .parameters
            .iter()
            .filter(is_size)
            .cloned()
            .collect();
        if arrays.iter().all(|array| array.output.is_none()) {
            let message = "nothing would be checked; give an array `output = true`";
            return Err(Mistake::new(table.at, message));
        }
        if sizes.is_empty() {
            let message = "the problem has no size; make a length depend on an integer parameter \
                           that has no value here, such as `n`, and give that in each case";
            return Err(Mistake::new(table.at, message));
        }
        Ok(Self {
            signature,
            sizes,
            defaults,
            arrays,
            traffic: top.optional("traffic", Formula::read)?,
            operations: operations(top)?,
        })
    }
}

fn operations(top: Table<'_>) -> Found<Option<(Unit, Formula)>> {
    let (unit, item) = match (top.get("operations"), top.get("tensor_operations")) {
        (None, None) => return Ok(None),
        (Some(item), None) => (Unit::Float, item),
        (None, Some(item)) => (Unit::Tensor, item),
        (Some(item), Some(_)) => {
            return Err(item.must_be("left out, where `tensor_operations` is given"));
        }
    };
    Ok(Some((unit, Formula::read(item)?)))
}

impl ArrayRule {
    /// `example` is a length to suggest.
    fn read(item: Item<'_>, parameter: &Parameter, example: &str) -> Found<Self> {
        let table = item.table(&[&["length", "output"][..], &FILL_KEYS, &OUTPUT_KEYS].concat())?;
        let name = &parameter.name;
        let is_output = match (
            table.optional("output", Item::boolean)?,
            parameter.is_writable,
        ) {
            (None, true) => Err(format!(
                "`{name}` is not const, so say whether it is checked: `output = true` or `false`"
            )),
            (Some(true), false) => Err(format!("`{name}` is const, and so cannot be an output")),
            (said, _) => Ok(said == Some(true)),
        };
        let is_output = is_output.map_err(|message| item.mistake(message))?;
        let first_of = |keys: [&str; 4]| keys.into_iter().find_map(|key| table.get(key));
        if let Some(stray) = first_of(OUTPUT_KEYS).filter(|_| !is_output) {
            return Err(stray.must_be("left out, as it is for an output alone"));
        }
        let is_filled = !is_output || first_of(FILL_KEYS).is_some();
        let fill = is_filled.then(|| FillRule::RANDOM.changed_by(table, parameter));
        let output = is_output.then(|| OutputRule::read(table, parameter));
        Ok(Self {
            parameter: parameter.clone(),
            length: Formula::read(table.required("length", example)?)?,
            fill: fill.transpose()?,
            output: output.transpose()?,
        })
    }
}

impl OutputRule {
    fn read(table: Table<'_>, parameter: &Parameter) -> Found<Self> {
        let formula = |key| table.optional(key, Formula::read);
        let both = formula("tolerance")?;
        // On integers, a tolerance of 1 is meant as one level and not as all of the answer.
        let absolute = formula("absolute_tolerance")?.or(both.clone());
        let relative = formula("relative_tolerance")?.or(both.filter(|_| !parameter.is_whole()));
        if absolute.is_none() && relative.is_none() && !parameter.is_whole() {
            let message = format!(
                "right solutions may round `{}` differently; add `tolerance = 1e-5` or the like, \
                 or `tolerance = 0` if they cannot",
                parameter.name
            );
            return Err(Mistake::new(table.at, message));
        }
        Ok(Self {
            absolute,
            relative,
            any_order: table.optional("any_order", Item::boolean)? == Some(true),
        })
    }
}
