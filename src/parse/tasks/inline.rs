//! Inline Markdown, reduced to the words that a reader sees.

use pulldown_cmark::{Event, Parser, TextMergeStream};

/// Stands in for a code span, so that `` `optional` `` is never read as a label.
const CODE: &str = "code";

/// The text on one line, without emphasis, backticks or link targets.
pub fn plain(text: &str) -> String {
    render(text, None)
}

/// As [`plain`], but without the content of code spans.
pub fn prose(text: &str) -> String {
    render(text, Some(CODE))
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

fn render(text: &str, in_place_of_code: Option<&str>) -> String {
    // After a first word, `1.` or `#` starts no block. `__` is hidden from the parser, since `__init__` is a name.
    let paragraph = format!("a {}", text.replace(char::is_control, " ").replace("__", "\u{1}"));
    let mut shown = String::with_capacity(paragraph.len());
    for event in TextMergeStream::new(Parser::new(&paragraph)) {
        match event {
            // People also write these marks where `CommonMark` doesn't allow them, as in `**任意：**内容`.
            Event::Text(words) => shown.push_str(&words.replace("**", "").replace("~~", "")),
            Event::Code(code) => shown.push_str(in_place_of_code.unwrap_or(&code)),
            Event::InlineHtml(tag) => shown.push_str(&tag.replace("<br>", " ")),
            _ => {}
        }
    }
    shown.replace('\u{1}', "__").split_whitespace().skip(1).collect::<Vec<_>>().join(" ")
}
