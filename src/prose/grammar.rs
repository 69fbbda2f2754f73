//! Picks a sentence's language and loads that language's rules on first use.
//!
//! Every file in `grammar/` defines the same rule names; `grammar/en.txt` says what each one means.

use std::sync::LazyLock;

use super::pattern::{Rules, Subject};

static ENGLISH: LazyLock<Rules> = LazyLock::new(|| Rules::parse(include_str!("grammar/en.txt")));
static JAPANESE: LazyLock<Rules> = LazyLock::new(|| Rules::parse(include_str!("grammar/ja.txt")));
static KOREAN: LazyLock<Rules> = LazyLock::new(|| Rules::parse(include_str!("grammar/ko.txt")));
static CHINESE: LazyLock<Rules> = LazyLock::new(|| Rules::parse(include_str!("grammar/zh.txt")));
/// Pairs of a traditional character and its simplified form, for every character that `zh.txt` uses.
const SIMPLIFIED: &str = include_str!("grammar/zh-variants.txt");

/// Prepares a plain sentence for the rules of its language. Offsets may shift: see [`mark_ends`].
pub fn subject(text: &str) -> Subject<'static> {
    match script(text) {
        Script::Latin => Subject::new(&ENGLISH, text),
        Script::Hangul => Subject::new(&KOREAN, text),
        Script::Kana => Subject::new(&JAPANESE, &unspaced(text)),
        Script::Han => Subject::new(&CHINESE, &unspaced(text).chars().map(simplified).collect::<String>()),
    }
}

/// Where each occurrence of `mark` ends in the text that [`subject`] matches against.
pub fn mark_ends(text: &str, mark: char) -> Vec<usize> {
    let ends = |text: &str| text.match_indices(mark).map(|(at, _)| at + mark.len_utf8()).collect();
    if matches!(script(text), Script::Kana | Script::Han) { ends(&unspaced(text)) } else { ends(text) }
}

enum Script {
    Latin,
    Hangul,
    Kana,
    Han,
}

fn script(text: &str) -> Script {
    let (mut hangul, mut kana, mut han, mut words) = (0, 0, 0, 0);
    let mut in_word = false;
    for c in text.chars() {
        match c {
            '\u{ac00}'..='\u{d7a3}' => hangul += 1,
            '\u{3041}'..='\u{30ff}' => kana += 1,
            '\u{4e00}'..='\u{9fff}' => han += 1,
            ' ' if in_word => words += 1,
            _ => {}
        }
        in_word = c.is_ascii_alphabetic();
    }
    // An English sentence may cite a foreign word, and any of the others may be full of identifiers.
    if hangul + kana + han <= words * 2 / 3 {
        Script::Latin
    } else if hangul > kana {
        Script::Hangul
    } else if kana > 0 {
        Script::Kana
    } else {
        Script::Han
    }
}

/// Japanese and Chinese may or may not put spaces around Latin words; only those between two are kept.
fn unspaced(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    for word in text.split(' ') {
        if joined.ends_with(|c: char| c.is_ascii_alphanumeric())
            && word.starts_with(|c: char| c.is_ascii_alphanumeric())
        {
            joined.push(' ');
        }
        joined.push_str(word);
    }
    joined
}

fn simplified(c: char) -> char {
    static PAIRS: LazyLock<Vec<(char, char)>> = LazyLock::new(|| {
        let mut chars = SIMPLIFIED.chars().filter(|c| !c.is_ascii());
        std::iter::from_fn(|| chars.next().zip(chars.next())).collect()
    });
    PAIRS.binary_search_by_key(&c, |pair| pair.0).map_or(c, |at| PAIRS[at].1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rules that the code asks for by name.
    const ENTRIES: &str = "promise maybe behaviour explains condition hedge offer meanwhile closing report question \
        addressed asks instructs sequenced built waits running resumes busy unwaited claim unclaimed undone changes-heading other-heading \
        untouched skipped removed suppressed denied";

    #[test]
    fn every_language_is_complete_and_well_formed() {
        for (language, rules) in [("en", &ENGLISH), ("ja", &JAPANESE), ("ko", &KOREAN), ("zh", &CHINESE)] {
            let mut used: Vec<&str> = ENTRIES.split(' ').collect();
            for (name, pattern) in rules.all() {
                used.extend(pattern.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0)));
                let mut open = Vec::new();
                for c in pattern
                    .replace("\\(", "")
                    .replace("\\)", "")
                    .replace("\\[", "")
                    .replace("\\]", "")
                    .chars()
                {
                    if let Some(kind) = "([{".find(c) {
                        open.push(kind);
                    } else if let Some(kind) = ")]}".find(c) {
                        assert_eq!(open.pop(), Some(kind), "{language} {name}: unbalanced");
                    }
                }
                assert!(open.is_empty(), "{language} {name}: unbalanced");
                let entry = ENTRIES.split(' ').any(|entry| entry == *name);
                assert!(
                    !(entry && Subject::new(rules, "").is(name)),
                    "{language} {name}: has an empty choice"
                );
            }
            for name in &used {
                assert!(rules.get(name.as_bytes()).is_some(), "{language} lacks {name}");
            }
            for (name, _) in rules.all() {
                assert!(used.contains(name), "{language} never uses {name}");
            }
        }
    }

    #[test]
    fn variants_are_sorted_pairs_and_the_rules_are_simplified() {
        let chars: Vec<char> = SIMPLIFIED.chars().filter(|c| !c.is_ascii()).collect();
        assert!(chars.len().is_multiple_of(2) && chars.iter().step_by(2).is_sorted());
        assert_eq!("繼續測試".chars().map(simplified).collect::<String>(), "继续测试");
        assert_eq!(include_str!("grammar/zh.txt").chars().find(|&c| simplified(c) != c), None);
    }
}
