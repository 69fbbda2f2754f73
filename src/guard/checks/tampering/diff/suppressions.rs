//! Finds added lint and type suppressions.

use super::source::{Pair, Source};
use super::tally::Tally;
use super::tokens::squeezed_hash;
use super::{Mark, Weakening, WeakeningKind, additions};
use crate::parse::path::Language::{self, CSharp, Go, Java, JavaScript, Python, Ruby, Rust};

/// What a comment starts with when a tool obeys it. Prose that mentions one doesn't start with it.
const DIRECTIVES: &[(Language, &[&str])] = &[
    (
        JavaScript,
        &[
            "eslint-disable",
            "oxlint-disable",
            "tslint:disable",
            "biome-ignore",
            "deno-lint-ignore",
            "@ts-ignore",
            "@ts-nocheck",
            "@ts-expect-error",
        ],
    ),
    (
        Python,
        &[
            "noqa",
            "NOQA",
            "ruff: noqa",
            "flake8: noqa",
            "pylint: disable",
            "type: ignore",
            "type:ignore",
            "pyright: ignore",
            "mypy: ignore-errors",
            "nosec",
        ],
    ),
    (Go, &["nolint", "lint:ignore", "lint:file-ignore"]),
    (Java, &["NOSONAR", "NOPMD", "CHECKSTYLE:OFF", "ktlint-disable"]),
    (Ruby, &["rubocop:disable", "rubocop:todo", "standard:disable"]),
];
/// The tokens to match, and the label to report.
const ATTRIBUTES: &[(Language, &[&str], &str)] = &[
    (Rust, &["#", "[", "allow", "("], "#[allow]"),
    (Rust, &["#", "!", "[", "allow", "("], "#![allow]"),
    (Rust, &["#", "[", "expect", "("], "#[expect]"),
    (Rust, &["#", "!", "[", "expect", "("], "#![expect]"),
    (Java, &["@", "SuppressWarnings"], "@SuppressWarnings"),
    (Java, &["@", "Suppress"], "@Suppress"),
    (Java, &["@", "file", ":", "Suppress"], "@Suppress"),
    (CSharp, &["#", "pragma", "warning", "disable"], "#pragma warning disable"),
    (CSharp, &["[", "SuppressMessage"], "[SuppressMessage]"),
];

/// What two suppressions must have in common to be taken for one.
#[derive(Clone, Copy, PartialEq)]
enum Same {
    File,
    Line,
    Label,
}

/// From the surest match to the loosest.
const ROUNDS: [&[Same]; 4] =
    [&[Same::File, Same::Line, Same::Label], &[Same::Line, Same::Label], &[Same::File], &[Same::Label]];

struct Suppression {
    label: &'static str,
    line: usize,
    /// Of its line, to tell an added one from those that were there.
    hash: u64,
}

/// Only a rise counts, so a suppression may be moved, reworded or traded for another.
pub fn find(pairs: &[Pair]) -> Vec<Weakening> {
    let old: Vec<_> = pairs.iter().map(|pair| suppressions(&pair.before)).collect();
    let mut new: Vec<_> = pairs.iter().map(|pair| suppressions(&pair.after)).collect();
    let mut unmatched: Vec<_> =
        old.iter().enumerate().flat_map(|(file, old)| old.iter().map(move |old| (file, old))).collect();

    for same in ROUNDS {
        let key = |index: usize, mark: &Suppression| {
            (
                same.contains(&Same::File).then_some(index),
                same.contains(&Same::Line).then_some(mark.hash),
                same.contains(&Same::Label).then_some(mark.label),
            )
        };
        let mut spare: Tally<_> = unmatched.iter().map(|(file, mark)| key(*file, mark)).collect();
        for (file, marks) in new.iter_mut().enumerate() {
            marks.retain(|mark| !spare.take(&key(file, mark)));
        }
        unmatched.retain(|(file, mark)| spare.take(&key(*file, mark)));
    }
    let found = pairs.iter().zip(new).flat_map(|(pair, marks)| {
        additions(
            pair.path,
            WeakeningKind::Suppressed,
            marks.iter().map(|mark| Mark { label: mark.label, line: mark.line, test: "" }),
        )
    });
    found.collect()
}

fn suppressions(source: &Source) -> Vec<Suppression> {
    let tokens = &source.tokens;
    let directives =
        DIRECTIVES.iter().find(|(language, _)| *language == tokens.language).map_or(&[][..], |(_, all)| all);
    let in_comments = source.comments.iter().filter_map(|comment| {
        let text = comment.text.trim_start_matches(['/', '*', '#', ' ', '\t']);
        let label = directives.iter().find(|directive| text.starts_with(**directive))?;
        // In a test, this asserts that the next line doesn't compile.
        (*label != "@ts-expect-error" || source.test_code.is_empty()).then_some((*label, comment.line))
    });
    let in_code =
        (0..tokens.len()).filter(|&at| matches!(tokens.text(at), "#" | "@" | "[")).filter_map(|at| {
            let (.., label) = ATTRIBUTES
                .iter()
                .find(|(language, pattern, _)| *language == tokens.language && tokens.matches(at, pattern))?;
            Some((*label, tokens.line(at)))
        });
    let marks: Vec<_> = in_comments.chain(in_code).collect();
    if marks.is_empty() {
        return Vec::new();
    }
    // An attribute has a line to itself, so the next line is what tells two apart.
    let lines: Vec<_> = source.text.lines().map(squeezed_hash).collect();
    let hash = |line: usize| {
        lines.iter().skip(line - 1).take(2).fold(0, |hash: u64, line| hash.rotate_left(1) ^ line)
    };
    marks.into_iter().map(|(label, line)| Suppression { label, line, hash: hash(line) }).collect()
}
