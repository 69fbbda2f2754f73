//! Which kinds of check a shell line runs, judged from its words.

use serde::{Deserialize, Serialize};

use crate::parse::shell::{self, Simple};
use crate::support::text::file_name;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Purpose {
    Tests,
    Build,
    Lint,
    Types,
}

/// Programs that do one thing, whatever their arguments.
const TOOLS: &[(Purpose, &str)] = &[
    (
        Purpose::Tests,
        "ava bats borp ctest gotestsum jasmine jest karma mocha nose2 nox paratest pest phpunit py.test pytest rspec \
         simple-phpunit tap tape tox unittest uvu vitest",
    ),
    (
        Purpose::Lint,
        "codespell eslint flake8 golangci-lint ktlint luacheck markdownlint oxlint phpcs pycodestyle pylint rubocop \
         shellcheck standard standardrb staticcheck stylelint swiftlint typos xo",
    ),
    (Purpose::Types, "basedpyright mypy phpstan psalm pyrefly pyright svelte-check tsc tsd tsgo ty vue-tsc"),
    (Purpose::Build, "ninja rollup tsdown tsup webpack"),
];
/// They check only when they are told not to write.
const FORMATTERS: &str = "black dprint gofmt isort prettier rustfmt";
/// The next word that is no option is a command.
const WRAPPERS: &str = "bunx c8 command cross-env dotenv env exec nice nohup npx nyc pnpx rtk stdbuf sudo time timeout uvx xvfb-run";
/// The same after `run` or `exec`, where the word may also name a task.
const ENVIRONMENTS: &str = "bundle conda coverage hatch pdm pipenv pipx pixi poetry rye uv";
/// The first word that is no option names a task, a subcommand or a tool.
const ONE_TASK: &str = "astro bazel biome bun cabal cargo composer cypress dart deno dotnet flutter go meson mix next ng npm \
                        nuxt playwright pnpm rails react-scripts ruff stack swift vite vue-cli-service yarn zig";
/// Every such word names a task.
const MANY_TASKS: &str = "gmake gradle gradlew inv invoke just lerna make mise moon mvn mvnw npm-run-all nx poe rake run-p \
                          run-s sbt task turbo";
const INTERPRETERS: &str = "bash node php python python3 ruby sh ts-node tsx zsh";
/// Options of the programs above that are followed by a value.
const VALUED_OPTIONS: &str = "--cwd --dir --directory --env-file --extra --features --filter --from --group --manifest-path \
                              --package --prefix --project --python --reporter --with --workspace -C -F -e -f -n -p -u -x";
const ONLY_ASKS: &str = "--collect-only --help --init --list --listTests --showConfig --version";
/// In a task's name, these say that it only serves a check.
const CHORES: &str =
    "clean db deps docker down gen generate image init install new prepare report seed serve setup up";
/// A line within a line is followed this deep.
const DEPTH: usize = 8;

/// In the order in which they first run.
pub fn purposes(line: &str) -> Vec<Purpose> {
    let mut all = Vec::new();
    for purpose in of_line(line, DEPTH) {
        if !all.contains(&purpose) {
            all.push(purpose);
        }
    }
    all
}

/// The same for one command of a line.
pub fn purposes_of(command: &Simple) -> Vec<Purpose> {
    of_command(&words(command), DEPTH)
}

fn of_line(line: &str, depth: usize) -> Vec<Purpose> {
    shell::split(line).iter().flat_map(|simple| of_command(&words(simple), depth)).collect()
}

