//! Inline Markdown, reduced to the words that a reader sees.

/// Stands in for a code span, so that `` `optional` `` is never read as a label.
const CODE: &str = "code";

/// The text on one line, without emphasis, backticks or link targets.
pub fn plain(text: &str) -> String {
    render(text, |code| code)
}

/// As [`plain`], but without the content of code spans.
pub fn prose(text: &str) -> String {
    render(text, |_| CODE)
}

/// Lower-case words with single spaces and no punctuation or emoji: the form of our vocabulary.
pub fn words(text: &str) -> String {
    let lower = text.replace(['\'', '’'], "").to_lowercase();
    lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Whether `words` is an entry of `vocabulary`, whose entries are separated by `|`.
pub fn is_in(vocabulary: &str, words: &str) -> bool {
    vocabulary.split('|').any(|entry| entry == words)
}

/// What follows the longest entry of `vocabulary` that `words` starts with. An English entry must
/// end at a word boundary; the other languages don't mark one.
pub fn after_entry<'a>(vocabulary: &str, words: &'a str) -> Option<&'a str> {
    let rests = vocabulary.split('|').filter_map(|entry| {
        words.strip_prefix(entry).filter(|rest| !entry.is_ascii() || rest.is_empty() || rest.starts_with(' '))
    });
    rests.min_by_key(|rest| rest.len()).map(str::trim_start)
}

fn render<'a>(text: &'a str, show_code: impl Fn(&'a str) -> &'a str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut parts = text.split('`').filter(|part| !part.is_empty()).peekable();
    let mut in_code = text.starts_with('`');
    while let Some(part) = parts.next() {
        let closed = parts.peek().is_some() || text.ends_with('`');
        if in_code && closed {
            out.push_str(show_code(part));
        } else {
            push_unmarked(&mut out, part);
        }
        in_code = !in_code;
    }
    out.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn push_unmarked(out: &mut String, text: &str) {
    let text = without_links(text).replace("**", "").replace("~~", "").replace("<br>", " ");
    let mut chars = text.chars().peekable();
    let mut previous = ' ';
    let mut emphasis = None;
    while let Some(c) = chars.next() {
        let next = chars.peek().copied().unwrap_or(' ');
        match c {
            '\\' if next.is_ascii_punctuation() => out.extend(chars.next()),
            '*' | '_' if previous == ' ' && next.is_alphanumeric() && text.ends_with(c) => emphasis = Some(c),
            _ if emphasis == Some(c) && !next.is_alphanumeric() => emphasis = None,
            _ if c.is_control() => out.push(' '),
            _ => out.push(c),
        }
        previous = c;
    }
}

fn without_links(mut text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    while let Some((head, tail)) = text.split_once("](")
        && let Some((before, label)) = head.rsplit_once('[')
        && let Some((_, rest)) = tail.split_once(')')
    {
        out.extend([before, label]);
        text = rest;
    }
    out + text
}
