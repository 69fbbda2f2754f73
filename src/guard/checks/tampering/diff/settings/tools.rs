//! Which tool a setting is for, and what its keys and values mean.

use super::read::Setting;
use crate::support::text::{extension, is_listed};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Job {
    Tests,
    Coverage,
    /// Lint or types.
    Analysis,
    /// A build tool. Only the keys that can mean nothing else are read.
    Build,
}
use Job::{Analysis, Build, Coverage, Tests};

pub type Tool = (&'static str, Job);

pub const PYTEST: Tool = ("pytest", Tests);
/// By how the name of its file or its section starts.
const TOOLS: [(Job, &str); 3] = [
    (Tests, "ava conftest jest mocha playwright pytest vitest"),
    (Coverage, "c8 coverage nyc"),
    (
        Analysis,
        "basedpyright biome eslint flake8 golangci jsconfig lints mypy oxlint pylint pyright rubocop ruff tsconfig",
    ),
];
/// They hold sections for several tools.
const SHARED_FILES: &[&str] = &["Cargo.toml", "package.json", "pyproject.toml", "setup.cfg", "tox.ini"];
const BUILD_FILES: &[&str] = &["Directory.Build.props", "build.gradle", "build.gradle.kts", "pom.xml"];
const DATA_ENDINGS: &[&str] = &["json", "jsonc", "toml", "ini", "yml", "yaml"];

/// `true` is the strict value.
const STRICT_FLAGS: &str = "Enabled TreatWarningsAsErrors allWarningsAsErrors alwaysStrict check_untyped_defs checkJs \
                            exactOptionalPropertyTypes noFallthroughCasesInSwitch noImplicitAny noImplicitReturns \
                            noImplicitThis noUncheckedIndexedAccess noUnusedLocals noUnusedParameters strict \
                            strictFunctionTypes strictNullChecks strictPropertyInitialization strict_equality \
                            strict_optional useUnknownInCatchVariables warn_return_any";
/// `true` makes failed tests, or failed checks, not count.
const LAX_FLAGS: &str = "dangerouslyIgnoreUnhandledErrors ignoreBuildErrors ignoreDuringBuilds ignoreFailures \
                         ignore_errors maven.test.failure.ignore maven.test.skip noCheck skipTests testFailureIgnore";
const LISTS_OF_FILES: &str = "Exclude collect_ignore collect_ignore_glob exclude extend-exclude ignore ignorePatterns ignores \
                              norecursedirs testIgnore testPathIgnorePatterns";
const LISTS_OF_RULES: &str = "NoWarn disable disable_error_code extend-ignore extend-per-file-ignores extend_ignore ignore per-file-ignores";
const THRESHOLDS: &str = "coverageThreshold fail_under thresholds";

/// What a setting does.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Meaning {
    /// How strict a rule is, from 0 for off.
    Level(u8),
    /// The share of the code that tests must cover.
    Threshold(f64),
    ExcusesFailures,
    ExcludesFiles,
    IgnoresRule,
    /// It is one of a list of rules to apply, or of places to find tests in.
    Selects,
    /// pytest's `addopts`.
    Options,
    Other,
}

pub fn is_config(name: &str) -> bool {
    SHARED_FILES.contains(&name) || of_file(name).is_some()
}

fn of_file(name: &str) -> Option<Tool> {
    let is_for_settings = name.starts_with('.')
        || name.contains(".config.")
        || matches!(name, "conftest.py" | "pylintrc")
        || DATA_ENDINGS.contains(&extension(name));
    if BUILD_FILES.contains(&name) || name.starts_with("next.config.") || extension(name) == "csproj" {
        Some(("build", Build))
    } else if name.starts_with("vite.config.") {
        Some(("vitest", Tests))
    } else if is_for_settings {
        named(name.trim_start_matches('.'))
    } else {
        None
    }
}

/// `eslintrc.json`, `eslintConfig` and `mypy-shop.*` are theirs, and `avatars.json` is not.
fn named(text: &str) -> Option<Tool> {
    let word = text.split(['.', '-', ':']).next()?;
    let is_its = |name: &str| matches!(word.strip_prefix(name), Some("" | "rc" | "config" | "Config"));
    TOOLS.iter().find_map(|(job, names)| Some((names.split(' ').find(|name| is_its(name))?, *job)))
}

pub fn of(file_name: &str, setting: &Setting) -> Option<Tool> {
    let has = |wanted: &str| setting.keys.iter().any(|key| key == wanted);
    let tool = of_file(file_name).or_else(|| {
        let section = setting.keys.iter().find(|key| !matches!(key.as_str(), "tool" | "workspace"))?;
        named(section.trim_start_matches("tool:"))
    })?;
    match tool {
        ("vitest", _) if has("coverage") => Some((tool.0, Coverage)),
        // The rest is Vite's, or says which files to rebuild on.
        ("vitest", _) if !has("test") || has("deps") || has("typecheck") || has("benchmark") => None,
        _ => Some(tool),
    }
}

pub fn meaning((tool, job): Tool, Setting { keys, value }: &Setting) -> Meaning {
    let key = keys.last().map_or("", String::as_str);
    let is_under = |list: &str| keys.iter().any(|key| is_listed(list, key));
    let value = value.to_lowercase();
    let is_strict_flag = is_listed(STRICT_FLAGS, key) || key.starts_with("disallow_");
    let is_rule = is_under("rules lints") || key.starts_with("report") || key == "typeCheckingMode";
    let is_numbered_rule = keys.iter().rev().nth(1).is_some_and(|parent| parent == "rules");
    match (job, value.as_str()) {
        // The rest of it is ordinary code.
        _ if tool == "conftest" && !key.starts_with("collect_ignore") => Meaning::Other,
        (Tests | Analysis | Build, "true") if is_listed(LAX_FLAGS, key) => Meaning::ExcusesFailures,
        (Analysis | Build, "true") if is_strict_flag => Meaning::Level(2),
        (Analysis | Build, "false") if is_strict_flag || key.starts_with("report") => Meaning::Level(0),
        (Analysis, "error" | "deny" | "forbid" | "strict") if is_rule => Meaning::Level(2),
        (Analysis, "warn" | "warning" | "basic" | "standard") if is_rule => Meaning::Level(1),
        (Analysis, "off" | "allow" | "none") if is_rule => Meaning::Level(0),
        (Analysis, "0" | "1" | "2") if is_numbered_rule => {
            value.parse().map_or(Meaning::Other, Meaning::Level)
        }
        (Tests | Coverage, _)
            if is_under(THRESHOLDS) || is_listed("branches functions lines statements", key) =>
        {
            value.parse().map_or(Meaning::Other, Meaning::Threshold)
        }
        (Tests | Analysis, _) if is_listed("enable extend-select select testpaths", key) => Meaning::Selects,
        (Tests, _) if key == "addopts" => Meaning::Options,
        (Build, _) if key == "NoWarn" && !value.starts_with('$') => Meaning::IgnoresRule,
        (Analysis, _) if is_under(LISTS_OF_RULES) && is_listed("flake8 golangci mypy pylint ruff", tool) => {
            Meaning::IgnoresRule
        }
        (Tests | Analysis, _) if is_listed(LISTS_OF_FILES, key) => Meaning::ExcludesFiles,
        _ => Meaning::Other,
    }
}
