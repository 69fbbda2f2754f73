//! What a shell line can do, judged from its words alone.

use super::{Part, Simple, split};

const READING_PROGRAMS: &[&str] = &[
    "[", "basename", "cat", "cd", "cmp", "cut", "date", "diff", "dirname", "du", "echo", "false", "file",
    "grep", "head", "jq", "ls", "nl", "printf", "pwd", "realpath", "rg", "sleep", "stat", "tail", "test",
    "tr", "true", "wc", "which",
];
const READING_GIT: &[&str] =
    &["blame", "diff", "grep", "log", "ls-files", "rev-parse", "shortlog", "show", "status"];

pub fn only_reads(line: &str) -> bool {
    split(line).iter().all(is_reader)
}

pub fn commits(line: &str) -> bool {
    line.contains("commit") && split(line).iter().any(|simple| git_subcommand(simple) == Some("commit"))
}

fn git_subcommand(simple: &Simple) -> Option<&str> {
    simple.program().filter(|program| *program == "git")?;
    let mut words = simple.words.iter().skip(1).map(|word| word.literal().unwrap_or("-"));
    loop {
        match words.next()? {
            "-C" | "-c" | "--git-dir" | "--work-tree" => drop(words.next()),
            option if option.starts_with('-') => {}
            subcommand => return Some(subcommand),
        }
    }
}

fn is_reader(simple: &Simple) -> bool {
    let substitutes = simple.all_words().any(|word| word.parts.contains(&Part::Opaque { runs: true }));
    let writes = simple.redirects.iter().any(|(operator, target)| {
        operator.contains('>') && !matches!(target.literal(), Some("/dev/null" | "1" | "2"))
    });
    let has =
        |prefixes: &[&str]| simple.literal_args().any(|arg| prefixes.iter().any(|it| arg.starts_with(it)));
    let prints_lines =
        |arg: &str| arg.ends_with('p') && arg.chars().all(|c| c.is_ascii_digit() || ",$p".contains(c));
    let reads = match simple.program() {
        None => simple.words.is_empty(),
        Some("git") => {
            git_subcommand(simple).is_some_and(|it| READING_GIT.contains(&it)) && !has(&["--output"])
        }
        Some("find") => !has(&["-delete", "-exec", "-ok", "-fprint", "-fls"]),
        Some("sort" | "tree") => !has(&["-o", "--output"]),
        Some("sed") => simple.literal_args().any(prints_lines) && !has(&["-i", "-ni", "--in-place"]),
        Some(program) => READING_PROGRAMS.contains(&program),
    };
    reads && !substitutes && !writes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_readers_are_taken_to_change_nothing() {
        for line in ["cat a | head -3", "cd x && git -C y log 2>/dev/null", "sed -n '1,9p' a", "ls *.rs 2>&1"]
        {
            assert!(only_reads(line), "{line}");
        }
        for line in [
            "echo a > b",
            "cat $(make)",
            "git stash",
            "find . -delete",
            "sed -i 1p a",
            "./x",
            "$X",
            "ls; rm a",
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
