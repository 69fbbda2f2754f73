//! What a change did to the tests that were there before it, whether or not that weakened them.

use std::collections::{HashMap, HashSet};

use super::pairing::Pairing;
use super::source::Pair;
use super::{FileChange, removed};

/// Tests by their names.
#[derive(Debug, Default)]
pub struct ChangedTests {
    /// Those whose text differs, each with its file.
    pub edited: HashMap<String, String>,
    /// Those that used a name which the change took out of the code, as a rename does.
    pub outdated: HashSet<String>,
}

impl ChangedTests {
    pub fn find(changes: &[FileChange]) -> Self {
        let pairs: Vec<_> = changes.iter().filter_map(Pair::read).collect();
        let mut found = Self::default();
        for (old, new) in Pairing::new(&pairs).kept {
            if old.fingerprint != new.fingerprint {
                found.edited.insert(new.case.name.to_owned(), pairs[new.file].path.to_owned());
            }
        }
        let retired = removed::retired(&pairs);
        for Pair { before, .. } in &pairs {
            for case in &before.cases {
                if before
                    .tokens
                    .terms(case.body.clone())
                    .any(|term| !term.is_literal && retired.contains(&term))
                {
                    found.outdated.insert(case.name.to_owned());
                }
            }
        }
        found
    }
}
