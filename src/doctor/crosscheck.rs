//! Asks the client itself which hooks it runs, and lets its answer overrule the rules.
//!
//! In the rehearsal each Stop hook is replaced by a probe that leaves a file. For a hook that should have
//! run and didn't, keys are taken away by halves until the one at fault is found.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use super::Patient;
use super::report::{Finding, Hook, Report, below};
use super::rules::{self, Level};
use crate::claude::client::Client;
use crate::claude::places::Owner;
use crate::json::{Node, Pointer};
use crate::shell;
use crate::sys::{platform, process};
use crate::verify::rehearsal::{self, Rehearsal};

/// Something that may be why a hook doesn't run.
#[derive(Debug, Clone)]
enum Suspect {
    /// A key of the source with this index.
    Key(usize, Pointer),
    Variable(String),
}

pub fn examine(patient: &Patient, report: &mut Report) -> Result<()> {
    let is_probed = |hook: &Hook| {
        hook.event == "Stop" && matches!(hook.owner, Owner::Scope(_)) && patient.source_of(hook).is_some()
    };
    let probed: Vec<_> =
        report.hooks.iter().cloned().enumerate().filter(|(_, hook)| is_probed(hook)).collect();
    if probed.is_empty() {
        return Ok(());
    }
    let obstacle = rehearsal::obstacle(patient.sources.iter().map(|source| &source.file));
    let why_not = match (patient.client, obstacle) {
        (Some(client), None) => match compare(&Stage { patient, client, probed }, report) {
            Err(error) if !process::is_interruption(&error) => format!("{error:#}"),
            result => return result,
        },
        (_, obstacle) => obstacle
            .unwrap_or_else(|| format!("`claude` was not found; the rules are those of {}", patient.version)),
    };
    report.add(Finding::new(rules::NOT_REHEARSED, None, why_not));
    Ok(())
}

fn compare(stage: &Stage, report: &mut Report) -> Result<()> {
    let fired = stage.fired(&[])?;
    for (index, hook) in &stage.probed {
        if fired.contains(index) {
            for finding in std::mem::take(&mut report.hooks[*index].unloaded_by) {
                let is_wrong = report
                    .hooks
                    .iter()
                    .all(|other| other.event != "Stop" || !other.unloaded_by.contains(&finding));
                if is_wrong {
                    report.hooks.iter_mut().for_each(|other| other.unloaded_by.retain(|it| *it != finding));
                    report.findings[finding].level = Level::Note;
                    report.findings[finding].message.push_str(" (this client lets it pass)");
                }
            }
        } else if report.hooks[*index].verdict() != super::Verdict::NeverRuns {
            let (finding, cured) = stage.narrow_down(*index, hook)?;
            let finding = report.add(finding);
            let affected =
                cured.into_iter().chain([*index]).filter(|it| !fired.contains(it)).collect::<BTreeSet<_>>();
            for it in affected {
                report.hooks[it].unloaded_by.push(finding);
            }
        }
    }
    Ok(())
}

struct Stage<'a> {
    patient: &'a Patient<'a>,
    client: &'a Client,
    /// Each with its index in the report.
    probed: Vec<(usize, Hook)>,
}

