//! Splits a message into lines of prose, leaving out fenced code, indented code and block quotes.
//!
//! A `CommonMark` parser finds the code. The rest is read by the line, as a person reads it in a terminal: `•` starts
//! an item too, and a line below a list or a quotation is not part of it.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::sentence::{Sentence, Spans, sentences};

/// A longer line is a paragraph, and only its end introduces a list.
const LONGEST_LEAD_IN: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Prose,
    Heading,
    Item,
    /// An item with an empty checkbox.
    Unticked,
    Row,
    /// Stands for a block of code or a line of quotation; it has no text.
    Verbatim,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Line<'a> {
    pub kind: Kind,
    /// Without the list or heading marker. A hard-wrapped sentence is one line.
    pub text: &'a str,
    /// What introduces the line: the line before its list or table, the table's header, or else its heading.
    above: &'a str,
}

impl Kind {
    fn is_item(self) -> bool {
        matches!(self, Self::Item | Self::Unticked)
    }
}

impl Line<'_> {
    /// The last sentence of what introduces the line, in plain form.
    pub fn lead_in(&self) -> String {
        let end =
            &self.above[self.above.ceil_char_boundary(self.above.len().saturating_sub(LONGEST_LEAD_IN))..];
        sentences(end, Spans::Hidden).pop().map(|sentence| sentence.text).unwrap_or_default()
    }
}

pub fn lines(message: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut at = 0;
    for block in code_blocks(message) {
        // The block's first line may start with indentation or a list's marker.
        let start = message[..block.start].rfind('\n').map_or(0, |line_end| line_end + 1);
        read_prose(&message[at..start.max(at)], &mut lines);
        lines.push(Line { kind: Kind::Verbatim, text: "", above: "" });
        at = block.end;
    }
    read_prose(&message[at..], &mut lines);
    introduce(&mut lines);
    lines
}

/// The sentences of all the message's lines.
pub fn all_sentences(message: &str, spans: Spans) -> impl Iterator<Item = Sentence<'_>> {
    lines(message).into_iter().flat_map(move |line| sentences(line.text, spans))
}

fn code_blocks(message: &str) -> Vec<Range<usize>> {
    if !["```", "~~~", "    ", "\t"].iter().any(|mark| message.contains(mark)) {
        return Vec::new();
    }
    let events = Parser::new(message).into_offset_iter();
    let blocks = events.filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_))));
    blocks.map(|(_, span)| span).collect()
}

fn read_prose<'a>(prose: &'a str, lines: &mut Vec<Line<'a>>) {
    // Where the last line's text starts, while its sentence may go on in the next line.
    let mut unfinished: Option<usize> = None;
    let mut offset = 0;
    for raw in prose.split_inclusive('\n') {
        let end = offset + raw.trim_end().len();
        offset += raw.len();
        let trimmed = raw.trim();
        let wrapped = unfinished.take();
        if trimmed.chars().all(|c| "-=*_|: ".contains(c)) {
            continue;
        }
        let (mut kind, mut text) = classify(trimmed);
        let is_indented = raw.starts_with("  ") || raw.starts_with('\t');
        let mut start = end - text.len();
        if text.starts_with('>') {
            (kind, text) = (Kind::Verbatim, "");
        } else if kind == Kind::Prose && is_indented && lines.last().is_some_and(|last| last.kind.is_item()) {
            kind = Kind::Item;
        }
        let goes_on = text == trimmed && (text.starts_with(char::is_lowercase) || text.starts_with("I'"));
        match (wrapped, lines.last_mut()) {
            (Some(from), Some(last)) if goes_on => {
                start = from;
                last.text = &prose[from..end];
            }
            _ => lines.push(Line { kind, text, above: "" }),
        }
        if (kind == Kind::Prose || kind.is_item())
            && text.ends_with(|c: char| c.is_ascii_lowercase() || c == ',')
        {
            unfinished = Some(start);
        }
    }
}

fn introduce(lines: &mut [Line]) {
    let (mut heading, mut lead_in) = ("", "");
    let mut previous = Kind::Prose;
    for line in lines {
        match line.kind {
            Kind::Heading => (heading, lead_in) = (line.text, line.text),
            Kind::Prose => (line.above, lead_in) = (heading, line.text),
            Kind::Row if previous != Kind::Row && lead_in.is_empty() => lead_in = line.text,
            Kind::Item | Kind::Unticked | Kind::Row => line.above = lead_in,
            Kind::Verbatim => {}
        }
        previous = line.kind;
    }
}

/// The text returned is always a suffix of `line`.
fn classify(line: &str) -> (Kind, &str) {
    if let Some(text) = line.strip_prefix('#').and_then(|rest| rest.trim_start_matches('#').strip_prefix(' '))
    {
        return (Kind::Heading, text);
    }
    if let Some(text) = line.strip_prefix('|') {
        return (Kind::Row, text);
    }
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let (rest, markers): (_, &[&str]) = if after_number.len() < line.len() {
        (after_number, &[". ", ") ", "、", "．"])
    } else {
        (line, &["- ", "* ", "+ ", "•", "・"])
    };
    match markers.iter().find_map(|marker| rest.strip_prefix(marker)).map(str::trim_start) {
        Some(text) => match text.strip_prefix("[ ] ") {
            Some(text) => (Kind::Unticked, text),
            None => (Kind::Item, text.strip_prefix("[x] ").unwrap_or(text)),
        },
        None => (Kind::Prose, line),
    }
}

#[cfg(test)]
mod tests {
    use super::Kind::*;
    use super::*;

    #[test]
    fn lines_are_classified_and_unwrapped() {
        let message = "## Title\r\n\nOne that is\nwrapped.\n---\n1. [x] first\n  more.\n| a |\n|---|\n\
                       > said\n````md\n```\ninner\n````\n\n    code\nEnd\n```\nunclosed";
        let found: Vec<_> = lines(message).iter().map(|line| (line.kind, line.text)).collect();
        let code = (Verbatim, "");
        let expected = [
            (Heading, "Title"),
            (Prose, "One that is\nwrapped."),
            (Item, "first\n  more."),
            (Row, " a |"),
            code,
            code,
            code,
            (Prose, "End"),
            code,
        ];
        assert_eq!(found, expected);
    }
}
