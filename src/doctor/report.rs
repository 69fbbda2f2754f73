//! What the doctor finds, as data.

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;

use super::events::{self, EventSpec, Matches};
use super::rules::{Level, Rule};
use crate::agent::claude::places::Owner;
use crate::agent::hooks_file;
use crate::support::diagnostic::Location;
use crate::support::json::{Edit, Node, Pointer};
use crate::support::sys::Env;
use crate::support::{mask, text};

#[derive(Debug, Default)]
pub struct Report {
    pub hooks: Vec<Hook>,
    pub findings: Vec<Finding>,
}

/// From the worst to the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    NeverRuns,
    DoesNotBlock,
    /// It loads and can start. It was not run, or it was and had no reason to block.
    Runs,
    Blocks,
}

/// Something that was meant as a hook.
#[derive(Debug, Clone)]
pub struct Hook {
    pub event: &'static EventSpec,
    /// The matcher of its group, or an empty text.
    pub matcher: String,
    pub owner: Owner,
    /// The index of its source. `None` in a file that the client doesn't read from here.
    pub source: Option<usize>,
    /// Where its command stands.
    pub location: Location,
    pub pointer: Pointer,
    pub node: Node,
    /// The findings, by index, because of which the client doesn't load it.
    pub unloaded_by: Vec<usize>,
    /// The findings, by index, because of which it can't start.
    pub stopped_by: Vec<usize>,
    /// What is known of it once it has started.
    pub once_started: Verdict,
    pub recent: Recent,
    pub run: Option<Run>,
}

/// What a hook did when it was tried. Secrets in its output are masked.
#[derive(Debug, Clone)]
pub struct Run {
    /// `None` if it was killed.
    pub exit_code: Option<i32>,
    pub took: Duration,
    pub stdout: String,
    pub stderr: String,
}

/// What recent sessions recorded of a hook since it last changed.
#[derive(Debug, Clone, Default)]
pub struct Recent {
    /// This includes the timeouts.
    pub failures: usize,
    pub timeouts: usize,
    /// When it last failed, and what went wrong. Secrets are masked.
    pub last_failure: Option<(Timestamp, String)>,
    /// Away from a stop, the client records no time for a hook that passes in silence.
    pub times: Vec<Duration>,
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub level: Level,
    /// The file to change; `None` for the environment.
    pub file: Option<PathBuf>,
    pub location: Option<Location>,
    pub message: String,
    /// What to do about it, which is mostly what the rule says.
    pub fix: String,
    pub repair: Option<Repair>,
}

/// A change to the finding's file that has one sure meaning.
#[derive(Debug, Clone, PartialEq)]
pub enum Repair {
    /// Removes what JSON doesn't allow, and saves as UTF-8 what the client can't read.
    Syntax,
    Edits(Vec<Edit>),
    MakeExecutable,
    UnixLineEnds,
}

impl Report {
    /// Returns the finding's index. The same finding is kept once.
    pub fn add(&mut self, finding: Finding) -> usize {
        let is_same = |old: &Finding| {
            (old.rule, &old.file, &old.location, &old.message)
                == (finding.rule, &finding.file, &finding.location, &finding.message)
        };
        self.findings.iter().position(is_same).unwrap_or_else(|| {
            self.findings.push(finding);
            self.findings.len() - 1
        })
    }

    pub fn add_all(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for finding in findings {
            self.add(finding);
        }
    }

    /// Adds a finding because of which the client doesn't load some hooks. If there are none, it only warns.
    pub fn unload(&mut self, finding: Finding, affected: impl Fn(&Hook) -> bool) {
        let level = if self.hooks.iter().any(&affected) { Level::Error } else { Level::Warning };
        let index = self.add(finding.at_most(level));
        self.hooks.iter_mut().filter(|hook| affected(hook)).for_each(|hook| hook.unloaded_by.push(index));
    }

    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.level == Level::Error)
    }
}

impl Recent {
    /// As in "failed 2 times, last 5 min ago: it exited with 1. Error: no such table".
    pub fn describe_failures(&self) -> Option<String> {
        let (at, error) = self.last_failure.as_ref()?;
        Some(format!("failed {}, last {}: {error}", text::count(self.failures, "time"), text::ago(*at)))
    }

    /// The median time, and the longest.
    pub fn usual_and_longest(&self) -> Option<(Duration, Duration)> {
        let mut times = self.times.clone();
        times.sort();
        Some((*times.get(times.len() / 2)?, *times.last()?))
    }
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::NeverRuns => "never-runs",
            Self::DoesNotBlock => "does-not-block",
            Self::Runs => "runs",
            Self::Blocks => "blocks",
        }
    }
}

