//! Markdown tables with a status column.

use std::collections::HashSet;

use super::inline::{self, after_entry, is_in};
use super::legend::Legend;
use super::status::Status;
use super::{TaskList, labels};

const STATUS_HEADERS: &str = "status|state|progress|done|complete|completed|\
    状態|ステータス|状況|進捗|進捗率|完了|상태|진행|완료|현황|状态|狀態|进度|進度|完成|完成情况";
const TITLE_HEADERS: &str = "task|title|item|name|feature|story|work|step|todo|action|deliverable|\
    タスク|作業|項目|機能|名称|件名|작업|태스크|항목|기능|할 일|任务|任務|功能|事项|工作";
const DESCRIPTION_HEADERS: &str = "description|summary|内容|概要|説明|내용|설명|描述|说明|說明";
const ID_HEADERS: &str = "id|no|wbs|番号|번호|编号|序号|編號";
const ASSIGNEE_HEADERS: &str = "assignee|assigned|owner|who|responsible|担当|実施者|담당|负责|負責|执行者";
/// Columns of a table that explains or counts the statuses.
const LEGEND_HEADERS: &str = "meaning|definition|symbol|icon|mark|marker|emoji|count|total|tasks|items|\
    意味|定義|記号|アイコン|件数|タスク数|의미|기호|개수|含义|含義|符号|图标|数量|任务数";

/// The number of lines in the table that starts at the first of `lines`, if one does.
pub fn length(lines: &[String]) -> Option<usize> {
    let [header, rule, body @ ..] = lines else { return None };
    let is_rule = rule.contains('|') && rule.contains('-') && rule.chars().all(|c| "|-: \t".contains(c));
    (header.contains('|') && is_rule).then(|| 2 + body.iter().take_while(|line| line.contains('|')).count())
}

/// Records each row that has a status. `lines` are those that [`length`] counted, and start at `first_line`.
pub fn read(lines: &[String], first_line: usize, is_exempt: bool, legend: &Legend, list: &mut TaskList) {
    let [header, _, body @ ..] = lines else { return };
    let headers: Vec<_> = cells(header).iter().map(|cell| inline::words(cell)).collect();
    let body: Vec<_> = body.iter().map(|line| cells(line)).collect();
    let Some(columns) = Columns::find(&headers, &body, legend) else { return };
    for (row, line) in body.iter().zip(first_line + 2..) {
        let has_text = |cell: &&String| !cell.trim_matches(['-', '–', '—', ' ']).is_empty();
        let Some(written) = row.get(columns.status).filter(has_text) else { continue };
        let Some((title, has_label)) = columns.title_and_label(row) else { continue };
        match status_in(row, columns.status, legend) {
            _ if is_exempt || has_label => list.record(Status::Exempt, line, title),
            Some(status) => list.record(status, line, title),
            None => list.record_unknown(&inline::plain(written), line),
        }
    }
}

struct Columns {
    status: usize,
    id: Option<usize>,
    title: Option<usize>,
    assignee: Option<usize>,
}

impl Columns {
    /// `None` if this is not a table of tasks.
    fn find(headers: &[String], body: &[Vec<String>], legend: &Legend) -> Option<Self> {
        let status = status_column(headers, body, legend)?;
        let named =
            |names| (0..headers.len()).filter(move |&at| at != status && is_named(&headers[at], names));
        let id = named(ID_HEADERS).next();
        let title = named(TITLE_HEADERS).find(|&at| !is_named(&headers[at], ID_HEADERS));
        if id.is_none() && is_legend(headers, body, status, title) {
            return None;
        }
        let title = title.or_else(|| named(DESCRIPTION_HEADERS).next());
        Some(Self { status, id, title, assignee: named(ASSIGNEE_HEADERS).next() })
    }

    /// The row's title, and whether a label or its assignee makes it exempt.
    fn title_and_label(&self, row: &[String]) -> Option<(String, bool)> {
        let cell = |column: Option<usize>| row.get(column?).filter(|cell| !cell.is_empty());
        let mut others = row.iter().enumerate().filter(|(at, _)| *at != self.status && Some(*at) != self.id);
        let first_text = others.clone().map(|(_, cell)| cell).find(|cell| cell.contains(char::is_alphabetic));
        let title = cell(self.title).or(first_text).or(cell(self.id))?;
        let has_label = labels::exempts_item(title)
            || cell(self.assignee).is_some_and(|cell| labels::only_people(cell))
            // `N/A` in another column only says that the column doesn't apply.
            || others.any(|(_, cell)| cell != title && !cell.eq_ignore_ascii_case("n/a") && labels::is_label(cell));
        let id = cell(self.id).filter(|id| *id != title).map_or("", String::as_str);
        Some((inline::plain(&format!("{id} {title}")), has_label))
    }
}

fn status_in(row: &[String], column: usize, legend: &Legend) -> Option<Status> {
    legend.of_cell(&inline::plain(row.get(column)?))
}

/// Of the columns named like a status, the one that most often holds one. A header that is only a
/// tick or is empty counts, as the last choice.
fn status_column(headers: &[String], body: &[Vec<String>], legend: &Legend) -> Option<usize> {
    let named: Vec<_> = headers.iter().map(|header| is_named(header, STATUS_HEADERS)).collect();
    let mut known = vec![0_usize; headers.len()];
    for row in body {
        for at in (0..row.len().min(headers.len())).filter(|&at| named[at] || headers[at].is_empty()) {
            known[at] += usize::from(status_in(row, at, legend).is_some());
        }
    }
    (0..headers.len()).rev().filter(|&at| known[at] > 0).max_by_key(|&at| (named[at], known[at]))
}

/// A legend has a row per status, where a task table has a row per task.
fn is_legend(headers: &[String], body: &[Vec<String>], status: usize, title: Option<usize>) -> bool {
    let title = title.filter(|&at| !is_in(LEGEND_HEADERS, &headers[at]));
    let mut seen = HashSet::new();
    let each_once = body.iter().all(|row| seen.insert(row.get(status)));
    let explains = headers.iter().any(|header| is_in(LEGEND_HEADERS, header));
    title.is_none()
        && each_once
        && (status == 0 || (explains && status == 1 && !is_named(&headers[0], "phase|フェーズ")))
}

/// "Task name" and "Current status" are named by one of their words, and `対応状況` by its end.
fn is_named(header: &str, names: &str) -> bool {
    after_entry(names, header).is_some()
        || header.rsplit(' ').next().is_some_and(|last| is_in(names, last))
        || (!header.is_ascii() && names.split('|').any(|name| header.ends_with(name)))
}

fn cells(line: &str) -> Vec<String> {
    // Lines hold no newline, so one can stand in for an escaped bar.
    let line = line.trim().replace("\\|", "\n");
    let line = line.strip_prefix('|').unwrap_or(&line);
    let line = line.strip_suffix('|').unwrap_or(line);
    line.split('|').map(|cell| cell.replace('\n', "|").trim().to_owned()).collect()
}
