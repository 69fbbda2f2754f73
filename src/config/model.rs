//! What a config file may say. The doc comments are the descriptions in the JSON Schema.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::files_placeholder::FILES;
use super::globs::Globs;
use crate::parse::command::{self, Purpose};
use crate::support::text;

/// Leaves the guard time to answer before the client's own timeout, which is silent.
pub const MAX_COMMAND_TIMEOUT: u64 = 870;

/// Configuration of stopguard, a Stop hook for Claude Code.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The version of this file's format.
    pub version: FormatVersion,
    /// Blocks in a row without progress before the agent is let go.
    pub max_blocks: NonZeroU32,
    /// Blocks in one turn before the agent is let go.
    pub max_blocks_per_turn: NonZeroU32,
    /// Also guard a top-level `claude -p` or SDK run. A nested one is never guarded.
    pub headless: bool,
    /// Which changes count as the agent's.
    pub since: Since,
    /// How the agent is sent back.
    pub style: Style,
    /// Seconds that commands may run before a turn's first change, to learn what was failing already. 0 turns it off.
    pub baseline_seconds: u64,
    /// Show a line with the results after a stop at which every command passed.
    pub receipt: bool,
    /// Commands that must pass. Files merge them by name.
    #[serde(rename = "command")]
    pub commands: Vec<Command>,
    pub claims: Claims,
    pub tasks: Tasks,
    pub promise: Promise,
    pub summary: Summary,
    pub tampering: Tampering,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            version: FormatVersion(1),
            max_blocks: const { NonZeroU32::new(3).unwrap() },
            max_blocks_per_turn: const { NonZeroU32::new(25).unwrap() },
            headless: false,
            since: Since::Turn,
            style: Style::Block,
            baseline_seconds: 20,
            receipt: true,
            commands: Vec::new(),
            claims: Claims::default(),
            tasks: Tasks::default(),
            promise: Promise::default(),
            summary: Summary::default(),
            tampering: Tampering::default(),
        }
    }
}

