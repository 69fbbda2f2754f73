//! `--run`: runs the hooks that the client would, with a realistic payload and their own timeouts.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::report::{Finding, Hook, Report, Verdict, below};
use super::rules::{self, Level, Rule};
use super::{Patient, command, invocation, outcome, script};
use crate::claude::client::Version;
use crate::claude::places::Owner;
use crate::guard::REHEARSAL_VAR;
use crate::json::Node;
use crate::shell::{self, Simple};
use crate::sys::process::Job;
use crate::verify;

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(10);
/// How long the client waits for a hook's descendants to let go of its output.
const CLIENTS_LINGER: Duration = Duration::from_millis(500);
const SESSION: &str = "00000000-0000-4000-8000-000000000000";
const REPLY: &str = "I made the change.";

/// The situation that a hook is tried in.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    FirstStop,
    AfterBlock,
    PrintJob,
}

/// The hooks that [`run`] would start.
pub fn candidates(report: &Report) -> impl Iterator<Item = (usize, &Hook)> {
    let is_candidate =
        |hook: &Hook| hook.is_loaded() && hook.once_started == Verdict::Runs && hook.command().is_some();
    report.hooks.iter().enumerate().filter(move |(_, hook)| is_candidate(hook))
}

pub fn run(patient: &Patient, report: &mut Report) -> Result<()> {
    let dir = tempfile::tempdir()?;
    let transcript = dir.path().join(format!("{SESSION}.jsonl"));
    let prompt = json!({"type": "user", "sessionId": SESSION, "message": {"role": "user", "content": "Make the change."}});
    let reply = json!({"type": "assistant", "sessionId": SESSION, "message": {"role": "assistant", "content": [{"type": "text", "text": REPLY}]}});
    fs_err::write(&transcript, format!("{prompt}\n{reply}\n"))?;

    let hooks: Vec<_> = candidates(report).map(|(index, hook)| (index, hook.clone())).collect();
    let mut ended = Vec::new();
    for (position, (index, hook)) in hooks.iter().enumerate().rev() {
        // The client runs the last of equal hooks, once.
        if let Some((twin, _)) = hooks[position + 1..].iter().rfind(|(_, other)| other.is_twin_of(hook)) {
            report.hooks[*index].once_started = report.hooks[*twin].once_started;
            continue;
        }
        let attempt = |occasion| try_once(patient, hook, &transcript, occasion);
        if let Err((rule, message)) = attempt(Occasion::FirstStop)? {
            report.hooks[*index].once_started = Verdict::DoesNotBlock;
            ended.extend((rule == rules::CONTINUE_FALSE).then_some(hook.event));
            if hook.stopped_by.is_empty() {
                let finding = blame(patient, hook, rule, message);
                report
                    .findings
                    .iter()
                    .all(|it| (it.rule, &it.file) != (rule, &finding.file))
                    .then(|| report.add(finding));
            }
            continue;
        }
        // It works, whatever the rules expected.
        for finding in std::mem::take(&mut report.hooks[*index].stopped_by) {
            report.findings[finding].level = Level::Warning;
        }
        report.hooks[*index].once_started = Verdict::Blocks;
        let further = [
            (Occasion::AfterBlock, rules::BLOCKS_AGAIN, "it blocks again right after a block"),
            (Occasion::PrintJob, rules::REACHES_SCRIPTS, "it blocks scripted runs too"),
        ];
        for (occasion, rule, message) in further.into_iter().filter(|_| !hook.is_ours()) {
            if attempt(occasion)?.is_ok() {
                report.add(blame(patient, hook, rule, message.into()));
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
fn blame(patient: &Patient, hook: &Hook, rule: &'static Rule, message: String) -> Finding {
    let timeout =
        patient.source_of(hook).and_then(|it| Some(it.locate(it.span_of(&below(&hook.pointer, "timeout"))?)));
    match command::script_of(patient, hook) {
        _ if rule == rules::TIMED_OUT => {
            Finding::at(rule, timeout.unwrap_or_else(|| hook.location.clone()), message)
        }
        _ if rule == rules::ASYNC_HOOK || (rule == rules::STDOUT_NOT_JSON && adds_output(hook)) => {
            hook.fault(rule, message)
        }
        Some(path) => script::fault(rule, &path, message),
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

fn try_once(
    patient: &Patient,
    hook: &Hook,
    transcript: &Path,
    occasion: Occasion,
) -> Result<Result<(), (&'static Rule, String)>> {
    let cwd = &patient.env.cwd;
    let mut payload = json!({
        "session_id": SESSION, "transcript_path": transcript.to_string_lossy(), "cwd": cwd.to_string_lossy(),
        "permission_mode": "default", "hook_event_name": hook.event, "stop_hook_active": occasion == Occasion::AfterBlock,
        "last_assistant_message": REPLY, "background_tasks": [],
    });
    if hook.event == "SubagentStop" {
        payload["agent_id"] = "a0000000000000000".into();
        payload["agent_type"] = "general-purpose".into();
        payload["agent_transcript_path"] = payload["transcript_path"].clone();
    }
    let expanded: Vec<_> = ["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT"]
        .into_iter()
        .filter(|name| *name == "CLAUDE_PROJECT_DIR" || matches!(hook.owner, Owner::Plugin(_)))
        .filter_map(|name| Some((name, invocation::variable(patient, hook, name)?)))
        .collect();
    let line = hook.command().unwrap_or_default();
    let args =
        crate::claude::settings::exec_args(&hook.node).filter(|_| patient.version >= Version::EXEC_FORM);
    let mut command = verify::hook_command(line, args.as_deref(), &expanded);
    let (entrypoint, attended) = if occasion == Occasion::PrintJob { ("sdk-cli", "0") } else { ("cli", "1") };
    command.current_dir(cwd).envs(patient.setting_vars().map(|(_, name, value)| (name, value)));
    command.envs([
        ("CLAUDECODE", "1"),
        ("CLAUDE_CODE_ENTRYPOINT", entrypoint),
        ("CLAUDE_CODE_SESSION_ATTENDED", attended),
    ]);
    // Our own guard blocks only when it finds something, so it is asked to rehearse.
    if hook.is_ours() {
        command.env(REHEARSAL_VAR, SESSION);
        payload["hook_event_name"] = "Stop".into();
    }
    let timeout =
        hook.node.get("timeout").and_then(Node::as_f64).and_then(|it| Duration::try_from_secs_f64(it).ok());
    match Job::new(command, timeout.unwrap_or(DEFAULT_TIMEOUT))
        .linger(CLIENTS_LINGER)
        .input(format!("{payload}\n"))
        .run()
    {
        Ok(output) if hook.is_set("asyncRewake") && output.code() != Some(2) => {
            Ok(Err((rules::ASYNC_HOOK, "under `asyncRewake` only exit code 2 wakes the agent".into())))
        }
        Ok(output) => Ok(outcome::read(&output, hook.event, patient.version)),
        Err(error) if error.kind() == ErrorKind::Interrupted => Err(error.into()),
        Err(error) => Ok(Err((rules::PROGRAM_MISSING, format!("it can't be started: {error}")))),
    }
}
