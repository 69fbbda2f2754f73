//! What one call says about a check: it ran it, may have run it, or changed the code.

use std::path::Path;

use super::writes::{has_left, own_code, written};
use crate::model::{Action, Call, Edited, Outcome};
use crate::parse::command;
use crate::parse::command::{Effect, Invocation, Purpose, Role};
use crate::parse::output::{self, Tally};
use crate::parse::shell::Word;

#[derive(Debug, PartialEq)]
pub enum Seen<'a> {
    /// It ran the check or may have, and no failure shows. `passed` is how many tests did, if it says.
    Run { passed: Option<usize> },
    /// It ran the check, by this line, and that failed.
    Red(&'a str),
    /// It wrote this file.
    Change(&'a str),
    /// It put files back, so a run before it may have been on other code.
    Restore,
}

const UNSEEN_RUN: Seen = Seen::Run { passed: None };

/// In the name of a script or task of no known purpose, these suggest that it checks something.
const CHECKING_WORDS: &str =
    "test tests spec e2e check checks ci verify validate all gate qa quality precommit commit";

/// A wrapper's own words come to fewer than this.
const MOST_WORDS: usize = 12;

/// `purpose` is `None` for any check.
pub fn read<'a>(call: &'a Call, purpose: Option<Purpose>, root: Option<&Path>) -> Option<Seen<'a>> {
    match (&call.action, call.outcome) {
        (_, Outcome::Refused) | (Action::Edit { .. }, Outcome::Failed) => None,
        // Linters and type checkers read comments too.
        (Action::Edit { edited: Edited::Comments, .. }, _)
            if !matches!(purpose, Some(Purpose::Lint | Purpose::Types)) =>
        {
            None
        }
        (Action::Edit { path, .. }, _) => own_code(path, root).map(Seen::Change),
        (Action::Shell { line, .. }, _) => run(call, line, purpose, root)
            .or_else(|| written(call, line, root).map(Seen::Change))
            .or_else(|| restores(line).then_some(Seen::Restore)),
        // A subagent, a skill or an MCP tool.
        (Action::Delegate | Action::Unknown { .. }, _) if call.may_write() => Some(UNSEEN_RUN),
        _ => None,
    }
}

/// It committed or pushed, which a hook would have stopped if its checks had failed.
pub fn runs_git_hooks(call: &Call) -> bool {
    let Action::Shell { line, .. } = &call.action else { return false };
    call.outcome == Outcome::Succeeded
        && command::read(line)
            .iter()
            .any(|command| matches!(command.effect(), Effect::Commits | Effect::Pushes))
        && !line.contains("--no-verify")
}

/// It ran some code by hand, which an agent may call a test.
pub fn tries_something_out(call: &Call) -> bool {
    let Action::Shell { line, .. } = &call.action else { return false };
    command::read(line)
        .iter()
        .any(|command| matches!(command.role, Role::Interpreter | Role::Script) || command.program == "curl")
}

/// Whether passing runs with these purposes show that the check passes. Tests that ran have compiled.
pub fn shows(purposes: &[Purpose], check: Option<Purpose>) -> bool {
    purposes.iter().any(|purpose| match check {
        None | Some(Purpose::Build) => true,
        Some(Purpose::Types) => *purpose != Purpose::Tests,
        Some(check) => check == *purpose,
    })
}

fn run<'a>(call: &Call, line: &'a str, check: Option<Purpose>, root: Option<&Path>) -> Option<Seen<'a>> {
    let (purposes, commands) = (command::purposes(line), command::read(line));
    let report = output::read_text(call.output.as_deref().unwrap_or_default());
    if !shows(&purposes, check) {
        // A log that is read, or a hook of git's, shows a run too.
        let shows_a_run = purposes.is_empty() && report.tally.is_some();
        return (shows_a_run || commands.iter().any(|command| may_check(command, check)))
            .then_some(UNSEEN_RUN);
    }
    let is_about_it = |purpose: &Purpose| check.is_none_or(|check| check == *purpose);
    let is_alone = commands
        .iter()
        .filter(|command| command.program != "cd" && command.effect() != Effect::Prepares)
        .count()
        == 1;
    // Among other commands the exit code is no guide: `| tail` hides a failure, and `| grep FAIL` makes one up.
    let failed = match (purposes.iter().all(is_about_it), is_alone) {
        (true, true) => call.outcome == Outcome::Failed,
        (true, false) => report.says_it_failed || !report.failures.is_empty() || report.has_failed_tests(),
        (false, _) => check == Some(Purpose::Tests) && report.has_failed_tests(),
    };
    // A mistyped path, or a runner that isn't there, says nothing about the code.
    let is_only_tests = purposes == [Purpose::Tests];
    let never_started = report.never_started.is_some() && (failed || (is_only_tests && !is_alone));
    if (never_started && report.failures.is_empty())
        || (is_only_tests && report.tally == Some(Tally::default()))
    {
        return None;
    }
    // A failure of other code is no news: that of another checkout, or from before a repair in the same line.
    let runs = commands.iter().filter(|command| shows(&command.purposes(), check)).count();
    let is_repaired = runs > 1 && written(call, line, root).is_some();
    if failed && !restores(line) && !is_repaired && !has_left(call, &commands, root) {
        return Some(Seen::Red(line));
    }
    Some(Seen::Run { passed: report.tally.filter(|tally| tally.failed == 0).map(|tally| tally.passed) })
}

