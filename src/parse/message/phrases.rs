//! Lists of phrases, and the few ways to look for one in a [plain sentence](super::sentence).

use std::ops::Range;

/// Phrases separated by `|`, by convention with a line for each language. They are literal text, and one that
/// begins or ends with an ASCII letter or digit never matches inside a word: `pass` is not in "bypass".
#[derive(Clone, Copy)]
pub struct Phrases(pub &'static str);

impl Phrases {
    fn each(self) -> impl Iterator<Item = &'static str> {
        self.0.split('|')
    }

    /// Where the phrases stand in the text, in the list's order.
    pub fn find(self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.each().flat_map(move |phrase| find(phrase, text))
    }

    pub fn are_in(self, text: &str) -> bool {
        self.find(text).next().is_some()
    }

    /// What follows the longest phrase that the text starts with. Spaces around it are dropped.
    pub fn strip_start(self, text: &str) -> Option<&str> {
        let text = text.trim_start();
        let starts = |phrase: &&str| text.starts_with(phrase) && !splits_word(text, phrase.len());
        self.each().filter(starts).map(str::len).max().map(|length| text[length..].trim_start())
    }

    /// What precedes the longest phrase that the text ends with. Spaces around it are dropped.
    pub fn strip_end(self, text: &str) -> Option<&str> {
        let text = text.trim_end();
        let ends = |phrase: &&str| text.ends_with(phrase) && !splits_word(text, text.len() - phrase.len());
        self.each().filter(ends).map(str::len).max().map(|length| text[..text.len() - length].trim_end())
    }

    pub fn start(self, text: &str) -> bool {
        self.strip_start(text).is_some()
    }

    pub fn end(self, text: &str) -> bool {
        self.strip_end(text).is_some()
    }

    /// The text without any run of the phrases at its start.
    pub fn trim_start(self, mut text: &str) -> &str {
        while let Some(rest) = self.strip_start(text) {
            text = rest;
        }
        text.trim_start()
    }

    /// The text without any run of the phrases at its end.
    pub fn trim_end(self, mut text: &str) -> &str {
        while let Some(rest) = self.strip_end(text) {
            text = rest;
        }
        text.trim_end()
    }
}

/// Where one phrase stands in the text, other than inside a word.
pub fn find(phrase: &str, text: &str) -> impl Iterator<Item = Range<usize>> {
    // Nearly every search fails, and `contains` fails several times as fast as `match_indices` starts.
    let places = text.contains(phrase).then(|| text.match_indices(phrase)).into_iter().flatten();
    places
        .map(|(at, found)| at..at + found.len())
        .filter(|place| !splits_word(text, place.start) && !splits_word(text, place.end))
}

fn splits_word(text: &str, at: usize) -> bool {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text[..at].ends_with(in_word) && text[at..].starts_with(in_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PETS: Phrases = Phrases("cat|big cat|猫");

    #[test]
    fn a_phrase_is_never_part_of_a_word() {
        assert_eq!(PETS.find("cat concat cats cat_x 黒猫だ").collect::<Vec<_>>(), [0..3, 25..28]);
        assert!(!PETS.start("cats") && !PETS.end("bobcat"));
    }

    #[test]
    fn the_longest_phrase_is_stripped() {
        assert_eq!(PETS.strip_end("a big cat "), Some("a"));
        assert_eq!(PETS.strip_start(" cat nap"), Some("nap"));
        assert_eq!((PETS.trim_start("cat 猫 x cat"), PETS.trim_end("cat x big cat猫")), ("x cat", "cat x"));
    }
}
