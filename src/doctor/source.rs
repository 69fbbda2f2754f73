//! A file that may hold hooks, with whatever tree can be made of it.

use std::ops::Range;

use super::front_matter;
use super::report::{Finding, Repair};
use super::rules::Rule;
use crate::agent::claude::places::SettingsFile;
use crate::support::diagnostic::Location;
use crate::support::json::{self, Child, Edit, Kind, Node, Pointer, SyntaxError};

#[derive(Debug, Clone)]
pub struct Source {
    pub file: SettingsFile,
    pub text: String,
    /// Its `hooks` member holds the events.
    pub root: Option<Node>,
    /// Why the client can't parse it.
    pub error: Option<SyntaxError>,
    pub extent: Extent,
    /// Whether the client reads it. That is known once the rules about loading have seen it.
    pub is_read: bool,
}

/// How much of the file the root is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    Excerpt,
    FrontMatter,
}

impl Source {
    pub fn new(file: SettingsFile) -> Self {
        let text = file.content.as_ref().map(|content| content.text.clone()).unwrap_or_default();
        let root = file.parse().or_else(|| json::parse_leniently(&text).ok());
        let error = file.content.as_ref().ok().and_then(|content| content.parse().err());
        Self { file, text, root, error, extent: Extent::Whole, is_read: false }
    }

    /// `None` when it declares no hooks.
    pub fn of_front_matter(file: SettingsFile) -> Option<Self> {
        let text = file.content.as_ref().ok()?.text.clone();
        let parsed = front_matter::hooks(&text)?;
        let (root, error) = (parsed.clone().ok(), parsed.err());
        Some(Self { file, text, root, error, extent: Extent::FrontMatter, is_read: false })
    }

    /// For an object of events that stands somewhere in this file.
    pub fn excerpt(&self, events: &Node) -> Self {
        let hooks = Child { key: "hooks".into(), key_span: events.span.clone(), value: events.clone() };
        let root = Node { span: events.span.clone(), kind: Kind::Object(vec![hooks]) };
        Self { root: Some(root), error: None, extent: Extent::Excerpt, ..self.clone() }
    }

    pub fn locate(&self, span: Range<usize>) -> Location {
        let locate = if self.extent == Extent::FrontMatter { Location::in_text } else { Location::in_json };
        locate(&self.file.path, &self.text, span)
    }

    pub fn fault(&self, rule: &'static Rule, span: Range<usize>, message: impl Into<String>) -> Finding {
        Finding::at(rule, self.locate(span), message)
    }

    /// A finding on the member at this path, or at the file's start if that isn't there.
    pub fn fault_at(
        &self,
        rule: &'static Rule,
        path: &[impl AsRef<str>],
        message: impl Into<String>,
    ) -> Finding {
        self.fault(rule, self.span_of(path).unwrap_or(0..0), message)
    }

    /// The member at this path, from its name to its value's end.
    pub fn span_of(&self, path: &[impl AsRef<str>]) -> Option<Range<usize>> {
        let (key, parents) = path.split_last()?;
        let parent = parents.iter().try_fold(self.root.as_ref()?, |node, key| node.get(key.as_ref()))?;
        let child = parent.child(key.as_ref())?;
        Some(child.key_span.start..child.value.span.end)
    }
}

/// A fault in a settings tree, before it is known which rule it falls under.
#[derive(Debug)]
pub struct Flaw {
    pub pointer: Pointer,
    pub message: String,
    pub edit: Option<Edit>,
}

impl Flaw {
    pub fn finding(self, source: &Source, rule: &'static Rule) -> Finding {
        source
            .fault_at(rule, &self.pointer, self.message)
            .repaired_by(self.edit.map(|edit| Repair::Edits(vec![edit])))
    }
}
