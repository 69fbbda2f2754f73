//! Other processes: this one's ancestors, and whether one is still running.

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// Deeper than any real chain, so that reused ids can't make a loop.
const MAX_DEPTH: usize = 64;

/// The parent, its parent, and so on.
pub fn ancestors() -> Vec<u32> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    let parent = |pid: &u32| look_up(&mut system, *pid, UpdateKind::Never)?.parent().map(Pid::as_u32);
    std::iter::successors(Some(std::process::id()), parent).skip(1).take(MAX_DEPTH).collect()
}

pub fn is_running(pid: u32) -> bool {
    System::new().is_ok_and(|mut system| look_up(&mut system, pid, UpdateKind::Never).is_some())
}

/// A process's program and arguments.
pub fn arguments(pid: u32) -> Vec<String> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    let words = look_up(&mut system, pid, UpdateKind::Always).map(Process::cmd).unwrap_or_default();
    words.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

/// Whether a process is known to read from something other than a terminal. Only Linux tells.
pub fn is_input_redirected(pid: u32) -> bool {
    let input = std::fs::read_link(format!("/proc/{pid}/fd/0"));
    input.is_ok_and(|input| !input.starts_with("/dev") || input.ends_with("null"))
}

/// `arguments` says whether the process's command line is read too.
fn look_up(system: &mut System, pid: u32, arguments: UpdateKind) -> Option<&Process> {
    let pid = Pid::from_u32(pid);
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_cmd(arguments);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    system.process(pid)
}
