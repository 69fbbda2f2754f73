//! Single facts from a transcript, without reading its records.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

use super::line;

/// The end of a file is searched in pieces of this size.
const PIECE: u64 = 1 << 18;
/// The pieces overlap by more than a key and its value, so that such a pair is always whole in one of them.
const OVERLAP: u64 = 256;

/// Opens only a regular file. Opening a pipe would wait for a writer, and take data from the real reader.
pub fn open(transcript: &Path) -> Option<File> {
    if transcript.is_file() { File::open(transcript).ok() } else { None }
}

/// Opens the last `length` bytes of a transcript. The first line may be cut.
pub fn open_end(transcript: &Path, length: u64) -> Option<BufReader<File>> {
    let mut file = open(transcript)?;
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(length))).ok()?;
    Some(BufReader::new(file))
}

pub fn first_record(transcript: &Path) -> Option<Value> {
    let mut first = Vec::new();
    line::read(&mut BufReader::new(open(transcript)?), &mut first).ok()?;
    crate::support::json::payload(&first).ok()
}

/// The last value of a key, which must be a short string. Text in a message can't match, as its quotes are escaped.
pub fn last_value(transcript: &Path, key: &str) -> Option<String> {
    let (mut file, needle) = (open(transcript)?, format!("\"{key}\":\""));
    for index in (0..file.metadata().ok()?.len().div_ceil(PIECE)).rev() {
        let mut piece = Vec::new();
        file.seek(SeekFrom::Start(index * PIECE)).ok()?;
        file.by_ref().take(PIECE + OVERLAP).read_to_end(&mut piece).ok()?;
        if let Some(at) = memchr::memmem::rfind(&piece, needle.as_bytes()) {
            let value = piece[at + needle.len()..].split(|byte| *byte == b'"').next()?;
            return Some(String::from_utf8_lossy(value).into_owned());
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_value_is_found_wherever_the_pieces_meet() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for before in (0..30).map(|short| usize::try_from(PIECE).unwrap() - short) {
            let start = format!(r#"{{"mode":"first"}}{}"#, " ".repeat(before - 16));
            let quoted = r#"{"text":"\"mode\":\"quoted\""}"#;
            std::fs::write(&file, format!(r#"{start}{{"mode":"plan"}}{}{quoted}"#, " ".repeat(before)))
                .unwrap();
            assert_eq!(last_value(file.path(), "mode").as_deref(), Some("plan"));
        }
        assert_eq!(last_value(file.path(), "other"), None);
    }
}
