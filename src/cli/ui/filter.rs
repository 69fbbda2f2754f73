//! Masks and escapes every line and every JSON value before it is printed.

use std::fmt::Write;

use serde_json::Value;

use crate::support::{mask, text};

/// Masks a line, and escapes all that could drive the terminal except the styles that we use ourselves.
pub fn line(line: &str) -> String {
    let line = line.replace("\r\n", "\n");
    // Styles are taken out first, since one may stand between a name and its secret.
    let mut styles = Vec::new();
    let mut bare = String::with_capacity(line.len());
    let mut rest = line.as_str();
    while let Some(at) = rest.find('\x1b') {
        bare.push_str(&rest[..at]);
        let style = style_at(&rest[at..]);
        match style {
            Some(style) => styles.push((bare.len(), style)),
            None => bare.push('\x1b'),
        }
        rest = &rest[at + style.map_or(1, str::len)..];
    }
    bare.push_str(rest);

    let masked = mask::text(&bare);
    let mut shown = String::with_capacity(line.len());
    let mut done = 0;
    for (at, style) in styles {
        shown.extend([&text::escape(&masked[done..at]), style]);
        done = at;
    }
    shown + &text::escape(&masked[done..])
}

/// A reset, a weight or a colour of the text: none of them can hide anything.
fn style_at(text: &str) -> Option<&str> {
    let end = text.bytes().take(5).position(|byte| byte == b'm')?;
    let code: u8 = text[..end].strip_prefix("\x1b[")?.parse().ok()?;
    matches!(code, 0..=4 | 31..=36 | 91..=97).then(|| &text[..=end])
}

/// Unsafe characters become JSON's own escapes, so a program still reads a file's true name.
pub fn json(value: Value) -> String {
    let mut shown = String::new();
    for c in mask::strings(value, &mask::text).to_string().chars() {
        if text::is_unsafe(c) {
            let _ = write!(shown, "\\u{:04x}", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_keeps_our_styles_only_and_no_secret_hides_behind_one() {
        assert_eq!(
            line("\x1b[1mA_TOKEN\x1b[0m=\x1b[31mabc\x1b[0m"),
            "\x1b[1mA_TOKEN\x1b[0m=\x1b[31m***\x1b[0m"
        );
        assert_eq!(line("\x1b[8ma\x1b]0;t\x07\r\u{202e}\r\n"), "\\u{1b}[8ma\\u{1b}]0;t\\u{7}\\r\\u{202e}\n");
    }

    #[test]
    fn json_stays_valid_and_true() {
        let shown = json(serde_json::json!({"file": "a\u{9b}\u{202e}", "out": ["{\"token\": \"a\\\"b\"}"]}));
        assert_eq!(shown, r#"{"file":"a\u009b\u202e","out":["{\"token\": \"****\"}"]}"#);
    }
}
