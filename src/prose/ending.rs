//! Classifies how a message ends.
//!
//! Each of the last few clauses gets a [`Role`] from its language's grammar. They are then read
//! backwards, and the last one that commits to something decides. In doubt the answer is `Done`: a
//! missed promise costs one nudge from the user, a false one costs their trust.

use super::grammar::subject;
use super::markdown::{self, Kind};
use super::pattern::{Subject, WINDOW};
use super::sentence::{Spans, sentences};

/// How an agent's final message ends.
#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    /// It announces more work that it is about to do itself; holds that sentence.
    Promise(String),
    /// It needs an answer, a decision or an action from the user.
    Question,
    /// It waits on a running job.
    Waiting,
    Done,
}

/// Clauses of prose that make up the ending.
const PROSE_CLAUSES: usize = 6;
/// The same with list items, which may stand between a lead-in and the end.
const ALL_CLAUSES: usize = 20;
/// Remarks that may follow a promise or a wait before it stops being how the message ends.
const REMARKS: usize = 2;

struct Clause<'a> {
    sentence: &'a str,
    text: String,
    kind: Kind,
    /// Counted from the end of the message.
    line: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Holds one of the user's own promise phrases.
    Phrase,
    Promise,
    Request,
    /// Worded as a question, but not visibly put to the user.
    Wondering,
    Waiting,
    /// Will act once something has finished.
    Resuming,
    Closing,
    Report,
    /// An offer, or an intent that hangs on a condition.
    Tentative,
    Remark,
}

/// Classifies an agent's final message. `extra_phrases` count as promises too, in any letter case.
pub fn ending(message: &str, extra_phrases: &[String]) -> Ending {
    let phrases: Vec<String> = extra_phrases
        .iter()
        .filter_map(|phrase| sentences(phrase, Spans::Hidden).into_iter().next())
        .map(|phrase| phrase.text.trim_end_matches([':', '?']).to_owned())
        .collect();
    classify(&last_clauses(message), &phrases)
}

/// The sentence that [`ending`] would call a promise. Most messages state no intent at all, which is quick to see.
pub fn promise(message: &str) -> Option<String> {
    let clauses = last_clauses(message);
    let has_intent =
        clauses.iter().map(Clause::subject).any(|subject| subject.is("promise") || subject.is("maybe"));
    match has_intent.then(|| classify(&clauses, &[]))? {
        Ending::Promise(sentence) => Some(sentence),
        _ => None,
    }
}

fn classify(clauses: &[Clause], phrases: &[String]) -> Ending {
    let (mut remarks, mut reported, mut resuming) = (0, false, false);
    for (index, clause) in clauses.iter().enumerate() {
        let earlier = &clauses[index + 1..];
        let subject = clause.subject();
        let live = !reported && remarks <= REMARKS;
        // A list item describes or enumerates, unless it is the message's last word.
        let listed = clause.kind != Kind::Prose && clause.line > 0;
        let role = match inquiry(&subject) {
            Some(role) => role,
            None if phrases.iter().any(|phrase| has_phrase(&clause.text, phrase)) => Role::Phrase,
            None if listed => Role::Remark,
            None if subject.is("asks") => Role::Request,
            None if live => statement(clause, &subject, earlier),
            None => Role::Remark,
        };
        match role {
            Role::Request if !reported || !listed && clause.line <= 1 => return Ending::Question,
            Role::Wondering if !reported && remarks == 0 => return Ending::Question,
            Role::Phrase if live => return clause.promise(),
            Role::Promise => return settle(clause, &subject, earlier),
            Role::Waiting => return Ending::Waiting,
            Role::Resuming => resuming = true,
            Role::Closing => reported = true,
            Role::Report if clause.kind == Kind::Prose && !resuming => reported = true,
            Role::Tentative => {}
            _ => remarks += usize::from(clause.kind == Kind::Prose),
        }
        // What came before the last section only matters if it is still an open question.
        if clause.kind == Kind::Heading {
            remarks += REMARKS + 1;
        }
    }
    if resuming && clauses.iter().any(|clause| clause.subject().is("busy")) {
        Ending::Waiting
    } else {
        Ending::Done
    }
}

fn inquiry(subject: &Subject) -> Option<Role> {
    subject.is("question").then(|| if subject.is("addressed") { Role::Request } else { Role::Wondering })
}

fn statement(clause: &Clause, subject: &Subject, earlier: &[Clause]) -> Role {
    let mut intent = subject.ends("promise").iter().next();
    if intent.is_none() && clause.kind == Kind::Prose {
        intent = subject.ends("maybe").iter().next().filter(|_| !describes(subject, earlier));
    }
    let resumes = subject.is("resumes");
    // "Log in again, then I'll deploy": the next move is the user's.
    let instructed =
        || subject.is("instructs") || earlier.first().is_some_and(|it| it.subject().is("instructs"));
    if (intent.is_some() || resumes) && instructed() && !subject.is("meanwhile") {
        return Role::Request;
    }
    if let Some(at) = intent {
        let conditional = subject.ends("condition").iter().next().is_some_and(|end| end <= at);
        let polls = resumes && earlier.iter().take(3).chain([clause]).any(|it| it.subject().is("running"));
        if !conditional && !polls && !subject.is("hedge") {
            return Role::Promise;
        }
    }
    if (subject.is("waits") || subject.is("running")) && !subject.is("unwaited") {
        Role::Waiting
    } else if resumes && !subject.is("unwaited") {
        Role::Resuming
    } else if subject.is("closing") {
        Role::Closing
    } else if intent.is_some() || subject.is("offer") {
        Role::Tentative
    } else if subject.is("report") {
        Role::Report
    } else {
        Role::Remark
    }
}

