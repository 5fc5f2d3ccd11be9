//! Makes and destroys texture objects.

use super::Machine;
use crate::{Texture, TextureError};

impl Machine {
    /// Makes a texture object, and gives the number that a kernel takes for it: never 0.
    pub fn create_texture(&mut self, texture: Texture) -> Result<u64, TextureError> {
        texture.check()?;
        self.textures.push(Some(texture));
        Ok(self.textures.len() as u64)
    }

    /// Destroys a texture object. No later one gets the same number.
    pub fn destroy_texture(&mut self, object: u64) -> Result<(), TextureError> {
        let texture = self.textures.get_mut((object as usize).wrapping_sub(1));
        texture
            .and_then(Option::take)
            .map(drop)
            .ok_or(TextureError::Unknown)
    }
}
