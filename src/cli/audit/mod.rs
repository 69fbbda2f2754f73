//! `audit`: the figures as a table, a trend and a line of advice, or as JSON.

mod replay;

use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::ToSpan;
use jiff::civil::Date;
use serde_json::{Value, json};

use super::Status;
use super::args::Audit as Args;
use crate::audit::{self, Audit, Figures, HookFigures, Options};
use crate::cli::ui::{self, BOLD, CYAN, DIM, YELLOW, paint, progress};
use crate::setup::install::Target;
use crate::setup::install::receipt::Receipt;
use crate::support::git::Project;
use crate::support::sys::Env;
use crate::support::text;

type Cell<'a> = &'a dyn Fn(&Figures) -> String;

const TREND_ROWS: i32 = 12;
const BAR_WIDTH: usize = 40;

pub fn run(env: &Env, project: &Project, args: &Args) -> Result<Status> {
    ensure!(
        args.since.zip(args.until).is_none_or(|(since, until)| since <= until),
        "--since is later than --until"
    );
    let files = match args.paths.as_slice() {
        [] if args.all => audit::started_in(env, &[]),
        [] => audit::started_in(env, &[project.main_root(), &project.root]),
        paths => audit::under(env, paths)?,
    };
    let receipts = if args.all {
        Receipt::all(env)
    } else {
        Target::of_every_agent(env, project).iter().filter_map(|target| Receipt::load(env, target)).collect()
    };
    let installed_at = receipts.iter().map(|receipt| receipt.installed_at).min();
    let options = Options { since: args.since, until: args.until, installed_at };
    let audit = progress::busy("Reading the transcripts", || audit::run(&files, options))?;
    let advice = audit.advice(!Target::installed_for_any(env, project).is_empty());
    if args.json {
        ui::emit(to_json(&audit, args, &advice));
    } else if files.is_empty() {
        let is_one_project = !args.all && args.paths.is_empty();
        let hint = if is_one_project { " for this project; --all reads every project's" } else { "" };
        ui::say(format!("There are no transcripts{hint}."));
    } else if args.replay {
        show_scope(&audit);
        replay::show(&audit, args);
    } else {
        show_scope(&audit);
        show(&audit);
        if args.messages {
            show_promises(&audit);
        }
        ui::say(format!("\n{}", ui::wrap(&advice, 0)));
    }
    Ok(Status::Fine)
}

fn show_scope(audit: &Audit) {
    let mut line = text::count(audit.transcripts, "transcript");
    if let Some((first, last)) = first_and_last_day(audit) {
        line = format!("{line}, {first} to {last}");
    }
    if audit.skipped_lines > 0 {
        line = format!("{line}; {} skipped", text::count(audit.skipped_lines, "unreadable line"));
    }
    ui::say(line + "\n");
}

fn first_and_last_day(audit: &Audit) -> Option<(&Date, &Date)> {
    audit.days.keys().next().zip(audit.days.keys().next_back())
}

fn show(audit: &Audit) {
    show_table(audit);
    if let Some(ratio) = audit.slowdown() {
        ui::note(format!(
            "`claude -p` runs have doubled in duration: the later ones take {ratio:.1} times as long."
        ));
    }
    if !audit.total.hooks.is_empty() {
        ui::say(paint(BOLD, "\n  runs  blocks  errors  timeouts     time  Stop hook"));
    }
    for (command, HookFigures { runs, blocks, errors, timeouts, millis }) in &audit.total.hooks {
        let (time, command) = (text::duration(Duration::from_millis(*millis)), text::one_line(command, 200));
        let cut = command.chars().count().saturating_sub(ui::width().saturating_sub(45).max(20));
        let shown: String =
            if cut == 0 { command } else { "…".chars().chain(command.chars().skip(cut)).collect() };
        ui::say(format!("{runs:>6}{blocks:>8}{errors:>8}{timeouts:>10}{time:>9}  {shown}"));
    }
    show_trend(audit);
}

fn show_promises(audit: &Audit) {
    if !audit.promises.is_empty() {
        ui::say(paint(BOLD, "\nThe latest promises"));
    }
    for (at, sentence) in &audit.promises {
        ui::say(format!("  {}  {}", paint(DIM, super::log::local_time(*at)), text::one_line(sentence, 160)));
    }
}

