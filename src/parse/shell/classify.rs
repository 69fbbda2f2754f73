//! What a shell line can do, judged from its words alone. A line only reads if every word is understood.

use super::{Part, Simple, Word, split};

/// No argument makes one of these write to a file or start another program.
const READERS: &[&str] = &[
    ":",
    "[",
    "basename",
    "cat",
    "cd",
    "cmp",
    "column",
    "comm",
    "cut",
    "date",
    "df",
    "diff",
    "dirname",
    "du",
    "echo",
    "egrep",
    "false",
    "for",
    "grep",
    "head",
    "id",
    "jq",
    "ls",
    "md5sum",
    "nl",
    "od",
    "printenv",
    "printf",
    "ps",
    "pwd",
    "readlink",
    "realpath",
    "seq",
    "sha256sum",
    "sleep",
    "stat",
    "tac",
    "tail",
    "test",
    "tr",
    "true",
    "type",
    "uname",
    "wc",
    "which",
    "whoami",
];
const GIT_READERS: &[&str] = &[
    "blame",
    "cat-file",
    "check-ignore",
    "describe",
    "diff",
    "for-each-ref",
    "grep",
    "log",
    "ls-files",
    "ls-tree",
    "merge-base",
    "rev-list",
    "rev-parse",
    "shortlog",
    "show",
    "show-ref",
    "status",
];
/// These change refs, but no file of the work tree.
const GIT_REF_COMMANDS: &[&str] = &["branch", "fetch", "reflog", "remote", "tag"];

pub fn only_reads(line: &str) -> bool {
    // A substitution can stand where the splitter sees only text, as in a here-document.
    !line.contains("$(") && !line.contains('`') && split(line).iter().all(is_reader)
}

pub fn commits(line: &str) -> bool {
    let commits = |simple: &Simple| {
        simple.program() == Some("git") && git_command(&arguments(simple)).first() == Some(&"commit")
    };
    line.contains("commit") && split(line).iter().any(commits)
}

/// A git command that can put files back as they once were.
pub fn restores(simple: &Simple) -> bool {
    const COMMANDS: &[&str] = &["checkout", "reset", "restore", "revert", "stash", "switch"];
    simple.program() == Some("git")
        && git_command(&arguments(simple)).first().is_some_and(|it| COMMANDS.contains(it))
}

pub fn is_reader(simple: &Simple) -> bool {
    // A variable such as PATH or `GIT_EXTERNAL_DIFF` changes what runs.
    if !simple.assignments.is_empty() || simple.redirects.iter().any(|(operator, to)| is_write(operator, to))
    {
        return false;
    }
    let Some(program) = simple.words.first() else { return true };
    // The whole word counts: `./script/test` is not `test`.
    let Some(program) = program.literal() else { return false };
    if READERS.contains(&program) {
        return true;
    }
    let args = arguments(simple);
    let has =
        |prefixes: &[&str]| args.iter().any(|arg| prefixes.iter().any(|prefix| arg.starts_with(prefix)));
    if has(&[UNKNOWN]) {
        return false;
    }
    match program {
        "file" => !has_short(&args, 'C') && !has(&["--co"]),
        "find" => !has(&["-delete", "-exec", "-ok", "-fprint", "-fls"]),
        "git" => !has(&["--out", "--open", "-O"]) && is_git_reader(&args),
        "rg" => !has(&["--pre", "--hostname-bin"]),
        "sed" => {
            matches!(args.as_slice(), ["-n", script, files @ ..] if prints_lines(script) && !files.iter().any(|it| it.starts_with('-')))
        }
        "sort" | "tree" => !has_short(&args, 'o') && !has_short(&args, 'R') && !has(&["--o", "--co"]),
        // Its second file is its output.
        "uniq" => args.iter().all(|arg| arg.len() > 1 && arg.starts_with('-')),
        _ => false,
    }
}

fn is_write(operator: &str, target: &Word) -> bool {
    let is_stream = operator.ends_with(">&") && matches!(target.literal(), Some("1" | "2"));
    operator.contains('>') && !is_stream && target.literal() != Some("/dev/null")
}

/// Stands for a word that may expand to any option.
const UNKNOWN: &str = "\0";

/// Of a word with a glob or `~` in it, only its start is given.
fn arguments(simple: &Simple) -> Vec<&str> {
    fn start(word: &Word) -> &str {
        let has_variable = word.parts.iter().any(|part| matches!(part, Part::Variable { .. }));
        match word.parts.first() {
            _ if has_variable => UNKNOWN,
            Some(Part::Text(text)) => text,
            _ => "",
        }
    }
    simple.words.iter().skip(1).map(start).collect()
}

/// Short options can be run together, as in `-uo`.
fn has_short(args: &[&str], letter: char) -> bool {
    args.iter().any(|arg| arg.starts_with('-') && !arg.starts_with("--") && arg.contains(letter))
}

fn prints_lines(script: &str) -> bool {
    script.ends_with('p') && script.chars().all(|c| c.is_ascii_digit() || ",;$p".contains(c))
}

fn is_git_reader(args: &[&str]) -> bool {
    let command = git_command(args);
    // `-c` can name a program for git to run.
    let configures =
        args[..args.len() - command.len()].iter().any(|arg| *arg == "-c" || arg.starts_with("--config"));
    let reads = match command {
        ["stash" | "worktree", "list", ..] | ["stash", "show", ..] => true,
        [name, ..] => GIT_READERS.contains(name) || GIT_REF_COMMANDS.contains(name),
        [] => false,
    };
    reads && !configures
}

/// What follows git's own options.
fn git_command<'a>(mut args: &'a [&'a str]) -> &'a [&'a str] {
    loop {
        args = match args {
            ["-C" | "-c" | "--git-dir" | "--work-tree", _, rest @ ..] => rest,
            [option, rest @ ..] if option.starts_with('-') => rest,
            _ => return args,
        };
    }
}

#[cfg(test)]
mod tests {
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
            "find ~/src -name '*.rs' | grep -c .",
            "cat <<E\nplain\nE",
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
            "./script/test",
            "bin/cat a",
            "$X",
            "PATH=. ls",
            "ls; rm a",
            "git stash",
            "git diff --output=a",
            "git -c diff.external=./x diff",
            "find . -delete",
            "find . $ACTION",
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
    fn a_commit_is_a_git_command_and_not_a_mention_of_one() {
        assert!(commits("git add . && git -c a=b -C \"$X\" commit -m \"$(cat <<'E'\nx\nE\n)\""));
        assert!(!commits("echo 'git commit'; git log --grep commit; git commit-tree x"));
    }
}
