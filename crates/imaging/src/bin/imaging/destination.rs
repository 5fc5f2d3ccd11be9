//! Writes a result, in the format that its file's name asks for.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use image::DynamicImage;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::pnm::{PnmEncoder, PnmSubtype, SampleEncoding};

use crate::planes::Planes;

const JPEG_QUALITY: u8 = 92;

/// A place for a result, checked before any work is done.
pub(crate) struct Destination<'a> {
    path: &'a Path,
    format: Format,
}

#[derive(Clone, Copy)]
enum Format {
    Png,
    Jpeg,
    Ppm,
}

impl<'a> Destination<'a> {
    pub(crate) fn new(path: &'a Path, input: &Path) -> Result<Self> {
        let name = path.display();
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let format = match extension.to_str() {
            Some("png") => Format::Png,
            Some("jpg" | "jpeg") => Format::Jpeg,
            Some("ppm") => Format::Ppm,
            _ => bail!("cannot write {name}: end its name in .png, .jpg or .ppm"),
        };
        let folder = path.parent().filter(|folder| folder != &Path::new(""));
        ensure!(
            folder.is_none_or(Path::is_dir),
            "cannot write {name}: its folder does not exist; make it first"
        );
        if let (Ok(output), Ok(input)) = (path.canonicalize(), input.canonicalize()) {
            ensure!(
                output != input,
                "{name} is the picture itself; give the result another name"
            );
        }
        Ok(Self { path, format })
    }

    /// Encodes the whole picture first, so that a failure there leaves any older file as it was.
    pub(crate) fn write(&self, picture: &DynamicImage) -> Result<()> {
        let written = self
            .encode(picture)
            .and_then(|bytes| Ok(fs::write(self.path, bytes)?));
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn encode(&self, picture: &DynamicImage) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let opaque = || Planes::split(picture).flattened().join(picture);
        match self.format {
            Format::Png => picture.write_with_encoder(PngEncoder::new(&mut bytes))?,
            Format::Jpeg => {
                let longest = picture.width().max(picture.height());
                ensure!(
                    longest <= u16::MAX.into(),
                    "a JPEG's sides are 65,535 at most; use .png"
                );
                opaque()
                    .write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))?;
            }
            Format::Ppm => {
                let encoder = PnmEncoder::new(&mut bytes)
                    .with_subtype(PnmSubtype::Pixmap(SampleEncoding::Binary));
                opaque().into_rgb8().write_with_encoder(encoder)?;
            }
        }
        Ok(bytes)
    }
}
