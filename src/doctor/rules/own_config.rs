//! The health of stopguard's own config.

use anyhow::Result;

use super::Level;
use crate::config::{Config, Layers, Mode, trust};
use crate::doctor::Setup;
use crate::doctor::hook_program::HookProgram;
use crate::doctor::report::Finding;
use crate::model::Scope;
use crate::parse::{shell, tasks};
use crate::setup::detect::{self, Stale};
use crate::support::diagnostic::{Location, SourceError};
use crate::support::sys::platform;

rules! {
    ["stopguard's own config"]
    CONFIG_BROKEN "config-broken" Error
        "A stopguard config can't be read."
        "every stop goes through, with a notice"
        "correct that line";
    COMMAND_CANNOT_START "command-cannot-start" Warning
        "A configured command's program can't be found or run."
        "that command checks nothing"
        "correct it with `stopguard config set command.NAME.run CMD`";
    STALE_EXCEPTION "stale-exception" Warning
        "A command's `paths` except a package or documents in the form that `init` writes, such as `!/web/`, but the command has come to use them. This is a note when the project can't be read."
        "a change there can break the command, and doesn't run it"
        "delete the exception, or if you mean it, write it another way, as in `!web/**`";
    TASK_FILE_UNUSABLE "task-file-unusable" Warning
        "A configured task file is missing, or has no items that can be recognised."
        "no task in it is checked"
        "use checkboxes or a status table, or remove it from `tasks.files`";
    COMMANDS_UNTRUSTED "commands-untrusted" Warning
        "Under a user-scope install, this repository's config has not been approved as it is now."
        "none of it applies, and its commands are skipped"
        "read it, or `stopguard config show`, and then run `stopguard trust`, which approves it at once";
}

/// `scope` is that of the narrowest install.
pub fn examine(setup: &Setup, scope: Scope) -> Vec<Finding> {
    let (env, project) = (setup.env, setup.project);
    let (layers, config) = match read(setup) {
        Ok(both) => both,
        Err(error) => return vec![broken(error)],
    };
    let about = |rule, needle: &str, message: String| match layers.locate(needle) {
        Some(location) => Finding::at(rule, location, message),
        None => Finding::new(rule, layers.0.last().map(|layer| layer.path.as_path()), message),
    };
    let mut findings = Vec::new();
    let lookup = |name: &str| env.var(name).map(str::to_owned);
    for command in config.active_commands() {
        let folder = command.folder(&project.root);
        let programs = HookProgram::in_line(&shell::split(&command.run), &folder, &lookup);
        let Some(invocation) = programs.first() else { continue };
        let Some(program) = invocation.program.expand(lookup) else { continue };
        let path = if program.contains('/') {
            platform::file_from_shell(&invocation.cwd, &program)
        } else {
            program.clone().into()
        };
        if !setup.finds(&path.to_string_lossy()) {
            let message = format!("`{program}` is missing or not executable");
            findings.push(about(COMMAND_CANNOT_START, &command.run, message));
        }
    }
    let task_files = if config.tasks.mode == Mode::Off { &[][..] } else { &config.tasks.files };
    for file in task_files {
        let readable = trust::ensure_task_file_is_readable(env, project, file);
        if let Err(error) = readable.and_then(|()| tasks::read(&project.root, file)) {
            findings.push(about(TASK_FILE_UNUSABLE, file, format!("{error:#}")));
        }
    }
    if scope == Scope::User && !trust::is_approved(env, project, &layers) {
        let first = config.active_commands().next().map_or("version", |command| &command.run);
        let message = "the config is not approved in this repository";
        findings.push(about(COMMANDS_UNTRUSTED, first, message.into()));
    }
    findings
}

fn read(setup: &Setup) -> Result<(Layers, Config)> {
    let layers = Layers::read(setup.env, setup.project)?;
    let config = layers.config()?;
    Ok((layers, config))
}

fn broken(error: anyhow::Error) -> Finding {
    match error.downcast::<SourceError>() {
        Ok(error) => Finding::at(CONFIG_BROKEN, error.location, error.message),
        Err(error) => Finding::new(CONFIG_BROKEN, None, format!("{error:#}")),
    }
}

/// It reads the whole project, so it is not part of [`examine`], which `verify` uses too.
pub fn stale_exceptions(setup: &Setup) -> Vec<Finding> {
    // A broken config has its own finding.
    let Ok((layers, config)) = read(setup) else { return Vec::new() };
    let finding = |stale: Stale| match locate_exception(&layers, &stale) {
        Some(location) => Finding::at(STALE_EXCEPTION, location, stale.describe()),
        None => Finding::new(STALE_EXCEPTION, None, stale.describe()),
    };
    match detect::stale_exceptions(setup.project, config.active_commands()) {
        Ok(stale) => stale.into_iter().map(finding).collect(),
        Err(error) => {
            let message = format!("the exceptions in `paths` were not examined: {error:#}");
            vec![Finding::new(STALE_EXCEPTION, None, message).at_most(Level::Note)]
        }
    }
}

/// Many commands have the same pattern, so it is looked for after the command's name.
fn locate_exception(layers: &Layers, stale: &Stale) -> Option<Location> {
    layers.0.iter().rev().find_map(|layer| {
        let command = layer.text.find(&format!("name = \"{}\"", stale.command.name))?;
        let start = command + layer.text[command..].find(&stale.pattern)?;
        Some(Location::in_text(&layer.path, &layer.text, start..start + stale.pattern.len()))
    })
}
