//! Python: which tools a project uses, and how they are started in its environment.

use std::process::Command;
use std::time::Duration;

use super::{Ecosystem, Usual};
use crate::parse::data::{entries, strings};
use crate::parse::shell;
use crate::setup::detect::packages;
use crate::setup::detect::tree::{self, Folder};
use crate::support::sys::process::Job;
use crate::support::text::{extension, file_name};

const SETTINGS: [&str; 4] = ["pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini"];
const MYPY_SETTINGS: [&str; 2] = ["mypy.ini", ".mypy.ini"];

/// What a project's tools are installed in.
enum Environment {
    Uv,
    /// Poetry, PDM or Pipenv.
    Managed(&'static str),
    /// The folder of a virtual environment's programs, from the package.
    Virtual(String),
    System,
}

impl Environment {
    /// Whether a lock file says all that it has.
    fn is_locked(&self) -> bool {
        matches!(self, Self::Uv | Self::Managed(_))
    }

    fn of(folder: &Folder) -> Self {
        let locks = [("poetry.lock", "poetry"), ("pdm.lock", "pdm"), ("Pipfile", "pipenv")];
        let at = |(depth, folder): (usize, Folder)| {
            if folder.has("uv.lock") {
                return Some(Self::Uv);
            }
            let managed =
                locks.iter().find(|(lock, _)| folder.has(lock)).map(|(_, name)| Self::Managed(name));
            let programs = [".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"]
                .into_iter()
                .find(|programs| folder.has(programs));
            managed.or(programs.map(|programs| Self::Virtual(format!("{}{programs}", "../".repeat(depth)))))
        };
        folder.ancestors().enumerate().find_map(at).unwrap_or(Self::System)
    }
}

/// A line whose program is Python or one of its tools, so that it starts in the project's environment. In CI
/// the environment is active; in a hook it is not.
pub fn in_environment(folder: &Folder, line: &str) -> String {
    let (program, rest) = line.split_at(line.find(' ').unwrap_or(line.len()));
    let is_python = matches!(program, "python" | "python3");
    let is_tool = program == "coverage"
        || Ecosystem::of_tool(program).is_some_and(|ecosystem| ecosystem.is_manifest("pyproject.toml"));
    if !is_python && !is_tool {
        return line.to_owned();
    }
    let tool = if is_python {
        rest.strip_prefix(" -m ").and_then(|module| module.split(' ').next())
    } else {
        Some(program)
    };
    let is_there = tool.is_none_or(|tool| tool == "unittest" || depends_on(folder, tool));
    match Environment::of(folder) {
        Environment::Uv if is_there => {
            format!("uv run {}{line}", tool.map(|tool| uv_flags(folder, tool)).unwrap_or_default())
        }
        Environment::Managed(manager) if is_there => format!("{manager} run {line}"),
        Environment::Virtual(programs) if has_program(folder, &programs, program) => {
            format!("{programs}/{line}")
        }
        // On Windows an environment has no `python3`.
        Environment::Virtual(programs) if is_python && has_program(folder, &programs, "python") => {
            format!("{programs}/python{rest}")
        }
        _ if is_python => format!("{}{rest}", installed_python(program)),
        _ => line.to_owned(),
    }
}

fn has_program(folder: &Folder, programs: &str, name: &str) -> bool {
    ["", ".exe"].iter().any(|suffix| folder.has(&format!("{programs}/{name}{suffix}")))
}

/// The name by which Python starts here. Windows has a `python3` that only advertises its store.
fn installed_python(preferred: &str) -> &str {
    let is_real = |path: std::path::PathBuf| !path.iter().any(|part| part == "WindowsApps");
    let is_installed = |name: &&str| which::which(name).is_ok_and(is_real);
    [preferred, "python3", "python"].into_iter().find(is_installed).unwrap_or("python3")
}

pub fn commands(folder: &Folder) -> Vec<Usual> {
    let settings: String = SETTINGS.iter().filter_map(|name| folder.text(name)).collect();
    let configures = |tool: &str, files: &[&str]| {
        let headings = [format!("[tool.{tool}"), format!("[tool:{tool}"), format!("[{tool}]")];
        folder.first(files).is_some() || headings.iter().any(|heading| settings.contains(heading))
    };
    let is_locked = Environment::of(folder).is_locked();
    let uses = |tool: &str, files: &[&str]| {
        if is_locked {
            depends_on(folder, tool) && (is_named(folder, tool) || configures(tool, files))
        } else {
            configures(tool, files) || is_named(folder, tool)
        }
    };
    let mut lines = Vec::from_iter(tests(folder, uses("pytest", &["pytest.ini", "conftest.py"])));
    if uses("ruff", &["ruff.toml", ".ruff.toml"]) {
        lines.push(format!("ruff check {}.", if ruff_fixes(folder) { "--no-fix " } else { "" }));
    } else if uses("flake8", &[".flake8"]) {
        lines.push("flake8".to_owned());
    }
    let mut commands: Vec<_> = lines.iter().map(|line| Usual::used(in_environment(folder, line))).collect();
    if uses("mypy", &MYPY_SETTINGS) {
        commands.push(mypy(folder));
    } else if let Some(tool) = ["basedpyright", "pyright"].into_iter().find(|tool| uses(tool, &[])) {
        commands.push(Usual::used(in_environment(folder, tool)));
    }
    commands
}

/// The words of one of pytest's settings, such as `addopts`, with the indented lines that continue it.
pub fn pytest_setting(folder: &Folder, key: &str) -> Vec<String> {
    let settings: String = SETTINGS.iter().filter_map(|name| folder.text(name)).collect();
    let mut lines = settings.lines().skip_while(|line| !line.starts_with(key));
    let first = lines.next().and_then(|line| line.split_once('=')).map_or("", |(_, value)| value);
    let value = [first].into_iter().chain(lines.take_while(|line| line.starts_with([' ', '\t'])));
    let words = value.flat_map(|line| line.split([' ', '\t', '"', '\'', ',', '[', ']']));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Unless its settings say what to check, that is a guess.
fn mypy(folder: &Folder) -> Usual {
    let own: String = MYPY_SETTINGS.iter().filter_map(|name| folder.text(name)).collect();
    let table = &folder.toml("pyproject.toml")["tool"]["mypy"];
    if ["files", "packages"].iter().any(|key| !table[key].is_null() || own.contains(&format!("\n{key}"))) {
        return Usual::used(in_environment(folder, "mypy"));
    }
    Usual::customary(in_environment(folder, if folder.has("src") { "mypy src" } else { "mypy ." }))
}

/// Whether a plain `ruff check` rewrites files here.
pub fn ruff_fixes(folder: &Folder) -> bool {
    folder.ancestors().any(|parent| {
        [
            &parent.toml("pyproject.toml")["tool"]["ruff"],
            &parent.toml("ruff.toml"),
            &parent.toml(".ruff.toml"),
        ]
        .iter()
        .any(|table| table["fix"] == true)
    })
}

fn tests(folder: &Folder, uses_pytest: bool) -> Option<String> {
    let is_test = |file: &&str| {
        let name = file_name(file);
        let is_aside = file.starts_with('.') || packages::is_sample(tree::parent(file));
        extension(name) == "py" && (name.starts_with("test") || name.ends_with("_test.py")) && !is_aside
    };
    // Those of a package below are that package's.
    let is_own = |file: &&str| {
        let below = file.match_indices('/').filter_map(|(at, _)| folder.enter(&file[..at]));
        below.take(3).all(|inner| inner.first(&["pyproject.toml", "setup.py", "manage.py"]).is_none())
    };
    let test = folder.files().filter(is_test).filter(is_own).min_by_key(|file| file.matches('/').count())?;
    let environment = Environment::of(folder);
    if !uses_pytest && folder.has("manage.py") {
        return Some("python manage.py test".to_owned());
    }
    if !uses_pytest && folder.text(test).is_some_and(|text| text.contains("TestCase")) {
        let start = tree::parent(test);
        let is_found = start.is_empty() || folder.has(&format!("{start}/__init__.py"));
        let discover = shell::join(&["discover", "-s", start]);
        return Some(if is_found {
            "python3 -m unittest".to_owned()
        } else {
            format!("python3 -m unittest {discover}")
        });
    }
    // Unlike the bare program, the module finds a project that isn't installed.
    match environment {
        _ if environment.is_locked() => uses_pytest.then(|| "pytest".to_owned()),
        Environment::Virtual(programs) if has_program(folder, &programs, "pytest") => {
            Some("python -m pytest".to_owned())
        }
        _ if python_has_pytest() => Some("python3 -m pytest".to_owned()),
        _ => Some("pytest".to_owned()),
    }
}

fn python_has_pytest() -> bool {
    let Ok(python) = which::which(installed_python("python3")) else { return false };
    let mut command = Command::new(python);
    // Not in the project, whose own modules would be imported first.
    command.args(["-c", "import pytest"]).current_dir(std::path::MAIN_SEPARATOR_STR);
    Job::new(command, Duration::from_secs(10)).run().is_ok_and(|output| output.succeeded())
}

/// Whether the project's lock file shows that its environment doesn't have the package.
pub fn lacks(folder: &Folder, package: &str) -> bool {
    Environment::of(folder).is_locked() && !depends_on(folder, package)
}

/// Whether the project asks for the tool, itself or through its lock file.
fn depends_on(folder: &Folder, tool: &str) -> bool {
    let entry = format!("name = \"{tool}\"");
    let locks = |folder: &Folder| {
        ["uv.lock", "poetry.lock", "pdm.lock"]
            .iter()
            .filter_map(|name| folder.text(name))
            .any(|lock| lock.contains(&entry))
    };
    folder.ancestors().any(|parent| is_named(&parent, tool) || locks(&parent))
}

/// Whether a list of requirements in this folder holds the tool.
fn is_named(folder: &Folder, tool: &str) -> bool {
    let project = folder.toml("pyproject.toml");
    let (poetry, pipfile) = (&project["tool"]["poetry"], folder.toml("Pipfile"));
    let groups = [
        &project["dependency-groups"],
        &project["project"]["optional-dependencies"],
        &project["tool"]["pdm"]["dev-dependencies"],
    ];
    let lists = [&project["project"]["dependencies"], &project["tool"]["uv"]["dev-dependencies"]];
    let lists = groups.into_iter().flat_map(entries).map(|(_, list)| list).chain(lists);
    let tables = [
        &poetry["dependencies"],
        &poetry["dev-dependencies"],
        &pipfile["packages"],
        &pipfile["dev-packages"],
    ];
    let tables = entries(&poetry["group"]).map(|(_, group)| &group["dependencies"]).chain(tables);
    let is_list = |file: &&str| {
        file.contains("requirements")
            && extension(file) == "txt"
            && (!file.contains('/') || file.starts_with("requirements/"))
    };
    let mut listed = folder.files().filter(is_list).filter_map(|file| folder.text(file));
    lists
        .flat_map(strings)
        .chain(tables.flat_map(entries).map(|(name, _)| name.as_str()))
        .any(|requirement| brings(requirement, tool))
        || listed.any(|text| text.lines().any(|line| brings(line, tool)))
}

/// Whether a requirement such as `mypy>=1.9` is the tool. A plugin of pytest brings pytest.
fn brings(requirement: &str, tool: &str) -> bool {
    let name = requirement.trim().split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)).next();
    name.is_some_and(|name| {
        name.eq_ignore_ascii_case(tool) || (tool == "pytest" && name.starts_with("pytest-"))
    })
}

/// `uv run` installs only the default groups, so a tool from another one must be asked for.
fn uv_flags(folder: &Folder, tool: &str) -> String {
    let project = folder.toml("pyproject.toml");
    let holds = |list: &serde_json::Value| strings(list).any(|requirement| brings(requirement, tool));
    let (groups, defaults) = (&project["dependency-groups"], &project["tool"]["uv"]["default-groups"]);
    let is_default = |name: &str| {
        strings(defaults).any(|group| group == name || group == "all")
            || (defaults.is_null() && name == "dev")
    };
    if holds(&project["project"]["dependencies"])
        || entries(groups).any(|(name, list)| is_default(name) && holds(list))
    {
        return String::new();
    }
    let places = [("--group", groups), ("--extra", &project["project"]["optional-dependencies"])];
    let found = places
        .into_iter()
        .find_map(|(flag, lists)| Some((flag, entries(lists).find(|group| holds(group.1))?.0)));
    found.map(|(flag, name)| format!("{} ", shell::join(&[flag, name]))).unwrap_or_default()
}
