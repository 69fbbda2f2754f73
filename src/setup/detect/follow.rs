//! Follows a line through the recipes and scripts that it calls, down to the programs that do the work.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::doubt::{self, Doubt};
use super::ecosystems::Ecosystem;
use super::hazard::{self, Hazard};
use super::recipes::{Call, Recipes, Tool};
use super::script::Step;
use super::tree::{self, Folder};
use super::{Purpose, names, script};
use crate::parse::command::{Effect, Role};
use crate::parse::path::has_code_extension;
use crate::parse::shell::Word;
use crate::parse::{scripts, shell};
use crate::support::text::file_name;

/// How many recipes and scripts one line may lead through.
const MOST_CALLS: usize = 400;

/// How a script spells the folder that it is in.
const OWN_FOLDER: [&str; 4] =
    ["$(dirname \"$0\")", "$(dirname $0)", "$(dirname \"${BASH_SOURCE[0]}\")", "${0%/*}"];

/// A command that calls nothing that can be followed.
#[derive(Debug, Clone, PartialEq)]
pub struct Leaf {
    pub folder: String,
    pub words: Vec<String>,
}

/// One kind of checking that a line does.
#[derive(Clone)]
pub struct Work {
    pub purpose: Purpose,
    pub folder: String,
    /// Such as `pytest` or `cargo clippy`. `None` when only a recipe's name tells the purpose.
    pub program: Option<String>,
    pub ecosystem: Option<&'static Ecosystem>,
    pub words: Vec<String>,
    /// Those of the words that follow the program.
    pub arguments: Vec<String>,
}

/// A package gets one command for each of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Tests,
    Lint,
    Format,
    Types,
    Build,
}

impl Work {
    pub fn kind(&self) -> Kind {
        let program = self.program.as_deref().unwrap_or_default();
        let formats = Role::of(program) == Some(Role::Formatter)
            || self.words.iter().any(|word| word == "fmt" || word == "format");
        match self.purpose {
            Purpose::Tests => Kind::Tests,
            Purpose::Lint if formats => Kind::Format,
            Purpose::Lint => Kind::Lint,
            // The tests compile the same code.
            Purpose::Types if program == "cargo check" => Kind::Build,
            Purpose::Types => Kind::Types,
            Purpose::Build => Kind::Build,
        }
    }
}

/// All that a line does.
#[derive(Default)]
pub struct Trace {
    pub leaves: Vec<Leaf>,
    pub work: Vec<Work>,
    pub hazard: Option<Hazard>,
    /// Why it can't be told what it does, if some step could not be read to its end.
    pub doubt: Option<Doubt>,
    /// The recipes and scripts on the way, each of which is followed once.
    visited: Vec<String>,
    /// How many leaves are neither idle nor a known check.
    unknown: usize,
}

impl Trace {
    pub fn does(&self, purpose: Purpose) -> bool {
        self.work.iter().any(|work| work.purpose == purpose)
    }

    pub fn only_builds(&self) -> bool {
        !self.work.is_empty() && self.work.iter().all(|work| work.kind() == Kind::Build)
    }

    /// What it is named after. A build that checks types on the way is still a build.
    pub fn main_purpose(&self) -> Purpose {
        [Purpose::Tests, Purpose::Build, Purpose::Types]
            .into_iter()
            .find(|purpose| self.does(*purpose))
            .unwrap_or(Purpose::Lint)
    }

    /// Whether each of its commands is a known check, or does nothing of note.
    pub fn is_understood(&self) -> bool {
        self.unknown == 0
    }

    fn beware(&mut self, hazard: Option<Hazard>) {
        self.hazard = self.hazard.take().or(hazard);
    }

    fn doubt(&mut self, doubt: Option<Doubt>) {
        self.doubt = self.doubt.take().or(doubt);
    }
}

/// Remembers the recipe files that it has read.
#[derive(Default)]
pub struct Follower(RefCell<BTreeMap<(Tool, String), Rc<Recipes>>>);

impl Follower {
    pub fn recipes(&self, tool: Tool, folder: &Folder) -> Rc<Recipes> {
        let mut read = self.0.borrow_mut();
        read.entry((tool, folder.path.clone())).or_insert_with(|| tool.recipes(folder).into()).clone()
    }

