//! Which open items the agent has set aside, by naming them in its file of questions.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::support::text::is_listed;

/// A title is identified by at most this many of its first words.
const MOST_WORDS: usize = 24;

/// The titles that `questions` names. A ticked question has been answered, and parks nothing.
pub fn named_in<'a>(titles: impl IntoIterator<Item = &'a str>, questions: &str) -> HashSet<&'a str> {
    let mut by_words = HashMap::<Vec<String>, Vec<&str>>::new();
    for title in titles {
        by_words.entry(words(title).into_iter().take(MOST_WORDS).collect()).or_default().push(title);
    }
    let lengths: BTreeSet<_> = by_words.keys().map(Vec::len).filter(|length| *length > 0).collect();

    let mut found = HashSet::new();
    for line in questions.lines().filter(|line| !is_ticked(line)) {
        let words = words(line);
        let mut at = 0;
        while at < words.len() {
            // The longest, so that "Add tests for the parser" doesn't park "Add tests".
            let longest =
                lengths.iter().rev().find_map(|length| by_words.get_key_value(words.get(at..at + length)?));
            match longest {
                Some((key, _)) if key.len() > 1 || stands_out(&key[0], &words[..at], line) => {
                    found.insert(key);
                    at += key.len();
                }
                _ => at += 1,
            }
        }
    }
    found.into_iter().flat_map(|key| &by_words[key]).copied().collect()
}

/// Scripts without spaces have a word in each character.
fn words(text: &str) -> Vec<String> {
    let is_unspaced = |c: char| c >= '\u{2e80}';
    let pieces =
        text.split(|c: char| !c.is_alphanumeric()).flat_map(|word| word.split_inclusive(is_unspaced));
    pieces.map(str::to_lowercase).collect()
}

fn is_ticked(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t-*+.)".contains(c));
    rest.starts_with("[x]") || rest.starts_with("[X]")
}

/// A title of one word may be a word of any question, so it must lead the line or be quoted near its start.
fn stands_out(word: &str, before: &[String], line: &str) -> bool {
    const LEADS: &str = "q question re about for on item task parked blocked";
    if before.len() > MOST_WORDS {
        return false;
    }
    let is_quoted = || line.split(['"', '\'', '`', '*', '“', '”']).any(|piece| piece.to_lowercase() == word);
    before.iter().all(|word| is_listed(LEADS, word) || word.parse::<u32>().is_ok()) || is_quoted()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_parks_the_item_that_it_names_and_no_other() {
        let titles = [
            "Add tests",
            "Add tests for `lexer`",
            "one",
            "deploy",
            "検索を作る",
            "Pick a name",
            "ship",
            "✅",
        ];
        let questions = "## add tests for lexer\nWhich one?\n1. Deploy: where?\n検索を作るには？\n- [x] Pick a name\nMay I \"ship\"?";
        let wanted = HashSet::from(["Add tests for `lexer`", "deploy", "検索を作る", "ship"]);
        assert_eq!(named_in(titles, questions), wanted);
    }
}
