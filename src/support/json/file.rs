//! A JSON file's bytes as text and back, in the encodings that the client reads.

use super::tree::{self, Node, SyntaxError};
use crate::support::sys::fs::MB;

pub const SIZE_LIMIT: u64 = 16 * MB;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16Le,
    /// The client can't read this one.
    Utf16Be,
}

impl Encoding {
    pub fn encode(self, text: &str) -> Vec<u8> {
        let units = || std::iter::once(0xfeff).chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithMark => format!("\u{feff}{text}").into(),
            Self::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

#[derive(Debug, Clone)]
pub struct JsonFile {
    pub text: String,
    pub encoding: Encoding,
    /// Some bytes were not valid text, and were replaced. The client reads on, but writing back would lose them.
    pub malformed: bool,
}

impl JsonFile {
    pub fn decode(bytes: &[u8]) -> Self {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let encoding = match bytes {
            [0xef, 0xbb, 0xbf, ..] => Encoding::Utf8WithMark,
            [0xff, 0xfe, ..] => Encoding::Utf16Le,
            [0xfe, 0xff, ..] => Encoding::Utf16Be,
            _ => Encoding::Utf8,
        };
        Self { text: text.into_owned(), encoding, malformed }
    }

    /// The tree that the client would get.
    pub fn parse(&self) -> Result<Node, SyntaxError> {
        if self.encoding == Encoding::Utf16Be {
            let message = "this is big-endian UTF-16; save it as UTF-8".into();
            return Err(SyntaxError { offset: 0, message });
        }
        tree::parse(&self.text)
    }

    /// The tree, if the text can also be written back without loss.
    pub fn parse_for_editing(&self) -> Result<Node, SyntaxError> {
        if self.malformed {
            let offset = self.text.find('\u{fffd}').unwrap_or(0);
            let message = "this is not UTF-8 text; save the file as UTF-8".into();
            return Err(SyntaxError { offset, message });
        }
        self.parse()
    }
}
