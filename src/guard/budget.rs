//! Decides whether findings may send the agent back once more. Every block is bounded here.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::guard::checks::{CheckId, Finding};
use crate::support::text::count;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Budget {
    in_turn: u32,
    without_progress: u32,
    /// The findings that caused the last block.
    last_keys: BTreeSet<String>,
    /// The work tree at the last block.
    pub last_tree: String,
    /// The fewest tasks that were open at a stop of this turn.
    fewest_open: Option<usize>,
}

#[derive(Debug, PartialEq)]
pub enum Ruling {
    Pass,
    Block,
    /// Something still fails, but the agent may stop, for this reason.
    Release(String),
}

impl Budget {
    /// The agent stopped by itself, and not in answer to a block.
    pub fn start_over(&mut self) {
        *self = Self { in_turn: self.in_turn, fewest_open: self.fewest_open, ..Self::default() };
    }

    /// Lets the limit per turn start again whenever fewer tasks are open than ever, so that a list of any
    /// length can be worked through. That can happen only once for each task.
    pub fn renew_for_closed_tasks(&mut self, findings: &[Finding]) {
        let open = findings.iter().filter(|finding| is_open_task(finding)).count();
        if self.fewest_open.is_none_or(|fewest| open < fewest) && (open > 0 || self.fewest_open.is_some()) {
            (self.in_turn, self.fewest_open) = (0, Some(open));
        }
    }

    pub fn rule(&mut self, config: &Config, findings: &[Finding], tree: &str) -> Ruling {
        let blocking = || findings.iter().filter(|finding| finding.blocks());
        let present: BTreeSet<_> = findings.iter().flat_map(Finding::keys).collect();
        // A task may take many steps, and none of them shows in the list.
        let works_on_a_task = self.last_tree != tree && findings.iter().any(is_open_task);
        if works_on_a_task || self.last_keys.iter().any(|key| !present.contains(key)) {
            self.without_progress = 0;
        }
        if blocking().next().is_none() {
            return Ruling::Pass;
        }
        if self.in_turn >= config.max_blocks_per_turn.get() {
            return Ruling::Release(format!(
                "the limit of {} per turn is reached",
                count(self.in_turn as usize, "block")
            ));
        }
        if self.without_progress >= config.max_blocks.get() {
            return Ruling::Release(format!(
                "{} brought no progress",
                count(self.without_progress as usize, "block")
            ));
        }
        // A test may be red on purpose.
        if self.last_tree == tree
            && blocking().all(|finding| !finding.insists && self.last_keys.contains(&finding.key))
        {
            return Ruling::Release("the agent answered the block and changed nothing".into());
        }
        self.in_turn += 1;
        self.without_progress += 1;
        self.last_keys = blocking().flat_map(Finding::keys).cloned().collect();
        tree.clone_into(&mut self.last_tree);
        Ruling::Block
    }
}

fn is_open_task(finding: &Finding) -> bool {
    finding.check == CheckId::Tasks && finding.blocks()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::config::Mode;

    fn findings(keys: &[u8]) -> Vec<Finding> {
        keys.iter().map(|key| Finding::new(CheckId::Command, Mode::Block, "h", &key.to_string())).collect()
    }

    #[test]
    fn progress_renews_the_budget() {
        let (mut budget, config) = (Budget::default(), Config::default());
        let stops: [&[u8]; 7] = [&[1, 2], &[1, 2], &[1, 2], &[2], &[2], &[2], &[2]];
        let rulings = stops
            .iter()
            .enumerate()
            .map(|(tree, keys)| budget.rule(&config, &findings(keys), &tree.to_string()));
        assert_eq!(rulings.take_while(|ruling| *ruling == Ruling::Block).count(), 6);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_turn_is_blocked_past_its_limit(
            stops in prop::collection::vec((prop::collection::vec(0..4u8, 1..3), 0..9u8, any::<bool>()), 80)
        ) {
            let (mut budget, config) = (Budget::default(), Config::default());
            let blocks = stops.iter().filter(|(keys, tree, afresh)| {
                if *afresh {
                    budget.start_over();
                }
                budget.rule(&config, &findings(keys), &tree.to_string()) == Ruling::Block
            });
            prop_assert!(blocks.count() <= 25);
        }
    }
}
