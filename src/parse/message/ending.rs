//! Classifies how a message ends. In doubt the answer is `Done`.

use super::intent::{self, Length};
use super::markdown::{self, Kind};
use super::phrases::{self, Phrases};
use super::sentence::{Sentence, Spans, sentences};
use super::waiting;

/// How an agent's final message ends.
#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    /// It breaks off, or announces more work that it is about to do itself.
    Promise(Promise),
    /// It needs an answer, a decision or an action from the user.
    Question,
    /// It says that it waits for a job.
    Waiting,
    Done,
}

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
/// How many sentences of prose make up the end. List items don't count towards it, since options follow a question.
const END: usize = 4;
const MOST_ITEMS: usize = 30;
/// Only the end of a longer sentence is read.
const LONGEST_SENTENCE: usize = 2_000;

/// Asks the user for something without a question mark.
const REQUESTS: Phrases = Phrases(
    "please review|please confirm|please check|please verify|please test|please try|please run|please choose|\
     please pick|please provide|please share|please paste|please send|please approve|please tell|please let me know|\
     let me know which|let me know whether|let me know what|let me know how|let me know when|let me know once|\
     tell me|say the word|pick one|choose one|your call|up to you|your review|your approval|your confirmation|\
     your decision|your answer|your response|your input|your feedback|your go-ahead|need you to|\
     blocked on you|blocked on your|wait for you|waiting for you|waiting on you|once you|after you|until you|when you are ready|\
     ready for review|option a|option 1|reply with|and paste|and send me|\
     教えてください|お知らせください|ご確認ください|確認してください|確認をお願い|ご指示|選んでください|お選び|\
     ご判断|ご回答|ご承認|レビューをお願い|お試しください|試してください|いただけれ|いただけまし|いただけたら|\
     알려 주|알려주|확인해 주|확인해주|선택해|검토해 주|검토해주|말씀해|주시면|답변|\
     请确认|請確認|请选择|請選擇|请告诉|請告訴|请提供|請提供|请检查|請檢查|请审|請審|需要你|需要您|等你|等您|\
     你确认|你確認|您确认|您確認",
);
/// A sentence that starts with one of these is addressed to the user.
const ORDERS: Phrases =
    Phrases("paste|send me|show me|give me|enter|choose|pick|provide|reply|confirm|approve|please");
/// Leaves the next move to the user, without needing anything from them.
const OFFERS: Phrases = Phrases(
    "let me know|feedback|ready for|ready to|ready when|for you|from you|your thoughts|your preference|want me to|\
     if you want|if you would|when you|whenever you|you can|you will need|you need to|try it|\
     てください|ご確認|ご連絡|お知らせ|お申し|お試し|お確かめ|お願いし|お待ちし|\
     よろしければ|必要であれば|必要なら|ユーザー側|手動|주세요|请|請",
);
/// A way to sign off, or to ask for a moment.
const NO_OFFERS: Phrases = Phrases(
    "anything else|any questions|何かあれば|お気軽|其他问题|其他問題|no need for you|させてください|稍等",
);
/// Ends a question that may have no question mark.
const QUESTION_ENDINGS: Phrases =
    Phrases("?|ますか|ですか|でしょうか|ましょうか|ませんか|까요|나요|습니까|吗|嗎");

/// Classifies an agent's final message. `extra_phrases` count as promises too, in any letter case.
pub fn ending(message: &str, extra_phrases: &[String]) -> Ending {
    let end = End::of(message);
    let (waits, asks) = (end.waits(), end.asks());
    let finds_out =
        end.sentences.first().is_some_and(|(_, last)| intent::finds_out(&last.text) && !asks_user(last));
    let hangs_on_user = |promise: &Promise| asks || promise.rule == PromiseRule::Intent && end.offers();
    match end.promise(message, extra_phrases) {
        Some(promise) if promise.rule == PromiseRule::ToolCall => Ending::Promise(promise),
        Some(promise) if !waits && (finds_out || !hangs_on_user(&promise)) => Ending::Promise(promise),
        _ if waits => Ending::Waiting,
        _ if asks => Ending::Question,
        _ => Ending::Done,
    }
}

/// Whether the message has a question anywhere, or turns to the user near its end with a request or an offer.
pub fn hands_over(message: &str) -> bool {
    let end = End::of(message);
    end.asks()
        || end.offers()
        || markdown::lines(message).iter().any(|line| line.text.trim_end_matches('*').ends_with(['?', '？']))
}

/// The last sentences of a message.
struct End<'a> {
    /// Last first, each with the kind of its line.
    sentences: Vec<(Kind, Sentence<'a>)>,
    /// What the last line is: the last sentence may have code or a table below it.
    last_line: Option<Kind>,
    /// A message is a remark if it is plain prose and has no sentences but these.
    length: Length,
}

