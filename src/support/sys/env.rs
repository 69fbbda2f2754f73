//! The process's surroundings, read once and passed down.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{fs, platform};

#[derive(Clone)]
pub struct Env {
    /// The folder that the command acts on, with links resolved.
    pub cwd: PathBuf,
    pub home: PathBuf,
    /// The client's own folder: `$CLAUDE_CONFIG_DIR` or `~/.claude`.
    pub claude_dir: PathBuf,
    /// Where an administrator keeps the client's settings. `STOPGUARD_MANAGED_DIR` moves it, for tests.
    pub managed_dir: PathBuf,
    pub config_dir: PathBuf,
    pub data_dir: PathBuf,
    pub state_dir: PathBuf,
    /// The variables that are set, are text and are not empty.
    pub vars: BTreeMap<String, String>,
}

impl Env {
    pub fn at(cwd: &Path) -> Result<Self> {
        // Without this the user database would be asked, and a job that unset HOME would edit the real one.
        let home_var = platform::HOME_VAR;
        ensure!(
            var(home_var).is_some(),
            "{home_var} is not set, so there is no folder for settings and state"
        );
        let platform::Folders { home, config, data, state } =
            platform::folders().context("there is no home folder")?;
        Ok(Self {
            cwd: fs::resolve(cwd),
            claude_dir: var("CLAUDE_CONFIG_DIR").map_or_else(|| home.join(".claude"), |dir| cwd.join(dir)),
            managed_dir: var("STOPGUARD_MANAGED_DIR")
                .map_or_else(platform::managed_settings_dir, PathBuf::from),
            config_dir: config,
            data_dir: data,
            state_dir: state,
            home,
            vars: std::env::vars_os()
                .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
                .filter(|(_, value)| !value.is_empty())
                .map(|(name, value)| (platform::variable_name(&name).into_owned(), value))
                .collect(),
        })
    }

    /// For a hook, whose payload may name its folder.
    pub fn in_folder(cwd: Option<&Path>) -> Result<Self> {
        match cwd {
            Some(cwd) => Self::at(cwd),
            None => Self::at(&std::env::current_dir().context("there is no current folder")?),
        }
    }

    /// A variable that is set and not empty.
    pub fn var(&self, name: &str) -> Option<&str> {
        let get = |name| self.vars.get(&*platform::variable_name(name)).map(String::as_str);
        // On Windows, Git Bash gives hooks a HOME that this process may lack.
        get(name).or_else(|| if name == "HOME" { get(platform::HOME_VAR) } else { None })
    }

    /// Whether a variable switches something on.
    pub fn flag(&self, name: &str) -> bool {
        self.var(name).is_some_and(is_truthy)
    }

    /// A path as a person would write it: from the current folder, else from `~`. It has slashes on
    /// Windows too, which every shell there takes.
    pub fn short(&self, path: &Path) -> String {
        let below = |base: &Path| path.strip_prefix(base).ok().filter(|rest| !rest.as_os_str().is_empty());
        let short = match (below(&self.cwd), below(&self.home)) {
            (Some(rest), None) if self.cwd.parent().is_some() => rest.to_owned(),
            (Some(rest), Some(_)) if !self.home.starts_with(&self.cwd) => rest.to_owned(),
            (_, Some(rest)) => Path::new("~").join(rest),
            _ => path.to_owned(),
        };
        platform::shell_path(&short.to_string_lossy())
    }
}

/// A variable that is set and not empty.
pub fn var(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Whether a value switches something on, as the client reads such values.
pub fn is_truthy(value: &str) -> bool {
    ["1", "true", "yes", "on"].iter().any(|word| value.trim().eq_ignore_ascii_case(word))
}