/// Of a word with an expansion in it, only the file name is known.
fn words(simple: &Simple) -> Vec<&str> {
    simple.words.iter().map(|word| word.literal().or(word.file_name()).unwrap_or_default()).collect()
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn of_command(words: &[&str], depth: usize) -> Vec<Purpose> {
    let (Some((path, args)), Some(depth)) = (words.split_first(), depth.checked_sub(1)) else {
        return Vec::new();
    };
    if args.iter().any(|arg| is_in(ONLY_ASKS, arg)) {
        return Vec::new();
    }
    let name = file_name(path);
    // As in `vitest@3` and `python3.12`.
    let name = if name.starts_with("python3") { "python3" } else { name.split('@').next().unwrap_or(name) };
    let rest = after_options(args);
    if let Some((purpose, _)) = TOOLS.iter().find(|(_, tools)| is_in(tools, name)) {
        vec![*purpose]
    } else if is_in(FORMATTERS, name) {
        Vec::from_iter(only_checks(args).then_some(Purpose::Lint))
    } else if is_in(WRAPPERS, name) {
        of_command(rest, depth)
    } else if is_in(ENVIRONMENTS, name) {
        match rest {
            ["run" | "exec", command @ ..] => of_tool_or_task(after_options(command), depth),
            ["build" | "test", ..] => of_task(rest[0]),
            _ => Vec::new(),
        }
    } else if is_in(ONE_TASK, name) {
        of_subcommand(name, rest, depth)
    } else if name == "rake" && args.is_empty() {
        // By custom, the default task runs the tests.
        vec![Purpose::Tests]
    } else if is_in(MANY_TASKS, name) {
        of_tasks(name, args, depth)
    } else if is_in(INTERPRETERS, name) {
        of_interpreter(args, depth)
    } else if name == "cmake" && args.contains(&"--build") {
        vec![Purpose::Build]
    } else if path.contains('/') {
        of_script(words)
    } else {
        Vec::new()
    }
}

/// From the first word that is no option, option's value, number, toolchain or assignment.
fn after_options<'a>(mut args: &'a [&'a str]) -> &'a [&'a str] {
    loop {
        args = match args {
            [option, _, rest @ ..] if is_in(VALUED_OPTIONS, option) => rest,
            [word, rest @ ..]
                if word.starts_with(|c: char| "-+".contains(c) || c.is_ascii_digit())
                    || word.contains('=') =>
            {
                rest
            }
            _ => return args,
        };
    }
}

fn only_checks(args: &[&str]) -> bool {
    args.iter().any(|arg| is_in("--check --check-only --verify-no-changes -c -l check", arg))
}

fn of_tool_or_task(words: &[&str], depth: usize) -> Vec<Purpose> {
    let as_tool = of_command(words, depth);
    match words.first() {
        Some(name) if as_tool.is_empty() && !name.contains('.') => of_task(name),
        _ => as_tool,
    }
}

fn of_subcommand(program: &str, words: &[&str], depth: usize) -> Vec<Purpose> {
    match (program, words) {
        ("cargo", ["test", ..]) if words.contains(&"--no-run") => vec![Purpose::Build],
        ("cargo", ["nextest" | "llvm-cov" | "t", ..]) | ("npm", ["t", ..]) | ("cypress", ["run", ..]) => {
            vec![Purpose::Tests]
        }
        ("cargo" | "deno" | "astro", ["check", ..]) | ("dart" | "flutter", ["analyze", ..]) => {
            vec![Purpose::Types]
        }
        ("ruff" | "biome", ["check" | "ci", ..]) | ("biome", ["format", ..]) => vec![Purpose::Lint],
        (_, ["fmt" | "format", args @ ..]) if only_checks(args) => vec![Purpose::Lint],
        ("zig", ["build", "test", ..]) => vec![Purpose::Tests],
        ("cargo" | "go" | "dotnet", ["run", ..]) => Vec::new(),
        ("yarn", ["workspace", _, rest @ ..])
        | (_, ["run" | "run-script" | "exec" | "dlx" | "x" | "task", rest @ ..]) => {
            of_subcommand(program, after_options(rest), depth.saturating_sub(1))
        }
        _ => of_tool_or_task(words, depth),
    }
}

fn of_tasks<'a>(program: &str, mut args: &'a [&'a str], depth: usize) -> Vec<Purpose> {
    let skips_tests = args.iter().any(|arg| arg.starts_with("-DskipTests"))
        || args.windows(2).any(|it| it == ["-x", "test"]);
    let mut found = Vec::new();
    while let [task, rest @ ..] = after_options(args) {
        match (program.trim_end_matches('w'), *task) {
            ("mise", "exec" | "x") => {
                return of_command(rest.rsplit(|arg| *arg == "--").next().unwrap_or(rest), depth);
            }
            ("mvn", "package" | "verify" | "install") | ("gradle", "build" | "check") => {
                found.push(Purpose::Build);
                found.extend((!skips_tests).then_some(Purpose::Tests));
            }
            _ => found.extend(of_task(task)),
        }
        args = rest;
    }
    found
}

fn of_interpreter(args: &[&str], depth: usize) -> Vec<Purpose> {
    match args {
        ["-c" | "-lc" | "-ec" | "-lic", line, ..] => of_line(line, depth),
        ["-m", "build", ..] => vec![Purpose::Build],
        ["-m", module @ ..] => of_command(module, depth),
        ["--test", ..] => vec![Purpose::Tests],
        ["-e" | "-p" | "--eval", ..] => Vec::new(),
        ["-W" | "-X" | "--import" | "--require", _, rest @ ..] if depth > 0 => {
            of_interpreter(rest, depth - 1)
        }
        [option, rest @ ..] if option.starts_with('-') && depth > 0 => of_interpreter(rest, depth - 1),
        _ => of_script(args),
    }
}

/// By its name, or by its first argument, as in `manage.py test`.
fn of_script(words: &[&str]) -> Vec<Purpose> {
    let [path, args @ ..] = words else { return Vec::new() };
    // A scratch script tries something out.
    if path.starts_with("/tmp/") {
        return Vec::new();
    }
    let by_name = of_task(file_name(path));
    match args {
        [task @ ("test" | "lint" | "build"), ..] if by_name.is_empty() => of_task(task),
        _ => by_name,
    }
}

/// By the parts of a name such as `test:unit` or `run_tests.sh`.
fn of_task(name: &str) -> Vec<Purpose> {
    let parts: Vec<_> = name.split([':', '-', '_', '.', '#']).collect();
    let has = |list: &str| parts.iter().any(|part| is_in(list, part));
    let purpose = if has(CHORES) {
        None
    } else if has("typecheck typechecks tsc mypy pyright")
        || (has("type types typing") && has("check test lint"))
    {
        Some(Purpose::Types)
    } else if has("lint clippy vet eslint") || (has("fmt format prettier") && has("check")) {
        Some(Purpose::Lint)
    } else {
        parts.iter().find_map(|part| match *part {
            "test" | "tests" | "runtests" | "unittest" | "unit" | "spec" | "e2e" => Some(Purpose::Tests),
            "build" | "compile" | "assemble" => Some(Purpose::Build),
            _ => None,
        })
    };
    Vec::from_iter(purpose)
}

#[cfg(test)]
mod tests {
    use super::Purpose::{Build, Lint, Tests, Types};
    use super::*;

    #[test]
    fn checks_are_found_through_their_wrappers() {
        let table: &[(&[Purpose], &str)] = &[
            (&[Tests], "cd api && CI=1 timeout 60 uv run --with mypy pytest -q 2>&1 | tail -20"),
            (&[Tests], "python3.12 -B -m unittest discover"),
            (&[Tests], "\"$VENV/bin/pytest\""),
            (&[Tests], "npx -y vitest@3 run"),
            (&[Tests], "pnpm --filter web run test:unit"),
            (&[Tests], "yarn workspace web jest"),
            (&[Tests], "bash -c 'bundle exec rspec'"),
            (&[Tests], "node --import tsx --test"),
            (&[Tests], "./script/test"),
            (&[Tests], "bundle exec rake"),
            (&[Tests], "nyc --reporter html mocha"),
            (&[Tests], "sh run_tests.sh"),
            (&[Tests], "python manage.py test"),
            (&[Tests], "cargo +nightly nextest run"),
            (&[Tests], "./gradlew :app:test"),
            (&[Build, Tests], "mvn -q verify"),
            (&[Build], "./gradlew build -x test"),
            (&[Build], "cargo test --no-run"),
            (&[Build], "bun run build"),
            (&[Lint, Tests], "make -C api lint test"),
            (&[Lint, Types], "ruff check . && ruff format --check . && mypy src"),
            (&[Lint], "go vet ./...; cargo fmt --all -- --check"),
            (&[Types], "npm run test:types"),
            (&[Types], "pnpm exec tsc --noEmit"),
        ];
        for (expected, line) in table {
            assert_eq!(purposes(line), *expected, "{line}");
        }
    }

    #[test]
    fn a_mention_of_a_check_is_none() {
        for line in [
            "test -f a",
            "git commit -m 'npm test'",
            "grep -r pytest tests/",
            "npm install jest",
            "uv add pytest",
            "pytest --version",
            "ruff format .",
            "prettier --write .",
            "npm run generate:types",
            "make clean-test test-db-up",
            "cargo run -- test",
            "python /tmp/test_it.py",
            "node -e 'test()'",
            "docker build .",
        ] {
            assert_eq!(purposes(line), [], "{line}");
        }
    }
}
