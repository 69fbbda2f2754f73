//! Takes the shell lines out of the files that hold them.

use std::collections::HashMap;

use crate::support::text::file_name;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Package,
    /// Of make or just.
    Recipes,
    Shell,
    Workflow,
}

/// A package script, a recipe, or a whole file.
pub struct Script {
    pub name: String,
    /// Where its name stands.
    pub start: usize,
    pub has_prerequisites: bool,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub number: usize,
    pub text: String,
    /// What its file says to go on after a failure, outside the shell line.
    pub excuse: Option<&'static str>,
}

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        let name = file_name(path);
        let is_in_ci_folder = path.starts_with(".github/workflows/") || path.starts_with(".circleci/");
        match (name, name.rsplit('.').next()?) {
            ("package.json", _) => Some(Self::Package),
            (_, "Makefile" | "makefile" | "GNUmakefile" | "mk" | "justfile" | "Justfile" | "just") => {
                Some(Self::Recipes)
            }
            ("test" | "lint", _) | (_, "sh" | "bash") => Some(Self::Shell),
            (".gitlab-ci.yml", _) => Some(Self::Workflow),
            (_, "yml" | "yaml") if is_in_ci_folder => Some(Self::Workflow),
            _ => None,
        }
    }
}

pub fn scripts(path: &str, text: Option<&str>) -> Vec<Script> {
    let (Some(format), Some(text)) = (Format::of(path), text) else { return Vec::new() };
    let text = text.trim_start_matches('\u{feff}');
    let whole_file =
        |lines| vec![Script { name: file_name(path).to_owned(), start: 1, has_prerequisites: false, lines }];
    match format {
        Format::Package => package(text),
        Format::Recipes => recipes(text),
        Format::Shell => whole_file(logical_lines(text)),
        Format::Workflow => whole_file(workflow(text)),
    }
}

fn package(text: &str) -> Vec<Script> {
    let package: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
    let Some(scripts) = package["scripts"].as_object() else { return Vec::new() };
    let mut numbers = HashMap::new();
    for (line, number) in text.lines().zip(1..).skip_while(|(line, _)| !line.contains("\"scripts\"")) {
        for key in line.split("\":").filter_map(|before| before.rsplit_once('"')) {
            numbers.entry(key.1).or_insert(number);
        }
    }
    let script = |(name, text): (&String, &serde_json::Value)| {
        let number = numbers.get(name.as_str()).copied().unwrap_or(1);
        let lines = vec![Line { number, text: text.as_str()?.to_owned(), excuse: None }];
        Some(Script { name: name.clone(), start: number, has_prerequisites: false, lines })
    };
    scripts.iter().filter_map(script).collect()
}

fn recipes(text: &str) -> Vec<Script> {
    let mut recipes: Vec<Script> = Vec::new();
    for Line { number, text, .. } in logical_lines(text) {
        if text.starts_with([' ', '\t']) {
            let Some(recipe) = recipes.last_mut() else { continue };
            let command = text.trim_start().trim_start_matches('@');
            let excuse = command.starts_with('-').then_some("-");
            let text = with_program_named(command.trim_start_matches(['-', '@']));
            recipe.lines.push(Line { number, text, excuse });
        } else if let Some((name, rest)) = text.split_once(':')
            && !name.starts_with('#')
        {
            let has_prerequisites = !rest.split('#').next().unwrap_or_default().trim().is_empty();
            recipes.push(Script {
                name: name.to_owned(),
                start: number,
                has_prerequisites,
                lines: Vec::new(),
            });
        }
    }
    recipes
}

/// By custom, `$(CARGO)` holds `cargo`.
fn with_program_named(command: &str) -> String {
    match command.strip_prefix("$(").and_then(|rest| rest.split_once(')')) {
        Some((variable, rest)) => variable.to_lowercase() + rest,
        None => command.to_owned(),
    }
}

fn workflow(text: &str) -> Vec<Line> {
    let mut lines = logical_lines(text);
    for step in lines.chunk_by_mut(|_, next| !next.text.trim_start().starts_with("- ")) {
        let excuse = "continue-on-error: true";
        let indent = |line: &Line| line.text.len() - line.text.trim_start_matches([' ', '-']).len();
        // Further out, it belongs to the next job.
        let depth = indent(&step[0]);
        let is_excused = step.iter().any(|line| line.text.contains(excuse) && indent(line) == depth);
        for line in step {
            let item = line.text.trim_start_matches([' ', '-']);
            let command = item.strip_prefix("run:").or(item.strip_prefix("script:")).unwrap_or(item).trim();
            let unquoted = command.strip_prefix(['"', '\'']).and_then(|rest| rest.strip_suffix(['"', '\'']));
            line.text = unquoted.unwrap_or(command).to_owned();
            line.excuse = is_excused.then_some(excuse);
        }
    }
    lines
}

/// Lines with their continuations, numbered by where they end.
fn logical_lines(text: &str) -> Vec<Line> {
    let (mut lines, mut pending) = (Vec::new(), String::new());
    for (line, number) in text.lines().zip(1..) {
        let continued = line.trim_end().strip_suffix('\\');
        pending.push_str(continued.unwrap_or(line));
        if continued.is_none() {
            lines.push(Line { number, text: std::mem::take(&mut pending), excuse: None });
        }
    }
    lines
}
