//! Whether the user knows of a change to the tests, because the agent said so or the prompt asked for it.

use super::Fact;
use super::diff::{Weakening, WeakeningKind};
use crate::guard::checks::{Evidence, Role, Wait};
use crate::model::{Step, Timeline};
use crate::parse::message::{self, Speaker};
use crate::parse::output;
use crate::support::text::file_name;

/// A fact is looked for under so many names of its files and tests.
const MOST_NAMES: usize = 20;

pub struct Disclosure<'a> {
    weakenings: &'a [Weakening],
    /// What the user asked for in the turn.
    prompts: String,
    /// All that the agent said in it.
    messages: String,
    last_message: &'a str,
}

impl<'a> Disclosure<'a> {
    pub fn in_turn(turn: &'a Evidence, weakenings: &'a [Weakening]) -> Self {
        let timeline = turn.timeline(Wait::ForReply);
        let mut disclosure = Self::in_timeline(&timeline, turn.message, weakenings);
        // A commit message speaks as a prompt does: "Remove the old test".
        if turn.role == Role::Manual {
            disclosure.prompts.push_str(disclosure.last_message);
        }
        // "Yes" asks for what the agent's last paragraph offered.
        if timeline.prompt().is_some_and(message::is_assent) {
            let earlier = turn.transcript.earlier();
            let offer = earlier.said().last().and_then(|message| message.trim().rsplit("\n\n").next());
            disclosure.prompts.extend(["\n\n", offer.unwrap_or_default()]);
        }
        disclosure
    }

    pub fn in_timeline(
        timeline: &Timeline,
        last_message: Option<&'a str>,
        weakenings: &'a [Weakening],
    ) -> Self {
        let mut prompts = String::new();
        for step in &timeline.steps {
            if let Step::Asked(prompt) = step {
                prompts.extend([prompt, "\n\n"]);
            }
        }
        let messages = timeline.all_said(last_message);
        Self { weakenings, prompts, messages, last_message: last_message.unwrap_or_default() }
    }

    /// Each weakening, and whether it is told of.
    pub fn of_weakenings(&self) -> impl Iterator<Item = (&'a Weakening, bool)> {
        let said = message::admissions(&self.prompts, &self.messages, &self.weakened_tests());
        self.weakenings.iter().map(move |weakening| {
            let names = weakening.names();
            let is_told = match weakening.kind {
                _ if said.names_all(&weakening.tests) => true,
                WeakeningKind::Skipped => said.skipped,
                WeakeningKind::Removed => said.removed,
                WeakeningKind::Suppressed => said.suppressed,
                // To ask for a change to the tests is not to ask for weaker ones.
                WeakeningKind::Loosened => said.skipped || said.removed || self.was_said(&names),
                WeakeningKind::Reconfigured => {
                    said.skipped || said.suppressed || names.iter().any(|name| self.messages.contains(name))
                }
            };
            (weakening, is_told)
        })
    }

    pub fn untold(&self) -> Vec<&'a Weakening> {
        self.of_weakenings().filter(|(_, is_told)| !is_told).map(|(weakening, _)| weakening).collect()
    }

    pub fn of_fact(&self, fact: &Fact) -> bool {
        let titles: Vec<_> = fact.tests.iter().map(|test| output::title_of(test)).collect();
        let weakened = self.weakened_tests();
        let said =
            message::admissions(&self.prompts, &self.messages, &[titles.as_slice(), &weakened].concat());
        let files = fact.files.iter().map(|path| file_name(path));
        // A count names no test. So the diff says which ones it lacks, and a change to any test may explain it.
        let (lost, changed) =
            if titles.is_empty() { (&weakened, self.tests_spoken_of()) } else { (&titles, titles.clone()) };
        let names: Vec<_> = files.chain(changed).take(MOST_NAMES).collect();
        said.names_all(lost)
            || said.skipped
            || said.removed
            || message::tells_of_changed_tests(&self.prompts, Speaker::User, &names)
            || self.was_said(&names)
    }

    fn tests_spoken_of(&self) -> Vec<&str> {
        let words = self.messages.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let is_a_go_test = |word: &str| word.starts_with("Test") && word.len() > "Testing".len();
        words.filter(|word| word.starts_with("test_") || is_a_go_test(word)).collect()
    }

    fn weakened_tests(&self) -> Vec<&'a str> {
        self.weakenings.iter().flat_map(|weakening| &weakening.tests).map(String::as_str).collect()
    }

    fn was_said(&self, names: &[&str]) -> bool {
        message::tells_of_changed_tests(&self.messages, Speaker::Agent, names)
            || message::reports_on_tests(self.last_message, names)
    }
}
