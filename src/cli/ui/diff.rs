//! Shows what a plan would change.

use diffy::{DiffOptions, Line};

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
    /// The changed lines too, except the launcher's, which are the same for everyone.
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
    let patch = DiffOptions::new().set_context_len(2).create_patch(&old, &new);
    for (index, hunk) in patch.hunks().iter().enumerate() {
        if index > 0 {
            say(paint(CYAN, "  ..."));
        }
        // Masking doesn't change the lines' numbers.
        let mut old_lines = shown_old.split('\n').skip(hunk.old_range().start().saturating_sub(1));
        let mut new_lines = shown_new.split('\n').skip(hunk.new_range().start().saturating_sub(1));
        for line in hunk.lines() {
            let (style, sign, shown) = match line {
                Line::Insert(_) => (GREEN, '+', new_lines.next()),
                Line::Delete(_) => (RED, '-', old_lines.next()),
                Line::Context(_) => (DIM, ' ', old_lines.next().and(new_lines.next())),
            };
            let shown = text::clip(shown.unwrap_or_default(), LINE_LIMIT);
            say(paint(style, format!("{sign} {shown}").trim_end()));
        }
    }
}
