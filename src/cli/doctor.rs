//! `doctor`: a verdict for every hook, and each fault with its line, effect and fix.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::Status;
use super::args::Doctor;
use crate::agent::claude::client::Client;
use crate::cli::ui::{self, BOLD, DIM, GREEN, RED, YELLOW, excerpt, paint, progress, prompt};
use crate::doctor::rules::{self, Level, trial};
use crate::doctor::{Finding, Focus, Hook, Report, Run, Setup, Verdict, repair};
use crate::setup::transaction;
use crate::support::git::Project;
use crate::support::sys::Env;
use crate::support::text;

pub fn run(env: &Env, project: &Project, args: &Doctor) -> Result<Status> {
    if let Some(name) = &args.explain {
        return explain(name);
    }
    if args.json {
        ui::keep_stdout_for_data();
    }
    let client = Client::find(env);
    if args.fix {
        fix(env, project, client.as_ref(), args)?;
    }
    let (setup, mut report) = Setup::examine(env, project, client.as_ref(), Focus::Everything);
    progress::busy("Rehearsing in Claude Code", || setup.rehearse(&mut report))?;
    if args.run {
        if agrees_to_run(&report, args)? {
            progress::busy("Running the hooks", || trial::run_all(&setup, &mut report))?;
        }
        trial::note_untried(&mut report);
    }
    report.findings.sort_by_key(|finding| finding.level);
    report.hooks.sort_by_key(|hook| (hook.event_name() != "Stop", !hook.event.is_stop()));
    if args.json {
        let hooks: Vec<_> = report.hooks.iter().map(hook_json).collect();
        let findings: Vec<_> = report.findings.iter().map(finding_json).collect();
        ui::emit(json!({"hooks": hooks, "findings": findings}));
    } else {
        show(env, client.as_ref(), &report, args);
    }
    Ok(Status::fine_if(!report.has_errors()))
}

fn explain(name: &str) -> Result<Status> {
    let Some(rule) = rules::all().find(|rule| rule.name == name) else {
        match text::nearest(name, rules::all().map(|rule| rule.name)) {
            Some(near) => bail!("there is no rule `{name}`; did you mean `{near}`?"),
            None => bail!("there is no rule `{name}`"),
        }
    };
    ui::say(format!("{} ({})\n", paint(BOLD, rule.name), rule.level.name()));
    ui::say(ui::wrap(&rule.explain(), 0));
    Ok(Status::Fine)
}

fn fix(env: &Env, project: &Project, client: Option<&Client>, args: &Doctor) -> Result<()> {
    let make_plan = || repair::plan(env, project, client);
    let plan = make_plan()?;
    if plan.needed().next().is_none() {
        plan.notes.iter().for_each(ui::note);
        ui::say("There is nothing that can be repaired automatically.\n");
        return Ok(());
    }
    ui::diff::show(env, &plan, ui::diff::Detail::Whole);
    if args.yes || prompt::confirm("Make these repairs?", true)? {
        let files = text::count(transaction::run(env, make_plan)?.changes.len(), "file");
        ui::good(format!("Repaired {files}. Backups are in {}.", env.short(&transaction::backup_dir(env))));
    }
    ui::say("");
    Ok(())
}

fn agrees_to_run(report: &Report, args: &Doctor) -> Result<bool> {
    if trial::candidates(report).next().is_none() {
        return Ok(false);
    }
    ui::say("These hooks will run for real; a Stop hook that blocks runs three times:");
    for (_, hook) in trial::candidates(report) {
        ui::say(format!("  {:<17} {}", hook.event_name(), ui::verbatim(&hook.describe_for_approval())));
    }
    let agrees = args.yes || prompt::confirm("Run them?", false)?;
    ui::say("");
    Ok(agrees)
}

