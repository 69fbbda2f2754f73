//! Labels that take an item off the agent's list: optional, blocked, skipped, human-only.
//!
//! The same words occur in ordinary titles ("Handle blocked users"), so a marker counts only where
//! it is set apart: in brackets, as a tag, before a colon, after a dash, in bold or in capitals.

use super::inline::{self, after_entry, is_in, words};

const MARKERS: &str = "optional|optionally|nice to have|stretch|stretch goal|stretch goals|if time permits|\
    blocked|on hold|paused|deferred|postponed|later|future|someday|icebox|out of scope|post mvp|\
    skip|skipped|cancelled|canceled|declined|dropped|abandoned|obsolete|rejected|wontfix|wont fix|wont do|\
    not needed|not applicable|n a|\
    human|humans|human only|needs human|requires human|for humans|manual|manually|manual only|user action|\
    任意|オプション|オプショナル|保留|ブロック|スキップ|中止|キャンセル|見送り|対象外|スコープ外|不要|対応不要|\
    延期|後回し|将来|手動|手作業|人間|人手|ユーザー作業|ユーザー対応|\
    선택|선택 사항|선택사항|옵션|보류|차단됨|건너뜀|생략|스킵|취소|취소됨|제외|수동|사람|\
    可选|可選|阻塞|已阻塞|受阻|搁置|擱置|暂缓|暫緩|跳过|跳過|已跳过|取消|已取消|手动|人工";

/// Markers that go on to give a reason.
const OPENERS: &str = "blocked by|blocked on|blocked until|waiting for|waiting on|deferred to|deferred until|\
    postponed to|postponed until|on hold until|skipped because|skipped for now|skip for now|superseded by";

/// Nouns that may follow a marker without changing its meaning: "Optional tasks", but not "Optional parameters".
const FILLERS: &str = "task|tasks|item|items|work|step|steps|phase|phases|feature|features|enhancement|\
    enhancements|improvement|improvements|opportunities|idea|ideas|extras|goals|follow|up|ups|action|actions|\
    required|needed|only|check|checks|test|tests|testing|verification|review|qa|\
    タスク|項目|作業|対応|確認|テスト|中|の|済み|済|작업|항목|확인|테스트|중|任务|任務|项|操作|测试|验证";

/// Words that may come before the marker in a heading.
const LEAD_INS: &str = "remaining|other|additional|currently|phase|step|part";

/// Assignees who are people. Not markers: "User: add a login page" names a part of the product.
const PEOPLE: &str = "user|users|me|owner|ユーザー|ユーザ|人|사용자|유저|用户|用戶|使用者|人类";

const LEGENDS: &str = "legend|status legend|status key|notation|凡例|ステータス凡例|범례|图例|圖例";

/// Longer text is a sentence, and capping it bounds the work per title.
const MAX_LABEL_BYTES: usize = 200;

/// Whether the Markdown `title` of an item carries a label or is struck out.
pub fn exempts_item(title: &str) -> bool {
    if is_struck_out(title) {
        return true;
    }
    let text = inline::prose(title);
    has_tag(&text)
        || is_done_by_hand(&text)
        || has_bracketed_label(&text)
        || has_label_at_an_end(&text)
        || has_emphasised_label(title)
        || has_shouted_label(&text)
}

/// Whether a heading, or a line that introduces a list, exempts everything under it.
pub fn exempts_section(heading: &str) -> bool {
    let text = inline::prose(heading);
    let name = words(text.split(['(', '（']).next().unwrap_or_default());
    let name: Vec<_> = name.split(' ').skip_while(|word| is_id(word) || is_in(LEAD_INS, word)).collect();
    is_marker(&name.join(" ")) || text.split(['/', '&', '・']).all(is_label) || exempts_item(heading)
}

/// Whether a heading introduces an explanation of the marks.
pub fn is_legend(heading: &str) -> bool {
    is_in(LEGENDS, &words(heading))
}

/// Whether everyone in an assignee cell is a person.
pub fn only_people(cell: &str) -> bool {
    let names = words(cell);
    is_marker(&names) || names.split(' ').all(|name| is_in(PEOPLE, name) || is_in(MARKERS, name))
}

/// For a status cell, where a marker counts even if it is not set apart.
pub fn starts_with_marker(words: &str) -> bool {
    after_entry(MARKERS, words).is_some()
}

/// Whether `text` is a marker, alone or followed by a reason: "blocked: no API key".
pub fn is_label(text: &str) -> bool {
    let head = text.split([':', '：', ',', '、', '，', ';', '(', '（', '—', '–']).next().unwrap_or_default();
    let head = head.split(" - ").next().unwrap_or_default();
    head.len() <= MAX_LABEL_BYTES && is_marker(&words(head))
}

