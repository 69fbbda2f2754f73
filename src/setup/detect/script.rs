//! The commands of a shell script, each with the folder that it runs in.

use super::tree::Folder;
use crate::parse::shell::{self, Part, Simple, Word};

pub struct Step<'a> {
    /// `None` after a `cd` to a place that the project doesn't have.
    pub folder: Option<Folder<'a>>,
    pub simple: Simple,
    /// Its failure fails the script: it is not piped into, put in the background or followed by `|| true`.
    pub counts: bool,
}

pub fn steps<'a>(start: &Folder<'a>, script: &str) -> Vec<Step<'a>> {
    let commands = shell::split(script);
    let (mut folder, mut outer, mut read_to) = (Some(start.clone()), Vec::new(), 0);
    let mut steps = Vec::new();
    for (index, simple) in commands.iter().enumerate() {
        let Some(begin) = simple.all_words().map(|word| word.span.start).min() else { continue };
        // A `cd` ends with its subshell.
        for bracket in script[read_to.min(begin)..begin].chars() {
            match bracket {
                '(' => outer.push(folder.clone()),
                ')' => folder = outer.pop().unwrap_or(folder),
                _ => {}
            }
        }
        read_to = simple.all_words().map(|word| word.span.end).max().unwrap_or(begin);
        match simple.program() {
            Some("cd" | "pushd") => {
                if simple.program() == Some("pushd") {
                    outer.push(folder.clone());
                }
                let place = simple.words.get(1).and_then(Word::literal);
                folder = folder.zip(place).and_then(|(folder, place)| folder.enter(place));
            }
            Some("popd") => folder = outer.pop().unwrap_or(folder),
            _ if simple.words.is_empty() => {}
            _ => {
                let is_excused = commands.get(index + 1).is_some_and(|next| {
                    next.after == "&" || (next.after == "||" && matches!(next.program(), Some("true" | ":")))
                });
                let counts = !is_excused && !matches!(simple.after.as_str(), "|" | "||");
                steps.push(Step { folder: folder.clone(), simple: simple.clone(), counts });
            }
        }
    }
    steps
}

impl Step<'_> {
    /// The program and its arguments, as far as they can be known: an unset variable is nothing.
    pub fn words(&self) -> Vec<String> {
        let text = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Variable { default, .. } => default.clone().unwrap_or_default(),
            Part::Home => "~".to_owned(),
            Part::Opaque { runs: false } => "*".to_owned(),
            Part::Opaque { runs: true } => String::new(),
        };
        let words = self.simple.words.iter().map(|word| word.parts.iter().map(text).collect::<String>());
        words.filter(|word| !word.is_empty()).collect()
    }
}

/// Words as a line that a shell reads back as them.
pub fn line(words: &[impl AsRef<str>]) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=@,+".contains(c);
    let quoted = |word: &str| {
        if !word.is_empty() && word.chars().all(is_plain) { word.to_owned() } else { shell::quote(word) }
    };
    words.iter().map(|word| quoted(word.as_ref())).collect::<Vec<_>>().join(" ")
}
