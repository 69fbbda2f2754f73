//! Gives one run of Claude Code our hooks without touching its settings, as a plugin that lasts for that run.
//!
//! `--settings` would do too, but of two such flags the client reads only one, and the user may have their own.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::json;

use crate::agent::entries::{Entry, RUN_FLAG};
use crate::parse::shell;
use crate::support::sys::{Env, platform};

const PLUGIN: &str = "stopguard-run";
const FLAGS_WITHOUT_HOOKS: &[&str] = &["--bare", "--safe-mode"];

/// Writes the plugin into `folder`, and gives the line with the flag that loads it. `at` is where the line names the client.
pub fn with_hooks(line: &[OsString], at: usize, folder: &Path, entries: &[Entry]) -> Result<Vec<OsString>> {
    let mut flags = line[at..].iter().take_while(|word| *word != "--");
    if let Some(flag) = flags.find(|word| FLAGS_WITHOUT_HOOKS.iter().any(|flag| word == flag)) {
        bail!("with {} the client runs no hooks, so nothing could be guarded", flag.display());
    }
    let own = std::env::current_exe()?;
    let own = own.to_str().with_context(|| format!("{} is not UTF-8", own.display()))?;
    let handler = match platform::posix_shell() {
        Some(_) => {
            json!({"command": format!("{} hook {RUN_FLAG}", shell::quote(&platform::shell_path(own)))})
        }
        None => json!({"command": own, "args": ["hook", RUN_FLAG]}),
    };
    let mut hooks: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for entry in entries {
        hooks.entry(entry.event.name()).or_default().push(entry.group(&entry.handler(&handler)));
    }

    let plugin = folder.join(PLUGIN);
    for (folder, name, content) in [
        (".claude-plugin", "plugin.json", json!({"name": PLUGIN})),
        ("hooks", "hooks.json", json!({"hooks": hooks})),
    ] {
        fs_err::create_dir_all(plugin.join(folder))?;
        fs_err::write(plugin.join(folder).join(name), content.to_string())?;
    }
    let mut flag = OsString::from("--plugin-dir=");
    flag.push(plugin);
    let mut line = line.to_vec();
    line.insert(at + 1, flag);
    Ok(line)
}

/// Removes the empty folder that the client makes for a plugin's data.
pub fn clean_up(env: &Env) {
    let _ = std::fs::remove_dir(env.claude_dir.join("plugins").join("data").join(format!("{PLUGIN}-inline")));
}
