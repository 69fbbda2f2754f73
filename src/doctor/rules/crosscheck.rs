//! Asks the client itself which hooks it runs, and lets its answer overrule the rules.
//!
//! In the rehearsal each hook of an event that it can provoke is replaced by a probe that leaves a file.
//! For a hook that should have run and didn't, keys are taken away by halves until the one at fault is found.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use super::{Level, loading, matcher};
use crate::agent::claude::client::Client;
use crate::agent::claude::places::Owner;
use crate::doctor::events::{Matches, Trigger};
use crate::doctor::report::{Finding, Hook, Report, Verdict, below};
use crate::doctor::verify::inert;
use crate::doctor::verify::rehearsal::{self, Rehearsal, Scenario};
use crate::doctor::{Focus, Setup};
use crate::parse::shell;
use crate::support::json::{Node, Pointer};
use crate::support::sys::{platform, process};

rules! {
    ["The rehearsal in the client"]
    CLIENT_IGNORES "client-ignores-hook" Error
        "No other rule applies, but in a rehearsal the client doesn't run the hook. The finding names the key without which it does."
        "the hook never runs"
        "correct or remove that key; `claude doctor` may say more";
    NOT_REHEARSED "not-rehearsed" Note
        "There is no client, managed policy is in the way, the rehearsal failed, or it can't provoke a hook's event."
        "the verdicts rest on the rules alone"
        "";
}

/// Something that may be why a hook doesn't run.
#[derive(Debug, Clone)]
enum Suspect {
    /// A key of the source with this index.
    Key(usize, Pointer),
    Variable(String),
}

pub fn examine(setup: &Setup, report: &mut Report) -> Result<()> {
    let (probed, others): (Vec<_>, Vec<_>) =
        report.hooks.iter().cloned().enumerate().partition(|(_, hook)| can_be_probed(report, hook));
    let unseen = others.iter().filter(|(_, hook)| hook.verdict() != Verdict::NeverRuns && !hook.is_ours());
    let kinds: BTreeSet<_> = unseen.map(|(_, hook)| kind_of(hook)).collect();
    if !kinds.is_empty() && setup.client.is_some() && setup.focus == Focus::Everything {
        let list = kinds.into_iter().collect::<Vec<_>>().join(", ");
        report.add(Finding::new(NOT_REHEARSED, None, format!("the hooks of {list} were not rehearsed")));
    }
    if probed.is_empty() {
        return Ok(());
    }
    let obstacle = inert::obstacle(setup.sources.iter().map(|source| &source.file));
    let why_not = match (setup.client, obstacle) {
        (Some(client), None) => match compare(&Probing { setup, client, probed }, report) {
            Err(error) if !process::is_interruption(&error) => format!("{error:#}"),
            result => return result,
        },
        (_, obstacle) => obstacle
            .unwrap_or_else(|| format!("`claude` was not found; the rules are those of {}", setup.version)),
    };
    report.add(Finding::new(NOT_REHEARSED, None, why_not));
    Ok(())
}

fn can_be_probed(report: &Report, hook: &Hook) -> bool {
    // A probe has no matcher and is always a command, so it can't test these two rules.
    let is_filtered = hook.unloaded_by.iter().any(|finding| {
        [matcher::MATCHES_NOTHING, loading::TYPE_UNSUPPORTED].contains(&report.findings[*finding].rule)
    });
    let is_in_settings = matches!(hook.owner, Owner::Scope(_)) && hook.source.is_some();
    hook.event.trigger.is_some() && is_in_settings && !is_filtered
}

fn kind_of(hook: &Hook) -> &str {
    match hook.owner {
        Owner::Plugin(_) => "plugins",
        Owner::FrontMatter(_) => "skills and agents",
        Owner::Managed => "managed settings",
        Owner::Scope(_) => hook.event_name(),
    }
}

