//! What a program does to the work tree, as far as its words prove it.

use super::{Invocation, Purpose, Role, wrappers};
use crate::parse::shell::Word;
use crate::support::text::is_listed;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// It changes no file's content: it sets a variable, makes a folder or stages a file.
    Prepares,
    /// It runs a check or a build, and writes only that one's output.
    Checks,
    Writes,
    /// It can put files back as they once were, as `git stash` does.
    Restores,
    Commits,
    Pushes,
    /// It may do anything.
    Unknown,
}

const GIT_READERS: &str = "blame cat-file check-ignore describe diff for-each-ref grep log ls-files ls-tree \
    merge-base rev-list rev-parse shortlog show show-ref status";
/// These change refs, but no file of the work tree.
const GIT_REF_COMMANDS: &str = "branch fetch reflog remote tag";

const FIX_OPTIONS: &str = "--accept --apply --apply-unsafe --auto-correct --autocorrect --autocorrect-all --bless \
    --fix --fix-only --in-place --snapshot-update --update --update-snapshots --updateSnapshot --write -update";
/// Programs with the short options that make them rewrite files.
const SHORT_FIX_OPTIONS: &[(&str, &str)] = &[
    ("codespell gofmt gofumpt goimports prettier shfmt typos", "-w"),
    ("ava jest vitest", "-u"),
    ("rubocop", "-a -A"),
    ("autopep8 clang-format yapf", "-i"),
];
/// With one of these, a formatter leaves the files alone.
const CHECK_OPTIONS: &str = "--check --check-formatted --check-only --diff --dry-run --list-different --no-fix --test --verify-no-changes -diff";

impl Invocation {
    pub fn effect(&self) -> Effect {
        match self.own_effect() {
            _ if self.written.has_unknown_syntax => Effect::Unknown,
            Effect::Reads | Effect::Prepares if self.redirected_files().next().is_some() => Effect::Writes,
            // A variable such as PATH or `GIT_EXTERNAL_DIFF` changes what runs.
            Effect::Reads if self.sets_a_variable() => Effect::Prepares,
            effect => effect,
        }
    }

    /// Whether it is a formatter, or a check that is told to fix what it finds.
    pub fn rewrites_files(&self) -> bool {
        self.has_fix_option() || self.rewrites_by_default()
    }

    /// The files that it is told to write or delete. A formatter's are not among them.
    pub fn written_files(&self) -> Vec<&Word> {
        let args = self.words().iter().skip(1);
        let mut operands: Vec<_> = args.filter(|word| !word.text().starts_with('-')).collect();
        let not_written = match self.program.as_str() {
            "copyfiles" | "cp" | "cpx" | "cpy" | "ln" => operands.len().saturating_sub(1),
            "chmod" => 1,
            "git" if matches!(self.subcommand(), Some("mv" | "rm")) => 1,
            "sed" | "perl" if self.edits_in_place() => 1,
            _ if self.role == Role::FileTool => 0,
            _ => operands.len(),
        };
        operands.drain(..not_written.min(operands.len()));
        operands.extend(self.redirected_files());
        operands
    }

    /// Whether it changes no other files than [`Self::written_files`].
    pub fn writes_only_what_it_names(&self) -> bool {
        let is_a_file_tool =
            (self.role == Role::FileTool && self.program != "patch") || self.edits_in_place();
        is_a_file_tool || matches!(self.own_effect(), Effect::Reads | Effect::Prepares)
    }

    fn redirected_files(&self) -> impl Iterator<Item = &Word> {
        let is_write = |(operator, target): &&(String, Word)| {
            let is_stream = operator.ends_with(">&") && matches!(target.literal(), Some("1" | "2"));
            operator.contains('>') && !is_stream && target.literal() != Some("/dev/null")
        };
        self.written.redirects.iter().filter(is_write).map(|(_, target)| target)
    }

