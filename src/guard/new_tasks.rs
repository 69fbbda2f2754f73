//! `tasks.require`: refuses a new task whose text lacks one of the project's labels.
//!
//! It runs before a tool call, so it starts no git and reads no transcript.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Hook;
use super::record::{Phase, Record};
use super::rules::Rules;
use crate::config::{Config, Mode};
use crate::guard::checks::CheckId;
use crate::guard::state::log::{self, Decision, Verdict};
use crate::model::{Directive, NewTask, NewTasks, Reply, Scope};
use crate::support::git::Project;
use crate::support::sys::fs;
use crate::support::{store, text};

const TASKS_NAMED: usize = 5;
const TASKS_REMEMBERED: usize = 2_000;
const CALLS_REMEMBERED: usize = 64;

/// What a session's tasks have met with so far. Tasks stand as digests.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Ledger {
    /// When the turn began that the refusals belong to.
    turn: Option<Timestamp>,
    /// By subject, so that each of several tasks made at once gets its own tries.
    refusals: BTreeMap<String, u32>,
    refusals_in_turn: u32,
    /// A tool that rewrites the whole list brings these again.
    let_through: BTreeSet<String>,
    /// The last calls, each with the scope whose entry answered it.
    answered: VecDeque<(String, Scope)>,
}

struct Lacking<'a> {
    new: &'a NewTask,
    labels: Vec<&'a str>,
}

pub fn answer(hook: &Hook, call: &NewTasks) -> Result<Reply> {
    let (env, session) = (hook.env, hook.session());
    let record =
        Record::load(env, session, None).filter(|record| !matches!(record.phase, Phase::Ended { .. }));
    let start = record.and_then(|record| record.start);
    let project = start.as_ref().map_or_else(|| hook.project(), |start| Project::around(&start.root));
    // The turn's own config, so that editing the file is no way round. The stop reports a broken one.
    let rules = start
        .as_ref()
        .map_or_else(|| Rules::read(hook, &project), |start| Rules::of(hook, &project, &start.layers));
    let Ok(Rules { config, .. }) = rules else { return Ok(Reply::default()) };
    if config.tasks.require.is_empty()
        || config.tasks.mode == Mode::Off
        || hook.unguarded(&project, &|| Ok(config.headless))?.is_some()
    {
        return Ok(Reply::default());
    }

    let folder = store::session_dir(env, session);
    let _lock = store::lock(&folder.join("new-tasks.lock"), Duration::from_secs(3))?;
    let file = folder.join("new-tasks.json");
    let mut ledger: Ledger = fs::read_json(&file).unwrap_or_default();
    if !ledger.takes(call, hook.scope) {
        return Ok(Reply::default());
    }
    ledger.enter_turn(start.and_then(|start| start.at));
    let lacking = ledger.lacking(call, &config.tasks.require);
    let verdict = ledger.rule(&config, &lacking);
    // A refusal that can't be counted could go on for ever, so an error here lets the call through.
    store::save(&file, &ledger)?;
    if verdict != Verdict::Passed {
        write_log(hook, &project, verdict, &lacking);
    }
    Ok(reply(verdict, &lacking))
}

impl Ledger {
    /// False if another scope's entry has answered this call.
    fn takes(&mut self, call: &NewTasks, scope: Scope) -> bool {
        let Some(id) = call.id.as_ref().map(text::digest) else { return true };
        if self.answered.iter().any(|(other, by)| *other == id && *by != scope) {
            return false;
        }
        self.answered.push_front((id, scope));
        self.answered.truncate(CALLS_REMEMBERED);
        true
    }

    fn enter_turn(&mut self, turn: Option<Timestamp>) {
        if self.turn != turn {
            (self.turn, self.refusals, self.refusals_in_turn) = (turn, BTreeMap::new(), 0);
        }
    }

    fn lacking<'a>(&self, call: &'a NewTasks, labels: &'a [String]) -> Vec<Lacking<'a>> {
        let new = call.tasks.iter().filter(|task| !self.let_through.contains(&text::digest(&task.text)));
        let lacking = new.map(|task| Lacking { new: task, labels: missing(&task.text, labels) });
        lacking.filter(|task| !task.labels.is_empty()).collect()
    }

