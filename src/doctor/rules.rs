//! Every rule: its stable name, what it means, and the fix. `--explain` and docs/doctor-rules.md print this text.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
    Note,
}

#[derive(Debug, PartialEq)]
pub struct Rule {
    pub name: &'static str,
    /// A finding is milder where the fault stops no hook.
    pub level: Level,
    pub cause: &'static str,
    pub effect: &'static str,
    pub fix: &'static str,
}

/// Defines each rule as a constant, and lists them all under their headings.
macro_rules! rules {
    ($([$heading:literal] $($constant:ident $name:literal $level:ident $cause:literal $effect:literal $fix:literal;)+)+) => {
        $($(pub const $constant: &Rule = &Rule { name: $name, level: Level::$level, cause: $cause, effect: $effect, fix: $fix };)+)+
        pub const ALL: &[(&str, &[&Rule])] = &[$(($heading, &[$($constant),+])),+];
    };
}

rules! {
    ["The whole file is dropped"]
    UNREADABLE_FILE "unreadable-file" Error
        "A settings file is a dangling link, a folder, too large or not readable, or a plugin's manifest names a missing file."
        "the client loads nothing from it, and doesn't say so"
        "restore the file, or point the link at its new place";
    INVALID_JSON "invalid-json" Error
        "A settings file has comments, a trailing comma, smart quotes, no-break spaces or an encoding that the client can't read, or is not an object. For front matter: its `hooks` are not valid YAML."
        "the client drops the whole file"
        "make it plain JSON in UTF-8";
    INVALID_SETTING "invalid-setting" Error
        "A known setting has a wrong type or value. Null counts as wrong."
        "the client drops the whole file, hooks included"
        "correct the value, or remove the key";
    INVALID_OTHER_HOOK "invalid-other-hook" Error
        "A PreToolUse or PermissionRequest hook is malformed or stands outside `hooks`. On 2.1.240 and older, any malformed hook counts."
        "the client drops the whole file"
        "correct that hook";
    INVALID_MANIFEST "invalid-manifest" Error
        "A path under `hooks` in a plugin's manifest doesn't begin with `./`."
        "the client drops the whole plugin"
        "write the path from the plugin's folder, as in \"./hooks/extra.json\"";

    ["The entry is ignored"]
    DUPLICATE_KEY "duplicate-key" Error
        "A key on the way to the hook stands twice in one object."
        "the client reads only the last of the two"
        "merge the two into one";
    HOOKS_NOT_AN_OBJECT "hooks-not-an-object" Error
        "`hooks` is a list or another value, and not an object keyed by event."
        "the client loads no hook from it"
        "write it as {\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"…\"}]}]}}";
    OUTSIDE_HOOKS "hook-outside-hooks" Error
        "The event is not directly under the top-level `hooks` key."
        "the client ignores it without a word"
        "move it into `hooks`";
    UNKNOWN_EVENT "unknown-event" Error
        "The event's name is misspelled, or newer than the client. Letter case counts."
        "the client skips the entry"
        "use the name of an event, such as `PreToolUse`, `PostToolUse`, `SessionStart` or `Stop`";
    WRONG_EVENT "wrong-event" Warning
        "There is no Stop hook, but a script named for Stop, or one that blocks at SubagentStop, runs at another event."
        "the main agent is never held when it stops"
        "register the hook for `Stop` as well";
    INVALID_ENTRY "invalid-hook-entry" Error
        "The entry has no inner `hooks` list or no `type`, or a mistyped `matcher`, `timeout`, `args`, `async` or `shell`."
        "the client skips the entry"
        "write it as {\"hooks\": [{\"type\": \"command\", \"command\": \"…\", \"timeout\": 60}]}";
    TYPE_UNSUPPORTED "type-unsupported" Error
        "The event doesn't run hooks of this `type`, as SessionStart runs no `prompt`, `agent` or `http` hook."
        "the hook never runs"
        "use a `command` hook";
    MATCHES_NOTHING "matcher-matches-nothing" Error
        "No tool or occasion gets past the `matcher` or the `if`. A matcher is names between `|`, or a regular expression, and letter case counts. This is a warning where a part of it works, or stopguard may not know the tool."
        "the hook doesn't run for what was meant"
        "put the tool's name in `matcher`, as in \"Edit|Write\", and one permission rule in `if`, as in \"Bash(git *)\"";
    MATCHER_IGNORED "matcher-ignored" Note
        "The group has a `matcher`, but its event has nothing to match."
        "the hook runs every time"
        "test the condition in the script";
    IF_ON_STOP "if-on-stop" Error
        "The hook has an `if` filter, which only tool events can match."
        "the hook never runs"
        "remove `if`, and test the condition in the script";
    ASYNC_HOOK "async-hook" Error
        "The hook is marked `async`, or an `async` copy of it in a narrower scope replaces it."
        "it runs in the background and can't block"
        "remove `async` if the hook should send the agent back";

    ["The file is not read"]
    WRONG_FILE "wrong-file" Error
        "The hook is in a file such as `.claude/hooks.json`, `~/.claude.json` or `~/.claude/settings.local.json`."
        "the client doesn't look for hooks there"
        "move it to `.claude/settings.json`, `.claude/settings.local.json` or `~/.claude/settings.json`";
    CONFIG_DIR_ELSEWHERE "config-dir-elsewhere" Error
        "The hook is in `~/.claude`, but CLAUDE_CONFIG_DIR names another folder."
        "the client reads that folder instead"
        "move the hook to that folder's settings.json, or unset the variable";
    OTHER_FOLDER "started-in-other-folder" Error
        "The hook is in the project settings of another folder than the session's, such as the repository's top."
        "the client reads `.claude/settings.json` only in the folder that it starts in"
        "start the client there, or use the local or user scope with an absolute path";
    NOT_IN_WORKTREE "settings-not-in-worktree" Error
        "The main checkout has the hook, but this worktree's settings don't."
        "a session in the worktree doesn't load it"
        "commit the settings and bring them into this branch, or use the local scope";

    ["Hooks are switched off"]
    DISABLE_ALL_HOOKS "disable-all-hooks" Error
        "`disableAllHooks` is true in some scope. A project's `false` overrides the user's `true` only on 2.1.240 and older."
        "no hook runs"
        "remove the key, or set it to false in `.claude/settings.local.json`";
    MANAGED_ONLY "managed-hooks-only" Error
        "Managed settings have `allowManagedHooksOnly`, or `strictPluginOnlyCustomization` covers hooks."
        "user, project and local hooks don't run"
        "ask your administrator to allow the hook, or to deploy it";
    BARE_MODE "bare-mode" Error
        "CLAUDE_CODE_SIMPLE or CLAUDE_CODE_SAFE_MODE is set, in the environment or in `env`."
        "the client starts without hooks"
        "unset the variable";
    CLIENT_IGNORES "client-ignores-hook" Error
        "No other rule applies, but in a rehearsal the client doesn't run the hook. The finding names the key without which it does."
        "the hook never runs"
        "correct or remove that key; `claude doctor` may say more";

    ["The command can't start"]
    SCRIPT_MISSING "script-missing" Error
        "The command names a file that doesn't exist."
        "the hook fails, and does none of its work"
        "correct the path, or restore the file";
    PROGRAM_MISSING "program-missing" Error
        "The program, the script's interpreter, or a tool that the script calls is not on PATH."
        "the hook fails, and does none of its work"
        "install it, or give its full path";
    NOT_EXECUTABLE "script-not-executable" Error
        "The script has no execute permission."
        "the hook fails, and does none of its work"
        "run `chmod +x` on it, and commit the mode";
    SCRIPT_CRLF "script-crlf" Error
        "The script has Windows line ends."
        "the carriage return becomes part of the interpreter's name and of each command"
        "convert it to LF, and keep it so with `eol=lf` in .gitattributes";
    NO_SHEBANG "no-shebang" Error
        "A script without a `#!` line is started in exec form, or is not a shell script."
        "the system doesn't know how to run it"
        "begin the script with a line such as `#!/bin/sh`, with no byte order mark before it";
    UNEXPANDED "unexpanded-path" Error
        "The path holds a `~` or a variable that isn't set or isn't expanded there. Exec form expands only `${CLAUDE_PROJECT_DIR}` and a plugin's two folders; quotes keep `~` as it is."
        "the path leads nowhere"
        "use \"$HOME\" or \"$CLAUDE_PROJECT_DIR\" in shell form, and `${CLAUDE_PROJECT_DIR}` in exec form";
    VARIABLE_UNSET "variable-unset" Warning
        "The command reads a variable such as `$CLAUDE_FILE_PATHS` or `$TOOL_INPUT`, which the client doesn't set."
        "the command gets an empty text"
        "read the JSON on stdin, as with `jq -r .tool_input.file_path`";
    UNQUOTED_PATH "unquoted-path" Error
        "A path, or a variable such as `$CLAUDE_PROJECT_DIR`, is not in quotes. This is a warning while the value has no space."
        "the shell splits the path at a space"
        "put it in double quotes";
    PROJECT_DIR_IS_SUBFOLDER "project-dir-is-subfolder" Error
        "Local settings also load in subfolders and worktrees, where `$CLAUDE_PROJECT_DIR` is that folder."
        "the script is looked for in the wrong folder"
        "use an absolute path in local settings";
    ARGS_UNSUPPORTED "args-unsupported" Error
        "The hook uses `args`, which clients before 2.1.139 ignore."
        "the command runs without its arguments"
        "update the client, or write the arguments into `command`";

    ["It runs, but doesn't block"]
    BASHISM "bashism-under-sh" Warning
        "The command uses bash syntax such as `[[`, but hooks run under `/bin/sh`, whatever `shell` says."
        "that part fails where /bin/sh is dash"
        "use POSIX syntax, or move it to a script that begins with `#!/bin/bash`";
    RESULT_SWALLOWED "result-swallowed" Warning
        "The script can block, but the command line hides its result: `|| true`, a pipe, a later command, `&` or a redirection."
        "the client never sees the exit code or the JSON"
        "let the script be the whole command";
    WRONG_EXIT_CODE "wrong-exit-code" Error
        "With `--run`: the hook fails with another exit code than 2."
        "the client shows an error and goes on"
        "mend the error; to block, exit with 2 and the reason on stderr";
    EXIT_2_IGNORED "exit-2-ignored" Error
        "With `--run`: a Stop hook exits with 2, prints nothing on stdout, and its stderr has \"no such file\" or \"can't open\"."
        "the client takes that for a missing script, and lets the stop through"
        "if the message is the reason for a block, print it as {\"decision\": \"block\", \"reason\": \"…\"}";
    OUTPUT_IGNORED "output-ignored" Error
        "With `--run`: the answer is one that this event doesn't act on, such as exit code 2 at SessionStart, or a field stands in the wrong place."
        "the client goes on as if the hook had not answered"
        "use an event that can do this, and put its fields in {\"hookSpecificOutput\": {\"hookEventName\": \"…\", …}}";
    STDOUT_NOT_JSON "stdout-not-json" Error
        "With `--run`: the decision is not valid JSON, or other text stands before or after it."
        "the client takes all of it for plain text"
        "print one JSON object and nothing else, and send progress to stderr";
    JSON_ON_STDERR "json-on-stderr" Error
        "With `--run`: the decision goes to stderr."
        "the client reads decisions from stdout only"
        "print it on stdout";
    INVALID_OUTPUT "invalid-output" Error
        "With `--run`: the JSON has a null, a wrong type, an unknown decision, another event's name, or a field that this client doesn't know."
        "the client rejects the whole answer"
        "print {\"decision\": \"block\", \"reason\": \"…\"}";
    CONTINUE_FALSE "continue-false" Error
        "With `--run`: a Stop hook's answer has `\"continue\": false`."
        "that ends the turn, and wins over a block"
        "remove `continue`";
    NO_BLOCK "no-block-decision" Warning
        "With `--run`: a Stop hook ends well and asks for no block. That is right for one that only notifies, or has nothing to object to now."
        "the stop goes through"
        "to block, print {\"decision\": \"block\", \"reason\": \"…\"} or exit with 2";
    TIMED_OUT "timed-out" Error
        "With `--run`: the hook takes longer than its `timeout`."
        "the client kills it and goes on, without a word"
        "raise `timeout`, which is in seconds";
    OUTPUT_HELD "output-held-open" Error
        "With `--run`: a background process still holds the hook's output after it exits."
        "clients after 2.1.240 discard its JSON"
        "start that process with `>/dev/null 2>&1`";

    ["It works today, and will break"]
    RELATIVE_PATH "relative-path" Warning
        "The script's path is relative."
        "hooks run in the agent's current folder, so it breaks after a `cd`"
        "begin the path with \"$CLAUDE_PROJECT_DIR\"/";
    TIMEOUT_IN_MILLISECONDS "timeout-in-milliseconds" Warning
        "`timeout` looks like milliseconds, but it is in seconds."
        "a hook that hangs holds the session that long"
        "divide it by 1000";
    DUPLICATE_HOOK "duplicate-hook" Warning
        "The same command is registered twice for one event."
        "it runs once today, and twice as soon as one copy is edited"
        "keep one";
    PINNED_PATH "version-pinned-path" Warning
        "The command's path holds a version number or a build folder."
        "it breaks at the next upgrade or clean build"
        "use the program's name, or a path that stays";
    BACKSLASHES "backslash-path" Warning
        "The command has a Windows path with backslashes, outside quotes."
        "Git Bash drops the backslashes"
        "write the path with forward slashes";
    UNTRUSTED_FOLDER "untrusted-folder" Warning
        "The client's trust dialog has not been accepted for this repository. Trust in a parent folder doesn't cover it."
        "an interactive session runs no hook until it is"
        "start `claude` here and accept the dialog";
    BLOCKS_AGAIN "blocks-again" Warning
        "With `--run`: the hook also blocks when `stop_hook_active` is true."
        "the agent can be sent back without end"
        "count the blocks, or exit with 0 when `stop_hook_active` is true";
    REACHES_SCRIPTS "reaches-print-jobs" Note
        "With `--run`: the hook also blocks a `claude -p` job."
        "the job takes longer, and prints its reply to the hook instead of its result"
        "begin the script with `stopguard attended || exit 0`";

    ["The guard in Codex and Copilot CLI"]
    AGENT_DROPS_FILE "agent-drops-file" Error
        "The file with the guard's entries is not plain JSON in UTF-8, or has a key or value that this agent refuses."
        "the agent runs no hook from it"
        "correct the file";
    AGENT_HOOKS_OFF "agent-hooks-off" Error
        "A setting of this agent switches off all hooks, or one of the guard's entries."
        "the agent skips the entry without a word"
        "remove that setting";
    AGENT_AWAITS_CONSENT "agent-awaits-consent" Error
        "The agent doesn't trust the folder, or Codex has no approval for an entry as it stands and where it stands."
        "the entry doesn't run, and a scripted run doesn't say so"
        "start the agent here, and answer its questions";
    AGENT_GUARDED "agent-guarded" Note
        "None of these faults was found. Other people's hooks for this agent are not examined."
        ""
        "";

    ["stopguard's own install"]
    INSTALL_INCOMPLETE "install-incomplete" Error
        "Some of the entries, the launcher or the binary is missing."
        "the guard doesn't run, or can't tell what a turn changed"
        "run `stopguard init`, with the `--agent` and `--scope` of that install";
    INSTALL_STALE "install-stale" Warning
        "An entry, the launcher or the binary's copy is not this version's."
        "sessions may run an older guard"
        "run `stopguard init`, with the `--agent` and `--scope` of that install";
    CONFIG_BROKEN "config-broken" Error
        "A stopguard config can't be read."
        "every stop goes through, with a notice"
        "correct that line";
    COMMAND_CANNOT_START "command-cannot-start" Warning
        "A configured command's program can't be found or run."
        "that command checks nothing"
        "correct it with `stopguard config set command.NAME.run CMD`";
    STALE_EXCEPTION "stale-exception" Warning
        "A command's `paths` except a package or documents in the form that `init` writes, such as `!/web/`, but the command has come to use them. This is a note when the project can't be read."
        "a change there can break the command, and doesn't run it"
        "delete the exception, or if you mean it, write it another way, as in `!web/**`";
    TASK_FILE_UNUSABLE "task-file-unusable" Warning
        "A configured task file is missing, or has no items that can be recognised."
        "it holds the agent to nothing"
        "use checkboxes or a status table, or remove it from `tasks.files`";
    GUARD_OFF "guard-off" Warning
        "The guard is paused, or STOPGUARD_DISABLE is set."
        "no stop is checked"
        "run `stopguard resume`, or unset the variable";
    COMMANDS_UNTRUSTED "commands-untrusted" Warning
        "Under a user-scope install, this repository's config has not been approved as it is now."
        "none of it applies, and its commands are skipped"
        "read it, or `stopguard config show`, and then run `stopguard trust`, which approves it at once";
    LAST_FIRED "last-fired" Note
        "When the guard last ran in this project, and why it last stood down."
        ""
        "";
    NOT_REHEARSED "not-rehearsed" Note
        "There is no client, managed policy is in the way, the rehearsal failed, or it can't provoke a hook's event."
        "the verdicts rest on the rules alone"
        "";
    NOT_EXAMINED "not-examined" Note
        "There is policy from a server, a matcher names an agent or an MCP tool that may not exist, or `--run` can't start a hook."
        "a verdict may be too hopeful"
        "";
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    ALL.iter().flat_map(|(_, rules)| rules.iter().copied())
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

impl Rule {
    /// In Markdown, which also reads well as it is.
    pub fn explain(&self) -> String {
        let labelled =
            [("Effect", self.effect), ("Fix", self.fix)].into_iter().filter(|(_, text)| !text.is_empty());
        let lines: Vec<_> = labelled.map(|(label, text)| format!("- {label}: {text}.")).collect();
        format!("{}\n\n{}", self.cause, lines.join("\n")).trim_end().to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_unique() {
        assert_eq!(
            all().map(|rule| rule.name).collect::<std::collections::BTreeSet<_>>().len(),
            all().count()
        );
    }

    #[test]
    fn the_rules_page_is_fresh() {
        let mut page = vec![
            "# Doctor rules".to_owned(),
            "Generated from the text that `stopguard doctor --explain RULE` prints. The level is the usual one: a fault \
             that stops no hook is reported more mildly."
                .to_owned(),
        ];
        for (heading, rules) in ALL {
            page.push(format!("## {heading}"));
            page.extend(
                rules.iter().map(|it| format!("### `{}` ({})\n\n{}", it.name, it.level.name(), it.explain())),
            );
        }
        crate::assert_fresh("docs/doctor-rules.md", &(page.join("\n\n") + "\n"));
    }
}
