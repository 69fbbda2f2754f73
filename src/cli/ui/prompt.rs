//! Questions. Without a terminal none is asked, and Ctrl-C leaves the terminal as it was.

use std::io::{self, ErrorKind, IsTerminal};

use anyhow::Result;
use dialoguer::theme::ColorfulTheme;
use dialoguer::{Confirm, Input, MultiSelect, Select};

use crate::support::sys::process::Signals;
use crate::support::text;

/// An answer is needed, and there is nobody to ask.
#[derive(Debug, thiserror::Error)]
#[error("there is no terminal to ask on; {0}")]
pub struct NoTerminal(&'static str);

/// `remedy` names the flag that answers instead.
pub fn require_terminal(remedy: &'static str) -> Result<(), NoTerminal> {
    if io::stdin().is_terminal() && io::stderr().is_terminal() { Ok(()) } else { Err(NoTerminal(remedy)) }
}

/// `default` is the answer that Enter gives.
pub fn confirm(question: &str, default: bool) -> Result<bool> {
    require_terminal("pass --yes to go ahead")?;
    ask(|theme| {
        Confirm::with_theme(theme).with_prompt(question).default(default).wait_for_newline(true).interact()
    })
}

pub fn select(question: &str, items: &[String], default: usize) -> Result<usize> {
    ask(|theme| Select::with_theme(theme).with_prompt(question).items(items).default(default).interact())
}

/// Each item comes with whether it starts out picked. The list leaves the screen once it is answered.
pub fn select_many(question: &str, items: &[(String, bool)]) -> Result<Vec<usize>> {
    // A line that wraps would leave its rest behind at each redraw.
    let room = super::width().min(110) - 6;
    let items = items.iter().map(|(item, is_picked)| {
        let line = text::plain(item).replace(['\n', '\t'], " ");
        (console::truncate_str(&line, room, "…").into_owned(), *is_picked)
    });
    ask(|theme| {
        MultiSelect::with_theme(theme).with_prompt(question).items_checked(items).report(false).interact()
    })
}

pub fn input(question: &str) -> Result<String> {
    ask(|theme| Input::with_theme(theme).with_prompt(question).allow_empty(true).interact_text())
}

fn ask<T>(question: impl FnOnce(&ColorfulTheme) -> dialoguer::Result<T>) -> Result<T> {
    let signals = Signals::hold();
    let answer = question(&ColorfulTheme::default()).map_err(io::Error::from);
    console::Term::stderr().show_cursor()?;
    if signals.received() {
        return Err(io::Error::from(ErrorKind::Interrupted).into());
    }
    Ok(answer?)
}
