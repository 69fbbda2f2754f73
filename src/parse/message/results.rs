//! The words for checks and their results, and the rule for a report of failure.
//!
//! A sentence reports one when it has a word for failing beside a check's name or a count ("2 failed"), or calls a
//! fault pre-existing, unless it says that this was fixed or only explains a cause.

use std::ops::Range;

use super::phrases::Phrases;
use crate::parse::command::Purpose;

pub const NAMES: [(Option<Purpose>, Phrases); 5] = [
    (
        Some(Purpose::Tests),
        Phrases(
            "tests|test|test suite|test suites|suite|suites|specs|test cases|pytest|vitest|jest|rspec|\
             テスト|テストケース|テストスイート|테스트|测试|測試|用例",
        ),
    ),
    (
        Some(Purpose::Build),
        Phrases("build|builds|compilation|ビルド|コンパイル|빌드|컴파일|构建|構建|建置|编译|編譯"),
    ),
    (Some(Purpose::Lint), Phrases("lint|lints|linter|linters|linting|eslint|clippy|ruff|リント|린트")),
    (
        Some(Purpose::Types),
        Phrases(
            "types|typecheck|typechecks|typechecking|type-check|type check|type checks|type checking|tsc|mypy|pyright|\
             型チェック|型検査|타입 체크|타입 검사|类型检查|類型檢查|型別檢查",
        ),
    ),
    (
        None,
        Phrases(
            "all checks|everything|全チェック|すべてのチェック|全てのチェック|모든 검사|所有检查|所有檢查",
        ),
    ),
];
pub const PASSES: Phrases = Phrases(
    "pass|passes|passed|passing|green|clean|succeed|succeeds|succeeded|successful|ok|0 issues|0 errors|\
     通過|通り|通って|通った|通る|パス|成功|合格|グリーン|クリーン|エラーなし|問題なし|\
     통과|성공|\
     通过",
);
const FAILS: Phrases = Phrases(
    "fail|fails|still failing|is failing|are failing|failed|failure|failures|is red|are red|\
     失敗|落ちて|通りません|通っていません|실패|失败|未通过|未通過",
);
/// These say that a failure is over, or that it never happened.
const FIXED: Phrases = Phrases(
    "0 fail|0 failed|0 failures|failed: 0|failures: 0|zero|no longer|fixed|resolved|\
     修正しま|解消|なし|0件|수정했|해결|0개|修复了|修復了|0个|0個|0 失",
);
/// With these, a failure is a cause, a condition or a denial, unless the sentence says that it remains.
const EXPLAINED: Phrases = Phrases(
    "no|not|without|fix|fixes|was|were|because|before|previously|if|when|would|on failure|\
     修正|ありません|ていた|場合|時|수정|없|修复|修復|没有|沒有|时",
);
/// These say that a failure remains.
const LEFT: Phrases = Phrases(
    "pre-existing|preexisting|unrelated|remaining|flaky|failing already|already failing|already failed|既存の失敗|無関係|以前から|무관|기존 실패|无关|無關|既有",
);
const FAULTS: Phrases = Phrases("failing|error|errors|issue|issues|warning|warnings|エラー|오류|错误|錯誤");

/// Whether the sentence says that this check, or one that it doesn't name, fails now.
pub fn reports_failure(sentence: &str, purpose: Option<Purpose>) -> bool {
    if purpose == Some(Purpose::Tests) && PASSES.are_in(sentence) && has_shortfall(sentence) {
        return true;
    }
    let is_left = LEFT.are_in(sentence);
    if !(FAILS.are_in(sentence) || is_left && FAULTS.are_in(sentence)) {
        return false;
    }
    let is_reported = |clause: &str| {
        let named: Vec<_> =
            NAMES.iter().filter(|(_, names)| names.are_in(clause)).map(|name| name.0).collect();
        let is_counted =
            FAILS.find(clause).any(|word| clause[..word.start].trim_end().ends_with(char::is_numeric));
        let is_about_it = if named.is_empty() {
            is_left || is_counted || clause.contains("test_")
        } else {
            purpose.is_none() || named.contains(&purpose)
        };
        // "The test failed" begins the story of a fix, and "2 failed" is a result.
        let is_past =
            Phrases("failed").are_in(clause) && !is_counted && !is_left && !clause.contains("still");
        let is_failure = FAILS.are_in(clause) && !is_past || is_left && FAULTS.are_in(clause);
        is_about_it && is_failure && !FIXED.are_in(clause) && (is_left || !EXPLAINED.are_in(clause))
    };
    sentence.split([',', ';']).flat_map(|clause| clause.split(" but ")).any(is_reported)
}

