//! Runs a child in this process's place: it has our streams, and gets the signals that are sent to us.

use std::io;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::platform;
use super::process::Signals;

const POLL: Duration = Duration::from_millis(20);

/// The child's exit code as a shell gives it, which is 128 plus the signal for one that was killed.
pub fn run(command: &mut Command) -> io::Result<u8> {
    let mut child = command.spawn()?;
    // The handlers are set after the spawn, so that the child still ignores the signals that `nohup` ignores.
    let _held = Signals::hold();
    let received = Arc::new(AtomicUsize::new(0));
    for (index, signal) in platform::ENDING_SIGNALS.iter().enumerate() {
        signal_hook::flag::register_usize(*signal, received.clone(), index + 1)?;
    }
    loop {
        if let Some(index) = received.swap(0, Ordering::SeqCst).checked_sub(1) {
            platform::pass_signal(&child, platform::ENDING_SIGNALS[index]);
        }
        if let Some(status) = child.try_wait()? {
            let code = status.code().or(platform::signal_of(status).map(|signal| 128 + signal));
            return Ok(code.and_then(|code| code.try_into().ok()).unwrap_or(1));
        }
        std::thread::sleep(POLL);
    }
}