    fn rule(&mut self, config: &Config, lacking: &[Lacking]) -> Verdict {
        if lacking.is_empty() {
            return Verdict::Passed;
        }
        let has_tries = |task: &Lacking| {
            self.refusals
                .get(&text::digest(&task.new.subject))
                .is_none_or(|count| *count < config.max_blocks.get())
        };
        let may_refuse =
            self.refusals_in_turn < config.max_blocks_per_turn.get() && lacking.iter().any(has_tries);
        if config.tasks.mode == Mode::Block && may_refuse {
            self.refusals_in_turn += 1;
            for task in lacking.iter().take(TASKS_REMEMBERED) {
                *self.refusals.entry(text::digest(&task.new.subject)).or_default() += 1;
            }
            return Verdict::Blocked;
        }
        if self.let_through.len() > TASKS_REMEMBERED {
            self.let_through.clear();
        }
        self.let_through.extend(lacking.iter().map(|task| text::digest(&task.new.text)));
        if config.tasks.mode == Mode::Block { Verdict::Released } else { Verdict::Warned }
    }
}

/// A label counts before a colon, or as a line of its own such as a heading. In a sentence it is only a word.
fn missing<'a>(text: &str, labels: &'a [String]) -> Vec<&'a str> {
    let text = text.to_lowercase();
    let is_there = |label: &&str| {
        let label = label.to_lowercase();
        let is_labelled = |(at, _): (usize, &str)| {
            let after = text[at + label.len()..].trim_start_matches(['*', '_', '?', ']', ')', ' ']);
            !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric()) && after.starts_with([':', '：', '='])
        };
        text.match_indices(&label).any(is_labelled)
            || text
                .lines()
                .any(|line| line.trim_matches(|c: char| c.is_whitespace() || "#*_?".contains(c)) == label)
    };
    labels.iter().map(|label| bare(label)).filter(|label| !label.is_empty() && !is_there(label)).collect()
}

fn bare(label: &str) -> &str {
    label.trim().trim_end_matches([':', '：', '?'])
}

fn reply(verdict: Verdict, lacking: &[Lacking]) -> Reply {
    let line = |task: &Lacking| {
        format!(
            "\"{}\" lacks {}",
            text::one_line(&task.new.subject, 80),
            text::one_line(&task.labels.join(", "), 200)
        )
    };
    let mut lines: Vec<_> = lacking.iter().take(TASKS_NAMED).map(line).collect();
    if lacking.len() > TASKS_NAMED {
        lines.push(format!("and {} more", lacking.len() - TASKS_NAMED));
    }
    let lines = lines.join("; ");
    match verdict {
        Verdict::Blocked => {
            let text = format!(
                "stopguard: this project wants each new task to answer its questions. {lines}. Nothing was changed. \
                 Make the call again, with each missing label and its answer in the task's text, as in \"{}: …\". \
                 This message is automatic.",
                text::one_line(lacking[0].labels[0], 80)
            );
            Reply { directive: Directive::SendBack(text), notice: None }
        }
        Verdict::Released => {
            Reply::notice(format!("stopguard let a task through, as refusing it did not help: {lines}"))
        }
        Verdict::Warned => Reply::notice(format!("stopguard: the new task {lines}")),
        _ => Reply::default(),
    }
}

fn write_log(hook: &Hook, project: &Project, verdict: Verdict, lacking: &[Lacking]) {
    let labels: BTreeSet<_> = lacking.iter().flat_map(|task| task.labels.iter().copied()).collect();
    let why = format!("a new task lacks {}", Vec::from_iter(labels).join(", "));
    let decision = Decision {
        checks: Some(vec![CheckId::Tasks.name().to_owned()]),
        ..hook.decision(project, verdict, text::one_line(&why, 300))
    };
    let _ = log::append(hook.env, &decision);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_more_than_a_word() {
        let labels = ["Who", "Why:", "How", "Done when", "担当"].map(str::to_owned);
        assert!(
            missing("who: me. **Why**: slow\r\n## How?\r\nby hand, Done when: green、担当：私", &labels)
                .is_empty()
        );
        assert_eq!(
            missing("Show: why and how, for whom: done when? Who: me", &labels),
            ["Why", "How", "Done when", "担当"]
        );
    }
}