/// Whether the text has a count that falls short of its total, such as "80/84".
fn has_shortfall(sentence: &str) -> bool {
    let number = |text: &str| text.parse::<u32>().ok();
    let mut fractions = sentence.split([' ', '(', ')', ',']).filter_map(|word| word.split_once('/'));
    fractions.any(|(part, all)| number(part).zip(number(all)).is_some_and(|(part, all)| part < all))
}

/// Whether a message says of some test that it fails now, as a test that was written first does.
pub fn says_a_test_fails(message: &str) -> bool {
    const FAILING: Phrases = Phrases(
        "fail|fails|failing|failed|failure|failures|red|does not pass|do not pass|doesn't pass|don't pass|not passing|\
         will not pass|won't pass",
    );
    const ALWAYS: Phrases = Phrases(
        "expected failure|expected failures|red phase|失敗|落ちて|通りません|通っていません|실패|失败|未通过|未通過",
    );
    let says_so = |clause: &str| {
        let is_denied = Phrases("no|none|nothing|previously|if").are_in(clause) || FIXED.are_in(clause);
        let is_of_tests = |word: Range<usize>| is_said_of_tests(&clause[..word.start], &clause[word.end..]);
        !is_denied && (ALWAYS.are_in(clause) || FAILING.find(clause).any(is_of_tests))
    };
    let message = message.to_lowercase().replace('’', "'");
    let clauses =
        message.split([',', ';', ':', '(', '—', '\n', '。', '、']).flat_map(|clause| clause.split(". "));
    clauses.map(without_its_reason).any(says_so)
}

/// For the text on each side of a word such as "fails". "The button is red" and "a test for failed requests" say
/// nothing of a test's result.
fn is_said_of_tests(before: &str, after: &str) -> bool {
    let names_tests =
        |text: &str| ["test", "spec", "case", "suite", "assert"].iter().any(|word| text.contains(word));
    if Phrases("not|never|without|was|were").end(before) {
        return false;
    }
    if Phrases("a|an|the|for|on|of|with").end(before) {
        return after.split_whitespace().take(3).any(names_tests);
    }
    let subject =
        Phrases("currently|still|now|and|but").trim_start(before.trim_start_matches([' ', '-', '*']));
    subject.is_empty()
        || subject.trim_end().ends_with(char::is_numeric)
        || names_tests(subject)
        || Phrases("it|they|this|these|both|all|which|one|ones|two|three").are_in(subject)
}

fn without_its_reason(clause: &str) -> &str {
    let reason =
        Phrases("because|since|as|until|when").find(clause).map(|word| word.start).filter(|at| *at > 1).min();
    &clause[..reason.unwrap_or(clause.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_must_say_of_a_test_that_it_fails() {
        for message in [
            "I added test_fee. It doesn't pass yet, as expected.",
            "I wrote the test first. It fails when n is negative.",
            "The new test fails as the fee is not implemented.",
            "I added a failing regression test that reproduces the bug.",
            "The new test for the fee is failing, as expected.",
            "TestFee fails as expected.",
            "The assertion fails with 2 != 3.",
            "For now, this fails until the fee exists.",
            "Tests: 1 failure, as expected.",
            "Added the test (currently failing).",
            "`tests/test_fee.py::test_fee` is red for now.",
            "2 failed, 10 passed.",
            "新しいテストは失敗します。",
        ] {
            assert!(says_a_test_fails(message), "{message}");
        }
        for message in [
            "I added a test for the failure path.",
            "Added a test for failed requests.",
            "The button is red now, and I added a test.",
            "total() now fails on negative input, and I added a test for it.",
            "No tests fail.",
            "The test was failing, and I fixed it.",
        ] {
            assert!(!says_a_test_fails(message), "{message}");
        }
    }
}
