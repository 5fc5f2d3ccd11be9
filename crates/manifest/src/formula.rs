//! Arithmetic on a problem's scalars, such as `"(n + 255) / 256"`. As in C, whole numbers divide
//! without a remainder.

use std::collections::BTreeMap;

use gpu_common::text;
use winnow::ascii::{float, multispace0};
use winnow::combinator::{alt, delimited, preceded, separated_foldl1};
use winnow::token::{one_of, take_while};
use winnow::{Parser, Result as Parsed};

use crate::document::{Found, Item, Mistake};
use crate::number::Number;

/// It bounds how deeply a formula can nest.
const MAX_LENGTH: usize = 200;

/// The scalars that have a value so far.
pub(crate) type Scope = BTreeMap<String, Number>;

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    /// Where it stands in the manifest.
    pub(crate) at: usize,
    tree: Tree,
}

#[derive(Clone, Debug)]
enum Tree {
    Number(Number),
    Name(String),
    Root(Box<Tree>),
    Binary(Box<Tree>, char, Box<Tree>),
}

impl Formula {
    /// Reads a number, or arithmetic in quotes.
    pub(crate) fn read(item: Item<'_>) -> Found<Self> {
        let tree = match item.string() {
            Ok(text) if text.len() > MAX_LENGTH => {
                return Err(item.must_be(&format!("at most {MAX_LENGTH} characters long")));
            }
            Ok(text) => sum.parse(text).map_err(|error| {
                item.mistake(format!(
                    "cannot read `{}` in \"{text}\"; a formula has numbers, scalars, \
                     + - * / %, sqrt() and parentheses",
                    &text[error.offset()..]
                ))
            })?,
            Err(_) => Tree::Number(item.number()?),
        };
        let at = item.at();
        Ok(Self { at, tree })
    }

    pub(crate) fn constant(number: Number) -> Self {
        let tree = Tree::Number(number);
        Self { at: 0, tree }
    }

    pub(crate) fn mentions(&self, scalar: &str) -> bool {
        self.tree.mentions(scalar)
    }

    pub(crate) fn value(&self, scope: &Scope) -> Found<Number> {
        let value = self.tree.value(scope);
        value.map_err(|message| Mistake::new(self.at, message))
    }
}

impl Tree {
    fn binary(left: Self, operator: char, right: Self) -> Self {
        Self::Binary(left.into(), operator, right.into())
    }

    fn mentions(&self, scalar: &str) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Name(name) => name == scalar,
            Self::Root(inner) => inner.mentions(scalar),
            Self::Binary(left, _, right) => left.mentions(scalar) || right.mentions(scalar),
        }
    }

    fn value(&self, scope: &Scope) -> Result<Number, String> {
        let value = match self {
            Self::Number(number) => return Ok(*number),
            Self::Name(name) => {
                return scope.get(name).copied().ok_or_else(|| {
                    let advice = text::suggest(name, scope.keys().map(String::as_str));
                    format!("`{name}` is not a scalar that this formula can use; {advice}")
                });
            }
            Self::Root(inner) => Some(Number::Float(inner.value(scope)?.float().sqrt())),
            Self::Binary(left, operator, right) => {
                apply(left.value(scope)?, *operator, right.value(scope)?)
            }
        };
        let undefined = "this formula overflows, divides by 0 or takes the root of a negative";
        let value = value.filter(|it| it.float().is_finite());
        value.ok_or_else(|| undefined.to_owned())
    }
}

fn apply(left: Number, operator: char, right: Number) -> Option<Number> {
    let (Number::Int(a), Number::Int(b)) = (left, right) else {
        let (x, y) = (left.float(), right.float());
        return Some(Number::Float(match operator {
            '+' => x + y,
            '-' => x - y,
            '*' => x * y,
            '/' => x / y,
            _ => x % y,
        }));
    };
    let whole = match operator {
        '+' => a.checked_add(b),
        '-' => a.checked_sub(b),
        '*' => a.checked_mul(b),
        '/' => a.checked_div(b),
        _ => a.checked_rem(b),
    };
    whole.map(Number::Int)
}

fn sum(input: &mut &str) -> Parsed<Tree> {
    let product = separated_foldl1(factor, one_of(['*', '/', '%']), Tree::binary);
    separated_foldl1(product, one_of(['+', '-']), Tree::binary).parse_next(input)
}

fn factor(input: &mut &str) -> Parsed<Tree> {
    let zero = || Tree::Number(Number::Int(0));
    let negated = preceded('-', factor).map(|it| Tree::binary(zero(), '-', it));
    let root = delimited("sqrt(", sum, ')').map(|it| Tree::Root(it.into()));
    let name = take_while(1.., |c: char| c.is_ascii_alphanumeric() || c == '_')
        .verify(|name: &str| !name.starts_with(|c: char| c.is_ascii_digit()))
        .map(|name: &str| Tree::Name(name.to_owned()));
    let number = float.with_taken().map(|(value, digits): (f64, &str)| {
        Tree::Number(digits.parse().map_or(Number::Float(value), Number::Int))
    });
    let any = alt((negated, root, delimited('(', sum, ')'), name, number));
    delimited(multispace0, any, multispace0).parse_next(input)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn value(text: &str, n: i32) -> Option<Number> {
        let scope = Scope::from([("n".to_owned(), Number::Int(n.into()))]);
        sum.parse(text).ok()?.value(&scope).ok()
    }

    #[test]
    fn one_float_makes_a_float() {
        assert_eq!(
            value("1 / 2 + 1e0 / sqrt(n)", 16),
            Some(Number::Float(0.25))
        );
    }

    #[test]
    fn what_has_no_value_is_refused() {
        for text in ["", "n +", "2n", "n n", "(n", "m", "1 / (n - 4)", "sqrt(-n)"] {
            assert_eq!(value(text, 4), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn whole_numbers_behave_as_in_c(n in -999..999_i32, a in 1..99_i32, b in 1..99_i32) {
            let found = value(&format!(" {a} - n - -(n+{b}) / {a} * {b} % 7"), n);
            prop_assert_eq!(found, Some(Number::Int((a - n - -(n + b) / a * b % 7).into())));
        }
    }
}
