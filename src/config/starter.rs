//! The config that `init` writes.

use anyhow::Result;
use toml_edit::Value;

use super::{Config, Layer, Mode, edit};

const TEMPLATE: &str = include_str!("../../templates/stopguard.toml");
pub const TEST_COMMAND: &str = "tests";

/// What the user chose at `init`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Choices {
    pub test: Option<String>,
    pub timeout: Option<u32>,
    pub task_files: Vec<String>,
    pub strict: bool,
}

impl Choices {
    /// A new file. Modes at their default are left as comments, so that a wider scope's choice still holds.
    pub fn render(&self) -> String {
        let command = self.test.as_deref().map_or_else(String::new, |run| {
            let timeout = self.timeout.map_or(super::model::Timeout::default().get().as_secs(), u64::from);
            format!(
                "[[command]]\nname = \"{TEST_COMMAND}\"\nrun = {}\ntimeout = {timeout}\n",
                Value::from(run)
            )
        });
        let unless = |chosen: bool| if chosen { "" } else { "# " };
        let line = |line: &str| match line {
            "{{command}}" => command.clone(),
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
        TEMPLATE.lines().map(|it| line(it) + "\n").collect()
    }

    /// An existing file with only what was chosen and differs changed.
    pub fn apply_to(&self, layer: &Layer) -> Result<Layer> {
        let current: Config = layer.table()?.try_into()?;
        let test = current.commands.iter().find(|command| command.name == TEST_COMMAND);
        let mut values: Vec<(String, Value)> = Vec::new();
        if let Some(run) = self.test.as_ref().filter(|run| current.commands.iter().all(|it| it.run != **run))
        {
            values.push((format!("command.{TEST_COMMAND}.run"), run.into()));
            let timeout = self.timeout.filter(|_| test.is_none());
            values
                .extend(timeout.map(|it| (format!("command.{TEST_COMMAND}.timeout"), i64::from(it).into())));
        }
        let new_files: Vec<_> =
            self.task_files.iter().filter(|file| !current.tasks.files.contains(file)).collect();
        if !new_files.is_empty() {
            values.push(("tasks.files".into(), current.tasks.files.iter().chain(new_files).collect()));
        }
        if self.strict {
            let checks = current.modes().into_iter().map(|(name, mode)| (name.to_owned(), mode));
            let commands = current.commands.iter().map(|it| (format!("command.{}", it.name), it.mode));
            let lenient = checks.chain(commands).filter(|(_, mode)| *mode != Mode::Block);
            values.extend(lenient.map(|(name, _)| (format!("{name}.mode"), Mode::Block.name().into())));
        }
        values.into_iter().try_fold(layer.clone(), |layer, (key, value)| edit::set(&layer, &key, value))
    }
}

/// Whether some `init` would have written exactly this text.
pub fn is_untouched(text: &str) -> bool {
    let Ok(config) = toml::from_str::<Config>(text) else { return false };
    let command = config.commands.first();
    let choices = Choices {
        test: command.map(|it| it.run.clone()),
        timeout: command.and_then(|it| it.timeout.get().as_secs().try_into().ok()),
        strict: config.summary.mode == Mode::Block,
        task_files: config.tasks.files,
    };
    choices.render().lines().eq(text.lines())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Scope;

    #[test]
    fn the_users_text_stays_text() {
        let run = "a \"b\" '{{mode}}' \\ $c\n語";
        let choices = Choices {
            test: Some(run.into()),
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