    fn sets_a_variable(&self) -> bool {
        let wrappers = &self.written.words[..self.written.words.len() - self.words().len()];
        !self.written.assignments.is_empty() || wrappers.iter().any(Word::is_assignment)
    }

    fn own_effect(&self) -> Effect {
        let only_asks = matches!(self.args.as_slice(), [only] if only == "--version" || only == "--help");
        let activates_an_environment = matches!(self.program.as_str(), "." | "source")
            && self.args.first().is_some_and(|file| file.ends_with("/bin/activate"));
        match self.role {
            // A launcher such as `npx` may fetch a package of the same name.
            role if role.comes_with_the_system() && self.has_launcher() && role != Role::FileTool => {
                Effect::Unknown
            }
            Role::Reader => Effect::Reads,
            Role::Preparation => Effect::Prepares,
            Role::FileTool => Effect::Writes,
            Role::Git => self.effect_of_git(),
            _ if self.edits_in_place() || self.has_fix_option() => Effect::Writes,
            Role::Filter => self.effect_of_filter(),
            Role::SystemWrapper if self.program == "command" || self.args.is_empty() => Effect::Reads,
            // What they run is listed apart.
            Role::Shell | Role::Evaluator if self.is_opened => Effect::Prepares,
            _ if activates_an_environment => Effect::Prepares,
            Role::Script | Role::Unknown if !self.is_known_check() => Effect::Unknown,
            _ if only_asks => Effect::Reads,
            Role::Check(_) if self.has_any("--collect-only --listTests") => Effect::Checks,
            _ if self.rewrites_by_default() => Effect::Writes,
            _ if self.is_known_check() || self.only_makes_output() => Effect::Checks,
            _ => Effect::Unknown,
        }
    }

    fn has_launcher(&self) -> bool {
        self.past_system_wrappers().len() > self.words().len()
    }

    /// Whether an argument may expand to any option. `xargs` adds such arguments.
    fn may_have_any_option(&self) -> bool {
        self.words().iter().any(Word::is_unknown)
            || self.layers().any(|words| words[0].literal() == Some("xargs"))
    }

    fn effect_of_filter(&self) -> Effect {
        let args: Vec<_> = self.args.iter().map(String::as_str).collect();
        let has = |starts: &[&str]| args.iter().any(|arg| starts.iter().any(|start| arg.starts_with(start)));
        let reads = match (self.program.as_str(), args.as_slice()) {
            _ if self.may_have_any_option() => false,
            ("find", _) if has(&["-delete"]) => return Effect::Writes,
            ("find", _) => !has(&["-exec", "-ok", "-fprint", "-fls"]),
            ("file", _) => !self.has_short('C') && !has(&["--co"]),
            ("rg", _) => !has(&["--pre", "--hostname-bin"]),
            ("sed", ["-n", script, files @ ..]) => {
                let prints_lines =
                    script.ends_with('p') && script.chars().all(|c| c.is_ascii_digit() || ",;$p".contains(c));
                prints_lines && !files.iter().any(|file| file.starts_with('-'))
            }
            ("sort" | "tree", _) => !self.has_short('o') && !self.has_short('R') && !has(&["--o", "--co"]),
            // Its second file is its output.
            ("uniq", _) => args.iter().all(|arg| arg.len() > 1 && arg.starts_with('-')),
            _ => false,
        };
        if reads { Effect::Reads } else { Effect::Unknown }
    }

