//! The renderer's cases: which scene, at what size.

mod awkward;
mod scenes;
mod shrink;

use cpu_ref::scene::{Scene, SceneName};
use exercise::random::Rng;
use gpu_common::text;

pub(crate) use self::awkward::awkward;
use self::shrink::SCORED_SIDE;
use crate::Frame;

/// The longest side that an image may have.
const MAX_SIDE: usize = 4096;

/// A scene and an image size.
#[derive(Clone, Copy, Debug)]
pub struct Params {
    content: Content,
    size: (usize, usize),
}

#[derive(Clone, Copy, Debug)]
enum Content {
    /// A built-in scene, whole.
    Named(SceneName),
    /// A close-up of a built-in scene, with few enough circles for the simulator.
    Miniature(SceneName),
    /// An animated scene at this frame.
    Later(SceneName, u32),
    /// This many circles in one small tile.
    Crowd(usize),
    /// Whatever this function makes.
    Made(fn(&mut Rng) -> Scene),
}

impl Params {
    /// Reads `SCENE` or `SCENE@SIZE`.
    pub(crate) fn parse(name: &str) -> Result<Self, String> {
        let (scene, size) = match name.split_once('@') {
            Some((scene, size)) => (scene, parse_size(size)?),
            None => (name, (SCORED_SIDE, SCORED_SIDE)),
        };
        Ok(Self {
            content: Content::Named(find_scene(scene)?),
            size,
        })
    }

    pub(crate) fn miniature(&self) -> Self {
        match self.content {
            Content::Named(name) => Self {
                content: Content::Miniature(name),
                size: (shrink::SIDE, shrink::SIDE),
            },
            _ => *self,
        }
    }

    pub(crate) fn frame(&self, seed: u32) -> Frame {
        let rng = &mut Rng::with_seed(seed.into());
        let scene = match self.content {
            Content::Named(name) => name.build(seed),
            Content::Miniature(name) => shrink::close_up(name.build(seed)),
            Content::Later(name, frame) => {
                let mut scene = shrink::thinned(name.build(seed));
                scene.advance_by(frame);
                scene
            }
            Content::Crowd(circles) => scenes::crowd(rng, circles),
            Content::Made(make) => make(rng),
        };
        Frame {
            scene,
            width: self.size.0,
            height: self.size.1,
        }
    }
}

/// The built-in scene of this name, or else advice.
pub fn find_scene(name: &str) -> Result<SceneName, String> {
    SceneName::find(name).ok_or_else(|| {
        let advice = text::suggest(name, SceneName::ALL.map(SceneName::as_str));
        format!("there is no scene `{}`; {advice}", text::printable(name))
    })
}

/// Reads an image's width and height, as `512` or `640x480`.
pub fn parse_size(size: &str) -> Result<(usize, usize), String> {
    exercise::sides(size, MAX_SIDE)
}
