//! `--run`: runs the hooks that the client would, with a realistic payload and their own timeouts.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::outcome::Outcome;
use super::script::Script;
use super::{Level, Rule, outcome, script, start, switches, unexamined, variables};
use crate::agent::claude::client::Version;
use crate::agent::claude::places::Owner;
use crate::agent::hooks_file;
use crate::doctor::report::{Finding, Hook, Report, Verdict, below};
use crate::doctor::{Setup, payload, verify};
use crate::guard::REHEARSAL_VAR;
use crate::parse::shell::{self, Simple};
use crate::support::json::Node;
use crate::support::sys::process::Job;

rules! {
    ["A Stop hook blocks too often"]
    BLOCKS_AGAIN "blocks-again" Warning
        "With `--run`: the hook also blocks when `stop_hook_active` is true."
        "the agent can be sent back without end"
        "count the blocks, or exit with 0 when `stop_hook_active` is true";
    REACHES_SCRIPTS "reaches-print-jobs" Note
        "With `--run`: the hook also blocks a `claude -p` job."
        "the job takes longer, and prints its reply to the hook instead of its result"
        "begin the script with `stopguard attended || exit 0`";
}

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(10);
/// How long the client waits for a hook's descendants to let go of its output.
const CLIENTS_LINGER: Duration = Duration::from_millis(500);

/// The situation that a hook is tried in.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    First,
    AfterBlock,
    PrintJob,
}

/// The hooks that [`run`] would start.
pub fn candidates(report: &Report) -> impl Iterator<Item = (usize, &Hook)> {
    let is_candidate = |hook: &Hook| {
        // The guard's other entries only keep records, which a made-up session would spoil.
        let is_safe = hook.event.sample.is_some() && (hook.event.is_stop() || !hook.is_ours());
        // The client can't start such a script. A static C library would hand it to `sh` for us, and it would run.
        let lacks_shebang = hook.shell_line().is_none()
            && hook.stopped_by.iter().any(|finding| report.findings[*finding].rule == script::NO_SHEBANG);
        is_safe
            && !lacks_shebang
            && hook.is_loaded()
            && hook.once_started == Verdict::Runs
            && hook.command().is_some()
    };
    report.hooks.iter().enumerate().filter(move |(_, hook)| is_candidate(hook))
}

/// Under `--run`, the verdict `runs` would otherwise say that these were tried.
pub fn note_untried(report: &mut Report) {
    let is_untried = |hook: &&Hook| {
        hook.verdict() == Verdict::Runs && (hook.command().is_none() || hook.event.sample.is_none())
    };
    let events: BTreeSet<_> = report.hooks.iter().filter(is_untried).map(Hook::event_name).collect();
    if !events.is_empty() {
        let events = Vec::from_iter(events).join(", ");
        let message = format!(
            "`--run` left out the hooks that are no command, or whose event it can't make up, at {events}"
        );
        report.add(Finding::new(unexamined::NOT_EXAMINED, None, message));
    }
}

pub fn run(setup: &Setup, report: &mut Report) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    payload::prepare(scratch.path())?;
    let hooks: Vec<_> = candidates(report).map(|(index, hook)| (index, hook.clone())).collect();
    let mut ended = Vec::new();
    for (position, (index, hook)) in hooks.iter().enumerate().rev() {
        // The client runs the last of equal hooks, once.
        if let Some((twin, _)) = hooks[position + 1..].iter().rfind(|(_, other)| other.is_twin_of(hook)) {
            report.hooks[*index].once_started = report.hooks[*twin].once_started;
            continue;
        }
        let attempt = |occasion| try_once(setup, hook, scratch.path(), occasion);
        let outcome = attempt(Occasion::First)?;
        if let Outcome::Fails(rule, message) = outcome {
            if hook.event.can_block() {
                report.hooks[*index].once_started = Verdict::DoesNotBlock;
            }
            ended.extend((rule == outcome::CONTINUE_FALSE).then_some(hook.event));
            let finding = blame(setup, hook, rule, message);
            let is_told = |it: &Finding| {
                let is_same_place =
                    it.location == finding.location || it.location.as_ref() == Some(&hook.location);
                it.rule == rule
                    && (is_same_place
                        || (it.file == finding.file && it.file.as_ref() != Some(&hook.location.file)))
            };
            if hook.stopped_by.is_empty() && !report.findings.iter().any(is_told) {
                report.add(finding);
            }
            continue;
        }
        // Away from a stop, an interpreter without its script blocks, and a pipe may hide a failure.
        if !hook.event.is_stop() {
            report.hooks[*index].once_started =
                if outcome == Outcome::Blocks { Verdict::Blocks } else { Verdict::Runs };
            continue;
        }
        // It works, whatever the rules expected.
        for finding in std::mem::take(&mut report.hooks[*index].stopped_by) {
            report.findings[finding].level = Level::Warning;
        }
        report.hooks[*index].once_started = Verdict::Blocks;
        if hook.is_ours() {
            continue;
        }
        let further = [
            (Occasion::AfterBlock, BLOCKS_AGAIN, "it blocks again right after a block"),
            (Occasion::PrintJob, REACHES_SCRIPTS, "it blocks scripted runs too"),
        ];
        for (occasion, rule, message) in further {
            if attempt(occasion)? == Outcome::Blocks {
                report.add(blame(setup, hook, rule, message.into()));
            }
        }
    }
    // One hook's `"continue": false` wins over every other's block.
    for hook in report.hooks.iter_mut().filter(|hook| ended.contains(&hook.event)) {
        hook.once_started = Verdict::DoesNotBlock;
    }
    Ok(())
}

