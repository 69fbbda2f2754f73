//! Faults in a hook's command line: what keeps it from starting, and what will one day.

use std::path::{Path, PathBuf};

use super::invocation::Invocation;
use super::report::{Finding, Hook, Repair, Report, below};
use super::rules::{self, Level};
use super::{Patient, events, script, variables};
use crate::claude::client::Version;
use crate::claude::places::Owner;
use crate::claude::settings;
use crate::json::Edit;
use crate::shell::{self, Part, Word};
use crate::sys::platform;
use crate::text;

pub fn examine(patient: &Patient, report: &mut Report) {
    let has_stop_hook = report.hooks.iter().any(|hook| hook.event == events::STOP);
    // The guard's entries share one command, so its faults are told at its Stop entry.
    let is_told_elsewhere = |hook: &Hook| hook.is_ours() && hook.event != events::STOP && has_stop_hook;
    for index in 0..report.hooks.len() {
        let hook = report.hooks[index].clone();
        if hook.source.is_none() || is_told_elsewhere(&hook) {
            continue;
        }
        let invocations = Invocation::all(patient, &hook);
        let mut faults = start_faults(patient, &hook, &invocations);
        if let Some(fatal) = faults.first().filter(|it| it.stops_the_hook) {
            let finding = report.add(fatal.finding.clone());
            report.hooks[index].stopped_by.push(finding);
        }
        let has = |rule| faults.iter().any(|it| it.finding.rule == rule);
        // These do no harm today. Only a Stop hook is worth a warning then, since it fails unseen.
        let harmless = if hook.event.is_stop() { Level::Warning } else { Level::Note };
        let mut others = Vec::new();
        if !has(rules::UNQUOTED_PATH) {
            others.extend(unquoted_variable(&hook).map(|it| it.at_most(harmless)));
        }
        if !has(rules::UNEXPANDED) {
            others.extend(variables::never_set(patient, &hook));
        }
        others.extend(invocations.iter().flat_map(|it| fragile(&hook, it)));
        others.extend(result_swallowed(patient, &hook));
        others.extend(in_milliseconds(patient, &hook).map(|it| it.at_most(harmless)));
        others.extend(script::syntax(patient, &hook));
        if !has_stop_hook {
            others.extend(meant_for_stop(patient, &hook));
        }
        for finding in faults.drain(..).map(|it| it.finding).chain(others) {
            report.add(finding);
        }
    }
    let guards: Vec<_> =
        report.hooks.iter().filter(|it| it.is_ours() && it.event == events::STOP).cloned().collect();
    for hook in report.hooks.iter_mut().filter(|hook| is_told_elsewhere(hook)) {
        let same = guards.iter().find(|guard| guard.source == hook.source);
        hook.stopped_by = same.map(|guard| guard.stopped_by.clone()).unwrap_or_default();
    }
}

struct StartFault {
    finding: Finding,
    stops_the_hook: bool,
}

/// For each command of the line, why it can't start.
fn start_faults(patient: &Patient, hook: &Hook, invocations: &[Invocation]) -> Vec<StartFault> {
    if let Some(finding) = unsupported(patient, hook) {
        return vec![StartFault { finding, stops_the_hook: true }];
    }
    // What follows `||` is a fallback, perhaps for another system.
    let needed = invocations.iter().enumerate().filter(|(index, it)| *index == 0 || it.after != "||");
    let fault = |(index, invocation): (usize, &Invocation)| {
        let finding = cannot_start(patient, hook, invocation)?;
        // An earlier command may build what a later one runs.
        let is_sure = invocation.stands_alone() && (index == 0 || invocation.after == "|");
        let finding = if is_sure { finding } else { finding.at_most(Level::Warning) };
        Some(StartFault { stops_the_hook: finding.level == Level::Error, finding })
    };
    needed.filter_map(fault).collect()
}

/// With no Stop hook at all, one that is named for Stop, or that holds only subagents, was probably meant as one.
fn meant_for_stop(patient: &Patient, hook: &Hook) -> Option<Finding> {
    let name = script::of(patient, hook)
        .and_then(|(path, _)| Some(path.file_name()?.to_string_lossy().to_lowercase()));
    let name = name.unwrap_or_default();
    let is_named_so = name.split(|c: char| !c.is_alphabetic()).any(|word| word == "stop");
    let holds_subagents = hook.event == events::SUBAGENT_STOP
        && hook.matcher.is_empty()
        && script::means_to_block(patient, hook);
    let is_deliberate = ["agent", "fail", "session"].iter().any(|word| name.contains(word));
    if is_deliberate || !(is_named_so || holds_subagents) || !matches!(hook.owner, Owner::Scope(_)) {
        return None;
    }
    let source = patient.source_of(hook)?;
    let message = format!("there is a {} hook, but no Stop hook", hook.event_name());
    Some(source.fault(rules::WRONG_EVENT, source.span_of(hook.pointer.get(..2)?)?, message))
}

