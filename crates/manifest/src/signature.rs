//! Reads the declaration of a problem's host function.

use gpu_common::text;

use crate::document::{Found, Item, Mistake};
use crate::number::Number;
use crate::types::{TYPES, Type};

const MAX_PARAMETERS: usize = 32;
const QUALIFIERS: [&str; 3] = ["const", "__restrict__", "__restrict"];
pub(crate) const EXAMPLE: &str = "\"void launch_twice(const float* in, float* out, int n)\"";

pub(crate) struct Signature {
    /// The declaration, on one line.
    pub(crate) text: String,
    pub(crate) parameters: Vec<Parameter>,
}

#[derive(Clone)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    /// Its type, or that of its elements.
    pub(crate) ty: &'static dyn Type,
    spelling: String,
    pub(crate) is_array: bool,
    /// Whether it is an array that the function may write to.
    pub(crate) is_writable: bool,
}

impl Signature {
    pub(crate) fn read(item: Item<'_>) -> Found<Self> {
        let words: Vec<&str> = item.string()?.split_whitespace().collect();
        let line = words.join(" ");
        Self::parse(line.trim_end_matches([';', ' '])).map_err(|reason| item.mistake(reason))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let (head, list) = (text.strip_suffix(')').and_then(|it| it.split_once('(')))
            .ok_or_else(|| format!("`function` must be a declaration, such as {EXAMPLE}"))?;
        let name = head.strip_prefix("void ").map(str::trim);
        let name = name.filter(|it| is_identifier(it)).ok_or(
            "`function` must be a host function that starts `void NAME(`; it launches the \
             kernels, and leaves a single result in an output of length 1",
        )?;
        let mut parameters: Vec<Parameter> = Vec::new();
        for declaration in list.split(',') {
            let parameter = Parameter::parse(declaration.trim())?;
            if parameters.iter().any(|it| it.name == parameter.name) {
                return Err(format!("two parameters are called `{}`", parameter.name));
            }
            if parameters.len() == MAX_PARAMETERS {
                return Err(format!("a function may have {MAX_PARAMETERS} parameters"));
            }
            parameters.push(parameter);
        }
        let text = format!("void {name}({})", list.trim());
        Ok(Self { text, parameters })
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.parameters.iter().map(|it| it.name.as_str()).collect()
    }
}

impl Parameter {
    fn parse(declaration: &str) -> Result<Self, String> {
        let spaced = declaration.replace('*', " * ");
        let mut words: Vec<&str> = spaced.split_whitespace().collect();
        let name = words
            .pop()
            .filter(|it| is_identifier(it) && !words.is_empty());
        let name = name.ok_or_else(|| {
            format!("cannot read the parameter `{declaration}`; write `TYPE name` or `TYPE* name`")
        })?;
        let star = words.iter().position(|&word| word == "*");
        let is_writable = star.is_some_and(|star| !words[..star].contains(&"const"));
        let is_array = star.map(|star| words.remove(star)).is_some();
        words.retain(|word| !QUALIFIERS.contains(word));

        let spelling = words.join(" ");
        let found = TYPES.iter().find(|(_, names)| names.contains(&&*spelling));
        let &(ty, _) = found.ok_or_else(|| {
            let advice = text::suggest(&spelling, TYPES.iter().map(|(_, names)| names[0]));
            format!("`{name}` has the type `{spelling}`, which a manifest cannot fill; {advice}")
        })?;
        if !is_array && ty.bounds().is_none() && ty.size() == 2 {
            return Err(format!(
                "a scalar cannot be a `{spelling}`; make `{name}` a float"
            ));
        }
        Ok(Self {
            name: name.to_owned(),
            ty,
            spelling,
            is_array,
            is_writable,
        })
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.ty.bounds().is_some()
    }

    /// `number` as a value of its type, or else a mistake `at` this byte.
    pub(crate) fn holding(&self, number: Number, at: usize) -> Found<Number> {
        self.ty.convert(number).ok_or_else(|| {
            let Self { name, spelling, .. } = self;
            Mistake::new(
                at,
                format!("{number} does not fit `{name}`, whose type is {spelling}"),
            )
        })
    }
}

fn is_identifier(word: &str) -> bool {
    let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_';
    word.starts_with(|c: char| !c.is_ascii_digit()) && word.chars().all(is_part)
}
