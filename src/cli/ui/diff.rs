//! Shows what a plan would change.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::{BOLD, CYAN, DIM, GREEN, RED, paint, say};
use crate::setup::transaction::{Change, Kind, Plan};
use crate::support::json::{self, JsonFile};
use crate::support::sys::Env;
use crate::support::{mask, text};

/// A longer line is cut, and JSON on one such line is spread out first.
const LINE_LIMIT: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Detail {
    /// A line for each file.
    Names,
    /// The changed lines too, but for the launcher's, which are the same for everyone.
    Lines,
    Whole,
}

pub fn show(env: &Env, plan: &Plan, detail: Detail) {
    let mut changes: Vec<_> = plan.needed().filter(|change| change.kind != Kind::Receipt).collect();
    changes.sort_by_key(|change| change.kind as u8);
    for change in changes {
        show_change(env, change, detail);
    }
    plan.notes.iter().for_each(super::note);
}

fn show_change(env: &Env, change: &Change, detail: Detail) {
    let what = match (change.kind, &change.before, &change.after) {
        (_, _, None) => "removed",
        (Kind::Binary, ..) => "a copy of this binary",
        (Kind::Launcher, None, _) if detail != Detail::Whole => "new: starts the guard",
        (Kind::Settings, ..) if detail == Detail::Names => "gets the guard's hooks",
        (_, None, _) => "new",
        (_, before, after) if before == after => "made executable",
        _ => "changed",
    };
    let (path, what) = (env.short(&change.path), paint(DIM, format!("({what})")));
    if detail == Detail::Names {
        say(format!("  {path} {what}"));
        return;
    }
    say(format!("{} {what}", paint(BOLD, path)));
    let has_diff = change.kind != Kind::Binary && (change.kind != Kind::Launcher || detail == Detail::Whole);
    if has_diff && change.after.is_some() && change.before != change.after {
        show_lines(change);
        say("");
    }
}

fn show_lines(change: &Change) {
    let [mut old, mut new] = [&change.before, &change.after]
        .map(|bytes| JsonFile::decode(bytes.as_deref().unwrap_or_default()).text);
    let is_json = change.kind == Kind::Settings;
    if is_json && new.trim().lines().count() == 1 && new.len().max(old.len()) > 80 {
        let spread = |text: &str| {
            json::parse_leniently(text)
                .map_or_else(|_| text.to_owned(), |root| format!("{:#}", root.to_value()))
        };
        say(paint(DIM, "  The file stays on one line; it is spread out here for reading."));
        (old, new) = (spread(&old), spread(&new));
    }
    let [shown_old, shown_new] =
        [&old, &new].map(|text| if is_json { mask::json(text) } else { mask::text(text) });
    let (shown_old, shown_new): (Vec<_>, Vec<_>) =
        (shown_old.split('\n').collect(), shown_new.split('\n').collect());
    let (old, new): (Vec<_>, Vec<_>) =
        (old.split_terminator('\n').collect(), new.split_terminator('\n').collect());
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_slices(&old, &new);
    for (index, hunk) in diff.grouped_ops(2).iter().enumerate() {
        if index > 0 {
            say(paint(CYAN, "  ..."));
        }
        for line in hunk.iter().flat_map(|op| diff.iter_changes(op)) {
            let shown =
                line.new_index().map_or_else(|| shown_old[line.old_index().unwrap_or(0)], |at| shown_new[at]);
            let (style, sign) = match line.tag() {
                ChangeTag::Insert => (GREEN, '+'),
                ChangeTag::Delete => (RED, '-'),
                ChangeTag::Equal => (DIM, ' '),
            };
            say(paint(style, format!("{sign} {}", text::clip(shown, LINE_LIMIT)).trim_end()));
        }
    }
}
