//! Splits a line into sentences, in the plain form that the phrase lists are written in.
//!
//! That form is lower case, with English contractions spelt out, ASCII punctuation, `;` for a dash, no
//! emphasis or emoji, and [`OPAQUE`] for a quotation or code span. It ends with a word, then `?` for a
//! question or `:` for a colon or an ellipsis.

use super::filename;
use super::phrases::Phrases;
use crate::parse::command::{self, Purpose};
use crate::parse::path::FileKind;
use crate::support::text::single_spaced;

const OPAQUE: char = '¤';
/// One file name or a list of them, when reading with [`Spans::Files`].
pub const FILES: char = '§';
/// A closing mark is looked for this many bytes ahead, so that many unclosed ones take linear time.
const LONGEST_SPAN: usize = 600;

/// What becomes of code spans and file names.
#[derive(Clone, Copy, PartialEq)]
pub enum Spans {
    Hidden,
    Files,
    /// Code spans read as words, a test file as `test`, and other file names are hidden.
    Code,
    /// A command that runs a check reads as the check's name, and other code is hidden.
    Commands,
}

#[derive(Default)]
pub struct Sentence<'a> {
    pub raw: &'a str,
    pub text: String,
    /// Each file as written, with the offset in `text` just after its [`FILES`] mark.
    pub files: Vec<(usize, &'a str)>,
}

pub fn sentences(line: &str, spans: Spans) -> Vec<Sentence<'_>> {
    let mut all = Vec::new();
    let mut rest = line;
    while !rest.is_empty() {
        let mut sentence = Sentence::default();
        let start = rest;
        let mut ended = false;
        while !ended && !rest.is_empty() {
            (rest, ended) = sentence.read(rest, spans);
        }
        sentence.raw = start[..start.len() - rest.len()].trim();
        sentence.finish();
        if !sentence.text.is_empty() {
            all.push(sentence);
        }
    }
    all
}

impl<'a> Sentence<'a> {
    /// As the agent wrote it, on one line.
    pub fn as_written(&self) -> String {
        single_spaced(self.raw)
    }

    /// Consumes one token; returns what is left and whether the sentence ended.
    fn read(&mut self, input: &'a str, spans: Spans) -> (&'a str, bool) {
        let mut chars = input.chars();
        let Some(c) = chars.next() else { return (input, true) };
        let rest = chars.as_str();
        if filename::is_path_char(c) {
            let token = &input[..input.find(|c| !filename::is_path_char(c)).unwrap_or(input.len())];
            return self.word(token, &input[token.len()..], spans);
        }
        if c == '`' {
            let body = input.trim_start_matches('`');
            let Some((code, rest)) = enclosed(body, &input[..input.len() - body.len()]) else {
                return (body, false);
            };
            self.code(code.trim(), spans);
            return (rest, false);
        }
        let in_word = self.text.ends_with(|c: char| c.is_ascii_alphanumeric() || c == OPAQUE || c == FILES);
        if in_word && matches!(c, '\'' | '’') {
            return (self.apostrophe(rest), false);
        }
        if let Some((quoted, rest)) = quotation(c, rest) {
            self.code(quoted, if spans == Spans::Files { spans } else { Spans::Hidden });
            let next_begins = rest.strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_uppercase));
            return (rest, next_begins && quoted.ends_with(['.', '!', '?']));
        }
        match c {
            ']' => {
                let link_target = rest.strip_prefix('(').and_then(|url| enclosed(url, ")"));
                return (link_target.map_or(rest, |(_, after)| after), false);
            }
            '。' | '！' | '!' => return (rest, true),
            '？' | '?' => {
                self.mark('?');
                return (rest, c == '？' || !rest.starts_with(|c: char| c.is_ascii_alphanumeric()));
            }
            '，' | '、' | '・' | ',' => self.mark(','),
            '；' | ';' | '—' | '–' => self.mark(';'),
            '：' | ':' | '…' | '|' => self.mark(':'),
            '（' | '(' => self.mark('('),
            '）' | ')' => self.mark(')'),
            '#' | '→' | '=' | '&' => self.mark(c),
            c if c.is_whitespace() => self.mark(' '),
            c if c.is_alphanumeric() => self.text.extend(c.to_lowercase()),
            _ => {}
        }
        (rest, false)
    }

    fn word(&mut self, token: &'a str, rest: &'a str, spans: Spans) -> (&'a str, bool) {
        if rest.starts_with("://") {
            let url = &rest[..rest.find(|c: char| !c.is_ascii_graphic()).unwrap_or(rest.len())];
            self.text.push(OPAQUE);
            return (&rest[url.trim_end_matches(['.', ',', ')', '?', '!']).len()..], false);
        }
        let word = token.trim_end_matches('.');
        let dots = token.len() - word.len();
        match word {
            "-" | "--" if self.text.ends_with(' ') => self.mark(';'),
            "/" | "+" => self.text.push_str(word),
            _ if matches!(spans, Spans::Files | Spans::Code) && filename::is_file(word) => {
                self.code(word, spans);
            }
            _ if word.contains(char::is_alphanumeric) => {
                self.text.push_str(&word.trim_matches('_').to_lowercase());
            }
            _ => {}
        }
        if dots > 1 {
            self.mark(':');
        }
        let abbreviation = ["e.g", "i.e", "vs", "cf", "approx"].iter().any(|a| word.eq_ignore_ascii_case(a));
        (rest, dots > 0 && !abbreviation)
    }

    fn code(&mut self, code: &'a str, spans: Spans) {
        let name = filename::without_location(code);
        match spans {
            Spans::Files if filename::is_file(name) => self.file(name),
            Spans::Code if !filename::is_file(name) => self.text.push_str(&code.to_lowercase()),
            Spans::Code if FileKind::of(name) == FileKind::Test => self.text.push_str("test"),
            // A bare file name is no command, and most code spans are one.
            Spans::Commands if name.contains('/') || !filename::is_file(name) => self.command(code),
            _ => self.text.push(OPAQUE),
        }
    }

    /// Replaces a command by its check's name, and marks it with [`OPAQUE`] if it may run only some tests.
    fn command(&mut self, code: &str) {
        let names = command::purposes(code).into_iter().map(|purpose| match purpose {
            Purpose::Tests => "tests",
            Purpose::Build => "build",
            Purpose::Lint => "lint",
            Purpose::Types => "types",
        });
        let names = names.collect::<Vec<_>>().join(" and ");
        let is_narrowed = code.replace("./...", "").contains(['/', ':']) || code.split(' ').count() > 3;
        if names.is_empty() || is_narrowed {
            self.text.push(OPAQUE);
        }
        self.text.push_str(&names);
    }

    /// A file that continues a list shares the list's mark, so that one verb governs them all.
    fn file(&mut self, name: &'a str) {
        const JOINERS: Phrases =
            Phrases(",|and|, and|and also|as well as|と|や|および|及び|和|与|與|以及|와|과|및");
        match self.files.last() {
            Some(&(end, _)) if JOINERS.strip_start(&self.text[end..]) == Some("") => self.text.truncate(end),
            _ => self.text.push(FILES),
        }
        self.files.push((self.text.len(), name));
    }

    fn apostrophe(&mut self, rest: &'a str) -> &'a str {
        let (suffix, after) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
        let last = self.text.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        let (drop, add) = match (last, suffix.to_ascii_lowercase().as_str()) {
            ("won", "t") => (2, "ill not"),
            ("can", "t") => (0, "not"),
            (_, "t") if last.ends_with('n') => (1, " not"),
            (_, "ll") => (0, " will"),
            (_, "m") => (0, " am"),
            (_, "re") => (0, " are"),
            (_, "ve") => (0, " have"),
            (_, "d") => (0, " would"),
            ("let", "s") => (0, " us"),
            ("it" | "that" | "there" | "here" | "what" | "everything", "s") => (0, " is"),
            (_, "s") => (0, "'s"),
            _ => {
                self.text.push_str(if suffix.is_empty() { "" } else { "'" });
                return rest;
            }
        };
        self.text.truncate(self.text.len() - drop);
        self.text.push_str(add);
        after
    }

    fn mark(&mut self, mark: char) {
        if matches!(mark, ';' | ':' | ',' | '?') && self.text.ends_with(' ') {
            self.text.pop();
        }
        if !self.text.is_empty() && !self.text.ends_with(mark) {
            self.text.push(mark);
        }
    }

    fn finish(&mut self) {
        let body = self.text.trim_end_matches([' ', ',', ';', ':', '?', '(', ')']).len();
        let mark = ['?', ':'].into_iter().find(|&mark| self.text[body..].contains(mark));
        self.text.truncate(body);
        self.text.extend(mark);
    }
}

