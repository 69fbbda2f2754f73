//! The health of stopguard's own install.

use jiff::Timestamp;

use super::Patient;
use super::invocation::Invocation;
use super::report::{Finding, Report};
use super::rules::{self, Level};
use crate::claude::entries;
use crate::claude::settings;
use crate::config::{Layers, trust};
use crate::detect::{self, Stale};
use crate::diagnostic::{Location, SourceError};
use crate::guard::audience::DISABLE_VARS;
use crate::install::task_entry;
use crate::install::{Target, bundle};
use crate::model::Scope;
use crate::state::log::{self, Decision, Verdict};
use crate::state::switches::Pause;
use crate::sys::{env, fs, platform};
use crate::{shell, tasklist, text, transaction};

pub fn examine(patient: &Patient, report: &mut Report) {
    let has_entries = |it: &Target| {
        settings::read(&it.settings_file()).is_some_and(|root| !entries::ours(&root).is_empty())
    };
    let targets: Vec<_> =
        Target::of_every_agent(patient.env, patient.project).into_iter().filter(has_entries).collect();
    let Some(narrowest) = targets.first() else { return };
    let mended_by_init = |target: &Target, finding| Finding {
        fix: format!("run `{}`", target.repair_line(patient.env, patient.project)),
        ..finding
    };
    let mut findings = Vec::new();
    for target in &targets {
        findings.extend(install(patient, target).into_iter().map(|finding| mended_by_init(target, finding)));
    }
    findings.extend(binary(patient).map(|finding| mended_by_init(narrowest, finding)));
    findings.extend(config(patient, narrowest.scope));
    findings.extend(switched_off(patient));
    findings.push(last_fired(patient));
    for finding in findings {
        report.add(finding);
    }
}

fn install(patient: &Patient, target: &Target) -> Vec<Finding> {
    let env = patient.env;
    let file = target.settings_file();
    let Some(root) = settings::read(&file) else { return Vec::new() };
    let ours = entries::ours(&root);
    let (mut missing, mut stale) = (Vec::new(), Vec::new());
    for entry in task_entry::wanted(env, target, false).entries {
        let is_current = |it: &serde_json::Value| {
            bundle::handler(env, target, &entry).is_ok_and(|new| entries::act_alike(it, &new))
        };
        match ours.iter().find(|handler| entry.is_place_of(&root, handler)) {
            None => missing.push(entry.event.name()),
            Some(handler) if !is_current(&handler.node.to_value()) => stale.push(entry.event.name()),
            Some(_) => {}
        }
    }
    let mut findings = Vec::new();
    for (rule, events, what) in [
        (rules::INSTALL_INCOMPLETE, missing, "missing"),
        (rules::INSTALL_STALE, stale, "not as this version writes them"),
    ] {
        let message = format!("the guard's entries for {} are {what}", events.join(", "));
        findings.extend((!events.is_empty()).then(|| Finding::new(rule, Some(&file), message)));
    }
    let launcher = target.launcher(env);
    let is_used =
        ours.iter().any(|handler| handler.command().is_some_and(|it| it.contains(entries::LAUNCHER_NAME)));
    findings.extend(match fs::read(&launcher, fs::MB).ok().flatten() {
        Some(bytes) if bundle::is_current_launcher(&bytes) => None,
        _ if !is_used => None,
        Some(_) => {
            Some(Finding::new(rules::INSTALL_STALE, Some(&launcher), "the launcher is not this version's"))
        }
        None => Some(Finding::new(rules::INSTALL_INCOMPLETE, Some(&launcher), "the launcher is missing")),
    });
    findings
}

fn binary(patient: &Patient) -> Option<Finding> {
    let copy = bundle::binary_copy(patient.env);
    let finding = |rule, message| Some(Finding::new(rule, Some(&copy), message));
    match (fs::read(&copy, transaction::BINARY_LIMIT).ok().flatten(), patient.finds("stopguard")) {
        (None, false) => {
            finding(rules::INSTALL_INCOMPLETE, "stopguard is not on PATH, and its copy is missing")
        }
        (None, true) => {
            finding(rules::INSTALL_STALE, "the binary has no copy for sessions with another PATH")
        }
        (Some(bytes), _) if bytes == bundle::running_binary().ok()? => None,
        (Some(_), _) => finding(rules::INSTALL_STALE, "the binary's copy differs from this binary"),
    }
}

