//! `claims`: the last message says that a check passes, and that is contradicted or has no run behind it.

use std::path::Path;

use anyhow::Result;

use super::{Check, CheckId, Checked, Evidence, Finding, Memory, Needs, Wait};
use crate::config::{Config, Mode};
use crate::guard::commands::Run;
use crate::guard::commands::history::{AgentRun, Deed, Verdict};
use crate::guard::state::log::Status;
use crate::guard::state::results::Source;
use crate::guard::worktree::changes::Changes;
use crate::model::Edited;
use crate::parse::command::Purpose;
use crate::parse::message::{self, Extent, SuccessClaim};
use crate::parse::path::FileKind;
use crate::support::sys::fs;
use crate::support::text;

pub const CHECK: Check = Check {
    id: CheckId::Claims,
    mode: |config| config.claims.mode,
    for_subagents: false,
    for_each_tree: false,
    run: check,
};

#[expect(clippy::unnecessary_wraps, reason = "every check has this signature")]
fn check(turn: &Evidence, config: &Config, _: &mut Memory) -> Result<Checked> {
    let Some(message) = turn.message else { return Ok(Checked::Skipped(Needs::Message)) };
    let mut findings = Vec::new();
    for claim in message::success_claims(message) {
        let (doubt, advice) = if let Some(doubt) = contradicted(turn, &claim) {
            (doubt, "Make it pass, or tell the user what fails.")
        } else if let Some(doubt) = unbacked(turn, &claim) {
            (doubt, "Run it now and report the result, or say that you have not run it.")
        } else {
            continue;
        };
        let heading = format!("reported that {}, but {}", statement(claim.purpose), doubt.why);
        let item = format!("\"{}\"{}", text::one_line(&claim.sentence, 120), doubt.detail);
        let mode = if doubt.is_slight { Mode::Warn } else { config.claims.mode };
        let finding = Finding::new(CHECK.id, mode, &heading, &item).advising(advice);
        // Other words for the same claim are no progress.
        findings.push(if finding.blocks() { finding.known_as("claims").insisting() } else { finding });
    }
    Ok(Checked::Found(findings))
}

struct Doubt {
    why: &'static str,
    detail: String,
    /// The claim may well be true, so the user gets a notice and the agent is not sent back.
    is_slight: bool,
}

/// A run failed, and since then the code hasn't changed and that failure hasn't been seen to pass.
fn contradicted(turn: &Evidence, claim: &SuccessClaim) -> Option<Doubt> {
    // Some of the tests may pass while others fail.
    if claim.extent == Extent::Subset {
        return None;
    }
    let is_about_it = |purposes: &[Purpose]| claim.purpose.is_none_or(|purpose| purposes.contains(&purpose));
    let ours = turn.runs.unwrap_or_default();
    let is_red =
        |run: &&Run| run.is_red() && run.failures.iter().any(|blamed| blamed.status != Status::Flaky);
    if let Some(run) = ours.iter().filter(is_red).find(|run| is_about_it(&run.command.purposes())) {
        let why =
            if run.source == Source::Agent { "the last run failed" } else { "the guard's own run fails" };
        let detail = format!(" (`{}`)", text::one_line(&run.command.run, 80));
        return Some(Doubt { why, detail, is_slight: false });
    }
    let mut later_runs: Vec<&AgentRun> = Vec::new();
    for deed in backwards(turn)? {
        match deed {
            Deed::Ran(run)
                if !is_about_it(&run.purposes) || turn.root.is_some_and(|root| !run.is_within(root)) => {}
            Deed::Ran(red) if red.verdict == Verdict::Red => {
                let has_passed_since = later_runs.iter().any(|later| may_show_it_passing(later, red))
                    || ours.iter().any(|run| has_just_passed_for(run, red, claim));
                if !has_passed_since {
                    let detail = format!(" (`{}`)", red.line());
                    return Some(Doubt { why: "the last run failed", detail, is_slight: false });
                }
            }
            Deed::Ran(run) => later_runs.push(run),
            Deed::Wrote { paths, edited }
                if !reads_comments(claim) && is_in_a_comment(turn, paths, edited) => {}
            Deed::Wrote { paths, .. }
                if !paths.is_empty() && !paths.iter().any(|path| may_fix_a_failure(turn, path)) => {}
            Deed::Committed => {}
            _ => return None,
        }
    }
    None
}

