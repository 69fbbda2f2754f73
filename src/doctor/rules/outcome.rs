//! Reads a hook's exit code and output as the client does.

use serde_json::Value;

use super::answer::{self, Answer};
use super::schema::LAST_STRICT;
use super::{Rule, script, start};
use crate::agent::claude::client::Version;
use crate::doctor::Setup;
use crate::doctor::events::{self, EventSpec, Power};
use crate::doctor::hook_program::HookProgram;
use crate::doctor::report::Hook;
use crate::parse::command::Role;
use crate::support::sys::process::Output;
use crate::support::text;

rules! {
    ["The hook's answer has no effect"]
    WRONG_EXIT_CODE "wrong-exit-code" Error
        "With `--run`: the hook fails with an exit code other than 2."
        "the client shows an error and goes on"
        "fix the error; to block, exit with 2 and the reason on stderr";
    EXIT_2_IGNORED "exit-2-ignored" Error
        "With `--run`: a Stop hook exits with 2, prints nothing on stdout, and its stderr has \"no such file\" or \"can't open\"."
        "the client takes that for a missing script, and lets the stop through"
        "if the message is the reason for a block, print it as {\"decision\": \"block\", \"reason\": \"…\"}";
    STDOUT_NOT_JSON "stdout-not-json" Error
        "With `--run`: the decision is not valid JSON, or other text comes before or after it."
        "the client takes all of it for plain text"
        "print one JSON object and nothing else, and send progress to stderr";
    JSON_ON_STDERR "json-on-stderr" Error
        "With `--run`: the decision goes to stderr."
        "the client reads decisions from stdout only"
        "print it on stdout";
    CONTINUE_FALSE "continue-false" Error
        "With `--run`: a Stop hook's answer has `\"continue\": false`."
        "that ends the turn, and wins over a block"
        "remove `continue`";
    NO_BLOCK "no-block-decision" Warning
        "With `--run`: a Stop hook ends well and asks for no block. That is right if it has nothing to object to now. This is a note for a silent hook with no code that blocks."
        "the stop goes through"
        "to block, print {\"decision\": \"block\", \"reason\": \"…\"} or exit with 2";
    TIMED_OUT "timed-out" Error
        "With `--run`: the hook takes longer than its `timeout`. Without one it has 10 minutes, but only 30 s at UserPromptSubmit, 10 s at MessageDisplay and 1.5 s at SessionEnd."
        "the client kills it and goes on, without a word"
        "set a higher `timeout`, which is in seconds";
    OUTPUT_HELD "output-held-open" Error
        "With `--run`: a background process still holds the hook's output after it exits."
        "clients after 2.1.240 discard its JSON"
        "start that process with `>/dev/null 2>&1`";
    SYNTAX_ERROR "syntax-error" Error
        "With `--run`: the shell can't parse the command or its script, and exits with 2."
        "the hook does none of its work, and at an event that can block, the client takes that exit code for a block every time"
        "correct that line";
    CONTEXT_CUT "context-cut" Warning
        "With `--run`, or in a recent session: the hook gives the model more than 10,000 characters of context."
        "the client saves the text in a file, and the model gets only the first 2 KB and the file's path"
        "print less, or split the text among several hooks";
    OUTPUT_UNSEEN "output-unseen" Note
        "With `--run`: the hook prints plain text at an event that takes none, or JSON with no field that the client knows."
        "the model doesn't see it"
        "if it is meant for the model, print it as `additionalContext` in `hookSpecificOutput`";
}

/// The client counts UTF-16 units.
const CONTEXT_LIMIT: usize = 10_000;

#[derive(Debug, PartialEq)]
pub enum Outcome {
    /// The client refuses the step, or sends the agent back.
    Blocks,
    /// It did its work, and had no objection.
    Passes,
    Fails(&'static Rule, String),
}

/// How one run of a hook ended.
pub struct Ending<'a> {
    setup: &'a Setup<'a>,
    hook: &'a Hook,
    event: &'static EventSpec,
    payload: Value,
    pub output: Output,
    pub stdout: String,
    pub stderr: String,
}

