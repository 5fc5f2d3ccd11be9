//! Reads values out of TOML, so that each mistake knows where it is.

use gpu_common::text;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::number::Number;

/// What is wrong with a manifest.
#[derive(Debug)]
pub(crate) struct Mistake {
    /// The byte of the text at which it is.
    pub(crate) at: usize,
    /// The cause, and the fix.
    pub(crate) message: String,
}

pub(crate) type Found<T> = Result<T, Mistake>;

impl Mistake {
    pub(crate) fn new(at: usize, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { at, message }
    }

    /// Its line in `text`, counted from 1.
    pub(crate) fn line(&self, text: &str) -> usize {
        let before = text.bytes().take(self.at);
        1 + before.filter(|&byte| byte == b'\n').count()
    }
}

pub(crate) fn parse(text: &str) -> Found<Spanned<DeValue<'_>>> {
    let table = DeTable::parse(text)
        .map_err(|error| Mistake::new(error.span().map_or(0, |it| it.start), error.message()))?;
    Ok(Spanned::new(0..0, DeValue::Table(table.into_inner())))
}

/// A value, and the key that messages call it by.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    pub(crate) key: &'a str,
    pub(crate) value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Item<'a> {
    pub(crate) fn at(self) -> usize {
        self.value.span().start
    }

    pub(crate) fn mistake(self, message: impl Into<String>) -> Mistake {
        Mistake::new(self.at(), message)
    }

    pub(crate) fn must_be(self, what: &str) -> Mistake {
        self.mistake(format!("`{}` must be {what}", self.key))
    }

    pub(crate) fn string(self) -> Found<&'a str> {
        let string = self.value.get_ref().as_str();
        string.ok_or_else(|| self.must_be("text in quotes"))
    }

    pub(crate) fn boolean(self) -> Found<bool> {
        let boolean = self.value.get_ref().as_bool();
        boolean.ok_or_else(|| self.must_be("true or false"))
    }

    pub(crate) fn number(self) -> Found<Number> {
        let number = match self.value.get_ref() {
            DeValue::Integer(it) => i128::from_str_radix(it.as_str(), it.radix())
                .ok()
                .map(Number::Int),
            DeValue::Float(it) => it.as_str().parse().ok().map(Number::Float),
            _ => None,
        };
        let number = number.filter(|it| !it.float().is_nan());
        number.ok_or_else(|| self.must_be("a number"))
    }

    /// A whole number from 1 to `most`.
    pub(crate) fn count(self, most: u64) -> Found<u64> {
        self.within(1, most)
    }

    pub(crate) fn within(self, least: u64, most: u64) -> Found<u64> {
        let count = self.number()?.whole().and_then(|it| it.try_into().ok());
        count
            .filter(|it| (least..=most).contains(it))
            .ok_or_else(|| {
                self.must_be(&format!(
                    "a whole number from {least} to {}",
                    text::count(most)
                ))
            })
    }

    pub(crate) fn list(self) -> Found<Vec<Self>> {
        let list = self.value.get_ref().as_array();
        let list = list.ok_or_else(|| self.must_be("a list in [ ]"))?;
        Ok(list.iter().map(|value| Self { value, ..self }).collect())
    }

    /// A table that has none but the `known` keys.
    pub(crate) fn table(self, known: &[&str]) -> Found<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| {
            let (key, known) = (self.key, known.join(", "));
            self.mistake(format!(
                "`{key}` needs a table in {{ }} here, with keys from: {known}"
            ))
        })?;
        let is_known = |key: &str| known.contains(&key);
        if let Some(key) = entries.keys().find(|key| !is_known(key.get_ref())) {
            let advice = text::suggest(key.get_ref(), known.iter().copied());
            let message = format!("there is no key `{}` here; {advice}", key.get_ref());
            return Err(Mistake::new(key.span().start, message));
        }
        let at = self.at();
        Ok(Table { at, entries })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    pub(crate) at: usize,
    entries: &'a DeTable<'a>,
}

impl<'a> Table<'a> {
    pub(crate) fn get(self, key: &str) -> Option<Item<'a>> {
        let (key, value) = self.entries.iter().find(|(it, _)| it.get_ref() == key)?;
        let key = key.get_ref();
        Some(Item { key, value })
    }

    /// What `read` makes of a key's value, if the key is there.
    pub(crate) fn optional<T>(
        self,
        key: &str,
        read: impl FnOnce(Item<'a>) -> Found<T>,
    ) -> Found<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// `example` is what to write if it is missing.
    pub(crate) fn required(self, key: &str, example: &str) -> Found<Item<'a>> {
        let missing = || format!("`{key}` is missing; add it, as in {example}");
        self.get(key)
            .ok_or_else(|| Mistake::new(self.at, missing()))
    }
}