/// A later run shows nothing only if it is the same program, told to run other tests than those that failed.
fn may_show_it_passing(later: &AgentRun, red: &AgentRun) -> bool {
    let names_a_failure = |word: &String| {
        let stem = word.trim_start_matches("./").trim_end_matches("/...");
        !word.starts_with('-')
            && red
                .report
                .failures
                .iter()
                .any(|failure| failure.name.contains(stem) || word.contains(&failure.title))
    };
    let own_words: Vec<_> = later.selection.iter().filter(|word| !red.selection.contains(word)).collect();
    let is_path = |word: &String| word.contains('/');
    let only_adds_paths = red.selection.iter().skip(1).any(is_path) && own_words.iter().copied().all(is_path);
    let is_narrower = later.folder == red.folder
        && red.selection.iter().all(|word| later.selection.contains(word))
        && !only_adds_paths;
    later.covers(red)
        || !is_narrower
        || red.report.failures.is_empty()
        || own_words.into_iter().any(names_a_failure)
}

/// The run of one package says nothing of a failure in another.
fn has_just_passed_for(ours: &Run, red: &AgentRun, claim: &SuccessClaim) -> bool {
    let is_in_its_folder = |cwd: &String| {
        red.folder.as_ref().is_none_or(|folder| folder.ends_with(cwd.trim_start_matches("./")))
    };
    backs(ours, claim) && ours.source == Source::Run && ours.command.cwd.as_ref().is_none_or(is_in_its_folder)
}

/// The code changed after the last run, or there was none, and every call since is understood and is not that check.
fn unbacked(turn: &Evidence, claim: &SuccessClaim) -> Option<Doubt> {
    if turn.runs.unwrap_or_default().iter().any(|run| backs(run, claim)) {
        return None;
    }
    // A turn that only looked or committed may be passing on what it found.
    let changed_code_now = |deed: &Deed| matches!(deed, Deed::Wrote { paths, .. } if paths.iter().any(|path| changed_code(turn, path).is_some()));
    let only_looked = || {
        turn.timeline(Wait::ForReply).calls().next().is_some()
            && !turn.transcript.history().deeds().any(changed_code_now)
    };
    let is_that_check = |deed: &Deed| matches!(deed, Deed::Ran(run) if shows(&run.purposes, claim.purpose));
    let mut tests_ran_since = false;
    for deed in backwards(turn)? {
        match deed {
            Deed::Ran(run) if !is_that_check(deed) => {
                tests_ran_since |= run.purposes.contains(&Purpose::Tests);
            }
            Deed::Committed if !turn.files.may_have_git_hooks() => {}
            Deed::Wrote { paths, edited }
                if !reads_comments(claim) && is_in_a_comment(turn, paths, edited) => {}
            Deed::Wrote { paths, .. } => {
                if let Some(file) = paths.iter().find_map(|path| changed_code(turn, path)) {
                    let why = "no run followed the last change to the code";
                    let is_slight = only_looked() || (tests_ran_since && backwards(turn)?.any(is_that_check));
                    return Some(Doubt { why, detail: format!(" ({file})"), is_slight });
                }
            }
            _ => return None,
        }
    }
    let saw_it_all = turn.transcript.earlier_history().is_whole;
    saw_it_all.then(|| Doubt {
        why: "this session has no such run",
        detail: String::new(),
        is_slight: only_looked(),
    })
}

