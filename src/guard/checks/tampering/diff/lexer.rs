//! Splits source text into words, literals, punctuation and comments.
//!
//! It knows only enough of each language to tell code from comments and strings. It cuts the text
//! only next to ASCII bytes, so every slice is valid UTF-8.

use memchr::{memchr, memchr_iter, memmem};

use crate::parse::path::Language;

/// How far to look for the end of what may be a regex; the bound keeps lexing linear.
const MAX_REGEX_BYTES: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Word,
    Number,
    /// A string, character or regex, with its quotes.
    Text,
    Punctuation,
    Comment,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub line: usize,
    /// The column, if this is the first token of its line.
    pub indent: Option<usize>,
}

/// The code and the comments of `text`.
pub fn lex(language: Language, text: &str) -> (Vec<Token<'_>>, Vec<Token<'_>>) {
    let text = text.trim_start_matches('\u{feff}');
    let bytes = text.as_bytes();
    let (mut code, mut comments) = (Vec::new(), Vec::new());
    let (mut at, mut line, mut line_start) = (0, 1, Some(0));
    let mut heredoc = None;
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        let (class, length) = if byte == b'\n'
            && let Some(terminator) = heredoc.take()
        {
            (Class::Text, heredoc_length(&text[at..], terminator))
        } else if byte.is_ascii_whitespace() {
            at += 1;
            if byte == b'\n' {
                (line, line_start) = (line + 1, Some(at));
            }
            continue;
        } else if let Some(length) = comment_length(language, rest, line_start == Some(at)) {
            (Class::Comment, length)
        } else {
            let touches_word = at > 0 && is_word_byte(bytes[at - 1]);
            next_token(language, rest, code.last(), touches_word)
        };
        if language == Language::Ruby && byte == b'<' {
            heredoc = heredoc.or_else(|| heredoc_terminator(&text[at..]));
        }
        let end = (at + length).min(bytes.len());
        let token =
            Token { class, text: &text[at..end], line, indent: line_start.take().map(|start| at - start) };
        if class == Class::Comment { &mut comments } else { &mut code }.push(token);
        if matches!(class, Class::Text | Class::Comment) {
            line += memchr_iter(b'\n', token.text.as_bytes()).count();
        }
        at = end;
    }
    (code, comments)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

fn next_token(
    language: Language,
    rest: &[u8],
    previous: Option<&Token>,
    touches_word: bool,
) -> (Class, usize) {
    use Language::{CSharp, Go, Java, JavaScript, Python, Ruby, Rust};
    let starts_value = || {
        previous.is_none_or(|token| {
            matches!(token.text, "(" | "," | "=" | ":" | "[" | "!" | "&" | "|" | "?" | ";" | "{" | ">" | "~")
                || matches!(token.text, "return" | "when" | "match" | "assert_match")
        })
    };
    let literal = match (language, rest) {
        (Python | Java | CSharp, [b'"', b'"', b'"', ..]) | (Python, [b'\'', b'\'', b'\'', ..]) => {
            Some(quoted(rest, 3, &rest[..3], language == Python))
        }
        (CSharp, [b'@', b'"', ..]) => Some(verbatim(rest, 2)),
        (CSharp, [b'@', b'$', b'"', ..]) => Some(verbatim(rest, 3)),
        (Rust, [b'r', b'"' | b'#', ..] | [b'b' | b'c', b'r', b'"' | b'#', ..]) => raw_string(rest),
        (Rust, [b'"', ..]) => Some(quoted(rest, 1, b"\"", true)),
        (Rust, [b'\'', ..]) => character(rest),
        (Go, [b'`', ..]) => Some(quoted(rest, 1, b"`", false)),
        (JavaScript, [b'`', ..]) => Some(interpolated(rest, b"${")),
        (Ruby, [b'"', ..]) => Some(interpolated(rest, b"#{")),
        (Ruby, [b'%', ..]) => percent_literal(rest),
        // An apostrophe in JSX text.
        (JavaScript, [b'\'', ..]) if touches_word => None,
        (JavaScript | Ruby, [b'/', ..]) if starts_value() => regex(rest),
        (_, [b'"' | b'\'', ..]) | (Java, [b'`', ..]) => one_line_string(rest),
        _ => None,
    };
    match (literal, rest) {
        (Some(length), _) => (Class::Text, length),
        // A stray backslash takes its quote along, or each quote would rescan the line.
        (None, [b'\\', b'"' | b'\'' | b'`' | b'\\', ..]) => (Class::Punctuation, 2),
        (None, [b'$', b'"' | b'\'', ..]) if language == Ruby => (Class::Punctuation, 2),
        (None, [first, ..]) if is_word_byte(*first) => {
            let class = if first.is_ascii_digit() { Class::Number } else { Class::Word };
            (class, rest.iter().take_while(|byte| is_word_byte(**byte)).count())
        }
        _ => (Class::Punctuation, 1),
    }
}

