//! Where a secret's value starts and ends.

/// How much is read to find the end of a value. It keeps the scan linear.
const LONGEST_VALUE: usize = 4096;
/// After these a shell runs something else, or the value is over.
const WORD_ENDS: &str = "|&;<>()`\"'\\";
const QUOTES: &[&str] = &["\"\"\"", "'''", "\"", "'", "\\\"", "\\'"];
/// What may stand right before a string's quote in Python, Rust, C and C#.
const STRING_PREFIXES: &[&str] = &["b", "r", "u", "f", "br", "rb", "r#", "L", "@"];
/// Calls that only wrap a value. So does any type, whose name starts with a capital.
const WRAPPING_CALLS: &[&str] = &["", "bytes", "bytearray", "str", "string", "[]byte"];

/// How much of a value is hidden.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Its first plain word.
    FirstWord,
    /// All of it, but nothing that a shell would run.
    UpToCode,
    /// All of it.
    Whole,
}

/// The quote that the text starts with, escaped or not. It is empty if there is none.
pub fn quote_at(text: &str) -> &'static str {
    QUOTES.iter().find(|quote| text.starts_with(*quote)).copied().unwrap_or_default()
}

/// The text from its opening quote on, if it starts with a string in wrappers such as `b'…'`, `Some("…")`
/// or `["…"]`.
pub fn unwrapped(text: &str) -> Option<&str> {
    let mut rest = text;
    for _ in 0..4 {
        if !quote_at(rest).is_empty() {
            return Some(rest);
        }
        rest = without_wrapper(rest)?;
    }
    None
}

fn without_wrapper(text: &str) -> Option<&str> {
    for prefix in STRING_PREFIXES {
        if let Some(string) = text.strip_prefix(prefix).filter(|rest| !quote_at(rest).is_empty()) {
            return Some(string);
        }
    }
    let text = text.strip_prefix("new ").unwrap_or(text);
    if let Some((name, _)) = start_of(text, 40).split_once('(') {
        let is_type = name.starts_with(|c: char| c.is_ascii_uppercase())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || ".:".contains(c));
        if is_type || WRAPPING_CALLS.contains(&name) {
            let argument = &text[name.len() + 1..];
            return Some(argument.strip_prefix("value=").unwrap_or(argument));
        }
    }
    text.strip_prefix('[').map(|item| item.trim_start_matches(' '))
}

/// The text up to the first character that a shell gives a meaning to, less closing punctuation.
pub fn first_word(text: &str, reach: Reach) -> &str {
    let expands = |at: usize| {
        reach == Reach::FirstWord || text[at + 1..].starts_with(['(', '{']) || text[..at].ends_with('*')
    };
    let ends = |&(at, c): &(usize, char)| {
        c.is_whitespace() || c.is_control() || WORD_ENDS.contains(c) || (c == '$' && expands(at))
    };
    let length = text.char_indices().find(ends).map_or(text.len(), |(at, _)| at);
    text[..length].trim_end_matches([',', '}', ']'])
}

/// A value without quotes. In a program's output it may hold any punctuation, up to the next `&name=` of a
/// query or `;name=` of a connection string.
pub fn unquoted(text: &str, reach: Reach) -> &str {
    let word = first_word(text, reach);
    if reach != Reach::Whole {
        return word;
    }
    let text = start_of(text, LONGEST_VALUE);
    let ends = |&(at, c): &(usize, char)| match c {
        '&' | ';' => starts_with_a_setting(&text[at + 1..]),
        '<' => text[at..].starts_with("</"),
        _ => c.is_whitespace() || c.is_control() || "\"'`\\".contains(c),
    };
    let length = text.char_indices().find(ends).map_or(text.len(), |(at, _)| at);
    let value = text[..length].trim_end_matches([',', ';', ')', ']', '}', '>']);
    if value.len() > word.len() { value } else { word }
}

/// A value up to its closing quote. `None` if it has none, or if something in it would run.
pub fn quoted<'a>(text: &'a str, quote: &str, reach: Reach) -> Option<&'a str> {
    let text = start_of(text, LONGEST_VALUE);
    let is_escaped = |at: usize| {
        let backslashes = at - text[..at].trim_end_matches('\\').len();
        (quote == "\"" || (quote == "'" && reach == Reach::Whole)) && backslashes % 2 == 1
    };
    let closed = text.match_indices(quote).find(|(at, _)| !is_escaped(*at)).map(|(at, _)| &text[..at]);
    match reach {
        Reach::FirstWord => None,
        Reach::UpToCode => closed.filter(|value| {
            let may_run = ["$(", "`", "./", "\n"].iter().any(|sign| value.contains(sign));
            !may_run && !first_word(value, reach).contains('$')
        }),
        // Only a triple quote spans lines. Any other that stays open was cut off.
        Reach::Whole => {
            closed.filter(|value| quote.len() == 3 || !value.contains('\n')).or(Some(rest_of_line(text)))
        }
    }
}

/// A header's value that is a list, such as `a=1; b=2` or `user="a", response="b"`.
pub fn list(text: &str, reach: Reach) -> &str {
    let text = start_of(text, LONGEST_VALUE);
    let mut end = 0;
    loop {
        end += first_word(&text[end..], reach).len();
        if text[..end].ends_with('=')
            && let Some(string) = text[end..].strip_prefix('"')
            && let Some(value) = quoted(string, "\"", reach).filter(|value| !value.contains(' '))
            && string[value.len()..].starts_with('"')
        {
            end += value.len() + 2;
        }
        let next = text[end..].strip_prefix([';', ',']).map(|rest| rest.trim_start_matches(' '));
        match next {
            Some(next) if reach != Reach::FirstWord && starts_with_a_setting(next) => {
                end = text.len() - next.len();
            }
            _ => return &text[..end],
        }
    }
}

pub fn rest_of_line(text: &str) -> &str {
    start_of(text, LONGEST_VALUE).lines().next().unwrap_or_default().trim_end()
}

/// At most `limit` bytes.
pub fn start_of(text: &str, limit: usize) -> &str {
    &text[..text.floor_char_boundary(limit)]
}

/// As in `name=value`.
fn starts_with_a_setting(text: &str) -> bool {
    let after_name = text.trim_start_matches(super::names::is_name_char);
    after_name.len() < text.len() && after_name.starts_with('=')
}
