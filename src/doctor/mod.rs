//! Explains why a hook, anyone's, doesn't fire or doesn't block.
//!
//! The rules are applied in the order in which the client would meet their faults. Nobody else's hook is run,
//! except by `rules::trial`.

mod code;
mod events;
mod front_matter;
mod history;
mod hook_program;
pub mod inventory;
mod launch;
pub mod payload;
pub mod repair;
mod report;
pub mod rules;
mod sightings;
mod source;
pub mod verify;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

pub use self::report::{Finding, Hook, Recent, Report, Run, Verdict};
use self::report::{Repair, is_settings};
use self::rules::{
    command, contents, crosscheck, extensions, loading, own, own_config, recent, strays, switches, unexamined,
};
use self::source::{Extent, Source};
use crate::agent::claude::client::{Client, Version};
use crate::agent::claude::places::{self, Owner, SettingsFile};
use crate::agent::hooks_file;
use crate::setup::transaction::Change;
use crate::support::git::Project;
use crate::support::json::{JsonFile, Node};
use crate::support::sys::{Env, platform};
use crate::support::{mask, text};

/// The client's own variables, which it also expands in exec form.
const FOLDER_VARS: [&str; 3] = ["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"];

/// What is examined.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Focus {
    Everything,
    /// All hooks, but not stopguard's own install and config.
    Hooks,
    /// Only what bears on the guard.
    Stops,
}

/// The set-up as a session started in the current folder would meet it.
pub struct Setup<'a> {
    env: &'a Env,
    project: &'a Project,
    client: Option<&'a Client>,
    version: Version,
    focus: Focus,
    /// Weakest first.
    pub sources: Vec<Source>,
    /// Repairs that are not written yet. The rules see the files as these would leave them.
    planned: &'a [Change],
}

impl<'a> Setup<'a> {
    /// Applies the rules, which start nothing.
    pub fn examine(
        env: &'a Env,
        project: &'a Project,
        client: Option<&'a Client>,
        focus: Focus,
    ) -> (Self, Report) {
        let (setup, mut report) = Self::examine_hooks(env, project, client, focus, &[]);
        if focus != Focus::Hooks {
            own::examine(&setup, &mut report);
            own::in_other_agents(&setup, &mut report);
        }
        if focus != Focus::Stops {
            contents::examine(&setup, &mut report);
            recent::examine(&setup, &mut report);
        }
        if focus == Focus::Everything {
            unexamined::examine(&setup, &mut report);
            report.findings.extend(own_config::stale_exceptions(&setup));
        }
        (setup, report)
    }

    /// Applies only the rules about files and entries, which are those that have repairs.
    fn examine_hooks(
        env: &'a Env,
        project: &'a Project,
        client: Option<&'a Client>,
        focus: Focus,
        planned: &'a [Change],
    ) -> (Self, Report) {
        let version = Version::of(client);
        let mut setup = Self { env, project, client, version, focus, sources: Vec::new(), planned };
        let mut report = Report::default();
        for file in places::loaded(env, project, version) {
            setup.admit(setup.open(file), &mut report);
        }
        extensions::examine(&mut setup, &mut report);
        switches::examine(&setup, &mut report);
        strays::examine(&setup, &mut report);
        command::examine(&setup, &mut report);
        setup.drop_edits_of_excerpts(&mut report);
        (setup, report)
    }

    /// Checks the report against the client itself.
    pub fn rehearse(&self, report: &mut Report) -> Result<()> {
        crosscheck::examine(self, report)
    }

    /// A JSON file as the planned repairs would leave it.
    fn open(&self, mut file: SettingsFile) -> Source {
        if let Some(change) = self.planned_change(&file.path) {
            file.content = Ok(JsonFile::decode(change.after.as_deref().unwrap_or_default()));
        }
        Source::new(file)
    }

    fn admit(&mut self, source: Source, report: &mut Report) {
        let is_read = loading::examine(self, &source, report);
        self.sources.push(Source { is_read, ..source });
    }

