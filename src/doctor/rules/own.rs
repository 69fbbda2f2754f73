//! The health of stopguard's own install, in every agent. Other people's hooks in Codex and Copilot CLI are not examined.

use super::own_config;
use crate::agent::{Cause, entries, hooks_file};
use crate::doctor::Setup;
use crate::doctor::report::{Finding, Report};
use crate::guard::audience::DISABLE_VARS;
use crate::guard::state::log::{self, Verdict};
use crate::guard::state::switches::Pause;
use crate::setup::install::{Target, bundle, task_entry};
use crate::setup::transaction;
use crate::support::sys::{env, fs};
use crate::support::text;

rules! {
    ["stopguard's own install"]
    INSTALL_INCOMPLETE "install-incomplete" Error
        "Some of the entries, the launcher or the binary is missing."
        "the guard doesn't run, or can't tell what a turn changed"
        "run `stopguard init`, with the `--agent` and `--scope` of that install";
    INSTALL_WIPED "install-wiped" Error
        "`init` installed the guard in a settings file, but its entries are gone. Tools that switch providers or sync settings often write the whole file anew."
        "no stop is checked by that install"
        "run `stopguard init` to put it back, or `stopguard uninstall` if you meant to remove it";
    INSTALL_STALE "install-stale" Warning
        "An entry, the launcher or the binary's copy is not this version's."
        "sessions may run an older guard"
        "run `stopguard init`, with the `--agent` and `--scope` of that install";
    GUARD_OFF "guard-off" Warning
        "The guard is paused, or STOPGUARD_DISABLE is set."
        "no stop is checked"
        "run `stopguard resume`, or unset the variable";
    LAST_FIRED "last-fired" Note
        "When the guard last ran in this project, and why it last skipped a stop."
        ""
        "";
    AGENT_DROPS_FILE "agent-drops-file" Error
        "The file with the guard's entries is not plain JSON in UTF-8, or has a key or value that Codex or Copilot CLI refuses."
        "the agent runs no hook from it"
        "correct the file";
    AGENT_HOOKS_OFF "agent-hooks-off" Error
        "A setting of Codex or Copilot CLI switches off all hooks, or one of the guard's entries."
        "the agent skips the entry without a word"
        "remove that setting";
    AGENT_AWAITS_CONSENT "agent-awaits-consent" Error
        "Codex or Copilot CLI doesn't trust the folder, or Codex has no approval for an entry as it stands and where it stands."
        "the entry doesn't run, and a scripted run doesn't say so"
        "start the agent here, and answer its questions";
    AGENT_GUARDED "agent-guarded" Note
        "Nothing keeps the guard from firing in Codex or Copilot CLI. Other people's hooks for this agent are not examined."
        ""
        "";
}

pub fn examine(setup: &Setup, report: &mut Report) {
    let has_entries = |target: &Target| {
        hooks_file::read(&target.settings_file()).is_some_and(|root| !entries::ours(&root).is_empty())
    };
    let (targets, others): (Vec<_>, Vec<_>) =
        Target::of_every_agent(setup.env, setup.project).into_iter().partition(has_entries);
    for target in others.iter().filter(|target| target.is_wiped(setup.env)) {
        let message = format!("the guard was installed in {}, but its entries are gone", target.scope_name());
        let (init, agent) = (target.repair_line(setup.env, setup.project), target.agent.key());
        let fix = format!(
            "run `{init}`, or if you meant it, `stopguard uninstall --agent {agent} --scope {}`",
            target.scope
        );
        report.add(Finding { fix, ..Finding::new(INSTALL_WIPED, Some(&target.settings_file()), message) });
    }
    let Some(narrowest) = targets.first() else { return };
    let fixed_by_init = |target: &Target, finding| Finding {
        fix: format!("run `{}`", target.repair_line(setup.env, setup.project)),
        ..finding
    };
    for target in &targets {
        report.add_all(install(setup, target).into_iter().map(|finding| fixed_by_init(target, finding)));
    }
    report.add_all(binary(setup).map(|finding| fixed_by_init(narrowest, finding)));
    report.add_all(own_config::examine(setup, narrowest.scope));
    report.add_all(switched_off(setup));
    report.add(last_fired(setup));
}

