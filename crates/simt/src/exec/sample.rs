//! Reads textures. Each texel comes by an ordinary load, and so meets every check.

use diagnostic::Kind;

use super::executor::Running;
use crate::Texture;
use crate::kernel::{PlaceId, Task};
use crate::observe::Observer;
use crate::registers::{LANES, Mask, lanes};
use crate::texture::Tap;

impl<O: Observer> Running<'_, '_, O> {
    pub(super) fn sample(&mut self, task: &Task, is_fetch: bool, place: PlaceId, mut mask: Mask) {
        let objects = self.wide_values(&task.sources);
        while let Some(first) = lanes(mask).next() {
            let same = lanes(mask)
                .filter(|&lane| objects[lane] == objects[first])
                .fold(0, |same, lane| same | 1 << lane);
            mask &= !same;
            let texture = self
                .launch
                .textures
                .get((objects[first] as usize).wrapping_sub(1));
            let (kind, message) = match texture.and_then(Option::as_ref) {
                Some(texture) if is_fetch || !texture.is_linear => {
                    self.read_texture(task, texture, is_fetch, same);
                    continue;
                }
                Some(_) => (
                    Kind::Host,
                    "a texture in linear memory is read by coordinates, which gives zeros: use `tex1Dfetch`",
                ),
                None => (
                    Kind::OutOfBounds,
                    "texture read through an object that was never created, or has been destroyed",
                ),
            };
            self.report(kind, place, first, || message.to_owned());
            task.results
                .iter()
                .for_each(|&row| self.warp.set_row(row, same, &[0; LANES]));
        }
    }

    fn read_texture(&mut self, task: &Task, texture: &Texture, is_fetch: bool, mask: Mask) {
        let mut taps = [[Tap::default(); 4]; LANES];
        for lane in lanes(mask) {
            let [x, y] = [2, 3].map(|source| {
                task.sources
                    .get(source)
                    .map_or(0, |&row| self.warp.row(row)[lane])
            });
            taps[lane] = if is_fetch {
                texture.fetch(x)
            } else {
                texture.sample([x, y].map(f32::from_bits))
            };
        }

        let site = task.sites[texture.texel_bytes().ilog2() as usize];
        let data = &self.launch.kernel.access(site).results;
        let mut texels = [[[0; 4]; 4]; LANES];
        for corner in 0..4 {
            let address = |lane: usize| {
                Some(taps[lane][corner])
                    .filter(|tap| tap.weight > 0)?
                    .address
            };
            let reading = lanes(mask)
                .filter(|&lane| address(lane).is_some())
                .fold(0, |mask, lane| mask | 1 << lane);
            self.access_at(site, reading, |lane| address(lane).unwrap_or(0));
            for (word, &row) in data.iter().enumerate() {
                lanes(reading)
                    .for_each(|lane| texels[lane][corner][word] = self.warp.row(row)[lane]);
            }
            let (observer, watched) = (&mut self.executor.observer, &mut self.block.watched);
            if observer.follows_values(watched) {
                for (channel, &result) in (0..texture.channels).zip(&task.results) {
                    let word = data[(channel * texture.channel_bits / 32) as usize];
                    observer.derive(
                        watched,
                        self.warp.lanes(reading),
                        &[word, result],
                        &[result],
                    );
                }
            }
        }

        for lane in lanes(mask) {
            for (&row, value) in task
                .results
                .iter()
                .zip(texture.blend(&taps[lane], &texels[lane]))
            {
                self.warp.registers.rows[row as usize][lane] = value;
            }
        }
    }
}
