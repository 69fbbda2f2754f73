//! The package manager that owns a binary, told from where the binary is.

use std::path::Path;

use crate::support::sys::{fs, platform};

#[derive(Debug, PartialEq)]
pub struct Manager {
    pub name: &'static str,
    upgrade: &'static str,
    pub remove: &'static str,
    /// Where `upgrade` would fetch the package from.
    registry: Option<Registry>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Registry {
    Npm,
    Pypi,
}

impl Registry {
    /// Whether the release workflow put this build there. Until it has, anyone could take the package's name, so
    /// people must not be sent there.
    pub fn has_this_build(self) -> bool {
        let stamp = option_env!("STOPGUARD_PUBLISHED").unwrap_or_default();
        stamp.contains(if self == Self::Npm { "npm" } else { "pypi" })
    }
}

impl Manager {
    pub fn how_to_upgrade(&self) -> &'static str {
        if self.registry.is_none_or(Registry::has_this_build) {
            self.upgrade
        } else {
            "a newer package from where you got this one"
        }
    }
}

const fn manager(name: &'static str, upgrade: &'static str, remove: &'static str) -> Manager {
    Manager { name, upgrade, remove, registry: None }
}

const fn of_npm(name: &'static str, upgrade: &'static str, remove: &'static str) -> Manager {
    Manager { name, upgrade, remove, registry: Some(Registry::Npm) }
}

const fn of_pypi(name: &'static str, upgrade: &'static str, remove: &'static str) -> Manager {
    Manager { name, upgrade, remove, registry: Some(Registry::Pypi) }
}

const CARGO: Manager =
    manager("cargo", "the `cargo install` command that installed it", "`cargo uninstall stopguard`");
const BUILD: Manager = manager("a cargo build", "`git pull` and `cargo build --release`", "`cargo clean`");
const PIP: Manager = of_pypi("pip", "`pip install --upgrade stopguard-cli`", "`pip uninstall stopguard-cli`");
const SYSTEM: Manager =
    manager("the system's package manager", "that package manager", "your package manager");
const SYSTEM_FOLDERS: &[&str] = &["/usr/bin/", "/bin/", "/snap/", "/opt/local/bin/"];

/// A piece of the path, in lower case, and its owner.
const BY_PATH: &[(&str, Manager)] = &[
    // Before Homebrew and the version managers, whose Node and Python hold packages of their own.
    ("/_npx/", of_npm("npx", "`npx stopguard@latest init`", "`npm cache npx rm`")),
    (
        "/node_modules/",
        of_npm(
            "npm",
            "`npm install -g stopguard@latest` (in a project, without -g)",
            "`npm uninstall -g stopguard` (in a project, without -g)",
        ),
    ),
    ("/uv/tools/", of_pypi("uv", "`uv tool upgrade stopguard-cli`", "`uv tool uninstall stopguard-cli`")),
    (
        "/archive-v0/",
        of_pypi("uvx", "`uvx --from stopguard-cli@latest stopguard init`", "`uv cache clean stopguard-cli`"),
    ),
    ("/pipx/venvs/", of_pypi("pipx", "`pipx upgrade stopguard-cli`", "`pipx uninstall stopguard-cli`")),
    ("/cellar/", manager("Homebrew", "`brew upgrade stopguard`", "`brew uninstall stopguard`")),
    ("/nix/store/", manager("Nix", "your Nix profile or configuration", "your Nix profile or configuration")),
    ("/mise/installs/", manager("mise", "`mise upgrade`", "`mise uninstall`")),
    ("/.asdf/installs/", manager("asdf", "`asdf install`", "`asdf uninstall`")),
    ("/scoop/apps/", manager("Scoop", "`scoop update stopguard`", "`scoop uninstall stopguard`")),
    ("/winget/packages/", manager("WinGet", "`winget upgrade stopguard`", "`winget uninstall stopguard`")),
];

/// The manager that owns a binary. The path must have its links resolved.
pub fn of(binary: &Path) -> Option<&'static Manager> {
    let path = platform::shell_path(&binary.to_string_lossy()).to_lowercase();
    let folder = binary.parent()?;
    let cargo_list = fs::read_or_empty(&folder.with_file_name(".crates.toml"), fs::MB);
    match BY_PATH.iter().find(|(piece, _)| path.contains(piece)) {
        Some((_, manager)) => Some(manager),
        None if String::from_utf8_lossy(&cargo_list).contains("\"stopguard ") => Some(&CARGO),
        None if folder.parent().is_some_and(has_wheel) => Some(&PIP),
        None if folder.join(".fingerprint").is_dir() => Some(&BUILD),
        None if SYSTEM_FOLDERS.iter().any(|prefix| path.starts_with(prefix)) => Some(&SYSTEM),
        None => None,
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
        .any(|package| {
            package.file_name().is_some_and(|name| name.to_string_lossy().starts_with("stopguard_cli-"))
        })
}