/// The finding goes to the file that has to change.
fn blame(setup: &Setup, hook: &Hook, rule: &'static Rule, message: String) -> Finding {
    let timeout =
        setup.source_of(hook).and_then(|it| Some(it.locate(it.span_of(&below(&hook.pointer, "timeout"))?)));
    match Script::of(setup, hook) {
        _ if rule == outcome::TIMED_OUT => {
            Finding::at(rule, timeout.unwrap_or_else(|| hook.location.clone()), message)
        }
        _ if rule == switches::ASYNC_HOOK || (rule == outcome::STDOUT_NOT_JSON && adds_output(hook)) => {
            hook.fault(rule, message)
        }
        Some(script) => script::fault(rule, &script.path, message),
        None => hook.fault(rule, message),
    }
}

/// The command line prints something itself, or mixes stderr into stdout.
fn adds_output(hook: &Hook) -> bool {
    let adds = |simple: &Simple| {
        let prints = matches!(simple.program(), Some("echo" | "printf")) && simple.redirects.is_empty();
        prints || simple.redirects.iter().any(|(operator, _)| operator == "2>&")
    };
    shell::split(hook.command().unwrap_or_default()).iter().any(adds)
}

fn try_once(setup: &Setup, hook: &Hook, scratch: &Path, occasion: Occasion) -> Result<Outcome> {
    let mut payload = payload::of(setup, hook, scratch)?;
    if occasion == Occasion::AfterBlock {
        payload["stop_hook_active"] = true.into();
    }
    let mut command = command(setup, hook, occasion);
    command.env("CLAUDE_ENV_FILE", scratch.join("env.sh"));
    // Our own guard blocks only when it finds something, so it is asked to rehearse.
    let mut event = hook.event;
    if hook.is_ours() {
        command.env(REHEARSAL_VAR, payload::SESSION);
        event = crate::doctor::events::STOP;
        payload["hook_event_name"] = event.name.into();
    }
    let timeout =
        hook.node.get("timeout").and_then(Node::as_f64).and_then(|it| Duration::try_from_secs_f64(it).ok());
    let job = Job::new(command, timeout.unwrap_or(DEFAULT_TIMEOUT)).linger(CLIENTS_LINGER);
    match job.input(format!("{payload}\n")).run() {
        Ok(output) if event.is_stop() && hook.is_set("asyncRewake") && output.code() != Some(2) => {
            Ok(Outcome::Fails(
                switches::ASYNC_HOOK,
                "under `asyncRewake` only exit code 2 wakes the agent".into(),
            ))
        }
        Ok(output) => Ok(outcome::read(&output, event, setup.version)),
        Err(error) if error.kind() == ErrorKind::Interrupted => Err(error.into()),
        Err(error) => Ok(Outcome::Fails(start::PROGRAM_MISSING, format!("it can't be started: {error}"))),
    }
}

/// The hook as the client would start it.
fn command(setup: &Setup, hook: &Hook, occasion: Occasion) -> Command {
    if let Owner::Plugin(plugin) = &hook.owner {
        // The client creates it too. If that fails, the hook will say so.
        let _ = fs_err::create_dir_all(&plugin.data);
    }
    let folders: Vec<_> = variables::FOLDERS
        .into_iter()
        .filter_map(|name| Some((name, variables::value(setup, hook, name)?)))
        .collect();
    let line = hook.command().unwrap_or_default();
    let mut command = match setup.powershell() {
        Some(program) if hook.is_powershell() => verify::hook_command(
            program,
            Some(&["-NoProfile", "-NonInteractive", "-Command", line]),
            &folders,
        ),
        _ if setup.version < Version::EXEC_FORM => verify::hook_command(line, None, &folders),
        _ => verify::hook_command(line, hooks_file::exec_args(&hook.node).as_deref(), &folders),
    };
    let (entrypoint, attended) = if occasion == Occasion::PrintJob { ("sdk-cli", "0") } else { ("cli", "1") };
    command.current_dir(&setup.env.cwd).envs(setup.setting_vars().map(|(_, name, value)| (name, value)));
    command.envs([
        ("CLAUDECODE", "1"),
        ("CLAUDE_CODE_ENTRYPOINT", entrypoint),
        ("CLAUDE_CODE_SESSION_ATTENDED", attended),
    ]);
    command
}
