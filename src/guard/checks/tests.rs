//! Turns as rows of a table, so that each check is tested without a process or a repository.

use std::rc::Rc;

use super::tampering::Comparison;
use super::*;
use crate::guard::commands::Run;
use crate::guard::commands::history::{self, History};
use crate::guard::worktree::changes::{Change, Changes, Texts};
use crate::model::{Coverage, Outcome, Step, Timeline};
use crate::parse::{self, message};

#[derive(Default)]
pub struct Turn {
    pub prompt: &'static str,
    pub message: String,
    /// Shell lines, each with its outcome and output.
    pub calls: Vec<(&'static str, Outcome, &'static str)>,
    pub runs: Vec<Run>,
    /// Each changed file with its text before and after. An empty text stands for no file.
    pub files: Vec<(&'static str, &'static str, &'static str)>,
}

impl Turn {
    pub fn saying(message: &str) -> Self {
        Self { message: message.to_owned(), ..Self::default() }
    }

    /// `TODO.md` is a task file, if the turn changed it.
    pub fn findings(&self, check: &Check, memory: &mut Memory) -> Vec<Finding> {
        let mut steps = history::tests::timeline(&self.calls).steps;
        steps.insert(0, Step::Asked(self.prompt.to_owned()));
        let timeline = Rc::new(Timeline::new(steps, Coverage::Whole));
        let earlier_history = &History { events: Vec::new(), is_whole: true };
        let transcript = Recorded { history: History::of(&timeline), timeline, earlier_history };
        let changes = Changes::of_texts(&self.all_texts());
        let comparison = Comparison::of(&changes, "/repo".as_ref(), &|batch| self.texts(batch)).unwrap();
        let task_file = |&(name, _, text): &(&str, _, _)| {
            let list = parse::tasks::parse(name, text).map_err(Into::into);
            (name == "TODO.md").then(|| TaskFile { name: name.to_owned(), list, differs: true })
        };
        let ending = message::ending(&self.message, &[]);
        let diff = Diff { changes: &changes, comparison: &comparison, ignored_edits: &[] };
        let evidence = Evidence {
            root: Some("/repo".as_ref()),
            runs: Some(&self.runs),
            diff: (!self.files.is_empty()).then_some(diff),
            tasks: Tasks { files: self.files.iter().filter_map(task_file).collect(), ..Tasks::default() },
            files: self,
            ..Evidence::of_transcript(&transcript, Some(&self.message), ending)
        };
        match (check.run)(&evidence, &Config::default(), memory).unwrap() {
            Checked::Found(findings) => findings,
            Checked::Skipped(needs) => panic!("it needs {needs:?}"),
        }
    }

    fn all_texts(&self) -> Vec<Texts<'static>> {
        let text = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let texts = |&(path, before, after)| Texts { path, before: text(before), after: text(after) };
        self.files.iter().map(texts).collect()
    }
}

impl Files for Turn {
    fn texts<'a>(&self, changes: &[&'a Change]) -> Result<Vec<Texts<'a>>> {
        let mut texts = self.all_texts();
        texts.retain(|file| changes.iter().any(|change| change.path.as_str() == file.path));
        Ok(texts)
    }
}

/// `expected` is how the first finding starts, as in `Block: heading: item`. If it is empty, there must be none.
#[track_caller]
pub fn assert_verdict(turn: &Turn, check: &Check, expected: &str) {
    let describe = |finding: &Finding| format!("{:?}: {}", finding.mode, finding.message());
    let verdict = turn.findings(check, &mut Memory::default()).first().map(describe).unwrap_or_default();
    let is_right = verdict.starts_with(expected) && verdict.is_empty() == expected.is_empty();
    assert!(is_right, "{:?} after {:?} and {:?} got {verdict:?}", turn.message, turn.calls, turn.files);
}

#[test]
fn every_mode_in_the_config_is_a_checks_own() {
    for check in ALL.iter().filter(|check| check.id != CheckId::Command) {
        let config: Config = toml::from_str(&format!("{}.mode = 'off'", check.id.name())).unwrap();
        let off: Vec<_> =
            ALL.iter().filter(|other| (other.mode)(&config) == Mode::Off).map(|other| other.id).collect();
        assert_eq!(off, [check.id]);
        assert!(config.modes().contains(&(check.id.name(), Mode::Off)));
    }
}
