//! The installed client and its version.

use std::fmt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use crate::support::git::Project;
use crate::support::sys::Env;
use crate::support::sys::process::{Job, Output};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32, pub u32);

impl Version {
    pub const OLDEST_SUPPORTED: Self = Self(2, 1, 112);
    /// The newest client whose behaviour was measured.
    pub const NEWEST_KNOWN: Self = Self(2, 1, 358);
    /// From here on a hook's `args` are passed.
    pub const EXEC_FORM: Self = Self(2, 1, 139);
    /// From here on `additionalContext` continues a turn at Stop.
    pub const STOP_CONTEXT: Self = Self(2, 1, 163);

    /// The first three numbers in the text.
    pub fn find(text: &str) -> Option<Self> {
        let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
        Some(Self(numbers.next()?, numbers.next()?, numbers.next()?))
    }

    /// The version of the client that runs this hook. Old clients don't report it.
    pub fn of_host(env: &Env) -> Option<Self> {
        Self::find(env.var("AI_AGENT")?.strip_prefix("claude-code_")?)
    }

    /// Where no client is installed, the one that comes will be a recent one.
    pub fn of(client: Option<&Client>) -> Self {
        client.map_or(Self::NEWEST_KNOWN, |client| client.version)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{}.{}", self.0, self.1, self.2)
    }
}

#[derive(Debug, Clone)]
pub struct Client {
    pub program: PathBuf,
    pub version: Version,
}

impl Client {
    /// `claude` from PATH or from where its own installer puts it, if it runs. Never one that the project brings.
    pub fn find(env: &Env) -> Option<Self> {
        let path = Project::around(&env.cwd).outside_path(env);
        let own_places = [env.home.join(".local/bin"), env.claude_dir.join("local")];
        let program = which::which_in("claude", Some(&path), &env.home)
            .ok()
            .or_else(|| own_places.iter().find_map(|dir| which::which(dir.join("claude")).ok()))?;
        let mut command = Command::new(&program);
        // In the project, a version manager's shim would obey the project's files.
        command.arg("--version").current_dir(&env.home).env("PATH", path);
        let output = Job::new(command, Duration::from_secs(15)).run().ok().filter(Output::succeeded)?;
        Some(Self { version: Version::find(&String::from_utf8_lossy(&output.stdout))?, program })
    }
}
