//! The scripts that a project names: Make targets, just recipes, mise and Task tasks, package scripts.

mod calls;
mod make;

use std::collections::BTreeMap;

use serde_json::Value;

pub use self::calls::{Call, Spread};
use super::ecosystems::node;
use super::script;
use super::tree::{Folder, entries, items, strings};

/// The shell lines of each recipe. What a recipe depends on is a line that calls it.
pub type Recipes = BTreeMap<String, Vec<String>>;

/// A program that runs recipes, in the order of authority.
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

    pub fn file(self, folder: &Folder) -> Option<&'static str> {
        folder.first(self.file_names())
    }

    /// The line that runs a recipe in its folder.
    pub fn line(self, folder: &Folder, name: &str) -> String {
        match self {
            Self::Make => script::line(&["make", name]),
            Self::Just => script::line(&["just", name]),
            Self::Mise => script::line(&["mise", "run", name]),
            Self::Task => script::line(&["task", name]),
            Self::Node => match node::manager(folder) {
                // `bun test` is Bun's own runner, and not the script.
                manager if name == "test" && manager != "bun" => script::line(&[manager, name]),
                manager => script::line(&[manager, "run", name]),
            },
            Self::Deno => script::line(&["deno", "task", name]),
            Self::Composer => script::line(&["composer", "run", name]),
        }
    }

    pub fn recipes(self, folder: &Folder) -> Recipes {
        let Some(file) = self.file(folder) else { return Recipes::new() };
        let call = |name: &str| self.line(folder, name);
        let table = |table: &Value, lines: &dyn Fn(&Value) -> Vec<String>| {
            entries(table).map(|(name, recipe)| (name.clone(), lines(recipe))).collect()
        };
        // A task is its lines alone, or a table with them.
        let task = |task: &Value, [needs, lines]: [&str; 2]| {
            let own = strings(if task.is_object() { &task[lines] } else { task });
            strings(&task[needs]).map(call).chain(own.map(|line| in_folder(&task["dir"], line))).collect()
        };
        match self {
            Self::Make => make::targets(folder, file),
            Self::Just => make::just_recipes(&folder.text(file).unwrap_or_default()),
            Self::Mise => table(&folder.toml(file)["tasks"], &|it| task(it, ["depends", "run"])),
            Self::Task => table(&folder.yaml(file)["tasks"], &|it| task_lines(it, &call)),
            Self::Node => {
                table(&folder.json(file)["scripts"], &|it| strings(it).map(str::to_owned).collect())
            }
            Self::Deno => table(&folder.json(file)["tasks"], &|it| task(it, ["dependencies", "command"])),
            Self::Composer => table(&folder.json(file)["scripts"], &|script| {
                let line = |line: &str| match line.strip_prefix('@') {
                    Some(name) if !name.contains(' ') => call(name),
                    command => command.unwrap_or(line).to_owned(),
                };
                strings(script).map(line).collect()
            }),
        }
    }
}

/// In a Taskfile, a command is a line, `cmd: LINE` or `task: NAME`.
fn task_lines(task: &Value, call: &dyn Fn(&str) -> String) -> Vec<String> {
    let needs = items(&task["deps"]).filter_map(|it| it.as_str().or(it["task"].as_str())).map(call);
    let commands = if task.is_object() { [&task["cmds"], &task["cmd"]] } else { [task, &Value::Null] };
    let lines = commands.into_iter().flat_map(items).filter_map(|command| {
        if let Some(name) = command["task"].as_str() {
            return Some(call(name));
        }
        let line = command.as_str().or(command["cmd"].as_str())?;
        Some(in_folder(&task["dir"], &make::fill(line, ["{{", "}}"], &BTreeMap::new())))
    });
    let watches = (task["watch"] == true).then(|| "task --watch".to_owned());
    needs.chain(lines).chain(watches).collect()
}

fn in_folder(folder: &Value, line: &str) -> String {
    folder.as_str().map_or_else(|| line.to_owned(), |it| format!("{}\n{line}", script::line(&["cd", it])))
}
