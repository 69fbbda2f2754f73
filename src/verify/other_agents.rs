//! The proof for Codex and Copilot CLI: one scripted run against a stub, in a throwaway folder of the agent's
//! whose only hook is a copy of our Stop entry. It needs no account, and leaves the user's approvals alone.

use std::path::Path;
use std::process::Command;
use std::sync::mpsc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::rehearsal::{PATIENCE, set_surroundings};
use super::stub::Stub;
use super::{Method, Proof, pipe, trusted_entry};
use crate::agent::{self, OtherAgent};
use crate::claude::entries::STOP;
use crate::git::Project;
use crate::guard::{self, REHEARSAL_VAR};
use crate::install::Target;
use crate::model::Scope;
use crate::sys::process::Job;
use crate::sys::{Env, fs};
use crate::text;

pub fn prove(env: &Env, project: &Project, target: &Target) -> Result<Proof> {
    let agent = agent::other(target.agent).context("Claude Code has a rehearsal of its own")?;
    let nonce = super::nonce();
    let expected = guard::rehearsal_reason(&nonce, Some(target.scope));
    let (name, policy) = (target.agent.key(), agent.policy_folder());
    let program = match which::which_in(name, Some(project.outside_path(env)), &env.cwd) {
        Err(_) => Err(format!("`{name}` was not found")),
        Ok(_) if !fs::list(policy).is_empty() => {
            Err(format!("a rehearsal would obey the policy in {}", policy.display()))
        }
        Ok(program) => Ok(program),
    };
    let (method, result) = match &program {
        Ok(program) => (Method::Rehearsal, rehearse(env, project, agent, program, target, &nonce, &expected)),
        Err(_) => (Method::Pipe, pipe(env, project, target, &nonce, &expected)),
    };
    Proof::of(method, program.err(), result)
}

fn rehearse(
    env: &Env,
    project: &Project,
    agent: &'static dyn OtherAgent,
    program: &Path,
    target: &Target,
    nonce: &str,
    expected: &str,
) -> Result<()> {
    let hooks = json!({"hooks": {"Stop": [STOP.group(&trusted_entry(env, project, target)?.to_value())]}});
    let dir = tempfile::Builder::new().prefix("stopguard-").tempdir()?;
    let [home, work, tmp] = ["agent", "work", "tmp"].map(|name| dir.path().join(name));
    let file = agent.hooks_file(Scope::User, &home);
    for folder in [file.parent().unwrap_or(&home), &work, &tmp] {
        fs_err::create_dir_all(folder)?;
    }
    fs_err::write(file, hooks.to_string())?;

    let (tell, told) = mpsc::channel();
    let stub = Stub::serve(move |request, number| {
        let body: Value =
            serde_json::from_reader(std::io::BufReader::new(request.as_reader())).unwrap_or_default();
        if body["model"].is_string() {
            let _ = tell.send(body.to_string());
        }
        let events = agent.model_says(number, "Done.");
        (
            "text/event-stream",
            events.iter().map(|event| format!("data: {event}\n\n")).collect::<Vec<_>>().concat(),
        )
    })?;
    let mut command = Command::new(program);
    set_surroundings(command.current_dir(&work), env, project, dir.path(), &tmp)?;
    command.env("HTTPS_PROXY", stub.url()).env("NO_PROXY", "127.0.0.1").env(REHEARSAL_VAR, nonce);
    agent.stage(&mut command, env, &home, &stub.url())?;
    let output = Job::new(command, PATIENCE).merged().run().context("the client can't be started")?;
    ensure!(output.status.is_some(), "the client didn't finish within {}", text::duration(PATIENCE));
    let told: Vec<String> = told.try_iter().collect();
    if told.is_empty() {
        bail!("the client gave up: {}", text::one_line(&String::from_utf8_lossy(&output.stdout), 300));
    }
    match told.iter().filter(|request| request.contains(expected)).count() {
        0 => bail!("the client stopped without being sent back"),
        1 => Ok(()),
        _ => bail!("the guard blocked, but did not release"),
    }
}
