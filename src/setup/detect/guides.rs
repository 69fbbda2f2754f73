//! The commands that a project's instructions for agents name, in code blocks and in code spans.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::ci::{Line, Place, portable};
use super::tree::Folder;
use crate::parse::scripts;
use crate::parse::scripts::ci::Step;
use crate::support::text::is_listed;

const FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"];
/// After one of these, a command is named as the one not to run.
const WARNINGS: &str = "avoid don't dont instead never not wrong ❌";
/// In the same sentence, these forbid it.
const BANS: [&str; 4] = ["never run", "not run", "n't run", "instead of"];

#[derive(Default)]
pub struct Guide<'a> {
    /// Each with the file that it is in.
    pub lines: Vec<(Line<'a>, String)>,
    pub forbidden: Vec<Line<'a>>,
}

pub fn read<'a>(packages: &[Folder<'a>]) -> Guide<'a> {
    let mut guide = Guide::default();
    for folder in packages {
        for file in FILES {
            read_file(folder, file, &mut guide);
        }
    }
    guide
}

fn read_file<'a>(folder: &Folder<'a>, file: &str, guide: &mut Guide<'a>) {
    let text = folder.text(file).unwrap_or_default();
    let lines_of =
        |block: &str| lines_of_block(folder, block).into_iter().map(|line| (line, folder.path_of(file)));
    let mut is_shell_block = false;
    let mut block = String::new();
    let mut sentence = String::new();
    for event in Parser::new(&text) {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => is_shell_block = is_shell(&kind) && !warns(&sentence),
            Event::Text(text) if is_shell_block => block.push_str(&text),
            Event::End(TagEnd::CodeBlock) => {
                guide.lines.extend(lines_of(&std::mem::take(&mut block)));
                is_shell_block = false;
                sentence.clear();
            }
            // One word in a sentence is the name of a tool or a file.
            Event::Code(span) if span.contains(' ') => {
                if !warns(&sentence) {
                    guide.lines.extend(lines_of(&span));
                } else if BANS.iter().any(|ban| sentence.to_lowercase().contains(ban)) {
                    guide.forbidden.extend(lines_of_block(folder, &span));
                    // A second command in the sentence may be forbidden too, or be the one to run instead.
                    "not ".clone_into(&mut sentence);
                }
            }
            Event::Start(Tag::Paragraph | Tag::Item | Tag::Heading { .. }) => sentence.clear(),
            Event::SoftBreak => sentence.push(' '),
            Event::Text(text) => match text.rsplit_once(['.', ';', '|']) {
                Some((_, next)) => next.clone_into(&mut sentence),
                None => sentence.push_str(&text),
            },
            _ => {}
        }
    }
}

fn is_shell(kind: &CodeBlockKind) -> bool {
    let CodeBlockKind::Fenced(language) = kind else { return true };
    language.is_empty() || scripts::names_a_shell(language) || is_listed("console shell", language)
}

fn warns(text: &str) -> bool {
    let text = text.to_lowercase().replace('’', "'");
    text.split([' ', ',', ':', '(', ')']).any(|word| is_listed(WARNINGS, word))
}

/// A block is a list of commands rather than a script, so each `cd` starts from the guide's own folder.
fn lines_of_block<'a>(home: &Folder<'a>, block: &str) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    let mut here = Some(home.clone());
    let mut is_warned_of = false;
    for line in block.replace("\\\n", " ").lines() {
        let (command, comment) = line.split_once("# ").unwrap_or((line, ""));
        let command = command.trim().trim_start_matches("$ ").trim_start_matches("- ");
        if command.is_empty() {
            is_warned_of = warns(comment);
            continue;
        }
        let start = match command.strip_prefix("cd ") {
            Some(path) if !path.contains(' ') => {
                here = home.enter(path).or_else(|| here?.enter(path));
                continue;
            }
            Some(_) => Some(home),
            None => here.as_ref(),
        };
        // A placeholder such as `<file>` reads as a redirect.
        if let Some(start) = start.filter(|_| !is_warned_of && !command.contains('<')) {
            let found = portable::lines(start, &Step { script: command.to_owned(), ..Step::default() });
            lines.extend(found.into_iter().filter(|line| line.place == Place::Anywhere));
        }
    }
    lines
}
