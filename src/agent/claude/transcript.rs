//! Claude Code's transcripts.
//!
//! Each line is parsed once into a narrow struct that borrows from it; the bulk of a line (tool output,
//! file content) is skipped without being copied.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{sessions, tools};
use crate::agent::transcript::{Context, Entry, Format, HookOutcome, HookRun, Outcome, ToolResult};
use crate::model;
use crate::support::json::replace_lone_surrogates;
use crate::support::sys::fs;

pub const NOTIFICATION_PREFIX: &str = "<task-notification";
const FEEDBACK_PREFIX: &str = "Stop hook feedback:";
/// The result starts with this if a shell line ran and failed. Any other error means that it never ran.
const FAILED: &str = "Exit code ";
/// The result starts with this if the client has saved its whole text in a file.
const SAVED: &str = "<persisted-output>";
const SAVED_LIMIT: u64 = 16 * fs::MB;
/// What the result of a shell line says when the line goes on in the background.
const IN_BACKGROUND: [&str; 3] =
    ["running in background with ID", "moved to the background", "backgrounded by user"];

pub struct Lines;

impl Format for Lines {
    fn read_line(&mut self, line: &[u8], visit: &mut dyn FnMut(Entry, &Context)) -> bool {
        if !line.starts_with(b"{") {
            return false;
        }
        let Ok(record) = serde_json::from_slice::<Record>(line) else { return false };
        let context = Context {
            uuid: record.uuid,
            timestamp: record.timestamp,
            is_scripted: record.entrypoint.is_some_and(sessions::is_scripted),
            cwd: Some(&*record.cwd).filter(|cwd| !cwd.is_empty()),
            sidechain: record.is_sidechain == Some(true),
            planning: record.permission_mode == Some("plan"),
        };
        visit(record.entry(&context), &context);
        true
    }
}

/// Reads only the records about hooks. That is much faster, and decodes no message.
pub struct HookLines;

impl Format for HookLines {
    fn read_line(&mut self, line: &[u8], visit: &mut dyn FnMut(Entry, &Context)) -> bool {
        let has = |mark: &str| memchr::memmem::find(line, mark.as_bytes()).is_some();
        let is_about_hooks = has("\"hookEvent\"") || has("\"hookInfos\"");
        !is_about_hooks || Lines.read_line(line, visit)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    subtype: Option<&'a str>,
    uuid: Option<&'a str>,
    timestamp: Option<&'a str>,
    entrypoint: Option<&'a str>,
    #[serde(default, borrow)]
    cwd: Cow<'a, str>,
    permission_mode: Option<&'a str>,
    is_sidechain: Option<bool>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    is_api_error_message: Option<bool>,
    origin: Option<Origin<'a>>,
    message: Option<Message<'a>>,
    attachment: Option<&'a RawValue>,
    hook_infos: Option<Vec<HookRun>>,
}

#[derive(Deserialize)]
struct Origin<'a> {
    kind: Option<&'a str>,
}

#[derive(Deserialize)]
struct Message<'a> {
    /// `<synthetic>` for a reply that the client made up.
    model: Option<&'a str>,
    #[serde(default, borrow)]
    content: Content<'a>,
}

/// Message content is a string or a list of blocks.
#[derive(Default)]
struct Content<'a>(Vec<Block<'a>>);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(borrow)]
    text: Cow<'a, str>,
    #[serde(alias = "tool_use_id")]
    id: &'a str,
    /// A model can write any name, escapes included.
    #[serde(borrow)]
    name: Cow<'a, str>,
    input: Option<&'a RawValue>,
    content: Option<&'a RawValue>,
    is_error: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Attachment {
    #[serde(rename = "type")]
    kind: String,
    hook_event: String,
    /// The event, and after a colon what the matcher saw.
    hook_name: String,
    command: Option<String>,
    exit_code: Option<i32>,
    timeout_ms: Option<u64>,
    duration_ms: Option<u64>,
    timed_out: Option<bool>,
    blocking_error: Option<HookRun>,
    stdout: String,
    stderr: String,
    content: serde_json::Value,
    condition: String,
}