fn show(env: &Env, client: Option<&Client>, report: &Report, args: &Doctor) {
    let (notes, faults): (Vec<_>, Vec<_>) = report
        .findings
        .iter()
        .partition(|finding| finding.level == Level::Note && finding.location.is_none());
    for finding in faults {
        ui::say(render(env, finding) + "\n");
    }
    let version = client.map(|client| format!(" for Claude Code {}", client.version)).unwrap_or_default();
    let mark = if report.hooks.is_empty() { '.' } else { ':' };
    ui::say(format!("{}{version}{mark}", text::count(report.hooks.len(), "hook")));
    for (index, hook) in report.hooks.iter().enumerate() {
        show_verdict(env, hook);
        // A command that several hooks share is shown once, below the last of them.
        let next = report.hooks.get(index + 1);
        if hook.run.is_some() || next.is_none_or(|next| next.describe() != hook.describe()) {
            show_command(hook);
        }
        if let Some(run) = &hook.run {
            show_run(run, 3, 200);
        }
    }
    for note in notes {
        ui::say(format!("{} {}", paint(DIM, "note:"), ui::wrap(&note.message, 6)));
    }

    let count = |level| report.findings.iter().filter(|finding| finding.level == level).count();
    let errors = text::count(count(Level::Error), "error");
    let warnings = text::count(count(Level::Warning), "warning");
    let can_fix = !args.fix
        && report.findings.iter().any(|finding| finding.repair.is_some() && finding.level != Level::Note);
    let can_run = !args.run
        && trial::candidates(report).any(|(_, hook)| !hook.is_ours() && hook.verdict() == Verdict::Runs);
    let hint = match (can_fix, can_run) {
        (true, _) => " `stopguard doctor --fix` can repair some of them.",
        (_, true) => " `stopguard doctor --run` tries them.",
        _ if report.findings.iter().any(|finding| finding.rule == rules::own::LAST_FIRED) => "",
        _ if report.hooks.is_empty() && !report.has_errors() => " `stopguard init` installs the guard.",
        _ => "",
    };
    ui::outcome(!report.has_errors(), format!("{errors}, {warnings}.{hint}"));
}

pub fn show_verdict(env: &Env, hook: &Hook) {
    let style = match hook.verdict() {
        Verdict::NeverRuns => RED,
        Verdict::DoesNotBlock => YELLOW,
        Verdict::Runs | Verdict::Blocks => GREEN,
    };
    let verdict = paint(style, format!("{:<15}", hook.verdict().name()));
    ui::say(format!("  {verdict} {:<17} {}", text::one_line(hook.event_name(), 40), hook.place(env)));
}

pub fn show_command(hook: &Hook) {
    ui::say(paint(DIM, format!("    {}", text::one_line(&hook.describe(), ui::width().min(110) - 5))));
}

/// Shows the exit code, the time, and the start of each stream.
pub fn show_run(run: &Run, most_lines: usize, most_columns: usize) {
    let ending = run.exit_code.map_or("killed".to_owned(), |code| format!("exit {code}"));
    ui::say(format!("    {ending} after {}", text::duration(run.took)));
    for (stream, output) in [("stdout", &run.stdout), ("stderr", &run.stderr)] {
        let label = paint(DIM, format!("{stream} |"));
        for line in output.lines().take(most_lines) {
            ui::say(format!("    {label} {}", text::clip(line, most_columns)));
        }
        let rest = output.lines().count().saturating_sub(most_lines);
        if rest > 0 {
            ui::say(format!("    {label} … and {}", text::count(rest, "more line")));
        }
    }
}

pub fn render(env: &Env, finding: &Finding) -> String {
    let level = match finding.level {
        Level::Error => annotate_snippets::Level::ERROR,
        Level::Warning => annotate_snippets::Level::WARNING,
        Level::Note => annotate_snippets::Level::NOTE,
    };
    let file = match (&finding.file, &finding.location) {
        (Some(file), None) => env.short(file),
        _ => String::new(),
    };
    let mut footers = vec![("file", file.as_str()), ("effect", finding.rule.effect), ("fix", &finding.fix)];
    footers.retain(|(_, text)| !text.is_empty());
    let (id, location) = (Some(finding.rule.name), finding.location.as_ref());
    excerpt::Report { level, id, message: &finding.message, location, footers: &footers }.render(env)
}

fn hook_json(hook: &Hook) -> Value {
    let mut json = json!({
        "event": hook.event_name(), "file": hook.location.file.to_string_lossy(), "line": hook.location.line,
        "command": hook.describe(), "verdict": hook.verdict().name(),
    });
    if let Some(Run { exit_code, took, stdout, stderr }) = &hook.run {
        json["run"] =
            json!({"exit_code": exit_code, "millis": took.as_millis(), "stdout": stdout, "stderr": stderr});
    }
    json
}

pub fn finding_json(finding: &Finding) -> Value {
    let effect =
        if finding.rule.effect.is_empty() { String::new() } else { format!("; {}", finding.rule.effect) };
    json!({
        "rule": finding.rule.name, "level": finding.level.name(), "file": finding.file.as_ref().map(|file| file.to_string_lossy()),
        "line": finding.location.as_ref().map(|location| location.line), "message": format!("{}{effect}", finding.message), "help": finding.fix,
    })
}
