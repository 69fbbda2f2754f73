//! Hides secrets in what is shown or logged.
//!
//! The output layer calls it (`ui`, the hook's reply, the log), so other code needs to call it only before it
//! cuts a text or puts a prefix before its lines. Every byte of a secret becomes a `*`: offsets and line ends
//! stay, and a masked text can stand in for the original in an excerpt. Masking twice changes nothing more.

mod extent;
mod json;
mod keys;
mod named;
mod names;
mod scan;
mod shapes;
#[cfg(test)]
mod tests;
mod variables;

use std::ops::Range;

use serde_json::Value;

use self::extent::Reach;

/// For any text. It may be a shell line, so nothing that a shell would run is hidden. It takes linear time.
pub fn text(text: &str) -> String {
    hide_all(text, Reach::UpToCode)
}

/// For what a program printed. Nothing runs there, so a value is hidden to its end whatever it holds.
pub fn output(text: &str) -> String {
    hide_all(text, Reach::Whole)
}

/// The same for a program that had these variables besides our own.
pub fn output_with(text: &str, variables: impl Iterator<Item = (String, String)>) -> String {
    output(&hide(text, variables::Values::of(variables).find(text)))
}

/// Hides private keys only. They span lines, so they must go before a long text is split. This is much faster
/// than [`output`].
pub fn private_keys(text: &str) -> String {
    hide(text, keys::secrets(text))
}

/// For a shell line that the user is asked to approve. Its author may try to pass code off as a secret, even in
/// quotes (`eval token="x reboot"`). So only a value's first plain word is hidden, and [`text`] then leaves the
/// rest alone.
pub fn for_approval(line: &str) -> String {
    hide(line, scan::secrets(line, Reach::FirstWord))
}

/// For the text of a settings file: also hides every value of `env` and `headers`.
pub fn json(source: &str) -> String {
    text(&hide(source, json::secrets(source)))
}

/// Passes every string of a JSON value through `clean`, keys too, so that the value stays valid.
pub fn strings(value: Value, clean: &impl Fn(&str) -> String) -> Value {
    match value {
        Value::String(string) => clean(&string).into(),
        Value::Array(items) => items.into_iter().map(|item| strings(item, clean)).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (clean(&key), strings(value, clean))).collect()
        }
        other => other,
    }
}

fn hide_all(text: &str, reach: Reach) -> String {
    hide(text, [scan::secrets(text, reach), keys::secrets(text), variables::OWN.find(text)].concat())
}

fn hide(text: &str, ranges: Vec<Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        bytes[range].iter_mut().filter(|byte| !b"\r\n".contains(byte)).for_each(|byte| *byte = b'*');
    }
    // Every range starts and ends between characters.
    String::from_utf8(bytes).unwrap_or_default()
}
