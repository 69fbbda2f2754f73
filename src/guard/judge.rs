//! Judges a stop: works out the turn's changes, runs the checks, and has the budget rule on them.

use std::collections::BTreeSet;

use anyhow::Result;

use super::activity::Transcript;
use super::budget::Ruling;
use super::case::Case;
use super::changes::{Baseline, Changes};
use super::record::{Phase, Start};
use super::snapshot::Snapshot;
use super::turn::{Role, Turn};
use super::{Finding, audience, checks, report};
use crate::claude::client::Version;
use crate::claude::entries::JUDGE_SECONDS;
use crate::claude::protocol::Answer;
use crate::claude::sessions;
use crate::claude::settings::Scope;
use crate::config::{Config, Layers, Mode, Since, Style};
use crate::git::{self, Project};
use crate::prose::{self, Ending};
use crate::state::log::{CommandRun, Verdict};
use crate::state::{presence, switches};

/// Of files that a session has changed, so many are remembered.
const CHANGED_LIMIT: usize = 2_000;

pub struct Outcome {
    pub verdict: Verdict,
    pub why: String,
    pub answer: Answer,
    pub runs: Vec<CommandRun>,
}

impl Outcome {
    pub fn stood_down(why: &str) -> Self {
        Self { verdict: Verdict::StoodDown, why: why.to_owned(), answer: Answer::default(), runs: Vec::new() }
    }
}

pub fn judge(case: &mut Case) -> Result<Outcome> {
    let (hook, project) = (case.hook, case.project);
    let (env, payload) = (&hook.env, &hook.payload);
    let mut start = case.record.start.clone().unwrap_or_default();
    let mut findings = Vec::new();
    let config = config_at_start(case, &start, &mut findings)?;
    let message = payload.last_assistant_message.as_deref();
    let (role, transcript) = match case.agent {
        Some(_) => (
            Role::Subagent { own_worktree: case.has_own_worktree() },
            Transcript::new(payload.agent_transcript_path.as_deref(), Some(0), message),
        ),
        None => (Role::Agent, Transcript::new(payload.transcript_path.as_deref(), start.offset, message)),
    };
    let changes = changes(case, &config, &start, role, &transcript, &mut findings)?;
    let turn = Turn {
        env,
        config: &config,
        project,
        session: payload.session(),
        role,
        start: &start,
        message,
        ending: message.map_or(Ending::Done, |message| prose::ending(message, &config.promise.phrases)),
        changes: changes.as_ref(),
        transcript: &transcript,
        trusted: hook.scope != Scope::User || switches::is_trusted(env, project, &config),
        deadline: hook.deadline(JUDGE_SECONDS),
    };
    findings.extend(checks::run(&turn, &mut case.record.memory)?);
    excuse_others_work(&turn, &mut findings);
    let did_work = turn.changed_anything();
    let tree = if findings.iter().any(Finding::blocks) { turn.tree_key() } else { String::new() };

    let memory = &mut case.record.memory;
    let mut ruling = memory.turn.budget.rule(&config, &findings, &tree);
    let runs = std::mem::take(&mut memory.runs);
    memory.turn.was_red |= runs.iter().any(|run| run.outcome == checks::command::FAILED);
    memory.changed.extend(
        changes
            .iter()
            .flat_map(Changes::paths)
            .take(CHANGED_LIMIT.saturating_sub(memory.changed.len()))
            .map(str::to_owned),
    );
    let shown = memory.turn.shown.clone();
    memory.turn.shown.extend(findings.iter().map(|finding| finding.key.clone()));

    if let Some(changes) = changes.as_ref().filter(|_| ruling == Ruling::Block) {
        // Without a record, a commit made in answer would otherwise hide the change.
        if start.at.is_none() && start.snapshot.is_none() {
            start.snapshot = Some(Snapshot::of_commit(changes.now.head.clone()));
        }
        if !runs.is_empty() {
            disown_command_output(case, &config, &mut start, changes)?;
        }
    }
    case.record.start = Some(start);
    let saved = if ruling == Ruling::Block {
        case.record.phase = Phase::Running;
        case.save()
    } else {
        case.end_turn(changes.map(|changes| changes.now), did_work)
    };
    if ruling == Ruling::Block && payload.follows_a_block() && (saved.is_err() || !case.has_state) {
        ruling = Ruling::Release("there is no record of how often the agent was sent back".into());
    }
    if let Err(error) = saved {
        findings.push(Finding::notice("the state could not be saved", &format!("{error:#}")));
    }
    if ruling == Ruling::Block {
        findings.retain(|finding| finding.blocks() || !shown.contains(&finding.key));
    }
    let (verdict, why) = report::for_log(&ruling, &findings, did_work);
    Ok(Outcome { verdict, why, answer: answer(case, &config, &ruling, &findings), runs })
}

/// The config that judges the turn: the one at its start, unless that was broken.
fn config_at_start(case: &Case, start: &Start, findings: &mut Vec<Finding>) -> Result<Config> {
    let env = &case.hook.env;
    let current = Layers::read(env, &Project::around(&start.root));
    let config = match start.layers.config() {
        Ok(config) if !start.layers.0.is_empty() || current.is_ok() => config,
        _ => return current?.config(),
    };
    let current = current.unwrap_or_default();
    let differs =
        |layer: &&crate::config::Layer| !(start.layers.0.contains(layer) && current.0.contains(layer));
    if let Some(layer) =
        current.0.iter().chain(&start.layers.0).find(differs).filter(|_| case.agent.is_none())
    {
        let item = format!("{}; the new version applies from your next message", env.short(&layer.path));
        findings.push(Finding::notice("the guard's config changed during this turn", &item));
    }
    Ok(config)
}

/// The changes that this agent answers for. `None` outside git.
fn changes(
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
            let activity = transcript.settled();
            changes.files.retain(|change| activity.names(change.path.as_str()));
        } else if config.since == Since::Turn && transcript.proves_read_only() {
            changes.files.clear();
        }
    }
    Ok(changes)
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
fn disown_command_output(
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
        case.record.memory.turn.budget.last_tree = changes.key;
    }
    Ok(())
}

/// While another session works in the same tree, the diff alone doesn't say who wrote what.
fn excuse_others_work(turn: &Turn, findings: &mut [Finding]) {
    let rests_on_diff =
        |finding: &Finding| finding.blocks() && (finding.check == "command" || finding.file.is_some());
    let Some(changes) = turn.changes.filter(|_| findings.iter().any(rests_on_diff)) else { return };
    if !presence::is_shared(
        turn.env,
        turn.project,
        turn.session,
        turn.start.at.unwrap_or_else(jiff::Timestamp::now),
    ) {
        return;
    }
    let activity = turn.transcript.settled();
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

fn answer(case: &Case, config: &Config, ruling: &Ruling, findings: &[Finding]) -> Answer {
    let payload = &case.hook.payload;
    let is_scripted = audience::entrypoint().is_some_and(|entrypoint| sessions::is_scripted(&entrypoint));
    // Clients that send a prompt id are all new enough.
    let has_context =
        Version::of_host().map_or(payload.prompt_id.is_some(), |it| it >= Version::STOP_CONTEXT);
    Answer {
        feedback: (*ruling == Ruling::Block)
            .then(|| report::for_agent(findings, case.agent.is_some() || is_scripted)),
        as_context_of: (config.style == Style::Feedback && has_context).then(|| payload.event()),
        notice: report::for_user(ruling, findings),
    }
}