impl<'a> Record<'a> {
    fn entry(&self, context: &Context) -> Entry<'a> {
        let (model, blocks) = match &self.message {
            Some(message) => (message.model, message.content.0.as_slice()),
            None => (None, [].as_slice()),
        };
        let is_made_up = model == Some("<synthetic>") || self.is_api_error_message == Some(true);
        match self.kind {
            "user" => self.user_entry(blocks),
            "assistant" if !is_made_up => assistant_entry(blocks, context),
            "system" if self.subtype == Some("stop_hook_summary") => {
                Entry::StopHooks(self.hook_infos.clone().unwrap_or_default())
            }
            "attachment" => self.attachment.and_then(attachment_entry).unwrap_or(Entry::Other),
            _ => Entry::Other,
        }
    }

    fn user_entry(&self, blocks: &[Block<'a>]) -> Entry<'a> {
        let text =
            blocks.iter().find(|block| block.kind == "text").map_or("", |block| block.text.trim_start());
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
        let origin = self.origin.as_ref().and_then(|origin| origin.kind).unwrap_or("human");
        let results: Vec<_> =
            blocks.iter().filter(|block| block.kind == "tool_result").map(tool_result).collect();
        if !results.is_empty() {
            Entry::ToolResults(results)
        } else if let Some(feedback) = text.strip_prefix(FEEDBACK_PREFIX) {
            Entry::HookFeedback(feedback.trim_start().to_owned())
        } else if self.is_compact_summary == Some(true) {
            Entry::Compaction
        } else if self.is_meta == Some(true) {
            Entry::Other
        } else if let Some(entry) = ended_job(text) {
            entry
        } else if origin != "human" || starts(&[NOTIFICATION_PREFIX, "<teammate-message"]) {
            Entry::Notification
        } else if starts(&["[Request interrupted"]) {
            Entry::Interrupt
        } else if starts(&["<bash-input"]) {
            Entry::ShellInput
        } else if blocks.is_empty() || starts(&["<command-name", "<local-command", "<bash-"]) {
            Entry::Other
        } else {
            Entry::Prompt(text_of(blocks))
        }
    }
}

fn tool_result<'a>(block: &Block<'a>) -> ToolResult<'a> {
    fn decode(json: &str) -> String {
        let text =
            text_of(&serde_json::from_str::<Content>(&replace_lone_surrogates(json)).unwrap_or_default().0);
        saved_output(&text).unwrap_or(text)
    }
    let encoded = block.content.map_or("", RawValue::get);
    let has_run = |text: String| text.is_empty() || text.starts_with(FAILED);
    let outcome = match block.is_error {
        Some(true) if has_run(decode(encoded)) => model::Outcome::Failed,
        Some(true) => model::Outcome::Refused,
        _ if encoded.len() < 1_000 && IN_BACKGROUND.iter().any(|words| encoded.contains(words)) => {
            model::Outcome::Running
        }
        _ => model::Outcome::Succeeded,
    };
    ToolResult { id: block.id, outcome, encoded, decode }
}

/// Reads a long output from the file that the client saved it in. The result itself lacks the runner's summary.
fn saved_output(result: &str) -> Option<String> {
    let (_, after) = result.strip_prefix(SAVED)?.split_once("saved to: ")?;
    let path = Path::new(after.lines().next()?);
    if !path.parent()?.ends_with("tool-results") {
        return None;
    }
    Some(String::from_utf8_lossy(&fs::read(path, SAVED_LIMIT).ok()??).into_owned())
}