impl<'a> Ending<'a> {
    pub fn new(setup: &'a Setup, hook: &'a Hook, payload: Value, output: Output) -> Self {
        let decode = |bytes| encoding_rs::UTF_8.decode(bytes).0.trim().to_owned();
        // Our own guard always rehearses a Stop.
        let event = if hook.is_ours() { events::STOP } else { hook.event };
        let (stdout, stderr) = (decode(&output.stdout), decode(&output.stderr));
        Self { setup, hook, event, payload, output, stdout, stderr }
    }

    pub fn outcome(&self) -> Outcome {
        if self.output.status.is_none() {
            let limit = text::duration(self.setup.time_limit(self.hook));
            let why = format!("it was still running after {limit}, which is its limit");
            return Outcome::Fails(TIMED_OUT, why);
        }
        let answer = Answer::parse(&self.stdout, self.event);
        let flaw = answer.as_ref().and_then(|answer| answer.flaw(self.setup.version));
        if flaw.is_none() && answer.as_ref().is_some_and(Answer::ends_the_turn) {
            return match self.event.power {
                Power::SendBack => Outcome::Fails(CONTINUE_FALSE, "it answers `\"continue\": false`".into()),
                Power::Observe => Outcome::Passes,
                Power::Block | Power::Permit | Power::Decide => Outcome::Blocks,
            };
        }
        if self.output.code() == Some(2) {
            return self.after_exit_2();
        }
        if let Some(flaw) = flaw {
            return Outcome::Fails(answer::INVALID_OUTPUT, flaw);
        }
        match answer {
            Some(answer) if answer.blocks() && self.output.lingered && self.setup.version > LAST_STRICT => {
                Outcome::Fails(OUTPUT_HELD, "a process that it started keeps its output open".into())
            }
            Some(answer) if answer.blocks() => Outcome::Blocks,
            Some(answer) => match answer.ignored_part(&self.payload) {
                Some(why) => Outcome::Fails(answer::OUTPUT_IGNORED, why),
                None => self.without_an_answer(),
            },
            None if self.means_to_answer(&self.stdout) => {
                Outcome::Fails(STDOUT_NOT_JSON, format!("it prints: {}", self.quote(&self.stdout)))
            }
            None => self.without_an_answer(),
        }
    }

    /// Output that the model gets only in part, or not at all. That doesn't change the hook's verdict.
    pub fn lost_output(&self) -> Option<(&'static Rule, String)> {
        if !self.output.succeeded() || self.stdout.is_empty() {
            return None;
        }
        let event = self.event;
        let wants_json = event.takes_context && !event.takes_plain_context() && !event.is_stop();
        match Answer::parse(&self.stdout, event) {
            Some(answer) if answer.has_only_unknown_fields() => Some((
                OUTPUT_UNSEEN,
                format!("the client doesn't know any of the fields in {}", self.quote(&self.stdout)),
            )),
            None if wants_json && !self.means_to_answer(&self.stdout) => {
                Some((OUTPUT_UNSEEN, format!("at {}, plain text goes only to the log", event.name)))
            }
            _ => Some((CONTEXT_CUT, cut_context(&self.stdout, event)?)),
        }
    }

    fn after_exit_2(&self) -> Outcome {
        if let Some(line) = self.stderr.lines().find(|line| self.is_own_syntax_error(line)) {
            return Outcome::Fails(SYNTAX_ERROR, self.quote(line));
        }
        // An interpreter exits with 2 when its script is missing, and newer clients go by these words.
        let sounds_missing = |line: &&str| {
            ["no such file", "can't open"].iter().any(|words| line.to_lowercase().contains(words))
        };
        if self.event.is_stop()
            && self.setup.version > Version::OLDEST_SUPPORTED
            && self.stdout.is_empty()
            && let Some(line) = self.stderr.lines().find(sounds_missing)
        {
            return Outcome::Fails(EXIT_2_IGNORED, format!("it exits with 2 and says: {}", self.quote(line)));
        }
        if matches!(self.event.power, Power::Observe | Power::Decide) {
            let why = format!("exit code 2 blocks nothing at {}. {}", self.event.name, self.error());
            return Outcome::Fails(answer::OUTPUT_IGNORED, why.trim_end().into());
        }
        Outcome::Blocks
    }

