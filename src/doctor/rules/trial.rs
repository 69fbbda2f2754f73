//! `--run` and `hooks test`: runs hooks for real, and gives each a verdict.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::Result;

use super::outcome::{self, Ending, Outcome};
use super::{Level, Rule, script, start, switches, unexamined};
use crate::doctor::Setup;
use crate::doctor::code::Script;
use crate::doctor::launch::{self, Session};
use crate::doctor::payload::{self, Fields};
use crate::doctor::report::{Finding, Hook, Report, Run, Verdict, below};
use crate::parse::shell::{self, Simple};

rules! {
    ["A Stop hook blocks too often"]
    BLOCKS_AGAIN "blocks-again" Warning
        "With `--run`: the hook also blocks when `stop_hook_active` is true."
        "the agent can be sent back without end"
        "count the blocks, or exit with 0 when `stop_hook_active` is true";
    REACHES_SCRIPTS "reaches-print-jobs" Note
        "With `--run`: the hook also blocks a `claude -p` job."
        "the job takes longer, and prints its reply to the hook instead of its result"
        "begin the script with `stopguard attended || exit 0`";
}

/// Why a hook can't be run at all, if there is a reason.
pub fn obstacle(report: &Report, hook: &Hook) -> Option<&'static str> {
    let lacks_shebang =
        hook.stopped_by.iter().any(|index| report.findings[*index].rule == script::NO_SHEBANG);
    if hook.command().is_none() {
        Some("only a `command` hook can be run outside the client")
    } else if hook.is_ours() && !hook.event.is_stop() {
        Some(
            "this entry of the guard keeps records, which a made-up session would spoil; try `stopguard verify`",
        )
    } else if lacks_shebang && hook.shell_line().is_none() {
        // A static C library would hand it to `sh` for us, and it would run.
        Some("the client can't start a script that doesn't begin with `#!`")
    } else {
        None
    }
}

/// The hooks that [`run_all`] would start, each with its index.
pub fn candidates(report: &Report) -> impl Iterator<Item = (usize, &Hook)> {
    report.hooks.iter().enumerate().filter(|(_, hook)| {
        hook.is_loaded()
            && hook.once_started == Verdict::Runs
            && hook.event.sample.is_some()
            && obstacle(report, hook).is_none()
    })
}

/// Under `--run`, the verdict `runs` would otherwise say that these were tried.
pub fn note_untried(report: &mut Report) {
    let is_untried = |hook: &&Hook| {
        hook.verdict() == Verdict::Runs && (hook.command().is_none() || hook.event.sample.is_none())
    };
    let events: BTreeSet<_> = report.hooks.iter().filter(is_untried).map(Hook::event_name).collect();
    if !events.is_empty() {
        let events = Vec::from_iter(events).join(", ");
        let message = format!(
            "`--run` left out hooks at {events}, because they are not commands or it can't simulate their event"
        );
        report.add(Finding::new(unexamined::NOT_EXAMINED, None, message));
    }
}

pub fn run_all(setup: &Setup, report: &mut Report) -> Result<()> {
    let scratch = payload::scratch_folder()?;
    let hooks: Vec<_> = candidates(report).map(|(index, hook)| (index, hook.clone())).collect();
    let mut ended_events = Vec::new();
    for (position, (index, hook)) in hooks.iter().enumerate().rev() {
        // The client runs the last of equal hooks, once.
        if let Some((twin, _)) = hooks[position + 1..].iter().rfind(|(_, other)| other.is_twin_of(hook)) {
            report.hooks[*index].once_started = report.hooks[*twin].once_started;
            continue;
        }
        let trial = Trial { setup, hook, scratch: scratch.path() };
        match trial.judge(report, *index, &Fields::new())? {
            Outcome::Fails(rule, _) if rule == outcome::CONTINUE_FALSE => ended_events.push(hook.event),
            Outcome::Blocks if hook.event.is_stop() && !hook.is_ours() => trial.try_other_stops(report)?,
            _ => {}
        }
    }
    // One hook's `"continue": false` wins over every other's block.
    for hook in report.hooks.iter_mut().filter(|hook| ended_events.contains(&hook.event)) {
        hook.once_started = Verdict::DoesNotBlock;
    }
    Ok(())
}

/// Runs one hook once, with the fields in `given` over those of the made-up payload. Returns the hook with its
/// verdict and its run, and the findings about it.
pub fn run_alone(
    setup: &Setup,
    mut report: Report,
    hook: &Hook,
    given: &Fields,
) -> Result<(Hook, Vec<Finding>)> {
    let (known, scratch) = (report.findings.len(), payload::scratch_folder()?);
    report.hooks = vec![hook.clone()];
    Trial { setup, hook, scratch: scratch.path() }.judge(&mut report, 0, given)?;
    let script = Script::of(setup, hook).map(|script| script.path);
    let is_about_it = |(index, finding): &(usize, Finding)| {
        *index >= known
            || hook.unloaded_by.contains(index)
            || finding.location.as_ref() == Some(&hook.location)
            || (script.is_some() && finding.file == script)
    };
    let findings = report.findings.into_iter().enumerate().filter(is_about_it);
    Ok((report.hooks.remove(0), findings.map(|(_, finding)| finding).collect()))
}

struct Trial<'a> {
    setup: &'a Setup<'a>,
    hook: &'a Hook,
    scratch: &'a Path,
}

