//! The list of commands that `init` approves. Every line and folder is shown, however many there are.

use crate::cli::ui::{self, BOLD, DIM, paint};
use crate::config::Command;
use crate::support::lists::groups;

pub fn show(commands: &[Command]) {
    ui::say("After a turn that changes files here, it runs:");
    // A line that several packages share stands once.
    for (line, group) in groups(commands.iter().map(|command| (&command.run, command))) {
        let folders: Vec<_> = group.iter().map(|command| command.cwd.as_deref().unwrap_or(".")).collect();
        ui::say(format!("  {}", describe(line, &folders)));
        for report in group.iter().filter_map(|command| command.report.as_ref()) {
            ui::say(format!("    report: {}", ui::verbatim(report)));
        }
    }
}

fn describe(run: &str, folders: &[&str]) -> String {
    let run = paint(BOLD, ui::verbatim(run));
    if folders == ["."] {
        return run;
    }
    let folders: Vec<_> = folders.iter().map(|folder| ui::verbatim(folder)).collect();
    run + &paint(DIM, format!("  in {}", folders.join(", ")))
}
