//! Packs files as students and their courses' systems do.

use std::io::{Cursor, Write};

use flate2::write::GzEncoder;

/// Each file's path and contents.
pub(crate) type Files<'a, T> = &'a [(&'a str, T)];

pub(crate) fn zip(files: Files<'_, impl AsRef<[u8]>>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(contents.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub(crate) fn tar(files: Files<'_, impl AsRef<[u8]>>) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, contents) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(contents.as_ref().len() as u64);
        tar.append_data(&mut header, name, contents.as_ref())
            .unwrap();
    }
    tar.into_inner().unwrap()
}

pub(crate) fn gzip(contents: impl AsRef<[u8]>) -> Vec<u8> {
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(contents.as_ref()).unwrap();
    gzip.finish().unwrap()
}