fn config(patient: &Patient, scope: Scope) -> Vec<Finding> {
    let (env, project) = (patient.env, patient.project);
    let (layers, config) =
        match Layers::read(env, project).and_then(|layers| layers.config().map(|config| (layers, config))) {
            Ok(both) => both,
            Err(error) => {
                return vec![match error.downcast::<SourceError>() {
                    Ok(error) => Finding::at(rules::CONFIG_BROKEN, error.location, error.message),
                    Err(error) => Finding::new(rules::CONFIG_BROKEN, None, format!("{error:#}")),
                }];
            }
        };
    let about = |rule, needle: &str, message: String| match layers.locate(needle) {
        Some(location) => Finding::at(rule, location, message),
        None => Finding::new(rule, layers.0.last().map(|layer| layer.path.as_path()), message),
    };
    let mut findings = Vec::new();
    let lookup = |name: &str| env.var(name).map(str::to_owned);
    for command in config.active_commands() {
        let folder = project.root.join(command.cwd.as_deref().unwrap_or_default());
        let Some(invocation) = Invocation::first_of(shell::split(&command.run), &folder, &lookup) else {
            continue;
        };
        let Some(program) = invocation.program.expand(lookup) else { continue };
        let path = if program.contains('/') {
            platform::file_from_shell(&invocation.cwd, &program)
        } else {
            program.clone().into()
        };
        if !patient.finds(&path.to_string_lossy()) {
            findings.push(about(
                rules::COMMAND_CANNOT_START,
                &command.run,
                format!("`{program}` is missing or not executable"),
            ));
        }
    }
    for file in config.tasks.files.iter().filter(|_| config.tasks.mode != crate::config::Mode::Off) {
        findings.extend(
            trust::ensure_task_file_is_readable(env, project, file)
                .and_then(|()| tasklist::read(&project.root, file))
                .err()
                .map(|error| about(rules::TASK_FILE_UNUSABLE, file, format!("{error:#}"))),
        );
    }
    if scope == Scope::User && !trust::is_approved(env, project, &layers) {
        let first = config.active_commands().next().map_or("version", |command| &command.run);
        findings.push(about(
            rules::COMMANDS_UNTRUSTED,
            first,
            "the config is not approved in this repository".into(),
        ));
    }
    findings
}

/// It reads the whole project, so it is no part of [`examine`], which a repair repeats.
pub fn stale_exceptions(patient: &Patient) -> Vec<Finding> {
    // A broken config has its own finding.
    let Ok(layers) = Layers::read(patient.env, patient.project) else { return Vec::new() };
    let Ok(config) = layers.config() else { return Vec::new() };
    let finding = |stale: Stale| match locate_exception(&layers, &stale) {
        Some(location) => Finding::at(rules::STALE_EXCEPTION, location, stale.describe()),
        None => Finding::new(rules::STALE_EXCEPTION, None, stale.describe()),
    };
    match detect::stale_exceptions(patient.project, config.active_commands()) {
        Ok(stale) => stale.into_iter().map(finding).collect(),
        Err(error) => {
            let message = format!("the exceptions in `paths` were not examined: {error:#}");
            vec![Finding::new(rules::STALE_EXCEPTION, None, message).at_most(Level::Note)]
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

fn switched_off(patient: &Patient) -> Option<Finding> {
    let by_variable = DISABLE_VARS.into_iter().find_map(|name| {
        let file = match patient.setting_var(name) {
            Some((source, value)) => env::is_truthy(&value).then_some(Some(source.file.path.as_path()))?,
            None => patient.env.flag(name).then_some(None)?,
        };
        Some(Finding::new(rules::GUARD_OFF, file, format!("{name} is set")))
    });
    by_variable.or_else(|| {
        Some(Finding::new(
            rules::GUARD_OFF,
            None,
            format!("the guard is {}", Pause::current(patient.env, patient.project)?.describe()),
        ))
    })
}

fn last_fired(patient: &Patient) -> Finding {
    let decisions = log::read(patient.env, Some(patient.project)).unwrap_or_default();
    let ago = |it: &Decision| text::duration(Timestamp::now().duration_since(it.at).unsigned_abs());
    let stood_down = decisions.iter().rfind(|it| it.verdict == Verdict::StoodDown);
    let stood_down =
        stood_down.map(|it| format!("; it last stood down {} ago: {}", ago(it), it.why)).unwrap_or_default();
    let message = match decisions.last() {
        Some(last) => format!("the guard last fired {} ago ({}){stood_down}", ago(last), last.verdict.name()),
        None => "the guard has not fired in this project yet".to_owned(),
    };
    Finding::new(rules::LAST_FIRED, None, message)
}
