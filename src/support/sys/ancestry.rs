//! Other processes: this one's ancestors, and whether one is still running.

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// Deeper than any real chain, so that reused ids can't make a loop.
const MAX_DEPTH: usize = 64;

/// The parent, its parent, and so on.
pub fn ancestors() -> Vec<u32> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    let parent = |pid: &u32| look_up(&mut system, *pid)?.parent().map(Pid::as_u32);
    std::iter::successors(Some(std::process::id()), parent).skip(1).take(MAX_DEPTH).collect()
}

pub fn is_running(pid: u32) -> bool {
    System::new().is_ok_and(|mut system| look_up(&mut system, pid).is_some())
}

/// A process's program and arguments.
pub fn arguments(pid: u32) -> Vec<String> {
    let (Ok(mut system), pid) = (System::new(), Pid::from_u32(pid)) else { return Vec::new() };
    let line = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, line);
    let words = system.process(pid).map(sysinfo::Process::cmd).unwrap_or_default();
    words.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

/// Whether a process is known to read from something other than a terminal. Only Linux tells.
pub fn is_input_redirected(pid: u32) -> bool {
    let input = std::fs::read_link(format!("/proc/{pid}/fd/0"));
    input.is_ok_and(|input| !input.starts_with("/dev") || input.ends_with("null"))
}

fn look_up(system: &mut System, pid: u32) -> Option<&sysinfo::Process> {
    let pid = Pid::from_u32(pid);
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing);
    system.process(pid)
}
