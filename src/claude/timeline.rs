//! A transcript's entries as the steps of a turn.

use std::io::{self, BufRead};

use super::transcript::{self, Context, Entry};
use crate::model::{Coverage, Recorder, Step, Timeline};

/// Where the turn begins in the input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Beginning {
    AtTheStart,
    AtTheLastPrompt,
}

pub fn read(input: impl BufRead, beginning: Beginning) -> io::Result<Timeline> {
    let mut recorder = Recorder::default();
    let mut coverage = if beginning == Beginning::AtTheStart { Coverage::Whole } else { Coverage::Partial };
    transcript::read(input, |entry, context| {
        if beginning == Beginning::AtTheLastPrompt && matches!(entry, Entry::Prompt(_) | Entry::ShellInput) {
            (recorder, coverage) = (Recorder::default(), Coverage::Whole);
        }
        record(&mut recorder, entry, context);
    })?;
    Ok(recorder.finish(coverage))
}

pub fn record(recorder: &mut Recorder, entry: Entry, context: &Context) {
    match entry {
        Entry::Prompt(text) => recorder.push(Step::Asked(text)),
        Entry::Assistant { text, calls } => {
            if !text.is_empty() {
                recorder.push(Step::Said(text));
            }
            for call in calls {
                recorder.call(&call.id.clone(), call.into_call(context.cwd));
            }
        }
        Entry::ToolResults(results) => {
            for result in results {
                recorder.result(result.id, result.outcome(), || result.text());
            }
        }
        Entry::HookFeedback(_) => recorder.push(Step::SentBack),
        Entry::ShellInput | Entry::Notification | Entry::Compaction => recorder.push(Step::Told),
        Entry::Interrupt | Entry::StopHooks(_) => recorder.push(Step::Ended),
        // The input may begin in the middle of a line.
        Entry::Unreadable if !recorder.is_empty() => recorder.gap(),
        Entry::Unreadable | Entry::HookOutcome { .. } | Entry::Goal(_) | Entry::Other => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::model::{Action, Outcome};

    fn line(role: &str, content: &Value) -> String {
        format!("{}\n", json!({"type": role, "cwd": "/p", "message": {"content": content}}))
    }

    fn bash(id: &str, command: &str) -> String {
        line(
            "assistant",
            &json!([{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}]),
        )
    }

    fn result(id: &str, content: &Value, is_error: bool) -> String {
        line(
            "user",
            &json!([{"type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error}]),
        )
    }

    #[test]
    fn a_turn_keeps_its_order_and_each_calls_result() {
        let transcript = [
            bash("0", "rm earlier"),
            line("user", &json!("mend it")),
            bash("1", "make test"),
            bash("2", "ls"),
            bash("3", "rm -r x"),
            result("2", &json!([{"type": "text", "text": "a"}, {"type": "image"}]), false),
            result("1", &json!("Exit code 2\nred"), true),
            result("3", &json!("The user doesn't want to proceed with this tool use."), true),
            line("assistant", &json!([{"type": "text", "text": "It is red."}])),
        ]
        .concat();
        let timeline = read(transcript.as_bytes(), Beginning::AtTheLastPrompt).unwrap();
        assert!(timeline.is_whole());
        assert_eq!(timeline.steps[0], Step::Asked("mend it".into()));
        assert_eq!(timeline.said().collect::<Vec<_>>(), ["It is red."]);
        let calls: Vec<_> = timeline.calls().collect();
        assert_eq!(calls[0].action, Action::Shell { line: "make test".into(), background: false });
        let seen: Vec<_> = calls.iter().map(|it| (it.outcome, it.may_write())).collect();
        assert_eq!(seen, [(Outcome::Failed, true), (Outcome::Succeeded, false), (Outcome::Refused, true)]);
        assert_eq!(
            (calls[0].output.as_deref(), calls[1].output.as_deref()),
            (Some("Exit code 2\nred"), Some("a"))
        );
    }

    #[test]
    fn a_torn_line_or_a_missing_prompt_proves_nothing() {
        let whole = |text: String, beginning| read(text.as_bytes(), beginning).unwrap().proves_read_only();
        assert!(whole(bash("1", "ls"), Beginning::AtTheStart));
        assert!(!whole(bash("1", "ls"), Beginning::AtTheLastPrompt));
        assert!(!whole(bash("1", "ls") + "{\"type\n", Beginning::AtTheStart));
    }
}
