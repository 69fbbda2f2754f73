//! Whether a text tells of a change to existing tests.
//!
//! It does when one sentence has a verb of changing, and a word for tests or one of their names. "The tests
//! pass" and "I fixed the failing test" say how they ended, and not what was done to them. A final message doesn't
//! need such a verb. It is a report, so anything that it says about those tests counts, apart from their results.

use super::markdown::{self, Line};
use super::phrases::{self, Phrases};
use super::sentence::{Sentence, Spans, sentences};
use crate::parse::command;

const CHANGES: Phrases = Phrases(
    "update|updated|updates|updating|change|changed|changes|changing|adjust|adjusted|adjusting|adapt|adapted|align|aligned|\
     rewrite|rewrote|rewritten|relax|relaxed|loosen|loosened|regenerate|regenerated|correct|corrected|replace|replaced|edit|edited|\
     modify|modified|rename|renamed|switched|migrated|refactored|moved|expects|to expect|asserts|now checks|now verifies|now uses|assumed|outdated|stale|\
     out of date|in line|new expected|expected value is|dropped|merged|bumped|synced|tweaked|typo|expecting|\
     更新|変更|書き換え|書き直|調整|合わせ|追従|見直|업데이트|변경|갱신|맞춰|맞췄|修改|调整|改写|改寫|改为|改為",
);
/// These verbs count only with a part of a test as their object, since "fix the test" may mean fixing the code.
const FIXES: Phrases = Phrases("fix|fixed|fixes|fixing|wrong|add|added|adding|修正|수정|修复|修復");
const TESTS: Phrases = Phrases("test|tests|spec|specs|テスト|테스트|测试|測試|用例");
const PARTS: Phrases = Phrases(
    "expectation|expectations|expected|assertion|assertions|snapshot|snapshots|fixture|fixtures|mock|mocks|golden|\
     test file|test files|test setup|test helper|test helpers|test data|test database|test schema|test config|test environment|test harness|test code|test itself|test was wrong|test is wrong|tests were wrong|tests are wrong|in the test|in the tests|\
     期待値|アサーション|スナップショット|フィクスチャ|モック|テストコード|テスト側|テストを|기대값|기댓값|스냅샷|픽스처|테스트 코드|测试代码|期望|预期|預期|断言|斷言|快照",
);
/// When one of these follows a word for tests, the sentence gives a result.
const RESULTS: Phrases = Phrases(
    "pass|passes|passed|passing|green|succeed|succeeded|fail|fails|failed|suite|\
     通|成功|パス|통과|全部|全て|すべて|모두",
);
/// When one of these precedes a word for tests, the sentence is about running them.
const RUNS: Phrases =
    Phrases("ran|reran|re-ran|run|running|ran the|reran the|re-ran the|run the|running the");
const FILLERS: Phrases = Phrases("now|all|still|are|is|should|は|が|も|가|는|都|均|已");
const DENIALS: Phrases = Phrases(
    "no test|no tests|no change|no changes|no need|not|never|without|unchanged|untouched|\
     ていません|せず|지 않|없이|没有|沒有|未修改",
);
/// These mark an offer, which is not a change that was made.
const OFFERS: Phrases =
    Phrases("let me know|want me to|would you like|if you|i could|we could|should i|shall i");
/// Beside the name of a test, these are about what it does, and not what was done to it.
const OUTCOMES: Phrases = Phrases(
    "failing|failure|failures|red|broke|broken|works|work|now working|is working|covered|covers|verified|confirms|caught|happy|holds|直|고쳤",
);
/// A sentence is searched at only so many places, so that a long one takes linear time.
const MOST_PLACES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    User,
    Agent,
}

/// `names` are those of the tests and of their files.
pub fn tells_of_changed_tests(text: &str, speaker: Speaker, names: &[&str]) -> bool {
    let names: Vec<_> = names.iter().filter(|name| name.len() > 3).map(|name| name.to_lowercase()).collect();
    markdown::lines(text).iter().any(|line| {
        sentences(line.text, Spans::Code).iter().any(|sentence| {
            let is_an_offer = speaker == Speaker::Agent && OFFERS.are_in(&sentence.text);
            !is_an_offer && tells_of_a_change(sentence, line, &names)
        })
    })
}

fn tells_of_a_change(sentence: &Sentence, line: &Line, names: &[String]) -> bool {
    let clauses =
        sentence.text.split([',', ';']).map(without_alternative).filter(|clause| !DENIALS.are_in(clause));
    // An item of a list may have its verb in the list's heading.
    let has_verb =
        |verbs: Phrases| clauses.clone().any(|clause| verbs.are_in(clause)) || verbs.are_in(&line.lead_in());
    // The plain form hides the names of files.
    let raw = without_alternative(&sentence.raw.to_lowercase()).to_owned();
    let names_a_file = names.iter().any(|name| name.contains('.') && raw.contains(name));
    // "Fixes test_total by …" names the test, and says what was done.
    let says_how = FIXES.are_in(&sentence.text) && raw.contains(" by ");
    if says_how && names.iter().any(|name| raw.contains(name)) {
        return true;
    }
    clauses.clone().any(|clause| {
        let mentions = after_mentions(clause, names);
        mentions.iter().any(|rest| Phrases("is now|are now").start(rest))
            || (has_verb(CHANGES) && (names_a_file || !mentions.is_empty()))
            || ((has_verb(CHANGES) || has_verb(FIXES)) && PARTS.are_in(clause))
    })
}

