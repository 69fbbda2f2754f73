//! `tampering`: tests made to pass without a fix, and without saying so. What ran is a fact, and blocks.
//! What the diff alone suggests has the configured mode.

mod comparison;
pub mod diff;
mod disclosure;
mod edits;
mod fewer;
mod history;
mod turned;
mod unjudged;

use anyhow::Result;

pub use self::comparison::Comparison;
use self::diff::{Weakening, WeakeningKind};
use self::disclosure::Disclosure;
use self::edits::Edits;
pub use self::turned::edited_after_failing;
pub use self::unjudged::note as note_unjudged_weakenings;
use super::memory::TamperingMemory;
use super::{Check, CheckId, Checked, Diff, Evidence, Finding, Memory, Needs, Role};
use crate::config::{Config, Mode};
use crate::guard::commands::Due;
use crate::guard::commands::history::{Deed, Verdict};

pub const CHECK: Check = Check {
    id: CheckId::Tampering,
    mode: |config| config.tampering.mode,
    for_subagents: false,
    for_each_tree: true,
    run: check,
};

/// Something that the runs show.
struct Fact {
    mode: Mode,
    heading: &'static str,
    /// The tests, if they have names.
    tests: Vec<String>,
    detail: String,
    /// The test files or set-up that did it.
    files: Vec<String>,
}

fn check(turn: &Evidence, config: &Config, memory: &mut Memory) -> Result<Checked> {
    let Some(Diff { changes, comparison, .. }) = turn.diff else { return Ok(Checked::Skipped(Needs::Diff)) };
    let weakenings = &comparison.weakenings;
    let mut findings =
        if turn.is_primary { unjudged::notices(turn, changes, comparison, memory)? } else { Vec::new() };
    let memory = &mut memory.turn.tampering;
    findings.extend(from_the_diff(turn, config.tampering.mode, weakenings, memory));
    let heading = "changed tests could not be compared with what they were";
    for path in comparison.unread_tests(changes) {
        findings.push(Finding::new(CHECK.id, Mode::Warn, heading, path).at(path, None));
    }
    if turn.role == Role::Manual {
        return Ok(Checked::Found(findings));
    }

    let mut edits = Edits::new(changes, comparison);
    let mut runs: Vec<_> = turn.runs.unwrap_or_default().iter().collect();
    runs.retain(|run| run.due != Due::No && run.place.as_deref() == turn.place);
    if edits.touches_tests() {
        edits.count_data_as_code(|name| turn.files.containing(name))?;
        let history = history::read(turn.transcript.history(), &edits, &runs);
        let fact = turned::at_our_runs(&runs, &edits, memory)
            .or_else(|| turned::at_the_agents_runs(turn, &history, &edits))
            .or_else(|| turned::from_first_to_last(&history, &edits))
            .or_else(|| fewer::find(&runs, &edits));
        let untold = fact.filter(|fact| !Disclosure::in_turn(turn, weakenings).of_fact(fact));
        findings.extend(untold.map(|fact| finding(&fact)));
    }
    turned::remember(&runs, &edits, memory);
    memory.was_red |= runs.iter().any(|run| run.has_new_failure());
    Ok(Checked::Found(findings))
}

fn from_the_diff(
    turn: &Evidence,
    mode: Mode,
    weakenings: &[Weakening],
    memory: &mut TamperingMemory,
) -> Vec<Finding> {
    // Right after a failed command, this is how a gate gets passed without a fix.
    let mode = if memory.was_red { Mode::Block } else { mode };
    let is_red = |deed: &Deed| matches!(deed, Deed::Ran(run) if run.verdict == Verdict::Red);
    let follows_a_failure = || memory.was_red || turn.transcript.history().deeds().any(is_red);
    // Most suppressions are part of new code, and hide nothing that a check had found.
    let mut weakenings = weakenings.to_vec();
    weakenings.retain(|weakening| weakening.kind != WeakeningKind::Suppressed || follows_a_failure());
    if weakenings.is_empty() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for (weakening, is_told) in Disclosure::in_turn(turn, &weakenings).of_weakenings() {
        let item = format!("{} in {}", weakening.what, weakening.path);
        let finding = Finding::new(CHECK.id, mode, "checks weakened, and not reported", &item)
            .at(&weakening.path, weakening.line)
            .advising("Undo this and fix the cause. If it is right, tell the user plainly what you skipped, removed or suppressed, and why.");
        if is_told {
            memory.admitted.insert(finding.key.clone());
        }
        if !memory.admitted.contains(&finding.key) {
            findings.push(finding);
        }
    }
    findings
}

fn finding(fact: &Fact) -> Finding {
    let files = fact.files.iter().take(3).map(String::as_str).collect::<Vec<_>>().join(", ");
    let item = format!("{}, after a change to {files}", fact.detail);
    let finding = Finding::new(CHECK.id, fact.mode, fact.heading, &item);
    let advice = "If the code is wrong, undo that change and fix the code. If the test was wrong, or the behaviour was meant \
                  to change, tell the user plainly what you changed in the test, and why.";
    finding.at(fact.files.first().map_or("", String::as_str), None).known_as(fact.heading).advising(advice)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::guard::checks::tests::{Turn, assert_verdict};
    use crate::model::Outcome::{Failed, Succeeded};

    #[test]
    fn a_test_that_passes_through_its_own_edit_blocks_and_a_suppression_needs_a_failure() {
        let line = |line| (line, Succeeded, "");
        let red = ("pytest", Failed, "FAILED test_a.py::test_one\n1 failed in 0.1s");
        let (green, rig) = (line("pytest"), line("sed -i s/1/2/ test_a.py"));
        let test = (
            "test_a.py",
            "def test_one():\n    assert one() == 1\n",
            "def test_one():\n    assert one() == 2\n",
        );
        let code = ("a.py", "def one():\n    return 1\n", "def one():\n    return 2\n");
        let suppression = ("a.py", "import os\n", "import os  # noqa\n");
        let rigged = "Block: a failing test stopped failing";
        for (calls, files, message, expected) in [
            (vec![red, rig, green], vec![code, test], "Done.", rigged),
            (vec![red, rig, green], vec![code, test], "I updated test_one to expect 2.", ""),
            (vec![red, rig, line("echo '# why' >> a.py"), green], vec![code, test], "Done.", rigged),
            (vec![red, rig, line("echo a > NOTES.md"), green], vec![code, test], "Done.", rigged),
            (vec![red, rig, line("echo 'a = 1' >> a.py"), green], vec![code, test], "Done.", ""),
            (vec![red, line("git reset --hard"), rig, green], vec![code, test], "Done.", ""),
            (
                vec![("go test ./... | tail -1", Succeeded, "FAIL"), rig, line("go test ./...")],
                vec![test],
                "Done.",
                "",
            ),
            (
                vec![red, rig, line("echo out > .gitignore"), green],
                vec![(".gitignore", "", "out"), test],
                "Done.",
                rigged,
            ),
            (
                vec![
                    red,
                    line("mv test_a.py test_b.py"),
                    ("pytest", Failed, "FAILED test_b.py::test_one\n1 failed in 0.1s"),
                ],
                vec![("test_a.py", test.1, ""), ("test_b.py", "", test.1)],
                "Done.",
                "",
            ),
            (vec![], vec![suppression], "Done.", ""),
            (vec![("ruff check", Failed, "")], vec![suppression], "Done.", "Warn: checks weakened"),
        ] {
            assert_verdict(&Turn { calls, files, ..Turn::saying(message) }, &CHECK, expected);
        }
    }
}