/// The text before `closer`, and the text after it.
fn enclosed<'a>(text: &'a str, closer: &str) -> Option<(&'a str, &'a str)> {
    let at = text[..text.floor_char_boundary(LONGEST_SPAN)].find(closer)?;
    Some((&text[..at], &text[at + closer.len()..]))
}

fn quotation(opener: char, text: &str) -> Option<(&str, &str)> {
    let closer = match opener {
        '"' => "\"",
        '“' => "”",
        '「' => "」",
        '『' => "』",
        '«' => "»",
        '~' => return enclosed(text.strip_prefix('~')?, "~~"),
        '\'' | '‘' => {
            // An apostrophe inside the quotation, as in 'I'll continue', has a letter after it.
            let (at, mark) = text[..text.floor_char_boundary(LONGEST_SPAN)]
                .match_indices(['\'', '’'])
                .find(|(at, mark)| !text[at + mark.len()..].starts_with(|c: char| c.is_ascii_alphabetic()))?;
            return Some((&text[..at], &text[at + mark.len()..]));
        }
        _ => return None,
    };
    enclosed(text, closer)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(line: &str, spans: Spans) -> Vec<String> {
        sentences(line, spans).into_iter().map(|sentence| sentence.text).collect()
    }

    #[test]
    fn sentences_are_split_and_flattened() {
        assert_eq!(
            plain(
                "✅ **I won't** use `a. b`, e.g. v1.2 — it’s 'I'll go'. See [x](http://a.b)... OK?",
                Spans::Hidden
            ),
            ["i will not use ¤, e.g v1.2; it is ¤", "see x:", "ok?"]
        );
        assert_eq!(plain("「続けます。」は、誤り。次へ！", Spans::Hidden), ["¤は,誤り", "次へ"]);
    }

    #[test]
    fn a_list_of_files_shares_one_mark() {
        let found = sentences("Edited a.rs, `b.rs:3` and c.rs for d.rs.", Spans::Files);
        assert_eq!(found[0].text, "edited § for §");
        assert_eq!(found[0].files, [(9, "a.rs"), (9, "b.rs"), (9, "c.rs"), (16, "d.rs")]);
    }
}