impl Hook {
    /// The event's name, or the name as it is written if that resembles no event.
    pub fn event_name(&self) -> &str {
        if self.event == events::UNKNOWN { &self.pointer[1] } else { self.event.name }
    }

    pub fn is_managed(&self) -> bool {
        self.owner == Owner::Managed || matches!(&self.owner, Owner::Plugin(plugin) if plugin.is_forced)
    }

    pub fn is_powershell(&self) -> bool {
        self.text("shell") == Some("powershell") && self.node.get("args").is_none()
    }

    pub fn is_loaded(&self) -> bool {
        self.unloaded_by.is_empty()
    }

    /// The value of one of its keys, if that is a string.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.node.get(key)?.as_str()
    }

    pub fn is_set(&self, flag: &str) -> bool {
        self.node.get(flag).and_then(Node::as_bool) == Some(true)
    }

    pub fn is_ours(&self) -> bool {
        crate::agent::entries::arguments(&self.node).is_some()
    }

    pub fn verdict(&self) -> Verdict {
        if self.is_loaded() && self.stopped_by.is_empty() { self.once_started } else { Verdict::NeverRuns }
    }

    /// The shell line or program of a command hook.
    pub fn command(&self) -> Option<&str> {
        let is_other = self.text("type").is_some_and(hooks_file::is_other_handler_type);
        if is_other { None } else { self.text("command") }
    }

    /// The command, if a POSIX shell reads it.
    pub fn shell_line(&self) -> Option<&str> {
        if self.node.get("args").is_some() || self.is_powershell() { None } else { self.command() }
    }

    /// Whether its command line gives this variable a value.
    pub fn assigns(&self, name: &str) -> bool {
        let line = self.command().unwrap_or_default();
        let is_part_of_a_name = |c: char| c.is_alphanumeric() || "_${".contains(c);
        line.match_indices(&format!("{name}=")).any(|(start, _)| !line[..start].ends_with(is_part_of_a_name))
    }

    /// What it does, of whatever type it is, with secrets masked.
    pub fn describe(&self) -> String {
        mask::text(&self.action())
    }

    /// The same for a user who is asked to run it, so that nothing that runs is hidden.
    pub fn describe_for_approval(&self) -> String {
        mask::for_approval(&self.action())
    }

    /// Its command with any `args`, or its prompt, address or server. Secrets are not masked.
    pub fn action(&self) -> String {
        let action = ["command", "prompt", "url", "server"].iter().find_map(|key| self.text(key));
        let args = hooks_file::exec_args(&self.node).unwrap_or_default();
        let words = action.or(self.node.as_str()).into_iter().chain(args);
        words.collect::<Vec<_>>().join(" ")
    }

    /// Whether the client takes the two for the same hook, and runs only one of them.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        let identity = |hook: &Self| {
            ["type", "command", "args", "prompt", "url", "if"]
                .map(|key| hook.node.get(key).map(Node::to_value))
        };
        let is_same_file = self.owner == other.owner && self.location.file == other.location.file;
        self.event_name() == other.event_name()
            && (self.matcher == other.matcher || self.event.matches == Matches::Nothing)
            && identity(self) == identity(other)
            && (is_same_file || (is_settings(&self.owner) && is_settings(&other.owner)))
    }

    /// Its file and line, as a person would write them.
    pub fn place(&self, env: &Env) -> String {
        format!("{}:{}", env.short(&self.location.file), self.location.line)
    }

    pub fn fault(&self, rule: &'static Rule, message: impl Into<String>) -> Finding {
        Finding::at(rule, self.location.clone(), message)
    }
}

impl Finding {
    pub fn new(rule: &'static Rule, file: Option<&Path>, message: impl Into<String>) -> Self {
        let message = mask::text(&message.into());
        Self {
            rule,
            level: rule.level,
            file: file.map(Path::to_owned),
            location: None,
            message,
            fix: rule.fix.to_owned(),
            repair: None,
        }
    }

    pub fn at(rule: &'static Rule, location: Location, message: impl Into<String>) -> Self {
        let finding = Self::new(rule, Some(&location.file), message);
        Self { location: Some(location), ..finding }
    }

    #[must_use]
    pub fn at_most(self, level: Level) -> Self {
        Self { level: self.level.max(level), ..self }
    }

    #[must_use]
    pub fn repaired_by(self, repair: Option<Repair>) -> Self {
        Self { repair, ..self }
    }
}

/// Whether its file is a settings file, and not part of a plugin or a skill.
pub fn is_settings(owner: &Owner) -> bool {
    matches!(owner, Owner::Scope(_) | Owner::Managed)
}

/// A pointer that goes one key further.
pub fn below(pointer: &[String], key: &str) -> Pointer {
    pointer.iter().cloned().chain([key.to_owned()]).collect()
}