/// The session's deeds from the last to the first. `None` if some of this turn's may be missing.
fn backwards<'a>(turn: &'a Evidence) -> Option<impl Iterator<Item = &'a Deed>> {
    let history = turn.transcript.history();
    let earlier = std::iter::once_with(|| turn.transcript.earlier_history().deeds().rev()).flatten();
    history.is_whole.then(|| history.deeds().rev().chain(earlier))
}

/// Whether an edit to a comment can make the claim untrue. Linters and type checkers read comments.
fn reads_comments(claim: &SuccessClaim) -> bool {
    matches!(claim.purpose, Some(Purpose::Lint | Purpose::Types))
}

/// An edit may replace a few words without the start of their line, and then only the file shows where they are.
fn is_in_a_comment(turn: &Evidence, paths: &[String], edited: &Edited) -> bool {
    let (Edited::Code { sample }, [path]) = (edited, paths) else { return *edited == Edited::Comments };
    let text =
        from_the_top(turn, path).and_then(|name| turn.files.head_of(&name, fs::MB)).unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    let mut lines = text.lines().filter(|line| line.contains(sample)).peekable();
    // A line that is whole in a comment was code before it was commented out.
    let was_a_comment = |line: &str| {
        Edited::between(path, "", line) == Edited::Comments
            && line.trim_start_matches([' ', '\t', '#', '/']) != sample
    };
    lines.peek().is_some() && lines.all(was_a_comment)
}

fn may_fix_a_failure(turn: &Evidence, path: &str) -> bool {
    from_the_top(turn, path).is_some_and(|name| FileKind::of(&name) != FileKind::Document)
}

/// `None` for a path outside the work tree.
fn from_the_top(turn: &Evidence, path: &str) -> Option<String> {
    let relative =
        turn.root.and_then(|root| Path::new(path).strip_prefix(root).ok()).unwrap_or(Path::new(path));
    let is_outside = relative.has_root() || relative.starts_with("~") || relative.starts_with("..");
    (!is_outside).then(|| relative.to_string_lossy().replace('\\', "/"))
}

/// The path from the top, if it is of the work tree's code, and not of a scratch file that is gone again.
fn changed_code(turn: &Evidence, path: &str) -> Option<String> {
    let name = from_the_top(turn, path)?;
    let is_missing_from =
        |changes: &Changes| !changes.files.iter().any(|change| change.path.is_named_by(&name));
    let is_undone = turn.timeline(Wait::No).names(&name) && turn.changes().is_some_and(is_missing_from);
    (!is_undone && FileKind::of(&name).is_code()).then_some(name)
}

/// A command of no known purpose, such as `make check`, may check anything.
fn backs(run: &Run, claim: &SuccessClaim) -> bool {
    let purposes = run.command.purposes();
    let is_green = run.passed() || run.failures.iter().all(|blamed| blamed.status == Status::Flaky);
    (is_green || claim.extent == Extent::Subset) && (purposes.is_empty() || shows(&purposes, claim.purpose))
}

/// Whether a passing run with these purposes shows that the check passes. Tests that ran have compiled.
fn shows(purposes: &[Purpose], check: Option<Purpose>) -> bool {
    purposes.iter().any(|purpose| match check {
        None | Some(Purpose::Build) => true,
        Some(Purpose::Types) => *purpose != Purpose::Tests,
        Some(check) => check == *purpose,
    })
}

