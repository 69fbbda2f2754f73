//! Which changes are this agent's, and not the user's, another session's or our own commands'.

use std::collections::BTreeSet;

use anyhow::Result;

use super::case::Case;
use super::live::Live;
use super::record::Start;
use super::transcript::Transcript;
use crate::checks::{CheckId, Finding, Role};
use crate::claude::entries::JUDGE_SECONDS;
use crate::config::{Config, Mode, Since};
use crate::git;
use crate::state::presence;
use crate::worktree::changes::{Baseline, Changes};
use crate::worktree::snapshot::Snapshot;

/// The changes that this agent answers for. `None` outside git.
pub fn changes(
    case: &mut Case,
    config: &Config,
    start: &Start,
    role: Role,
    transcript: &Transcript,
    findings: &mut Vec<Finding>,
) -> Result<Option<Changes>> {
    let is_needed = match role {
        Role::Subagent { own_worktree } => {
            config.active_commands().any(|it| it.subagents.unwrap_or(own_worktree))
        }
        _ => true,
    };
    let mut changes = match is_needed.then(|| find_changes(case, config, start)) {
        Some(Err(_)) if !git::is_installed() => {
            let notice = Finding::notice("git is not on PATH", "the checks that read the diff are off");
            findings.extend(case.record.memory.first_time(&notice.key).then_some(notice));
            None
        }
        found => found.transpose()?.flatten(),
    };
    if let Some(changes) = changes.as_mut().filter(|changes| !changes.files.is_empty()) {
        if role == (Role::Subagent { own_worktree: false }) {
            let activity = transcript.wait_for_reply();
            changes.files.retain(|change| activity.names(change.path.as_str()));
        } else if config.since == Since::Turn && transcript.proves_read_only() {
            changes.files.clear();
        }
    }
    Ok(changes)
}

/// Whether anything differs from the turn's start. In doubt it does.
pub fn has_changes(case: &Case) -> bool {
    let found =
        case.record.start.as_ref().and_then(|start| find_changes(case, &Config::default(), start).ok()?);
    found.is_none_or(|changes| !changes.files.is_empty())
}

fn find_changes(case: &Case, config: &Config, start: &Start) -> Result<Option<Changes>> {
    let project = case.project;
    let Some((git, repository)) =
        project.git(case.hook.deadline(JUDGE_SECONDS)).zip(project.repository.as_ref())
    else {
        return Ok(None);
    };
    let recorded = start.snapshot.as_ref().filter(|_| start.root == project.root);
    let committed =
        recorded.filter(|_| config.since == Since::Head).map(|it| Snapshot::of_commit(it.head.clone()));
    let baseline = match (committed.as_ref().or(recorded), start.at) {
        (Some(snapshot), _) => Baseline::Snapshot(snapshot),
        (None, _) if case.has_own_worktree() => Baseline::Creation,
        (None, Some(time)) if config.since == Since::Turn => Baseline::Time(time),
        (None, _) => Baseline::Head,
    };
    Changes::find(git, baseline, repository.is_merging()).map(Some)
}

/// Files that our own commands wrote are not the agent's changes, and are no answer to the block.
pub fn disown_command_output(
    case: &mut Case,
    config: &Config,
    start: &mut Start,
    before: &Changes,
) -> Result<()> {
    let Some(git) = case.project.git(case.hook.deadline(JUDGE_SECONDS)) else { return Ok(()) };
    let (after, _) = Snapshot::take(git, Some(&before.now))?;
    if after.fingerprint() == before.now.fingerprint() {
        return Ok(());
    }
    if let Some(base) = start.snapshot.as_mut().filter(|_| start.root == case.project.root) {
        let agents: BTreeSet<_> = before.files.iter().map(|change| &change.path).collect();
        base.files.extend(after.files.into_iter().filter(|(path, _)| !agents.contains(path)));
    }
    if let Some(changes) = find_changes(case, config, start)? {
        case.record.budget.last_tree = changes.key;
    }
    Ok(())
}

/// While another session works in the same tree, the diff alone doesn't say who wrote what.
pub fn excuse_others_work(turn: &Live, findings: &mut [Finding]) {
    let rests_on_diff =
        |finding: &Finding| finding.blocks() && (finding.check == CheckId::Command || finding.file.is_some());
    let Some(changes) = turn.changes.filter(|_| findings.iter().any(rests_on_diff)) else { return };
    if !presence::is_shared(
        turn.env,
        turn.project,
        turn.session,
        turn.start.at.unwrap_or_else(jiff::Timestamp::now),
    ) {
        return;
    }
    let activity = turn.transcript.wait_for_reply();
    let took_part = changes.paths().any(|path| activity.names(path));
    let paths: BTreeSet<_> = changes.paths().collect();
    for finding in findings.iter_mut().filter(|finding| rests_on_diff(finding)) {
        let changed_file = finding.file.as_deref().filter(|file| paths.contains(file));
        if !paths.is_empty() && !changed_file.map_or(took_part, |file| activity.names(file)) {
            finding.mode = Mode::Warn;
            finding.heading.push_str(" (another session also works here)");
        }
    }
}
