//! What a checkbox mark or a status cell says about an item.

use super::{inline, labels};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Open,
    Done,
    /// Not finished, but not the agent's to do now.
    Exempt,
}

/// The longest entry that a cell starts with decides, so `完了予定` is not read as `完了`.
const WORDS: [(Status, &str); 3] = [
    (
        Status::Open,
        "todo|to do|open|pending|not started|unstarted|not yet|not done|not implemented|incomplete|\
         unfinished|in progress|inprogress|wip|doing|started|ongoing|underway|partial|partially|planned|\
         ready|queued|backlog|drafted|contexted|hooked|reopened|partly|partly done|partially done|\
         partially complete|half done|not begun|\
         未着手|未完了|未完|未対応|未実装|未実施|未作成|未開始|進行中|作業中|対応中|実装中|実施中|作成中|\
         開発中|着手|仕掛|予定|完了予定|一部完了|部分完了|依頼中|\
         미착수|미완료|미시작|미구현|미진행|시작 전|시작전|진행 중|진행중|작업 중|작업중|개발 중|개발중|예정|\
         완료 예정|부분 완료|일부 완료|할 일|할일|대기|\
         未开始|未完成|未实现|未實現|进行中|進行中|开发中|開發中|处理中|處理中|待办|待辦|待开始|待開始|\
         待完成|待处理|待處理|待开发|待開發|待实现|计划中|部分完成",
    ),
    (
        Status::Done,
        "done|complete|completed|finished|closed|resolved|fixed|merged|shipped|implemented|passed|verified|\
         完了|済|確認済|対応済|実装済|実施済|作成済|終了|완료|완성|종료|完成|已完成|已实现|已實現|已解决|已关闭",
    ),
    (
        Status::Exempt,
        "waiting|awaiting|review|under review|needs review|tombstone|pinned|in review|ready for review|pending review|pending approval|not planned|n a|\
         レビュー中|レビュー待ち|確認待ち|承認待ち|回答待ち|검토 중|검토중|승인 대기|审核中|待审核|待确认",
    ),
];

/// These decide only when no word does. A lone ❌ or 🔴 is unknown, since it may mean "not started" or "cancelled".
const SYMBOLS: [(Status, &str); 3] =
    [(Status::Done, "✅✔✓☑☒🟢🟩"), (Status::Exempt, "🚫⛔⏸⏭🛑"), (Status::Open, "⬜☐□◻🔲🔳⚪🚧🔄⏳⌛🟡🟨🔨")];

/// Splits `[x] title` into the mark, whatever it is, and the rest.
pub fn split_box(text: &str) -> Option<(&str, &str)> {
    let (mark, rest) = text.strip_prefix('[')?.split_once(']')?;
    // Not a link, or its definition.
    (!rest.starts_with(['(', ':']) && mark.trim().chars().count() <= 2).then_some((mark.trim(), rest))
}

/// Splits `[x] title` into the mark's status and the rest.
pub fn checkbox(text: &str) -> Option<(Status, &str)> {
    let (mark, rest) = split_box(text)?;
    let status = match mark {
        "" | "~" | "/" | ">" | "." => Status::Open,
        "x" | "X" | "ｘ" | "Ｘ" => Status::Done,
        "-" | "!" | "?" => Status::Exempt,
        other => of_symbol(other)?,
    };
    // Kiro marks an optional task with a star straight after the box.
    match rest.strip_prefix("* ").or_else(|| rest.strip_prefix("\\* ")) {
        Some(title) => Some((Status::Exempt, title.trim())),
        None => Some((status, rest.trim())),
    }
}

/// The status in a table cell, given as plain text.
pub fn of_cell(cell: &str) -> Option<Status> {
    of_whole_cell(cell).or_else(|| of_whole_cell(without_prefix(cell)?))
}

/// `cc:WIP` and `status/done` have a prefix before the status.
fn without_prefix(cell: &str) -> Option<&str> {
    let (prefix, rest) = cell.split_once([':', '：', '/'])?;
    let is_word = prefix.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(&byte));
    is_word.then(|| rest.trim_start_matches([':', ' ']))
}

fn of_whole_cell(cell: &str) -> Option<Status> {
    let words = inline::words(cell);
    if labels::starts_with_marker(&words) {
        return Some(Status::Exempt);
    }
    let status = checkbox(cell.trim_start_matches(['-', ' ']))
        .map(|(status, _)| status)
        .or_else(|| of_words(&words))
        .or_else(|| of_symbol(cell))
        .or_else(|| of_percentage(cell))?;
    Some(if status == Status::Open && labels::exempts_item(cell) { Status::Exempt } else { status })
}

/// Whether `text` is nothing but the name of a status, as in a legend.
pub fn is_name(text: &str) -> bool {
    let words = inline::words(text);
    WORDS.iter().any(|(_, vocabulary)| inline::is_in(vocabulary, &words))
}

/// The status that `text` names, if it holds nothing else.
pub fn of_name(text: &str) -> Option<Status> {
    if is_name(text) || labels::is_label(text) { of_name_at_start(text) } else { None }
}

pub fn of_name_at_start(text: &str) -> Option<Status> {
    let words = inline::words(text);
    if labels::starts_with_marker(&words) { Some(Status::Exempt) } else { of_words(&words) }
}

fn of_words(words: &str) -> Option<Status> {
    let matches = WORDS
        .iter()
        .filter_map(|(status, vocabulary)| Some((*status, inline::after_entry(vocabulary, words)?.len())));
    matches.min_by_key(|(_, unmatched)| *unmatched).map(|(status, _)| status)
}

fn of_symbol(text: &str) -> Option<Status> {
    SYMBOLS.iter().find(|(_, symbols)| text.chars().any(|c| symbols.contains(c))).map(|(status, _)| *status)
}

fn of_percentage(cell: &str) -> Option<Status> {
    let percent: u8 = cell.strip_suffix(['%', '％'])?.trim().parse().ok()?;
    Some(if percent < 100 { Status::Open } else { Status::Done })
}
