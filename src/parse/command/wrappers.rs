//! Finds the program behind those that only start another, as in `timeout 60 uv run python -m pytest`.

use super::Invocation;
use super::programs::{Role, name_of};
use crate::parse::path::has_code_extension;
use crate::parse::shell::{Part, Word};
use crate::support::text::is_listed;

/// No real command has more wrappers than this.
const MOST_WRAPPERS: usize = 8;
/// The options that are followed by a value, for the programs that have their own.
const VALUED_OPTIONS: &[(&str, &str)] = &[
    ("timeout", "-k -s --kill-after --signal"),
    ("nice", "-n"),
    ("env", "-C -u --chdir --unset"),
    ("sudo", "-g -u"),
    ("time", "-f -o"),
    ("stdbuf", "-e -i -o"),
    ("xargs", "-I -L -P -d -n"),
    ("command exec nohup", ""),
    ("coverage", "--data-file --include --omit --rcfile --source"),
    ("git", "-C -c --git-dir --work-tree"),
    ("bash dash sh zsh", "-o -euo -eo"),
    ("python", "-W -X"),
    ("node ts-node tsx", "-r --import --loader --require"),
];
/// The same for all others.
const USUAL_VALUED_OPTIONS: &str = "--cwd --dir --directory --env-file --extra --features --filter --from --group \
    --manifest-path --no-group --only-group --package --prefix --project --python --reporter --with --workspace -C -F -e -f -n -p -u -x";
/// A wrapper runs its command in the folder that follows one of these.
const FOLDER_OPTIONS: &str = "--chdir --cwd --dir --directory --prefix -C";
/// With one of these, a package manager runs its command in other packages.
const PACKAGE_OPTIONS: &str = "--filter --recursive --workspace --workspaces -F -r -w workspace";

pub struct Peeled {
    /// Where each wrapper and then the program stands.
    pub starts: Vec<usize>,
    pub program: String,
    pub role: Role,
    /// The folders that the wrappers enter.
    pub moves: Vec<Word>,
}

/// Where the wrapped command starts among a wrapper's arguments.
#[derive(Clone, Copy)]
enum Inner {
    Program(usize),
    Script(usize),
}

pub fn peel(words: &[Word]) -> Peeled {
    let mut peeled =
        Peeled { starts: Vec::new(), program: String::new(), role: Role::Preparation, moves: Vec::new() };
    let texts: Vec<_> = words.iter().map(Word::text).collect();
    let (mut at, mut is_script) = (0, false);
    while let Some(word) = words.get(at) {
        peeled.starts.push(at);
        (peeled.program, peeled.role) = identify(word, is_script);
        let args = &texts[at + 1..];
        let offset = match inner(&peeled.program, peeled.role, args) {
            Some(Inner::Program(offset) | Inner::Script(offset))
                if offset >= args.len() || peeled.starts.len() > MOST_WRAPPERS =>
            {
                break;
            }
            Some(found @ (Inner::Program(offset) | Inner::Script(offset))) => {
                is_script = matches!(found, Inner::Script(_));
                offset
            }
            None => break,
        };
        peeled.moves.extend(folder_entered(peeled.role, &words[at + 1..][..offset]));
        at += 1 + offset;
    }
    peeled
}

fn identify(word: &Word, is_script: bool) -> (String, Role) {
    let text = word.text();
    let has_folder = text.contains('/');
    let has_known_name = has_folder || matches!(word.parts.as_slice(), [Part::Text(_)]);
    let Some(name) = word.file_name().filter(|_| has_known_name).map(name_of) else {
        return (String::new(), Role::Unknown);
    };
    let is_a_file = is_script || (has_folder && !text.starts_with("/bin/") && !text.starts_with("/usr/"));
    let name = if text.contains("node_modules/") { name.trim_end_matches(".js") } else { name };
    let role = match Role::of(name) {
        Some(role) if !(is_a_file && role.comes_with_the_system()) => role,
        _ if is_a_file || has_code_extension(name) => Role::Script,
        _ => Role::Unknown,
    };
    (name.to_owned(), role)
}

fn inner(program: &str, role: Role, args: &[String]) -> Option<Inner> {
    let first = options_end(program, args);
    let past = |at: usize| at + 1 + options_end(program, args.get(at + 1..).unwrap_or_default());
    let word = |at: usize| args.get(at).map_or("", String::as_str);
    // The same word may name one of the project's tasks, as `test` does in `pdm run test`.
    let if_no_task = |at: usize| {
        let is_tool = Role::of(name_of(word(at))).is_some_and(|role| !role.comes_with_the_system());
        (is_tool || word(at).contains('/') || has_code_extension(word(at))).then_some(Inner::Program(at))
    };
    match (role, program, word(first)) {
        (_, "command", _) if first > 0 => None,
        (Role::SystemWrapper | Role::Launcher, ..) => Some(Inner::Program(first)),
        (_, "mise", "exec" | "x") => Some(Inner::Program(args.iter().position(|arg| arg == "--")? + 1)),
        (_, "mise", _) | (_, "npm", "run") => None,
        (_, "hatch" | "pdm" | "pipenv" | "pixi" | "rye", "run") | (Role::PackageManager, _, "run") => {
            if_no_task(past(first))
        }
        (Role::Environment, _, "run" | "exec") | (Role::PackageManager, _, "exec" | "dlx" | "x") => {
            Some(Inner::Program(past(first)))
        }

        (_, "yarn", "workspace") => if_no_task(first + 2),
        (_, "pnpm" | "yarn" | "bun", _) => if_no_task(first),
        (_, "go" | "deno", "run") if has_code_extension(word(past(first))) => {
            Some(Inner::Script(past(first)))
        }
        (Role::Shell | Role::Interpreter, ..) => {
            script_or_module(role, &args[..first]).map(|inner| inner(first))
        }
        _ => None,
    }
}