    fn effect_of_git(&self) -> Effect {
        let (options, command) = self.args.split_at(wrappers::options_end("git", &self.args));
        let command: Vec<_> = command.iter().map(String::as_str).collect();
        let reads = match command.as_slice() {
            ["stash" | "worktree", "list", ..] | ["stash", "show", ..] => true,
            ["commit", ..] => return Effect::Commits,
            ["push", ..] => return Effect::Pushes,
            ["add", ..] => return Effect::Prepares,
            _ if self.leaves_the_files_as_they_are(&command) => return Effect::Prepares,
            ["checkout" | "reset" | "restore" | "revert" | "stash" | "switch", ..] => {
                return Effect::Restores;
            }
            ["am" | "apply" | "cherry-pick" | "clean" | "merge" | "mv" | "pull" | "rebase" | "rm", ..] => {
                return Effect::Writes;
            }
            [name, ..] => is_listed(GIT_READERS, name) || is_listed(GIT_REF_COMMANDS, name),
            [] => options == ["--version"],
        };
        // `-c` can name a program for git to run.
        let is_configured = options.iter().any(|option| option == "-c" || option.starts_with("--config"));
        let has_output =
            command.iter().any(|arg| ["--out", "--open", "-O"].iter().any(|start| arg.starts_with(start)));
        if reads && !is_configured && !has_output && !self.may_have_any_option() {
            Effect::Reads
        } else {
            Effect::Unknown
        }
    }

    /// Whether a git command only starts a branch where HEAD is, or moves HEAD or the index.
    fn leaves_the_files_as_they_are(&self, command: &[&str]) -> bool {
        let operands = command.iter().skip(1).filter(|word| !word.starts_with('-')).count();
        match command.first().copied().unwrap_or_default() {
            "checkout" => self.has_any("-b -qb") && operands == 1 && !self.has_any("-f --force"),
            "switch" => {
                self.has_any("-c -qc --create")
                    && operands == 1
                    && !self.has_any("-f --force --discard-changes")
            }
            "reset" => !self.has_any("--hard --keep --merge") && !self.may_have_any_option(),
            "restore" => self.has_any("--staged -S") && !self.has_any("--worktree -W"),
            _ => false,
        }
    }

    /// Short options can be run together, as in `-uo`.
    fn has_short(&self, letter: char) -> bool {
        self.args.iter().any(|arg| arg.starts_with('-') && !arg.starts_with("--") && arg.contains(letter))
    }

    fn edits_in_place(&self) -> bool {
        match self.program.as_str() {
            "sed" => self.has_short('i') || self.args.iter().any(|arg| arg.starts_with("--in-place")),
            "perl" => {
                self.args.iter().any(|arg| ["-i", "-pi", "-0pi"].iter().any(|start| arg.starts_with(start)))
            }
            _ => false,
        }
    }

    fn has_fix_option(&self) -> bool {
        let is_fix = |arg: &String| is_listed(FIX_OPTIONS, arg.trim_end_matches("=true"));
        self.args.iter().any(is_fix) || self.short_fix_options().is_some_and(|options| self.has_any(options))
    }

