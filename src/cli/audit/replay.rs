//! `audit --replay`: what the guard would have said. A finding's item may quote a message, so it needs `--messages`.

use serde_json::{Value, json};

use crate::audit::{Audit, Flagged};
use crate::cli::args::Audit as Args;
use crate::cli::log::local_time;
use crate::cli::ui::{self, BOLD, DIM, paint};
use crate::guard::checks::Finding;
use crate::support::text;

pub fn show(audit: &Audit, args: &Args) {
    let stops = text::count(audit.total.replayed, "stop");
    ui::say(format!("Of {stops}, the guard would have sent back {}.", audit.sent_back));
    if !audit.flagged.is_empty() {
        ui::say(paint(BOLD, format!("\n{:>6}  {:<9}rule", "stops", "check")));
        for ((check, heading), stops) in &audit.by_rule {
            ui::say(format!("{stops:>6}  {:<9}{heading}", check.name()));
        }
        ui::say(paint(BOLD, "\nThe latest, with their sessions"));
        audit.flagged.iter().for_each(|stop| show_stop(stop, args));
    }
    let quotes =
        if args.messages || audit.flagged.is_empty() { "" } else { " --messages quotes what was said." };
    let limits = "Commands, `summary`, `tampering` and task files need the repository as it was, and are not replayed.";
    ui::say(format!("\n{}", ui::wrap(&format!("{limits}{quotes}"), 0)));
}

fn show_stop(stop: &Flagged, args: &Args) {
    let when = stop.at.map(local_time).unwrap_or_default();
    ui::say(paint(DIM, format!("  {when}  {}", text::one_line(&stop.session, 60))));
    for findings in stop.findings.chunk_by(|a, b| a.heading == b.heading) {
        ui::say(format!("    {}", findings[0].heading));
        if args.messages {
            for finding in findings {
                ui::say(format!("      {}", finding.item));
            }
        }
    }
}

pub fn to_json(audit: &Audit, args: &Args) -> Value {
    let finding = |finding: &Finding| {
        let mut json =
            json!({"check": finding.check.name(), "mode": finding.mode.name(), "rule": finding.heading});
        if args.messages {
            json["text"] = finding.item.as_str().into();
        }
        json
    };
    let stop = |flagged: &Flagged| json!({"at": flagged.at, "session": flagged.session, "findings": flagged.findings.iter().map(finding).collect::<Value>()});
    let rules = audit
        .by_rule
        .iter()
        .map(|((check, rule), stops)| json!({"check": check.name(), "rule": rule, "stops": stops}));
    json!({
        "stops": audit.total.replayed, "sent_back": audit.sent_back,
        "rules": rules.collect::<Value>(), "latest": audit.flagged.iter().map(stop).collect::<Value>(),
    })
}