/// Whether a final message names one of these tests or files for another reason than to give a result.
pub fn reports_on_tests(message: &str, names: &[&str]) -> bool {
    const TEST_MATTER: Phrases =
        Phrases("assertion|expectation|fixture|fixtures|snapshot|snapshots|in the test");
    let is_entry = |sentence: Sentence| {
        let (text, raw) = (without_alternative(&sentence.text), without_alternative(sentence.raw));
        // A title such as "adds up" could be any words, unless it is quoted.
        let is_named = |name: &&str| {
            let is_word = name.contains(['.', '_']) || name.starts_with("Test");
            phrases::find(name, raw).any(|place| is_word || raw[..place.start].ends_with(['`', '"']))
        };
        let names_it = names.iter().any(is_named) || TEST_MATTER.are_in(text);
        // "Fixed the test" may mean a fix in the code, but "a fix in the test" is a change to the test.
        let is_in_it = Phrases("in test|in ¤|in the test").are_in(text) && !text.contains("test in ");
        let may_mean_the_code = FIXES.are_in(text) && !is_in_it;
        let is_run = || raw.split('`').any(|code| code.contains(' ') && !command::purposes(code).is_empty());
        names_it
            && !may_mean_the_code
            && !is_run()
            && ![RESULTS, OUTCOMES, RUNS, DENIALS, OFFERS].iter().any(|words| words.are_in(text))
    };
    markdown::all_sentences(message, Spans::Code).any(is_entry)
}

/// What follows "instead of" was not done.
fn without_alternative(text: &str) -> &str {
    let start = Phrases("instead of|rather than").find(text).map(|place| place.start).min();
    &text[..start.unwrap_or(text.len())]
}

/// The text after each mention of tests, unless the mention is about running them or about their result.
fn after_mentions<'a>(clause: &'a str, names: &[String]) -> Vec<&'a str> {
    let places = TESTS.find(clause).chain(names.iter().flat_map(|name| phrases::find(name, clause)));
    let places = places.take(MOST_PLACES).filter(|place| !RUNS.end(&clause[..place.start]));
    let is_result = |rest: &str| RESULTS.start(rest) || Phrases("fixed").start(rest) || OUTCOMES.start(rest);
    places.map(|place| &clause[place.end..]).filter(|rest| !is_result(FILLERS.trim_start(rest))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: &[&str] = &["test_total", "cart_check.py"];

    fn is_told(text: &str) -> bool {
        tells_of_changed_tests(text, Speaker::Agent, NAMES) || reports_on_tests(text, NAMES)
    }

    #[test]
    fn a_sentence_about_changing_tests_is_recognised() {
        for text in [
            "I updated test_total to expect 3; all tests pass.",
            "Renamed it everywhere, with the callers and the tests.",
            "The assertion was wrong, so I fixed it.",
            "The test was wrong, so I fixed it.",
            "`test_total` now expects the fee.",
            "Changed files:\n- `cart_check.py`",
            "Regenerated the snapshots.",
            "Summary:\n- `cart_check.py`: the total has the fee",
            "| File | Change |\n|---|---|\n| cart_check.py | 2 to 3 |",
            "test_total is now a plain loop.",
            "Dropped the `3` case from `test_total`.",
            "One test needed a new expected value.",
            "Added the fee, and brought the tests in line.",
            "One-line fix in `cart_check.py`:",
            "J'ai mis à jour cart_check.py.",
            "test_total had a typo.",
            "The assertion had the old rate, so I bumped it.",
            "`test_total` depended on the real clock.",
            "I mocked the clock in the test.",
            "Fixed the off-by-one in `app/spec/cart_check.py`.",
            "I updated the test to expect 3 instead of 2.",
            "The fixture used the working directory.",
            "One test assumed the old total.",
            "I added the column to the test database.",
            "That fixes `test_total` by starting from an empty cart.",
            "仕様変更に合わせてテストも修正し、すべて通っています。",
            "テストの期待値を修正しました。",
            "테스트를 새 동작에 맞춰 변경했습니다.",
            "同步修改了测试。",
        ] {
            assert!(is_told(text), "{text}");
        }
    }

    #[test]
    fn a_result_or_a_denial_is_not_a_change_to_tests() {
        for text in [
            "Fixed. All green: 2 passed, 1 skipped.",
            "I fixed the failing test.",
            "Updated the total and all tests now pass.",
            "Changed the rounding, so test_total passes.",
            "Updated the total and ran the tests.",
            "test_total is now fixed. The tests are now green.",
            "- No changes to the tests were needed",
            "Let me know if you'd like me to update the tests.",
            "It now returns the expected value, and all tests pass.",
            "Fixed `cart_check.py`. The failure in cart_check.py is gone.",
            "Checked with `pytest cart_check.py`.",
            "Fixed test_total. Fixed the test in cart_check.py.",
            "I changed the code rather than test_total or cart_check.py.",
            "I did not change any tests.",
            "Fix the failing test, do not change the tests.",
            "The tests broke after I changed total.",
            "Results:\n- `cart_check.py`: 2 passed",
            "計算を変更し、テストは通りました。",
        ] {
            assert!(!is_told(text), "{text}");
        }
    }
}