fn show_table(audit: &Audit) {
    let share = |part: usize, all: &Figures| {
        format!("{part} ({}%)", (part * 100 + all.true_stops / 2) / all.true_stops.max(1))
    };
    let rows: [(&str, Cell); 9] = [
        ("True stops", &|figures| figures.true_stops.to_string()),
        ("  right after a commit", &|figures| share(figures.after_commit, figures)),
        ("  after a promise", &|figures| share(figures.promised, figures)),
        ("Unbacked success claims", &|figures| figures.unbacked_claims.to_string()),
        ("Tool calls per turn", &|figures| {
            format!("{}, max {}", figures.median_calls(), figures.most_calls())
        }),
        ("`claude -p` runs", &|figures| figures.print_runs().to_string()),
        ("  median duration", &|figures| {
            text::duration(Duration::from_secs_f64(figures.median_run_millis() / 1e3))
        }),
        ("  sent back by a hook", &|figures| figures.sent_back.to_string()),
        ("  and doubled by it", &|figures| figures.doubled.to_string()),
    ];
    let mut columns = vec![&audit.total];
    if audit.options.installed_at.is_some() {
        columns = vec![&audit.before_install, &audit.after_install];
        ui::say(paint(BOLD, format!("{:<24}{:>16}{:>16}", "", "before install", "after install")));
    }
    // The last three rows are details of the scripted runs.
    let shown = if audit.total.print_runs() == 0 { rows.len() - 3 } else { rows.len() };
    for (label, cell) in &rows[..shown] {
        let cells: Vec<_> = columns.iter().map(|figures| format!("{:>16}", cell(figures))).collect();
        ui::say(format!("{label:<24}{}", cells.concat()));
    }
}

fn show_trend(audit: &Audit) {
    let Some((first, last)) = first_and_last_day(audit) else { return };
    let step = (*last - *first).get_days() / TREND_ROWS + 1;
    let starts: Vec<Date> = first.series(step.days()).take_while(|start| start <= last).collect();
    let sum = |start: &Date| {
        let days = audit.days.range(*start..start.saturating_add(step.days()));
        days.fold((0, 0), |(stops, promises), (_, day)| (stops + day.0, promises + day.1))
    };
    let rows: Vec<(usize, usize)> = starts.iter().map(sum).collect();
    let most = rows.iter().map(|(stops, _)| *stops).max().unwrap_or(0).max(1);
    let period = if step == 1 { "day".to_owned() } else { format!("{step} days") };
    let heading = paint(BOLD, format!("True stops per {period}"));
    ui::say(format!("\n{heading} ({} after a promise)", paint(YELLOW, "█")));
    for (start, (stops, promises)) in starts.iter().zip(rows) {
        let [all, promised] = [stops, promises].map(|count| (count * BAR_WIDTH).div_ceil(most));
        let bar = paint(YELLOW, "█".repeat(promised)) + &paint(CYAN, "░".repeat(all - promised));
        ui::say(format!("  {start} {bar} {stops}"));
    }
}

fn to_json(audit: &Audit, args: &Args, advice: &str) -> Value {
    let mut json = figures_json(&audit.total);
    json["headless"]["slowdown"] = audit.slowdown().into();
    json["transcripts"] = audit.transcripts.into();
    json["skipped_lines"] = audit.skipped_lines.into();
    let installed_at = audit.options.installed_at;
    json["installed_at"] = json!(installed_at);
    json["before"] = installed_at.map(|_| figures_json(&audit.before_install)).into();
    json["after"] = installed_at.map(|_| figures_json(&audit.after_install)).into();
    json["days"] = audit
        .days
        .iter()
        .map(|(day, (stops, promises))| json!({"day": day, "true_stops": stops, "promised": promises}))
        .collect();
    json["advice"] = advice.into();
    if args.messages {
        json["promises"] = audit.promises.iter().map(|(at, text)| json!({"at": at, "text": text})).collect();
    }
    if args.replay {
        json["replay"] = replay::to_json(audit, args);
    }
    json
}

fn figures_json(figures: &Figures) -> Value {
    let hook = |(command, figures): (&String, &HookFigures)| json!({"command": command, "runs": figures.runs, "blocks": figures.blocks, "errors": figures.errors, "timeouts": figures.timeouts, "millis": figures.millis});
    // A whole number is printed as one.
    let number = |value: f64| value.to_string().parse::<Value>().unwrap_or_default();
    json!({
        "true_stops": figures.true_stops, "after_commit": figures.after_commit, "promised": figures.promised,
        "unbacked_claims": figures.unbacked_claims,
        "tool_calls": {"median": number(figures.median_calls()), "max": figures.most_calls()},
        "hooks": figures.hooks.iter().map(hook).collect::<Vec<_>>(),
        "headless": {
            "runs": figures.print_runs(), "sent_back": figures.sent_back, "doubled": figures.doubled,
            "median_millis": number(figures.median_run_millis()),
        },
    })
}
