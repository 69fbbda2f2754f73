//! The proof for Codex and Copilot CLI: one scripted run against a stub, in a throwaway folder of the agent's
//! whose only hook is a copy of our Stop entry. It needs no account, and leaves the user's approvals alone.

use std::path::Path;
use std::process::Command;
use std::sync::mpsc;

use anyhow::{Result, bail};
use serde_json::json;

use super::client_run::{self, set_surroundings};
use super::stub::{self, Stub};
use super::{Challenge, Method, Proof, pipe, trusted_entry};
use crate::agent::entries::STOP;
use crate::agent::{self, Agent};
use crate::guard::REHEARSAL_VAR;
use crate::model::Scope;
use crate::setup::install::Target;
use crate::support::git::Project;
use crate::support::sys::{Env, fs};

pub fn prove(env: &Env, project: &Project, target: &Target) -> Result<Proof> {
    let agent = agent::of(target.agent);
    let challenge = Challenge::new(target);
    let (name, policy) = (target.agent.key(), agent.policy_folder(env));
    let program = match which::which_in(name, Some(project.outside_path(env)), &env.cwd) {
        Err(_) => Err(format!("`{name}` was not found")),
        Ok(_) if !fs::list(&policy).is_empty() => {
            Err(format!("a rehearsal would obey the policy in {}", policy.display()))
        }
        Ok(program) => Ok(program),
    };
    let (method, result) = match &program {
        Ok(program) => (Method::Rehearsal, rehearse(env, project, agent, program, target, &challenge)),
        Err(_) => (Method::Pipe, pipe(env, project, target, &challenge)),
    };
    Proof::of(method, program.err(), result)
}

fn rehearse(
    env: &Env,
    project: &Project,
    agent: &'static dyn Agent,
    program: &Path,
    target: &Target,
    challenge: &Challenge,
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
        let body = stub::body(request);
        if body["model"].is_string() {
            let _ = tell.send(body.to_string());
        }
        stub::event_stream(&agent.model_says(number, "Done."))
    })?;
    let mut command = Command::new(program);
    set_surroundings(command.current_dir(&work), env, project, dir.path(), &tmp)?;
    command.env(REHEARSAL_VAR, &challenge.nonce);
    agent.stage(&mut command, env, &home, &stub.url())?;
    let told = client_run::finish(command, &stub, &told)?;
    match told.iter().filter(|request| request.contains(&challenge.reason)).count() {
        0 => bail!("the client stopped without being sent back"),
        1 => Ok(()),
        _ => bail!("the guard blocked, but did not release"),
    }
}
