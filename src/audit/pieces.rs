//! Reads transcripts on several threads, in pieces, and hands the events on in their order.
//!
//! A prompt resets all that is known of a session, so a piece can start at its first prompt and read on
//! to the first prompt of the next.

use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::Result;

use super::event::{Event, Reply};
use super::session::Session;
use super::turns::Turns;
use crate::agent;
use crate::agent::transcript::{self, Entry};

/// Each thread costs memory: a long line, and the events of two pieces.
const MOST_THREADS: usize = 3;
pub const PIECE_SIZE: u64 = 1 << 20;

#[derive(Debug)]
pub struct Piece<'a> {
    pub file: &'a Path,
    pub range: Range<u64>,
    pub events: Vec<Event>,
    pub skipped_lines: usize,
}

pub fn read(files: &[PathBuf], size: u64, mut take: impl FnMut(Piece) -> Result<()>) -> Result<()> {
    let mut pieces = Vec::new();
    for file in files {
        let length = fs_err::metadata(file)?.len();
        for index in 0..length.div_ceil(size).max(1) {
            pieces.push((file, index * size..length.min((index + 1) * size)));
        }
    }
    let count = std::thread::available_parallelism().map_or(1, NonZeroUsize::get).min(MOST_THREADS);
    std::thread::scope(|threads| {
        let start = |first: usize| {
            let (send, receive) = mpsc::sync_channel(1);
            let share = pieces.iter().skip(first).step_by(count);
            // It stops when nobody listens any more.
            threads.spawn(move || {
                share.cloned().try_for_each(|(file, range)| send.send(read_piece(file, range)).ok())
            });
            receive
        };
        let results: Vec<_> = (0..count).map(start).collect();
        results.iter().cycle().take(pieces.len()).try_for_each(|result| take(result.recv()??))
    })
}

fn read_piece(file: &Path, range: Range<u64>) -> Result<Piece<'_>> {
    let mut input = BufReader::with_capacity(1 << 17, fs_err::File::open(file)?);
    let mut base = 0;
    if let Some(before) = range.start.checked_sub(1) {
        input.seek(SeekFrom::Start(before))?;
        base = before + input.skip_until(b'\n')? as u64;
    }
    // A pipe has no length.
    let end = if range.is_empty() { u64::MAX } else { range.end };
    let (mut events, mut skipped_lines) = (Vec::new(), 0);
    let (mut session, mut turns, mut has_begun) = (Session::default(), Turns::default(), range.start == 0);
    let mut format = agent::of(agent::author_of(file)).format(file, None);
    transcript::read_while(&mut *format, input, |offset, entry, context| {
        let is_own = base + offset < end;
        let is_prompt = matches!(entry, Entry::Prompt(_)) && !context.sidechain;
        skipped_lines += usize::from(is_own && matches!(entry, Entry::Unreadable));
        has_begun |= is_own && is_prompt;
        if has_begun && is_prompt && !is_own {
            session.answer(&mut events);
        } else if has_begun && !context.sidechain {
            let reply = Reply::of(&entry, context);
            session.read(&entry, reply.clone(), context, &mut events);
            turns.read(entry, reply, context, &mut events);
        }
        is_own || (has_begun && !is_prompt)
    })?;
    session.finish(&mut events);
    turns.finish(&mut events);
    Ok(Piece { file, range, events, skipped_lines })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const LINES: [&str; 7] = [
        r#"{"type":"user","message":{"content":"go"}}"#,
        r#"{"type":"user","entrypoint":"sdk-cli","message":{"content":"go"}}"#,
        r#"{"type":"user","isSidechain":true,"message":{"content":"go"}}"#,
        r#"{"type":"assistant","message":{"content":[{"type":"text","text":"Next I will test it."}]}}"#,
        r#"{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Read"}]}}"#,
        r#"{"type":"system","subtype":"stop_hook_summary","hookInfos":[{"command":"a"}]}"#,
        r#"{"type":"us"#,
    ];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_size_of_the_pieces_changes_nothing(lines in prop::collection::vec(prop::sample::select(&LINES[..]), 0..24), size in 20..300u64) {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, lines.join("\n")).unwrap();
            let all = |size| {
                let (mut events, mut skipped) = (Vec::new(), 0);
                read(&[file.path().to_owned()], size, |piece| {
                    events.extend(piece.events);
                    skipped += piece.skipped_lines;
                    Ok(())
                })
                .unwrap();
                format!("{events:?} {skipped}")
            };
            prop_assert_eq!(all(size), all(PIECE_SIZE));
        }
    }
}
