//! A failure is named after its file, and stays an old one when that file moves.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::parse::path::FileKind;

/// What the runners put between a file and the rest of a name.
const SEPARATORS: &[&str] = &["::", ": ", " > ", " › "];

/// Gives each earlier failure whose file is gone from `folder` the name that it has now, if it has one.
pub fn follow(earlier: &mut [String], now: &[String], folder: &Path) {
    let known: HashSet<_> = earlier.iter().collect();
    let mut unexplained = HashMap::<&str, Vec<&String>>::new();
    for name in now.iter().filter(|name| !known.contains(name)) {
        if let Some((_, rest)) = split(name) {
            unexplained.entry(rest).or_default().push(name);
        }
    }
    for name in earlier {
        if let Some((file, rest)) = split(name)
            && let Some(namesakes) = unexplained.get_mut(rest)
            && !folder.join(file).exists()
            && let Some(moved) = namesakes.pop()
        {
            name.clone_from(moved);
        }
    }
}

/// The file that a name starts with, and the rest.
fn split(name: &str) -> Option<(&str, &str)> {
    let (file, rest) = name.split_at(SEPARATORS.iter().filter_map(|separator| name.find(separator)).min()?);
    FileKind::of(file).is_code().then_some((file, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_failure_whose_file_is_gone_takes_its_namesakes_name() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("stays.py"), "").unwrap();
        let mut earlier = ["gone.py::test_a", "stays.py: F401 `os`", "gone.py::test_b"].map(str::to_owned);
        let now = ["new.py::test_a", "new.py: F401 `os`", "new.py::test_c"].map(str::to_owned);
        follow(&mut earlier, &now, folder.path());
        assert_eq!(earlier, ["new.py::test_a", "stays.py: F401 `os`", "gone.py::test_b"]);
    }
}
