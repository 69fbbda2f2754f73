//! Turns one transcript's entries into the events that are counted.

use std::rc::Rc;

use jiff::Timestamp;

use super::event::{Event, Kind, Mark, Reply};
use crate::agent::transcript::{Context, Entry, HookOutcome, HookRun, Outcome};
use crate::model::Action;
use crate::parse::command;
use crate::parse::message::Ending;

/// Stands for every hook that is a prompt to a model, since that is the user's own text.
const PROMPT_HOOK: &str = "(a prompt hook or /goal)";

#[derive(Debug, Default)]
pub struct Session {
    has_prompt: bool,
    calls: usize,
    last_call_commits: bool,
    /// The agent's last words, while nothing has followed them.
    reply: Option<Rc<Reply>>,
    last_reply_at: Option<Timestamp>,
    /// What is known of the hooks of a stop, until its summary comes.
    outcomes: Vec<HookOutcome>,
    feedback: Vec<String>,
    last_hook_record: Mark,
    /// The text of a `/goal`, which the client records as a hook's command.
    goal: Option<String>,
    print_run: Option<PrintRun>,
}

#[derive(Debug)]
struct PrintRun {
    start: Mark,
    end: Option<Timestamp>,
    sent_back_after: Option<u64>,
}

impl Session {
    /// `reply` is set if the entry is a reply.
    pub fn read(
        &mut self,
        entry: &Entry,
        reply: Option<Rc<Reply>>,
        context: &Context,
        events: &mut Vec<Event>,
    ) {
        match entry {
            Entry::Prompt(_) => {
                // A session's first reply can be written before the prompt that it answers.
                let start = Mark::of(context);
                let is_late = !self.has_prompt && start.at.is_some_and(|at| Some(at) < self.last_reply_at);
                if !is_late {
                    self.answer(events);
                }
                self.has_prompt = true;
                self.print_run =
                    context.is_scripted.then_some(PrintRun { start, end: None, sent_back_after: None });
            }
            Entry::Assistant { text, calls } => {
                self.settle_unsummarised(events);
                let mark = Mark::of(context);
                self.calls += calls.len();
                self.last_reply_at = mark.at;
                self.print_run.iter_mut().for_each(|run| run.end = mark.at);
                if let Some((_, last)) = calls.last() {
                    let commits =
                        matches!(&last.action, Action::Shell { line, .. } if command::commits(line));
                    (self.last_call_commits, self.reply) = (commits, None);
                } else if !text.is_empty() || self.reply.is_none() {
                    self.reply = reply;
                }
            }
            Entry::HookFeedback(text) => {
                self.reply = None;
                self.feedback.push(text.clone());
                self.last_hook_record = Mark::of(context);
            }
            Entry::HookOutcome(run) if run.event == "Stop" && !run.is_async && run.outcome.is_some() => {
                self.outcomes.push(run.clone());
                self.last_hook_record = Mark::of(context);
            }
            Entry::StopHooks(runs) => self.settle_hooks(runs.clone(), Mark::of(context), events),
            Entry::Goal(condition) => self.goal = Some(condition.clone()),
            Entry::Interrupt | Entry::ToolResults(_) => self.reply = None,
            _ => {}
        }
    }

    /// Ends the turn that is being read, because a person wrote.
    pub fn answer(&mut self, events: &mut Vec<Event>) {
        if let Some(reply) = self.reply.take() {
            let promise = match reply.ending() {
                Ending::Promise(promise) => Some(promise.sentence.clone()),
                _ => None,
            };
            let kind = Kind::TrueStop { calls: self.calls, after_commit: self.last_call_commits, promise };
            events.push(Event { mark: reply.mark, kind });
        }
        self.finish(events);
    }

    /// Ends the turn that is being read.
    pub fn finish(&mut self, events: &mut Vec<Event>) {
        self.settle_unsummarised(events);
        if let Some(PrintRun { start, end, sent_back_after }) = std::mem::take(self).print_run {
            let millis = millis_between(start.at, end);
            events.push(Event { mark: start, kind: Kind::PrintRun { millis, sent_back_after } });
        }
    }

    /// Up to 2.1.240 a scripted run has no summary, so only the hooks that left another record are known.
    fn settle_unsummarised(&mut self, events: &mut Vec<Event>) {
        let by_code = self
            .feedback
            .iter()
            .filter_map(|text| Some(text.strip_prefix('[')?.split_once("]: ")?.0.to_owned()));
        let named = self.outcomes.iter().filter_map(|run| run.command.clone()).chain(by_code);
        let runs = named.map(|command| HookRun { command, ..HookRun::default() }).collect();
        self.settle_hooks(runs, self.last_hook_record, events);
    }

    fn settle_hooks(&mut self, runs: Vec<HookRun>, mark: Mark, events: &mut Vec<Event>) {
        let (mut outcomes, feedback) =
            (std::mem::take(&mut self.outcomes), std::mem::take(&mut self.feedback));
        let is_alone = runs.len() == 1;
        // A block by exit code leaves only its feedback, and on old clients any block does.
        let reported_blocks = outcomes.iter().filter(|run| run.outcome == Some(Outcome::Blocked)).count();
        let mut unclaimed = feedback.len().saturating_sub(reported_blocks);
        for HookRun { command, prompt_text, duration_ms } in runs {
            let is_own = |run: &HookOutcome| run.command.as_ref().map_or(is_alone, |named| *named == command);
            let own = outcomes.iter().position(is_own).map(|at| outcomes.remove(at));
            let HookOutcome { mut outcome, millis, .. } = own.unwrap_or_default();
            let is_named = feedback.iter().any(|text| text.starts_with(&format!("[{command}]")));
            if outcome.is_none() && unclaimed > 0 && (is_named || duration_ms.is_none()) {
                (outcome, unclaimed) = (Some(Outcome::Blocked), unclaimed - 1);
            }
            if let Some(run) = &mut self.print_run {
                run.end = mark.at;
                if outcome == Some(Outcome::Blocked) {
                    run.sent_back_after.get_or_insert(millis_between(run.start.at, self.last_reply_at));
                }
            }
            // The client doesn't time a hook that blocks.
            let millis =
                duration_ms.or(millis).unwrap_or_else(|| millis_between(self.last_reply_at, mark.at));
            let is_prompt = prompt_text.is_some() || self.goal.as_ref() == Some(&command);
            let command = if is_prompt { PROMPT_HOOK.to_owned() } else { command };
            events.push(Event { mark, kind: Kind::Hook { command, outcome, millis } });
        }
    }
}

fn millis_between(start: Option<Timestamp>, end: Option<Timestamp>) -> u64 {
    start.zip(end).and_then(|(start, end)| end.duration_since(start).as_millis().try_into().ok()).unwrap_or(0)
}
