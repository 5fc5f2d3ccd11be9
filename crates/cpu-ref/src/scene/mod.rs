//! What the renderer draws: circles in order, how they are shaded, and how they move.

mod animate;
mod build;
mod name;
mod par;
mod random;

pub use animate::{FIREWORKS, SPARKS};
pub use name::SceneName;
pub use par::ParError;

/// Circles in the order they are drawn, in four equally long arrays laid out as on the device.
///
/// The image is the unit square, with (0, 0) at its bottom left. Every value is finite, and every
/// radius positive.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// Centres as x, y and depth. Depth changes how snow looks, and never the order.
    pub position: Vec<[f32; 3]>,
    /// Radii, as fractions of the image's width across and of its height up.
    pub radius: Vec<f32>,
    /// Red, green and blue, which may exceed 1. Snow shading ignores them.
    pub color: Vec<[f32; 3]>,
    /// Distance moved in a second.
    pub velocity: Vec<[f32; 3]>,
    /// How the background and the circles look.
    pub shading: Shading,
    /// What [`Scene::advance`] does.
    pub animation: Animation,
}

/// How a scene's background and circles look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shading {
    /// Half-transparent discs of their own colour, on white.
    #[default]
    Flat,
    /// Flakes that fade towards their rim, on a grey ramp.
    Snow,
}

/// How a scene moves.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Animation {
    /// Nothing moves.
    #[default]
    Still,
    /// Circles fall, and bounce on the bottom edge until they rest.
    BouncingBalls,
    /// Circles grow, and start again once they fill the image.
    Hypnosis,
    /// Sparks fly from their centre, and start again when far from it.
    Fireworks {
        /// Where each circle starts.
        first_position: Vec<[f32; 3]>,
    },
    /// Flakes flutter down, and start again above the image once they have left it.
    Snow,
}

/// One entry of each of a [`Scene`]'s arrays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    /// See [`Scene::position`].
    pub position: [f32; 3],
    /// See [`Scene::radius`].
    pub radius: f32,
    /// See [`Scene::color`].
    pub color: [f32; 3],
    /// See [`Scene::velocity`].
    pub velocity: [f32; 3],
}

impl Circle {
    /// A circle at rest.
    pub fn new(position: [f32; 3], radius: f32, color: [f32; 3]) -> Self {
        Self {
            position,
            radius,
            color,
            velocity: [0.0; 3],
        }
    }
}

impl Scene {
    /// A scene of `circles` that never move.
    pub fn still(shading: Shading, circles: impl IntoIterator<Item = Circle>) -> Self {
        let mut scene = Self {
            shading,
            ..Self::default()
        };
        circles.into_iter().for_each(|circle| scene.push(circle));
        scene
    }

    /// Adds a circle in front of all others.
    pub fn push(&mut self, circle: Circle) {
        self.position.push(circle.position);
        self.radius.push(circle.radius);
        self.color.push(circle.color);
        self.velocity.push(circle.velocity);
    }

    /// The number of circles.
    pub fn len(&self) -> usize {
        self.radius.len()
    }

    /// Whether there are no circles.
    pub fn is_empty(&self) -> bool {
        self.radius.is_empty()
    }

    /// The circle drawn at place `index`.
    #[inline]
    pub fn circle(&self, index: usize) -> Circle {
        Circle {
            position: self.position[index],
            radius: self.radius[index],
            color: self.color[index],
            velocity: self.velocity[index],
        }
    }

    /// The circles, from the back to the front.
    pub fn circles(&self) -> impl DoubleEndedIterator<Item = Circle> + ExactSizeIterator {
        (0..self.len()).map(|index| self.circle(index))
    }
}
