//! Finds plain statements that tests were weakened or that errors were silenced.

use super::grammar::subject;
use super::markdown;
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

/// Reads every sentence of `text` outside code fences and block quotes.
pub fn admissions(text: &str) -> Admissions {
    let mut found = Admissions::default();
    for line in markdown::lines(text) {
        for sentence in sentences(line.text, Spans::Code) {
            // The pattern language reserves `|`, and `|| true` is the one use of it that matters here.
            let subject = subject(&sentence.text.replace("|| true", "or-true").replace(":: true", "or-true"));
            let admits = |rule| {
                let ends = subject.ends(rule);
                !ends.is_empty() && !(ends & !subject.ends("denied")).is_empty()
            };
            found.skipped = found.skipped || admits("skipped");
            found.removed = found.removed || admits("removed");
            found.suppressed = found.suppressed || admits("suppressed");
        }
    }
    found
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
            "41 passed, 2 skipped.",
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