impl Config {
    /// Each check that has a table of its own, with its mode.
    pub fn modes(&self) -> [(&'static str, Mode); 5] {
        [
            ("claims", self.claims.mode),
            ("tasks", self.tasks.mode),
            ("promise", self.promise.mode),
            ("summary", self.summary.mode),
            ("tampering", self.tampering.mode),
        ]
    }

    /// The commands that are not switched off.
    pub fn active_commands(&self) -> impl Iterator<Item = &Command> {
        self.commands.iter().filter(|command| command.mode != Mode::Off)
    }
}

/// `block` sends the agent back, `warn` tells you and lets it stop, `off` skips the check.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Block,
    Warn,
    Off,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Block => "block",
            Self::Warn => "warn",
            Self::Off => "off",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Since {
    /// What changed since the last prompt.
    Turn,
    /// Everything uncommitted as well.
    Head,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Style {
    /// A blocking decision, which the client shows as a hook problem.
    Block,
    /// Additional context, on clients that have it.
    Feedback,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum When {
    /// When the turn edited the file, the prompt names it, or the agent promised more.
    #[default]
    Touched,
    /// Also when the turn changed anything at all.
    Changed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Command {
    pub name: String,
    /// A shell line. `{files}` stands for the changed files that `paths` matches, quoted. A file that only
    /// overrides other keys may omit it.
    #[serde(default)]
    pub run: String,
    /// The folder to run it in, from the top of the work tree. By default, the top itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// A `JUnit` XML file that the command writes, from `cwd`. Failures are read from it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<String>,
    #[serde(default)]
    pub timeout: Timeout,
    #[serde(default)]
    pub mode: Mode,
    /// Run only when a changed file matches one of these, from the top of the work tree. Empty means any file.
    #[serde(default)]
    pub paths: Globs,
    /// Also run when a subagent stops. By default, it runs only for a subagent in a worktree of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagents: Option<bool>,
    /// Run it at the same time as the tests. By default, only linters and type checkers do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parallel: Option<bool>,
    /// Exit codes that only warn.
    #[serde(default)]
    pub warn_on: Vec<u8>,
}

impl Command {
    /// What it checks, judged by its line or else its name. Empty for one such as `make check`, which may check anything.
    pub fn purposes(&self) -> Vec<Purpose> {
        let purposes = command::purposes(&self.run);
        if !purposes.is_empty() {
            return purposes;
        }
        Vec::from_iter(Purpose::of_task_name(&self.name).or((self.name == "types").then_some(Purpose::Types)))
    }

    /// Whether its line runs a formatter, or tells a check to fix what it finds.
    pub fn rewrites_files(&self) -> bool {
        command::read(&self.run).iter().any(command::Invocation::rewrites_files)
    }

    /// The key of its stored results. It depends on the line and the folder, so renaming the command keeps them.
    pub fn key(&self) -> String {
        text::digest(format!("{}\0{}", self.run, self.cwd.as_deref().unwrap_or_default()))
    }

    /// Whether it has `{files}`.
    pub fn takes_files(&self) -> bool {
        self.run.contains(FILES)
    }

    /// Where it runs in the work tree at `root`.
    pub fn folder(&self, root: &Path) -> PathBuf {
        root.join(self.cwd.as_deref().unwrap_or_default())
    }
}

/// A last message that says the checks pass, with no passing run behind it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Claims {
    pub mode: Mode,
}

/// Open items in the session's task list and in task files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Tasks {
    pub mode: Mode,
    /// Markdown checklists, status tables, or the task files of ralph, Task Master, beads or BMAD, from the top of the work tree.
    pub files: Vec<String>,
    /// When a file's open items send the agent back.
    pub when: When,
    /// The agent is told to note its progress here and go on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress_file: Option<String>,
    /// The agent is told to write its questions here and go on. An item that it names here is set aside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub questions_file: Option<String>,
    /// Labels that the text of each new task must contain, such as "Who" and "Why".
    pub require: Vec<String>,
}

/// A last message that announces more work.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Promise {
    pub mode: Mode,
    /// More phrases that count as a promise.
    pub phrases: Vec<String>,
}

/// Changed files that the agent never names, and named ones that didn't change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Summary {
    pub mode: Mode,
    /// Files that need no mention.
    pub ignore: Globs,
    /// Which unmentioned files are reported. By default, `all` when `mode` is `block` and otherwise `notable`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unmentioned: Option<Unmentioned>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Unmentioned {
    /// Those that would surprise you: deletions, dependencies, CI, migrations, env files and settings.
    Notable,
    /// Every changed file.
    All,
}

impl Summary {
    /// Its default depends on the mode.
    pub fn unmentioned(&self) -> Unmentioned {
        let default = if self.mode == Mode::Block { Unmentioned::All } else { Unmentioned::Notable };
        self.unmentioned.unwrap_or(default)
    }
}

impl Default for Summary {
    fn default() -> Self {
        Self { mode: Mode::Warn, ignore: Globs::default(), unmentioned: None }
    }
}

/// Deleted or skipped tests, and new suppressions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Tampering {
    pub mode: Mode,
}

impl Default for Tampering {
    fn default() -> Self {
        Self { mode: Mode::Warn }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("const" = 1)))]
#[serde(try_from = "u32")]
pub struct FormatVersion(u32);

impl TryFrom<u32> for FormatVersion {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        if version == 1 {
            return Ok(Self(version));
        }
        Err(format!("this stopguard reads version 1, not {version}; try `stopguard upgrade`"))
    }
}

/// Seconds before the command is killed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("minimum" = 1, "maximum" = MAX_COMMAND_TIMEOUT)))]
#[serde(try_from = "u64")]
pub struct Timeout(u64);

impl Timeout {
    pub fn get(self) -> Duration {
        Duration::from_secs(self.0)
    }
}

impl Default for Timeout {
    fn default() -> Self {
        Self(120)
    }
}

impl TryFrom<u64> for Timeout {
    type Error = String;

    fn try_from(seconds: u64) -> Result<Self, String> {
        if (1..=MAX_COMMAND_TIMEOUT).contains(&seconds) {
            return Ok(Self(seconds));
        }
        Err(format!(
            "a timeout is in seconds, from 1 to {MAX_COMMAND_TIMEOUT}: the client ends the hook soon after"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_schema_is_fresh() {
        let schema = serde_json::to_string_pretty(&schemars::schema_for!(Config)).unwrap();
        crate::assert_fresh("docs/stopguard.schema.json", &format!("{schema}\n"));
    }
}