fn is_marker(words: &str) -> bool {
    if after_entry(OPENERS, words).is_some() {
        return true;
    }
    let Some(mut rest) = after_entry(MARKERS, words) else { return false };
    while let Some(shorter) = after_entry(FILLERS, rest) {
        rest = shorter;
    }
    rest.is_empty()
}

/// `T012`, `3.1`, `[P]`, an emoji: what comes before the title proper.
fn is_id(word: &str) -> bool {
    (word.is_ascii() && word.contains(|c: char| c.is_ascii_digit()))
        || (word.starts_with('[') && word.ends_with(']'))
        || !word.contains(char::is_alphabetic)
}

fn without_ids(text: &str) -> &str {
    let ids: usize = text.split_inclusive(' ').take_while(|word| is_id(word.trim_end())).map(str::len).sum();
    &text[ids..]
}

fn is_struck_out(title: &str) -> bool {
    let Some(struck) = without_ids(title).strip_prefix("~~").or_else(|| title.strip_prefix("~~")) else {
        return false;
    };
    // "~~Old~~ New wording" is a correction.
    struck.split_once("~~").is_some_and(|(_, rest)| !rest.trim_start().starts_with(char::is_alphanumeric))
}

/// "手動で確認する" and "手動テスト" are a person's; "手動保存を実装する" is a feature to build.
fn is_done_by_hand(text: &str) -> bool {
    let has_any = |words: &[&str]| words.iter().any(|word| text.contains(word));
    has_any(&["手動で", "手動テスト", "手動確認", "手動作業"])
        && !has_any(&["自動", "実装", "追加", "機能", "ように"])
}

fn has_tag(text: &str) -> bool {
    text.split(' ')
        .any(|word| word.starts_with("blocked-by:") || word.strip_prefix(['@', '#']).is_some_and(is_label))
}

fn has_bracketed_label(text: &str) -> bool {
    let title_start = text.len() - without_ids(text).len();
    let mut open = None;
    for (at, c) in text.char_indices() {
        match c {
            '(' | '[' | '（' | '【' | '［' => open = Some((at, c)),
            ')' | ']' | '）' | '】' | '］' => {
                let Some((start, opener)) = open.take() else { continue };
                let rest = text[at + c.len_utf8()..].trim_start();
                // In "Add an (optional) port to the URL" the label describes the port, and not the item.
                let mid_sentence = opener == '('
                    && start > title_start
                    && rest.starts_with(|c: char| c.is_ascii_lowercase());
                let inside = &text[start + opener.len_utf8()..at];
                if !mid_sentence && (is_label(inside) || is_label(without_ids(inside))) {
                    return true;
                }
            }
            _ => {}
        }
    }
    false
}

/// "Optional: add a cache", "Add a cache - skipped".
fn has_label_at_an_end(text: &str) -> bool {
    let text = without_ids(text);
    let sets_one_apart = |separator: &str| {
        text.contains(separator) && text.split(separator).any(|part| !part.contains(',') && is_label(part))
    };
    [": ", "：", " - ", " -- ", "—", " – ", "→", ". ", "。"].into_iter().any(sets_one_apart)
        || text.split_once(':').is_some_and(|(head, _)| is_label(head))
        || text.split_once(" - ").is_some_and(|(_, tail)| is_label(tail))
        || text.split_once(", ").is_some_and(|(_, tail)| after_entry(OPENERS, &words(tail)).is_some())
}

/// "**Optional** Add a cache", "Add a cache *skipped*".
fn has_emphasised_label(title: &str) -> bool {
    let title = without_ids(title);
    ["**", "*", "_"].iter().any(|mark| {
        let first = title.strip_prefix(mark).and_then(|rest| rest.split_once(mark)).map(|(label, _)| label);
        let last = title.strip_suffix(mark).and_then(|rest| rest.rsplit_once(mark)).map(|(_, label)| label);
        first.into_iter().chain(last).any(is_label)
    })
}

/// A first or last word in capitals, or one that stands alone in a script without spaces.
fn has_shouted_label(text: &str) -> bool {
    let text = without_ids(text);
    let Some((first, _)) = text.split_once(' ') else { return false };
    let is_shouted = |word: &str| word.is_ascii() && !word.contains(char::is_lowercase) && is_label(word);
    let is_unspaced_label =
        |word: &str| word.starts_with(|c| matches!(c, '\u{3040}'..='\u{9fff}')) && is_label(word);
    let last = text.rsplit(' ').next().unwrap_or_default();
    let has_two_words = text.split(' ').count() == 2;
    [first, last].into_iter().any(|word| is_shouted(word) || (has_two_words && is_unspaced_label(word)))
}
