//! A spinner, which only a terminal shows.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use console::Term;

use crate::support::text;

const FRAMES: &str = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_TIME: Duration = Duration::from_millis(80);

/// Shows `message` until `work` is done.
pub fn busy<T>(message: &str, work: impl FnOnce() -> T) -> T {
    let terminal = Term::stderr();
    if !terminal.is_term() || console::is_dumb() {
        return work();
    }
    let message = text::one_line(message, usize::from(terminal.size().1).saturating_sub(4));
    let (while_working, done) = mpsc::channel::<()>();
    std::thread::scope(|threads| {
        threads.spawn(move || {
            for frame in FRAMES.chars().cycle() {
                if done.recv_timeout(FRAME_TIME) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
                let _ = terminal.write_str(&format!("\r{frame} {message}"));
            }
            let _ = terminal.clear_line();
        });
        let _until_done = while_working;
        work()
    })
}
