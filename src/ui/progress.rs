//! Progress through a few long steps.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::text;

/// Runs step `index` (from 0) of `count` under a spinner and a clock, which only a terminal shows.
pub fn step<T>(index: usize, count: usize, what: &str, work: impl FnOnce() -> T) -> T {
    let style = ProgressStyle::with_template("{spinner} {prefix} {elapsed:>3}  {wide_msg}");
    let spinner = ProgressBar::new_spinner()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
        .with_prefix(format!("{} of {count}", index + 1))
        .with_message(text::one_line(what, 200));
    spinner.enable_steady_tick(Duration::from_millis(80));
    let result = work();
    spinner.finish_and_clear();
    result
}
