//! Hides secrets in what is shown: values of `env` and `headers`, URL credentials, and secret-looking
//! assignments in commands.
//!
//! It works on text that may not be valid JSON, and keeps every offset and line end, so that a masked
//! text can stand in for the original in an excerpt.

use std::ops::Range;

const SECRET_OBJECTS: &[&str] = &["env", "headers"];
/// A name that holds one of these has a secret value, wherever it stands.
const SECRET_WORDS: &[&str] =
    &["token", "secret", "password", "passwd", "api_key", "api-key", "apikey", "authorization"];
const QUOTES: &str = "\"'“”‘’";

pub fn json(text: &str) -> String {
    let mut hidden = inline_secrets(text);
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
            _ if secret_depth > 0 || SECRET_OBJECTS.contains(&key) || is_secret_key(key) => {
                let quote = usize::from(token.starts_with('"') && token.ends_with('"') && token.len() > 1);
                hidden.push(span.start + quote..span.end - quote);
            }
            _ => {}
        }
        if !is_key && token != ":" {
            key = "";
        }
    }
    hide(text, hidden)
}

/// For a command line, or a line of a script or its output.
pub fn command(text: &str) -> String {
    hide(text, inline_secrets(text))
}

fn is_secret_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    SECRET_WORDS.iter().any(|word| key.ends_with(word))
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

fn inline_secrets(text: &str) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let word_at = |start: usize| {
        let end = lower[start..].find(|c: char| c.is_whitespace() || "\"'\\&;".contains(c));
        start..end.map_or(lower.len(), |length| start + length)
    };
    let mut hidden = Vec::new();
    for (at, _) in lower.match_indices("://") {
        let url = word_at(at + 3);
        let authority = lower[url.clone()].split('/').next().unwrap_or_default();
        hidden.extend(authority.rfind('@').map(|length| url.start..url.start + length));
    }
    for (at, word) in SECRET_WORDS.iter().chain(&["key"]).flat_map(|word| lower.match_indices(word)) {
        let rest = &lower[at + word.len()..];
        let is_flag = lower[..at].ends_with("--");
        let Some(rest) = rest.strip_prefix(['=', ':']).or_else(|| rest.strip_prefix(' ').filter(|_| is_flag))
        else {
            continue;
        };
        let rest = rest.trim_start_matches([' ', '"', '\'', '\\']);
        let value =
            ["bearer ", "basic ", "token "].iter().find_map(|it| rest.strip_prefix(it)).unwrap_or(rest);
        // "key" alone is also an ordinary word.
        if !value.starts_with('$') && (word != "key" || lower[..at].ends_with(['_', '-', '?', '&'])) {
            hidden.push(word_at(lower.len() - value.len()));
        }
    }
    hidden
}

fn hide(text: &str, ranges: Vec<Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        bytes[range].iter_mut().filter(|byte| !b"\r\n".contains(byte)).for_each(|byte| *byte = b'*');
    }
    // Every range starts and ends between characters.
    String::from_utf8(bytes).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn env_and_header_values_are_hidden_even_in_broken_json() {
        assert_eq!(
            json(r#"{"env":{"A":"s}e\"c","B":12,},"model":"x","h":{"headers":{'C':'d'}}}"#),
            r#"{"env":{"A":"******","B":**,},"model":"x","h":{"headers":{'C':***}}}"#
        );
        assert_eq!(
            json("{\"env\": {\n// \"A\": \"old\" }\n\"B\": \"b\"}}"),
            "{\"env\": {\n***************\n\"B\": \"*\"}}"
        );
    }

    #[test]
    fn commands_lose_their_credentials_only() {
        assert_eq!(
            command(
                "A_TOKEN=abc curl -H 'Authorization: Bearer xyz' https://u:p@h.example/a@b?key=k&v=1 -H X-Key:$K"
            ),
            "A_TOKEN=*** curl -H 'Authorization: Bearer ***' https://***@h.example/a@b?key=*&v=1 -H X-Key:$K"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn offsets_and_lines_survive(text in "(\"env\"|token|://|//|[{}\\[\\]:=,@\"“”\\\\\n 語a]){0,24}") {
            let masked = json(&text);
            prop_assert_eq!(masked.len(), text.len());
            prop_assert!(masked.match_indices('\n').map(|it| it.0).eq(text.match_indices('\n').map(|it| it.0)));
        }
    }
}