fn unsupported(patient: &Patient, hook: &Hook) -> Option<Finding> {
    if hook.is_powershell() && patient.powershell().is_none() {
        return Some(hook.fault(rules::PROGRAM_MISSING, "`shell` is powershell, which is not on PATH"));
    }
    let has_args = settings::exec_args(&hook.node).is_some_and(|args| !args.is_empty());
    (has_args && patient.version < Version::EXEC_FORM).then(|| {
        hook.fault(rules::ARGS_UNSUPPORTED, format!("Claude Code {} ignores `args`", patient.version))
    })
}

fn cannot_start(patient: &Patient, hook: &Hook, invocation: &Invocation) -> Option<Finding> {
    let lookup = |name: &str| variables::value(patient, hook, name);
    let splits = |name: &str| lookup(name).is_some_and(|value| value.contains(char::is_whitespace));
    let words: Vec<_> = [&invocation.program].into_iter().chain(&invocation.script).collect();
    for part in words.iter().flat_map(|word| &word.parts) {
        match part {
            Part::Variable { name, quoted: false, .. } if splits(name) => {
                let plain = || hook.fault(rules::UNQUOTED_PATH, format!("`${name}` is not in quotes"));
                return Some(unquoted_variable(hook).unwrap_or_else(plain));
            }
            Part::Variable { name, default: None, .. } if variables::is_unset(patient, hook, name) => {
                return Some(hook.fault(rules::UNEXPANDED, format!("`${name}` is not set for this hook")));
            }
            _ => {}
        }
    }
    let program = invocation.program.expand(lookup)?;
    if !program.contains('/') && !patient.finds(&program) {
        return Some(
            hook.fault(rules::PROGRAM_MISSING, format!("`{}` is not on PATH", text::one_line(&program, 80))),
        );
    }
    for word in words {
        let is_run = *word == invocation.program;
        let Some(name) = word.expand(lookup).filter(|name| name.contains('/') || !is_run) else { continue };
        let path: PathBuf = platform::file_from_shell(&invocation.cwd, &name).components().collect();
        // A plugin fills its data folder as it runs.
        if matches!(&hook.owner, Owner::Plugin(plugin) if path.starts_with(&plugin.data)) && !path.exists() {
            return Some(
                hook.fault(rules::SCRIPT_MISSING, format!("{name} doesn't exist yet")).at_most(Level::Note),
            );
        }
        if !path.is_file() {
            return Some(missing(patient, hook, invocation, word, &name, &path));
        }
        let interpreter = invocation.program.file_name().filter(|_| !is_run);
        if let Some(finding) = script::cannot_start(patient, &path, interpreter, invocation.exec_form) {
            return Some(finding);
        }
    }
    None
}

/// The likeliest reason why `path`, which `word` names as `name`, is not there.
fn missing(
    patient: &Patient,
    hook: &Hook,
    invocation: &Invocation,
    word: &Word,
    name: &str,
    path: &Path,
) -> Finding {
    let lookup = |name: &str| variables::value(patient, hook, name);
    let main_root = patient.project.main_root();
    let from_top = word.expand(|name| {
        if name == "CLAUDE_PROJECT_DIR" { main_root.to_str().map(str::to_owned) } else { lookup(name) }
    });
    let later = invocation
        .args
        .iter()
        .filter(|it| it.span.start > word.span.start)
        .filter_map(|it| it.expand(lookup));
    let mut rejoined = later.scan(name.to_owned(), |joined, next| {
        *joined = format!("{joined} {next}");
        Some(invocation.cwd.join(&joined))
    });
    if name.starts_with('~') || name.contains('$') || name.contains('"') {
        hook.fault(rules::UNEXPANDED, format!("`{name}` is not expanded here"))
    } else if from_top.is_some_and(|top| top != name && Path::new(&top).is_file()) {
        hook.fault(
            rules::PROJECT_DIR_IS_SUBFOLDER,
            format!("from here the command looks for {}", path.display()),
        )
    } else if rejoined.any(|path| path.is_file()) {
        hook.fault(rules::UNQUOTED_PATH, "the script's path has a space, and no quotes")
    } else {
        let what = if path.is_dir() { "is a folder" } else { "doesn't exist" };
        let exits_with_2 =
            invocation.program.file_name().is_some_and(|it| it == "sh" || it.starts_with("python"));
        let is_refusal =
            exits_with_2 && *word != invocation.program && hook.event.can_block() && !hook.event.is_stop();
        let danger = if is_refusal {
            ". Its interpreter can then exit with 2, which is a block every time"
        } else {
            ""
        };
        hook.fault(rules::SCRIPT_MISSING, format!("{} {what}{danger}", patient.env.short(path)))
    }
}