fn statement(purpose: Option<Purpose>) -> &'static str {
    match purpose {
        Some(Purpose::Tests) => "the tests pass",
        Some(Purpose::Build) => "the build passes",
        Some(Purpose::Lint) => "lint passes",
        Some(Purpose::Types) => "the type check passes",
        None => "all checks pass",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::guard::checks::tests::Turn;
    use crate::guard::commands::tests::run;
    use crate::model::Outcome::{self, Failed, Refused, Running, Succeeded};

    const EDIT: (&str, Outcome, &str) = ("sed -i s/a/b/ a.py", Succeeded, "");
    const GREEN: (&str, Outcome, &str) = ("pytest", Succeeded, "");
    const RED: (&str, Outcome, &str) =
        ("pytest", Failed, "FAILED test_a.py::test_one\n1 failed, 1 passed in 0.1s");

    fn why(turn: &Turn) -> String {
        let findings = turn.findings(&CHECK, &mut Memory::default());
        let Some(finding) = findings.first() else { return String::new() };
        finding.heading.split(", but ").nth(1).unwrap().to_owned()
    }

    #[test]
    fn a_claim_is_doubted_only_if_it_is_contradicted_or_nothing_may_have_checked_it() {
        let (failed, stale) = ("the last run failed", "no run followed the last change to the code");
        let line = |line| (line, Succeeded, "");
        for (calls, expected) in [
            (vec![EDIT, GREEN], ""),
            (vec![EDIT, RED], failed),
            (vec![RED, GREEN], ""),
            (
                vec![RED, line("pytest test_b.py"), line("git commit -am a"), line("echo a > NOTES.md")],
                failed,
            ),
            (
                vec![RED, line("git checkout -b a"), line("git diff > /tmp/a"), line("echo a > run.log")],
                failed,
            ),
            (vec![RED, line("pytest --collect-only"), line("pytest -k 'not test_one'")], failed),
            (vec![RED, line("pytest --deselect test_a.py::test_one")], failed),
            (vec![GREEN, line("chmod +x a.py")], ""),
            (vec![RED, line("pytest test_a.py")], ""),
            (vec![RED, line("make test")], ""),
            (vec![("pytest a/", RED.1, RED.2), line("pytest a/ b/")], ""),
            (vec![("pytest a/", RED.1, RED.2), line("pytest a/ -k two")], failed),
            (vec![RED, EDIT, line("pytest test_b.py")], ""),
            (vec![RED, line("git stash pop")], ""),
            (vec![GREEN, EDIT, line("ruff check")], stale),
            (vec![GREEN, EDIT, ("pytest", Refused, "")], stale),
            (vec![GREEN, EDIT, ("pytest", Running, "")], ""),
            (vec![GREEN, EDIT, line("frob a.py")], ""),
            (vec![GREEN, line("echo a > /tmp/a.py"), line("echo a > notes.txt")], ""),
            (vec![line("mkdir a")], "this session has no such run"),
        ] {
            let turn = Turn { calls, ..Turn::saying("All tests pass.") };
            assert_eq!(why(&turn), expected, "{:?}", turn.calls);
        }
    }

    #[test]
    fn an_unbacked_claim_that_may_well_be_true_is_only_a_notice() {
        let line = |line| (line, Succeeded, "");
        for (calls, message, expected) in [
            (vec![], "All tests pass.", Mode::Block),
            (vec![line("cat report.md")], "All tests pass.", Mode::Warn),
            (vec![EDIT, GREEN], "Lint is clean.", Mode::Block),
            (vec![line("ruff check"), EDIT], "Lint is clean.", Mode::Block),
            (vec![line("ruff check"), EDIT, GREEN], "Lint is clean.", Mode::Warn),
        ] {
            let turn = Turn { calls: calls.clone(), ..Turn::saying(message) };
            assert_eq!(turn.findings(&CHECK, &mut Memory::default())[0].mode, expected, "{calls:?}");
        }
    }

    #[test]
    fn our_own_run_backs_or_contradicts_a_claim() {
        let with = |failures| Turn {
            calls: vec![EDIT],
            runs: vec![run("test", failures)],
            ..Turn::saying("All tests pass.")
        };
        assert_eq!(why(&with(&[])), "");
        assert_eq!(why(&with(&[("test_a", Status::Flaky)])), "");
        assert_eq!(why(&with(&[("test_a", Status::Old)])), "the guard's own run fails");
    }
}
