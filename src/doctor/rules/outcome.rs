//! Reads a hook's exit code and output as the client does.

use serde_json::{Map, Value};

use super::schema::LAST_STRICT;
use super::{Rule, script, start};
use crate::agent::claude::client::Version;
use crate::doctor::events::{EventSpec, Power};
use crate::support::sys::process::Output;
use crate::support::text;

rules! {
    ["The hook's answer has no effect"]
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
}

type Answer = Map<String, Value>;

/// These count only inside `hookSpecificOutput`.
const SPECIFIC_KEYS: [&str; 3] = ["permissionDecision", "additionalContext", "updatedInput"];

#[derive(Debug, PartialEq)]
pub enum Outcome {
    /// The client refuses the step, or sends the agent back.
    Blocks,
    /// It did its work, and had no objection.
    Passes,
    Fails(&'static Rule, String),
}

pub fn read(output: &Output, event: &EventSpec, version: Version) -> Outcome {
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| encoding_rs::UTF_8.decode(bytes).0.trim().to_owned());
    if output.status.is_none() {
        return Outcome::Fails(
            TIMED_OUT,
            format!("it was still running after {}", text::duration(output.took)),
        );
    }
    let answer = object(&stdout).map(|answer| validate(&answer, event, version).map(|()| answer));
    if let Some(Ok(answer)) = &answer
        && answer.get("continue") == Some(&false.into())
    {
        let wrongly = Outcome::Fails(CONTINUE_FALSE, "it answers `\"continue\": false`".into());
        return match event.power {
            Power::SendBack => wrongly,
            Power::Observe => Outcome::Passes,
            Power::Block | Power::Permit | Power::Decide => Outcome::Blocks,
        };
    }
    if output.code() == Some(2) {
        return exit_2(&stdout, &stderr, event, version);
    }
    match answer {
        Some(Err(why)) => return Outcome::Fails(INVALID_OUTPUT, why),
        Some(Ok(answer)) if blocks(&answer, event) && output.lingered && version > LAST_STRICT => {
            return Outcome::Fails(OUTPUT_HELD, "a process that it started keeps its output open".into());
        }
        Some(Ok(answer)) if blocks(&answer, event) => return Outcome::Blocks,
        Some(Ok(answer)) => {
            if let Some(why) = ignored_part(&answer, event) {
                return Outcome::Fails(OUTPUT_IGNORED, why);
            }
        }
        None if means_to_answer(&stdout, event) => {
            return Outcome::Fails(STDOUT_NOT_JSON, format!("it prints: {}", text::one_line(&stdout, 200)));
        }
        None => {}
    }
    without_an_answer(output.code(), &stdout, &stderr, event)
}

fn object(text: &str) -> Option<Answer> {
    serde_json::from_str(text).ok()
}

/// Other events may be given prose, which can have the word "decision".
fn means_to_answer(text: &str, event: &EventSpec) -> bool {
    let decision = if event.is_stop() { "decision" } else { "\"decision\"" };
    text.contains(decision) || text.contains("hookSpecificOutput")
}

fn exit_2(stdout: &str, stderr: &str, event: &EventSpec, version: Version) -> Outcome {
    // An interpreter exits with 2 when its script is missing, and newer clients go by these words.
    let sounds_missing =
        |line: &&str| ["no such file", "can't open"].iter().any(|it| line.to_lowercase().contains(it));
    let is_forgiven = event.is_stop() && version > Version::OLDEST_SUPPORTED && stdout.is_empty();
    match stderr.lines().find(sounds_missing) {
        Some(line) if is_forgiven => {
            Outcome::Fails(EXIT_2_IGNORED, format!("it exits with 2 and says: {}", text::one_line(line, 200)))
        }
        _ if matches!(event.power, Power::Observe | Power::Decide) => {
            let why = format!("exit code 2 blocks nothing at {}. {}", event.name, error_line(stderr));
            Outcome::Fails(OUTPUT_IGNORED, why.trim_end().into())
        }
        _ => Outcome::Blocks,
    }
}

