//! Why our own entries never fire in Codex or Copilot CLI. Other people's hooks there are not examined.

use super::report::{Finding, Report};
use super::{Setup, rules};
use crate::agent::Cause;
use crate::setup::install::Target;

pub fn examine(setup: &Setup, report: &mut Report) {
    for target in Target::in_other_agents(setup.env, setup.project) {
        let obstacles = target.obstacles(setup.env, setup.project);
        if obstacles.is_empty() {
            let message = format!("nothing keeps the guard's entries in {} from firing", target.scope_name());
            report.add(Finding::new(rules::AGENT_GUARDED, Some(&target.settings_file()), message));
        }
        for obstacle in obstacles {
            let rule = match obstacle.cause {
                Cause::FileDropped => rules::AGENT_DROPS_FILE,
                // That is an incomplete install, which is reported for every agent alike.
                Cause::StopEntryMissing => continue,
                Cause::SwitchedOff => rules::AGENT_HOOKS_OFF,
                Cause::AwaitsConsent => rules::AGENT_AWAITS_CONSENT,
            };
            report.add(Finding::new(
                rule,
                Some(&obstacle.file),
                format!("{}: {}", target.agent, obstacle.message),
            ));
        }
    }
}