fn comment_length(language: Language, rest: &[u8], at_line_start: bool) -> Option<usize> {
    let line = || memchr(b'\n', rest).unwrap_or(rest.len());
    match rest {
        [b'=', ..] if language == Language::Ruby && at_line_start && rest.starts_with(b"=begin") => {
            Some(quoted(rest, 1, b"\n=end", false))
        }
        [b'#', ..] if language.is_indented() => Some(line()),
        _ if language.is_indented() => None,
        [b'/', b'/', ..] => Some(line()),
        [b'/', b'*', ..] if language == Language::Rust => Some(nested(rest, 2, b"/*", b"*/")),
        [b'/', b'*', ..] => Some(quoted(rest, 2, b"*/", false)),
        _ => None,
    }
}

/// The length up to and including `closer`, or of everything.
fn quoted(rest: &[u8], mut at: usize, closer: &[u8], escapes: bool) -> usize {
    if !escapes {
        return memmem::find(&rest[at..], closer).map_or(rest.len(), |found| at + found + closer.len());
    }
    while at < rest.len() && !rest[at..].starts_with(closer) {
        at += if rest[at] == b'\\' { 2 } else { 1 };
    }
    at + closer.len()
}

fn nested(rest: &[u8], mut at: usize, opener: &[u8], closer: &[u8]) -> usize {
    let mut depth = 1_usize;
    while at < rest.len() && depth > 0 {
        if rest[at..].starts_with(closer) {
            (depth, at) = (depth - 1, at + closer.len());
        } else if rest[at..].starts_with(opener) {
            (depth, at) = (depth + 1, at + opener.len());
        } else {
            at += 1;
        }
    }
    at
}

fn one_line_string(rest: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match rest.get(at..)? {
            [] | [b'\n', ..] => return None,
            [b'\\', b'\r', b'\n', ..] => at += 3,
            [b'\\', ..] => at += 2,
            [byte, ..] if *byte == rest[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// A string whose holes, opened by `hole`, may hold its own quote.
fn interpolated(rest: &[u8], hole: &[u8]) -> usize {
    let mut at = 1;
    while at < rest.len() && rest[at] != rest[0] {
        at = if rest[at..].starts_with(hole) {
            nested(rest, at + hole.len(), b"{", b"}")
        } else {
            at + if rest[at] == b'\\' { 2 } else { 1 }
        };
    }
    at + 1
}

/// C#'s `@"…"`, in which a quote is doubled.
fn verbatim(rest: &[u8], start: usize) -> usize {
    let mut end = quoted(rest, start, b"\"", false);
    while rest.get(end) == Some(&b'"') {
        end = quoted(rest, end + 1, b"\"", false);
    }
    end
}

fn raw_string(rest: &[u8]) -> Option<usize> {
    let prefix = if rest[0] == b'r' { 1 } else { 2 };
    let quote = prefix + rest[prefix..].iter().take_while(|byte| **byte == b'#').count();
    (rest.get(quote) == Some(&b'"'))
        .then(|| quoted(rest, quote + 1, &[b"\"", &rest[prefix..quote]].concat(), false))
}

/// A Rust character, as opposed to a lifetime.
fn character(rest: &[u8]) -> Option<usize> {
    match rest {
        [_, b'\\', ..] => one_line_string(&rest[..rest.len().min("'\\u{10ffff}'".len())]),
        [_, _, b'\'', ..] => Some(3),
        _ => {
            let width = rest[1..].iter().take_while(|byte| !byte.is_ascii()).count();
            (width > 0 && rest.get(width + 1) == Some(&b'\'')).then_some(width + 2)
        }
    }
}

fn regex(rest: &[u8]) -> Option<usize> {
    let (mut at, mut in_class) = (1, false);
    while at < MAX_REGEX_BYTES {
        match rest.get(at)? {
            b'\n' => return None,
            b'\\' => at += 1,
            b'[' => in_class = true,
            b']' => in_class = false,
            b'/' if !in_class => return Some(at + 1),
            _ => {}
        }
        at += 1;
    }
    None
}

/// Ruby's `%w[…]`, `%q(…)` and the like.
fn percent_literal(rest: &[u8]) -> Option<usize> {
    let open = if b"wWiIqQrx".contains(rest.get(1)?) { 2 } else { 1 };
    let pair = [b"()", b"[]", b"{}"].into_iter().find(|pair| rest.get(open) == Some(&pair[0]))?;
    Some(nested(rest, open + 1, &pair[..1], &pair[1..]))
}

fn heredoc_terminator(rest: &str) -> Option<&str> {
    let name = rest.strip_prefix("<<")?;
    let name = name.strip_prefix(['~', '-']).unwrap_or(name);
    let name = name.strip_prefix(['\'', '"']).unwrap_or(name);
    let length = name.bytes().take_while(|byte| is_word_byte(*byte)).count();
    name.starts_with(|c: char| c.is_ascii_uppercase()).then(|| &name[..length])
}

/// `rest` starts at the newline before the body, so the result is never zero.
fn heredoc_length(rest: &str, terminator: &str) -> usize {
    let body: usize =
        rest.split_inclusive('\n').take_while(|line| line.trim() != terminator).map(str::len).sum();
    body + memchr(b'\n', &rest.as_bytes()[body..]).unwrap_or(rest.len() - body)
}
