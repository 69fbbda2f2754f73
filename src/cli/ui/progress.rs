//! Spinners and bars, which only a terminal shows.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::support::text;

pub fn busy<T>(message: &str, work: impl FnOnce() -> T) -> T {
    spin(&ProgressBar::new_spinner().with_message(text::one_line(message, 70)), work)
}

pub fn bytes(total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {bytes} of {total_bytes}");
    ProgressBar::new(total).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

fn spin<T>(spinner: &ProgressBar, work: impl FnOnce() -> T) -> T {
    spinner.enable_steady_tick(Duration::from_millis(80));
    let result = work();
    spinner.finish_and_clear();
    result
}
