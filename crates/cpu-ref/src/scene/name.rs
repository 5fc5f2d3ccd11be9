//! The names of the built-in scenes.

use std::fmt;

/// A built-in scene; [`SceneName::build`] makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SceneName {
    /// Three overlapping circles.
    Rgb,
    /// Four circles, the last of them the deepest.
    Rgby,
    /// 10,000 scattered circles.
    Rand10k,
    /// 100,000 scattered circles.
    Rand100k,
    /// A million small circles.
    Rand1M,
    /// Two million circles of a few pixels each.
    Micro2M,
    /// 9,000 big circles, then a cluster of 1,000 little ones at the top left.
    BigLittle,
    /// The same, with the cluster at the bottom right.
    LittleBig,
    /// Two overlapping grids.
    Pattern,
    /// Ten falling balls.
    BouncingBalls,
    /// Concentric circles that grow.
    Hypnosis,
    /// Fifteen bursts of sparks.
    Fireworks,
    /// 100,000 falling flakes.
    Snow,
    /// A still of the snow.
    SnowSingle,
}

impl SceneName {
    /// Every scene.
    pub const ALL: [Self; 14] = [
        Self::Rgb,
        Self::Rgby,
        Self::Rand10k,
        Self::Rand100k,
        Self::Rand1M,
        Self::Micro2M,
        Self::BigLittle,
        Self::LittleBig,
        Self::Pattern,
        Self::BouncingBalls,
        Self::Hypnosis,
        Self::Fireworks,
        Self::Snow,
        Self::SnowSingle,
    ];

    /// The name that users type.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Rgb => "rgb",
            Self::Rgby => "rgby",
            Self::Rand10k => "rand10k",
            Self::Rand100k => "rand100k",
            Self::Rand1M => "rand1M",
            Self::Micro2M => "micro2M",
            Self::BigLittle => "biglittle",
            Self::LittleBig => "littlebig",
            Self::Pattern => "pattern",
            Self::BouncingBalls => "bouncingballs",
            Self::Hypnosis => "hypnosis",
            Self::Fireworks => "fireworks",
            Self::Snow => "snow",
            Self::SnowSingle => "snowsingle",
        }
    }

    /// The scene called `name`, whatever its case, and with or without `-` and `_`.
    pub fn find(name: &str) -> Option<Self> {
        let name = name.replace(['-', '_'], "");
        Self::ALL
            .into_iter()
            .find(|scene| scene.as_str().eq_ignore_ascii_case(&name))
    }
}

impl fmt::Display for SceneName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
