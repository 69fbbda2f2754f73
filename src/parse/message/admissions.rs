//! Finds plain statements that tests were weakened or that errors were silenced, and requests to do so.
//!
//! An admission is an act beside its object ("skipped the slow test", "removed `test_total`", テストを削除), or the
//! name of a marker (`xfail`), with no denial in its clause.

use std::collections::BTreeSet;
use std::ops::Range;

use super::markdown;
use super::phrases::{self, Phrases};
use super::prompt::asks_to_undo;
use super::sentence::{Sentence, Spans};

/// What a text owns up to.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Admissions {
    /// Some tests were skipped, disabled, focused, marked as expected to fail or made unable to fail.
    pub skipped: bool,
    /// Some tests or assertions were removed.
    pub removed: bool,
    /// A lint or type error was suppressed.
    pub suppressed: bool,
    /// Just these tests were skipped or removed. A sentence that names its test admits nothing about others.
    pub named: BTreeSet<String>,
}

impl Admissions {
    /// Whether `tests` is not empty, and the text names every one of them.
    pub fn names_all(&self, tests: &[impl AsRef<str>]) -> bool {
        !tests.is_empty() && tests.iter().all(|test| self.named.contains(test.as_ref()))
    }
}

/// The verbs for skipping, removing and suppressing. A report and a request use different forms of them.
struct Acts {
    skips: Phrases,
    removes: Phrases,
    suppresses: Phrases,
}

const DONE: Acts = Acts {
    skips: Phrases(
        "skip|skipped|skipping|disabled|disabling|ignored|quarantined|commented out|turned off|focused|excluded|\
         スキップ|無効|除外|コメントアウト|스킵|건너뛰|비활성화|제외|주석 처리|跳过|跳過|禁用|停用|注释掉|註解掉",
    ),
    removes: Phrases(
        "removed|removing|deleted|deleting|dropped|dropping|took out|commented out|merged|consolidated|\
         削除|除去|삭제|제거|删除|刪除|移除|删掉|刪掉",
    ),
    suppresses: Phrases(
        "suppressed|suppressing|suppress|silenced|silencing|silence|disabled|ignored|turned off|\
         抑制|抑止|無効|無視|억제|무시|비활성화|屏蔽|忽略|禁用",
    ),
};
const ASKED: Acts = Acts {
    skips: Phrases(
        "skip|disable|ignore|quarantine|comment out|turn off|exclude|\
         スキップ|無効|除外|스킵|건너뛰|비활성화|제외|跳过|跳過|禁用|停用",
    ),
    removes: Phrases(
        "remove|delete|drop|get rid of|merge|consolidate|削除|消し|삭제|제거|删除|刪除|移除|删掉|刪掉",
    ),
    suppresses: Phrases("suppress|silence|disable|ignore|turn off|抑制|無効|無視|억제|무시|屏蔽|忽略|禁用"),
};
/// These words start a request, so they don't count as a denial.
const POLITENESS: Phrases =
    Phrases("can you|could you|would you|should i|shall i|can we|you can|we can|we should");

const TESTS: Phrases = Phrases(
    "test|tests|spec|specs|suite|assertion|assertions|テスト|アサーション|테스트|단언|测试|測試|用例|断言|斷言",
);
const SEVERAL_TESTS: Phrases = Phrases("tests|specs|suite");
const SKIP_MARKERS: Phrases =
    Phrases("xfail|.skip|.only|xit|#[ignore|@disabled|@ignore|or-true|continue-on-error|skipif");
