//! The terminal: printing, colours, questions, diffs and source excerpts.

pub mod diff;
pub mod excerpt;
mod filter;
pub mod progress;
pub mod prompt;

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use anstyle::{AnsiColor, Style};

use crate::support::sys::env;
use crate::support::{mask, text};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// Prose is no wider than this, however wide the terminal is.
const MOST_COLUMNS: usize = 100;

static FOLDS_LINES: AtomicBool = AtomicBool::new(false);
static STDOUT_IS_DATA: AtomicBool = AtomicBool::new(false);
static WRITE_ERROR: OnceLock<std::io::Error> = OnceLock::new();

/// From here on, everything but [`emit`] goes to stderr.
pub fn keep_stdout_for_data() {
    STDOUT_IS_DATA.store(true, Ordering::Relaxed);
}

/// From here on, no line is wider than [`MOST_COLUMNS`], even if the output is no terminal.
pub fn fold_long_lines() {
    FOLDS_LINES.store(true, Ordering::Relaxed);
}

pub fn set_color(choice: clap::ColorChoice) {
    let enabled = match choice {
        clap::ColorChoice::Auto if env::var("NO_COLOR").is_none() => return,
        clap::ColorChoice::Auto | clap::ColorChoice::Never => false,
        clap::ColorChoice::Always => true,
    };
    let choice = if enabled { anstream::ColorChoice::Always } else { anstream::ColorChoice::Never };
    choice.write_global();
    console::set_colors_enabled(enabled);
    console::set_colors_enabled_stderr(enabled);
}

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", mask::text(&text::plain(&text.to_string())))
}

/// Prints a line. A failure doesn't stop the work that is being reported; see [`write_error`].
pub fn say(line: impl Display) {
    if STDOUT_IS_DATA.load(Ordering::Relaxed) {
        return complain(line);
    }
    note_failure(writeln!(anstream::stdout(), "{}", printable(&line)));
}

/// Prints JSON, masked and escaped.
pub fn emit(data: serde_json::Value) {
    emit_own(&filter::json(data));
}

/// Prints text exactly as it is. The caller must have masked and escaped anything that came from outside.
pub fn emit_own(data: &str) {
    note_failure(writeln!(std::io::stdout(), "{data}"));
}

pub fn complain(line: impl Display) {
    let _ = writeln!(anstream::stderr(), "{}", printable(&line));
}

pub fn good(text: impl Display) {
    marked(GREEN, '✓', &text);
}

pub fn note(text: impl Display) {
    marked(YELLOW, '!', &text);
}

pub fn bad(text: impl Display) {
    marked(RED, '✗', &text);
}

/// Prints the line as [`good`] or as [`bad`].
pub fn outcome(is_good: bool, text: impl Display) {
    if is_good { good(text) } else { bad(text) }
}

/// A label and its value, in aligned columns.
pub fn row(label: &str, value: impl Display) {
    say(format!("  {} {}", paint(DIM, format!("{label:<10}")), wrap(&value.to_string(), 13)));
}

/// Why some output was lost. A closed pipe doesn't count, since its reader wanted no more.
pub fn write_error() -> Option<&'static std::io::Error> {
    WRITE_ERROR.get().filter(|error| error.kind() != ErrorKind::BrokenPipe)
}

/// The columns that prose may use.
pub fn width() -> usize {
    console::Term::stdout()
        .size_checked()
        .map_or(usize::MAX, |(_, columns)| usize::from(columns).clamp(40, MOST_COLUMNS))
}

/// Breaks text at spaces to fit the terminal, when it starts in column `indent`.
pub fn wrap(text: &str, indent: usize) -> String {
    let room = width().saturating_sub(indent);
    let mut lines: Vec<String> = Vec::new();
    // It is masked first, because a name and its secret may end up on different lines.
    for paragraph in mask::text(text).split('\n') {
        for (index, word) in paragraph.split(' ').enumerate() {
            let fits =
                |line: &str| console::measure_text_width(line) + console::measure_text_width(word) < room;
            match lines.last_mut() {
                Some(line) if index > 0 && fits(line) => line.extend([" ", word]),
                _ => lines.push(word.to_owned()),
            }
        }
    }
    lines.join(&format!("\n{}", " ".repeat(indent)))
}

/// A command as it must be seen before it is approved: nothing cut, hidden or moved.
pub fn verbatim(command: &str) -> String {
    text::escape(&mask::for_approval(command)).replace('\n', "\\n")
}

fn printable(line: &dyn Display) -> String {
    let text = filter::line(&line.to_string());
    if FOLDS_LINES.load(Ordering::Relaxed) {
        text.split('\n').map(fold).collect::<Vec<_>>().join("\n")
    } else {
        text
    }
}

/// Breaks a line at a space, or within a word that is too long for one line.
fn fold(line: &str) -> String {
    const BREAK: &str = "\n    ";
    let (mut folded, mut used) = (String::new(), 0);
    let mut last_space = None;
    for (piece, is_style) in console::AnsiCodeIterator::new(line) {
        if is_style {
            folded.push_str(piece);
            continue;
        }
        for character in piece.chars() {
            let width = console::measure_text_width(character.encode_utf8(&mut [0; 4]));
            while used + width > MOST_COLUMNS {
                let space = last_space.take().unwrap_or(folded.len()..folded.len());
                folded.replace_range(space.clone(), BREAK);
                used = console::measure_text_width(&folded[space.start + 1..]);
            }
            if character == ' ' && used > MOST_COLUMNS / 4 {
                last_space = Some(folded.len()..folded.len() + 1);
            }
            folded.push(character);
            used += width;
        }
    }
    folded
}

fn marked(style: Style, mark: char, text: &dyn Display) {
    say(format!("{} {}", paint(style, mark), wrap(&text.to_string(), 2)));
}

fn note_failure(result: std::io::Result<()>) {
    if let Err(error) = result {
        let _ = WRITE_ERROR.set(error);
    }
}