    fn attends_to(&self, hook: &Hook) -> bool {
        self.focus != Focus::Stops || hook.event.is_stop()
    }

    /// An edit's path starts at the top of a JSON file, so it would be wrong for a source that is only a part of one.
    fn drop_edits_of_excerpts(&self, report: &mut Report) {
        for finding in &mut report.findings {
            let is_its_excerpt = |source: &Source| {
                source.extent != Extent::Whole && finding.file.as_ref() == Some(&source.file.path)
            };
            if self.sources.iter().any(is_its_excerpt) && matches!(finding.repair, Some(Repair::Edits(_))) {
                finding.repair = None;
            }
        }
    }

    fn planned_change(&self, path: &Path) -> Option<&Change> {
        self.planned.iter().find(|change| change.path == path)
    }

    /// The settings that take effect, weakest first.
    fn settings(&self) -> impl DoubleEndedIterator<Item = (&Source, &Node)> {
        let read = self.sources.iter().filter(|source| source.is_read && is_settings(&source.file.owner));
        read.filter_map(|source| Some((source, source.root.as_ref()?)))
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

    /// A variable as every hook gets it: from the settings, or else from this process.
    fn hook_var(&self, name: &str) -> Option<String> {
        self.setting_var(name).map(|(_, value)| value).or_else(|| self.env.var(name).map(str::to_owned))
    }

    /// A variable as this hook gets it. `None` also if its command line assigns it.
    fn var_of(&self, hook: &Hook, name: &str) -> Option<String> {
        let folder = match (name, &hook.owner) {
            ("CLAUDE_PROJECT_DIR" | "PWD", _) => &self.env.cwd,
            ("CLAUDE_PLUGIN_ROOT", Owner::Plugin(plugin)) => &plugin.root,
            ("CLAUDE_PLUGIN_ROOT", Owner::FrontMatter(Some(skill))) => skill,
            ("CLAUDE_PLUGIN_DATA", Owner::Plugin(plugin)) => &plugin.data,
            _ if hook.assigns(name) => return None,
            _ => return self.hook_var(name),
        };
        Some(folder.to_string_lossy().into_owned())
    }

    /// `None` for a hook in a file that the client doesn't read from here.
    fn source_of(&self, hook: &Hook) -> Option<&Source> {
        self.sources.get(hook.source?)
    }

    /// The arguments of a hook that this client starts directly, and not through a shell.
    fn exec_args<'h>(&self, hook: &'h Hook) -> Option<Vec<&'h str>> {
        hooks_file::exec_args(&hook.node).filter(|_| self.version >= Version::EXEC_FORM)
    }

    /// How long the client lets a hook run.
    fn time_limit(&self, hook: &Hook) -> Duration {
        let seconds = hook.node.get("timeout").and_then(Node::as_f64);
        let own = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        if hook.event != events::SESSION_END {
            let usual = if hook.is_set("async") { events::USUAL_TIME_LIMIT } else { hook.event.time_limit };
            return own.unwrap_or(usual);
        }
        let millis =
            self.hook_var("CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS").and_then(|millis| millis.parse().ok());
        let usual = millis.map_or(hook.event.time_limit, Duration::from_millis);
        match (own, &hook.owner) {
            // A plugin can't hold up the client's exit.
            (Some(own), Owner::Plugin(_)) => own.min(usual),
            _ => own.unwrap_or(usual),
        }
    }

    /// A hook's output as it may be shown. The hook also had the secrets in the settings' `env`.
    fn mask(&self, output: &str) -> String {
        mask::output_with(
            &text::plain(output),
            self.setting_vars().map(|(_, name, value)| (name.to_owned(), value)),
        )
    }

    fn powershell(&self) -> Option<&'static str> {
        ["pwsh", "powershell"].into_iter().find(|program| self.finds(program))
    }

    /// Whether a hook could start this program, given by name or by path.
    fn finds(&self, program: &str) -> bool {
        platform::shell_finds(program, self.hook_var("PATH").as_deref(), &self.env.cwd)
    }
}
