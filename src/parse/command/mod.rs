//! What a shell line runs: its programs, each with the folder that it runs in, its purpose and its effect.
//!
//! Wrappers such as `timeout` and `uv run` are peeled off, `sh -c` and `$(…)` are opened, and `cd` is followed.

mod effect;
mod excuse;
mod programs;
mod purpose;
mod wrappers;

pub use self::effect::Effect;
pub use self::programs::Role;
pub use self::purpose::Purpose;
use self::wrappers::Peeled;
use super::shell::{self, Join, Simple, Word};

/// A line within a line is opened this deep.
const DEEPEST: usize = 8;

/// One program that a line starts.
#[derive(Debug, Clone)]
pub struct Invocation {
    /// The command as it was written, with its wrappers.
    pub written: Simple,
    /// The program's name, without its folder or version. It is empty if there is none, or if it is unknown.
    pub program: String,
    pub role: Role,
    /// The program's arguments, with `*` for what the shell expands.
    pub args: Vec<String>,
    /// What keeps its failure from failing the line, such as `|| true`.
    pub excuse: Option<String>,
    /// It stands inside another command, as in `sh -c` or `$(…)`.
    pub is_nested: bool,
    /// Where each wrapper and then the program stands among the written words.
    starts: Vec<usize>,
    /// Each folder that the shell entered on the way to it.
    shell_moves: Vec<Word>,
    /// Each folder that a wrapper then entered.
    wrapper_moves: Vec<Word>,
    /// The commands that it was given as text are listed after it.
    is_opened: bool,
}

/// In the order in which they are written.
pub fn read(line: &str) -> Vec<Invocation> {
    let mut found = Vec::new();
    read_into(&mut found, shell::split(line), &Outer::default());
    found
}

/// Whether all of the line is understood, and none of it changes anything.
pub fn only_reads(line: &str) -> bool {
    read(line).iter().all(|invocation| invocation.effect() == Effect::Reads)
}

pub fn commits(line: &str) -> bool {
    line.contains("commit") && read(line).iter().any(|invocation| invocation.effect() == Effect::Commits)
}

/// The kinds of check that the line runs, in the order in which they first run.
pub fn purposes(line: &str) -> Vec<Purpose> {
    let mut all = Vec::new();
    for purpose in read(line).iter().flat_map(Invocation::purposes) {
        if !all.contains(&purpose) {
            all.push(purpose);
        }
    }
    all
}

/// Whether it is an option such as `--ignore`, whose value is what not to run.
pub fn leaves_out(word: &str) -> bool {
    ["--ignore", "--exclude", "--deselect", "--skip"].iter().any(|option| word.starts_with(option))
}

/// The values of those options, and expressions such as `not live`.
pub fn left_out(arguments: &[String]) -> Vec<&str> {
    let mut values = Vec::new();
    for (at, argument) in arguments.iter().enumerate() {
        if argument.starts_with("not ") {
            values.push(argument.as_str());
        } else if leaves_out(argument) {
            let attached = argument.split_once('=').map(|(_, value)| value);
            values.extend(attached.or(arguments.get(at + 1).map(String::as_str)));
        }
    }
    values
}

/// What a nested command inherits from the one around it.
#[derive(Default)]
struct Outer {
    moves: Vec<Word>,
    excuse: Option<String>,
    depth: usize,
}

fn read_into(found: &mut Vec<Invocation>, commands: Vec<Simple>, outer: &Outer) {
    let excuses = excuse::of_each(&commands);
    let mut folder = Folder { moves: outer.moves.clone(), saved: Vec::new() };
    for (mut simple, excuse) in commands.into_iter().zip(excuses) {
        folder.pass_brackets(&simple.brackets);
        let depth = outer.depth + 1;
        let substitutions = std::mem::take(&mut simple.substitutions);
        let mut invocation = Invocation::new(simple);
        invocation.shell_moves.clone_from(&folder.moves);
        invocation.excuse = excuse.or_else(|| outer.excuse.clone());
        invocation.is_nested = outer.depth > 0;

        let lines = wrappers::inner_lines(&invocation).filter(|_| depth < DEEPEST);
        invocation.is_opened = lines.is_some();
        let around_lines =
            Outer { moves: invocation.moves().cloned().collect(), excuse: invocation.excuse.clone(), depth };
        let around_substitutions = Outer { moves: folder.moves.clone(), excuse: None, depth };
        folder.follow(&invocation);
        found.push(invocation);
        for commands in substitutions {
            read_into(found, commands, &around_substitutions);
        }
        for line in lines.unwrap_or_default() {
            read_into(found, shell::split(&line), &around_lines);
        }
    }
}

/// Where the shell is, as it goes through a line.
struct Folder {
    moves: Vec<Word>,
    /// How many moves there were at each open subshell or `pushd`.
    saved: Vec<usize>,
}

impl Folder {
    /// Past so many moves the folder counts as unknown, which keeps a long script linear.
    const MOST_MOVES: usize = 64;