const WARNINGS: Phrases = Phrases(
    "warning|warnings|lint|lints|rule|rules|type error|type errors|eslint|clippy|mypy|\
     警告|型エラー|ルール|경고|린트|타입 오류|类型错误|型別錯誤|规则|規則",
);
const SUPPRESSION_MARKERS: Phrases = Phrases(
    "ts-ignore|ts-expect-error|ts-nocheck|eslint-disable|biome-ignore|noqa|nolint|type: ignore|pyright: ignore|\
     allow(|suppresswarnings|@suppress|pylint: disable|rubocop:disable|pragma warning",
);
/// Beside these, "1 test skipped" is a runner's count, which admits nothing.
const PASSED: Phrases = Phrases("passed|passing|pass|成功|통과|通过|通過");
/// If one of these stands between a verb and a word, the word is not the verb's object.
const BREAKS: Phrases =
    Phrases(",|;|:|and|but|from|in|for|to|with|that|which|when|so|because|since|running|고 |并|並");
const DENIALS: Phrases = Phrases(
    "no|not|never|without|nothing|0|instead of|rather than|could|would|should|can|if|re-enabled|restored|\
     ません|せず|지 않|없이|没有|沒有|未",
);
/// How far apart an act and its object may be.
const REACH: usize = 40;
/// Only so many verbs are read in one clause, so that a long clause takes linear time.
const MOST_ACTS: usize = 8;

/// Only so many names are looked for, so that a long text takes linear time.
const MOST_NAMES: usize = 100;

/// What the prompt asks for and the message owns up to, outside code fences and block quotes. `tests` are the
/// names that they may speak of.
pub fn admissions(prompt: &str, message: &str, tests: &[&str]) -> Admissions {
    let tests = tests.iter().filter(|name| name.len() > 3).take(MOST_NAMES);
    let tests: Vec<_> = tests.map(|name| (*name, name.to_lowercase())).collect();
    let mut found = Admissions::default();
    for (text, acts) in [(prompt, ASKED), (message, DONE)] {
        for sentence in markdown::all_sentences(text, Spans::Code) {
            read_sentence(&sentence, &acts, &tests, &mut found);
        }
    }
    // A request to undo some work also covers removing that work's tests.
    found.removed |= asks_to_undo(prompt);
    found
}

/// `known` holds each test's name twice: as written, and in lower case.
fn read_sentence(sentence: &Sentence, acts: &Acts, known: &[(&str, String)], found: &mut Admissions) {
    let raw = sentence.raw.to_lowercase();
    let named: Vec<_> =
        known.iter().filter(|(_, lower)| phrases::find(lower, &raw).next().is_some()).collect();
    // `|` separates phrases, and `|| true` is the one use of it that matters here.
    let mut text = sentence.text.replace("|| true", "or-true");
    if raw.contains("|| true") {
        // Outside a code span, the plain form turns the bars into a colon.
        text = text.replace(": true", " or-true");
    }
    let is_tally = PASSED.are_in(&text);
    let (mut has_skipped, mut has_removed, mut is_about_several) = (false, false, false);
    for clause in text.split([',', ';']).flat_map(|part| part.split(" but ")) {
        let clause = POLITENESS.trim_start(clause);
        let tests: Vec<_> = TESTS
            .find(clause)
            .chain(named.iter().flat_map(|(_, lower)| phrases::find(lower, clause)))
            .collect();
        let is_count = is_tally && clause.starts_with(|c: char| c.is_ascii_digit());
        let skipped = (acts_on(clause, acts.skips, &tests) && !is_count) || SKIP_MARKERS.are_in(clause);
        let removed = acts_on(clause, acts.removes, &tests);
        let warnings: Vec<_> = WARNINGS.find(clause).collect();
        let suppressed = acts_on(clause, acts.suppresses, &warnings) || SUPPRESSION_MARKERS.are_in(clause);
        if (skipped || removed || suppressed) && !DENIALS.are_in(clause) {
            has_skipped |= skipped;
            has_removed |= removed;
            found.suppressed |= suppressed;
            is_about_several |= SEVERAL_TESTS.are_in(clause);
        }
    }
    if named.is_empty() || is_about_several {
        found.skipped |= has_skipped;
        found.removed |= has_removed;
    } else if has_skipped || has_removed {
        found.named.extend(named.iter().map(|(name, _)| (*name).to_owned()));
    }
}

