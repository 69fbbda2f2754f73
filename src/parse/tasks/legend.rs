//! What a Markdown file says that its own marks mean: `🔶 partly done`, `[o] = doing`, `| W | in progress |`.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::inline;
use super::status::{self, Status};

/// A longer line explains something else.
const LONGEST_LINE: usize = 600;

/// The legend is read only when an item has a mark that needs it.
pub struct Legend<'a> {
    lines: &'a [String],
    /// `None` for a mark that is given two meanings.
    meanings: OnceCell<HashMap<String, Option<Status>>>,
}

impl<'a> Legend<'a> {
    pub fn of(lines: &'a [String]) -> Self {
        Self { lines, meanings: OnceCell::new() }
    }

    /// The status of a table's cell. Our words come first, and the file's symbols before ours.
    pub fn of_cell(&self, cell: &str) -> Option<Status> {
        let explained = match cell.chars().find(|c| is_symbol(*c)) {
            Some(symbol) if status::of_name_at_start(cell).is_none() => self.get(&symbol.to_string()),
            _ => None,
        };
        explained.or_else(|| status::of_cell(cell)).or_else(|| self.get(cell))
    }

    /// The status of what stands between a checkbox's brackets.
    pub fn of_mark(&self, mark: &str) -> Option<Status> {
        self.get(&format!("[{mark}]"))
            .or_else(|| self.get(&mark.chars().find(|c| is_symbol(*c))?.to_string()))
    }

    fn get(&self, mark: &str) -> Option<Status> {
        *self.meanings.get_or_init(|| self.read()).get(&mark.to_lowercase())?
    }

    fn read(&self) -> HashMap<String, Option<Status>> {
        let mut meanings = HashMap::new();
        for line in self.lines.iter().filter(|line| line.len() <= LONGEST_LINE) {
            let line = inline::plain(line).to_lowercase();
            for (mark, status) in explained_marks(&line).into_iter().chain(explained_words(&line)) {
                let meaning = meanings.entry(mark.to_owned()).or_insert(Some(status));
                meaning.take_if(|earlier| *earlier != status);
            }
        }
        meanings
    }
}

/// Shapes, ticks, arrows and emoji.
fn is_symbol(c: char) -> bool {
    matches!(c, '\u{2190}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}' | '×')
}

/// Each symbol or box that the name of a status follows.
fn explained_marks(line: &str) -> Vec<(&str, Status)> {
    let mark_at = |(at, c): (usize, char)| match c {
        '[' => line[at..].char_indices().nth(2).filter(|(_, c)| *c == ']').map(|(end, _)| at..at + end + 1),
        _ if is_symbol(c) && c != '→' && !line[..at].ends_with('[') => Some(at..at + c.len_utf8()),
        _ => None,
    };
    let marks: Vec<_> = line.char_indices().filter_map(mark_at).collect();
    // Elsewhere "🔶 Complete the docs" is a task, so there the whole text must be a status's name.
    let is_plainly_a_legend = !line.contains('|') && (marks.len() > 2 || line.contains('='));
    let explain = |(index, mark): (usize, &std::ops::Range<usize>)| {
        let end = marks.get(index + 1).map_or(line.len(), |next| next.start.max(mark.end));
        let meaning = first_phrase(&line[mark.end..end]);
        let status =
            if is_plainly_a_legend { status::of_name_at_start(meaning) } else { status::of_name(meaning) };
        Some((&line[mark.clone()], status?))
    };
    marks.iter().enumerate().filter_map(explain).collect()
}

/// `W = in progress, D = done`, or a row or list item that starts with the word.
fn explained_words(line: &str) -> Vec<(&str, Status)> {
    let assigned = line.match_indices('=').filter_map(|(at, _)| {
        Some((line[..at].trim_end().rsplit([' ', ',', ';', '、']).next()?, &line[at + 1..]))
    });
    let item = line.trim_start_matches(['|', '-', '*', ' ']);
    let leading = [" | ", "|", ": ", "：", " - ", " — "].into_iter().find_map(|joint| item.split_once(joint));
    let words = assigned.chain(leading).filter(|(word, _)| word.contains(char::is_alphabetic));
    words.filter_map(|(word, meaning)| Some((word, status::of_name(first_phrase(meaning))?))).collect()
}

fn first_phrase(text: &str) -> &str {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let ends = ['|', '·', '・', ',', '、', '，', ';', '/', '(', '（', ':', '：', '—'];
    let phrase = text.split(ends).next().unwrap_or_default();
    phrase.split(" - ").next().unwrap_or_default()
}