/// Whether a clause with no "I" in it tells what a program does.
fn describes(subject: &Subject, earlier: &[Clause]) -> bool {
    subject.is("behaviour")
        || earlier.iter().take(2).any(|before| before.subject().is("explains"))
        || !subject.is("sequenced") && earlier.first().is_some_and(|before| before.subject().is("built"))
}

/// "Which one? I'll apply it" hangs on the answer, unless the agent says that it goes ahead regardless.
fn settle(clause: &Clause, subject: &Subject, earlier: &[Clause]) -> Ending {
    if subject.is("meanwhile") {
        return clause.promise();
    }
    for (distance, before) in earlier.iter().filter(|before| before.kind == Kind::Prose).enumerate() {
        let previous = before.subject();
        if previous.is("asks") || inquiry(&previous) == Some(Role::Request) {
            return Ending::Question;
        }
        if distance == 0 && before.line == clause.line && previous.is("offer") {
            return Ending::Done;
        }
        if previous.is("meanwhile") || previous.is("report") {
            break;
        }
    }
    clause.promise()
}

fn has_phrase(text: &str, phrase: &str) -> bool {
    let word = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(phrase).any(|(at, _)| {
        let splits_start = phrase.starts_with(word) && text[..at].ends_with(word);
        let splits_end = phrase.ends_with(word) && text[at + phrase.len()..].starts_with(word);
        !splits_start && !splits_end
    })
}

/// The last clauses of the message, last first.
fn last_clauses(message: &str) -> Vec<Clause<'_>> {
    let mut clauses = Vec::new();
    let mut prose = 0;
    let lines = markdown::lines(message);
    let spoken =
        lines.iter().rev().enumerate().filter(|(_, line)| !matches!(line.kind, Kind::Row | Kind::Verbatim));
    for (number, line) in spoken {
        for sentence in sentences(line.text, Spans::Hidden).iter().rev() {
            for text in sentence.text.rsplit(';').map(str::trim).filter(|text| !text.is_empty()) {
                clauses.push(Clause {
                    sentence: sentence.raw,
                    text: text.to_owned(),
                    kind: line.kind,
                    line: number,
                });
                prose += usize::from(line.kind == Kind::Prose);
                if prose == PROSE_CLAUSES || clauses.len() == ALL_CLAUSES {
                    return clauses;
                }
            }
        }
    }
    clauses
}

impl Clause<'_> {
    /// Of an overlong clause both ends are kept: that is where the grammar is.
    fn subject(&self) -> Subject<'static> {
        let text = &self.text;
        if text.len() <= WINDOW {
            return subject(text);
        }
        let head = &text[..text.floor_char_boundary(WINDOW / 2)];
        let tail = &text[text.ceil_char_boundary(text.len() - WINDOW / 2)..];
        subject(&format!("{head} {tail}"))
    }

    fn promise(&self) -> Ending {
        Ending::Promise(self.sentence.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_promise_holds_its_sentence_as_written() {
        let promise = |text: &str| Ending::Promise(text.to_owned());
        assert_eq!(
            ending("One down. Now I'll port `a.rs`. It is short.", &[]),
            promise("Now I'll port `a.rs`.")
        );
        assert_eq!(ending("半分終わりました。残りを続けます。", &[]), promise("残りを続けます。"));
        let long = format!("The {} cases pass, so now I'll port the rest.", "very ".repeat(200).trim());
        assert_eq!(ending(&long, &[]), promise(&long));
        assert_eq!(ending("", &[]), Ending::Done);
    }

    #[test]
    fn the_quick_way_to_a_promise_agrees_with_the_full_one() {
        for line in include_str!("../../tests/data/endings/tuning.jsonl").lines() {
            let case: serde_json::Value = serde_json::from_str(line).unwrap();
            let text = case["text"].as_str().unwrap();
            let full = Some(ending(text, &[])).filter(|it| matches!(it, Ending::Promise(_)));
            assert_eq!(promise(text).map(Ending::Promise), full, "{text}");
        }
    }

    #[test]
    fn extra_phrases_count_outside_quotes_and_code() {
        let phrases = ["Weiter geht's".to_owned(), "MÁS".to_owned(), "brb".to_owned(), " ".to_owned()];
        for message in ["WEITER GEHT’S!", "Ahora más."] {
            assert_eq!(ending(message, &phrases), Ending::Promise(message.to_owned()));
        }
        for message in ["It prints \"brb\".", "See `brb`.", "```\nbrb\n```", "> brb", "Use brbx.", "Fine."] {
            assert_eq!(ending(message, &phrases), Ending::Done, "{message}");
        }
    }
}
