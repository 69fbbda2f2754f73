//! The languages and build systems that are known. To add one, add a row to [`ALL`].

pub mod node;
pub mod python;

use super::tree::Folder;
use crate::support::text::{extension, is_listed};

pub struct Ecosystem {
    /// A folder with one of these is a package. `*.x` stands for any file with that extension.
    pub manifests: &'static [&'static str],
    /// The extensions of its source files.
    pub sources: &'static str,
    /// Its checking programs that read no prose, and no other language's sources.
    pub tools: &'static str,
    /// Whether a check compiles first, and so may take long.
    pub compiles: bool,
    /// Whether the commands of the package in this folder also cover the packages below it.
    pub includes_nested: fn(&Folder) -> bool,
    /// The usual commands, for a package that doesn't name its own.
    pub commands: fn(&Folder) -> Vec<Usual>,
}

pub struct Usual {
    pub line: String,
    /// The project doesn't show that it uses it, or how.
    pub is_only_customary: bool,
}

impl Usual {
    fn used(line: impl Into<String>) -> Self {
        Self { line: line.into(), is_only_customary: false }
    }

    fn customary(line: impl Into<String>) -> Self {
        Self { line: line.into(), is_only_customary: true }
    }
}

pub const ALL: &[Ecosystem] = &[
    Ecosystem {
        manifests: &["package.json", "deno.json", "deno.jsonc"],
        sources: "js mjs cjs jsx ts mts cts tsx vue svelte astro",
        tools: "bun node jest vitest mocha ava jasmine tap uvu eslint oxlint biome stylelint xo standard \
            tsc tsgo vue-tsc svelte-check tsd",
        compiles: false,
        includes_nested: |_| false,
        commands: node::commands,
    },
    Ecosystem {
        manifests: &[
            "pyproject.toml",
            "setup.py",
            "setup.cfg",
            "pytest.ini",
            "Pipfile",
            "requirements.txt",
            "manage.py",
        ],
        sources: "py pyi",
        tools: "pytest unittest manage.py ruff flake8 pylint black isort mypy pyright basedpyright ty",
        compiles: false,
        includes_nested: |_| false,
        commands: python::commands,
    },
    Ecosystem {
        manifests: &["Cargo.toml"],
        sources: "rs",
        tools: "cargo rustfmt",
        compiles: true,
        includes_nested: |folder| folder.toml("Cargo.toml")["workspace"].is_object(),
        commands: cargo,
    },
    Ecosystem {
        manifests: &["go.mod"],
        sources: "go",
        tools: "go gofmt golangci-lint staticcheck",
        compiles: true,
        includes_nested: |_| false,
        commands: go,
    },
    Ecosystem {
        manifests: &["pom.xml"],
        sources: "java kt scala groovy",
        tools: "mvn mvnw",
        compiles: true,
        includes_nested: |_| true,
        commands: |folder| vec![Usual::used(format!("{} -B -q -fae test", wrapper(folder, "mvnw", "mvn")))],
    },
    Ecosystem {
        manifests: &["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"],
        sources: "java kt scala groovy",
        tools: "gradle gradlew",
        compiles: true,
        includes_nested: |_| true,
        commands: |folder| {
            vec![Usual::used(format!("{} test --continue", wrapper(folder, "gradlew", "gradle")))]
        },
    },
    Ecosystem {
        manifests: &["*.sln", "*.slnx", "*.csproj", "*.fsproj"],
        sources: "cs fs",
        tools: "dotnet",
        compiles: true,
        includes_nested: |_| true,
        commands: |_| vec![Usual::used("dotnet test")],
    },
    Ecosystem {
        manifests: &["Gemfile", "Rakefile", ".rspec"],
        sources: "rb rake",
        tools: "rspec rake rails rubocop standardrb",
        compiles: false,
        includes_nested: |_| false,
        commands: ruby,
    },
    Ecosystem {
        manifests: &["composer.json"],
        sources: "php",
        tools: "phpunit pest phpstan psalm phpcs",
        compiles: false,
        includes_nested: |_| false,
        commands: php,
    },
    Ecosystem {
        manifests: &["mix.exs"],
        sources: "ex exs",
        tools: "mix",
        compiles: true,
        includes_nested: |_| true,
        commands: |_| vec![Usual::used("mix test")],
    },
    Ecosystem {
        manifests: &["Package.swift"],
        sources: "swift",
        tools: "swift swiftlint",
        compiles: true,
        includes_nested: |_| false,
        commands: |_| vec![Usual::used("swift test")],
    },
];

