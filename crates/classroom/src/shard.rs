//! The `--shard` flag, with which several machines share one roster.

use std::str::FromStr;

/// One of several equal shares of a roster, written `I/N` with I from 1 to N.
#[derive(Clone, Copy)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Whether the student at this place in the roster is in this share.
    pub fn holds(self, position: usize) -> bool {
        position % self.count == self.index - 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let numbers = numbers.filter(|(index, count)| (1..=*count).contains(index));
        numbers
            .map(|(index, count)| Self { index, count })
            .ok_or("write it as I/N with I from 1 to N, such as 2/8")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_cover_everyone_once() {
        let shards: Vec<Shard> = ["1/3", "2/3", "3/3"]
            .map(|text| text.parse().unwrap())
            .into();
        assert!(
            (0..10)
                .all(|position| shards.iter().filter(|shard| shard.holds(position)).count() == 1)
        );
        assert!(
            ["0/3", "4/3", "1/0", "3"]
                .iter()
                .all(|text| text.parse::<Shard>().is_err())
        );
    }
}
