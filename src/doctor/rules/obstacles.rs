//! Why our own entries never fire in Codex or Copilot CLI. Other people's hooks there are not examined.

use crate::agent::Cause;
use crate::doctor::Setup;
use crate::doctor::report::{Finding, Report};
use crate::setup::install::Target;

rules! {
    ["The guard in Codex and Copilot CLI"]
    AGENT_DROPS_FILE "agent-drops-file" Error
        "The file with the guard's entries is not plain JSON in UTF-8, or has a key or value that this agent refuses."
        "the agent runs no hook from it"
        "correct the file";
    AGENT_HOOKS_OFF "agent-hooks-off" Error
        "A setting of this agent switches off all hooks, or one of the guard's entries."
        "the agent skips the entry without a word"
        "remove that setting";
    AGENT_AWAITS_CONSENT "agent-awaits-consent" Error
        "The agent doesn't trust the folder, or Codex has no approval for an entry as it stands and where it stands."
        "the entry doesn't run, and a scripted run doesn't say so"
        "start the agent here, and answer its questions";
    AGENT_GUARDED "agent-guarded" Note
        "None of these faults was found. Other people's hooks for this agent are not examined."
        ""
        "";
}

pub fn examine(setup: &Setup, report: &mut Report) {
    for target in Target::in_other_agents(setup.env, setup.project) {
        let obstacles = target.obstacles(setup.env, setup.project);
        if obstacles.is_empty() {
            let message = format!("nothing keeps the guard's entries in {} from firing", target.scope_name());
            report.add(Finding::new(AGENT_GUARDED, Some(&target.settings_file()), message));
        }
        for obstacle in obstacles {
            let rule = match obstacle.cause {
                Cause::FileDropped => AGENT_DROPS_FILE,
                // That is an incomplete install, which is reported for every agent alike.
                Cause::StopEntryMissing => continue,
                Cause::SwitchedOff => AGENT_HOOKS_OFF,
                Cause::AwaitsConsent => AGENT_AWAITS_CONSENT,
            };
            let message = format!("{}: {}", target.agent, obstacle.message);
            report.add(Finding::new(rule, Some(&obstacle.file), message));
        }
    }
}