impl Stage<'_> {
    /// The hooks that the client runs once these suspects are gone.
    fn fired(&self, without: &[Suspect]) -> Result<BTreeSet<usize>> {
        let rehearsal = Rehearsal::new(self.patient.env, self.patient.project, self.client)?;
        let mark = |index: usize| rehearsal.scratch(&format!("fired-{index}"));
        for (number, source) in self.patient.sources.iter().enumerate() {
            let own = || self.probed.iter().filter(|(_, hook)| hook.location.file == source.file.path);
            let probes: Vec<_> = own()
                .map(|(index, hook)| {
                    (
                        hook,
                        format!(
                            "echo >{}",
                            shell::quote(&platform::shell_path(&mark(*index).to_string_lossy()))
                        ),
                    )
                })
                .collect();
            let edit = |settings: &mut Value| {
                // A hook that a duplicate key hides has the pointer of another.
                let is_visible = |hook: &Hook| {
                    source.root.as_ref().and_then(|root| root.at(&hook.pointer)) == Some(&hook.node)
                };
                for (hook, line) in probes.iter().filter(|(hook, _)| is_visible(hook)) {
                    if let Some(handler) = value_at(settings, &hook.pointer) {
                        *handler = rehearsal::with_command(handler, line);
                        // The client may exit before a background probe has written.
                        let is_async =
                            |key: &String, value: &Value| key.starts_with("async") && *value == true;
                        handler
                            .as_object_mut()
                            .into_iter()
                            .for_each(|it| it.retain(|key, value| !is_async(key, value)));
                    }
                }
                for suspect in without {
                    let Suspect::Key(owner, pointer) = suspect else { continue };
                    let Some((key, parents)) = pointer.split_last().filter(|_| *owner == number) else {
                        continue;
                    };
                    value_at(settings, parents)
                        .and_then(Value::as_object_mut)
                        .map(|parent| parent.shift_remove(key));
                }
            };
            let is_probe = |handler: &Value| {
                probes.iter().any(|(_, line)| {
                    handler["command"] == **line && handler.get("args").is_none_or(|it| !it.is_array())
                })
            };
            rehearsal.add(&source.file, edit, |_, handler| is_probe(handler).then(|| handler.clone()))?;
        }
        let unset = without
            .iter()
            .filter_map(|it| if let Suspect::Variable(name) = it { Some((name.as_str(), "")) } else { None });
        rehearsal.run(&unset.collect::<Vec<_>>())?;
        Ok(self.probed.iter().map(|(index, _)| *index).filter(|index| mark(*index).exists()).collect())
    }

    /// The finding for a hook that doesn't run, and the hooks that run without its cause.
    fn narrow_down(&self, index: usize, hook: &Hook) -> Result<(Finding, BTreeSet<usize>)> {
        let (mut gone, mut suspects, mut culprit) = (Vec::new(), self.suspects(hook), None);
        let mut cured = BTreeSet::new();
        while !suspects.is_empty() {
            let fired_without = |count: usize| self.fired(&[&gone[..], &suspects[..count]].concat());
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
            suspects = if let Suspect::Key(source, pointer) = &suspects[too_few] {
                self.members(*source, pointer)
            } else {
                Vec::new()
            };
        }
        let message = |name: &str| format!("the client runs the hook only without `{name}`");
        let finding = match culprit {
            Some(Suspect::Key(source, pointer)) => {
                let source = &self.patient.sources[source];
                source.fault(
                    rules::CLIENT_IGNORES,
                    source.span_of(&pointer).unwrap_or(0..0),
                    message(&pointer.join(".")),
                )
            }
            Some(Suspect::Variable(name)) => Finding::new(rules::CLIENT_IGNORES, None, message(&name)),
            None => hook
                .fault(rules::CLIENT_IGNORES, "the client doesn't run this hook, even with no other setting"),
        };
        Ok((finding, cured))
    }

    fn suspects(&self, hook: &Hook) -> Vec<Suspect> {
        let mut suspects: Vec<_> = rehearsal::switches(self.patient.env).map(|name| Suspect::Variable(name.into())).collect();
        for (number, source) in
            self.patient.sources.iter().enumerate().filter(|(_, it)| matches!(it.file.owner, Owner::Scope(_)))
        {
            let is_own = source.file.path == hook.location.file;
            let depths = if is_own { &[0, 1, 3, 5][..] } else { &[0] };
            let parents = depths.iter().filter_map(|depth| hook.pointer.get(..*depth));
            let is_needed = |pointer: &Pointer| {
                let is_essential = pointer.len() == 6 && ["type", "command"].contains(&pointer[5].as_str());
                is_own && (hook.pointer.starts_with(pointer) || is_essential)
            };
            let keys = parents.flat_map(|parent| self.members(number, parent));
            suspects.extend(keys.filter(|it| !matches!(it, Suspect::Key(_, pointer) if is_needed(pointer))));
        }
        suspects
    }

    fn members(&self, source: usize, pointer: &[String]) -> Vec<Suspect> {
        let node = self.patient.sources[source].root.as_ref().and_then(|root| root.at(pointer));
        let members = node.and_then(Node::members).unwrap_or_default();
        members.iter().map(|member| Suspect::Key(source, below(pointer, &member.key))).collect()
    }
}

fn value_at<'a>(root: &'a mut Value, pointer: &[String]) -> Option<&'a mut Value> {
    pointer.iter().try_fold(root, |value, key| match value {
        Value::Array(list) => list.get_mut(key.parse::<usize>().ok()?),
        value => value.get_mut(key),
    })
}
