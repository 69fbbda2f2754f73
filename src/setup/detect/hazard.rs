//! Commands that must not run at every stop.

use super::ecosystems::{node, python};
use super::tree::Folder;
use crate::parse::command::{self, Effect, Invocation, Purpose, Role};
use crate::parse::shell::Word;
use crate::support::text::{file_name, is_listed};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Hazard {
    #[error("it keeps running")]
    Watches,
    #[error("it rewrites files")]
    Fixes,
    #[error("it needs a browser")]
    Browser,
    #[error("it starts containers")]
    Containers,
    #[error("it runs end-to-end tests")]
    EndToEnd,
    #[error("it installs, publishes or uses other machines")]
    Reaches,
    #[error("it changes a database")]
    Database,
    #[error("it needs a clean work tree")]
    NeedsCleanTree,
    #[error("it builds a release, or needs another platform or toolchain")]
    OtherBuild,
    #[error("it needs `{0}`, which is not here")]
    Missing(String),
    #[error("stopguard found no script or task called `{0}` to read")]
    NoRecipe(String),
    #[error("it is a placeholder")]
    Placeholder,
    #[error("it benchmarks or fuzzes")]
    Measures,
}

const WATCHING: &str = "--watchAll, --ui, --looponfail, --inspect-brk, --continuous, nodemon, watchexec, ptw, \
    pytest-watch, entr, bacon, chokidar, guard";
/// To these, `-w` means watch.
const SHORT_WATCH: &str = "mocha, tsc, vue-tsc, vitest, ava, tap, rollup, webpack, vite, ruff";
const BROWSERS: &str = "playwright, cypress, karma, wdio, testcafe, nightwatch, protractor, test-storybook, \
    chromatic, web-test-runner, wtr, xvfb-run, ng test, ng e2e, test:system, wasm-pack test, -m browser";
const CONTAINERS: &str = "docker, docker-compose, podman";
const REACHERS: &str = "sudo, curl, wget, ssh, scp, kubectl, helm, aws, gcloud, gh, vercel, netlify, \
    wrangler deploy, firebase, heroku, gh-pages, surge, sftp, rclone, gsutil, az, ansible-playbook, flyctl, twine, \
    goreleaser, semantic-release, codecov, coveralls, apt, apt-get, brew, nix, nix-shell, tox, nox, terraform apply, \
    pip install, pip3 install, npm install, npm i, npm ci, npm link, npm audit, pnpm audit, uv sync, mix deps.get, \
    dotnet restore, go mod download, go get, go install, cargo install, cargo audit, gem install, rustup, pnpm dlx, \
    yarn dlx";
const PACKAGERS: &str = "-m build, uv build, poetry build, hatch build, cargo package, cross, maturin";
const DATABASE_CLIENTS: &str = "psql dropdb pg_restore mysql mongosh redis-cli";
/// Programs that manage a database, and their words that change it.
const MIGRATORS: &str = "prisma drizzle-kit knex sequelize sequelize-cli typeorm mikro-orm supabase \
    alembic flyway liquibase diesel sqlx dbmate goose migrate manage.py artisan rails rake";
const MIGRATIONS: &str = "push reset drop flush wipe seed migrate migration up down upgrade downgrade";
/// CI installs these for itself. Without them, the language's own command serves.
const ADD_ONS: &[(&str, &str)] = &[
    ("cargo nextest", "cargo-nextest"),
    ("cargo llvm-cov", "cargo-llvm-cov"),
    ("cargo hack", "cargo-hack"),
    ("cargo tarpaulin", "cargo-tarpaulin"),
    ("cargo insta", "cargo-insta"),
    ("gotestsum", "gotestsum"),
    ("richgo", "richgo"),
];

