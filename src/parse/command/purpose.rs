//! Which kinds of check a program runs. For a task or a script, only its name tells.

use serde::{Deserialize, Serialize};

use super::{Invocation, Role, wrappers};
use crate::parse::path::FileKind;
use crate::support::text::is_listed;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Purpose {
    Tests,
    Build,
    Lint,
    Types,
}

const ONLY_ASKS: &str = "--collect-only --help --init --list --listTests --showConfig --version";
/// In a task's name, these say that it only serves a check.
const CHORES: &str =
    "clean db deps docker down gen generate image init install new prepare report reset seed serve setup up";
/// A name that is made of these alone names a check, and nothing besides.
const PLAIN_WORDS: &str = "all assemble build check ci clippy compile index lint run runtests spec test tests \
    typecheck types unit unittest verify vet";

impl Purpose {
    /// By the parts of a name such as `test:unit` or `run_tests.sh`.
    pub fn of_task_name(name: &str) -> Option<Self> {
        let has = |list: &str| parts(name).any(|part| is_listed(list, part));
        if has(CHORES) {
            return None;
        }
        if has("typecheck typechecks tsc mypy pyright")
            || (has("type types typing") && has("check test lint"))
        {
            return Some(Self::Types);
        }
        if has("lint clippy vet eslint rubocop") || (has("fmt format prettier") && has("check")) {
            return Some(Self::Lint);
        }
        parts(name).find_map(|part| match part {
            "test" | "tests" | "runtests" | "unittest" | "unit" | "spec" | "e2e" => Some(Self::Tests),
            "build" | "compile" | "assemble" => Some(Self::Build),
            _ => None,
        })
    }
}

impl Invocation {
    pub fn purposes(&self) -> Vec<Purpose> {
        if self.has_any(ONLY_ASKS) {
            return Vec::new();
        }
        match self.role {
            Role::BuildTool | Role::TaskRunner => self.purposes_of_tasks(),
            _ => Vec::from_iter(self.certain_purpose().or_else(|| self.purpose_by_name())),
        }
    }

    /// Whether it is sure to be a check, and not only named like one.
    pub(super) fn is_known_check(&self) -> bool {
        let purposes = self.purposes();
        match self.role {
            _ if purposes.is_empty() => false,
            _ if self.certain_purpose().is_some() => true,
            Role::Toolchain => self.subcommand().is_some_and(is_plain),
            Role::BuildTool => {
                self.tasks().all(|task| is_plain(last_gradle_part(task)) || is_listed("clean package", task))
            }
            // It can't be read, and neither can a test suite. Any other word in its name may hide a chore.
            Role::Script => {
                let stem = self.program.rsplit_once('.').map_or(self.program.as_str(), |(stem, _)| stem);
                purposes != [Purpose::Build]
                    && (is_plain(stem) || FileKind::of(&self.program) == FileKind::Test)
            }
            _ => false,
        }
    }

    fn certain_purpose(&self) -> Option<Purpose> {
        let subcommand = self.subcommand().unwrap_or_default();
        match (self.role, self.program.as_str(), subcommand) {
            (Role::Check(purpose), ..) => Some(purpose),
            (Role::Formatter, ..) | (Role::Toolchain, _, "fmt" | "format") if self.is_told_to_check() => {
                Some(Purpose::Lint)
            }
            (_, "ruff" | "biome" | "dprint" | "ultracite", "check" | "ci") | (_, "biome", "format") => {
                Some(Purpose::Lint)
            }
            (_, "lefthook" | "pre-commit" | "prek", "run") => Some(Purpose::Lint),
            (_, "cargo", "test") if self.has_any("--no-run") => Some(Purpose::Build),
            (_, "cargo", "nextest" | "llvm-cov" | "t") | (_, "cypress", "run") | (_, "bun", "test") => {
                Some(Purpose::Tests)
            }
            (_, "bun", "build") => Some(Purpose::Build),
            (_, "cargo" | "deno" | "astro", "check") | (_, "dart" | "flutter", "analyze") => {
                Some(Purpose::Types)
            }
            (_, "zig", "build") if self.has_any("test") => Some(Purpose::Tests),
            (Role::Interpreter, ..) if self.has_any("--test") => Some(Purpose::Tests),
            _ => None,
        }
    }

    fn purpose_by_name(&self) -> Option<Purpose> {
        let words: Vec<_> = self.tasks().collect();
        match (self.role, self.program.as_str(), words.as_slice()) {
            (Role::Script, ..) => self.purpose_of_script(),
            (_, "build", _) if self.starts.len() > 1 => Some(Purpose::Build),
            (_, "npm", ["t", ..]) => Some(Purpose::Tests),
            (_, "node", [name, ..]) if self.has_any("--run") => Purpose::of_task_name(name),
            (_, "cargo" | "go" | "dotnet", ["run", ..]) => None,
            (
                Role::Toolchain | Role::PackageManager | Role::Environment,
                _,
                ["run" | "run-script" | "r" | "task", name, ..]
                | ["workspace", _, "run", name, ..]
                | ["workspace", _, name, ..]
                | [name, ..],
            ) => Purpose::of_task_name(name),
            _ => None,
        }
    }

    /// By its name or its folder, or by its first argument, as in `./dev test`.
    fn purpose_of_script(&self) -> Option<Purpose> {
        let path = self.words().first()?.text();
        // A scratch script tries something out.
        if path.starts_with("/tmp/") {
            return None;
        }
        let is_in_tests = FileKind::of(path.trim_start_matches("./")) == FileKind::Test;
        let starts_the_tests = is_in_tests && parts(&self.program).next().is_some_and(is_plain);
        let task = self.args.first().filter(|arg| is_listed("test lint build", arg));
        Purpose::of_task_name(&self.program)
            .or_else(|| Purpose::of_task_name(task?))
            .or(starts_the_tests.then_some(Purpose::Tests))
    }

    fn purposes_of_tasks(&self) -> Vec<Purpose> {
        // By custom, Rake's default task runs the tests.
        if self.program == "rake" && self.args.is_empty() {
            return vec![Purpose::Tests];
        }
        let skips_tests = self.args.iter().any(|arg| arg.starts_with("-DskipTests"))
            || self.args.windows(2).any(|pair| pair == ["-x", "test"]);
        let mut found = Vec::new();
        for task in self.tasks() {
            match (self.program.trim_end_matches('w'), task) {
                ("mvn", "package" | "verify" | "install") | ("gradle", "build" | "check") => {
                    found.push(Purpose::Build);
                    if !skips_tests {
                        found.push(Purpose::Tests);
                    }
                }
                _ => found.extend(Purpose::of_task_name(task)),
            }
        }
        found
    }

    /// The arguments that are no options.
    fn tasks(&self) -> impl Iterator<Item = &str> {
        let mut rest = self.args.as_slice();
        std::iter::from_fn(move || {
            let (task, after) = rest[wrappers::options_end(&self.program, rest)..].split_first()?;
            rest = after;
            Some(task.as_str())
        })
    }
}

fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split([':', '-', '_', '.', '#'])
}

fn is_plain(name: &str) -> bool {
    parts(name).all(|part| is_listed(PLAIN_WORDS, part))
}

/// `test` for `:app:test`.
fn last_gradle_part(task: &str) -> &str {
    if task.starts_with(':') { task.rsplit(':').next().unwrap_or(task) } else { task }
}

#[cfg(test)]
mod tests {
    use super::super::purposes;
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
