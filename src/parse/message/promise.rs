//! Finds a message that breaks off, or whose last sentence announces more work.

use super::ending::End;
use super::markdown::Kind;
use super::sentence::{Spans, sentences};
use super::{intent, phrases};

/// Why a message is not how a turn should end.
#[derive(Debug, Clone, PartialEq)]
pub struct Promise {
    pub rule: PromiseRule,
    /// The text as the agent wrote it.
    pub sentence: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PromiseRule {
    /// It ends in a tool call that was written as text, and so never ran.
    ToolCall,
    /// It ends in a colon.
    Colon,
    /// Its last sentence says what the agent does next.
    Intent,
    /// It has one of `promise.phrases` near its end.
    Phrase,
}

/// The tags that close a tool call, in the formats that models write.
const CALL_TAGS: [&str; 5] = ["invoke", "function_calls", "function", "tool_call", "tool_use"];

pub(super) fn find(message: &str, end: &End, extra_phrases: &[String]) -> Option<Promise> {
    let (kind, last) = end.sentences.first()?;
    let is_last_line = end.last_line == Some(*kind);
    let promise = |rule| Some(Promise { rule, sentence: last.as_written() });
    if is_last_line && ends_in_tool_call(message) {
        promise(PromiseRule::ToolCall)
    } else if is_last_line && message.trim_end().trim_end_matches('*').ends_with([':', '：']) {
        promise(PromiseRule::Colon)
    } else if is_last_line && *kind == Kind::Prose && intent::is_stated(&last.text, end.length) {
        promise(PromiseRule::Intent)
    } else {
        with_phrase(end, extra_phrases)
    }
}

fn ends_in_tool_call(message: &str) -> bool {
    let tag = message.trim_end().strip_suffix('>').and_then(|rest| rest.rsplit_once("</"));
    // A tag may have a namespace.
    tag.and_then(|(_, name)| name.rsplit(':').next()).is_some_and(|name| CALL_TAGS.contains(&name))
}

fn with_phrase(end: &End, extra_phrases: &[String]) -> Option<Promise> {
    let plain = extra_phrases.iter().filter_map(|phrase| sentences(phrase, Spans::Hidden).into_iter().next());
    let plain: Vec<_> = plain.map(|phrase| phrase.text.trim_end_matches([':', '?']).to_owned()).collect();
    let has_one = |text: &str| plain.iter().any(|phrase| phrases::find(phrase, text).next().is_some());
    let (_, sentence) = end.sentences.iter().take(3).find(|(_, sentence)| has_one(&sentence.text))?;
    Some(Promise { rule: PromiseRule::Phrase, sentence: sentence.as_written() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse::message::{Ending, ending};

    fn found(message: &str, phrases: &[String]) -> Option<(PromiseRule, String)> {
        match ending(message, phrases) {
            Ending::Promise(promise) => Some((promise.rule, promise.sentence)),
            _ => None,
        }
    }

    #[test]
    fn each_rule_gives_the_sentence_as_written() {
        for (message, rule, sentence) in [
            (
                "One down. Now I'll port\nthe `a.rs` half.",
                PromiseRule::Intent,
                "Now I'll port the `a.rs` half.",
            ),
            ("That holds.\n\n**Step 2, the lexer:**", PromiseRule::Colon, "**Step 2, the lexer:**"),
            ("次は字句解析：", PromiseRule::Colon, "次は字句解析："),
            ("Ready?\n<invoke name=\"Read\">\n</invoke>", PromiseRule::ToolCall, "</invoke>"),
        ] {
            assert_eq!(found(message, &[]), Some((rule, sentence.to_owned())), "{message}");
        }
    }

    #[test]
    fn only_the_last_sentence_of_the_last_line_counts() {
        for message in [
            "Let me fix that. It is fixed.",
            "Run this:\n```\nmake\n```",
            "Let me show the result:\n\n| a | b |",
            "The order:\n1. Read the config\n2. Then I'll add the parser.",
            "A call looks so:\n```\n<invoke>\n</invoke>\n```",
            "> Now I'll go on:",
        ] {
            assert_eq!(found(message, &[]), None, "{message}");
        }
    }

    #[test]
    fn extra_phrases_count_outside_quotes_and_code() {
        let phrases = ["Weiter geht's".to_owned(), "MÁS".to_owned(), "brb".to_owned(), " ".to_owned()];
        for message in ["WEITER GEHT’S!", "Ahora más."] {
            assert_eq!(found(message, &phrases), Some((PromiseRule::Phrase, message.to_owned())));
        }
        for message in ["It prints \"brb\".", "See `brb`.", "```\nbrb\n```", "> brb", "Use brbx.", "Fine."] {
            assert_eq!(found(message, &phrases), None, "{message}");
        }
    }
}
