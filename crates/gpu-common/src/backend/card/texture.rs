//! Describes a texture to the driver.

use std::{mem, ptr};

use cudarc::driver::sys::{
    self, CUaddress_mode as Mode, CUarray_format as Format, CUfilter_mode as Filter,
    CUresourcetype as Resource,
};

use super::driver::Explain;
use crate::backend::translate::texture_error;
use crate::{AddressMode, ChannelKind, Result, Texture};

/// Makes a texture object. One of one dimension is made as a single row, unless it is linear.
pub(super) fn create(texture: Texture) -> Result<u64> {
    texture.check().map_err(texture_error)?;
    let (resource, reading, mut object) = (resource(texture), reading(texture), 0);
    // SAFETY: the driver reads the two descriptions and writes the object before it returns.
    let created = unsafe { sys::cuTexObjectCreate(&mut object, &resource, &reading, ptr::null()) };
    created.result().explain().map(|()| object)
}

fn resource(texture: Texture) -> sys::CUDA_RESOURCE_DESC {
    // SAFETY: it holds only numbers, and enums for which zero is a value.
    let mut resource: sys::CUDA_RESOURCE_DESC = unsafe { mem::zeroed() };
    let row_bytes = texture.width as usize * texture.texel_bytes() as usize;
    if texture.is_linear {
        resource.resType = Resource::CU_RESOURCE_TYPE_LINEAR;
        resource.res.linear = sys::CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_3 {
            devPtr: texture.address,
            format: format(texture),
            numChannels: texture.channels,
            sizeInBytes: row_bytes,
        };
        return resource;
    }
    resource.resType = Resource::CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D = sys::CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_4 {
        devPtr: texture.address,
        format: format(texture),
        numChannels: texture.channels,
        width: texture.width as usize,
        height: texture.height.max(1) as usize,
        pitchInBytes: match texture.height {
            0 => row_bytes.next_multiple_of(Texture::PITCH_ALIGNMENT as usize),
            _ => texture.pitch as usize,
        },
    };
    resource
}

fn format(texture: Texture) -> Format {
    match (texture.kind, texture.channel_bits) {
        (ChannelKind::Signed, 8) => Format::CU_AD_FORMAT_SIGNED_INT8,
        (ChannelKind::Signed, 16) => Format::CU_AD_FORMAT_SIGNED_INT16,
        (ChannelKind::Signed, _) => Format::CU_AD_FORMAT_SIGNED_INT32,
        (ChannelKind::Unsigned, 8) => Format::CU_AD_FORMAT_UNSIGNED_INT8,
        (ChannelKind::Unsigned, 16) => Format::CU_AD_FORMAT_UNSIGNED_INT16,
        (ChannelKind::Unsigned, _) => Format::CU_AD_FORMAT_UNSIGNED_INT32,
        (ChannelKind::Float, 16) => Format::CU_AD_FORMAT_HALF,
        (ChannelKind::Float, _) => Format::CU_AD_FORMAT_FLOAT,
    }
}

fn reading(texture: Texture) -> sys::CUDA_TEXTURE_DESC {
    let [x, y] = texture.address_modes.map(|mode| match mode {
        AddressMode::Wrap => Mode::CU_TR_ADDRESS_MODE_WRAP,
        AddressMode::Clamp => Mode::CU_TR_ADDRESS_MODE_CLAMP,
        AddressMode::Mirror => Mode::CU_TR_ADDRESS_MODE_MIRROR,
        AddressMode::Border => Mode::CU_TR_ADDRESS_MODE_BORDER,
    });
    let clamp = Mode::CU_TR_ADDRESS_MODE_CLAMP;
    let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
    sys::CUDA_TEXTURE_DESC {
        // A single row must not be blended with a border above it.
        addressMode: [x, if texture.height == 0 { clamp } else { y }, clamp],
        filterMode: if texture.filters_linearly {
            Filter::CU_TR_FILTER_MODE_LINEAR
        } else {
            Filter::CU_TR_FILTER_MODE_POINT
        },
        flags: flag(!texture.reads_normalized, sys::CU_TRSF_READ_AS_INTEGER)
            | flag(
                texture.has_normalized_coordinates,
                sys::CU_TRSF_NORMALIZED_COORDINATES,
            ),
        borderColor: texture.border_color,
        // SAFETY: as in `resource`.
        ..unsafe { mem::zeroed() }
    }
}
