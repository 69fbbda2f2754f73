//! Finds added lint and type suppressions.

use super::pairing::Matching;
use super::source::{Pair, Source};
use super::tokens::squeezed_hash;
use super::{Mark, Weakening, WeakeningKind, additions};
use crate::parse::path::Language::{self, CSharp, Go, Java, JavaScript, Python, Ruby, Rust};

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

#[derive(Clone, Copy)]
struct Suppression<'a> {
    mark: Mark<'a>,
    /// Of its line, to tell an added one from those that were there.
    hash: u64,
}

/// Only a rise counts, so a suppression may be moved, reworded or traded for another.
pub fn find(pairs: &[Pair]) -> Vec<Weakening> {
    let old = pairs.iter().flat_map(|pair| suppressions(pair.path, &pair.before)).collect();
    let new = pairs.iter().flat_map(|pair| suppressions(pair.path, &pair.after)).collect();
    let mut matching = Matching { old, new, matched: Vec::new() };
    // From the surest match to the loosest.
    matching.by(|found| (found.mark.path, found.mark.label, found.hash));
    matching.by(|found| (found.mark.label, found.hash));
    matching.by(|found| found.mark.path);
    matching.by(|found| found.mark.label);
    additions(WeakeningKind::Suppressed, matching.new.into_iter().map(|added| added.mark))
}

fn suppressions<'a>(path: &'a str, source: &Source) -> Vec<Suppression<'a>> {
    let tokens = &source.tokens;
    let mut marks = Vec::new();
    for comment in &source.comments {
        let text = comment.text.trim_start_matches(['/', '*', '#', ' ', '\t']);
        if let Some(label) = directives(tokens.language).find(|directive| text.starts_with(directive))
            // In a test, this asserts that the next line doesn't compile.
            && (label != "@ts-expect-error" || source.test_code.is_empty())
        {
            marks.push(Mark { path, label, line: comment.line, test: "" });
        }
    }
    for at in (0..tokens.len()).filter(|&at| matches!(tokens.text(at), "#" | "@" | "[")) {
        let mut attributes = ATTRIBUTES.iter().filter(|(language, ..)| *language == tokens.language);
        if let Some((.., label)) = attributes.find(|(_, pattern, _)| tokens.matches(at, pattern)) {
            marks.push(Mark { path, label, line: tokens.line(at), test: "" });
        }
    }
    if marks.is_empty() {
        return Vec::new();
    }
    // An attribute has a line to itself, so the next line is what tells two apart.
    let lines: Vec<_> = source.text.lines().map(squeezed_hash).collect();
    let hash = |line: usize| {
        lines.iter().skip(line - 1).take(2).fold(0, |hash: u64, line| hash.rotate_left(1) ^ line)
    };
    marks.into_iter().map(|mark| Suppression { mark, hash: hash(mark.line) }).collect()
}

/// What a comment starts with when a tool obeys it. Prose that mentions one doesn't start with it.
fn directives(language: Language) -> impl Iterator<Item = &'static str> {
    let list = match language {
        JavaScript => {
            "eslint-disable|oxlint-disable|tslint:disable|biome-ignore|deno-lint-ignore|\
             @ts-ignore|@ts-nocheck|@ts-expect-error"
        }
        Python => {
            "noqa|NOQA|ruff: noqa|flake8: noqa|pylint: disable|nosec|\
             type: ignore|type:ignore|pyright: ignore|mypy: ignore-errors"
        }
        Go => "nolint|lint:ignore|lint:file-ignore",
        Java => "NOSONAR|NOPMD|CHECKSTYLE:OFF|ktlint-disable",
        Ruby => "rubocop:disable|rubocop:todo|standard:disable",
        Rust | CSharp => "",
    };
    list.split_terminator('|')
}
