//! The values that a settings file keeps secret by their place. The text may not be valid JSON.

use std::ops::Range;

use super::names;

const SECRET_OBJECTS: &[&str] = &["env", "headers"];
const QUOTES: &str = "\"'“”‘’";

pub fn secrets(text: &str) -> Vec<Range<usize>> {
    let mut hidden = Vec::new();
    let mut secret_depth = 0_usize;
    let mut key = "";
    let mut tokens = tokens(text).peekable();
    while let Some(span) = tokens.next() {
        let token = &text[span.clone()];
        let is_key = tokens.peek().is_some_and(|next| &text[next.clone()] == ":");
        match token {
            "{" | "[" if secret_depth > 0 || SECRET_OBJECTS.contains(&key) => secret_depth += 1,
            "}" | "]" => secret_depth = secret_depth.saturating_sub(1),
            "{" | "[" | "," | ":" => {}
            _ if is_key => key = token.trim_matches(|c| QUOTES.contains(c)),
            _ if secret_depth > 0 || SECRET_OBJECTS.contains(&key) || names::is_secret(key) => {
                let quote = usize::from(token.starts_with('"') && token.ends_with('"') && token.len() > 1);
                hidden.push(span.start + quote..span.end - quote);
            }
            _ => {}
        }
        if !is_key && token != ":" {
            key = "";
        }
    }
    hidden
}

/// Strings, bare words and punctuation. A string ends with its line at the latest.
fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_punctuation = |c| "{}[],:".contains(c);
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = chars.find(|(_, c)| !c.is_whitespace())?;
        if QUOTES.contains(first) {
            let closes = |c| if first.is_ascii() { c == first } else { QUOTES.contains(c) };
            while let Some((_, c)) = chars.next_if(|(_, c)| *c != '\n').filter(|(_, c)| !closes(*c)) {
                if c == '\\' {
                    chars.next_if(|(_, c)| *c != '\n');
                }
            }
        } else if text[start..].starts_with("//") && !text[..start].ends_with(':') {
            // A comment is one value: it may hold an old secret, and its brackets don't count.
            while chars.next_if(|(_, c)| *c != '\n').is_some() {}
        } else if !is_punctuation(first) {
            while chars.next_if(|(_, c)| !c.is_whitespace() && !is_punctuation(*c)).is_some() {}
        }
        Some(start..chars.peek().map_or(text.len(), |(at, _)| *at))
    })
}
