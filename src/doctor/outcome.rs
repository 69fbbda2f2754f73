//! Reads a hook's exit code and output as the client does.

use serde_json::{Map, Value};

use super::rules::{self, Rule};
use super::schema::LAST_STRICT;
use crate::claude::client::Version;
use crate::sys::process::Output;
use crate::text;

/// `Ok` when the client would send the agent back; otherwise the rule that says why not, with a message.
pub fn read(output: &Output, event: &str, version: Version) -> Result<(), (&'static Rule, String)> {
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| encoding_rs::UTF_8.decode(bytes).0.trim().to_owned());
    if output.status.is_none() {
        return Err((
            rules::TIMED_OUT,
            format!("it was still running after {}", text::duration(output.took)),
        ));
    }
    let object = |text: &str| serde_json::from_str::<Map<String, Value>>(text).ok();
    let answer = object(&stdout).map(|answer| (validate(&answer, version), answer));
    if answer
        .as_ref()
        .is_some_and(|(valid, answer)| valid.is_ok() && answer.get("continue") == Some(&false.into()))
    {
        return Err((rules::CONTINUE_FALSE, "it answers `\"continue\": false`".into()));
    }
    let said = text::one_line(stderr.lines().next_back().unwrap_or_default(), 200);
    // An interpreter exits with 2 when its script is missing, and newer clients know that.
    let lacks_script =
        version > Version::OLDEST_SUPPORTED && stdout.is_empty() && stderr.contains("No such file");
    match (output.code(), answer) {
        (Some(2), _) if lacks_script => Err((rules::SCRIPT_MISSING, said)),
        (Some(2), _) => Ok(()),
        (_, Some((Err(why), _))) => Err((rules::INVALID_OUTPUT, why)),
        (_, Some((_, answer))) if blocks(&answer, event) && output.lingered && version > LAST_STRICT => {
            Err((rules::OUTPUT_HELD, "a process that it started keeps its output open".into()))
        }
        (_, Some((_, answer))) if blocks(&answer, event) => Ok(()),
        (_, None) if stdout.contains("decision") => {
            Err((rules::STDOUT_NOT_JSON, format!("it prints: {}", text::one_line(&stdout, 200))))
        }
        _ if stderr
            .lines()
            .chain([stderr.as_str()])
            .filter_map(object)
            .any(|it| it.contains_key("decision")) =>
        {
            Err((rules::JSON_ON_STDERR, "it prints its decision on stderr".into()))
        }
        _ if let Some(line) = stderr.lines().find(|line| line.ends_with("not found")) => Err((
            if line.contains("[[") { rules::BASHISM } else { rules::PROGRAM_MISSING },
            text::one_line(line, 200),
        )),
        (Some(0), _) if stdout.is_empty() => {
            Err((rules::NO_BLOCK, "it exits with 0 and prints nothing".into()))
        }
        (Some(0), _) => {
            Err((rules::NO_BLOCK, format!("it asks for no block: {}", text::one_line(&stdout, 200))))
        }
        (Some(code), _) => {
            Err((rules::WRONG_EXIT_CODE, format!("it exits with {code}. {said}").trim_end().to_owned()))
        }
        (None, _) => Err((rules::WRONG_EXIT_CODE, "a signal killed it".into())),
    }
}

fn blocks(answer: &Map<String, Value>, event: &str) -> bool {
    let specific = answer.get("hookSpecificOutput").filter(|it| it["hookEventName"] == event);
    let has_context =
        specific.and_then(|it| it["additionalContext"].as_str()).is_some_and(|text| !text.is_empty());
    has_context || answer.get("decision").is_some_and(|decision| decision == "block")
}

fn validate(answer: &Map<String, Value>, version: Version) -> Result<(), String> {
    for (key, value) in answer {
        let wanted = match key.as_str() {
            "continue" | "suppressOutput" if !value.is_boolean() => "true or false",
            "reason" | "stopReason" | "systemMessage" if !value.is_string() => "a string",
            "decision" if value != "block" && value != "approve" => "\"block\"",
            "hookSpecificOutput" if !value["hookEventName"].is_string() => "an object with `hookEventName`",
            "hookSpecificOutput" if version < Version::STOP_CONTEXT => "absent before Claude Code 2.1.163",
            _ => continue,
        };
        return Err(format!("`{key}` is {}, but must be {wanted}", text::one_line(&value.to_string(), 60)));
    }
    Ok(())
}