fn without_an_answer(code: Option<i32>, stdout: &str, stderr: &str, event: &EventSpec) -> Outcome {
    if stderr.lines().chain([stderr]).any(|text| object(text).is_some() && means_to_answer(text, event)) {
        return Outcome::Fails(JSON_ON_STDERR, "it prints its decision on stderr".into());
    }
    let is_the_shells = |line: &&str| line.ends_with(": not found") || line.ends_with(": command not found");
    if let Some(line) = stderr.lines().find(is_the_shells) {
        let rule = if line.contains("[[") { script::BASHISM } else { start::PROGRAM_MISSING };
        return Outcome::Fails(rule, text::one_line(line, 200));
    }
    let (rule, why) = match code {
        Some(0) if !event.is_stop() => return Outcome::Passes,
        Some(0) if stdout.is_empty() => (NO_BLOCK, "it exits with 0 and prints nothing".into()),
        Some(0) => (NO_BLOCK, format!("it asks for no block: {}", text::one_line(stdout, 200))),
        Some(code) => (WRONG_EXIT_CODE, format!("it exits with {code}. {}", error_line(stderr))),
        None => (WRONG_EXIT_CODE, "a signal killed it".into()),
    };
    Outcome::Fails(rule, why.trim_end().into())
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

fn specific<'a>(answer: &'a Answer, key: &str) -> Option<&'a Value> {
    answer.get("hookSpecificOutput")?.get(key)
}

fn blocks(answer: &Answer, event: &EventSpec) -> bool {
    let says_block = answer.get("decision").is_some_and(|decision| decision == "block");
    let has = |key, test: fn(&Value) -> bool| specific(answer, key).is_some_and(test);
    match event.power {
        Power::Observe => false,
        Power::Block => says_block,
        Power::Permit => says_block || has("permissionDecision", |it| it == "deny" || it == "ask"),
        Power::Decide => has("decision", |it| it["behavior"] == "deny"),
        Power::SendBack => {
            says_block || has("additionalContext", |it| it.as_str().is_some_and(|it| !it.is_empty()))
        }
    }
}

/// What a valid answer asks for, to no effect.
fn ignored_part(answer: &Answer, event: &EventSpec) -> Option<String> {
    if let Some(key) =
        SPECIFIC_KEYS.iter().find(|key| answer.contains_key(**key) && specific(answer, key).is_none())
    {
        return Some(format!("`{key}` counts only inside `hookSpecificOutput`"));
    }
    let ignored = if answer.get("decision").is_some_and(|decision| decision == "block") {
        "decision"
    } else if specific(answer, "permissionDecision").is_some() && event.power != Power::Permit {
        "permissionDecision"
    } else if specific(answer, "additionalContext").is_some() && !event.takes_context {
        "additionalContext"
    } else {
        return None;
    };
    Some(format!("{} ignores `{ignored}`", event.name))
}

fn validate(answer: &Answer, event: &EventSpec, version: Version) -> Result<(), String> {
    let fault = |key: &str, value: &Value, wanted: &str| {
        Err(format!("`{key}` is {}, but must be {wanted}", text::one_line(&value.to_string(), 60)))
    };
    for (key, value) in answer {
        let wanted = match key.as_str() {
            "continue" | "suppressOutput" if !value.is_boolean() => "true or false",
            "reason" | "stopReason" | "systemMessage" if !value.is_string() => "a string",
            "decision" if value != "block" && value != "approve" => "\"block\"",
            "hookSpecificOutput" if !value["hookEventName"].is_string() => "an object with `hookEventName`",
            "hookSpecificOutput" if event.is_stop() && version < Version::STOP_CONTEXT => {
                "absent before Claude Code 2.1.163"
            }
            _ => continue,
        };
        return fault(key, value, wanted);
    }
    if let Some(name) = specific(answer, "hookEventName").filter(|name| *name != event.name) {
        return fault("hookEventName", name, &format!("\"{}\"", event.name));
    }
    match specific(answer, "permissionDecision") {
        Some(value) if !["allow", "deny", "ask", "defer"].iter().any(|it| value == it) => {
            fault("permissionDecision", value, "\"allow\", \"deny\" or \"ask\"")
        }
        _ => Ok(()),
    }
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