/// The notification of a background command's end names its call and its exit code.
fn ended_job(text: &str) -> Option<Entry<'static>> {
    let notification = text.strip_prefix(NOTIFICATION_PREFIX)?;
    let tag = |name: &str| Some(notification.split_once(&format!("<{name}>"))?.1.split_once("</")?.0);
    let (_, code) = tag("summary")?.strip_prefix("Background command")?.rsplit_once("exit code ")?;
    let outcome = if code.starts_with('0') { model::Outcome::Succeeded } else { model::Outcome::Failed };
    Some(Entry::JobEnded { call: tag("tool-use-id")?.to_owned(), outcome })
}

fn assistant_entry(blocks: &[Block], context: &Context) -> Entry<'static> {
    let call = |block: &Block| {
        let input = block.input.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default();
        let (cwd, started) = (context.cwd.map(Into::into), context.time());
        (block.id.to_owned(), model::Call { cwd, started, ..tools::call(&block.name, input) })
    };
    let calls = blocks.iter().filter(|block| block.kind == "tool_use").map(call).collect();
    Entry::Assistant { text: text_of(blocks), calls }
}

fn text_of(blocks: &[Block]) -> String {
    let texts = blocks.iter().filter(|block| block.kind == "text").map(|block| block.text.as_ref());
    texts.collect::<Vec<_>>().join("\n")
}