/// For one of the client's folder variables outside quotes.
fn unquoted_variable(hook: &Hook) -> Option<Finding> {
    let line = hook.command().filter(|_| hook.node.get("args").is_none() && !hook.is_powershell())?;
    let folder_in = |word: &Word| {
        word.parts.iter().find_map(|part| match part {
            Part::Variable { name, quoted: false, .. } if variables::FOLDERS.contains(&name.as_str()) => {
                Some(name.clone())
            }
            _ => None,
        })
    };
    let words: Vec<_> = shell::split(line)
        .into_iter()
        .flat_map(|simple| simple.words)
        .filter(|it| folder_in(it).is_some())
        .collect();
    let name = folder_in(words.first()?)?;
    // Quotes around the whole word are right only if nothing in it is special already.
    let is_plain =
        |word: &Word| !line[word.span.clone()].contains(['"', '\'', '\\', '*', '?', '~', '`', '(']);
    let quoted = words.iter().all(is_plain).then(|| {
        let quote = |mut line: String, word: &Word| {
            line.insert(word.span.end, '"');
            line.insert(word.span.start, '"');
            line
        };
        Edit::Replace(below(&hook.pointer, "command"), words.iter().rev().fold(line.to_owned(), quote).into())
    });
    let finding = hook.fault(rules::UNQUOTED_PATH, format!("`${name}` is not in quotes"));
    Some(finding.repaired_by(quoted.map(|edit| Repair::Edits(vec![edit]))))
}

fn fragile(hook: &Hook, invocation: &Invocation) -> Vec<Finding> {
    let line = hook.command().unwrap_or_default();
    let words = || [&invocation.program].into_iter().chain(&invocation.script);
    let mut findings = Vec::new();
    let has_backslashes = |word: &Word| {
        let mut unquoted = line[word.span.clone()].split(['"', '\'']).step_by(2);
        unquoted.any(|text| {
            text.split('\\').skip(1).any(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || c == '.'))
        })
    };
    let is_relative = |path: &&str| !path.starts_with(['/', '~', '$']) && !path.contains(':');
    if words().chain(invocation.args.first()).any(has_backslashes) {
        findings.push(hook.fault(rules::BACKSLASHES, "the path has backslashes outside quotes"));
    } else if let Some(path) =
        invocation.file_word().and_then(Word::literal).filter(is_relative).filter(|_| !invocation.moved)
    {
        findings.push(hook.fault(rules::RELATIVE_PATH, format!("`{path}` is a relative path")));
    }
    let mut texts = words()
        .flat_map(|word| &word.parts)
        .filter_map(|part| if let Part::Text(text) = part { Some(text) } else { None });
    if let Some(folder) = texts.find_map(|path| pinned_folder(path)) {
        findings.push(hook.fault(rules::PINNED_PATH, format!("the path goes through `{folder}`")));
    }
    findings
}

fn result_swallowed(patient: &Patient, hook: &Hook) -> Option<Finding> {
    let (path, invocation) = script::of(patient, hook)?;
    let (how, script) = (swallowed(&invocation)?, script::read(&path)?);
    let by_code = script.contains("exit 2") || script.contains("exit(2)");
    let by_json = script.contains("decision") || script.contains("permissionDecision");
    let matters = hook.event.can_block() && ((how.exit_code && by_code) || (how.stdout && by_json));
    matters.then(|| hook.fault(rules::RESULT_SWALLOWED, how.message))
}

fn pinned_folder(path: &str) -> Option<&str> {
    let is_version = |folder: &&str| folder.split('.').count() > 2 && Version::find(folder).is_some();
    ["target/debug", "target/release"]
        .into_iter()
        .find(|it| path.contains(it))
        .or_else(|| path.rsplit('/').skip(1).find(is_version))
}

/// What a command line hides of its script's result.
struct Swallowed {
    message: &'static str,
    exit_code: bool,
    stdout: bool,
}

fn swallowed(invocation: &Invocation) -> Option<Swallowed> {
    let hides = |message, exit_code, stdout| Some(Swallowed { message, exit_code, stdout });
    let is_redirected =
        invocation.redirects.iter().any(|(operator, _)| operator.contains('>') && !operator.starts_with('2'));
    let passes_it_on =
        invocation.rest.iter().any(|it| it.program() == Some("exit") && !it.literal_args().eq(["0"]));
    let next = invocation.rest.iter().map(|it| it.after.as_str()).find(|after| *after != "&&");
    match next.filter(|_| !passes_it_on) {
        Some("&") => hides("the script is sent to the background", true, true),
        Some("|") => hides("a pipe replaces the script's exit code", true, is_redirected),
        Some(_) => hides("a later command replaces the script's exit code", true, is_redirected),
        None => hides("the script's output is redirected", false, is_redirected),
    }
}

fn in_milliseconds(patient: &Patient, hook: &Hook) -> Option<Finding> {
    // Half an hour and an hour are plausible as seconds; round thousands are not.
    let timeout = hook
        .node
        .get("timeout")?
        .as_f64()
        .filter(|it| *it > 7_200.0 || (*it >= 1_000.0 && it % 500.0 == 0.0))?;
    let source = patient.source_of(hook)?;
    let length = text::duration(std::time::Duration::try_from_secs_f64(timeout).ok()?);
    Some(source.fault(
        rules::TIMEOUT_IN_MILLISECONDS,
        source.span_of(&below(&hook.pointer, "timeout"))?,
        format!("a timeout of {timeout} is {length}"),
    ))
}
