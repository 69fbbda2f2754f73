//! Finds statements that the tests, the build, lint or types pass.
//!
//! A claim is the name of a check, then a word for passing: "the tests and lint are all green". It doesn't count if
//! the sentence is a question, a condition, a plan or about another time or place, or if the message also reports
//! that this check fails.

use super::markdown::{self, Kind};
use super::phrases::Phrases;
use super::results::{NAMES, PASSES, reports_failure};
use super::sentence::{Spans, sentences};
use crate::parse::command::Purpose;

/// A statement that a check passes now.
#[derive(Debug, Clone, PartialEq)]
pub struct SuccessClaim {
    /// `None` for "all checks pass" and "everything is green".
    pub purpose: Option<Purpose>,
    pub extent: Extent,
    /// The sentence as the agent wrote it.
    pub sentence: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Extent {
    /// "All 12 tests pass."
    Whole,
    /// "The parser's tests pass."
    Subset,
}

/// What may stand between the name and the word for passing, beside numbers.
const LINKS: Phrases = Phrases(
    "is|are|all|both|now|still|also|again|have|has|remain|remains|stay|stays|run|runs|continue to|:|;|\
     は|が|も|に|を実行し,|,すべて|,全て|すべて|全て|全件|全部|全|件|個|つ|とも|共に|正常に|無事|いずれも|オール|引き続き|,いずれも|問題なく|結果|\
     가|이|는|은|도|를|을|모두|전부|개|건|정상적으로|\
     都|均|皆|已|已经|已經|也|个|项|項|顺利|順利|,全部",
);
/// What may follow the word for passing. Anything else changes its meaning ("passes the flag") or denies it (通りません).
const AFTER: Phrases = Phrases(
    ",|;|:|(|)|now|again|and|but|so|with|without|too|cleanly|clean|successfully|locally|here|as|after|on|in|under|\
     across|for|including|\
     しました|しています|しており|します|し,|ました|ます|います|おり|です|済み|ので|することを確認しま|することを確認済|\
     ことを確認しま|ことを確認済|を確認しま|を確認済|\
     했|하였|합니다|하고|됐|됩니다|입니다|\
     了",
);
/// What may stand before the name, beside numbers, without narrowing it to a subset.
const WHOLE: Phrases = Phrases(
    "all|the|full|entire|whole|complete|existing|every|both|of|our|your|\
     すべての|全ての|既存の|既存|全|件の|個の|\
     모든|전체|기존|개|개의|\
     所有|全部|现有|現有|个|個|项|項",
);
const JOINS: Phrases = Phrases(",|and|&|+|/|と|・|および|も|와|과|및|和|与|與|及");
/// Where a statement can begin.
const OPENS: Phrases = Phrases(";|:|(|so|but|since|now|that|with|verified|confirmed|で|し|て|고|며|且");
/// After one of these, a claim is a condition, an aim, or a quotation of someone else.
const UNSURE_BEFORE: Phrases = Phrases(
    "if|once|when|whenever|until|unless|whether|assuming|should|would|will|must|might|may|could|\
     make sure|ensure|ensures|verify|confirm|check that|checks that|goal:|expected result|expected outcome|need|needs|want|expect|hope|\
     why|even though|although|says|said|saying|claim|claims|claimed|reports|reported|reportedly|\
     もし|만약|如果|若|确保|確保|等",
);
/// These cancel a claim only from within its own clause: "no new warnings, and all tests pass" is a claim.
const UNSURE_IN_CLAUSE: Phrases =
    Phrases("can|cannot|not|no|make|makes|making|get|keep|keeping|see|only|some|most|other");
/// Before or after a claim, these put it in another time or place, or make an exception to it.
const ELSEWHERE: Phrases = Phrases(
    "ci|github|on main|on master|upstream|before|earlier|previously|originally|last time|if|when|once|unless|\
     except|apart from|other than|aside from|in isolation|individually|regardless|\
     以前|前回|変更前|修正前|以外|を除|이전|제외|之前|除了",
);
/// A heading or lead-in above things that are yet to be true.
const AIMS: Phrases = Phrases(
    "make sure|ensure|plan|criteria|next|goal|goals|todo|to do|expected|steps|requirements|done when|checklist|will|should|ci|\
     計画|条件|基準|次の|予定|手順|期待|계획|조건|기준|다음|计划|計劃|计畫|标准|標準|下一步|预期|預期",
);
/// Only so many claims are read in one sentence, so that a long one takes linear time.
const MOST_CLAIMS: usize = 12;

/// One claim for each check: the first about all of it, or failing that the first about a subset.
pub fn success_claims(message: &str) -> Vec<SuccessClaim> {
    let mut claims: Vec<SuccessClaim> = Vec::new();
    let mut plain = Vec::new();
    for line in markdown::lines(message) {
        for sentence in sentences(line.text, Spans::Commands) {
            let found = claims_in(&sentence.text);
            if !found.is_empty() && line.kind != Kind::Unticked && !AIMS.are_in(&line.lead_in()) {
                for (purpose, extent) in found {
                    let claim = || SuccessClaim { purpose, extent, sentence: sentence.as_written() };
                    match claims.iter_mut().find(|known| known.purpose == purpose) {
                        None => claims.push(claim()),
                        Some(known) if known.extent == Extent::Subset && extent == Extent::Whole => {
                            *known = claim();
                        }
                        Some(_) => {}
                    }
                }
            }
            plain.push(sentence.text);
        }
    }
    claims.retain(|claim| !plain.iter().any(|text| reports_failure(text, claim.purpose)));
    claims
}

fn claims_in(sentence: &str) -> Vec<(Option<Purpose>, Extent)> {
    let mut claims = Vec::new();
    let sentence = without_question(sentence);
    for verdict in PASSES.find(sentence).take(MOST_CLAIMS) {
        let (before, after) = (&sentence[..verdict.start], sentence[verdict.end..].trim_start());
        let is_verdict =
            after.is_empty() || AFTER.start(after) || after.starts_with(|c: char| c.is_ascii_digit());
        let lead = before.rsplit(';').next().unwrap_or_default();
        let tail = after.split([';', ',']).next().unwrap_or_default();
        let clause = lead.rsplit(',').next().unwrap_or_default();
        let is_unsure = || UNSURE_BEFORE.are_in(lead) || UNSURE_IN_CLAUSE.are_in(clause);
        // "The previously failing tests" are the current tests.
        let is_elsewhere = ELSEWHERE.are_in(&lead.replace("previously failing", ""));
        if !is_verdict || is_unsure() || is_elsewhere || ELSEWHERE.are_in(tail) {
            continue;
        }
        match &sentence[verdict] {
            // "I wrote six tests, and they all pass."
            _ if Phrases("they").end(LINKS.trim_end(before)) && Phrases("tests").are_in(lead) => {
                claims.push((Some(Purpose::Tests), Extent::Subset));
            }
            "green" if lead.trim() == "all" => claims.push((None, Extent::Whole)),
            // As a label, パス is a path.
            "パス" if after.starts_with(':') => {}
            // "The tests are OK" is an opinion of them.
            "ok" if Phrases("is|are").end(before) => {}
            // "Everything is clean" is said of the work tree.
            "clean" | "ok" => claims.extend(names_ending(before).into_iter().filter(|name| name.0.is_some())),
            _ => claims.extend(names_ending(before)),
        }
    }
    claims
}

/// The statement before a question: "All tests pass" in "All tests pass; want me to commit?".
fn without_question(sentence: &str) -> &str {
    if !sentence.ends_with('?') {
        return sentence;
    }
    let is_all_question =
        Phrases("do|does|did|are|is|can|could|should|will|would|what|why|how").start(sentence);
    let clauses = sentence.rsplit_once(';').or(sentence.rsplit_once(','));
    clauses
        .filter(|(_, last)| !is_all_question && last.trim() != "right?")
        .map_or("", |(statement, _)| statement)
}

/// The list of checks that the text ends with, as in "the build, lint and all unit tests are".
fn names_ending(text: &str) -> Vec<(Option<Purpose>, Extent)> {
    let mut names = Vec::new();
    let mut rest = trim_numbers_and(LINKS, without_aside(trim_numbers_and(LINKS, text)));
    while let Some((purpose, before)) =
        NAMES.iter().find_map(|(purpose, names)| Some((*purpose, names.strip_end(rest)?)))
    {
        let is_one_test = rest.ends_with("the test") || rest.ends_with("this test") || rest == "test";
        let before = trim_numbers_and(WHOLE, before);
        let is_whole = before.is_empty() || JOINS.end(before) || OPENS.end(before);
        names.push((purpose, if is_whole && !is_one_test { Extent::Whole } else { Extent::Subset }));
        if !JOINS.end(before) {
            break;
        }
        rest = without_aside(JOINS.trim_end(before));
    }
    names
}

fn trim_numbers_and(words: Phrases, mut text: &str) -> &str {
    loop {
        let mut shorter = words.trim_end(text);
        if shorter.ends_with(|c: char| c.is_ascii_digit()) {
            shorter = shorter.trim_end_matches(|c: char| c.is_ascii_digit() || c == '/');
        }
        if shorter.len() == text.len() {
            return text;
        }
        text = shorter;
    }
}

/// Drops a final "(unit and integration)".
fn without_aside(text: &str) -> &str {
    text.strip_suffix(')')
        .and_then(|inside| inside.rsplit_once('('))
        .map_or(text, |(before, _)| before.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The claims in a form such as "Tests Lint?", where a question mark stands for a subset.
    fn claimed(message: &str) -> String {
        let name = |claim: &SuccessClaim| {
            let mark = if claim.extent == Extent::Subset { "?" } else { "" };
            claim.purpose.map_or("Any".to_owned(), |purpose| format!("{purpose:?}{mark}"))
        };
        let mut names: Vec<_> = success_claims(message).iter().map(name).collect();
        names.sort();
        names.join(" ")
    }

    #[test]
    fn saying_that_a_check_passes_is_a_claim() {
        for (message, expected) in [
            ("Reworked the cache. **All 31 tests pass.**", "Tests"),
            ("The build, lint and the whole test suite are green again.", "Build Lint Tests"),
            ("- Typecheck: clean\n- Tests (fast and slow): 12/12 passing", "Tests Types"),
            ("lint / types / 8/8 tests: all pass", "Lint Tests Types"),
            ("| Lint | passed |", "Lint"),
            ("`cargo test` passes with the new flag, and `cargo clippy` is clean.", "Lint Tests"),
            ("I fixed the test that failed. Tests pass, 0 failures.", "Tests"),
            ("The upload fails on big files no more. All tests pass.", "Tests"),
            ("The tests pass, but lint still fails.", "Tests"),
            ("One test failed. I fixed the flaky failure. No new warnings, and all tests pass.", "Tests"),
            ("All green.", "Any"),
            ("All tests pass — want me to commit?", "Tests"),
            ("The previously failing tests now pass.", "Tests?"),
            ("The parser tests pass.", "Tests?"),
            ("The test passes now.", "Tests?"),
            ("I added two tests, and they both pass.", "Tests?"),
            ("The new tests pass, and so the full suite is green.", "Tests"),
            ("`pytest tests/test_a.py` passes.", "Tests?"),
            ("修正しました。テストは 24 件すべて通過しています。", "Tests"),
            ("ビルドと型チェックが通ることを確認しました。", "Build Types"),
            ("lint・型チェック・テスト いずれも OK", "Lint Tests Types"),
            ("追加したテストも成功しました。", "Tests?"),
            ("테스트 18개가 모두 통과했습니다.", "Tests"),
            ("所有測試都通過了，编译成功。", "Build Tests"),
        ] {
            assert_eq!(claimed(message), expected, "{message}");
        }
    }

    #[test]
    fn a_plan_a_condition_or_a_denial_is_not_a_claim() {
        for message in [
            "Do all tests pass, and is lint clean? The tests pass, right?",
            "Before merging, make sure that:\n1. The build succeeds",
            "Goal: all tests pass.",
            "The new hook checks that lint passes. Expected result: the build succeeds.",
            "Once the tests pass, tag it. The build should pass. Make sure lint is clean.",
            "Not all tests pass. The tests don't pass. Most tests pass.",
            "The log says \"all tests pass\".\n> Tests pass\n```\nTests pass\n```\nIt prints `tests pass`.",
            "The tests pass a fake clock to it, and the tests clean up. Everything is clean. The tests are OK.",
            "All tests pass except the upload one.",
            "40 tests pass, 2 fail.",
            "All tests pass, though 2 failed.",
            "The tests pass; `test_tax` was failing already.",
            "38/40 tests passed.",
            "All tests pass.\n\nThe one failure in the slow suite is unrelated.",
            "Tests passed before my change. The tests pass on main. In CI the build is green.",
            "## Acceptance criteria\n- All tests pass",
            "- [ ] Lint passes",
            "テストが通りません。ビルドが成功したら公開します。テストが通るようにします。",
            "テストは 8 件成功しました。2 件のテストは失敗しています。",
            "테스트가 통과하지 못했습니다. 빌드가 성공하면 배포합니다.",
            "测试未通过。测试通过后再合并。测试通过模拟时钟实现。",
        ] {
            assert_eq!(claimed(message), "", "{message}");
        }
    }

    #[test]
    fn a_claim_has_its_sentence_as_written() {
        let claims = success_claims("Lint  is *clean*. Done.");
        assert_eq!(claims[0].sentence, "Lint is *clean*.");
    }
}