    /// The lines that run when a recipe is called, if the folder has it.
    pub fn lines(&self, call: &Call, folder: &Folder, name: &str) -> Option<Vec<String>> {
        let recipes = self.recipes(call.tool, folder);
        if let Some(start) = name.strip_suffix('*') {
            let matching = recipes.keys().filter(|recipe| recipe.starts_with(start.trim_end_matches('*')));
            return Some(matching.map(|recipe| call.tool.line(folder, recipe)).collect());
        }
        let script = recipes.get(name)?;
        // What Make has no rule for is a file.
        let needs = script.needs.iter().filter(|name| call.tool != Tool::Make || recipes.contains_key(*name));
        let mut lines: Vec<_> = script.lines.iter().map(|line| line.text.clone()).collect();
        if !call.arguments.is_empty()
            && let Some(last) = lines.last_mut()
        {
            *last = format!("{last} {}", shell::join(&call.arguments));
        }
        let hook = |name: String| {
            (call.tool == Tool::Node && recipes.contains_key(&name)).then(|| call.tool.line(folder, &name))
        };
        let before = needs.map(|name| call.tool.line(folder, name)).chain(hook(format!("pre{name}")));
        Some(before.chain(lines).chain(hook(format!("post{name}"))).collect())
    }

    pub fn trace(&self, folder: &Folder, line: &str) -> Trace {
        let mut trace = Trace::default();
        self.script(folder, line, &mut trace);
        trace
    }

    fn script(&self, folder: &Folder, text: &str, trace: &mut Trace) {
        for step in script::steps(folder, text) {
            if let Some(call) = call_in(&step) {
                trace.beware(hazard::of_wrappers(&step.invocation));
                trace.doubt(doubt::of_words(&step.invocation));
                if call.is_modified || call.names.is_empty() || call.folders.is_empty() {
                    trace.doubt(Some(Doubt::Unread(step.words().join(" "))));
                }
                self.call(&call, trace);
            } else if let Some((here, text)) = step.folder.as_ref().zip(script_text(&step)) {
                trace.beware(hazard::of_wrappers(&step.invocation));
                trace.doubt(doubt::of_words(&step.invocation));
                let file = step
                    .invocation
                    .args
                    .first()
                    .filter(|_| is_sourced(&step))
                    .unwrap_or(&step.invocation.program);
                self.named(here, (file_name(file), &shell::join(&step.words())), &[text], trace);
            } else {
                leaf(folder, &step, trace);
            }
        }
    }

    fn call(&self, call: &Call, trace: &mut Trace) {
        let first_work = trace.work.len();
        self.call_by_names(call, &call.prerequisites, trace);
        // Those run only in some of the packages, so they stand in for no check.
        trace.work.truncate(first_work);
        self.call_by_names(call, &call.names, trace);
        let own =
            super::ecosystems::ALL.iter().find(|ecosystem| ecosystem.is_manifest(call.tool.file_names()[0]));
        trace.work[first_work..].iter_mut().for_each(|work| work.ecosystem = work.ecosystem.or(own));
    }

    fn call_by_names(&self, call: &Call, names: &[String], trace: &mut Trace) {
        for name in names {
            let found: Vec<_> = call
                .folders
                .iter()
                .filter_map(|folder| Some((folder, self.lines(call, folder, name)?)))
                .collect();
            if found.is_empty() {
                trace.beware(Some(Hazard::NoRecipe(name.clone())));
            }
            for (folder, lines) in found {
                let unread =
                    self.recipes(call.tool, folder).get(name).and_then(|script| script.unread.clone());
                trace.unknown += usize::from(unread.is_some());
                trace.doubt(unread.map(Doubt::Unread));
                let line = format!("{} {}", call.tool.line(folder, name), shell::join(&call.arguments));
                self.named(folder, (name, &line), &lines, trace);
            }
        }
    }

    /// Follows a recipe or a script that `line` calls. Where its commands don't tell what it is for, its name does.
    fn named(&self, folder: &Folder, (name, line): (&str, &str), lines: &[String], trace: &mut Trace) {
        let key = folder.path_of(line);
        if trace.visited.len() >= MOST_CALLS {
            return trace.doubt(Some(Doubt::Unread(line.to_owned())));
        } else if trace.visited.contains(&key) {
            return;
        }
        trace.visited.push(key);
        let (leaves, work, unknown) = (trace.leaves.len(), trace.work.len(), trace.unknown);
        for line in lines {
            self.script(folder, line, trace);
        }
        trace.beware(hazard::of_name(name));
        if is_placeholder(&trace.leaves[leaves..]) {
            let fails = trace.leaves[leaves..].iter().any(|leaf| leaf.words == ["exit", "1"]);
            return trace.beware(fails.then_some(Hazard::Placeholder));
        }
        let purpose = names::purpose(name, line);
        if purpose == Some(Purpose::Build) {
            // A compiler that writes its output is there to build.
            let compiles = |step: &&mut Work| {
                step.purpose == Purpose::Types && !step.words.iter().any(|word| word == "--noEmit")
            };
            trace.work[work..].iter_mut().filter(compiles).for_each(|step| step.purpose = Purpose::Build);
        }
        let found = &trace.work[work..];
        let is_untold = |purpose: &Purpose| match purpose {
            Purpose::Tests | Purpose::Build if trace.unknown > unknown => {
                found.iter().all(|step| step.purpose != *purpose)
            }
            Purpose::Lint | Purpose::Types if trace.unknown > unknown => {
                found.iter().all(|step| step.purpose == Purpose::Build)
            }
            _ => found.is_empty() && trace.leaves.len() > leaves,
        };
        if let Some(purpose) = purpose.filter(is_untold) {
            let words = vec![line.to_owned()];
            trace.work.push(Work {
                purpose,
                folder: folder.path.clone(),
                program: None,
                ecosystem: None,
                words,
                arguments: Vec::new(),
            });
        }
    }
}

