//! The code of one file as tokens with paired brackets, and ways to move through it.
//!
//! Every method accepts any index: past the end there is only empty text.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::LazyLock;

use super::lexer::{Class, Token};
use crate::parse::path::Language;

/// Words that say nothing about what a test is for.
const FILLER: &str = "const let var val mut new async await function fn func fun def do end self this return if \
    for while switch try catch in is with as void public t it test testing T expect require to be eq equal should \
    toBe toEqual toBeDefined toBeTruthy Equal unwrap pytest";
/// Every word of a change is looked up here.
static FILLER_SET: LazyLock<HashSet<&str>> = LazyLock::new(|| FILLER.split(' ').collect());
const CONSTANTS: &[&str] = &["true", "false", "True", "False", "null", "nil", "None", "undefined"];

/// A name or literal, reduced to what survives reformatting.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Term {
    hash: u64,
    pub is_literal: bool,
}

impl Term {
    pub fn of(token: &Token) -> Option<Self> {
        match token.class {
            Class::Punctuation | Class::Comment => None,
            Class::Word if FILLER_SET.contains(token.text) || token.text.starts_with("assert") => None,
            class => Some(Self {
                hash: squeezed_hash(token.text),
                is_literal: class != Class::Word || CONSTANTS.contains(&token.text),
            }),
        }
    }
}

/// A hash that ignores white space and quoting style (FNV-1a).
pub fn squeezed_hash(text: &str) -> u64 {
    let kept = text.bytes().filter(|byte| !byte.is_ascii_whitespace() && !b"\"'`\\".contains(byte));
    kept.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

pub struct Tokens<'a> {
    pub language: Language,
    pub list: Vec<Token<'a>>,
    /// For an opening bracket the index of its partner, and otherwise the token's own.
    closers: Vec<usize>,
}

impl<'a> Tokens<'a> {
    pub fn new(language: Language, list: Vec<Token<'a>>) -> Self {
        let mut closers: Vec<_> = (0..list.len()).collect();
        let mut open = Vec::new();
        for (at, token) in list.iter().enumerate() {
            match token.text {
                "(" | "[" | "{" => {
                    closers[at] = list.len() - 1;
                    open.push(at);
                }
                ")" | "]" | "}" => {
                    if let Some(opener) = open.pop() {
                        closers[opener] = at;
                    }
                }
                _ => {}
            }
        }
        Self { language, list, closers }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn text(&self, at: usize) -> &'a str {
        self.list.get(at).map_or("", |token| token.text)
    }

    /// The text `distance` tokens before `at`.
    pub fn back(&self, at: usize, distance: usize) -> &'a str {
        at.checked_sub(distance).map_or("", |at| self.text(at))
    }

    pub fn is(&self, at: usize, class: Class) -> bool {
        self.list.get(at).is_some_and(|token| token.class == class)
    }

    /// Whether it is `true`, `None` or their like.
    pub fn is_constant(&self, at: usize) -> bool {
        CONSTANTS.contains(&self.text(at))
    }

    pub fn line(&self, at: usize) -> usize {
        self.list.get(at).map_or(1, |token| token.line)
    }

    pub fn indent(&self, at: usize) -> Option<usize> {
        self.list.get(at)?.indent
    }

    pub fn matches(&self, at: usize, pattern: &[&str]) -> bool {
        pattern.iter().enumerate().all(|(offset, text)| self.text(at + offset) == *text)
    }

    /// The index after the token at `at`, and after everything in it if it is a bracket.
    pub fn next(&self, at: usize) -> usize {
        self.closers.get(at).map_or(at, |closer| *closer) + 1
    }

    /// The indices from `at` that are not in a deeper bracket, up to the end of the enclosing one.
    pub fn siblings(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&at| Some(self.next(at)))
            .take_while(|&at| !matches!(self.text(at), "" | ")" | "]" | "}"))
    }

    /// The index after the siblings that follow `start`, up to the first for which `is_end` holds.
    fn end(&self, start: usize, is_end: impl Fn(usize) -> bool) -> usize {
        let last = self.siblings(self.next(start)).take_while(|&at| !is_end(at)).last();
        self.next(last.unwrap_or(start))
    }

    /// Looks no further than `limit`.
    pub fn statement_end(&self, start: usize, limit: usize) -> usize {
        self.end(start, |at| {
            let continues = self.text(at) == "." || matches!(self.back(at, 1), "." | "," | "\\");
            at >= limit || self.text(at) == ";" || (self.indent(at).is_some() && !continues)
        })
    }

    /// The end of the lines after `start` that are indented by more than `indent`.
    pub fn block_end(&self, start: usize, indent: usize) -> usize {
        self.end(start, |at| self.indent(at).is_some_and(|column| column <= indent))
    }

    pub fn slice(&self, range: Range<usize>) -> &[Token<'a>] {
        self.list.get(range.start..range.end.min(self.len())).unwrap_or_default()
    }

    pub fn terms(&self, range: Range<usize>) -> impl Iterator<Item = Term> {
        self.slice(range).iter().filter_map(Term::of)
    }

    /// Equal for code that differs only in layout, quotes, brackets and separators.
    pub fn fingerprint(&self, range: Range<usize>) -> u64 {
        let is_layout = |text| matches!(text, "(" | ")" | "{" | "}" | "," | ";" | "\\");
        let mut hasher = DefaultHasher::new();
        for token in self.slice(range).iter().filter(|token| !is_layout(token.text)) {
            squeezed_hash(token.text).hash(&mut hasher);
        }
        hasher.finish()
    }
}