fn compare(probing: &Probing, report: &mut Report) -> Result<()> {
    let Round { fired, called_tools } = probing.play(&[])?;
    for (index, hook) in &probing.probed {
        if fired.contains(index) {
            probing.overrule(report, *index);
        } else if hook.event.trigger == Some(Trigger::ToolCall) && !called_tools {
            let why = "the settings don't let the rehearsal call a tool, so tool events were not rehearsed";
            report.add(Finding::new(NOT_REHEARSED, None, why));
        } else if report.hooks[*index].verdict() != Verdict::NeverRuns {
            let (finding, mut affected) = probing.narrow_down(*index, hook)?;
            let finding = report.add(finding);
            affected.insert(*index);
            for hook in affected.difference(&fired) {
                report.hooks[*hook].unloaded_by.push(finding);
            }
        }
    }
    Ok(())
}

struct Round {
    /// The hooks that ran, by their index in the report.
    fired: BTreeSet<usize>,
    called_tools: bool,
}

struct Probing<'a> {
    setup: &'a Setup<'a>,
    client: &'a Client,
    /// Each with its index in the report.
    probed: Vec<(usize, Hook)>,
}

impl Probing<'_> {
    /// For a hook that ran: each finding against it becomes a note, once no probed hook bears it out.
    fn overrule(&self, report: &mut Report, index: usize) {
        for finding in std::mem::take(&mut report.hooks[index].unloaded_by) {
            if self.probed.iter().any(|(other, _)| report.hooks[*other].unloaded_by.contains(&finding)) {
                continue;
            }
            for hook in &mut report.hooks {
                hook.unloaded_by.retain(|cause| *cause != finding);
            }
            report.findings[finding].level = Level::Note;
            report.findings[finding].message.push_str(" (this client lets it pass)");
        }
    }

    /// A rehearsal without these suspects.
    fn play(&self, without: &[Suspect]) -> Result<Round> {
        let rehearsal = Rehearsal::new(self.setup.env, self.setup.project)?;
        let mark = |index: usize| rehearsal.scratch(&format!("fired-{index}"));
        let probe =
            |index| format!("echo >{}", shell::quote(&platform::shell_path(&mark(index).to_string_lossy())));
        for (number, source) in self.setup.sources.iter().enumerate() {
            let own = self.probed.iter().filter(|(_, hook)| hook.source == Some(number));
            let probes: Vec<_> = own.map(|(index, hook)| (hook, probe(*index))).collect();
            let edit = |settings: &mut Value| {
                // A hook that a duplicate key hides has the pointer of another.
                let is_visible = |hook: &Hook| {
                    source.root.as_ref().and_then(|root| root.at(&hook.pointer)) == Some(&hook.node)
                };
                for (hook, line) in probes.iter().filter(|(hook, _)| is_visible(hook)) {
                    place_probe(settings, hook, line);
                }
                for suspect in without {
                    if let Suspect::Key(owner, pointer) = suspect
                        && *owner == number
                        && let Some((key, parents)) = pointer.split_last()
                        && let Some(Value::Object(parent)) = value_at(settings, parents)
                    {
                        parent.shift_remove(key);
                    }
                }
            };
            let is_probe = |handler: &Value| {
                probes.iter().any(|(_, line)| {
                    handler["command"] == **line && handler.get("args").is_none_or(|args| !args.is_array())
                })
            };
            rehearsal.add(&source.file, edit, |_, handler| is_probe(handler))?;
        }
        let unset = without.iter().filter_map(|suspect| match suspect {
            Suspect::Variable(name) => Some((name.as_str(), "")),
            Suspect::Key(..) => None,
        });
        let needs_tools = self.probed.iter().any(|(_, hook)| hook.event.trigger == Some(Trigger::ToolCall));
        let scenario = if needs_tools { Scenario::WithToolCalls } else { Scenario::Prompt };
        let told = rehearsal.run_claude(self.client, scenario, &unset.collect::<Vec<_>>())?;
        let fired =
            self.probed.iter().map(|(index, _)| *index).filter(|index| mark(*index).exists()).collect();
        Ok(Round { fired, called_tools: told.iter().any(|text| text.contains(rehearsal::SAMPLE_TEXT)) })
    }

    /// The finding for a hook that doesn't run, and the hooks that run without its cause.
    fn narrow_down(&self, index: usize, hook: &Hook) -> Result<(Finding, BTreeSet<usize>)> {
        let (mut gone, mut suspects, mut culprit) = (Vec::new(), self.suspects(hook), None);
        let mut cured = BTreeSet::new();
        while !suspects.is_empty() {
            let fired_without =
                |count: usize| self.play(&[&gone[..], &suspects[..count]].concat()).map(|round| round.fired);
            let mut fired = fired_without(suspects.len())?;
            if !fired.contains(&index) {
                break;
            }
            // It runs without the first `enough` suspects, and not without only the first `too_few`.
            let (mut too_few, mut enough) = (0, suspects.len());
            while enough - too_few > 1 {
                let middle = too_few.midpoint(enough);
                match fired_without(middle)? {
                    now if now.contains(&index) => (enough, fired) = (middle, now),
                    _ => too_few = middle,
                }
            }
            cured = fired;
            gone.extend_from_slice(&suspects[..too_few]);
            culprit = Some(suspects[too_few].clone());
            suspects = match &suspects[too_few] {
                Suspect::Key(source, pointer) => self.members(*source, pointer),
                Suspect::Variable(_) => Vec::new(),
            };
        }
        let message = |name: &str| format!("the client runs the hook only without `{name}`");
        let finding = match culprit {
            Some(Suspect::Key(source, pointer)) => {
                self.setup.sources[source].fault_at(CLIENT_IGNORES, &pointer, message(&pointer.join(".")))
            }
            Some(Suspect::Variable(name)) => Finding::new(CLIENT_IGNORES, None, message(&name)),
            None => {
                hook.fault(CLIENT_IGNORES, "the client doesn't run this hook, even with no other setting")
            }
        };
        Ok((finding, cured))
    }

    fn suspects(&self, hook: &Hook) -> Vec<Suspect> {
        let mut suspects: Vec<_> =
            inert::switches(self.setup.env).map(|name| Suspect::Variable(name.into())).collect();
        for (number, source) in self.setup.sources.iter().enumerate() {
            if !matches!(source.file.owner, Owner::Scope(_)) {
                continue;
            }
            let is_own = source.file.path == hook.location.file;
            // The keys at the top of the file, in `hooks`, in the hook's group, and in the hook itself.
            let depths = if is_own { &[0, 1, 3, 5][..] } else { &[0] };
            let parents = depths.iter().filter_map(|depth| hook.pointer.get(..*depth));
            let is_needed = |pointer: &Pointer| {
                let is_essential = pointer.len() == 6 && ["type", "command"].contains(&pointer[5].as_str());
                is_own && (hook.pointer.starts_with(pointer) || is_essential)
            };
            let keys = parents.flat_map(|parent| self.members(number, parent));
            suspects
                .extend(keys.filter(|key| !matches!(key, Suspect::Key(_, pointer) if is_needed(pointer))));
        }
        suspects
    }

    fn members(&self, source: usize, pointer: &[String]) -> Vec<Suspect> {
        let node = self.setup.sources[source].root.as_ref().and_then(|root| root.at(pointer));
        let members = node.and_then(Node::members).unwrap_or_default();
        members.iter().map(|member| Suspect::Key(source, below(pointer, &member.key))).collect()
    }
}

/// Makes the hook run `line`, whatever the tool or the occasion. Mistyped keys stay as they are.
fn place_probe(settings: &mut Value, hook: &Hook, line: &str) {
    if let Some(handler) = value_at(settings, &hook.pointer) {
        inert::set_command(handler, line);
        if let Some(keys) = handler.as_object_mut() {
            // The client may exit before a background probe has written.
            keys.retain(|key, value| !(key.starts_with("async") && *value == true));
            let is_for_tools = hook.event.matches == Matches::ToolName;
            keys.retain(|key, value| !(key == "if" && is_for_tools && value.is_string()));
        }
    }
    let group = hook.pointer.get(..3).and_then(|group| value_at(settings, group));
    if let Some(matcher) =
        group.and_then(|group| group.get_mut("matcher")).filter(|matcher| matcher.is_string())
    {
        *matcher = "".into();
    }
}

fn value_at<'a>(root: &'a mut Value, pointer: &[String]) -> Option<&'a mut Value> {
    pointer.iter().try_fold(root, |value, key| match value {
        Value::Array(list) => list.get_mut(key.parse::<usize>().ok()?),
        value => value.get_mut(key),
    })
}
