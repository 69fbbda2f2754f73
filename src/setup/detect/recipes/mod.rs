//! The scripts that a folder has by name, and the lines that call them.

mod calls;

use std::collections::BTreeMap;

pub use self::calls::{Call, Spread};
use super::ecosystems::node;
use super::tree::Folder;
pub use crate::parse::scripts::Tool;
use crate::parse::scripts::{self, Script};
use crate::parse::shell;

pub type Recipes = BTreeMap<String, Script>;

impl Tool {
    pub(super) fn file(self, folder: &Folder) -> Option<&'static str> {
        folder.first(self.file_names())
    }

    /// The line that runs a recipe in its folder.
    pub(super) fn line(self, folder: &Folder, name: &str) -> String {
        match self {
            Self::Make => shell::join(&["make", name]),
            Self::Just => shell::join(&["just", name]),
            Self::Mise => shell::join(&["mise", "run", name]),
            Self::Task => shell::join(&["task", name]),
            Self::Node => match node::manager(folder) {
                // `bun test` is Bun's own runner, and not the script.
                manager if name == "test" && manager != "bun" => shell::join(&[manager, name]),
                manager => shell::join(&[manager, "run", name]),
            },
            Self::Deno => shell::join(&["deno", "task", name]),
            Self::Composer => shell::join(&["composer", "run", name]),
        }
    }

    pub(super) fn recipes(self, folder: &Folder) -> Recipes {
        let Some(file) = self.file(folder) else { return Recipes::new() };
        let scripts = folder.parsed(file, |text| scripts::read(file, text, &|name| folder.text(name)));
        scripts.into_iter().map(|script| (script.name.clone(), script)).collect()
    }
}
