//! The JSON that a hook prints: whether the client accepts it, and what it then does.

use serde_json::Value;

use super::schema;
use crate::agent::claude::client::Version;
use crate::doctor::events::{EventSpec, Power};
use crate::support::json::{self, Node};

rules! {
    ["The hook's JSON is rejected or ignored"]
    INVALID_OUTPUT "invalid-output" Error
        "With `--run`: the JSON has a null, a wrong type, an unknown decision, another event's name, or a field that this client doesn't know."
        "the client rejects the whole answer"
        "print {\"decision\": \"block\", \"reason\": \"…\"}";
    OUTPUT_IGNORED "output-ignored" Error
        "With `--run`, or in a recent session: the answer is one that this event doesn't act on, such as exit code 2 at SessionStart, or a field is in the wrong place."
        "the client goes on as if the hook had not answered"
        "use an event that can do this, and put its fields in {\"hookSpecificOutput\": {\"hookEventName\": \"…\", …}}";
}

const SPECIFIC: &str = "hookSpecificOutput";

pub struct Answer {
    root: Node,
    event: &'static EventSpec,
}

impl Answer {
    /// `None` for anything but one JSON object, which the client takes for plain text.
    pub fn parse(stdout: &str, event: &'static EventSpec) -> Option<Self> {
        let root = json::parse(stdout).ok()?;
        stdout.starts_with('{').then_some(Self { root, event })
    }

    /// Why the client rejects all of it.
    pub fn flaw(&self, version: Version) -> Option<String> {
        if let Some(flaw) = schema::answer(&self.root).into_iter().next() {
            return Some(flaw.message);
        }
        self.root.get(SPECIFIC)?;
        let (event, behavior) = (self.event.name, self.behavior());
        if self.event.is_stop() && version < Version::STOP_CONTEXT {
            Some(format!("before Claude Code {}, {event} takes no `{SPECIFIC}`", Version::STOP_CONTEXT))
        } else if self.specific_text("hookEventName") != Some(event) {
            Some(format!("`{SPECIFIC}` must have `\"hookEventName\": \"{event}\"`"))
        } else if self.event.power == Power::Decide && !matches!(behavior, Some("allow" | "deny")) {
            Some("`decision` must be an object whose `behavior` is \"allow\" or \"deny\"".to_owned())
        } else {
            None
        }
    }

    pub fn ends_the_turn(&self) -> bool {
        self.root.get("continue").and_then(Node::as_bool) == Some(false)
    }

    pub fn blocks(&self) -> bool {
        match self.event.power {
            Power::Observe => false,
            Power::Block => self.says_block(),
            Power::Permit => {
                self.says_block() || matches!(self.specific_text("permissionDecision"), Some("deny" | "ask"))
            }
            Power::Decide => self.behavior() == Some("deny"),
            Power::SendBack => self.says_block() || self.context().is_some_and(|context| !context.is_empty()),
        }
    }

    pub fn context(&self) -> Option<&str> {
        self.specific_text("additionalContext")
    }

    pub fn has_only_unknown_fields(&self) -> bool {
        let fields = self.root.children();
        let is_known =
            |name: &str| name == "async" || schema::is_answer_field(name) || schema::is_specific_field(name);
        !fields.is_empty() && !fields.iter().any(|field| is_known(&field.key))
    }

    /// What a valid answer that doesn't block asks for, to no effect.
    pub fn ignored_part(&self, payload: &Value) -> Option<String> {
        let is_misplaced = |name: &&String| schema::is_specific_field(name) && self.specific(name).is_none();
        if let Some(name) = self.root.children().iter().map(|field| &field.key).find(is_misplaced) {
            return Some(format!("`{name}` counts only inside `{SPECIFIC}`"));
        }
        if self.specific_text("decision") == Some("block") && self.event.power != Power::Observe {
            return Some(format!("`decision` counts only outside `{SPECIFIC}`"));
        }
        let ignored = if self.says_block() {
            "decision"
        } else if self.specific("permissionDecision").is_some() && self.event.power != Power::Permit {
            "permissionDecision"
        } else if self.context().is_some() && !self.event.takes_context {
            "additionalContext"
        } else {
            return self.bad_rewrite(payload);
        };
        Some(format!("{} ignores `{ignored}`", self.event.name))
    }

    /// A new input or output replaces all of the tool's own, and must have its shape.
    fn bad_rewrite(&self, payload: &Value) -> Option<String> {
        let tool = payload["tool_name"].as_str().filter(|tool| !tool.starts_with("mcp__"))?;
        if self.specific_text("updatedToolOutput").is_some() {
            return Some(format!(
                "`updatedToolOutput` is a string, but must be an object like the response of {tool}"
            ));
        }
        let input = self.specific("updatedInput")?;
        let is_lost = |name: &&str| payload["tool_input"].get(name).is_some() && input.get(name).is_none();
        let lost = ["command", "file_path", "content", "old_string", "new_string", "pattern"]
            .into_iter()
            .find(is_lost)?;
        Some(format!("`updatedInput` replaces the whole input, and lacks `{lost}`, so the call fails"))
    }

    fn says_block(&self) -> bool {
        self.root.get("decision").and_then(Node::as_str) == Some("block")
    }

    fn behavior(&self) -> Option<&str> {
        self.specific("decision")?.get("behavior")?.as_str()
    }

    fn specific(&self, name: &str) -> Option<&Node> {
        self.root.get(SPECIFIC)?.get(name)
    }

    fn specific_text(&self, name: &str) -> Option<&str> {
        self.specific(name)?.as_str()
    }
}
