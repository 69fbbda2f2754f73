//! `hook`: whatever happens, it exits 0 and prints only what its agent takes for an answer.

use std::ffi::OsString;
use std::io::{IsTerminal, Read, Write};

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;

use crate::agent::claude::audience::ENTRYPOINT_VAR;
use crate::agent::entries;
use crate::guard::commands::worker;
use crate::model::AgentId;
use crate::support::sys::fs::MB;
use crate::support::sys::{env, process};
use crate::support::{mask, text};
use crate::{agent, guard};

const PAYLOAD_LIMIT: u64 = 64 * MB;

/// What follows `hook`, if that is the command and no person is asking for its help.
pub fn arguments(args: &[OsString]) -> Option<&[OsString]> {
    let mut rest = args.get(1..)?;
    loop {
        rest = match rest {
            [command, rest @ ..] if command == "hook" => {
                let wants_help = rest.iter().any(|arg| arg == "--help" || arg == "-h")
                    && env::var(ENTRYPOINT_VAR).is_none();
                return (!wants_help).then_some(rest);
            }
            [flag, _, rest @ ..] if flag == "-C" || flag == "--color" => rest,
            [flag, rest @ ..] if flag.as_encoded_bytes().starts_with(b"-") => rest,
            _ => return None,
        };
    }
}

pub fn run(args: &[OsString]) {
    std::panic::set_hook(Box::new(|_| {}));
    let args: Vec<_> = args.iter().map(|arg| arg.to_string_lossy().into_owned()).collect();
    if args == [worker::FLAG] {
        // If the worker ends without an answer, the hook that waits for it reports that.
        let _ = worker::serve();
        return;
    }
    let agent = entries::agent_of(&args).unwrap_or_default();
    let result = std::panic::catch_unwind(|| answer(agent, &args)).unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(anyhow!("a bug in stopguard: {}", message.unwrap_or("a panic")))
    });
    let answer = match result {
        Ok(answer) => answer,
        Err(error) if process::is_interruption(&error) => return,
        Err(error) => {
            let why = text::one_line(&format!("{error:#}"), 600);
            vec![agent::of(agent).encode_notice(&format!("stopguard could not do its job: {why}"))]
        }
    };
    for json in answer {
        // There is nobody else to tell.
        let _ = writeln!(std::io::stdout(), "{}", mask::strings(json, &text::safe));
    }
}

fn answer(id: AgentId, args: &[String]) -> Result<Vec<Value>> {
    ensure!(
        !std::io::stdin().is_terminal(),
        "`hook` reads Claude Code's payload from stdin; by hand, try `stopguard check`"
    );
    let mut input = Vec::new();
    std::io::stdin().take(PAYLOAD_LIMIT).read_to_end(&mut input)?;
    ensure!((input.len() as u64) < PAYLOAD_LIMIT, "the payload is larger than {} MB", PAYLOAD_LIMIT / MB);
    let scope = entries::scope_of(args);
    let is_of_a_run = args == [entries::RUN_FLAG];
    let flags = usize::from(scope.is_some()) + usize::from(entries::agent_of(args).is_some());
    ensure!(
        is_of_a_run || args.len() == 2 * flags,
        "`hook` doesn't take `{}`; run `stopguard init --agent {}`",
        args.join(" "),
        id.key()
    );
    guard::answer(id, &input, scope, is_of_a_run)
}
