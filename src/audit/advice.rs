//! The most useful piece of advice for the figures.

use super::Audit;
use crate::support::text::count;

impl Audit {
    pub fn advice(&self, is_installed: bool) -> String {
        // Once there are stops from after the install, the earlier ones need no advice.
        let now = if self.after_install.true_stops > 0 { &self.after_install } else { &self.total };
        let broken: usize = now.hooks.values().map(|hook| hook.errors + hook.timeouts).sum();
        let is_common = |part: usize| part > 0 && part * 10 >= now.true_stops;
        let of_stops = |part: usize| format!("{part} of {}", count(now.true_stops, "stop"));
        let remedy = |installed: &'static str| {
            if is_installed { installed } else { "`stopguard init` installs a guard that sends it back." }
        };
        if now.sent_back > 0 {
            let runs = count(now.sent_back, "`claude -p` run");
            format!(
                "A hook sent back {runs}, which then printed a reply to the hook. If you don't want that, begin the hook's script with `stopguard attended || exit 0`."
            )
        } else if let Some(ratio) = self.slowdown() {
            format!(
                "`claude -p` runs take {ratio:.1} times as long as they did. See whether a slow hook reaches them: `stopguard doctor --run`."
            )
        } else if broken > 0 {
            format!(
                "Stop hooks failed or timed out {}, and let the stop through. `stopguard doctor` says why.",
                count(broken, "time")
            )
        } else if is_common(now.promised) {
            let remedy = remedy("`stopguard log` shows why the guard let those through.");
            format!("At {} the agent had just promised more. {remedy}", of_stops(now.promised))
        } else if now.unbacked_claims > 0 {
            let remedy = remedy("`stopguard audit --replay` lists them.");
            let stops = count(now.unbacked_claims, "stop");
            format!("At {stops} the agent said that a check passes, with no passing run behind it. {remedy}")
        } else if is_common(now.after_commit) {
            format!(
                "{} came right after a commit. If work was left, give the agent a task file to finish: `stopguard init --tasks FILE`.",
                of_stops(now.after_commit)
            )
        } else if now.true_stops == 0 {
            "There are no stops yet, so there is no advice.".to_owned()
        } else {
            "The agent seldom stops after a promise or a commit, so nothing needs to change.".to_owned()
        }
    }
}