    fn pass_brackets(&mut self, brackets: &str) {
        for bracket in brackets.chars() {
            match bracket {
                '(' => self.saved.push(self.moves.len()),
                ')' => self.go_back(),
                _ => {}
            }
        }
    }

    fn follow(&mut self, invocation: &Invocation) {
        match invocation.program.as_str() {
            "cd" => self.enter(invocation),
            "pushd" => {
                self.saved.push(self.moves.len());
                self.enter(invocation);
            }
            "popd" => self.go_back(),
            _ => {}
        }
    }

    fn enter(&mut self, invocation: &Invocation) {
        let is_sure = !invocation.written.is_conditional && invocation.written.join != Join::Or;
        match invocation.words() {
            _ if self.moves.len() > Self::MOST_MOVES => {}
            [_, place] if is_sure && place.literal() != Some("-") && self.moves.len() < Self::MOST_MOVES => {
                self.moves.push(place.clone());
            }
            _ => self.moves.push(Word::unknown()),
        }
    }

    fn go_back(&mut self) {
        if let Some(length) = self.saved.pop() {
            self.moves.truncate(length);
        }
    }
}

impl Invocation {
    /// For one command alone.
    pub fn new(written: Simple) -> Self {
        let Peeled { starts, program, role, moves } = wrappers::peel(&written.words);
        let args = written.words.iter().skip(starts.last().map_or(0, |at| at + 1)).map(Word::text).collect();
        Self {
            written,
            program,
            role,
            args,
            excuse: None,
            is_nested: false,
            starts,
            shell_moves: Vec::new(),
            wrapper_moves: moves,
            is_opened: false,
        }
    }

    /// The program and its arguments, without any wrapper.
    pub fn words(&self) -> &[Word] {
        self.layers().last().unwrap_or_default()
    }

    /// The words from each wrapper on, the outermost first, and then from the program on.
    pub fn layers(&self) -> impl Iterator<Item = &[Word]> {
        self.starts.iter().map(|at| &self.written.words[*at..])
    }

    /// The words from the first program on that is not one of the system's own wrappers, such as `env`.
    pub fn past_system_wrappers(&self) -> &[Word] {
        let is_wrapper = |words: &&[Word]| words[0].literal().and_then(Role::of) == Some(Role::SystemWrapper);
        self.layers().find(|words| !is_wrapper(words)).unwrap_or(self.words())
    }

    /// The folder that it runs in, from where the line starts. `None` if that can't be told.
    pub fn folder(&self) -> Option<String> {
        destination(self.moves())
    }

    /// The same for the shell that starts it.
    pub fn shell_folder(&self) -> Option<String> {
        destination(self.shell_moves.iter())
    }

    fn moves(&self) -> impl Iterator<Item = &Word> {
        self.shell_moves.iter().chain(&self.wrapper_moves)
    }

    /// The first argument that is no option, as `clippy` in `cargo +stable clippy`.
    pub fn subcommand(&self) -> Option<&str> {
        self.args.get(wrappers::options_end(&self.program, &self.args)).map(String::as_str)
    }

    fn has_any(&self, options: &str) -> bool {
        self.args.iter().any(|arg| crate::support::text::is_listed(options, arg))
    }
}

fn destination<'a>(moves: impl Iterator<Item = &'a Word>) -> Option<String> {
    let mut folder = ".".to_owned();
    for word in moves {
        let place = word.expand(|name| (name == "HOME").then(|| "~".to_owned()))?;
        folder = if place.starts_with(['/', '~']) { place } else { format!("{folder}/{place}") };
    }
    Some(folder)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_program_is_found_with_its_folder() {
        let line = "cd a && (cd b; timeout -s KILL 9 uv run --directory c pytest); sh -c 'cd /d; jest'; ls; cd $X; go";
        let found: Vec<_> = read(line)
            .iter()
            .filter(|invocation| invocation.program != "cd")
            .map(|invocation| {
                format!("{} in {}", invocation.program, invocation.folder().unwrap_or("?".into()))
            })
            .collect();
        assert_eq!(found, ["pytest in ./a/b/c", "sh in ./a", "jest in /d", "ls in ./a", "go in ?"]);
    }

    #[test]
    fn a_commit_is_a_git_command_and_not_a_mention_of_one() {
        assert!(commits("git add . && git -c a=b -C \"$X\" commit -m \"$(cat <<'E'\nx\nE\n)\""));
        assert!(commits("env A=1 bash -c 'git commit -am x'"));
        assert!(!commits("echo 'git commit'; git log --grep commit; git commit-tree x"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_words_can_be_read(line in "((uv|run|sh|-c|-m|python|yarn|exec|--|cd|env|-C|\\$\\(|\\)|'|xargs|git|mise|x|cp) ){0,9}") {
            for invocation in read(&line) {
                prop_assert!(invocation.purposes().is_empty() || invocation.effect() != Effect::Reads);
            }
        }
    }
}