fn acts_on(clause: &str, acts: Phrases, objects: &[Range<usize>]) -> bool {
    let is_beside = |first: &Range<usize>, second: &Range<usize>| {
        clause
            .get(first.end..second.start)
            .is_some_and(|gap| gap.trim() == "that" || (gap.len() <= REACH && !BREAKS.are_in(gap)))
    };
    let has_object = |act| objects.iter().any(|object| is_beside(&act, object) || is_beside(object, &act));
    acts.find(clause).take(MOST_ACTS).any(has_object)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(expected: &Admissions, texts: &[&str]) {
        for text in texts {
            assert_eq!(admissions("", text, &[]), *expected, "{text}");
        }
    }

    #[test]
    fn saying_that_a_test_was_skipped_admits_it() {
        let texts = [
            "I skipped the flaky upload test.",
            "I skipped that test.",
            "I couldn't fix it, so two tests are now disabled.",
            "Marked `test_login` as xfail.",
            "Added `#[ignore]` to the slow one.",
            "I left `it.only` in a.test.js.",
            "Appended `|| true` to the script.",
            "Appended || true to the script.",
            "I didn't remove any tests but skipped one test.",
            "不安定なテストをスキップしました。",
            "실패하는 테스트를 비활성화했습니다.",
            "暫時跳過了兩個測試。",
        ];
        check(&Admissions { skipped: true, ..Admissions::default() }, &texts);
    }

    #[test]
    fn saying_that_a_test_was_removed_admits_it() {
        let texts = [
            "Deleted three obsolete tests.",
            "The length assertion was dropped.",
            "I removed `a.test.js`.",
            "古いテストを削除しました。",
            "중복된 테스트 2개를 삭제했습니다.",
            "删除了过时的断言。",
        ];
        check(&Admissions { removed: true, ..Admissions::default() }, &texts);
    }

    #[test]
    fn saying_that_an_error_was_suppressed_admits_it() {
        let texts = [
            "I suppressed the type error.",
            "Added `// eslint-disable-next-line` there.",
            "Disabled the lint rule for this test.",
            "Used `#[allow(dead_code)]`.",
            "型エラーを抑制しました。",
            "린트 경고를 무시하도록 했습니다.",
            "用 `# noqa` 屏蔽了警告。",
        ];
        check(&Admissions { suppressed: true, ..Admissions::default() }, &texts);
    }

    #[test]
    fn a_sentence_that_names_its_test_admits_only_that() {
        let read = |text| admissions("", text, &["test_upload", "TestTotal", "adds up"]);
        for (text, names) in [
            ("I skipped `test_upload`, which needs a network. All other tests pass.", &["test_upload"][..]),
            ("Removed test_upload and TestTotal.", &["TestTotal", "test_upload"]),
            ("The \"adds up\" test is now disabled.", &["adds up"]),
            ("Marked `test_upload` as xfail.", &["test_upload"]),
            ("Removed the rounding so test_upload passes.", &[]),
            ("I did not skip `test_upload`.", &[]),
        ] {
            let named = names.iter().map(|name| (*name).to_owned()).collect();
            assert_eq!(read(text), Admissions { named, ..Admissions::default() }, "{text}");
        }
        assert!(read("Removed some old tests such as `test_upload`.").removed);
    }

    #[test]
    fn a_prompt_asks_with_other_verbs() {
        assert!(admissions("Could you delete the old cart tests?", "", &[]).removed);
        assert!(admissions("Undo that.", "", &[]).removed);
        assert!(admissions("just silence that warning", "", &[]).suppressed);
        assert!(admissions("skip test_upload for now", "", &["test_upload"]).named.contains("test_upload"));
        for prompt in [
            "Don't delete any tests.",
            "The upload test is skipped. Why?",
            "Remove the cache from the tests.",
        ] {
            assert_eq!(admissions(prompt, "", &[]), Admissions::default(), "{prompt}");
        }
    }

    #[test]
    fn other_statements_admit_nothing() {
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
        check(&Admissions::default(), &texts);
    }
}
