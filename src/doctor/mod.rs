//! Explains why a Stop hook, anyone's, doesn't fire or doesn't block.
//!
//! Each module looks for one family of faults, in the order in which the client would meet them. The
//! text of every rule is in `rules`. Nothing foreign is run, except by `trial`.

mod command;
mod crosscheck;
mod invocation;
mod loading;
mod outcome;
mod own;
pub mod repair;
mod report;
pub mod rules;
mod schema;
mod script;
mod sightings;
mod strays;
mod switches;
pub mod trial;

use std::path::Path;

use anyhow::Result;

use self::report::Source;
pub use self::report::{Finding, Hook, Report, Verdict};
use crate::claude::client::{Client, Version};
use crate::claude::places::{self, Owner};
use crate::git::Project;
use crate::json::{JsonFile, Node};
use crate::sys::Env;

/// The set-up as a session started in the current folder would meet it.
pub struct Patient<'a> {
    env: &'a Env,
    project: &'a Project,
    client: Option<&'a Client>,
    version: Version,
    /// Weakest first.
    sources: Vec<Source>,
    /// For each source, whether the client reads it.
    is_read: Vec<bool>,
}

impl<'a> Patient<'a> {
    /// Applies the rules, which start nothing.
    pub fn examine(env: &'a Env, project: &'a Project, client: Option<&'a Client>) -> (Self, Report) {
        Self::examine_with(env, project, client, |_| None)
    }

    /// `planned` may give another content for a settings file than the one on disk.
    fn examine_with(
        env: &'a Env,
        project: &'a Project,
        client: Option<&'a Client>,
        planned: impl Fn(&Path) -> Option<JsonFile>,
    ) -> (Self, Report) {
        let version = client.map_or(Version::NEWEST_KNOWN, |client| client.version);
        let mut patient = Self { env, project, client, version, sources: Vec::new(), is_read: Vec::new() };
        let mut report = Report::default();
        for mut file in places::loaded(env, project, version) {
            file.content = planned(&file.path).map_or(file.content, Ok);
            patient.admit(Source::new(file), &mut report);
        }
        for file in places::plugin_hooks(env, &patient.settings().map(|(_, root)| root).collect::<Vec<_>>()) {
            patient.admit(Source::new(file), &mut report);
        }
        switches::examine(&patient, &mut report);
        strays::examine(&patient, &mut report);
        if report.hooks.iter().all(|hook| hook.event != "Stop") {
            patient.sources.iter().for_each(|source| loading::wrong_event(source, &mut report));
        }
        command::examine(&patient, &mut report);
        own::examine(&patient, &mut report);
        (patient, report)
    }

    /// Checks the report against the client itself.
    pub fn rehearse(&self, report: &mut Report) -> Result<()> {
        crosscheck::examine(self, report)
    }

    fn admit(&mut self, source: Source, report: &mut Report) {
        self.is_read.push(loading::examine(&source, self.version, report));
        self.sources.push(source);
    }

    /// The settings that take effect, weakest first.
    fn settings(&self) -> impl DoubleEndedIterator<Item = (&Source, &Node)> {
        let read = self
            .sources
            .iter()
            .zip(&self.is_read)
            .filter(|(it, is_read)| **is_read && !matches!(it.file.owner, Owner::Plugin(_)));
        read.filter_map(|(source, _)| Some((source, source.root.as_ref()?)))
    }

    /// The variables that settings give hooks, weakest first.
    fn setting_vars(&self) -> impl DoubleEndedIterator<Item = (&Source, &str, String)> {
        self.settings().flat_map(|(source, root)| {
            let text = |node: &Node| node.as_str().map_or_else(|| node.to_value().to_string(), str::to_owned);
            let vars = root.get("env").map(Node::children).unwrap_or_default();
            vars.iter().map(move |var| (source, var.key.as_str(), text(&var.value)))
        })
    }

    fn setting_var(&self, name: &str) -> Option<(&Source, String)> {
        self.setting_vars().rfind(|(_, other, _)| *other == name).map(|(source, _, value)| (source, value))
    }

    /// `None` for a hook in a file that the client doesn't read from here.
    fn source_of(&self, hook: &Hook) -> Option<&Source> {
        self.sources.iter().find(|source| source.file.path == hook.location.file)
    }

    /// Whether a hook could start this program, given by name or by path.
    fn finds(&self, program: &str) -> bool {
        let paths = [self.setting_var("PATH").map(|(_, path)| path), self.env.var("PATH").map(str::to_owned)];
        which::which_in(program, paths.into_iter().flatten().next(), &self.env.cwd).is_ok()
    }
}