fn install(setup: &Setup, target: &Target) -> Vec<Finding> {
    let env = setup.env;
    let file = target.settings_file();
    let Some(root) = hooks_file::read(&file) else { return Vec::new() };
    let ours = entries::ours(&root);
    let (mut missing, mut stale) = (Vec::new(), Vec::new());
    for entry in task_entry::wanted(env, target, false).entries {
        let is_current = |old: &serde_json::Value| {
            bundle::handler(env, target, &entry).is_ok_and(|new| entries::act_alike(old, &new))
        };
        match ours.iter().find(|handler| entry.is_place_of(&root, handler)) {
            // An earlier version had no such entry, and the guard works without it.
            None if entry == entries::BEFORE_CHANGE => stale.push(entry.event.name()),
            None => missing.push(entry.event.name()),
            Some(handler) if !is_current(&handler.node.to_value()) => stale.push(entry.event.name()),
            Some(_) => {}
        }
    }
    let mut findings = Vec::new();
    for (rule, events, what) in
        [(INSTALL_INCOMPLETE, missing, "missing"), (INSTALL_STALE, stale, "not as this version writes them")]
    {
        if !events.is_empty() {
            let message = format!("the guard's entries for {} are {what}", events.join(", "));
            findings.push(Finding::new(rule, Some(&file), message));
        }
    }
    if bundle::runs_launcher(target) {
        let launcher = target.launcher(env);
        let mut add = |rule, message| findings.push(Finding::new(rule, Some(&launcher), message));
        match fs::read(&launcher, fs::MB).ok().flatten() {
            Some(bytes) if bundle::is_current_launcher(target.scope, &bytes) => {}
            Some(_) => add(INSTALL_STALE, "the launcher is not this version's"),
            None => add(INSTALL_INCOMPLETE, "the launcher is missing"),
        }
    }
    findings
}

fn binary(setup: &Setup) -> Option<Finding> {
    let copy = bundle::binary_copy(setup.env);
    let finding = |rule, message| Some(Finding::new(rule, Some(&copy), message));
    match (fs::read(&copy, transaction::BINARY_LIMIT).ok().flatten(), setup.finds("stopguard")) {
        (None, false) => finding(INSTALL_INCOMPLETE, "stopguard is not on PATH, and its copy is missing"),
        (None, true) => finding(INSTALL_STALE, "the binary has no copy for sessions with another PATH"),
        (Some(bytes), _) if bytes == bundle::running_binary().ok()? => None,
        (Some(_), _) => finding(INSTALL_STALE, "the binary's copy differs from this binary"),
    }
}

fn switched_off(setup: &Setup) -> Option<Finding> {
    for name in DISABLE_VARS {
        let (is_set, file) = match setup.setting_var(name) {
            Some((source, value)) => (env::is_truthy(&value), Some(source.file.path.as_path())),
            None => (setup.env.flag(name), None),
        };
        if is_set {
            return Some(Finding::new(GUARD_OFF, file, format!("{name} is set")));
        }
    }
    let pause = Pause::current(setup.env, setup.project)?;
    Some(Finding::new(GUARD_OFF, None, format!("the guard is {}", pause.describe())))
}

fn last_fired(setup: &Setup) -> Finding {
    let decisions = log::read(setup.env, Some(setup.project)).unwrap_or_default();
    let stood_down = match decisions.iter().rfind(|decision| decision.verdict == Verdict::StoodDown) {
        Some(decision) => format!("; it last skipped a stop {}: {}", text::ago(decision.at), decision.why),
        None => String::new(),
    };
    let message = match decisions.last() {
        Some(last) => {
            format!("the guard last fired {} ({}){stood_down}", text::ago(last.at), last.verdict.name())
        }
        None => "the guard has not fired in this project yet".to_owned(),
    };
    Finding::new(LAST_FIRED, None, message)
}

pub fn in_other_agents(setup: &Setup, report: &mut Report) {
    for target in Target::in_other_agents(setup.env, setup.project) {
        let obstacles = target.obstacles(setup.env, setup.project);
        if obstacles.is_empty() {
            let message = format!("nothing keeps the guard's entries in {} from firing", target.scope_name());
            report.add(Finding::new(AGENT_GUARDED, Some(&target.settings_file()), message));
        }
        for obstacle in obstacles {
            let rule = match obstacle.cause {
                Cause::FileDropped => AGENT_DROPS_FILE,
                // That is an incomplete install, which is reported for every agent alike.
                Cause::StopEntryMissing => continue,
                Cause::SwitchedOff => AGENT_HOOKS_OFF,
                Cause::AwaitsConsent => AGENT_AWAITS_CONSENT,
            };
            let message = format!("{}: {}", target.agent, obstacle.message);
            report.add(Finding::new(rule, Some(&obstacle.file), message));
        }
    }
}
