//! The config that `init` writes.

use anyhow::{Context, Result};
use toml_edit::Value;

use super::{Command, Config, Layer, Mode, edit};
use crate::support::text;

const TEMPLATE: &str = include_str!("../../templates/stopguard.toml");
const LINE_WIDTH: usize = 100;
pub const TEST_COMMAND: &str = "tests";

/// What the user chose at `init`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Choices {
    pub commands: Vec<NewCommand>,
    pub task_files: Vec<String>,
    pub strict: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct NewCommand {
    pub name: String,
    pub run: String,
    pub cwd: Option<String>,
    /// In seconds.
    pub timeout: u64,
    pub paths: Vec<String>,
    /// The file that it was found in.
    pub source: Option<String>,
}

impl NewCommand {
    /// A command that the user typed. Nothing is known of what it reads, so every change runs it.
    pub fn typed(name: &str, run: &str) -> Self {
        let timeout = super::model::Timeout::default().get().as_secs();
        Self { name: name.into(), run: run.into(), cwd: None, timeout, paths: Vec::new(), source: None }
    }

    /// As the guard will read it.
    pub fn configured(&self) -> Result<Command> {
        toml::from_str::<Config>(&self.render())?.commands.pop().context("a command was written")
    }

    fn render(&self) -> String {
        let key = |key: &str, text: &String| format!("{key} = {}", Value::from(text));
        let mut lines: Vec<_> =
            self.source.iter().map(|file| format!("# From {}", text::one_line(file, 200))).collect();
        lines.extend(["[[command]]".to_owned(), key("name", &self.name), key("run", &self.run)]);
        lines.extend(self.cwd.iter().map(|cwd| key("cwd", cwd)));
        lines.push(format!("timeout = {}", self.timeout));
        let paths = format!("paths = {}", Value::from_iter(&self.paths));
        if paths.len() > LINE_WIDTH {
            let each = self.paths.iter().map(|path| format!("  {},", Value::from(path)));
            lines.extend(["paths = [".to_owned()].into_iter().chain(each).chain(["]".to_owned()]));
        } else if !self.paths.is_empty() {
            lines.push(paths);
        }
        lines.join("\n") + "\n"
    }
}

impl Choices {
    /// A new file. Modes at their default are left as comments, so that a wider scope's choice still holds.
    pub fn render(&self) -> String {
        let commands: Vec<_> =
            self.commands.iter().map(|command| format!("\n{}", command.render())).collect();
        let text = self.fill(&commands.concat());
        format!("{}\n{text}", seal(&text))
    }

    fn fill(&self, commands: &str) -> String {
        let unless = |chosen: bool| if chosen { "" } else { "# " };
        let line = |line: &str| match line {
            "{{command}}" => commands.to_owned(),
            "files = {{tasks}}" => {
                format!(
                    "{}files = {}",
                    unless(!self.task_files.is_empty()),
                    Value::from_iter(&self.task_files)
                )
            }
            _ if line.starts_with("mode") => {
                format!(
                    "{}{}",
                    unless(self.strict),
                    line.replace("{{mode}}", if self.strict { "block" } else { "warn" })
                )
            }
            _ => line.to_owned(),
        };
        TEMPLATE.lines().map(|text| line(text) + "\n").collect()
    }

    /// An existing file with only what was chosen and differs changed.
    pub fn apply_to(&self, layer: &Layer) -> Result<Layer> {
        let current: Config = layer.table()?.try_into()?;
        let mut values: Vec<(String, Value)> = Vec::new();
        for new in
            self.commands.iter().filter(|new| current.commands.iter().all(|command| command.run != new.run))
        {
            let mut set =
                |key: &str, value: Value| values.push((format!("command.{}.{key}", new.name), value));
            set("run", (&new.run).into());
            // What the old line didn't read, the new one may.
            if current.commands.iter().any(|old| old.name == new.name && !old.paths.is_empty())
                && is_untouched(&layer.text)
            {
                set("paths", Value::from_iter(&new.paths));
            }
        }
        let new_files: Vec<_> =
            self.task_files.iter().filter(|file| !current.tasks.files.contains(file)).collect();
        if !new_files.is_empty() {
            values.push(("tasks.files".into(), current.tasks.files.iter().chain(new_files).collect()));
        }
        if self.strict {
            let checks = current.modes().into_iter().map(|(name, mode)| (name.to_owned(), mode));
            let commands =
                current.commands.iter().map(|command| (format!("command.{}", command.name), command.mode));
            let lenient = checks.chain(commands).filter(|(_, mode)| *mode != Mode::Block);
            values.extend(lenient.map(|(name, _)| (format!("{name}.mode"), Mode::Block.name().into())));
        }
        values.into_iter().try_fold(layer.clone(), |layer, (key, value)| edit::set(&layer, &key, value))
    }
}

/// The first line of a new file. It lets `uninstall` in a clone, which has no receipt, tell an edited file.
fn seal(rest: &str) -> String {
    format!(
        "# Written by `stopguard init` ({}). Once you edit it, `uninstall` keeps it.",
        &text::digest(rest)[..8]
    )
}

/// Whether this text is as `init` wrote it. A file of 0.1.0 has no seal, and counts as edited.
pub fn is_untouched(text: &str) -> bool {
    let text = text.replace("\r\n", "\n");
    text.split_once('\n').is_some_and(|(first, rest)| first == seal(rest))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Scope;

    #[test]
    fn the_users_text_stays_text() {
        let run = "a \"b\" '{{mode}}' \\ $c\n語";
        let choices = Choices {
            commands: vec![NewCommand {
                cwd: Some(run.into()),
                paths: vec!["!/a \"b\"/".repeat(9); 3],
                source: Some(run.into()),
                ..NewCommand::typed("a.b", run)
            }],
            task_files: vec!["{{command}}\".md".into()],
            ..Choices::default()
        };
        let layer = Layer { scope: Scope::User, path: "c".into(), text: choices.render() };
        let config: Config = toml::from_str(&layer.text).unwrap();
        assert_eq!((config.commands[0].run.as_str(), &config.tasks.files), (run, &choices.task_files));
        assert_eq!(choices.apply_to(&layer).unwrap(), layer);
        assert!(is_untouched(&layer.text) && !is_untouched(&format!("{}# mine\n", layer.text)));
    }

    #[test]
    fn without_choices_the_file_says_the_defaults() {
        assert_eq!(toml::from_str::<Config>(&Choices::default().render()).unwrap(), Config::default());
    }
}
