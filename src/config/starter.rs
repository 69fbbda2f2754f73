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
    /// A new file. Modes at their default are left as comments, so that a wider scope's choice still applies.
    pub fn render(&self) -> String {
        let text: String = TEMPLATE.lines().map(|line| self.fill(line) + "\n").collect();
        format!("{}\n{text}", seal(&text))
    }

    /// One line of the template, with the choices filled in.
    fn fill(&self, line: &str) -> String {
        match line {
            "{{command}}" => {
                self.commands.iter().map(|command| "\n".to_owned() + &command.render()).collect()
            }
            "files = {{tasks}}" if self.task_files.is_empty() => "# files = []".to_owned(),
            "files = {{tasks}}" => format!("files = {}", Value::from_iter(&self.task_files)),
            _ if line.starts_with("mode") && self.strict => line.replace("{{mode}}", "block"),
            _ if line.starts_with("mode") => format!("# {}", line.replace("{{mode}}", "warn")),
            _ => line.to_owned(),
        }
    }

    /// Applies the choices to an existing file, and changes only the values that differ.
    pub fn apply_to(&self, layer: &Layer) -> Result<Layer> {
        let current: Config = layer.table()?.try_into()?;
        let mut values: Vec<(String, Value)> = Vec::new();
        let is_new = |new: &&NewCommand| current.commands.iter().all(|command| command.run != new.run);
        for new in self.commands.iter().filter(is_new) {
            values.push((format!("command.{}.run", new.name), (&new.run).into()));
            // The new line may read files that the old one's `paths` left out.
            if current.commands.iter().any(|old| old.name == new.name && !old.paths.is_empty())
                && is_untouched(&layer.text)
            {
                values.push((format!("command.{}.paths", new.name), Value::from_iter(&new.paths)));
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
    let digest = &text::digest(rest)[..8];
    format!("# Written by `stopguard init` ({digest}). Once you edit it, `uninstall` keeps it.")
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
