//! The block structure of a Markdown task file: which lines are items, and what they sit under.
//!
//! This reads lines itself because task files are written by eye. A `CommonMark` parser drops
//! over-indented items as code and doesn't know `[~]`.

use super::legend::Legend;
use super::status::{self, Status};
use super::{TaskList, inline, labels, table, twins};

/// The level of a plain line that introduces a list ("**Optional:**"): below every real heading.
const INTRODUCTION: usize = 7;

/// What a heading or parent item makes of the items under it. Each overrides those before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    #[default]
    Normal,
    Exempt,
    Legend,
}

/// Enclosing headings by level, or enclosing list items by indentation.
#[derive(Default)]
struct Ancestors(Vec<(usize, Scope)>);

impl Ancestors {
    fn scope(&self) -> Scope {
        self.0.last().map_or(Scope::Normal, |(_, scope)| *scope)
    }

    fn close(&mut self, depth: usize) {
        while self.0.pop_if(|(open, _)| *open >= depth).is_some() {}
    }

    fn open(&mut self, depth: usize, scope: Scope) {
        self.close(depth);
        self.0.push((depth, scope.max(self.scope())));
    }
}

pub fn parse(text: &str) -> TaskList {
    let lines = visible_lines(text);
    let legend = Legend::of(&lines);
    let mut list = TaskList::default();
    let (mut headings, mut parents) = (Ancestors::default(), Ancestors::default());
    let mut in_tables = TaskList::default();
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        let (indent, content) = (indentation(line), line.trim());
        let after_blank = at == 0 || lines[at - 1].trim().is_empty();
        let mut length = 1;
        if content.is_empty() {
            // Blank lines close nothing.
        } else if indent >= 4 && after_blank && parents.0.is_empty() {
            // This is an indented block of code.
            length = lines[at..].iter().take_while(|line| indentation(line) >= 4).count();
        } else if after_blank
            && list.recognised + in_tables.recognised == 0
            && let Some(explained) = legend_length(&lines[at..])
        {
            length = explained;
        } else if let Some(item) = list_item(content) {
            parents.close(indent);
            read_item(item, at + 1, headings.scope().max(parents.scope()), &legend, &mut list);
            // Reading labels is most of the cost, and most items have no children to pass one to.
            let next = lines[at + 1..].iter().find(|line| !line.trim().is_empty());
            let has_children = next.is_some_and(|next| indentation(next) > indent);
            parents.open(indent, if has_children { item_scope(item) } else { Scope::Normal });
        } else if let Some((level, heading)) = heading(content, lines.get(at + 1)) {
            parents.close(0);
            headings.open(level, section_scope(heading));
        } else if let Some(table_length) = table::length(&lines[at..]) {
            length = table_length;
            parents.close(indent);
            let scope = headings.scope().max(parents.scope());
            if scope != Scope::Legend {
                table::read(&lines[at..at + length], at + 1, scope == Scope::Exempt, &legend, &mut in_tables);
            }
        } else if after_blank || is_introduction(content) {
            parents.close(indent);
            if parents.0.is_empty() {
                let scope = if is_introduction(content) { section_scope(content) } else { Scope::Normal };
                headings.open(INTRODUCTION, scope);
            }
        }
        at += length;
    }
    twins::merge(list, in_tables)
}

/// A legend without a heading: a list of nothing but status names, ahead of the real items.
fn legend_length(lines: &[String]) -> Option<usize> {
    let title = |line: &String| Some(inline::plain(status::split_box(list_item(line.trim())?)?.1));
    let length =
        lines.iter().take_while(|line| title(line).is_some_and(|title| status::is_name(&title))).count();
    let stands_apart = length > 1 && title(lines.get(length)?).is_none();
    (stands_apart && lines[length..].iter().any(|line| title(line).is_some())).then_some(length)
}

/// Records a list item if it has a checkbox.
fn read_item(item: &str, line: usize, scope: Scope, legend: &Legend, list: &mut TaskList) {
    let Some((mark, rest)) = status::split_box(item) else { return };
    let explained = if matches!(mark, "" | "x" | "X") { None } else { legend.of_mark(mark) };
    let Some((status, text)) =
        explained.map(|status| (status, rest.trim())).or_else(|| status::checkbox(item))
    else {
        // `[P]` is a tag, and `[1]` a footnote.
        if scope == Scope::Normal
            && !mark.starts_with(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '^')
        {
            list.record_unknown(&format!("[{mark}]"), line);
        }
        return;
    };
    let title = inline::plain(text);
    if scope != Scope::Legend && !title.is_empty() {
        let exempt = status == Status::Open && (scope == Scope::Exempt || labels::exempts_item(text));
        list.record(if exempt { Status::Exempt } else { status }, line, title);
    }
}

