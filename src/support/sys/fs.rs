//! Reading with a limit, listing and locking.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::de::DeserializeOwned;

use super::platform;

pub const MB: u64 = 1 << 20;

/// The bytes of a regular file, or `None` when nothing is there.
pub fn read(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let refuse = |why: &str| Err(io::Error::other(format!("{} {why}", path.display())));
    let size = match fs_err::metadata(path) {
        Ok(meta) if meta.is_file() => meta.len(),
        Ok(_) => return refuse("is not a regular file"),
        Err(error) if is_absent(&error) => return Ok(None),
        Err(error) => return Err(error),
    };
    if size > limit {
        return refuse(&format!("is larger than the limit of {} MB", limit / MB));
    }
    let mut bytes = Vec::with_capacity(usize::try_from(size).unwrap_or(0));
    fs_err::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// The same, but a file that is missing or can't be read counts as empty.
pub fn read_or_empty(path: &Path, limit: u64) -> Vec<u8> {
    read(path, limit).ok().flatten().unwrap_or_default()
}

/// Opens a file of our own, or makes it. A FIFO in its place would wait for a reader, so it is replaced.
pub fn open_to_append(path: &Path) -> io::Result<fs_err::File> {
    if path.metadata().is_ok_and(|meta| !meta.is_file() && !meta.is_dir()) {
        remove(path)?;
    }
    // Windows can't lock a file that is open only for appending.
    fs_err::File::options().create(true).read(true).append(true).open(path)
}

/// A JSON file whose loss does no harm: missing, unreadable and corrupt are all `None`.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&read(path, 64 * MB).ok()??).ok()
}

/// Reads each `.json` file of a folder, in name order, and leaves out those that can't be read.
pub fn read_json_files<T: DeserializeOwned>(dir: &Path) -> Vec<T> {
    list_with_extension(dir, "json").iter().filter_map(|file| read_json(file)).collect()
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Whether an error comes from a disk or a quota without room.
pub fn is_full(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| matches!(cause.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded))
}

/// Removes a file if it is there.
pub fn remove(path: &Path) -> io::Result<()> {
    match fs_err::symlink_metadata(path).and_then(|_| platform::remove_file(path)) {
        Err(error) if is_absent(&error) => Ok(()),
        result => result,
    }
}

/// What a folder holds, in name order; nothing when it can't be read.
pub fn list(dir: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub fn list_with_extension(dir: &Path, extension: &str) -> Vec<PathBuf> {
    list(dir).into_iter().filter(|path| has_extension(path, extension)).collect()
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The path with links resolved, or as it is when it doesn't exist.
pub fn resolve(path: &Path) -> PathBuf {
    platform::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

pub fn modified(path: &Path) -> Option<Timestamp> {
    path.symlink_metadata().and_then(|meta| meta.modified()).ok()?.try_into().ok()
}

/// An exclusive lock, held until it is dropped or the process dies.
#[derive(Debug)]
pub struct Lock(
    #[cfg_attr(not(test), expect(dead_code, reason = "closing the file releases the lock"))] File,
);

impl Lock {
    pub fn acquire(path: &Path, patience: Duration) -> io::Result<Self> {
        let (file, _) = open_to_append(path)?.into_parts();
        let deadline = Instant::now() + patience;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(2));
                }
                Err(TryLockError::WouldBlock) => {
                    return Err(io::Error::other(format!("another stopguard holds {}", path.display())));
                }
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
    }
}

/// When a file was last written, renamed or given another mode.
pub fn changed(path: &Path) -> Option<Timestamp> {
    platform::changed_at(&path.symlink_metadata().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_has_one_holder_at_a_time() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("lock");
        let held = Lock::acquire(&path, Duration::ZERO).unwrap();
        let refusal = Lock::acquire(&path, Duration::from_millis(10)).unwrap_err();
        assert!(refusal.to_string().contains("another stopguard holds"), "{refusal}");
        drop(held);
        Lock::acquire(&path, Duration::from_mins(1)).unwrap();
    }

    /// Windows can only lock a file that is open for reading. On other systems the test above wouldn't notice.
    #[test]
    fn a_locked_file_is_open_for_reading() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("lock");
        std::fs::write(&path, "kept").unwrap();
        let Lock(file) = Lock::acquire(&path, Duration::ZERO).unwrap();
        assert_eq!(io::read_to_string(file).unwrap(), "kept");
    }
}