    fn short_fix_options(&self) -> Option<&'static str> {
        let found = SHORT_FIX_OPTIONS.iter().find(|(programs, _)| is_listed(programs, &self.program));
        found.map(|(_, options)| *options)
    }

    /// A formatter that has an option for writing, as Prettier has, only prints without it.
    fn rewrites_by_default(&self) -> bool {
        let formats = match (self.role, self.program.as_str(), self.subcommand().unwrap_or_default()) {
            (Role::Formatter, ..) => self.short_fix_options().is_none(),
            (_, "biome", _) => false,
            (_, "go", "mod") => self.has_any("tidy"),
            (Role::Toolchain | Role::Check(Purpose::Lint), _, "fmt" | "format" | "fix")
            | (_, "go", "generate")
            | (_, "vue-cli-service", "lint") => true,
            _ => false,
        };
        formats && !self.is_told_to_check()
    }

    pub(super) fn is_told_to_check(&self) -> bool {
        let short_options = match self.program.as_str() {
            "isort" => "-c",
            "swift" => "lint",
            "gofmt" | "gofumpt" | "goimports" | "prettier" | "shfmt" => "-c -d -l",
            _ => "",
        };
        self.has_any(CHECK_OPTIONS) || self.has_any(short_options)
    }

    /// These have no purpose of their own, and serve a check.
    fn only_makes_output(&self) -> bool {
        matches!(
            (self.program.as_str(), self.subcommand().unwrap_or_default()),
            ("coverage", "combine" | "erase" | "html" | "json" | "report" | "xml")
                | ("prisma" | "nuxt" | "nuxi", "generate")
                | ("svelte-kit" | "astro", "sync")
                | ("go", "env" | "list" | "version")
                | ("cargo", "doc")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::super::{only_reads, read};
    use super::*;

    #[test]
    fn everyday_reading_is_understood() {
        for line in [
            "cat a | head -3",
            "cd x && git -C y log 2>/dev/null",
            "sed -n '1,9p' a",
            "ls *.rs 2>&1",
            "git branch -a; git stash list; git remote -v",
            "for f in a b; do wc -l $f; done | sort -rn | uniq -c",
            "find ~/src -name '*.rs' | xargs grep -c .",
            "cat <<E\nplain\nE",
            "timeout 5 cat $(git ls-files); command -v jest; python3 --version",
        ] {
            assert!(only_reads(line), "{line}");
        }
    }

    #[test]
    fn what_only_looks_harmless_may_write() {
        for line in [
            "echo a > b",
            "echo a > 1",
            "echo a >& b",
            "cat $(make)",
            "cat <(make)",
            "cat <<E\n$(make)\nE",
            "echo ${A:-`make`}",
            "echo $((`make`))",
            "printf $'it\\'s'",
            "echo 'never closed",
            "./script/test",
            "bin/cat a",
            "sh test",
            "npx tree",
            "time -p make test",
            "$X",
            "${X}cat",
            "PATH=. ls",
            "env PATH=. ls",
            "ls; rm a",
            "git stash",
            "git diff --output=a",
            "git -c diff.external=./x diff",
            "find . -delete",
            "find . $ACTION",
            "ls | xargs sort",
            "rg --pre ./x a",
            "sed -i 1p a",
            "sed -n 1p -i a",
            "sed -n '1w b' 1p",
            "sort -uo a b",
            "uniq a b",
        ] {
            assert!(!only_reads(line), "{line}");
        }
    }

    #[test]
    fn a_program_that_we_cannot_vouch_for_has_an_unknown_effect() {
        for (effect, lines) in [
            (
                Effect::Checks,
                "uv run pytest > log; cargo fmt --check; ./gradlew clean :app:test; node test/index.js",
            ),
            (Effect::Checks, "node --test; python3 manage.py test; prettier --check .; bun test; rake"),
            (
                Effect::Writes,
                "black .; npx eslint --fix; prettier -w .; jest -u; go mod tidy; perl -pi -e x a; git pull",
            ),
            (
                Effect::Restores,
                "git stash pop; git -C a checkout b; git checkout -b a main; git reset --hard; git restore a",
            ),
            (
                Effect::Prepares,
                "git checkout -b a; git switch -q -c a; git reset --soft HEAD~; git restore --staged .",
            ),
            (Effect::Prepares, "export A=1; . .venv/bin/activate; git add .; mkdir a"),
            (
                Effect::Unknown,
                "make test; npm test; pdm run test; node wipe.js; python reset_test_data.py; mystery",
            ),
            (
                Effect::Unknown,
                "rake db:reset test; cargo xtask test; sh -c \"$X\"; python -c 'print(1)'; mvn deploy",
            ),
        ] {
            for invocation in read(lines) {
                assert_eq!(invocation.effect(), effect, "{invocation:?}");
            }
        }
    }

    #[test]
    fn the_files_that_a_command_writes_are_named() {
        let line = "cp -r a b; sed -i s/x/y/ c; git mv d e; cat f | tee g > h; pytest i 2>&1 >/dev/null";
        let invocations = read(line);
        let files: Vec<_> = invocations.iter().flat_map(Invocation::written_files).map(Word::text).collect();
        assert_eq!(files, ["b", "c", "d", "e", "g", "h"]);
    }
}
