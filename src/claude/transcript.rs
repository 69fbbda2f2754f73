//! Streams a transcript as entries, in bounded memory.
//!
//! Each line is parsed once into a narrow struct that borrows from it; the bulk of a line (tool output,
//! file content) is skipped without being copied.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::tools::ToolCall;
use crate::json::replace_lone_surrogates;
use crate::model;

/// A longer line is skipped.
const LINE_LIMIT: u64 = 16 << 20;
pub const NOTIFICATION_PREFIX: &str = "<task-notification";
const FEEDBACK_PREFIX: &str = "Stop hook feedback:";
/// How the result of a call begins that the user, a rule or a hook stopped.
const REFUSALS: &[&str] = &["The user doesn't want", "Permission ", "PreToolUse:", "[Request interrupted"];

#[derive(Debug)]
pub enum Entry<'a> {
    /// A message from a person, or the prompt of a scripted run.
    Prompt(String),
    /// The person ran `!command`, which starts a turn without a prompt.
    ShellInput,
    /// A background task or a teammate woke the agent.
    Notification,
    /// A summary took the place of earlier messages.
    Compaction,
    Interrupt,
    ToolResults(Vec<ToolResult<'a>>),
    /// A Stop hook sent the agent back, with this text.
    HookFeedback(String),
    Assistant {
        text: String,
        calls: Vec<ToolCall>,
    },
    /// The Stop hooks ran.
    StopHooks(Vec<HookRun>),
    /// How one Stop hook ended, when it did more than pass in silence.
    HookOutcome {
        command: Option<String>,
        outcome: Outcome,
        millis: Option<u64>,
    },
    /// A `/goal` with this condition is set.
    Goal(String),
    /// Bookkeeping, known or not.
    Other,
    /// Torn, too long, or not a record.
    Unreadable,
}

/// Its text is decoded only when it is asked for.
#[derive(Debug)]
pub struct ToolResult<'a> {
    pub id: &'a str,
    is_error: bool,
    content: Option<&'a RawValue>,
}

impl ToolResult<'_> {
    pub fn outcome(&self) -> model::Outcome {
        if !self.is_error {
            return model::Outcome::Succeeded;
        }
        let text = self.text();
        if REFUSALS.iter().any(|refusal| text.starts_with(refusal)) {
            model::Outcome::Refused
        } else {
            model::Outcome::Failed
        }
    }

    pub fn text(&self) -> String {
        let json = replace_lone_surrogates(self.content.map_or("", RawValue::get));
        text_of(&serde_json::from_str::<Content>(&json).unwrap_or_default().0)
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HookRun {
    pub command: String,
    /// Present for a hook that is a prompt to a model. `command` then holds the same text.
    pub prompt_text: Option<String>,
    /// Absent for a hook that blocked.
    pub duration_ms: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Blocked,
    Failed,
    TimedOut,
}

/// What a line says of its place in the session.
#[derive(Debug, Default)]
pub struct Context<'a> {
    pub uuid: Option<&'a str>,
    pub timestamp: Option<&'a str>,
    pub entrypoint: Option<&'a str>,
    pub cwd: Option<&'a str>,
    /// The line belongs to a subagent.
    pub sidechain: bool,
    /// The line is a prompt that was given in plan mode.
    pub planning: bool,
}

/// Calls `visit` for each line, in order.
pub fn read(input: impl BufRead, mut visit: impl FnMut(Entry, &Context)) -> io::Result<()> {
    read_while(input, |_, entry, context| {
        visit(entry, context);
        true
    })
}

/// The same, as long as `visit` returns true. It also gets the line's offset in the input.
pub fn read_while(
    mut input: impl BufRead,
    mut visit: impl FnMut(u64, Entry, &Context) -> bool,
) -> io::Result<()> {
    let (mut line, mut offset, mut goes_on) = (Vec::new(), 0, true);
    while goes_on {
        line.clear();
        let mut length = input.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut line)? as u64;
        if length == 0 {
            break;
        }
        if length == LINE_LIMIT && line.last() != Some(&b'\n') {
            length += input.skip_until(b'\n')? as u64;
        }
        let mut visit = |entry: Entry, context: &Context| goes_on = visit(offset, entry, context);
        let line = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&line).trim_ascii();
        if !line.is_empty() && !visit_line(line, &mut visit) {
            let text = String::from_utf8_lossy(line);
            if !visit_line(replace_lone_surrogates(&text).as_bytes(), &mut visit) {
                visit(Entry::Unreadable, &Context::default());
            }
        }
        offset += length;
    }
    Ok(())
}

