//! The programs that we know. To add one, put its name in a row of [`PROGRAMS`].

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Purpose::{self, Build, Lint, Tests, Types};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// No argument makes it write to a file or start another program.
    Reader,
    /// It only reads, unless it is given certain options.
    Filter,
    /// It changes the shell's state or makes a folder, and changes no file.
    Preparation,
    /// It writes the files that it is given.
    FileTool,
    Git,
    /// It does one kind of check, whatever its arguments.
    Check(Purpose),
    /// It checks when it is told not to write.
    Formatter,
    /// It starts the command that follows it, and comes with the system.
    SystemWrapper,
    /// It starts the command that follows it, and has to be installed.
    Launcher,
    /// It starts the command that follows `run` or `exec`, in a project's environment.
    Environment,
    /// npm and its relatives, which run a package's scripts and programs.
    PackageManager,
    /// Its first word says what it does, as in `cargo test`.
    Toolchain,
    /// Each of its words is a task, and the usual tasks are built in.
    BuildTool,
    /// Each of its words is a task that the project defines.
    TaskRunner,
    Shell,
    Interpreter,
    /// It runs text as shell lines, as `eval` does.
    Evaluator,
    /// A file that is given by its path, or to an interpreter.
    Script,
    Unknown,
}

const PROGRAMS: &[(Role, &str)] = &[
    (
        Role::Reader,
        ": [ basename cat cd cmp column comm cut date df diff dirname du echo egrep false for grep head id jq ls \
         md5sum nl nproc od printenv printf ps pwd readlink realpath seq sha256sum sleep stat tac tail test tr true \
         type uname wc which whoami",
    ),
    (Role::Filter, "file find rg sed sort tree uniq"),
    (
        Role::Preparation,
        "[[ break continue declare exit export hash local mkdir mkdirp popd pushd readonly return set shift shopt umask \
         unset wait",
    ),
    (
        Role::FileTool,
        "chmod copyfiles cp cpx cpy del del-cli ln mv patch premove rimraf rm rmdir tee touch truncate",
    ),
    (Role::Git, "git"),
    (
        Role::Check(Tests),
        "ava bats behave borp ctest gotestsum jasmine jest karma mocha nose2 nox paratest pest phpunit py.test pytest rspec \
         simple-phpunit tap tape tester tox unittest uvu vitest",
    ),
    (
        Role::Check(Lint),
        "codespell eslint flake8 golangci-lint ktlint luacheck markdownlint markdownlint-cli2 oxlint phpcs pycodestyle pylint rubocop \
         shellcheck standard standardrb staticcheck stylelint swiftlint typos xo",
    ),
    (
        Role::Check(Types),
        "basedpyright mypy phpstan psalm pyrefly pyright svelte-check tsc tsd tsgo ty vue-tsc",
    ),
    (
        Role::Check(Build),
        "ar babel bunchee c++ cc clang clang++ cmake esbuild g++ gcc javac ld microbundle ninja postcss protoc \
         rolldown rollup rspack rustc sass sphinx-build swc tailwindcss terser tsc-alias tsdown tshy tsup unbuild webpack",
    ),
    (
        Role::Formatter,
        "black gofmt gofumpt goimports isort lefthook lint-staged oxfmt pint pre-commit prek prettier rustfmt shfmt",
    ),
    (Role::SystemWrapper, "command env exec nice nohup stdbuf sudo time timeout xargs"),
    (Role::Launcher, "bunx c8 corepack cross-env dotenv npx nyc pnpx rtk shx uvx xvfb-run"),
    (Role::Environment, "bundle conda coverage hatch mise pdm pipenv pipx pixi poetry rye uv"),
    (Role::PackageManager, "bun npm pnpm yarn"),
    (
        Role::Toolchain,
        "artisan astro bazel biome cabal cargo composer craco cypress dart deno docusaurus dotnet dprint flutter forge \
         gatsby go manage.py mdbook meson mix mkdocs ncc nest next ng nuxi nuxt parcel php-cs-fixer playwright prisma \
         rails react-router react-scripts remix rsbuild ruff stack storybook svelte-kit swift tuist ultracite vite vitepress \
         vue-cli-service zig",
    ),
    (Role::BuildTool, "gradle gradlew mvn mvnw rake sbt"),
    (Role::TaskRunner, "gmake inv invoke just lerna make moon npm-run-all nx poe run-p run-s task turbo"),
    (Role::Shell, "bash dash sh zsh"),
    (Role::Interpreter, "node perl php powershell pwsh python ruby ts-node tsx"),
    (Role::Evaluator, "concurrently eval trap"),
];

impl Role {
    /// `name` is a program's name alone, as [`name_of`] gives it.
    pub fn of(name: &str) -> Option<Self> {
        static ROLES: LazyLock<HashMap<&str, Role>> = LazyLock::new(|| {
            let named = |(role, names): &(Role, &'static str)| {
                let role = *role;
                names.split_ascii_whitespace().map(move |name| (name, role))
            };
            PROGRAMS.iter().flat_map(named).collect()
        });
        ROLES.get(name).copied()
    }

    /// Whether a project's own file of the same name, such as `script/test`, is something else.
    pub(super) fn comes_with_the_system(self) -> bool {
        matches!(
            self,
            Self::Reader
                | Self::Filter
                | Self::Preparation
                | Self::FileTool
                | Self::Git
                | Self::SystemWrapper
        )
    }
}

/// `vitest` for `vitest@3`, and `python` for `python3.12.exe`.
pub fn name_of(file_name: &str) -> &str {
    let name = file_name.trim_end_matches(".exe");
    let name = name.split('@').next().unwrap_or(name);
    if name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python" { "python" } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_program_has_two_roles() {
        for (role, names) in PROGRAMS {
            for name in names.split_ascii_whitespace() {
                assert_eq!(Role::of(name), Some(*role), "{name}");
            }
        }
    }
}
