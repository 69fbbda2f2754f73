//! stopguard's own entries in a settings file: which there are, and how they are told from other hooks.

use std::path::Path;

use serde_json::{Value, json};

use super::claude::protocol::Event;
use crate::agent::hooks_file::{self, Handler};
use crate::model::{AgentId, Scope};
use crate::parse::shell;
use crate::support::json::{JsonFile, Node, SIZE_LIMIT};
use crate::support::sys::fs;

pub const LAUNCHER_NAME: &str = "stopguard.sh";
/// The entry's timeout for the events that judge.
pub const JUDGE_SECONDS: u64 = 900;
/// The entry's timeout for the prompt, which waits for `git status`.
pub const PROMPT_SECONDS: u64 = 10;

/// Stands before the project's launcher, which may have been committed without its executable bit. For a
/// missing file `sh` would exit with 2, which rejects every prompt. The entries of 0.1.0 lack this.
pub const THROUGH_SH: &str = r#"test -f "$CLAUDE_PROJECT_DIR/.claude/hooks/stopguard.sh" && exec sh "#;

const FIND_BINARY: &str = concat!(
    r#"for it in stopguard "${XDG_DATA_HOME:-$HOME/.local/share}/stopguard/bin/stopguard" "#,
    r#""$HOME/Library/Application Support/stopguard/bin/stopguard"; "#,
    r#"do command -v "$it" >/dev/null && exec "$it" hook "#,
);

/// Marks the entries that `stopguard run` gives its client, where others have `--scope`.
pub const RUN_FLAG: &str = "--run";

/// One hook that the guard asks the client to run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Entry {
    pub event: Event,
    /// The tools that it is for.
    pub matcher: Option<&'static str>,
    seconds: u64,
    /// What the client shows while it runs.
    status: &'static str,
}

pub const STOP: Entry = Entry::new(Event::Stop, JUDGE_SECONDS, "stopguard: checking the turn");
/// This entry may wait for the project's commands, before a turn's first change or before a commit.
pub const BEFORE_CHANGE: Entry = Entry {
    matcher: Some("Bash|Edit|MultiEdit|NotebookEdit|Write"),
    ..Entry::new(Event::PreToolUse, JUDGE_SECONDS, "stopguard: seeing what passes before this change")
};

/// The entries of every install.
pub const ALWAYS: [Entry; 6] = [
    STOP,
    Entry::new(Event::SubagentStop, JUDGE_SECONDS, "stopguard: checking the subagent's work"),
    Entry::new(Event::UserPromptSubmit, PROMPT_SECONDS, "stopguard: noting the turn's start"),
    Entry::new(Event::SessionStart, 5, "stopguard: starting"),
    Entry::new(Event::ConfigChange, 5, "stopguard: noting the reload"),
    BEFORE_CHANGE,
];
/// The entries for Codex and Copilot CLI. They must never change, because Codex would drop their approval.
pub const STANDALONE: [Entry; 4] = [ALWAYS[0], ALWAYS[1], ALWAYS[2], ALWAYS[3]];
/// The entry behind `tasks.require`.
pub const NEW_TASKS: Entry = Entry {
    matcher: Some("TaskCreate|TodoWrite"),
    ..Entry::new(Event::PreToolUse, 5, "stopguard: checking the task")
};

/// The entries that a config with this `tasks.require` needs.
pub fn wanted(required_labels: &[String]) -> Vec<Entry> {
    let mut entries = ALWAYS.to_vec();
    if !required_labels.is_empty() {
        entries.push(NEW_TASKS);
    }
    entries
}

impl Entry {
    const fn new(event: Event, seconds: u64, status: &'static str) -> Self {
        Self { event, matcher: None, seconds, status }
    }

    /// The entry's handler. `command` is an object with the `command` and any `args`.
    pub fn handler(&self, command: &Value) -> Value {
        let mut handler = json!({"type": "command"});
        for (key, value) in command.as_object().into_iter().flatten() {
            handler[key] = value.clone();
        }
        handler["timeout"] = self.seconds.into();
        handler["statusMessage"] = self.status.into();
        handler
    }

    /// The element of its event's list that holds the handler.
    pub fn group(&self, handler: &Value) -> Value {
        match self.matcher {
            Some(matcher) => json!({"matcher": matcher, "hooks": [handler]}),
            None => json!({"hooks": [handler]}),
        }
    }

    /// Whether a handler of ours stands where this entry belongs.
    pub fn is_place_of(&self, root: &Node, handler: &Handler) -> bool {
        let matcher = || root.at(&handler.pointer()[..3])?.get("matcher")?.as_str();
        handler.event == self.event.name() && (self.matcher.is_none() || self.matcher == matcher())
    }
}

