//! The list of commands that `init` approves. Every line and folder is shown, however many there are.

use std::collections::BTreeMap;

use crate::cli::ui::{self, BOLD, DIM, paint};
use crate::config::Command;
use crate::support::mask;

/// A longer list is run together, so that all of `init` fits one screen.
const MOST_ROWS: usize = 8;
const COLUMNS: usize = 80;
const SEPARATOR: &str = " · ";

/// Whether a row for each line would take too much of the screen.
pub fn are_many(commands: &[Command]) -> bool {
    let rows = rows(commands).into_iter().map(|row| console::measure_text_width(&row).div_ceil(COLUMNS));
    rows.sum::<usize>() > MOST_ROWS
}

pub fn show(commands: &[Command]) {
    ui::say("After a turn that changes files here, it runs:");
    if are_many(commands) && can_run_together(commands) {
        for text in paragraphs(commands) {
            ui::say(format!("  {}", ui::wrap(&text, 4)));
        }
    } else {
        rows(commands).iter().for_each(ui::say);
    }
}

fn rows(commands: &[Command]) -> Vec<String> {
    let mut rows = Vec::new();
    for group in by_line(commands) {
        let folders: Vec<_> = group.iter().map(|command| folder(command)).collect();
        rows.push(format!("  {}", describe(&group[0].run, &folders, "  in")));
        let reports = group.iter().filter_map(|command| command.report.as_ref());
        rows.extend(reports.map(|report| format!("    report: {}", ui::verbatim(report))));
    }
    rows
}

/// One for each folder that holds packages, which is then named once.
fn paragraphs(commands: &[Command]) -> Vec<String> {
    let mut by_parent: BTreeMap<&str, Vec<&Command>> = BTreeMap::new();
    for command in commands {
        let parent_end = folder(command).trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1);
        by_parent.entry(&folder(command)[..parent_end]).or_default().push(command);
    }
    let mut paragraphs = Vec::new();
    for (parent, commands) in by_parent {
        let item = |group: Vec<&Command>| {
            let folders: Vec<_> = group.iter().map(|command| &folder(command)[parent.len()..]).collect();
            describe(&group[0].run, &folders, " in")
        };
        let items: Vec<_> = by_line(commands).into_iter().map(item).collect();
        let heading =
            if parent.is_empty() { String::new() } else { format!("Under {}: ", ui::verbatim(parent)) };
        paragraphs.push(heading + &items.join(SEPARATOR));
    }
    paragraphs
}

/// Not if the end of one command could be mistaken, or the mask of its secret could cover the next.
fn can_run_together(commands: &[Command]) -> bool {
    let is_simple = |command: &Command| command.report.is_none() && !command.run.contains(SEPARATOR.trim());
    let has_no_secret = |text: &String| {
        let bare = console::strip_ansi_codes(text);
        mask::text(&bare) == bare
    };
    commands.iter().all(is_simple) && paragraphs(commands).iter().all(has_no_secret)
}

/// A line that several packages share stands once.
fn by_line<'a>(commands: impl IntoIterator<Item = &'a Command>) -> Vec<Vec<&'a Command>> {
    let mut groups: Vec<Vec<&Command>> = Vec::new();
    for command in commands {
        match groups.iter_mut().find(|group| group[0].run == command.run) {
            Some(group) => group.push(command),
            None => groups.push(vec![command]),
        }
    }
    groups
}

fn describe(run: &str, folders: &[&str], lead_in: &str) -> String {
    let run = paint(BOLD, ui::verbatim(run));
    if folders == ["."] {
        return run;
    }
    let folders: Vec<_> = folders.iter().map(|folder| ui::verbatim(folder)).collect();
    run + &paint(DIM, format!("{lead_in} {}", folders.join(", ")))
}

fn folder(command: &Command) -> &str {
    command.cwd.as_deref().unwrap_or(".")
}