/// The recipes that a command calls, also behind a wrapper such as `timeout`.
pub fn call_in<'a>(step: &Step<'a>) -> Option<Call<'a>> {
    let program = step.invocation.words();
    step.invocation.layers().find_map(|words| {
        let folder = if words.len() == program.len() { &step.folder } else { &step.start };
        Call::parse(folder.as_ref()?, &words.iter().map(Word::text).collect::<Vec<_>>())
    })
}

fn is_sourced(step: &Step) -> bool {
    matches!(step.invocation.program.as_str(), "." | "source")
}

/// The text of the project's shell script that a command starts, with its own path and arguments filled in.
fn script_text(step: &Step) -> Option<String> {
    let (invocation, folder) = (&step.invocation, step.folder.as_ref()?);
    let (file, arguments) = invocation.words().get(usize::from(is_sourced(step))..)?.split_first()?;
    let file = file.literal()?;
    let is_installed = file.contains("venv/") || file.contains("node_modules/");
    let is_a_file = is_sourced(step) || invocation.role == Role::Script || file.contains('/');
    if !is_a_file || is_installed || invocation.role == Role::BuildTool {
        return None;
    }
    let text = folder.tree.top().text_if_any(&tree::resolve(&folder.path, file)?)?;
    let interpreter = invocation
        .layers()
        .filter_map(|words| Role::of(words[0].file_name()?))
        .find(|role| matches!(role, Role::Shell | Role::Interpreter));
    let is_shell = match (interpreter, text.lines().next().filter(|line| line.starts_with("#!"))) {
        (Some(role), _) => role == Role::Shell,
        (None, Some(shebang)) => scripts::names_a_shell(shebang),
        (None, None) => !has_code_extension(file),
    };
    let own_folder = if tree::parent(file).is_empty() { "." } else { tree::parent(file) };
    let arguments = shell::join(&arguments.iter().map(Word::text).collect::<Vec<_>>());
    let text = OWN_FOLDER.iter().fold(text, |text, spelling| text.replace(spelling, own_folder));
    (is_shell && !text.is_empty()).then(|| text.replace("\"$@\"", &arguments).replace("$@", &arguments))
}

/// `from` stands in for a folder that can't be told.
fn leaf(from: &Folder, step: &Step, trace: &mut Trace) {
    let (invocation, words) = (&step.invocation, step.words());
    let folder = step.folder.as_ref().unwrap_or(from);
    trace.beware(hazard::of_command(folder, invocation));
    trace.doubt(doubt::of_command(step));
    let purposes = invocation.purposes();
    let is_idle = matches!(invocation.effect(), Effect::Reads | Effect::Prepares | Effect::Writes);
    trace.unknown += usize::from(purposes.is_empty() && !is_idle);
    let program = match invocation.subcommand() {
        Some(subcommand) if invocation.role == Role::Toolchain => {
            format!("{} {subcommand}", invocation.program)
        }
        _ => invocation.program.clone(),
    };
    trace.work.extend(purposes.into_iter().map(|purpose| Work {
        purpose,
        folder: folder.path.clone(),
        program: Some(program.clone()),
        ecosystem: Ecosystem::of_tool(&invocation.program),
        words: words.clone(),
        arguments: invocation.args.clone(),
    }));
    if !words.is_empty() {
        trace.leaves.push(Leaf { folder: folder.path.clone(), words });
    }
}

/// What `npm init` writes, and its like.
fn is_placeholder(leaves: &[Leaf]) -> bool {
    let only_talks = leaves.iter().all(|leaf| ["echo", "exit"].contains(&leaf.words[0].as_str()));
    let gives_up =
        |leaf: &Leaf| leaf.words == ["exit", "1"] || leaf.words.join(" ").to_lowercase().contains("no test");
    only_talks && leaves.iter().any(gives_up)
}