    /// A hook that checks other scripts prints the same words about them, and means its block.
    fn is_own_syntax_error(&self, line: &str) -> bool {
        let Some((speaker, complaint)) = line.split_once(": ") else { return false };
        let (speaker, complaint) = (text::file_name(speaker), complaint.to_lowercase());
        let starts_it = |started: &HookProgram| {
            started.program_and_script().any(|word| word.file_name() == Some(speaker))
        };
        let is_own = Role::of(speaker) == Some(Role::Shell)
            || HookProgram::all(self.setup, self.hook).iter().any(starts_it);
        is_own && (complaint.contains("syntax error") || complaint.contains("unexpected eof"))
    }

    fn without_an_answer(&self) -> Outcome {
        let is_an_answer =
            |text: &str| Answer::parse(text, self.event).is_some() && self.means_to_answer(text);
        if is_an_answer(&self.stderr) || self.stderr.lines().any(is_an_answer) {
            return Outcome::Fails(JSON_ON_STDERR, "it prints its decision on stderr".into());
        }
        let is_the_shells =
            |line: &&str| line.ends_with(": not found") || line.ends_with(": command not found");
        if let Some(line) = self.stderr.lines().find(is_the_shells) {
            let rule = if line.contains("[[") { script::BASHISM } else { start::PROGRAM_MISSING };
            return Outcome::Fails(rule, self.quote(line));
        }
        let (rule, why) = match self.output.code() {
            Some(0) if !self.event.is_stop() => return Outcome::Passes,
            Some(0) if self.stdout.is_empty() => (NO_BLOCK, "it exits with 0 and prints nothing".into()),
            Some(0) => (NO_BLOCK, format!("it asks for no block: {}", self.quote(&self.stdout))),
            Some(code) => (WRONG_EXIT_CODE, format!("it exits with {code}. {}", self.error())),
            None => (WRONG_EXIT_CODE, "a signal killed it".into()),
        };
        Outcome::Fails(rule, why.trim_end().into())
    }

    /// Except at a stop, a hook may print prose for the model, so the bare word "decision" doesn't count there.
    fn means_to_answer(&self, text: &str) -> bool {
        let decision = if self.event.is_stop() { "decision" } else { "\"decision\"" };
        text.contains(decision) || text.contains("hookSpecificOutput")
    }

    fn quote(&self, output: &str) -> String {
        text::one_line(&self.setup.mask(output), 200)
    }

    fn error(&self) -> String {
        error_line(&self.setup.mask(&self.stderr))
    }
}

/// Says how long the context in a hook's stdout is, if the client cuts it.
pub fn cut_context(stdout: &str, event: &'static EventSpec) -> Option<String> {
    let length = match Answer::parse(stdout, event) {
        Some(answer) => answer.context()?.encode_utf16().count(),
        None if event.takes_plain_context() => stdout.encode_utf16().count(),
        None => return None,
    };
    (length > CONTEXT_LIMIT).then(|| format!("its context has {length} characters"))
}

/// The line that names the error, where a stack trace or a version follows it; else the last.
pub fn error_line(stderr: &str) -> String {
    let names_an_error = |line: &&str| {
        let label = line.trim_start().split([':', '[']).next().unwrap_or_default().trim_end().to_lowercase();
        let is_label = ["error", "exception", "fatal", "panic"].iter().any(|word| label.ends_with(word));
        (is_label && !label.contains(' ')) || line.trim_end().ends_with("Error)")
    };
    let line = stderr.lines().rfind(names_an_error).or_else(|| stderr.lines().next_back());
    text::one_line(line.unwrap_or_default(), 200)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_that_names_the_error_is_quoted() {
        for (stderr, line) in [
            (
                "a.js:1\nthrow new Error(x)\n^\n\nTypeError: x is 0\n    at a.js:1\n\nNode.js v20.1.0",
                "TypeError: x is 0",
            ),
            ("Error [ERR_MODULE_NOT_FOUND]: no zod\n  code: 'E'\n}", "Error [ERR_MODULE_NOT_FOUND]: no zod"),
            (
                "Traceback:\n  File \"a.py\"\njson.decoder.JSONDecodeError: bad",
                "json.decoder.JSONDecodeError: bad",
            ),
            ("a.rb:1:in 'x': no y (NameError)\n\tfrom a.rb:2", "a.rb:1:in 'x': no y (NameError)"),
            ("checking\n3 files are unformatted", "3 files are unformatted"),
        ] {
            assert_eq!(error_line(stderr), line);
        }
    }
}