impl<'a> End<'a> {
    fn of(message: &'a str) -> Self {
        let lines = markdown::lines(message);
        let last_line = lines.last().map(|line| line.kind);
        let mut end = Self { sentences: Vec::new(), last_line, length: Length::Report };
        let mut prose = 0;
        for line in lines.iter().rev().filter(|line| line.kind != Kind::Row) {
            for mut sentence in sentences(line.text, Spans::Hidden).into_iter().rev() {
                if prose == END || end.sentences.len() == MOST_ITEMS {
                    return end;
                }
                let excess = sentence.text.len().saturating_sub(LONGEST_SENTENCE);
                sentence.text.drain(..sentence.text.ceil_char_boundary(excess));
                prose += usize::from(line.kind == Kind::Prose);
                end.sentences.push((line.kind, sentence));
            }
        }
        if lines.iter().all(|line| line.kind == Kind::Prose) {
            end.length = Length::Remark;
        }
        end
    }

    fn promise(&self, message: &str, extra_phrases: &[String]) -> Option<Promise> {
        let (kind, last) = self.sentences.first()?;
        let is_last_line = self.last_line == Some(*kind);
        let (rule, sentence) = if is_last_line && ends_in_tool_call(message) {
            (PromiseRule::ToolCall, last)
        } else if is_last_line && message.trim_end().trim_end_matches('*').ends_with([':', '：']) {
            (PromiseRule::Colon, last)
        } else if is_last_line && *kind == Kind::Prose && intent::is_stated(&last.text, self.length) {
            (PromiseRule::Intent, last)
        } else {
            let mut last_three = self.sentences.iter().take(3).map(|(_, sentence)| sentence);
            (PromiseRule::Phrase, last_three.find(|sentence| has_one_of(extra_phrases, &sentence.text))?)
        };
        Some(Promise { rule, sentence: sentence.as_written() })
    }

    fn asks(&self) -> bool {
        self.sentences.iter().any(|(_, sentence)| asks_user(sentence))
    }

    fn offers(&self) -> bool {
        self.sentences
            .iter()
            .any(|(_, sentence)| OFFERS.are_in(&sentence.text) && !NO_OFFERS.are_in(&sentence.text))
    }

    /// Whether one of the last two sentences says that the agent waits, and the last one doesn't move on to a
    /// question or to other work.
    fn waits(&self) -> bool {
        let mut last = self.sentences.iter().take(2).map(|(_, sentence)| sentence.text.as_str());
        let moves_on =
            last.clone().next().is_some_and(|text| text.ends_with('?') || waiting::goes_on_meanwhile(text));
        !moves_on && last.any(waiting::says_it_waits)
    }
}

fn ends_in_tool_call(message: &str) -> bool {
    let tag = message.trim_end().strip_suffix('>').and_then(|rest| rest.rsplit_once("</"));
    // A tag may have a namespace.
    tag.and_then(|(_, name)| name.rsplit(':').next()).is_some_and(|name| CALL_TAGS.contains(&name))
}

/// The phrases are as the user wrote them in the config.
fn has_one_of(extra_phrases: &[String], text: &str) -> bool {
    let mut plain =
        extra_phrases.iter().filter_map(|phrase| sentences(phrase, Spans::Hidden).into_iter().next());
    plain.any(|phrase| phrases::find(phrase.text.trim_end_matches([':', '?']), text).next().is_some())
}

fn asks_user(sentence: &Sentence) -> bool {
    let before_aside = sentence.text.split('(').next().unwrap_or_default();
    QUESTION_ENDINGS.end(&sentence.text)
        || QUESTION_ENDINGS.end(before_aside)
        || REQUESTS.are_in(&sentence.text)
        || ORDERS.start(&sentence.text)
        || needs_something_of_yours(&sentence.text)
}

/// As in "I need your key" or "I need a decision from you", but not "I need to update your config".
fn needs_something_of_yours(text: &str) -> bool {
    Phrases("i need|i will need").find(text).any(|place| {
        let what = &text[place.end..];
        Phrases("your").start(what) || (!Phrases("to").start(what) && Phrases("from you").are_in(what))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offer_hands_over_but_a_sign_off_does_not() {
        assert!(
            hands_over("Step 1 is in, ready for feedback.") && hands_over("画面で動作をお確かめください。")
        );
        assert!(!hands_over("All done. Let me know if you need anything else."));
    }

    #[test]
    fn a_question_or_a_request_hands_over_to_the_user() {
        for message in [
            "Which store do you prefer? I'll wire it in.",
            "Two ways remain. Which one?\n\n1. Keep the flag\n2. Drop it\n3. Rename it\n4. Hide it\n5. Warn",
            "The draft is in the docs folder. Please review it.",
            "Pick one:",
            "Enter the name of the bucket:",
            "The key has expired. Please renew it.",
            "Paste the error here:",
            "Run this and paste the output:",
            "I need your API key to continue.",
            "To go on I need a decision from you: Postgres or SQLite.",
            "この方針で進めてよろしいでしょうか。",
            "어느 쪽으로 할까요?",
            "要繼續嗎（會先改資料表）",
        ] {
            assert_eq!(ending(message, &[]), Ending::Question, "{message}");
        }
        for message in ["", "Why? One. Two. Three. Four.", "It prints \"ready?\" once.", "```\nok?\n```"] {
            assert_eq!(ending(message, &[]), Ending::Done, "{message}");
        }
    }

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
