//! The texture objects that `kernels/textures.cu` reads.

use gpu_common::AddressMode::{Border, Clamp, Mirror, Wrap};
use gpu_common::ChannelKind::{Float, Signed, Unsigned};
use gpu_common::{Buffer, Device, Module, Result, Texture};

const PITCH: u32 = 256;
const HEIGHT: u32 = 7;

/// Makes them and hands them to the module. They read the buffer that is returned.
pub(crate) fn provide(device: &Device, module: &Module) -> Result<Buffer<u32>> {
    // First come floats of under 1, and then words whose halves are each of under 1.
    let word =
        |index: u32| index.wrapping_mul(0x9E37_79B1).rotate_left(13) & 0x83FF_BBFF | 0x3800_0000;
    let floats = (0..PITCH / 4 * HEIGHT).map(|index| word(index) & 0x80FF_FFFF | 0x3E00_0000);
    let words: Vec<_> = floats.chain((0..2048).map(word)).take(2048).collect();
    let texels = device.upload("texels", &words)?;
    let plain = Texture {
        address: texels.address(),
        width: 13,
        height: HEIGHT,
        pitch: PITCH,
        is_linear: false,
        channels: 4,
        channel_bits: 32,
        kind: Float,
        address_modes: [Clamp; 2],
        filters_linearly: false,
        has_normalized_coordinates: false,
        reads_normalized: false,
        border_color: [0.25, 0.5, 0.75, 1.0],
    };
    let floats = (0..16).map(|index| Texture {
        filters_linearly: index / 8 == 1,
        has_normalized_coordinates: index / 4 % 2 == 1,
        address_modes: [[Wrap, Clamp, Mirror, Border][index % 4]; 2],
        ..plain
    });
    let format = |channels, channel_bits, kind| Texture {
        address: plain.address + 2048,
        channels,
        channel_bits,
        kind,
        ..plain
    };
    let normalized = |texture| Texture {
        reads_normalized: true,
        ..texture
    };
    let blended = |texture| Texture {
        filters_linearly: true,
        ..texture
    };
    let bordered = |texture| Texture {
        address_modes: [Border; 2],
        ..texture
    };
    let row = Texture {
        height: 0,
        channels: 1,
        ..plain
    };
    let others = [
        bordered(normalized(format(4, 8, Unsigned))),
        blended(normalized(format(4, 8, Unsigned))),
        blended(normalized(format(2, 16, Signed))),
        blended(format(1, 16, Float)),
        format(1, 8, Signed),
        format(2, 32, Signed),
        bordered(blended(row)),
        Texture {
            is_linear: true,
            ..row
        },
        Texture {
            is_linear: true,
            height: 0,
            ..format(2, 16, Unsigned)
        },
    ];

    let launcher = module.launcher();
    for (name, textures) in [("floats", floats.collect()), ("others", others.to_vec())] {
        let objects = textures
            .into_iter()
            .map(|texture| launcher.create_texture(texture));
        launcher.write(
            launcher.variable(name)?,
            &objects.collect::<Result<Vec<_>>>()?,
        )?;
    }
    Ok(texels)
}
