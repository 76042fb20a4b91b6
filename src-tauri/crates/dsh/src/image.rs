//! An attached image. At every turn DSH reads each one that the model is sent, and compares it with its reference.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};

use imagesize::ImageType;
use sha2::{Digest, Sha256};

use crate::Home;

/// What a log says of an image.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Reference {
    /// `sha256:` and the hash of its bytes.
    pub id: String,
    pub media_type: String,
    /// Bytes, width and height.
    pub size: [u64; 3],
}

#[derive(Debug, Clone, PartialEq)]
pub enum ImageState {
    Sound,
    /// The bytes are intact, and this is what is true of them.
    Misstated(Reference),
    /// The bytes cannot be had, for this reason.
    Lost(&'static str),
    /// The file is there and does not open, so nothing is known.
    Unreadable(String),
}

impl Reference {
    pub const SIZE_KEYS: [&str; 3] = ["bytes", "width", "height"];

    /// What is missing in the log counts as empty, or as 0.
    pub(crate) fn stated<'a>(text: impl Fn(&str) -> Option<&'a str>, number: impl Fn(&str) -> Option<u64>) -> Self {
        let [id, media_type] = ["attachmentId", "mediaType"].map(|key| text(key).unwrap_or_default().to_owned());
        Self { id, media_type, size: Self::SIZE_KEYS.map(|key| number(key).unwrap_or_default()) }
    }

    /// None unless the id is one that DSH gives.
    pub fn file(&self, home: &Home) -> Option<PathBuf> {
        let is_hash = |hash: &&str| hash.len() == 64 && hash.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
        Some(home.attachment_file(self.id.strip_prefix("sha256:").filter(is_hash)?))
    }

    /// `format` is that of the log.
    pub fn check(&self, home: &Home, format: u32) -> ImageState {
        let Some(file) = self.file(home) else { return ImageState::Lost("has no valid id") };
        match self.compare(&file, format) {
            Ok(state) => state,
            Err(error) if error.kind() == io::ErrorKind::NotFound => ImageState::Lost("is missing"),
            Err(error) => ImageState::Unreadable(format!("{}: {error}", file.display())),
        }
    }

    fn compare(&self, path: &Path, format: u32) -> io::Result<ImageState> {
        let mut file = BufReader::with_capacity(64 << 10, File::open(path)?);
        let (mut hasher, mut bytes) = (Sha256::new(), 0);
        while let chunk @ [_, ..] = file.fill_buf()? {
            let length = chunk.len();
            hasher.update(chunk);
            file.consume(length);
            bytes += length as u64;
        }
        if !self.id.ends_with(&hex::encode(hasher.finalize())) {
            return Ok(ImageState::Lost("has other bytes than when it was attached"));
        }
        file.rewind()?;
        let Some((media_type, width, height)) = probe(&mut file) else {
            return Ok(ImageState::Lost("is not an image"));
        };
        let stored = Self { id: self.id.clone(), media_type: media_type.to_owned(), size: [bytes, width, height] };
        file.rewind()?;
        let shown = if is_on_its_side(&mut file) {
            Self { size: [bytes, height, width], ..stored.clone() }
        } else {
            stored.clone()
        };
        // 0.1.0 gives the sides of a photo as they are stored, and later releases as they are shown.
        Ok(if *self == shown || (format == 0 && *self == stored) {
            ImageState::Sound
        } else {
            ImageState::Misstated(shown)
        })
    }
}

fn probe(file: &mut BufReader<File>) -> Option<(&'static str, u64, u64)> {
    let kind = imagesize::reader_type(&mut *file).ok()?;
    let media_type = match kind {
        ImageType::Png => "image/png",
        ImageType::Jpeg => "image/jpeg",
        ImageType::Webp => "image/webp",
        ImageType::Gif => "image/gif",
        _ => return None,
    };
    let size = kind.reader_size(file).ok()?;
    Some((media_type, size.width as u64, size.height as u64))
}

fn is_on_its_side(file: &mut BufReader<File>) -> bool {
    let Ok(exif) = exif::Reader::new().read_from_container(file) else { return false };
    let orientation = exif.get_field(exif::Tag::Orientation, exif::In::PRIMARY);
    orientation.and_then(|field| field.value.get_uint(0)) >= Some(5)
}
