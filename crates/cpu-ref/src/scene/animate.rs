//! Moves a scene on by a sixtieth of a second.
//!
//! `kernels/render/animate.cu` does the same on the device, operation for operation, so that both reach the
//! same bits after any number of frames.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::{Animation, Scene};

/// The fireworks scene begins with this many centres.
pub const FIREWORKS: usize = 15;
/// After the centres come this many sparks for each, centre by centre.
pub const SPARKS: usize = 20;

const DT: f32 = 1.0 / 60.0;

impl Scene {
    /// Moves on by one frame.
    pub fn advance(&mut self) {
        self.advance_by(1);
    }

    /// Moves on by `frames` frames.
    pub fn advance_by(&mut self, frames: u32) {
        let Self {
            position,
            velocity,
            radius,
            ..
        } = self;
        match &self.animation {
            Animation::Still => {}
            Animation::BouncingBalls => (0..frames).for_each(|_| bounce(position, velocity)),
            Animation::Hypnosis => (0..frames).for_each(|_| grow(radius)),
            Animation::Fireworks { first_position } => {
                (0..frames).for_each(|_| burst(position, velocity, first_position));
            }
            Animation::Snow => let_it_snow(position, velocity, radius, frames),
        }
    }
}

fn bounce(position: &mut [[f32; 3]], velocity: &mut [[f32; 3]]) {
    const GRAVITY: f32 = -2.8;
    const REBOUND: f32 = -0.8;
    const AT_REST: f32 = 0.001;
    for ([_, y, _], [_, vy, _]) in position.iter_mut().zip(velocity) {
        let (old_y, old_vy) = (*y, *vy);
        if old_y == 0.0 && old_vy == 0.0 {
            continue;
        }
        if old_y < 0.0 && old_vy < 0.0 {
            *vy *= REBOUND;
        }
        *vy += GRAVITY * DT;
        *y += *vy * DT;
        if old_y < 0.0 && (*vy - old_vy).abs() < AT_REST && (*y - old_y).abs() < AT_REST {
            (*y, *vy) = (0.0, 0.0);
        }
    }
}

fn grow(radii: &mut [f32]) {
    for radius in radii {
        *radius = if *radius > 0.5 { 0.02 } else { *radius + 0.01 };
    }
}

fn burst(position: &mut [[f32; 3]], velocity: &[[f32; 3]], first_position: &[[f32; 3]]) {
    const REACH: f32 = 0.25;
    for spark in FIREWORKS..position.len() {
        let center = position[(spark - FIREWORKS) / SPARKS];
        let ([x, y, z], [vx, vy, _]) = (position[spark], velocity[spark]);
        let (x, y) = (x + vx * DT, y + vy * DT);
        let (dx, dy) = (x - center[0], y - center[1]);
        let spent = (dx * dx + dy * dy).sqrt() > REACH;
        position[spark] = if spent {
            first_position[spark]
        } else {
            [x, y, z]
        };
    }
}

/// Flakes never meet, so each task takes a few through all the frames while they are in its cache.
fn let_it_snow(position: &mut [[f32; 3]], velocity: &mut [[f32; 3]], radius: &[f32], frames: u32) {
    const CHUNK: usize = 1024;
    let chunks = (
        position.par_chunks_mut(CHUNK),
        velocity.par_chunks_mut(CHUNK),
        radius.par_chunks(CHUNK),
    );
    chunks
        .into_par_iter()
        .enumerate()
        .for_each(|(chunk, (position, velocity, radius))| {
            dispatch!(Level::new(), _ => for _ in 0..frames {
                for (i, &radius) in radius.iter().enumerate() {
                    flutter((chunk * CHUNK + i) as u32, &mut position[i], &mut velocity[i], radius);
                }
            });
        });
}

#[inline(always)]
fn flutter(flake: u32, [x, y, z]: &mut [f32; 3], [vx, vy, _]: &mut [f32; 3], radius: f32) {
    const GRAVITY: f32 = -1.8;
    const DRAG: f32 = 2.0;
    // Distant flakes seem to move more slowly.
    let nearness = (1.0 - *z).clamp(0.1, 1.0);
    let (gust_x, gust_y) = noise([10.0 * *x, 10.0 * *y, 255.0 * *z], flake);
    *x += *vx * DT;
    *y += *vy * DT;
    *vx += nearness * (7.5 * gust_x - DRAG * *vx) * DT;
    *vy += nearness * (GRAVITY + 5.0 * gust_y - DRAG * *vy) * DT;
    if *y + radius < 0.0 || *x + radius < 0.0 || *x - radius > 1.0 {
        let (across, drift) = noise([255.0 * *x, 255.0 * *y, 255.0 * *z], flake);
        (*x, *y) = (0.5 + 0.5 * across, 1.35 + radius);
        (*vx, *vy) = (2.0 * drift, 0.0);
    }
}

/// Two numbers from −1 to 1 that depend only on the flake and on the whole parts of `point`.
#[inline(always)]
fn noise(point: [f32; 3], flake: u32) -> (f32, f32) {
    let stir = |hash: u32| {
        let hash = hash.wrapping_mul(0x9e37_79b1);
        hash ^ (hash >> 15)
    };
    let cell = point.map(|coordinate| (coordinate as i32).cast_unsigned());
    let hash = stir(
        cell.into_iter()
            .fold(stir(flake), |hash, coordinate| stir(hash ^ coordinate)),
    );
    let signed_unit = |half: u32| half as f32 / 32768.0 - 1.0;
    (signed_unit(hash >> 16), signed_unit(hash & 0xffff))
}
