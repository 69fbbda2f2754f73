//! Runs a batch in a process of its own, so that the hook can let go when the user types.
//!
//! The worker reads the batch from stdin and writes the results to stdout. A hook that lets go writes one more line.
//! The worker then holds a ticket in the work tree's state folder until it ends, and gives up if that is removed.
//! If stdin closes without that line, the hook was killed, and the worker gives up too.

use std::io::{BufRead, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::batch::{Batch, Control};
use crate::guard::state::results::RunResult;
use crate::support::git::Project;
use crate::support::store;
use crate::support::sys::fs::{self, Lock};
use crate::support::sys::process::{self, Cancel, Signals};
use crate::support::sys::{Env, platform};

/// What follows `stopguard hook` for a worker.
pub const FLAG: &str = "--worker";
const POLL: Duration = Duration::from_millis(20);
/// A batch that ends within this time is waited for even if a prompt is waiting.
const GRACE: Duration = Duration::from_millis(200);

/// `None` if `should_let_go` ended the wait. The worker then goes on, and its results go into the store.
pub fn run(env: &Env, batch: &Batch, should_let_go: &Cancel) -> Result<Option<Vec<Vec<RunResult>>>> {
    // The client discards a hook's answer while any descendant holds the hook's own output.
    let start = || {
        let mut command = Command::new(std::env::current_exe().ok()?);
        command.args(["hook", FLAG]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        platform::detach(&mut command).spawn().ok()
    };
    let order = serde_json::to_string(batch).ok().filter(|_| platform::CAN_DETACH);
    let Some((order, mut child)) = order.and_then(|order| Some((order, start()?))) else {
        return batch.run(env, &Control::NONE).map(Some);
    };
    let (mut input, mut output) =
        child.stdin.take().zip(child.stdout.take()).context("the worker has no pipes")?;
    writeln!(input, "{order}")?;
    let (send, receive) = mpsc::channel();
    std::thread::spawn(move || {
        let mut answer = String::new();
        let _ = std::io::BufReader::new(&mut output).read_line(&mut answer);
        let _ = send.send(answer);
    });
    let (began, signals) = (Instant::now(), Signals::hold());
    loop {
        let answer = receive.recv_timeout(POLL);
        if signals.received() {
            drop(input);
            child.wait()?;
            return Err(std::io::Error::from(std::io::ErrorKind::Interrupted).into());
        }
        if let Ok(answer) = answer {
            let results: Result<_, String> =
                serde_json::from_str(&answer).context("the process that ran the commands was killed")?;
            return results.map(Some).map_err(anyhow::Error::msg);
        }
        if began.elapsed() > GRACE && should_let_go() {
            writeln!(input, "go on")?;

            return Ok(None);
        }
    }
}

/// The worker's own side.
pub fn serve() -> Result<()> {
    let mut order = String::new();
    std::io::stdin().read_line(&mut order)?;
    let batch: Batch = serde_json::from_str(&order)?;
    let env = Env::at(&batch.root)?;
    let ticket = tickets(&env, &Project::around(&batch.root)).join(std::process::id().to_string());
    let held = Arc::new(OnceLock::new());
    let (held_later, path) = (held.clone(), ticket.clone());
    std::thread::spawn(move || {
        let was_let_go = std::io::stdin().read_line(&mut String::new()).is_ok_and(|length| length > 0);
        held_later.get_or_init(|| was_let_go.then(|| store::lock(&path, Duration::from_secs(1))));
    });
    // Without a ticket nobody could stop it, so a full disk ends the run too.
    let is_cancelled = || held.get().is_some() && !ticket.exists();
    let results =
        batch.run(&env, &Control { is_cancelled: &is_cancelled, is_unattended: &|| held.get().is_some() });
    fs::remove(&ticket)?;
    if !results.as_ref().is_err_and(process::is_interruption) {
        let answer = serde_json::to_string(&results.map_err(|error| format!("{error:#}")))?;
        writeln!(std::io::stdout(), "{answer}")?;
    }
    Ok(())
}

/// Waits for the workers that were left running in a work tree. False if `should_let_go` ended the wait.
pub fn wait_for_all(env: &Env, project: &Project, should_let_go: &Cancel) -> bool {
    for ticket in fs::list(&tickets(env, project)) {
        while ticket.exists() && Lock::acquire(&ticket, POLL).is_err() {
            if should_let_go() {
                return false;
            }
        }
        let _ = fs::remove(&ticket);
    }
    true
}

/// Interrupts them, as Esc would, and waits a moment for their commands to end.
pub fn cancel_all(env: &Env, project: &Project) {
    for ticket in fs::list(&tickets(env, project)) {
        let file = std::fs::File::open(&ticket);
        let _ = fs::remove(&ticket);
        let deadline = Instant::now() + Duration::from_secs(1);
        while file.as_ref().is_ok_and(|file| file.try_lock().is_err()) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

fn tickets(env: &Env, project: &Project) -> PathBuf {
    store::tree_dir(env, project).join("workers")
}