/// What follows an interpreter's options. `None` if that is code, or if the options say what to run.
fn script_or_module(role: Role, options: &[String]) -> Option<fn(usize) -> Inner> {
    let has = |wanted: &str| options.iter().any(|option| is_listed(wanted, option));
    if role == Role::Shell {
        return (!is_given_a_line(options)).then_some(Inner::Script);
    }
    if has("- -c -e -p -i -pi -Command --eval --run --test") {
        return None;
    }
    Some(if has("-m") { Inner::Program } else { Inner::Script })
}

/// Short options can be run together, as in `bash -lc`.
fn is_given_a_line(options: &[String]) -> bool {
    options.iter().any(|option| option.starts_with('-') && !option.starts_with("--") && option.contains('c'))
}

/// Where the first argument stands that is no option, option's value, duration, toolchain or assignment.
pub fn options_end(program: &str, args: &[String]) -> usize {
    let own = VALUED_OPTIONS.iter().find(|(programs, _)| is_listed(programs, program));
    let is_interpreter = Role::of(program) == Some(Role::Interpreter);
    let valued = own.map_or(if is_interpreter { "" } else { USUAL_VALUED_OPTIONS }, |(_, options)| options);
    let mut at = 0;
    while let Some(arg) = args.get(at) {
        let is_number = arg.starts_with(|c: char| c.is_ascii_digit())
            && arg.trim_end_matches(['s', 'm', 'h']).parse::<f32>().is_ok();
        let is_assignment = arg.split_once('=').is_some_and(|(name, _)| !name.contains([' ', '/']));
        if is_listed(valued, arg) {
            at += 2;
        } else if arg.starts_with(['-', '+']) || is_number || is_assignment {
            at += 1;
        } else {
            break;
        }
    }
    at.min(args.len())
}

fn folder_entered(role: Role, options: &[Word]) -> Option<Word> {
    if matches!(role, Role::Shell | Role::Interpreter) {
        return None;
    }
    for (at, word) in options.iter().enumerate() {
        let text = word.text();
        let (option, value) = text.split_once('=').unzip();
        let option = option.unwrap_or(&text);
        if role == Role::PackageManager && is_listed(PACKAGE_OPTIONS, option) {
            return Some(Word::unknown());
        }
        if is_listed(FOLDER_OPTIONS, option) {
            return match value {
                Some(value) if !word.is_unknown() => {
                    Some(Word { parts: vec![Part::Text(value.into())], span: 0..0 })
                }
                Some(_) => Some(Word::unknown()),
                None => options.get(at + 1).cloned(),
            };
        }
    }
    None
}

/// The shell lines that a program is given as text. `None` if it is given none, or if they can't be read.
pub fn inner_lines(invocation: &Invocation) -> Option<Vec<String>> {
    if !matches!(invocation.role, Role::Shell | Role::Evaluator) {
        return None;
    }
    let args = &invocation.words()[1..];
    let literal = |word: &Word| word.literal().map(str::to_owned);
    let first = options_end(&invocation.program, &invocation.args);
    match invocation.program.as_str() {
        "eval" => Some(vec![args.iter().map(literal).collect::<Option<Vec<_>>>()?.join(" ")]),
        "trap" => Some(vec![literal(args.first()?)?]),
        "concurrently" => {
            let is_valued =
                |option: &String| is_listed("-c -m -n -p --names --prefix --prefix-colors", option);
            let mut lines = Vec::new();
            for (at, arg) in invocation.args.iter().enumerate() {
                if !arg.starts_with('-') && !invocation.args[..at].last().is_some_and(is_valued) {
                    let line = literal(&args[at])?;
                    lines.push(
                        line.strip_prefix("npm:").map_or(line.clone(), |name| format!("npm run {name}")),
                    );
                }
            }
            Some(lines)
        }
        // The line may itself look like an assignment, so it is the word after `-c`.
        _ => {
            let option = (0..first).find(|at| is_given_a_line(&invocation.args[*at..=*at]))?;
            Some(vec![literal(args.get(option + 1).filter(|line| !line.text().starts_with('-'))?)?])
        }
    }
}
