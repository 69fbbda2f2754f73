//! What a tool call can have done, from its name and input.

use serde::Deserialize;

use super::tasks::Task;
use crate::shell::{self, Part, Simple};

/// Any other tool, an MCP server's included, may write.
const READING_TOOLS: &[&str] = &[
    "AskUserQuestion",
    "BashOutput",
    "EnterPlanMode",
    "ExitPlanMode",
    "Glob",
    "Grep",
    "LS",
    "LSP",
    "ListAgents",
    "ListMcpResourcesTool",
    "NotebookRead",
    "Read",
    "ReadMcpResourceTool",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskUpdate",
    "TodoRead",
    "TodoWrite",
    "ToolSearch",
    "WebFetch",
    "WebSearch",
];
const READING_AGENTS: &[&str] = &["Explore", "Plan"];
const READING_PROGRAMS: &[&str] = &[
    "[", "basename", "cat", "cd", "cmp", "cut", "date", "diff", "dirname", "du", "echo", "false", "file",
    "grep", "head", "jq", "ls", "nl", "printf", "pwd", "realpath", "rg", "sleep", "stat", "tail", "test",
    "tr", "true", "wc", "which",
];
const READING_GIT: &[&str] =
    &["blame", "diff", "grep", "log", "ls-files", "rev-parse", "shortlog", "show", "status"];

#[derive(Debug, Default)]
pub struct ToolCall {
    pub name: String,
    pub input: ToolInput,
}

/// The few fields that matter, of any tool.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ToolInput {
    pub command: Option<String>,
    #[serde(alias = "notebook_path", alias = "relative_path", alias = "path")]
    pub file_path: Option<String>,
    pub subagent_type: Option<String>,
    pub todos: Option<Vec<Task>>,
}

impl ToolCall {
    pub fn can_write(&self) -> bool {
        match self.name.as_str() {
            "Bash" => {
                self.input.command.as_ref().is_none_or(|line| !shell::split(line).iter().all(only_reads))
            }
            "Agent" | "Task" => {
                self.input.subagent_type.as_deref().is_none_or(|it| !READING_AGENTS.contains(&it))
            }
            name => !READING_TOOLS.contains(&name),
        }
    }

    /// The words of the call that may be paths.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let separates = |c: char| c.is_whitespace() || "\"'`;&|<>()=,".contains(c);
        let words = self.input.command.iter().flat_map(move |line| line.split(separates));
        words.filter(|word| !word.is_empty()).chain(self.input.file_path.as_deref())
    }

    pub fn commits(&self) -> bool {
        let line = self.input.command.as_deref().filter(|line| line.contains("commit"));
        line.is_some_and(|line| {
            shell::split(line).iter().any(|simple| git_subcommand(simple) == Some("commit"))
        })
    }
}

fn git_subcommand(simple: &Simple) -> Option<&str> {
    simple.program().filter(|program| *program == "git")?;
    let mut words = simple.words.iter().skip(1).map(|word| word.literal().unwrap_or("-"));
    loop {
        match words.next()? {
            "-C" | "-c" | "--git-dir" | "--work-tree" => drop(words.next()),
            option if option.starts_with('-') => {}
            subcommand => return Some(subcommand),
        }
    }
}

fn only_reads(simple: &Simple) -> bool {
    let substitutes = simple.all_words().any(|word| word.parts.contains(&Part::Opaque { runs: true }));
    let writes = simple.redirects.iter().any(|(operator, target)| {
        operator.contains('>') && !matches!(target.literal(), Some("/dev/null" | "1" | "2"))
    });
    let has =
        |prefixes: &[&str]| simple.literal_args().any(|arg| prefixes.iter().any(|it| arg.starts_with(it)));
    let prints_lines =
        |arg: &str| arg.ends_with('p') && arg.chars().all(|c| c.is_ascii_digit() || ",$p".contains(c));
    let reads = match simple.program() {
        None => simple.words.is_empty(),
        Some("git") => {
            git_subcommand(simple).is_some_and(|it| READING_GIT.contains(&it)) && !has(&["--output"])
        }
        Some("find") => !has(&["-delete", "-exec", "-ok", "-fprint", "-fls"]),
        Some("sort" | "tree") => !has(&["-o", "--output"]),
        Some("sed") => simple.literal_args().any(prints_lines) && !has(&["-i", "-ni", "--in-place"]),
        Some(program) => READING_PROGRAMS.contains(&program),
    };
    reads && !substitutes && !writes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bash(line: &str) -> ToolCall {
        ToolCall {
            name: "Bash".into(),
            input: ToolInput { command: Some(line.into()), ..ToolInput::default() },
        }
    }

    #[test]
    fn only_known_readers_are_taken_to_change_nothing() {
        for line in ["cat a | head -3", "cd x && git -C y log 2>/dev/null", "sed -n '1,9p' a", "ls *.rs 2>&1"]
        {
            assert!(!bash(line).can_write(), "{line}");
        }
        for line in [
            "echo a > b",
            "cat $(make)",
            "git stash",
            "find . -delete",
            "sed -i 1p a",
            "./x",
            "$X",
            "ls; rm a",
        ] {
            assert!(bash(line).can_write(), "{line}");
        }
    }

    #[test]
    fn a_commit_is_a_git_command_and_not_a_mention_of_one() {
        assert!(bash("git add . && git -c a=b -C \"$X\" commit -m \"$(cat <<'E'\nx\nE\n)\"").commits());
        assert!(!bash("echo 'git commit'; git log --grep commit; git commit-tree x").commits());
    }
}
