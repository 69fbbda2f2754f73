//! The package manager that owns a binary, told from where the binary is.

use std::path::Path;

use crate::sys::{fs, platform};

#[derive(Debug, PartialEq)]
pub struct Manager {
    pub name: &'static str,
    pub upgrade: &'static str,
    pub remove: &'static str,
}

const CARGO: Manager = Manager {
    name: "cargo",
    upgrade: "the `cargo install` command that installed it",
    remove: "`cargo uninstall stopguard`",
};
const BUILD: Manager = Manager {
    name: "a cargo build",
    upgrade: "`git pull` and `cargo build --release`",
    remove: "`cargo clean`",
};
const SYSTEM: Manager =
    Manager { name: "the system's package manager", upgrade: "that", remove: "your package manager" };

/// A piece of the path, in lower case, and its owner.
const BY_PATH: &[(&str, Manager)] = &[
    (
        "/cellar/",
        Manager {
            name: "Homebrew",
            upgrade: "`brew upgrade stopguard`",
            remove: "`brew uninstall stopguard`",
        },
    ),
    (
        "/nix/store/",
        Manager {
            name: "Nix",
            upgrade: "your Nix profile or configuration",
            remove: "your Nix profile or configuration",
        },
    ),
    ("/mise/installs/", Manager { name: "mise", upgrade: "`mise upgrade`", remove: "`mise uninstall`" }),
    ("/.asdf/installs/", Manager { name: "asdf", upgrade: "`asdf install`", remove: "`asdf uninstall`" }),
    (
        "/scoop/apps/",
        Manager { name: "Scoop", upgrade: "`scoop update stopguard`", remove: "`scoop uninstall stopguard`" },
    ),
    (
        "/winget/packages/",
        Manager {
            name: "WinGet",
            upgrade: "`winget upgrade stopguard`",
            remove: "`winget uninstall stopguard`",
        },
    ),
];

/// `binary` has its links resolved.
pub fn of(binary: &Path) -> Option<&'static Manager> {
    let path = platform::shell_path(&binary.to_string_lossy()).to_lowercase();
    let folder = binary.parent()?;
    let cargo_list =
        fs::read(&folder.with_file_name(".crates.toml"), fs::MB).ok().flatten().unwrap_or_default();
    match BY_PATH.iter().find(|(piece, _)| path.contains(piece)) {
        Some((_, manager)) => Some(manager),
        None if String::from_utf8_lossy(&cargo_list).contains("\"stopguard ") => Some(&CARGO),
        None if folder.join(".fingerprint").is_dir() => Some(&BUILD),
        None => ["/usr/bin/", "/bin/", "/snap/", "/opt/local/bin/"]
            .iter()
            .any(|it| path.starts_with(it))
            .then_some(&SYSTEM),
    }
}