impl Ecosystem {
    pub fn is_manifest(&self, name: &str) -> bool {
        let is =
            |manifest: &&str| manifest.strip_prefix('*').map_or(name == *manifest, |end| name.ends_with(end));
        self.manifests.iter().any(is)
    }

    pub fn manifest_in<'a>(&self, folder: &Folder<'a>) -> Option<&'a str> {
        let own: Vec<_> =
            folder.files().filter(|name| !name.contains('/') && self.is_manifest(name)).collect();
        own.into_iter().min_by_key(|name| self.manifests.iter().position(|manifest| manifest == name))
    }

    pub fn has_sources_in(&self, folder: &Folder) -> bool {
        folder.files().any(|file| is_listed(self.sources, extension(file)))
    }

    pub fn of_tool(program: &str) -> Option<&'static Self> {
        ALL.iter().find(|ecosystem| is_listed(ecosystem.tools, program))
    }
}

fn wrapper(folder: &Folder, wrapper: &str, program: &str) -> String {
    if folder.has(wrapper) { format!("./{wrapper}") } else { program.to_owned() }
}

fn cargo(folder: &Folder) -> Vec<Usual> {
    let manifest = folder.toml("Cargo.toml");
    let all = if manifest["workspace"].is_object() { " --workspace" } else { "" };
    let uses_clippy = folder.first(&["clippy.toml", ".clippy.toml"]).is_some()
        || [&manifest, &manifest["workspace"]].iter().any(|table| table["lints"]["clippy"].is_object());
    let clippy = Usual { line: format!("cargo clippy{all} --all-targets"), is_only_customary: !uses_clippy };
    vec![Usual::used(format!("cargo test{all}")), clippy]
}

fn go(folder: &Folder) -> Vec<Usual> {
    let configs = [".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"];
    let lint = if folder.ancestors().any(|parent| parent.first(&configs).is_some()) {
        Usual::used("golangci-lint run")
    } else {
        Usual::customary("go vet ./...")
    };
    vec![Usual::used("go test ./..."), lint]
}

fn ruby(folder: &Folder) -> Vec<Usual> {
    let bundle = if folder.has("Gemfile") { "bundle exec " } else { "" };
    let mut commands = Vec::new();
    if folder.has(".rspec")
        || folder.files().any(|file| file.starts_with("spec/") && file.ends_with("_spec.rb"))
    {
        commands.push(Usual::used(format!("{bundle}rspec")));
    } else if folder.has("bin/rails") {
        commands.push(Usual::used("bin/rails test"));
    } else if folder.has("Rakefile") && folder.has("test") {
        commands.push(Usual::used(format!("{bundle}rake test")));
    }
    if folder.has(".rubocop.yml") {
        commands.push(Usual::used(format!("{bundle}rubocop")));
    }
    commands
}

fn php(folder: &Folder) -> Vec<Usual> {
    let manifest = folder.json("composer.json");
    let requires = |package: &str| manifest["require-dev"][package].is_string();
    let runners = [("pestphp/pest", "vendor/bin/pest"), ("phpunit/phpunit", "vendor/bin/phpunit")];
    let mut commands =
        Vec::from_iter(runners.iter().find(|runner| requires(runner.0)).map(|runner| Usual::used(runner.1)));
    if requires("phpstan/phpstan") && folder.first(&["phpstan.neon", "phpstan.neon.dist"]).is_some() {
        commands.push(Usual::used("vendor/bin/phpstan analyse"));
    }
    commands
}
