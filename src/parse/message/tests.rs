//! Accuracy on the model-labelled messages in `tests/data/endings`, and robustness on any text.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::*;

#[derive(Default)]
struct Score {
    promises: usize,
    caught: usize,
    others: usize,
    false_alarms: usize,
    false_waits: usize,
    exact: usize,
}

/// Prints the figures per language (see them with `--nocapture`) and returns the total.
fn score(cases: &str) -> Score {
    let mut scores = BTreeMap::<String, Score>::new();
    for line in cases.lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let [language, label, text] = ["lang", "label", "text"].map(|key| case[key].as_str().unwrap());
        let found = match ending(text, &[]) {
            Ending::Promise(_) => "promise",
            Ending::Question => "question",
            Ending::Waiting => "waiting",
            Ending::Done => "done",
        };
        for key in ["all", language] {
            let score = scores.entry(key.to_owned()).or_default();
            score.exact += usize::from(found == label);
            score.false_waits += usize::from(found == "waiting" && found != label);
            if label == "promise" {
                score.promises += 1;
                score.caught += usize::from(found == "promise");
            } else {
                score.others += 1;
                score.false_alarms += usize::from(found == "promise");
            }
        }
    }
    for (language, Score { promises, caught, others, false_alarms, false_waits, exact }) in &scores {
        println!(
            "{language}: {caught}/{promises} promises caught, {false_alarms}/{others} false alarms, \
             {false_waits} false waits, {exact}/{} labels right",
            promises + others
        );
    }
    scores.remove("all").unwrap()
}

/// Nothing may be tuned on this set. To use its misses, move it into the tuning set and write a new one.
#[test]
fn held_out_messages_meet_the_limits() {
    let score = score(include_str!("../../../tests/data/endings/held-out.jsonl"));
    assert!(score.caught * 100 >= score.promises * 70);
    assert!(score.false_alarms * 100 <= score.others * 4);
}

#[test]
fn tuning_messages_stay_right() {
    let score = score(include_str!("../../../tests/data/endings/tuning.jsonl"));
    assert!(score.caught * 100 >= score.promises * 70);
    assert!(score.false_alarms * 100 <= score.others);
    assert_eq!(score.false_waits, 0);
}

#[test]
fn many_names_with_spaces_are_looked_up_in_a_long_text() {
    let text = (0..5_000).step_by(2).map(|n| format!("`my docs/note {n}.md` ")).collect::<Vec<_>>().concat();
    let mentions = Mentions::new(&text);
    assert!((0..5_000).all(|n| mentions.covers(&format!("my docs/note {n}.md")) == (n % 2 == 0)));
}

/// Bits of Markdown and of prose, with `¦` between them.
const PIECES: &str = "`¦```¦\n¦\r\n¦ ¦    ¦'¦’¦\"¦「¦」¦~~¦- ¦1. ¦# ¦> ¦.¦。¦?¦;¦:¦,¦(¦](¦*¦{¦}¦/¦\\¦://¦§¦¤¦İ¦n't¦I'll ¦\
    a.rs¦ and ¦updated ¦続けます¦하겠습니다¦繼續¦\u{3000}¦|";

fn text() -> impl Strategy<Value = String> {
    let pieces: Vec<_> = PIECES.split('¦').map(str::to_owned).collect();
    let piece = prop_oneof![4 => prop::sample::select(pieces), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..300).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_text_panics(text in text(), other in text()) {
        Mentions::new(&text).covers(&other);
        ending(&text, &[other]);
        claimed_changes(&text);
        admissions(&text, &text, &["test_a"]);
        success_claims(&text);
    }

    #[test]
    fn a_code_fence_says_nothing(text in text()) {
        let fenced = format!("~~~\n{}\n~~~", text.replace('~', ""));
        prop_assert_eq!(ending(&fenced, &[]), Ending::Done);
        prop_assert_eq!(claimed_changes(&fenced), [""; 0]);
        prop_assert_eq!(success_claims(&fenced), []);
        prop_assert_eq!(admissions(&fenced, &fenced, &[]), Admissions::default());
    }
}
