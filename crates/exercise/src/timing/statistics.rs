//! Sums up timed runs in a way that a few slow ones cannot move.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The median of some runs, and how much they differed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The median, in milliseconds.
    pub ms: f64,
    /// The distance between the quartiles, as a fraction of the median.
    pub spread: f64,
    /// How many runs there were.
    pub runs: usize,
}

impl Timing {
    /// Makes one run to warm up, and then sums up `runs` more: at least one.
    pub fn repeat<E>(runs: usize, mut run: impl FnMut() -> Result<Duration, E>) -> Result<Self, E> {
        run()?;
        let samples: Result<Vec<_>, E> = (0..runs.max(1)).map(|_| run()).collect();
        Ok(Self::of(&samples?).expect("there is at least one sample"))
    }

    /// Sums up `samples`, if there are any.
    pub(crate) fn of(samples: &[Duration]) -> Option<Self> {
        let mut ms: Vec<f64> = samples
            .iter()
            .map(|time| time.as_secs_f64() * 1e3)
            .collect();
        ms.sort_by(f64::total_cmp);
        let last = ms.len().checked_sub(1)?;
        let quantile = |fraction: f64| {
            let at = fraction * last as f64;
            let (below, above) = (ms[at.floor() as usize], ms[at.ceil() as usize]);
            below + at.fract() * (above - below)
        };
        let median = quantile(0.5);
        let spread = if median > 0.0 {
            (quantile(0.75) - quantile(0.25)) / median
        } else {
            0.0
        };
        Some(Self {
            ms: median,
            spread,
            runs: ms.len(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(ms: &[u64]) -> Option<Timing> {
        Timing::of(
            &ms.iter()
                .copied()
                .map(Duration::from_millis)
                .collect::<Vec<_>>(),
        )
    }

    #[test]
    fn an_outlier_moves_neither_figure() {
        assert_eq!(
            of(&[9, 900, 10, 8, 11]),
            Some(Timing {
                ms: 10.0,
                spread: 0.2,
                runs: 5
            })
        );
    }

    #[test]
    fn small_counts() {
        assert_eq!(of(&[]), None);
        assert_eq!(
            of(&[7]),
            Some(Timing {
                ms: 7.0,
                spread: 0.0,
                runs: 1
            })
        );
        assert_eq!(of(&[2, 4]).unwrap().ms, 3.0);
    }
}