/// Whether two handlers do the same. What the client shows meanwhile makes no difference.
pub fn act_alike(first: &Value, second: &Value) -> bool {
    let without_status = |handler: &Value| {
        let mut fields = handler.as_object().cloned().unwrap_or_default();
        fields.remove("statusMessage");
        fields
    };
    without_status(first) == without_status(second)
}

/// The arguments that `stopguard hook` gets, if the handler runs it and does nothing else.
pub fn arguments(handler: &Node) -> Option<Vec<String>> {
    let command = handler.get("command")?.as_str().filter(|command| command.contains("stopguard"))?;
    if let Some(args) = standalone_arguments(command) {
        return Some(args);
    }
    let (program, args): (String, Vec<String>) = if let Some(args) = hooks_file::exec_args(handler) {
        (command.rsplit(['/', '\\']).next()?.to_owned(), args.into_iter().map(str::to_owned).collect())
    } else {
        let command = command.strip_prefix(THROUGH_SH).unwrap_or(command);
        let [simple] = <[shell::Simple; 1]>::try_from(shell::split(command)).ok()?;
        let args: Option<_> =
            simple.words.iter().skip(1).map(|word| word.literal().map(str::to_owned)).collect();
        let runs_more = !simple.substitutions.is_empty() || simple.has_unknown_syntax;
        let is_plain = !runs_more && simple.redirects.is_empty() && simple.assignments.is_empty();
        (simple.program().filter(|_| is_plain)?.to_owned(), args?)
    };
    match (program.as_str(), args.as_slice()) {
        // The flag tells ours from a hand-made script of the same name.
        (LAUNCHER_NAME, [flag, _]) if flag == "--scope" => Some(args),
        ("stopguard" | "stopguard.exe", [hook, rest @ ..]) if hook == "hook" => Some(rest.to_vec()),
        _ => None,
    }
}

/// A command that finds the binary by itself, and so is the same on every machine. It runs `otherwise` where
/// there is no binary.
pub fn standalone_command(agent: AgentId, scope: Scope, otherwise: &str) -> String {
    format!("{FIND_BINARY}--agent {} --scope {scope}; done; {otherwise}", agent.key())
}

fn standalone_arguments(command: &str) -> Option<Vec<String>> {
    let (args, _) = command.strip_prefix(FIND_BINARY)?.split_once("; done; ")?;
    Some(args.split(' ').map(str::to_owned).collect())
}

pub fn ours(root: &Node) -> Vec<Handler<'_>> {
    hooks_file::handlers(root).into_iter().filter(|handler| arguments(handler.node).is_some()).collect()
}

/// Whether the settings file holds our Stop entry.
pub fn installed_in(file: &Path) -> bool {
    hooks_file::read(file)
        .is_some_and(|root| ours(&root).iter().any(|handler| handler.event == Event::Stop.name()))
}

/// Whether the file holds any entry of ours, or can't be parsed and names us.
pub fn may_be_in(file: &Path) -> bool {
    let file = JsonFile::decode(&fs::read_or_empty(file, SIZE_LIMIT));
    file.parse().map_or_else(|_| file.text.contains("stopguard"), |root| !ours(&root).is_empty())
}

/// The scope that an entry's arguments name.
pub fn scope_of(args: &[String]) -> Option<Scope> {
    let name = args.iter().skip_while(|arg| *arg != "--scope").nth(1)?;
    Scope::ALL.into_iter().find(|scope| scope.to_string() == *name)
}

/// The agent that an entry's arguments name.
pub fn agent_of(args: &[String]) -> Option<AgentId> {
    AgentId::from_key(args.iter().skip_while(|arg| *arg != "--agent").nth(1)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_ours(handler: &serde_json::Value) -> bool {
        arguments(&crate::support::json::parse(&handler.to_string()).unwrap()).is_some()
    }

    #[test]
    fn only_a_command_that_runs_the_guard_and_nothing_else_is_ours() {
        for command in [
            r#""$CLAUDE_PROJECT_DIR/.claude/hooks/stopguard.sh" --scope project"#,
            "'/home/a b/stopguard.sh' --scope user",
            "stopguard hook",
        ] {
            assert!(is_ours(&json!({"command": command})), "{command}");
        }
        assert!(is_ours(&json!({"command": r"C:\a\stopguard.exe", "args": ["hook", "--scope", "user"]})));
        for command in [
            "./stopguard.sh",
            "my-stopguard.sh --scope user",
            "echo stopguard hook",
            "stopguard attended && ./mine.sh",
            "stopguard hook; notify",
            "$(rm x)/stopguard hook",
        ] {
            assert!(!is_ours(&json!({"command": command})), "{command}");
        }
    }
}
