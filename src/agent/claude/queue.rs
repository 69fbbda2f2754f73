//! Tells whether the user has typed a prompt that the client has not yet passed on.

use std::io::{BufReader, Seek, SeekFrom};
use std::path::Path;

use serde::Deserialize;

use super::transcript::NOTIFICATION_PREFIX;
use crate::agent::transcript::{line, probe};
use crate::support::sys::fs::MB;

#[derive(Deserialize)]
struct Record {
    #[serde(rename = "type")]
    kind: String,
    operation: String,
    content: Option<String>,
}

/// Replays the records of messages that entered or left the client's queue. `offset` is where the turn began.
pub fn has_prompt(transcript: &Path, offset: u64) -> Option<bool> {
    let mut file = probe::open(transcript)?;
    // A prompt that is still waiting was typed during the last few records.
    let from = offset.max(file.metadata().ok()?.len().saturating_sub(MB));
    file.seek(SeekFrom::Start(from)).ok()?;
    let (mut input, mut text, mut queue) = (BufReader::new(file), Vec::new(), Vec::new());
    while line::read(&mut input, &mut text).ok()? > 0 {
        if memchr::memmem::find(&text, b"\"queue-operation\"").is_none() {
            continue;
        }
        let record = serde_json::from_slice::<Record>(&text).ok();
        let Some(record) = record.filter(|record| record.kind == "queue-operation") else { continue };
        let place = queue.iter().position(|queued| *queued == record.content).unwrap_or(0);
        match record.operation.as_str() {
            "enqueue" => queue.push(record.content),
            "dequeue" | "remove" if !queue.is_empty() => drop(queue.remove(place)),
            _ => queue.clear(),
        }
    }
    Some(queue.iter().any(|content| !content.as_deref().unwrap_or_default().starts_with(NOTIFICATION_PREFIX)))
}