fn item_scope(item: &str) -> Scope {
    match status::checkbox(item) {
        Some((mark, text)) if mark == Status::Exempt || labels::exempts_item(text) => Scope::Exempt,
        Some(_) => Scope::Normal,
        None => section_scope(item),
    }
}

fn section_scope(heading: &str) -> Scope {
    if labels::is_legend(heading) {
        Scope::Legend
    } else if labels::exempts_section(heading) {
        Scope::Exempt
    } else {
        Scope::Normal
    }
}

fn is_introduction(content: &str) -> bool {
    content.trim_end_matches('*').ends_with([':', '：'])
        || (content.starts_with("**") && content.ends_with("**"))
}

fn indentation(line: &str) -> usize {
    let blanks = line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t'));
    blanks.map(|byte| if byte == b'\t' { 4 } else { 1 }).sum()
}

/// What follows a bullet or number.
fn list_item(content: &str) -> Option<&str> {
    let rest = content.strip_prefix(['-', '*', '+', '•', '・']).or_else(|| {
        let rest = content.trim_start_matches(|c: char| c.is_ascii_digit());
        rest.strip_prefix(['.', ')']).filter(|_| rest.len() < content.len())
    })?;
    rest.starts_with([' ', '\t', '[']).then(|| rest.trim_start())
}

fn heading<'a>(content: &'a str, next: Option<&String>) -> Option<(usize, &'a str)> {
    let text = content.trim_start_matches('#');
    let level = content.len() - text.len();
    if (1..INTRODUCTION).contains(&level) && text.starts_with([' ', '\t']) {
        return Some((level, text.trim_matches([' ', '\t', '#'])));
    }
    let underline = next?.trim();
    let level = if underline.starts_with('=') { 1 } else { 2 };
    let is_underlined = ['=', '-'].iter().any(|mark| underline.chars().all(|c| c == *mark));
    (is_underlined && underline.len() >= 3).then_some((level, content))
}

/// Every line of `text`, with front matter, code fences and HTML comments emptied.
fn visible_lines(text: &str) -> Vec<String> {
    let front_matter = front_matter_length(text);
    let mut fence: Option<&str> = None;
    let mut in_comment = false;
    let visible = text.lines().enumerate().map(|(at, line)| {
        let content = line.trim();
        if at < front_matter {
            return String::new();
        }
        if let Some(opener) = fence {
            if fence_marks(content).is_some_and(|marks| marks == content && marks.starts_with(opener)) {
                fence = None;
            }
            return String::new();
        }
        if !in_comment {
            fence = fence_marks(list_item(content).unwrap_or(content));
        }
        if fence.is_some() { String::new() } else { without_comments(line, &mut in_comment) }
    });
    visible.collect()
}

/// A file may also open with a rule, so front matter has to start like YAML or TOML.
fn front_matter_length(text: &str) -> usize {
    let mut lines = text.lines().map(str::trim_end);
    let Some(opener @ ("---" | "+++")) = lines.next() else { return 0 };
    let first = lines.clone().find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    if list_item(first).is_some() || !first.contains([':', '=']) {
        return 0;
    }
    lines.position(|line| line == opener || line == "...").map_or(0, |closer| closer + 2)
}

fn fence_marks(content: &str) -> Option<&str> {
    let mark = content.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = content.trim_start_matches(mark);
    let marks = &content[..content.len() - info.len()];
    (marks.len() >= 3 && !info.contains(mark)).then_some(marks)
}

fn without_comments(mut line: &str, in_comment: &mut bool) -> String {
    let mut visible = String::new();
    let mut in_code = false;
    loop {
        if *in_comment {
            let Some((_, rest)) = line.split_once("-->") else { return visible };
            (line, *in_comment) = (rest, false);
        }
        let Some((before, rest)) = line.split_once("<!--") else { return visible + line };
        visible.push_str(before);
        in_code ^= before.matches('`').count() % 2 == 1;
        if in_code {
            visible.push_str("<!--");
        }
        (line, *in_comment) = (rest, !in_code);
    }
}