/// What is wrong with one command that calls no recipe.
pub fn of_command(folder: &Folder, invocation: &Invocation) -> Option<Hazard> {
    if matches!(invocation.role, Role::Reader | Role::Preparation | Role::FileTool) {
        return of_wrappers(invocation);
    }
    let words: Vec<_> = invocation.written.words.iter().map(Word::text).collect();
    let command = Words::new(&words);
    let is_absent = |(name, program): &&(&str, &str)| command.has(name) && which::which(program).is_err();
    let fetched = command.after(&["npx", "bunx"]).filter(|program| !node::installs(folder, program));
    let effect = invocation.effect();
    let only_reads_code = matches!(invocation.purposes()[..], [Purpose::Lint | Purpose::Types]);
    let ruff_fixes =
        || command.has("ruff check") && !command.has_any("--no-fix, --diff") && python::ruff_fixes(folder);
    let runs_end_to_end_package = invocation.purposes() == [Purpose::Tests]
        && folder.path.split(['/', '-', '_']).any(|part| part == "e2e");
    if command.watches() {
        Some(Hazard::Watches)
    } else if invocation.role == Role::Git && !matches!(effect, Effect::Reads | Effect::Unknown) {
        Some(Hazard::Reaches)
    } else if invocation.rewrites_files() || ruff_fixes() {
        Some(Hazard::Fixes)
    } else if command.needs_a_browser() || starts_vitests_browser(folder, &command) {
        Some(Hazard::Browser)
    } else if (command.names_end_to_end_tests() && !only_reads_code) || runs_end_to_end_package {
        Some(Hazard::EndToEnd)
    } else if command.has_any(CONTAINERS) {
        Some(Hazard::Containers)
    } else if command.has_any(REACHERS)
        || command.says_any(&["publish", "deploy", "upload", "install"])
        || command.copies_to_a_host()
    {
        Some(Hazard::Reaches)
    } else if command.changes_a_database() {
        Some(Hazard::Database)
    } else if command.has("git diff") && command.has_any("--exit-code, --quiet") {
        Some(Hazard::NeedsCleanTree)
    } else if command.is_another_build() {
        Some(Hazard::OtherBuild)
    } else {
        let absent = ADD_ONS.iter().find(is_absent).map(|(_, program)| *program);
        absent.or(fetched).map(|program| Hazard::Missing(program.to_owned()))
    }
}

/// Whether Vitest runs all its projects, and its settings give one of them a browser.
fn starts_vitests_browser(folder: &Folder, command: &Words) -> bool {
    let is_settings = |file: &&str| file.starts_with("vitest.config.") || file.starts_with("vite.config.");
    let has_a_browser = |text: String| text.contains("browser: {") && text.contains("enabled: true");
    command.has("vitest")
        && !command.0.iter().any(|word| word.starts_with("--project") || word.starts_with("--config"))
        && folder.files().filter(is_settings).filter_map(|file| folder.text(file)).any(has_a_browser)
}

/// The same for the wrappers before a program, such as `sudo`.
pub fn of_wrappers(invocation: &Invocation) -> Option<Hazard> {
    let programs: Vec<_> = invocation.layers().map(|words| words[0].text()).collect();
    let programs = Words::new(&programs);
    if programs.has_any(BROWSERS) {
        Some(Hazard::Browser)
    } else {
        programs.has_any(REACHERS).then_some(Hazard::Reaches)
    }
}

/// What a recipe's or a script's name gives away.
pub fn of_name(name: &str) -> Option<Hazard> {
    let has = |wanted: &[&str]| name.split([':', '-', '_', '.']).any(|word| wanted.contains(&word));
    if has(&["watch", "serve"]) {
        Some(Hazard::Watches)
    } else if has(&["cypress", "playwright"]) || (has(&["browser", "browsers"]) && has(&["test", "tests"])) {
        Some(Hazard::Browser)
    } else if has(&["e2e"]) {
        Some(Hazard::EndToEnd)
    } else if has(&["bench", "benchmark", "benchmarks", "fuzz"]) {
        Some(Hazard::Measures)
    } else if has(&["deploy", "publish", "release"]) {
        Some(Hazard::Reaches)
    } else {
        has(&["fix"]).then_some(Hazard::Fixes)
    }
}

