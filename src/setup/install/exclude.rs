//! Keeps the local scope's files out of git, through `info/exclude`.

use std::path::PathBuf;

use super::Target;
use crate::model::Scope;
use crate::support::git::Project;
use crate::support::sys::fs;

const BLOCK: &[u8] = b"# stopguard\n/.claude/settings.local.json\n/.claude/stopguard.local.toml";

pub fn file(target: &Target) -> Option<PathBuf> {
    if target.scope != Scope::Local {
        return None;
    }
    let repository = Project::around(&target.root).repository?;
    Some(repository.common_dir.join("info").join("exclude"))
}

pub fn is_there(target: &Target) -> bool {
    file(target).map(|file| fs::read_or_empty(&file, fs::MB)).is_some_and(|text| remove(&text) != text)
}

/// The file ends with a line end afterwards only if it did before, so that removal is exact.
pub fn add(text: &[u8]) -> Vec<u8> {
    match text {
        _ if memchr::memmem::find(text, BLOCK).is_some() => text.to_vec(),
        [] | [.., b'\n'] => [text, BLOCK, b"\n"].concat(),
        _ => [text, b"\n", BLOCK].concat(),
    }
}

pub fn remove(text: &[u8]) -> Vec<u8> {
    let Some(start) = memchr::memmem::find(text, BLOCK) else { return text.to_vec() };
    let (before, after) = (&text[..start], &text[start + BLOCK.len()..]);
    match after.strip_prefix(b"\n") {
        Some(after) => [before, after].concat(),
        None if after.is_empty() => before.strip_suffix(b"\n").unwrap_or(before).to_vec(),
        None => text.to_vec(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removal_is_the_exact_inverse() {
        for text in [&b""[..], b"a", b"a\n", b"a\r\n", b"\xff\n\n"] {
            assert_eq!(add(&add(text)), add(text));
            assert_eq!(remove(&add(text)), text);
        }
        assert_eq!(remove(&[&add(b"a")[..], b"\nb\n"].concat()), b"a\nb\n");
    }
}
