//! Shows a few elements of an input, beside the wrong output that came of them.

use std::any::TypeId;
use std::fmt::Debug;
use std::ops::Range;

use bytemuck::Pod;

/// An input of up to this many elements is shown whole. Of a longer one, half as many are.
const WHOLE: usize = 14;

/// Describes an input, given its label and bytes, near the index of a wrong output.
pub(crate) type Excerpt = fn(&str, &[u8], usize) -> Option<String>;

/// Nothing unless `T` is a plain number.
pub(crate) fn of<T: Pod>() -> Option<Excerpt> {
    let known: [(_, Excerpt); 4] = [
        (TypeId::of::<i32>(), near::<i32>),
        (TypeId::of::<u32>(), near::<u32>),
        (TypeId::of::<f32>(), near::<f32>),
        (TypeId::of::<u8>(), near::<u8>),
    ];
    known
        .into_iter()
        .find(|(id, _)| *id == TypeId::of::<T>())
        .map(|(_, excerpt)| excerpt)
}

fn near<T: Pod + Debug>(label: &str, bytes: &[u8], index: usize) -> Option<String> {
    let shown = window(bytes.len() / size_of::<T>(), index)?;
    let elements = bytes
        .chunks_exact(size_of::<T>())
        .skip(shown.start)
        .take(shown.len());
    let values: Vec<T> = elements.map(bytemuck::pod_read_unaligned).collect();
    Some(format!(
        "input `{label}`, from index {}: {values:?}",
        shown.start
    ))
}

fn window(len: usize, index: usize) -> Option<Range<usize>> {
    let reach = WHOLE / 4;
    let shown = if len <= WHOLE {
        0..len
    } else {
        index.saturating_sub(reach)..len.min(index + reach + 1)
    };
    (!shown.is_empty()).then_some(shown)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_input_is_shown_round_the_wrong_index() {
        let (input, excerpt): (Vec<i32>, _) = ((0..100).collect(), of::<i32>().unwrap());
        let near = |len: usize, index| excerpt("a", bytemuck::cast_slice(&input[..len]), index);
        assert_eq!(near(3, 50).unwrap(), "input `a`, from index 0: [0, 1, 2]");
        assert_eq!(
            near(100, 98).unwrap(),
            "input `a`, from index 95: [95, 96, 97, 98, 99]"
        );
        assert_eq!([near(0, 0), near(100, 200)], [None, None]);
    }
}
