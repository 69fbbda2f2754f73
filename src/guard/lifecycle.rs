//! What an event does to a session's turn, as one pure function. docs/architecture.md has it as a table.

/// Where the session's record stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// No prompt has been seen.
    NoTurn,
    /// The agent, or another that it started, is at work as far as we know.
    Running,
    /// The agent stopped to plan or to wait for a job. What it had changed is noted as unchecked.
    Suspended,
    Ended,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    NewPrompt,
    /// A message typed while the agent works, or the same prompt as another scope's entry sees it.
    MidTurnPrompt,
    /// Background work woke the agent.
    Wake,
    Stop,
    /// A stop under another prompt's id: `!command` starts a turn without the prompt hook.
    StopOfUnseenTurn,
    AnswerToBlock,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Transition {
    /// A turn starts from the work tree as it is.
    Begin,
    /// The same, once the changes of the turn that was never judged are noted as unchecked.
    BeginAfterUnchecked,
    /// A turn starts from where the last one ended.
    Resume,
    /// The turn keeps its starting point.
    Continue,
    /// There is no starting point, so the turn is compared with HEAD.
    Improvise,
}

pub fn next(stage: Stage, signal: Signal) -> Transition {
    match (stage, signal) {
        (Stage::NoTurn, Signal::Stop | Signal::StopOfUnseenTurn) => Transition::Improvise,
        (Stage::Running, Signal::NewPrompt) => Transition::BeginAfterUnchecked,
        (_, Signal::NewPrompt) | (Stage::NoTurn | Stage::Ended, Signal::MidTurnPrompt) => Transition::Begin,
        (Stage::Ended, Signal::Wake | Signal::StopOfUnseenTurn) => Transition::Resume,
        _ => Transition::Continue,
    }
}

#[cfg(test)]
mod tests {
    use super::Transition::{Begin, BeginAfterUnchecked, Continue, Improvise, Resume};
    use super::*;

    #[test]
    fn every_stage_meets_every_signal() {
        let signals = [
            Signal::NewPrompt,
            Signal::MidTurnPrompt,
            Signal::Wake,
            Signal::Stop,
            Signal::StopOfUnseenTurn,
            Signal::AnswerToBlock,
        ];
        for (stage, expected) in [
            (Stage::NoTurn, [Begin, Begin, Continue, Improvise, Improvise, Continue]),
            (Stage::Running, [BeginAfterUnchecked, Continue, Continue, Continue, Continue, Continue]),
            (Stage::Suspended, [Begin, Continue, Continue, Continue, Continue, Continue]),
            (Stage::Ended, [Begin, Begin, Resume, Continue, Resume, Continue]),
        ] {
            assert_eq!(signals.map(|signal| next(stage, signal)), expected, "{stage:?}");
        }
    }
}
