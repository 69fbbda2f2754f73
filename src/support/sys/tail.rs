//! Drains a child's output as it comes, in bounded memory.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

#[derive(Default, Clone)]
pub struct Tail(Arc<Mutex<Kept>>);

#[derive(Default)]
pub struct Kept {
    /// What no longer fitted into `last`, from the start, as far as there was room.
    pub first: Option<File>,
    pub last: Vec<u8>,
}

impl Tail {
    /// Keeps at least the last `keep` bytes in memory, and the first `spool` in a file. `open` is dropped
    /// when the pipe closes.
    pub fn of(reader: PipeReader, keep: usize, spool: u64, open: mpsc::Sender<()>) -> io::Result<Self> {
        let tail = Self::default();
        let shared = tail.clone();
        std::thread::Builder::new().spawn(move || {
            shared.drain(reader, keep, spool);
            drop(open);
        })?;
        Ok(tail)
    }

    fn drain(&self, mut reader: PipeReader, keep: usize, mut room: u64) {
        let mut chunk = vec![0; 1 << 16];
        while let Ok(read @ 1..) = reader.read(&mut chunk) {
            let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            kept.last.extend_from_slice(&chunk[..read]);
            if kept.last.len() / 2 > keep {
                let surplus = kept.last.len() - keep;
                let has_spooled = room > 0 && kept.spool(surplus).is_ok();
                room = if has_spooled { room.saturating_sub(surplus as u64) } else { 0 };
                kept.last.drain(..surplus);
            }
        }
    }

    pub fn take(&self) -> Kept {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Kept {
    fn spool(&mut self, count: usize) -> io::Result<()> {
        let file = match &mut self.first {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        file.write_all(&self.last[..count])
    }
}
