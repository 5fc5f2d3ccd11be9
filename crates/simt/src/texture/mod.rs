//! Texture objects: what one is, and which of them a card accepts.

mod sampling;

pub(crate) use sampling::Tap;
use thiserror::Error;

/// How to read an array in device memory as a texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture {
    /// Its first texel: a multiple of [`Self::ALIGNMENT`].
    pub address: u64,
    /// The texels in a row.
    pub width: u32,
    /// Its rows, or 0 if it has one dimension.
    pub height: u32,
    /// The bytes from one row to the next: a multiple of [`Self::PITCH_ALIGNMENT`], if it has rows.
    pub pitch: u32,
    /// Whether it is linear memory, for `tex1Dfetch`. That has no filtering and no address modes.
    pub is_linear: bool,
    /// 1, 2 or 4.
    pub channels: u32,
    /// 8, 16 or 32.
    pub channel_bits: u32,
    /// What those bits are.
    pub kind: ChannelKind,
    /// What lies beyond its edges, along x and y.
    pub address_modes: [AddressMode; 2],
    /// Whether a read blends the texels around it, rather than take the nearest.
    pub filters_linearly: bool,
    /// Whether coordinates run from 0 to 1, rather than in texels.
    pub has_normalized_coordinates: bool,
    /// Whether integers are read as floats from 0, or -1, to 1.
    pub reads_normalized: bool,
    /// What [`AddressMode::Border`] gives.
    pub border_color: [f32; 4],
}

/// The sort of number in a [`Texture`]'s channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelKind {
    /// Signed integers.
    Signed,
    /// Unsigned integers.
    Unsigned,
    /// Halves or floats.
    Float,
}

/// What lies beyond the edge of a [`Texture`]. They are numbered as CUDA numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressMode {
    /// The texture again. Without normalised coordinates it acts as `Clamp`.
    Wrap,
    /// The texel at the edge.
    Clamp,
    /// The texture's reflection. Without normalised coordinates it acts as `Clamp`.
    Mirror,
    /// The border colour.
    Border,
}

/// Why a texture object cannot be made or destroyed.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum TextureError {
    /// The channels are of no format that a card has.
    #[error("a texel must have 1, 2 or 4 channels of 8, 16 or 32 bits, and a float at least 16")]
    Format,
    /// It is empty, or too large.
    #[error(
        "a texture must be 1 to 131,072 texels wide and at most 65,000 high, or have at most 2²⁸ in linear memory"
    )]
    Size,
    /// Its address or its pitch will not do.
    #[error(
        "a texture must start at a multiple of 512 bytes, and its pitch must be a multiple of 32 that holds a row; use cudaMallocPitch"
    )]
    Alignment,
    /// It would blend integers.
    #[error("linear filtering needs floats: store floats, or use cudaReadModeNormalizedFloat")]
    Filter,
    /// It would normalise what cannot be.
    #[error(
        "cudaReadModeNormalizedFloat is for integers of 8 or 16 bits; use cudaReadModeElementType"
    )]
    Normalization,
    /// There is no such object.
    #[error("there is no such texture object; it may have been destroyed already")]
    Unknown,
}

impl Texture {
    /// What its address must be a multiple of.
    pub const ALIGNMENT: u64 = 512;
    /// What its pitch must be a multiple of.
    pub const PITCH_ALIGNMENT: u32 = 32;

    /// The bytes in one texel.
    pub const fn texel_bytes(&self) -> u32 {
        self.channels * self.channel_bits / 8
    }

    /// Refuses what a card would.
    pub fn check(&self) -> Result<(), TextureError> {
        let require = |holds: bool, error| if holds { Ok(()) } else { Err(error) };
        let is_float = self.kind == ChannelKind::Float;
        let has_bits = matches!(self.channel_bits, 16 | 32) || self.channel_bits == 8 && !is_float;
        require(
            has_bits && matches!(self.channels, 1 | 2 | 4),
            TextureError::Format,
        )?;
        let (widest, highest) = if self.is_linear {
            (1 << 28, 0)
        } else {
            (131_072, 65_000)
        };
        require(
            (1..=widest).contains(&self.width) && self.height <= highest,
            TextureError::Size,
        )?;
        let has_pitch = self.height == 0
            || self.pitch.is_multiple_of(Self::PITCH_ALIGNMENT)
                && self.pitch >= self.width * self.texel_bytes();
        require(
            has_pitch && self.address.is_multiple_of(Self::ALIGNMENT),
            TextureError::Alignment,
        )?;
        require(
            !self.reads_normalized || is_float || self.channel_bits < 32,
            TextureError::Normalization,
        )?;
        require(
            !self.filters_linearly || is_float || self.reads_normalized,
            TextureError::Filter,
        )
    }
}