impl Trial<'_> {
    /// Runs the hook, and puts what it did into the report, where it has this index.
    fn judge(&self, report: &mut Report, index: usize, given: &Fields) -> Result<Outcome> {
        let (outcome, ending) = self.attempt(given, Session::Interactive)?;
        if let Some(ending) = &ending {
            report.hooks[index].run = Some(Run {
                exit_code: ending.output.code(),
                took: ending.output.took,
                stdout: self.setup.mask(&ending.stdout),
                stderr: self.setup.mask(&ending.stderr),
            });
        }
        match &outcome {
            Outcome::Fails(rule, message) => self.report_failure(report, index, rule, message),
            Outcome::Passes => {}
            Outcome::Blocks => report.hooks[index].once_started = Verdict::Blocks,
        }
        // A block at a stop proves that it works, whatever the rules expected. At other events an interpreter
        // without its script blocks too.
        if outcome == Outcome::Blocks && self.hook.event.is_stop() {
            for finding in std::mem::take(&mut report.hooks[index].stopped_by) {
                report.findings[finding].level = Level::Warning;
            }
        }
        if let Some((rule, message)) = ending.and_then(|ending| ending.lost_output()) {
            self.add_unless_known(report, rule, &message);
        }
        Ok(outcome)
    }

    fn report_failure(&self, report: &mut Report, index: usize, rule: &'static Rule, message: &str) {
        if self.hook.event.can_block() {
            report.hooks[index].once_started = Verdict::DoesNotBlock;
        }
        if self.hook.stopped_by.is_empty() {
            let finding = self.add_unless_known(report, rule, message);
            let run = report.hooks[index].run.as_ref();
            let was_silent = run.is_some_and(|run| run.stdout.is_empty() && run.stderr.is_empty());
            if rule == outcome::SYNTAX_ERROR {
                report.hooks[index].stopped_by.push(finding);
            } else if rule == outcome::NO_BLOCK
                && was_silent
                && !script::means_to_block(self.setup, self.hook)
            {
                // It only notifies.
                report.findings[finding].level = Level::Note;
            }
        }
    }

    /// Returns the index of the new finding, or of the one that has named this fault already.
    fn add_unless_known(&self, report: &mut Report, rule: &'static Rule, message: &str) -> usize {
        let finding = self.blame(rule, message);
        let is_in_the_script = finding.file.as_ref() != Some(&self.hook.location.file);
        let is_same_fault = |old: &Finding| {
            let is_same_place = old.location == finding.location
                || old.location.as_ref() == Some(&self.hook.location)
                || (is_in_the_script && old.file == finding.file);
            old.rule == rule && is_same_place
        };
        report.findings.iter().position(is_same_fault).unwrap_or_else(|| report.add(finding))
    }

    /// For a Stop hook that has blocked.
    fn try_other_stops(&self, report: &mut Report) -> Result<()> {
        let after_a_block = Fields::from_iter([("stop_hook_active".to_owned(), true.into())]);
        if self.attempt(&after_a_block, Session::Interactive)?.0 == Outcome::Blocks {
            report.add(self.blame(BLOCKS_AGAIN, "it blocks again right after a block"));
        }
        if self.attempt(&Fields::new(), Session::Scripted)?.0 == Outcome::Blocks {
            report.add(self.blame(REACHES_SCRIPTS, "it blocks scripted runs too"));
        }
        Ok(())
    }

    /// There is no ending if the hook could not be started.
    fn attempt(&self, given: &Fields, session: Session) -> Result<(Outcome, Option<Ending<'_>>)> {
        let Self { setup, hook, scratch } = *self;
        let payload = payload::of(setup, hook, scratch, given);
        let ending = match launch::run(setup, hook, &payload, session, scratch) {
            Ok(output) => Ending::new(setup, hook, payload, output),
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error.into()),
            Err(error) => {
                let why = format!("it can't be started: {error}");
                return Ok((Outcome::Fails(start::PROGRAM_MISSING, why), None));
            }
        };
        if hook.event.is_stop() && hook.is_set("asyncRewake") && ending.output.code() != Some(2) {
            let why = "under `asyncRewake` only exit code 2 wakes the agent";
            return Ok((Outcome::Fails(switches::ASYNC_HOOK, why.into()), Some(ending)));
        }
        Ok((ending.outcome(), Some(ending)))
    }

    /// The finding goes to the file that has to change.
    fn blame(&self, rule: &'static Rule, message: &str) -> Finding {
        let Self { setup, hook, .. } = *self;
        if rule == outcome::TIMED_OUT
            && let Some(source) = setup.source_of(hook)
            && let Some(timeout) = source.span_of(&below(&hook.pointer, "timeout"))
        {
            return source.fault(rule, timeout, message);
        }
        let is_the_entrys_fault = [outcome::TIMED_OUT, switches::ASYNC_HOOK].contains(&rule)
            || (rule == outcome::STDOUT_NOT_JSON && adds_output(hook));
        match Script::of(setup, hook) {
            Some(script) if !is_the_entrys_fault => script::fault(setup, rule, &script.path, message),
            _ => hook.fault(rule, message),
        }
    }
}

/// The command line prints something itself, or mixes stderr into stdout.
fn adds_output(hook: &Hook) -> bool {
    let adds = |simple: &Simple| {
        let prints = matches!(simple.program(), Some("echo" | "printf")) && simple.redirects.is_empty();
        prints || simple.redirects.iter().any(|(operator, _)| operator == "2>&")
    };
    shell::split(hook.command().unwrap_or_default()).iter().any(adds)
}
