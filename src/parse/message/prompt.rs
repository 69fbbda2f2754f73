//! Reads what a person's prompt asks for.

use super::markdown;
use super::phrases::Phrases;
use super::sentence::Spans;

/// These count only at the start of a sentence.
const ORDERS: Phrases =
    Phrases("stop here|stop there|stop now|stop for|pause|hold off|remember|note that|we use|i prefer");
const STOPS: Phrases = Phrases(
    "let us stop|stop here|stop there|for today|tomorrow|call it a day|\
     今日はここまで|一旦止め|一旦ここまで|中断して|ストップ|明日|여기까지|멈춰|내일|先停|到此为止|到此為止|明天",
);
const PLANS: Phrases = Phrases(
    "do not code|do not implement|do not start|do not write any|do not change anything|do not make any|do not do anything|\
     no code yet|just plan|only plan|plan only|just outline|just explain|just tell me|just describe|your plan|\
     what would you|what will you|how would you|what is next|\
     計画だけ|方針だけ|実装しないで|実装はしないで|実装はまだ|まだ実装|계획만|구현하지 마|先不要|不要实现|不要實作|只要计划|只要計劃",
);
const PREFERENCES: Phrases = Phrases(
    "from now on|in future|in the future|going forward|next time|今後は|次回から|覚えて|앞으로|기억해|以后|以後|记住|記住",
);
const NOTES: Phrases = Phrases(
    "for later|do later|remind me|make a note|note down|note these|jot down|add a todo|add a task|add todos|add tasks|\
     as a todo|as todos|backlog|\
     後でやる|あとでやる|メモして|タスクに追加|todoに追加|나중에|메모해|稍后|稍後|记下|記下|待办|待辦",
);
/// A longer prompt is a specification or a pasted log, in which such words are about something else.
const LONGEST_PROMPT: usize = 1_000;

/// Whether it asks the agent to stop, only to plan, or to keep a preference in mind. "I'll…" is then the right answer.
pub fn asks_to_hold(prompt: &str) -> bool {
    any_sentence(prompt, |text| {
        text == "stop"
            || ORDERS.start(text)
            || [STOPS, PLANS, PREFERENCES].iter().any(|words| words.are_in(text))
    })
}

/// Whether it asks the agent to write something down that is not to be done now.
pub fn asks_to_note(prompt: &str) -> bool {
    any_sentence(prompt, |text| NOTES.are_in(text))
}

/// Whether it only wants to know something. "Can you fix it?" wants work.
pub fn asks_to_know(prompt: &str) -> bool {
    const QUESTIONS: Phrases =
        Phrases("what|why|which|where|how|who|is|are|did|does|explain|summarize|summarise");
    const CJK_QUESTIONS: Phrases = Phrases("なぜ|何|どう|왜|무엇|뭐|为什么|為什麼|什么|什麼|哪");
    let is_question =
        |text: &str| QUESTIONS.start(text) || (text.ends_with('?') && CJK_QUESTIONS.are_in(text));
    any_sentence(prompt, is_question) && !any_sentence(prompt, |text| !is_question(text))
}

/// Whether it asks for one item of a list, and not for all.
pub fn asks_for_one_item(prompt: &str) -> bool {
    const ONE: Phrases = Phrases(
        "only the first|just the first|only the next|just the next|the next item|the next task|one item|one task|\
         only step|just step|1 only",
    );
    const ALL: Phrases = Phrases(
        "all|each|every|until|through|the rest|at a time|move on|go on|continue|keep going|repeat|finish one",
    );
    any_sentence(prompt, |text| ONE.are_in(text)) && !any_sentence(prompt, |text| ALL.are_in(text))
}

/// Whether it starts with a verb for keeping a list, and not for working through one.
pub fn asks_to_write_down(prompt: &str) -> bool {
    const VERBS: Phrases = Phrases("add|put|write|plan|break|list|mark|tick|reorder|commit");
    any_sentence(prompt, |text| VERBS.start(Phrases("please|can you|could you").trim_start(text)))
}

/// Whether it agrees to what the agent has just proposed.
pub fn is_assent(prompt: &str) -> bool {
    const YES: Phrases =
        Phrases("y|yes|yep|yeah|ok|okay|sure|go ahead|do it|please do|はい|お願い|네|응|好|可以|是");
    any_sentence(prompt, |text| YES.start(text))
}

/// Whether it asks the agent to take earlier work back, or to bring the tree to another commit's state.
pub fn asks_to_undo(prompt: &str) -> bool {
    const LEADS: Phrases = Phrases(",|no|ok|okay|actually|please|just|can you|could you|let us");
    const VERBS: Phrases = Phrases("undo|revert|roll back|stash|scrap|discard|throw away");
    /// With another object, as in "discard empty rows", the verb describes a feature.
    const WORK: Phrases =
        Phrases("it|that|this|those|these|everything|all|my|your|the change|the changes|the last|the commit");
    const ORDERS: Phrases =
        Phrases("start over|go back to main|go back to master|cherry-pick|撤销|撤銷|回滚");
    let undoes = |order: &str| {
        let order = LEADS.trim_start(order);
        ORDERS.start(order)
            || VERBS.strip_start(order).is_some_and(|object| object.is_empty() || WORK.start(object))
    };
    any_sentence(prompt, |text| text.split(" and ").any(undoes) || Phrases("元に戻して|되돌려").are_in(text))
}

fn any_sentence(prompt: &str, holds: impl Fn(&str) -> bool) -> bool {
    prompt.len() <= LONGEST_PROMPT
        && markdown::all_sentences(prompt, Spans::Hidden).any(|sentence| holds(&sentence.text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(rule: fn(&str) -> bool, such: &[&str], others: &[&str]) {
        for prompt in such {
            assert!(rule(prompt), "{prompt}");
        }
        for prompt in others {
            assert!(!rule(prompt), "{prompt}");
        }
    }

    #[test]
    fn a_prompt_may_ask_for_no_work_now() {
        check(
            asks_to_hold,
            &[
                "Stop.",
                "Good. Let's stop here.",
                "sketch it, don't implement yet",
                "We use tabs.",
                "今日はここまで。",
            ],
            &["Fix the stop button.", "Why do we use tabs?", "Print \"see you tomorrow\"", "続けて"],
        );
        check(asks_to_note, &["Put the rename on the list for later"], &["Do the rename"]);
    }

    #[test]
    fn a_question_does_not_ask_for_work() {
        check(
            asks_to_know,
            &["What's left? Why?", "残りは何？"],
            &["Can you fix it?", "What is left? Do it.", ""],
        );
    }

    #[test]
    fn asking_for_one_item_differs_from_asking_for_each_in_turn() {
        let others = ["Go, one task at a time.", "Take the next task. Repeat until none is left."];
        check(asks_for_one_item, &["Do only the first item.", "do the next task"], &others);
    }

    #[test]
    fn a_request_to_undo_must_be_about_earlier_work() {
        let such =
            ["No, revert that.", "undo", "stash this for now", "Put it on a branch and go back to main."];
        check(asks_to_undo, &such, &["Don't undo it.", "Discard empty rows.", "Go back and fix the test."]);
    }
}
