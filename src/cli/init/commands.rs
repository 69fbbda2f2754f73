//! The list of commands that `init` approves. Every line and folder is shown, however many there are.

use crate::cli::ui::{self, BOLD, DIM, paint};
use crate::config::Command;

pub fn show(commands: &[Command]) {
    ui::say("After a turn that changes files here, it runs:");
    for group in by_line(commands) {
        let folders: Vec<_> = group.iter().map(|command| command.cwd.as_deref().unwrap_or(".")).collect();
        ui::say(format!("  {}", describe(&group[0].run, &folders)));
        for report in group.iter().filter_map(|command| command.report.as_ref()) {
            ui::say(format!("    report: {}", ui::verbatim(report)));
        }
    }
}

/// A line that several packages share stands once.
fn by_line(commands: &[Command]) -> Vec<Vec<&Command>> {
    let mut groups: Vec<Vec<&Command>> = Vec::new();
    for command in commands {
        match groups.iter_mut().find(|group| group[0].run == command.run) {
            Some(group) => group.push(command),
            None => groups.push(vec![command]),
        }
    }
    groups
}

fn describe(run: &str, folders: &[&str]) -> String {
    let run = paint(BOLD, ui::verbatim(run));
    if folders == ["."] {
        return run;
    }
    let folders: Vec<_> = folders.iter().map(|folder| ui::verbatim(folder)).collect();
    run + &paint(DIM, format!("  in {}", folders.join(", ")))
}
