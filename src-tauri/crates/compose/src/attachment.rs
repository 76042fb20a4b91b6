//! Images and files that go with a prompt.

use std::path::PathBuf;

use dsh::Home;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

#[derive(Debug, Clone)]
pub struct Attachment {
    name: String,
    pub(super) bytes: Vec<u8>,
    /// Width and height, for an image.
    size: Option<(u32, u32)>,
}

impl Attachment {
    pub fn png(name: &str, bytes: &[u8], width: u32, height: u32) -> Self {
        Self { size: Some((width, height)), ..Self::file(name, bytes) }
    }

    pub fn file(name: &str, bytes: &[u8]) -> Self {
        Self { name: name.to_owned(), bytes: bytes.to_vec(), size: None }
    }

    pub fn sha256(&self) -> String {
        hex::encode(Sha256::digest(&self.bytes))
    }

    /// What a log calls it.
    pub fn id(&self) -> String {
        format!("sha256:{}", self.sha256())
    }

    pub(super) fn block(&self) -> Value {
        let (id, name, bytes) = (self.id(), &self.name, self.bytes.len());
        match self.size {
            Some((width, height)) => json!({"type": "image", "attachment": {
                "attachmentId": id, "mediaType": "image/png", "width": width, "height": height,
                "bytes": bytes, "name": name,
            }}),
            None => json!({"type": "file", "attachment": {"attachmentId": id, "name": name, "bytes": bytes}}),
        }
    }

    /// DSH keeps an image once, and a file both by content and by name.
    pub(super) fn places(&self, home: &Home) -> Vec<PathBuf> {
        let hash = self.sha256();
        let under = |folder| home.attachments().join(folder).join(&hash[..2]).join(&hash);
        match self.size {
            Some(_) => vec![home.attachment_file(&hash)],
            None => vec![under("file-objects"), under("files").join(&self.name)],
        }
    }
}
