//! The scripts that a file holds: Make targets, just recipes, tasks, package scripts and the jobs of CI.
//!
//! A reader lists every line that may run, from every branch and every definition. Where it meets something
//! that it can't read, it says so in [`Script::unread`].

pub mod ci;
mod just;
mod make;
mod mise;
mod package;
mod taskfile;
mod variables;

use anyhow::Result;
use serde_json::Value;

use self::variables::Variables;
use super::command::Role;
use super::data::{self, entries};
use super::shell;
use crate::support::text::{extension, file_name, is_listed};

#[derive(Debug, Clone, Default)]
pub struct Script {
    pub name: String,
    /// The other scripts that run with it.
    pub needs: Vec<String>,
    /// Each runs in a shell of its own.
    pub lines: Vec<Line>,
    /// Something that could not be read, so that it may run more than `lines`.
    pub unread: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Line {
    pub text: String,
    /// What its file says, outside the shell line, to go on after a failure.
    pub excuse: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Named(Tool),
    Shell,
    Ci,
}

/// A program that runs scripts by their names, in the order of authority.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tool {
    Make,
    Just,
    Mise,
    Task,
    /// npm, pnpm, Yarn or Bun.
    Node,
    Deno,
    Composer,
}

/// Gives the text of a file that another one includes, by its path from that one.
pub type Includes<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Tool {
    pub const ALL: [Self; 7] =
        [Self::Make, Self::Just, Self::Mise, Self::Task, Self::Node, Self::Deno, Self::Composer];

    pub fn file_names(self) -> &'static [&'static str] {
        match self {
            Self::Make => &["GNUmakefile", "makefile", "Makefile"],
            Self::Just => &["justfile", "Justfile", ".justfile"],
            Self::Mise => &["mise.toml", ".mise.toml"],
            Self::Task => {
                &["Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml", "Taskfile.dist.yml"]
            }
            Self::Node => &["package.json"],
            Self::Deno => &["deno.json", "deno.jsonc"],
            Self::Composer => &["composer.json"],
        }
    }
}

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        let name = file_name(path);
        if let Some(tool) = Tool::ALL.into_iter().find(|tool| tool.file_names().contains(&name)) {
            return Some(Self::Named(tool));
        }
        match (name, extension(name)) {
            (_, "mk") => Some(Self::Named(Tool::Make)),
            (_, "just") => Some(Self::Named(Tool::Just)),
            ("test" | "lint", _) | (_, "sh" | "bash") => Some(Self::Shell),
            _ => ci::is_ci_file(path).then_some(Self::Ci),
        }
    }
}

/// A shell file, or a file of CI's, is one script. A file of no known format has none.
pub fn read(path: &str, text: &str, includes: Includes) -> Result<Vec<Script>> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let whole_file = |lines| vec![Script { lines, ..Script::named(file_name(path)) }];
    Ok(match Format::of(path) {
        None => Vec::new(),
        Some(Format::Named(Tool::Make)) => make::read(&text, includes),
        Some(Format::Named(Tool::Just)) => just::read(&text, includes),
        Some(Format::Named(Tool::Mise)) => mise::read(&data::toml(&text)?),
        Some(Format::Named(Tool::Task)) => taskfile::read(&data::yaml(&text)?),
        Some(Format::Named(Tool::Node)) => package::read_node(&data::json(&text)?),
        Some(Format::Named(Tool::Deno)) => package::read_deno(&data::json(&text)?),
        Some(Format::Named(Tool::Composer)) => package::read_composer(&data::json(&text)?),
        Some(Format::Shell) => whole_file(vec![Line { text, excuse: None }]),
        Some(Format::Ci) => {
            let steps = ci::jobs(path, &data::yaml(&text)?).into_iter().flat_map(|job| job.steps);
            whole_file(steps.map(|step| Line { text: step.script, excuse: step.excuse }).collect())
        }
    })
}

impl Script {
    fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    fn add_line(&mut self, text: impl Into<String>, excuse: Option<&'static str>) {
        self.lines.push(Line { text: text.into(), excuse });
    }

    /// Adds what holds for every script of a file.
    fn add_all_of(&mut self, shared: &Self) {
        self.lines.splice(..0, shared.lines.iter().cloned());
        self.unread = self.unread.take().or_else(|| shared.unread.clone());
    }

    fn note_unread(&mut self, what: &str) {
        self.unread.get_or_insert_with(|| what.trim().to_owned());
    }

    fn note_keys_besides(&mut self, known: &str, table: &Value) {
        if let Some((key, _)) = entries(table).find(|(key, _)| !is_listed(known, key)) {
            self.note_unread(key);
        }
    }

    /// The text once for each value that its variables may have.
    fn expand(&mut self, text: &str, variables: &Variables) -> Vec<String> {
        let (texts, unresolved) = variables.expand(text);
        if let Some(reference) = unresolved {
            self.note_unread(&reference);
        }
        texts
    }

    /// Adds a line of a task that may have a folder of its own.
    fn add_task_line(
        &mut self,
        task: &Value,
        line: &str,
        variables: &Variables,
        excuse: Option<&'static str>,
    ) {
        let folders = self.expand(task["dir"].as_str().unwrap_or("."), variables);
        for text in self.expand(line, variables) {
            for folder in &folders {
                let cd = if folder == "." { String::new() } else { shell::join(&["cd", folder]) + "\n" };
                self.add_line(cd + &text, excuse);
            }
        }
    }