fn attachment_entry(raw: &RawValue) -> Option<Entry<'static>> {
    let raw = raw.get();
    // Most attachments are large and have nothing to do with hooks.
    if !raw.contains("\"hookEvent\"") && !raw.contains("\"goal_status\"") {
        return None;
    }
    let attachment = serde_json::from_str::<Attachment>(raw).ok()?;
    let is_async = attachment.kind == "async_hook_response";
    let adds_context_at_stop =
        attachment.hook_event == "Stop" && attachment.stdout.contains("\"additionalContext\"");
    let outcome = match attachment.kind.as_str() {
        "goal_status" => return Some(Entry::Goal(attachment.condition)),
        "hook_blocking_error" => Some(Outcome::Blocked),
        "hook_success" if adds_context_at_stop => Some(Outcome::Blocked),
        "hook_success" => None,
        "hook_non_blocking_error" | "hook_error_during_execution" => Some(Outcome::Failed),
        "hook_cancelled" if attachment.timed_out != Some(false) => Some(Outcome::TimedOut),
        _ if is_async && !matches!(attachment.exit_code, None | Some(0 | 2)) => Some(Outcome::Failed),
        _ => return None,
    };
    let stderr = attachment.stderr.trim_start_matches("Failed with non-blocking status code: ");
    // The client's own complaint is one line. The hook's output and the expected schema follow it.
    let error = match attachment.content.as_str() {
        _ if attachment.exit_code == Some(0) => stderr.lines().next(),
        Some(complaint) => complaint.lines().next(),
        None => Some(stderr).filter(|stderr| *stderr != "No stderr output"),
    };
    Some(Entry::HookOutcome(HookOutcome {
        subject: attachment.hook_name.split_once(':').map(|(_, subject)| subject.to_owned()),
        error: error.unwrap_or_default().to_owned(),
        event: attachment.hook_event,
        command: attachment.command.or(attachment.blocking_error.map(|error| error.command)),
        is_async,
        outcome,
        exit_code: attachment.exit_code,
        stdout: attachment.stdout,
        millis: attachment.duration_ms,
        limit_millis: attachment.timeout_ms,
    }))
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a string or a list of blocks")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Content(vec![Block { kind: "text", text: text.to_owned().into(), ..Block::default() }]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut blocks: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| blocks.next_element().transpose()).collect::<Result<_, _>>().map(Content)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::Lines;
    use crate::agent::transcript::timeline::{Beginning, read};
    use crate::model::{Action, Outcome, Step};

    fn line(role: &str, content: &Value) -> String {
        format!("{}\n", json!({"type": role, "cwd": "/p", "message": {"content": content}}))
    }

    fn bash(id: &str, command: &str) -> String {
        let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
        line("assistant", &json!([call]))
    }

    fn result(id: &str, content: &Value, is_error: bool) -> String {
        let block =
            json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error});
        line("user", &json!([block]))
    }

    #[test]
    fn a_turn_keeps_its_order_and_each_calls_result() {
        let transcript = [
            bash("0", "rm earlier"),
            line("user", &json!("fix it")),
            bash("1", "make test"),
            bash("2", "ls"),
            bash("3", "rm -r x"),
            bash("4", "pwd"),
            result("0", &json!("of a call before the turn"), false),
            result("2", &json!([{"type": "text", "text": "a"}, {"type": "image"}]), false),
            result("1", &json!("Exit code 2\nred"), true),
            result("3", &json!("The user doesn't want to proceed with this tool use."), true),
            line("assistant", &json!([{"type": "text", "text": "It is red."}])),
        ]
        .concat();
        let timeline = read(&mut Lines, transcript.as_bytes(), Beginning::AtTheLastPrompt).unwrap();
        assert!(timeline.is_whole());
        assert_eq!(timeline.steps[0], Step::Asked("fix it".into()));
        assert_eq!(timeline.said().collect::<Vec<_>>(), ["It is red."]);
        let calls: Vec<_> = timeline.calls().collect();
        assert_eq!(calls[0].action, Action::Shell { line: "make test".into(), background: false });
        let seen: Vec<_> = calls.iter().map(|call| (call.outcome, call.may_write())).collect();
        assert_eq!(
            seen[..3],
            [(Outcome::Failed, true), (Outcome::Succeeded, false), (Outcome::Refused, true)]
        );
        assert_eq!((calls[3].outcome, &calls[3].output), (Outcome::Awaited, &None));
        assert_eq!(
            (calls[0].output.as_deref(), calls[1].output.as_deref()),
            (Some("Exit code 2\nred"), Some("a"))
        );
    }

    #[test]
    fn a_result_is_read_as_the_client_means_it() {
        let folder = tempfile::tempdir().unwrap();
        let saved = folder.path().join("tool-results/a.txt");
        std::fs::create_dir(saved.parent().unwrap()).unwrap();
        std::fs::write(&saved, "1 failed").unwrap();
        let started = result("1", &json!("Command running in background with ID: b"), false);
        let end = |words: &str| {
            let text = format!(
                "<task-notification><tool-use-id>1</tool-use-id><summary>Background command {words}</summary>"
            );
            started.clone() + &line("user", &json!(text))
        };
        let long = format!("<persisted-output>\nFull output saved to: {}\n\nPreview", saved.display());
        for (records, outcome, output) in [
            (result("1", &json!("This command requires approval"), true), Outcome::Refused, None),
            (result("1", &json!(long), false), Outcome::Succeeded, Some("1 failed")),
            (started.clone(), Outcome::Running, None),
            (end("completed (exit code 0)"), Outcome::Succeeded, None),
            (end("failed with exit code 1"), Outcome::Failed, None),
        ] {
            let text = bash("1", "pytest") + &records;
            let timeline = read(&mut Lines, text.as_bytes(), Beginning::AtTheStart).unwrap();
            let [Step::Did(call)] = timeline.steps.as_slice() else { panic!("{timeline:?}") };
            assert_eq!(call.outcome, outcome, "{records}");
            assert!(output.is_none() || call.output.as_deref() == output, "{call:?}");
        }
    }

    #[test]
    fn a_torn_line_or_a_missing_prompt_proves_nothing() {
        let whole = |text: String, beginning| {
            read(&mut Lines, text.as_bytes(), beginning).unwrap().proves_read_only()
        };
        assert!(whole(bash("1", "ls"), Beginning::AtTheStart));
        assert!(!whole(bash("1", "ls"), Beginning::AtTheLastPrompt));
        assert!(!whole(bash("1", "ls") + "{\"type\n", Beginning::AtTheStart));
    }
}