/// A look at CI, a check behind a wrapper that we don't know, or a script or task whose name doesn't say what it does.
fn may_check(command: &Invocation, check: Option<Purpose>) -> bool {
    let written: Vec<_> = command.written.words.iter().take(MOST_WORDS).map(Word::text).collect();
    let words: Vec<_> = written.iter().map(String::as_str).collect();
    if let ["gh", "run", ..] | ["gh", "pr", "checks" | "view" | "status", ..] = words.as_slice() {
        return true;
    }
    let installs = words.iter().take(3).any(|word| matches!(*word, "install" | "i" | "add" | "show"));
    let only_handles_files =
        matches!(command.role, Role::Filter | Role::Git) || matches!(command.program.as_str(), "gh" | "awk");
    if installs || only_handles_files || !matches!(command.effect(), Effect::Checks | Effect::Unknown) {
        return false;
    }
    let purposes: Vec<_> =
        (0..words.len()).flat_map(|at| command::purposes(&words[at..].join(" "))).collect();
    if !purposes.is_empty() {
        return shows(&purposes, check);
    }
    let is_script = command.program.is_empty() || words.first().is_some_and(|word| word.contains('/'));
    let suggests_it = |word: &&str| {
        let mut parts = word.split(|c: char| !c.is_ascii_alphanumeric());
        !word.starts_with("/tmp/") && parts.any(|part| CHECKING_WORDS.split(' ').any(|it| it == part))
    };
    is_script
        || matches!(words.as_slice(), ["sh" | "bash", ..] | ["make" | "just" | "task"])
        || words.iter().take(4).any(suggests_it)
}

/// An agent breaks its own fix to see a new test fail, and then puts it back.
fn restores(line: &str) -> bool {
    command::read(line).iter().any(|command| {
        command.effect() == Effect::Restores || matches!(command.program.as_str(), "cp" | "mv")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Access;

    /// What the line says about the tests, in a word.
    fn seen(line: &str, outcome: Outcome, output: &str) -> String {
        let action = Action::Shell { line: line.into(), background: false };
        let call = Call { outcome, output: Some(output.into()), ..Call::new(action, Access::MayWrite) };
        match read(&call, Some(Purpose::Tests), Some(Path::new("/repo"))) {
            None => String::new(),
            Some(Seen::Run { .. }) => "run".into(),
            Some(Seen::Red(_)) => "red".into(),
            Some(Seen::Change(file)) => file.into(),
            Some(Seen::Restore) => "restore".into(),
        }
    }

    #[test]
    fn a_run_is_red_only_when_its_own_failure_shows() {
        let failure = "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tx/a\t0.1s\n";
        for (line, outcome, output, expected) in [
            ("cd api && go test ./... 2>&1", Outcome::Failed, "", "red"),
            ("go test ./... | tail", Outcome::Succeeded, failure, "red"),
            ("go test ./... | grep FAIL", Outcome::Failed, "", "run"),
            ("go test ./... && go vet ./...", Outcome::Failed, "a.go:1:2: unreachable code", "run"),
            ("git stash; go test ./...; git stash pop", Outcome::Succeeded, failure, "run"),
            ("go test ./...", Outcome::Refused, "", ""),
            ("pytest | head -2", Outcome::Succeeded, "F.\n===== FAILURES =====", "red"),
            ("jest | tail", Outcome::Succeeded, "sh: 1: jest: not found", ""),
            ("pytest -k nope | tail", Outcome::Succeeded, "2 deselected in 0.01s", ""),
            ("make test | tail -1", Outcome::Succeeded, "make: *** [Makefile:2: test] Error 1", "red"),
            ("go test ./...; sed -i s/a/b/ a.go; go test ./...", Outcome::Succeeded, failure, "run"),
            ("cd /main && go test ./...", Outcome::Failed, failure, "run"),
            ("pytest test_nope.py", Outcome::Failed, "no tests ran in 0.01s", ""),
        ] {
            assert_eq!(seen(line, outcome, output), expected, "{line}");
        }
    }

    #[test]
    fn other_lines_may_run_it_or_change_the_code() {
        for (line, expected) in [
            ("make", "run"),
            ("just ci", "run"),
            ("./scripts/everything.sh", "run"),
            ("docker compose exec -T app pytest", "run"),
            ("gh run watch", "run"),
            ("sed -i s/a/b/ src/a.py", "src/a.py"),
            ("cat > /repo/a.ts <<E\nx\nE", "a.ts"),
            ("python3 - <<E\nopen('a.go', 'w').write(s)\nE", "a.go"),
            ("git rm -q src/old.py", "src/old.py"),
            ("git mv a.py b.py", "a.py"),
            ("sed -i s/a/b/ a.py && pytest", "run"),
            ("echo a > /tmp/a.py; echo b > notes.md; echo c > scripts/a.py; echo d > _version.py", ""),
            ("cd /tmp && echo a > a.py", ""),
            ("gofmt -w a.go; git add a.go; git commit -m 'add a test'", ""),
            ("git stash pop", "restore"),
            ("npm run lint; pip install pytest; npm i -D jest", ""),
        ] {
            assert_eq!(seen(line, Outcome::Succeeded, ""), expected, "{line}");
        }
    }
}