    /// Adds a line of a recipe, where a leading `-` ignores its failure.
    fn add_recipe_line(&mut self, line: &str) {
        let command = line.trim_start_matches(['@', '-', '+', ' ', '\t']);
        let excuse = line[..line.len() - command.len()].contains('-').then_some("-");
        if !command.is_empty() {
            self.add_line(command, excuse);
        }
    }

    /// For a recipe that runs in one shell, where a `cd` lasts.
    fn join_lines(&mut self) {
        let texts: Vec<_> = self.lines.drain(..).map(|line| line.text).collect();
        self.add_line(texts.join("\n"), None);
    }
}

/// Whether a setting or a shebang names a shell whose lines we can read.
pub fn names_a_shell(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| Role::of(word) == Some(Role::Shell))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What the script `test` needs and runs, and what could not be read of it.
    fn test_in(path: &str, text: &str) -> (String, Option<String>) {
        let includes = |name: &str| (name == "common.mk").then(|| "PY = python3".to_owned());
        let script =
            read(path, text, &includes).unwrap().into_iter().find(|script| script.name == "test").unwrap();
        let lines = script.lines.iter().map(|line| line.text.trim());
        (script.needs.iter().map(String::as_str).chain(lines).collect::<Vec<_>>().join(" | "), script.unread)
    }

    #[test]
    fn every_branch_and_every_definition_is_listed() {
        for (path, text, expected) in [
            (
                "Makefile",
                "include common.mk\ntest: a\n\t@$(PY) $$X $(ARGS)\nARGS = -q\nARGS += -ra",
                "a | python3 $X -q -ra",
            ),
            ("Makefile", "ifdef CI\nRUN =\nelse\nRUN = docker\nendif\ntest:\n\t${RUN} a", "a | docker a"),
            ("Makefile", "test::\nifdef CI\n\ta\nelse\n\tb\nendif\ntest:: ; c $@", "a | b | c test"),
            ("Makefile", "define both\n\t@a\n\tb\nendef\nV := $(shell c)\ntest:\n\t$(both)", "c | a | b"),
            ("Makefile", "A = -q\ntest: A = --fix\ntest:\n\ta $(A)", "a -q | a --fix"),
            (
                "justfile",
                "export D := 'docker'\ntest *args='-x': a && b\n  {{ D }} {{args}}",
                "a | b | docker -x",
            ),
            ("justfile", "v := `c`\n[linux]\ntest:\n  a\n[macos]\ntest *args:\n  b {{args}}", "c | a | b"),
            ("justfile", "alias test := t\nt:\n  a", "t"),
            (
                "Taskfile.yml",
                "vars: {A: x}\ntasks: {test: {deps: [a], cmds: [{defer: 'b {{.A}}'}, {task: c}]}}",
                "a | c | b x",
            ),
            (
                "Taskfile.yml",
                "tasks: {test: {preconditions: [{sh: a}], dir: d, cmd: 'b {{.CLI_ARGS}}'}}",
                "cd d\na | cd d\nb",
            ),
            (
                "mise.toml",
                "vars.a = 'x'\n[tasks.test]\nrun = [{task = 'a'}, 'b {{vars.a}}']\ndepends_post = 'c'",
                "c | a | b x",
            ),
            ("package.json", r#"{"scripts": {"pretest": "a", "test": "b"}}"#, "b"),
            ("composer.json", r#"{"scripts": {"a": "b", "test": ["@a", "@php c"]}}"#, "a | php c"),
        ] {
            assert_eq!(test_in(path, text), (expected.to_owned(), None), "{text}");
        }
    }

    #[test]
    fn what_cannot_be_read_is_named() {
        for (path, text, unread) in [
            ("Makefile", "test:\n\t$(RUN) a", "$(RUN)"),
            ("Makefile", "test:\n\t$(call reset,a)", "$(call reset,a)"),
            ("Makefile", "A = $(A) $(A)\ntest:\n\ta $(A)", "a $(A)"),
            ("Makefile", "test: $(MORE)\n\ta", "$(MORE)"),
            ("Makefile", "test: db-up\n\ta\ndb-%:\n\tb", "db-%"),
            ("Makefile", "include gone.mk\ntest:\n\ta", "include gone.mk"),
            ("Makefile", "$(eval $(RULES))\ntest:\n\ta", "$(eval $(RULES))"),
            ("Makefile", "SHELL = python3\ntest:\n\ta", "SHELL = python3"),
            ("justfile", "r := if os() == 'a' { 'b' } else { 'c' }\ntest:\n  {{r}}", "{{r}}"),
            ("justfile", "[script('python3')]\ntest:\n  a", "script"),
            ("justfile", "test:\n  #!/usr/bin/env node\n  a", "#!/usr/bin/env node"),
            ("justfile", "test: (lint '--fix')\n  a", "(lint '--fix')"),
            ("Taskfile.yml", "tasks: {test: {cmds: [{for: [a], cmd: b}]}}", "for"),
            ("Taskfile.yml", "tasks: {test: {vars: {A: {sh: a}}, cmd: '{{.A}}'}}", "{{.A}}"),
            ("mise.toml", "[tasks.test]\nfile = 'a.sh'", "file"),
            ("mise.toml", "tasks.test = '{% if a %}b{% endif %}'", "{% if a %}"),
            ("deno.json", r#"{"tasks": {"test": {"command": "a", "after": "b"}}}"#, "after"),
        ] {
            assert_eq!(test_in(path, text).1.as_deref(), Some(unread), "{text}");
        }
    }
}
