//! Which texels one read of a texture takes, and what it makes of them. It follows an H100.

use ptx::{Opcode, Operation, Rounding, Type};

use super::{AddressMode, ChannelKind, Texture};
use crate::alu::{self, Half, Short};

/// Weights, and the positions that they come from, are counted in 256ths.
const WHOLE: i64 = 256;

/// A normalised coordinate is cut to a multiple of one over this.
const NORMALIZED_STEPS: f64 = (1 << 21) as f64;

/// One texel that a read takes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tap {
    /// Where it is, unless it is beyond the edge.
    pub(crate) address: Option<u64>,
    /// Its share, in 256ths. One with none is not read.
    pub(crate) weight: i64,
}

impl Texture {
    /// What `tex1Dfetch` takes. Beyond the ends it takes nothing, and gives zeros.
    pub(crate) fn fetch(&self, index: u32) -> [Tap; 4] {
        let mut taps = [Tap::default(); 4];
        if index < self.width {
            taps[0] = self.tap([index.into(), 0], WHOLE);
        }
        taps
    }

    /// What `tex1D` and `tex2D` take.
    pub(crate) fn sample(&self, coordinates: [f32; 2]) -> [Tap; 4] {
        let [(x, right), (y, below)] = [0, 1].map(|axis| self.position(axis, coordinates[axis]));
        let both = (right * below + WHOLE / 2) / WHOLE;
        [
            self.tap([x, y], WHOLE - right - below + both),
            self.tap([x + 1, y], right - both),
            self.tap([x, y + 1], below - both),
            self.tap([x + 1, y + 1], both),
        ]
    }

    /// The texel at or before a coordinate, and the weight of the next.
    fn position(&self, axis: usize, coordinate: f32) -> (i64, i64) {
        let extent = [self.width, self.height][axis];
        if extent == 0 {
            return (0, 0);
        }
        let mut at = if coordinate.is_nan() {
            0.0
        } else {
            f64::from(coordinate).clamp(-1e9, 1e9)
        };
        if self.has_normalized_coordinates {
            at = (at * NORMALIZED_STEPS).floor() / NORMALIZED_STEPS * f64::from(extent);
        }
        if !self.filters_linearly {
            return (at.floor() as i64, 0);
        }
        let steps = ((at - 0.5) * WHOLE as f64 + 0.5).floor() as i64;
        (steps.div_euclid(WHOLE), steps.rem_euclid(WHOLE))
    }

    fn tap(&self, [x, y]: [i64; 2], weight: i64) -> Tap {
        let texel = self.inside(0, x).zip(self.inside(1, y));
        let offset =
            texel.map(|(x, y)| y * i64::from(self.pitch) + x * i64::from(self.texel_bytes()));
        Tap {
            address: offset.map(|offset| self.address.wrapping_add_signed(offset)),
            weight,
        }
    }

    /// The index that the address mode puts in place of `index`.
    fn inside(&self, axis: usize, index: i64) -> Option<i64> {
        let extent = i64::from([self.width, self.height.max(1)][axis]);
        match self.address_modes[axis] {
            AddressMode::Border => (0..extent).contains(&index).then_some(index),
            AddressMode::Wrap if self.has_normalized_coordinates => Some(index.rem_euclid(extent)),
            AddressMode::Mirror if self.has_normalized_coordinates => {
                let index = index.rem_euclid(2 * extent);
                Some(index.min(2 * extent - 1 - index))
            }
            _ => Some(index.clamp(0, extent - 1)),
        }
    }

    /// The four results of a read, given the words of each tap's texel.
    pub(crate) fn blend(&self, taps: &[Tap; 4], texels: &[[u32; 4]; 4]) -> [u32; 4] {
        let mut results = [0; 4];
        for (channel, result) in (0..self.channels).zip(&mut results) {
            let bit = channel * self.channel_bits;
            let taken = taps.iter().zip(texels).filter(|(tap, _)| tap.weight > 0);
            let mut values = taken.map(|(tap, words)| match tap.address {
                Some(_) => (
                    self.extend(words[bit as usize / 32] >> (bit % 32)),
                    tap.weight,
                ),
                None => (self.extend(self.border(channel)), tap.weight),
            });
            *result = if self.filters_linearly {
                self.settle(
                    values
                        .map(|(bits, weight)| self.number(bits) * weight as f64 / WHOLE as f64)
                        .sum(),
                )
            } else {
                values.next().map_or(0, |(bits, _)| self.unfiltered(bits))
            };
        }
        results
    }

    /// The integer that a normalised read makes 1.
    fn unit(&self) -> f64 {
        f64::from(
            u32::MAX >> (32 - self.channel_bits + u32::from(self.kind == ChannelKind::Signed)),
        )
    }

    /// A channel's bits as a 32-bit integer or float.
    fn extend(&self, bits: u32) -> u32 {
        let unused = 32 - self.channel_bits;
        match self.kind {
            ChannelKind::Signed => ((bits << unused) as i32 >> unused) as u32,
            ChannelKind::Float if unused > 0 => Half::widen(bits).to_bits(),
            ChannelKind::Unsigned | ChannelKind::Float => bits << unused >> unused,
        }
    }

    fn number(&self, extended: u32) -> f64 {
        match self.kind {
            ChannelKind::Float => f32::from_bits(extended).into(),
            _ => (f64::from(extended as i32) / self.unit()).max(-1.0),
        }
    }

    fn unfiltered(&self, extended: u32) -> u32 {
        if self.reads_normalized && self.kind != ChannelKind::Float {
            (self.number(extended) as f32).to_bits()
        } else {
            extended
        }
    }

    /// A blend of anything narrower than a float is rounded to 16 bits.
    fn settle(&self, blend: f64) -> u32 {
        let to_steps = |steps: f64| ((blend * steps).round() / steps) as f32;
        let settled = match self.kind {
            ChannelKind::Float if self.channel_bits == 16 => {
                Half::widen(Half::narrow(blend as f32))
            }
            ChannelKind::Float => blend as f32,
            ChannelKind::Signed => to_steps(i16::MAX.into()),
            ChannelKind::Unsigned => to_steps(u16::MAX.into()),
        };
        settled.to_bits()
    }

    /// The border colour, as a texel would hold it. Integers that are read as such keep its bits.
    fn border(&self, channel: u32) -> u32 {
        let colour = self.border_color[channel as usize];
        match self.kind {
            ChannelKind::Float if self.channel_bits == 16 => {
                let truncation = Operation {
                    rounding: Rounding::Zero,
                    ..Operation::new(Opcode::Mov, Type::F16)
                };
                alu::narrow(truncation, colour.into()).unwrap_or(0) as u32
            }
            ChannelKind::Signed | ChannelKind::Unsigned if self.reads_normalized => {
                let lowest = if self.kind == ChannelKind::Signed {
                    -1.0
                } else {
                    0.0
                };
                (f64::from(colour).clamp(lowest, 1.0) * self.unit() - 0.5).ceil() as i32 as u32
            }
            _ => colour.to_bits(),
        }
    }
}