fn visit_line(line: &[u8], visit: &mut impl FnMut(Entry, &Context)) -> bool {
    let Some(mut record) =
        line.starts_with(b"{").then(|| serde_json::from_slice::<Record>(line).ok()).flatten()
    else {
        return false;
    };
    let Record { uuid, timestamp, entrypoint, is_sidechain, .. } = record;
    let planning = record.permission_mode == Some("plan");
    let cwd = std::mem::take(&mut record.cwd);
    let cwd = Some(cwd.as_ref()).filter(|cwd| !cwd.is_empty());
    visit(
        record.entry(),
        &Context { uuid, timestamp, entrypoint, cwd, sidechain: is_sidechain == Some(true), planning },
    );
    true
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

#[derive(Default, Deserialize)]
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
    command: Option<String>,
    duration_ms: Option<u64>,
    timed_out: Option<bool>,
    blocking_error: Option<HookRun>,
    stdout: String,
    condition: String,
}

impl<'a> Record<'a> {
    fn entry(mut self) -> Entry<'a> {
        let message = self.message.take().unwrap_or_default();
        match self.kind {
            "user" => self.user_entry(&message.content.0),
            "assistant"
                if message.model != Some("<synthetic>") && self.is_api_error_message != Some(true) =>
            {
                assistant_entry(&message.content.0)
            }
            "system" if self.subtype == Some("stop_hook_summary") => {
                Entry::StopHooks(self.hook_infos.unwrap_or_default())
            }
            "attachment" => {
                self.attachment.and_then(|raw| attachment_entry(raw.get())).unwrap_or(Entry::Other)
            }
            _ => Entry::Other,
        }
    }

    fn user_entry(&self, blocks: &[Block<'a>]) -> Entry<'a> {
        let text =
            blocks.iter().find(|block| block.kind == "text").map_or("", |block| block.text.trim_start());
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
        let origin = self.origin.as_ref().and_then(|origin| origin.kind).unwrap_or("human");
        let result = |it: &Block<'a>| ToolResult {
            id: it.id,
            is_error: it.is_error == Some(true),
            content: it.content,
        };
        let results: Vec<_> = blocks.iter().filter(|block| block.kind == "tool_result").map(result).collect();
        if !results.is_empty() {
            Entry::ToolResults(results)
        } else if let Some(feedback) = text.strip_prefix(FEEDBACK_PREFIX) {
            Entry::HookFeedback(feedback.trim_start().to_owned())
        } else if self.is_compact_summary == Some(true) {
            Entry::Compaction
        } else if self.is_meta == Some(true) {
            Entry::Other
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

fn assistant_entry(blocks: &[Block]) -> Entry<'static> {
    let call = |block: &Block| ToolCall {
        id: block.id.to_owned(),
        name: block.name.to_string(),
        input: block.input.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default(),
    };
    let calls = blocks.iter().filter(|block| block.kind == "tool_use").map(call).collect();
    Entry::Assistant { text: text_of(blocks), calls }
}

fn text_of(blocks: &[Block]) -> String {
    let texts = blocks.iter().filter(|block| block.kind == "text").map(|block| block.text.as_ref());
    texts.collect::<Vec<_>>().join("\n")
}

fn attachment_entry(raw: &str) -> Option<Entry<'static>> {
    // Most attachments are large and are no hook's.
    if !raw.contains("\"hookEvent\"") && !raw.contains("\"goal_status\"") {
        return None;
    }
    let attachment = serde_json::from_str::<Attachment>(raw).ok()?;
    let outcome = match attachment.kind.as_str() {
        "goal_status" => return Some(Entry::Goal(attachment.condition)),
        _ if attachment.hook_event != "Stop" => return None,
        "hook_blocking_error" => Outcome::Blocked,
        "hook_success" if attachment.stdout.contains("\"additionalContext\"") => Outcome::Blocked,
        "hook_non_blocking_error" | "hook_error_during_execution" => Outcome::Failed,
        "hook_cancelled" if attachment.timed_out != Some(false) => Outcome::TimedOut,
        _ => return None,
    };
    let command = attachment.command.or(attachment.blocking_error.map(|error| error.command));
    Some(Entry::HookOutcome { command, outcome, millis: attachment.duration_ms })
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