/// These watch unless they take themselves to be in CI.
pub fn watches_outside_ci(words: &[String]) -> bool {
    let command = Words::new(words);
    command.has_any("vitest, react-scripts test, craco test, react-app-rewired test")
        && !command.has_any("run, --run, --watchAll=false, --watch=false")
}

/// A command's words, with a program's path cut to its name. What it is told to leave out is left out.
struct Words<'a>(Vec<&'a str>);

impl<'a> Words<'a> {
    fn new(words: &'a [String]) -> Self {
        let mut kept = Vec::new();
        for (index, word) in words.iter().enumerate() {
            let before = index.checked_sub(1).map_or("", |at| &words[at]);
            let is_value = (command::leaves_out(before) && !before.contains('='))
                || ["--group", "--extra", "--with", "--features", "--package", "-p", "-k", "-tags"]
                    .contains(&before);
            if !is_value && !command::leaves_out(word) {
                kept.push(if index == 0 || word.contains("bin/") { file_name(word) } else { word });
            }
        }
        Self(kept)
    }

    /// Whether it holds this word, or these words in a row.
    fn has(&self, phrase: &str) -> bool {
        let phrase: Vec<_> = phrase.split(' ').collect();
        self.0.windows(phrase.len()).any(|words| words == phrase)
    }

    /// The phrases have commas between them.
    fn has_any(&self, phrases: &str) -> bool {
        phrases.split(", ").any(|phrase| self.has(phrase))
    }

    /// Whether one of these is among the words that say what is done, and not the value of a flag.
    fn says_any(&self, verbs: &[&str]) -> bool {
        let is_build_tool = self.has_any("mvn, mvnw, gradle, gradlew");
        self.0.iter().take(if is_build_tool { usize::MAX } else { 3 }).any(|word| verbs.contains(word))
    }

    /// The first word that is no flag, if the program is one of these.
    fn after(&self, programs: &[&str]) -> Option<&'a str> {
        let (program, rest) = self.0.split_first()?;
        if programs.contains(program) {
            rest.iter().find(|word| !word.starts_with('-')).copied()
        } else {
            None
        }
    }

    fn watches(&self) -> bool {
        let is_flag = |word: &&str| {
            matches!(*word, "--watch" | "--watch=true" | "--watchAll=true")
                || word.starts_with("--watch-path")
        };
        (self.0.iter().any(is_flag)
            || self.has_any(WATCHING)
            || self.says_any(&["watch", "dev", "serve"])
            || (self.has("-w") && self.has_any(SHORT_WATCH)))
            && !self.has_any("--watch=false, --watchAll=false, --no-watch, --watch false")
    }

    fn copies_to_a_host(&self) -> bool {
        self.has("rsync") && self.0.iter().any(|word| word.contains(':'))
    }

    fn changes_a_database(&self) -> bool {
        // What follows `test` names tests.
        let words: Vec<_> = self.0.iter().copied().take_while(|word| *word != "test").collect();
        let after_migrator = words.iter().skip_while(|word| !is_listed(MIGRATORS, word)).skip(1);
        let mut verbs = after_migrator.flat_map(|word| word.split(':'));
        words.iter().any(|word| is_listed(DATABASE_CLIENTS, word))
            || verbs.any(|verb| is_listed(MIGRATIONS, verb))
    }

    fn needs_a_browser(&self) -> bool {
        self.has_any(BROWSERS) || self.0.iter().any(|word| word.starts_with("--browser"))
    }

    fn names_end_to_end_tests(&self) -> bool {
        self.0.iter().any(|word| !word.contains(' ') && word.split(['/', '.', '=']).any(|part| part == "e2e"))
    }

    fn is_another_build(&self) -> bool {
        let is_foreign = |word: &&str| {
            word.starts_with("--target=")
                || ["--target", "miri"].contains(word)
                || word.starts_with("-Z")
                || word.starts_with('+')
        };
        (self.has("cargo") && (self.0.iter().any(is_foreign) || (self.has("build") && self.has("--release"))))
            || self.has_any(PACKAGERS)
    }
}
