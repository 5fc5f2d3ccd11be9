//! Texture objects.

use bytemuck::{Pod, Zeroable};
use diagnostic::Kind;
use simt::{AddressMode, ChannelKind, Texture};

use super::spans::Storage;
use crate::Region;
use crate::mistake::{Checked, Mistake};
use crate::runtime::{Reply, Runtime};

/// A `gpulab_texture`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Description {
    data: u64,
    width: u64,
    height: u64,
    pitch: u64,
    is_linear: u32,
    channels: u32,
    channel_bits: u32,
    channel_kind: u32,
    address_modes: [u32; 2],
    filters_linearly: u32,
    has_normalized_coordinates: u32,
    reads_normalized: u32,
    border: [f32; 4],
    padding: u32,
}

impl Runtime<'_> {
    pub(crate) fn new_texture(&mut self, to: u64, from: u64) -> Checked {
        let description: Description =
            bytemuck::pod_read_unaligned(&self.load(from, size_of::<Description>() as u64)?);
        let texture = description.texture()?;
        let Description {
            data: address,
            pitch,
            height,
            ..
        } = description;
        let width = u64::from(texture.width) * u64::from(texture.texel_bytes());
        let span = self.span(
            Region {
                address,
                pitch,
                width,
                rows: height.max(1),
            },
            "a texture",
        )?;
        if !matches!(span.storage, Storage::Device) {
            let message = format!(
                "a texture is given {}, which is in host memory",
                self.describe(address)
            );
            return Err(Mistake::new(message)
                .advise("copy it to a cudaArray, or to memory from cudaMalloc")
                .into());
        }
        let object = self.device.create_texture(texture)?;
        self.give(to, object)
    }
}

/// Work that is still queued may need it.
pub(super) fn destroy<'a>(object: u64) -> Reply<'a> {
    Reply::when_idle(move |run| Ok(run.device.destroy_texture(object)?))
}

impl Description {
    fn texture(&self) -> Checked<Texture> {
        const KINDS: [ChannelKind; 3] = [
            ChannelKind::Signed,
            ChannelKind::Unsigned,
            ChannelKind::Float,
        ];
        const MODES: [AddressMode; 4] = [
            AddressMode::Wrap,
            AddressMode::Clamp,
            AddressMode::Mirror,
            AddressMode::Border,
        ];
        let Some(&kind) = KINDS.get(self.channel_kind as usize) else {
            return Err(Mistake::of_kind(
                Kind::Unsupported,
                "gpulab offers only textures of integers and floats",
            )
            .into());
        };
        let [width, height, pitch] =
            [self.width, self.height, self.pitch].map(|it| it.try_into().unwrap_or(u32::MAX));
        Ok(Texture {
            address: self.data,
            width,
            height,
            pitch,
            is_linear: self.is_linear != 0,
            channels: self.channels,
            channel_bits: self.channel_bits,
            kind,
            address_modes: self
                .address_modes
                .map(|mode| MODES[mode as usize % MODES.len()]),
            filters_linearly: self.filters_linearly != 0,
            has_normalized_coordinates: self.has_normalized_coordinates != 0,
            reads_normalized: self.reads_normalized != 0,
            border_color: self.border,
        })
    }
}
