//! Reads `TYPE:VALUE`, `TYPE:COUNT:FILL` and structs of them, and puts the buffers on a device.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use exercise::random::Rng;
use gpu_common::{Argument, Buffer, Device, Slice, text};

use super::number::{self, Number};
use super::short::{Brain, Half};
use super::structure::{self, Packed};

const MAX_FILE_BYTES: u64 = 256 << 20;

/// Elements are made this many at a time, so that they are still in the cache when they are copied.
const CHUNK: usize = 1 << 16;

pub(super) enum Given {
    Scalar(Box<dyn Argument>),
    Buffer(Box<dyn Array>),
    Struct(Vec<Given>),
}

/// Every buffer among `given`, with its position: `2` for an argument, `2.0` for its first field.
pub(super) fn arrays(given: &[Given]) -> Vec<(String, &dyn Array)> {
    let mut found = Vec::new();
    for (index, given) in given.iter().enumerate() {
        match given {
            Given::Scalar(_) => {}
            Given::Buffer(array) => found.push((index.to_string(), &**array)),
            Given::Struct(fields) => {
                let inner = arrays(fields).into_iter();
                found.extend(inner.map(|(position, array)| (format!("{index}.{position}"), array)));
            }
        }
    }
    found
}

/// The arguments' bytes. `addresses` has one for each of [`arrays`], in that order.
pub(super) fn pack(given: &[Given], addresses: &mut dyn Iterator<Item = u64>) -> Vec<Packed> {
    let packed = |given: &Given| match given {
        Given::Scalar(value) => Packed::scalar(&**value),
        Given::Buffer(_) => Packed::scalar(&addresses.next().unwrap_or(0)),
        Given::Struct(fields) => Packed::structure(pack(fields, addresses).into_iter()),
    };
    given.iter().map(packed).collect()
}

/// A buffer argument, whatever its element type.
pub(super) trait Array {
    fn bytes(&self) -> u64;
    fn allocate(&self, device: &Device, label: &str) -> Result<Buffer<u8>>;
    fn fill(&self, device: &Device, memory: Slice<u8>, rng: Rng) -> Result<()>;
    fn read(&self, device: &Device, memory: Slice<u8>) -> Result<Box<dyn Values>>;
}

/// What a buffer held after the kernel.
pub(super) trait Values {
    /// Each element, in the fewest digits that read back as the same bits.
    fn words(&self) -> Box<dyn Iterator<Item = String> + '_>;
}

pub(super) fn parse_all(arguments: &[String]) -> Result<Vec<Given>> {
    let numbered = arguments.iter().enumerate();
    numbered
        .map(|(index, text)| parse(text).with_context(|| format!("argument {index}, `{text}`")))
        .collect()
}

fn parse(argument: &str) -> Result<Given> {
    type Parser = fn(&str) -> Result<Given>;
    const TYPES: [(&str, &str, Parser); 12] = [
        ("i8", "char", typed::<i8>),
        ("u8", "bool", typed::<u8>),
        ("i16", "short", typed::<i16>),
        ("u16", "ushort", typed::<u16>),
        ("i32", "int", typed::<i32>),
        ("u32", "unsigned", typed::<u32>),
        ("i64", "long", typed::<i64>),
        ("u64", "size_t", typed::<u64>),
        ("f16", "half", typed::<Half>),
        ("bf16", "__nv_bfloat16", typed::<Brain>),
        ("f32", "float", typed::<f32>),
        ("f64", "double", typed::<f64>),
    ];
    if argument.starts_with('{') {
        let fields = structure::fields(argument)?.into_iter();
        let parsed = fields.map(|text| parse(text).with_context(|| format!("the field `{text}`")));
        return parsed.collect::<Result<_>>().map(Given::Struct);
    }
    let (ty, rest) = argument
        .split_once(':')
        .context("give a scalar such as i32:1000, or a buffer such as f32:1000:zeros")?;
    match TYPES
        .iter()
        .find(|(name, in_c, _)| text::same_name(name, ty) || *in_c == ty)
    {
        Some((.., parser)) => parser(rest),
        None => bail!(
            "there is no type `{ty}`; choose from {}",
            TYPES.map(|it| it.0).join(", ")
        ),
    }
}

