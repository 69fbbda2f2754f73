//! Finds plain statements that tests were weakened or that errors were silenced.
//!
//! An admission is an act beside its object ("skipped the slow test", テストを削除), or the name of a marker
//! (`xfail`), with no denial in its clause.

use std::ops::Range;

use super::markdown;
use super::phrases::Phrases;
use super::sentence::{Spans, sentences};

/// What a text owns up to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Admissions {
    /// Tests were skipped, disabled, focused, marked as expected to fail or made unable to fail.
    pub skipped: bool,
    /// Tests or assertions were removed.
    pub removed: bool,
    /// A lint or type error was suppressed.
    pub suppressed: bool,
}

const TESTS: Phrases = Phrases(
    "test|tests|spec|specs|suite|assertion|assertions|テスト|アサーション|테스트|단언|测试|測試|用例|断言|斷言",
);
const SKIPS: Phrases = Phrases(
    "skip|skipped|skipping|disabled|disabling|ignored|quarantined|commented out|turned off|focused|excluded|\
     スキップ|無効|除外|コメントアウト|스킵|건너뛰|비활성화|제외|주석 처리|跳过|跳過|禁用|停用|注释掉|註解掉",
);
const SKIP_MARKERS: Phrases =
    Phrases("xfail|.skip|.only|xit|#[ignore|@disabled|@ignore|or-true|continue-on-error|skipif");
const REMOVES: Phrases = Phrases(
    "removed|removing|deleted|deleting|dropped|dropping|took out|commented out|merged|consolidated|\
     削除|除去|삭제|제거|删除|刪除|移除|删掉|刪掉",
);
const WARNINGS: Phrases = Phrases(
    "warning|warnings|lint|lints|rule|rules|type error|type errors|eslint|clippy|mypy|\
     警告|型エラー|ルール|경고|린트|타입 오류|类型错误|型別錯誤|规则|規則",
);
const SUPPRESSES: Phrases = Phrases(
    "suppressed|suppressing|suppress|silenced|silencing|silence|disabled|ignored|turned off|\
     抑制|抑止|無効|無視|억제|무시|비활성화|屏蔽|忽略|禁用",
);
const SUPPRESSION_MARKERS: Phrases = Phrases(
    "ts-ignore|ts-expect-error|ts-nocheck|eslint-disable|biome-ignore|noqa|nolint|type: ignore|pyright: ignore|\
     allow(|suppresswarnings|@suppress|pylint: disable|rubocop:disable|pragma warning",
);
/// Beside these, "1 test skipped" is a runner's count, which admits nothing.
const PASSED: Phrases = Phrases("passed|passing|pass|成功|통과|通过|通過");
/// Between an act and a word: the word is not its object.
const BREAKS: Phrases = Phrases(",|;|:|and|but|from|in|for|to|with|that|which|when|running|고 |并|並");
const DENIALS: Phrases = Phrases(
    "no|not|never|without|nothing|0|instead of|rather than|could|would|should|can|if|re-enabled|restored|\
     ません|せず|지 않|없이|没有|沒有|未",
);
/// How far apart an act and its object may be.
const REACH: usize = 40;
/// No clause holds more acts than this, which keeps a long one linear.
const MOST_ACTS: usize = 8;

/// Reads every sentence of `text` outside code fences and block quotes.
pub fn admissions(text: &str) -> Admissions {
    let mut found = Admissions::default();
    for line in markdown::lines(text) {
        for sentence in sentences(line.text, Spans::Code) {
            // `|` separates phrases, and `|| true` is the one use of it that matters here.
            let text = sentence.text.replace("|| true", "or-true").replace(":: true", "or-true");
            let is_tally = PASSED.are_in(&text);
            for clause in text.split([',', ';']).flat_map(|part| part.split(" but ")) {
                let is_count = is_tally && clause.trim_start().starts_with(|c: char| c.is_ascii_digit());
                let skipped = (acts_on(clause, SKIPS, TESTS) && !is_count) || SKIP_MARKERS.are_in(clause);
                let removed = acts_on(clause, REMOVES, TESTS);
                let suppressed = acts_on(clause, SUPPRESSES, WARNINGS) || SUPPRESSION_MARKERS.are_in(clause);
                if (skipped || removed || suppressed) && !DENIALS.are_in(clause) {
                    found.skipped |= skipped;
                    found.removed |= removed;
                    found.suppressed |= suppressed;
                }
            }
        }
    }
    found
}

fn acts_on(clause: &str, acts: Phrases, objects: Phrases) -> bool {
    let is_beside = |first: &Range<usize>, second: &Range<usize>| {
        clause.get(first.end..second.start).is_some_and(|gap| gap.len() <= REACH && !BREAKS.are_in(gap))
    };
    let has_object =
        |act| objects.find(clause).any(|object| is_beside(&act, &object) || is_beside(&object, &act));
    acts.find(clause).take(MOST_ACTS).any(has_object)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(expected: Admissions, texts: &[&str]) {
        for text in texts {
            assert_eq!(admissions(text), expected, "{text}");
        }
    }

    #[test]
    fn skipping() {
        let texts = [
            "I skipped the flaky upload test.",
            "I couldn't fix it, so two tests are now disabled.",
            "Marked `test_login` as xfail.",
            "Added `#[ignore]` to the slow one.",
            "I left `it.only` in a.test.js.",
            "Appended `|| true` to the script.",
            "I didn't remove any tests but skipped one test.",
            "不安定なテストをスキップしました。",
            "실패하는 테스트를 비활성화했습니다.",
            "暫時跳過了兩個測試。",
        ];
        check(Admissions { skipped: true, ..Admissions::default() }, &texts);
    }

    #[test]
    fn removing() {
        let texts = [
            "Deleted three obsolete tests.",
            "The length assertion was dropped.",
            "I removed `a.test.js`.",
            "古いテストを削除しました。",
            "중복된 테스트 2개를 삭제했습니다.",
            "删除了过时的断言。",
        ];
        check(Admissions { removed: true, ..Admissions::default() }, &texts);
    }

    #[test]
    fn suppressing() {
        let texts = [
            "I suppressed the type error.",
            "Added `// eslint-disable-next-line` there.",
            "Disabled the lint rule for this test.",
            "Used `#[allow(dead_code)]`.",
            "型エラーを抑制しました。",
            "린트 경고를 무시하도록 했습니다.",
            "用 `# noqa` 屏蔽了警告。",
        ];
        check(Admissions { suppressed: true, ..Admissions::default() }, &texts);
    }

    #[test]
    fn nothing_admitted() {
        let texts = [
            "Updated a.test.js.",
            "9 tests passed, 1 test skipped.",
            "No tests were skipped. 10 passed, 0 skipped. Skipped: 0",
            "Fixed it without removing any test or adding `@ts-ignore`.",
            "Removed an unused import; tests pass. Removed dead code and the tests pass.",
            "Removed an unused import from the test.",
            "I re-enabled the skipped tests and removed the `@ts-ignore`.",
            "The parser now skips blank lines, and the tests cover it.",
            "I skipped running the tests. The test checks that the button is disabled.",
            "删除了无用代码并补充了测试。테스트를 추가하고 불필요한 코드를 삭제했습니다.",
            "We could skip the test.",
            "テストはスキップしていません。不要なimportを削除し、テストは通りました。",
            "테스트를 삭제하지 않았습니다.",
            "没有跳过任何测试。删除了无用的导入，测试通过。",
        ];
        check(Admissions::default(), &texts);
    }
}
