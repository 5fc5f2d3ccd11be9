//! Reads pictures as cameras and editors save them.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use gpu_common::text;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

const MAX_FILE_BYTES: u64 = 512 << 20;
/// Room for a 108-megapixel photo.
const MAX_PIXELS: u64 = 120_000_000;
/// A grid is at most 65,535 blocks high, and the reference's blocks are 16 pixels high.
const MAX_SIDE: u32 = 1_000_000;

/// Reads a picture, whatever its file's name says that it is, and turns it the right way up.
pub(crate) fn read(path: &Path) -> Result<DynamicImage> {
    let picture = contents(path).and_then(|bytes| decode(&bytes));
    picture.with_context(|| format!("cannot read {}", path.display()))
}

fn contents(path: &Path) -> Result<Vec<u8>> {
    let metadata = path.metadata()?;
    ensure!(
        metadata.is_file(),
        "it is not a file; name a PNG, JPEG or PPM picture"
    );
    ensure!(
        metadata.len() <= MAX_FILE_BYTES,
        "it is larger than the limit of {}; save a smaller copy",
        text::size(MAX_FILE_BYTES)
    );
    Ok(fs::read(path)?)
}

fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    match reader.format() {
        Some(ImageFormat::Jpeg) if jpeg_is_cut_short(bytes) => {
            bail!("it stops before the end of the picture; copy or export it again")
        }
        Some(ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Pnm) => {}
        _ => bail!("it is not a PNG, JPEG or PPM picture; export it as one of those"),
    }
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    check_size(decoder.dimensions())?;
    // A phone stores the pixels as its sensor lay, with a note of how to turn them.
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut picture = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

fn damaged(error: ImageError) -> anyhow::Error {
    let reason = text::printable(error.to_string().trim());
    anyhow!("it is damaged, or of a kind that is not supported ({reason}); export it again")
}

fn check_size((width, height): (u32, u32)) -> Result<()> {
    let pixels = u64::from(width) * u64::from(height);
    ensure!(pixels > 0, "it has no pixels; choose another picture");
    ensure!(
        pixels <= MAX_PIXELS && width.max(height) <= MAX_SIDE,
        "it is {width} x {height}, and the limits are {} pixels and {} a side; save a smaller copy",
        text::count(MAX_PIXELS),
        text::count(MAX_SIDE.into())
    );
    Ok(())
}

/// Whether the end marker is missing. The decoder would fill in the lost rows, and say nothing.
fn jpeg_is_cut_short(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];

    // The headers are stepped over by their lengths, as one may hold a thumbnail with an end of its own.
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let &[0xff, marker, high, low, ..] = rest
        && !matches!(marker, START_OF_SCAN | 0xff)
    {
        let length = usize::from(u16::from_be_bytes([high, low]));
        rest = rest.get(2 + length..).unwrap_or_default();
    }
    !rest.windows(2).any(|pair| pair == END_OF_IMAGE)
}