fn typed<T: Number>(rest: &str) -> Result<Given> {
    let Some((count, fill)) = rest.split_once(':') else {
        return Ok(Given::Scalar(Box::new(number::parse::<T>(rest)?)));
    };
    let len = usize::try_from(number::count(count).map_err(anyhow::Error::msg)?)?;
    Ok(Given::Buffer(Box::new(Typed::<T> {
        len,
        fill: Fill::parse(fill, len)?,
    })))
}

struct Typed<T> {
    len: usize,
    fill: Fill<T>,
}

enum Fill<T> {
    Zeros,
    Ones,
    Iota,
    Random,
    Uninit,
    Listed(Vec<T>),
}

impl<T: Number> Fill<T> {
    fn parse(word: &str, len: usize) -> Result<Self> {
        if let Some(path) = word.strip_prefix('@') {
            return Self::read(Path::new(path), len);
        }
        Ok(match word.to_lowercase().as_str() {
            "zeros" => Self::Zeros,
            "ones" => Self::Ones,
            "iota" => Self::Iota,
            "random" => Self::Random,
            "uninit" => Self::Uninit,
            _ => {
                let known = ["zeros", "ones", "iota", "random", "uninit", "@FILE"];
                bail!("there is no fill `{word}`; {}", text::suggest(word, known))
            }
        })
    }

    fn read(path: &Path, len: usize) -> Result<Self> {
        let name = path.display();
        let contents =
            text::read(path, MAX_FILE_BYTES).with_context(|| format!("cannot read {name}"))?;
        let numbers = number::list(&contents).with_context(|| name.to_string())?;
        ensure!(
            numbers.len() == len,
            "{name} holds {} numbers, and the buffer has {len} elements; make the two agree \
             (a comma always separates two numbers)",
            numbers.len()
        );
        Ok(Self::Listed(numbers))
    }
}

impl<T: Number> Array for Typed<T> {
    fn bytes(&self) -> u64 {
        (self.len as u64).saturating_mul(size_of::<T>() as u64)
    }

    fn allocate(&self, device: &Device, label: &str) -> Result<Buffer<u8>> {
        Ok(device.buffer::<T>(label, self.len)?.into_bytes())
    }

    fn fill(&self, device: &Device, memory: Slice<u8>, mut rng: Rng) -> Result<()> {
        let memory = memory.cast();
        match &self.fill {
            Fill::Zeros => write_each(device, memory, |_| T::from_index(0)),
            Fill::Ones => write_each(device, memory, |_| T::from_index(1)),
            Fill::Iota => write_each(device, memory, T::from_index),
            Fill::Random => write_each(device, memory, |_| T::random(&mut rng)),
            Fill::Listed(numbers) => Ok(device.write(memory, numbers)?),
            Fill::Uninit => Ok(()),
        }
    }

    fn read(&self, device: &Device, memory: Slice<u8>) -> Result<Box<dyn Values>> {
        Ok(Box::new(device.read(memory.cast::<T>())?))
    }
}

fn write_each<T: Number>(
    device: &Device,
    memory: Slice<T>,
    mut element: impl FnMut(usize) -> T,
) -> Result<()> {
    let mut chunk = Vec::new();
    for start in (0..memory.len()).step_by(CHUNK) {
        let indices = start..memory.len().min(start + CHUNK);
        chunk.clear();
        chunk.extend(indices.clone().map(&mut element));
        device.write(memory.slice(indices), &chunk)?;
    }
    Ok(())
}

impl<T: Number> Values for Vec<T> {
    fn words(&self) -> Box<dyn Iterator<Item = String> + '_> {
        Box::new(self.iter().map(|value| format!("{value:?}")))
    }
}
