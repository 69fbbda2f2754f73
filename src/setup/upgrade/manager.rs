//! The package manager that owns a binary, told from where the binary is.

use std::path::Path;

use crate::support::sys::{fs, platform};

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
const PIP: Manager = Manager {
    name: "pip",
    upgrade: "`pip install --upgrade stopguard`",
    remove: "`pip uninstall stopguard`",
};
const SYSTEM: Manager =
    Manager { name: "the system's package manager", upgrade: "that", remove: "your package manager" };

/// A piece of the path, in lower case, and its owner.
const BY_PATH: &[(&str, Manager)] = &[
    // Before Homebrew and the version managers, whose Node and Python hold packages of their own.
    ("/_npx/", Manager { name: "npx", upgrade: "`npx stopguard@latest init`", remove: "`npm cache npx rm`" }),
    (
        "/node_modules/",
        Manager {
            name: "npm",
            upgrade: "`npm install -g stopguard@latest` (in a project, without -g)",
            remove: "`npm uninstall -g stopguard` (in a project, without -g)",
        },
    ),
    (
        "/uv/tools/",
        Manager {
            name: "uv",
            upgrade: "`uv tool upgrade stopguard`",
            remove: "`uv tool uninstall stopguard`",
        },
    ),
    (
        "/archive-v0/",
        Manager { name: "uvx", upgrade: "`uvx stopguard@latest init`", remove: "`uv cache clean stopguard`" },
    ),
    (
        "/pipx/venvs/",
        Manager { name: "pipx", upgrade: "`pipx upgrade stopguard`", remove: "`pipx uninstall stopguard`" },
    ),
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
        None if folder.parent().is_some_and(has_wheel) => Some(&PIP),
        None if folder.join(".fingerprint").is_dir() => Some(&BUILD),
        None => ["/usr/bin/", "/bin/", "/snap/", "/opt/local/bin/"]
            .iter()
            .any(|it| path.starts_with(it))
            .then_some(&SYSTEM),
    }
}

/// Whether pip has recorded our wheel in the Python environment at `prefix`.
fn has_wheel(prefix: &Path) -> bool {
    let lib = prefix.join("lib");
    // On Unix the packages are in lib/pythonX.Y. On Windows they are in Lib, or for one user at the top.
    let homes = fs::list(&lib).into_iter().chain([lib, prefix.to_owned()]);
    homes
        .flat_map(|home| ["site-packages", "dist-packages"].map(|name| home.join(name)))
        .flat_map(|packages| fs::list(&packages))
        .any(|it| it.file_name().is_some_and(|name| name.to_string_lossy().starts_with("stopguard-")))
}
