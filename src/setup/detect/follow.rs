//! Follows a line through the recipes and scripts that it calls, down to the programs that do the work.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::ecosystems::Ecosystem;
use super::hazard::{self, Hazard};
use super::recipes::{Call, Recipes, Tool};
use super::tree::{self, Folder};
use super::{Purpose, names, script};
use crate::parse::output;
use crate::support::text::file_name;

/// How many recipes and scripts one line may lead through.
const MOST_CALLS: usize = 400;
/// These check nothing, whatever their arguments say.
pub const IDLE: &[&str] = &[
    "echo", "printf", "true", ":", "exit", "test", "[", "[[", "set", "export", "unset", "source", ".",
    "command", "which", "hash", "type", "mkdir", "rm", "rimraf", "cp", "mv", "touch", "cat", "ls", "grep",
    "tee", "for", "case", "trap",
];
/// These start the command that their later words make up.
const WRAPPERS: &[&str] = &[
    "env",
    "cross-env",
    "dotenv",
    "time",
    "exec",
    "nyc",
    "c8",
    "npx",
    "bunx",
    "pnpm",
    "yarn",
    "bun",
    "corepack",
    "uv",
    "poetry",
    "pdm",
    "pipenv",
    "bundle",
    "mise",
];
const WITH_SUBCOMMANDS: &[&str] = &["cargo", "go", "ruff", "mix", "dotnet", "swift"];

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
}

/// All that a line does.
#[derive(Default)]
pub struct Trace {
    pub leaves: Vec<Leaf>,
    pub work: Vec<Work>,
    pub hazard: Option<Hazard>,
    /// The recipes and scripts on the way, each of which is followed once.
    visited: Vec<String>,
    /// How many leaves are neither idle nor a known check.
    unknown: usize,
}

impl Trace {
    pub fn does(&self, purpose: Purpose) -> bool {
        self.work.iter().any(|work| work.purpose == purpose)
    }

    /// What it is named after. A build that checks types on the way is still a build.
    pub fn main_purpose(&self) -> Purpose {
        [Purpose::Tests, Purpose::Build, Purpose::Types]
            .into_iter()
            .find(|it| self.does(*it))
            .unwrap_or(Purpose::Lint)
    }

    /// Whether each of its commands is a known check, or does nothing of note.
    pub fn is_understood(&self) -> bool {
        self.unknown == 0
    }

    fn beware(&mut self, hazard: Option<Hazard>) {
        self.hazard = self.hazard.or(hazard);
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
            let matching = recipes.keys().filter(|it| it.starts_with(start.trim_end_matches('*')));
            return Some(matching.map(|it| call.tool.line(folder, it)).collect());
        }
        let mut lines = recipes.get(name)?.clone();
        if !call.arguments.is_empty()
            && let Some(last) = lines.last_mut()
        {
            *last = format!("{last} {}", script::line(&call.arguments));
        }
        let hook = |when: &str| recipes.get(&format!("{when}{name}")).cloned().unwrap_or_default();
        Some(if call.tool == Tool::Node { [hook("pre"), lines, hook("post")].concat() } else { lines })
    }

    pub fn trace(&self, folder: &Folder, line: &str) -> Trace {
        let mut trace = Trace::default();
        self.script(folder, line, &mut trace);
        trace
    }

    fn script(&self, folder: &Folder, text: &str, trace: &mut Trace) {
        for step in script::steps(folder, text) {
            let folder = step.folder.as_ref().unwrap_or(folder);
            let words = step.words();
            let Some(program) = words.first().map(|word| file_name(word)) else { continue };
            if let Some(call) = call_in(folder, &words) {
                self.call(&call, trace);
            } else if let Some((file, text)) = script_file(folder, &words) {
                let line = script::line(&words);
                self.named(folder, (file_name(file), &line), &[text], trace);
            } else if program == "concurrently"
                || (["sh", "bash"].contains(&program) && words.iter().any(|it| it == "-c"))
            {
                let lines = words[1..].iter().filter(|word| word.contains([' ', ':']));
                lines.for_each(|line| self.script(folder, &line.replacen("npm:", "npm run ", 1), trace));
            } else {
                leaf(folder, words, trace);
            }
        }
    }

    fn call(&self, call: &Call, trace: &mut Trace) {
        let first_work = trace.work.len();
        for name in &call.names {
            let found: Vec<_> =
                call.folders.iter().filter_map(|it| Some((it, self.lines(call, it, name)?))).collect();
            // Make may have a rule by a pattern, or in a file that we didn't read.
            if found.is_empty() && (call.tool != Tool::Make || trace.visited.is_empty()) {
                trace.beware(Some(Hazard::Missing));
            }
            for (folder, lines) in found {
                let line = format!("{} {}", call.tool.line(folder, name), script::line(&call.arguments));
                self.named(folder, (name, &line), &lines, trace);
            }
        }
        let own = super::ecosystems::ALL.iter().find(|it| it.is_manifest(call.tool.file_names()[0]));
        trace.work[first_work..].iter_mut().for_each(|work| work.ecosystem = work.ecosystem.or(own));
    }

    /// Follows a recipe or a script that `line` calls. Where its commands don't tell what it is for, its name does.
    fn named(&self, folder: &Folder, (name, line): (&str, &str), lines: &[String], trace: &mut Trace) {
        let key = folder.path_of(line);
        if trace.visited.len() >= MOST_CALLS {
            return trace.beware(Some(Hazard::Missing));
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
            let compiles =
                |it: &&mut Work| it.purpose == Purpose::Types && !it.words.iter().any(|it| it == "--noEmit");
            trace.work[work..].iter_mut().filter(compiles).for_each(|it| it.purpose = Purpose::Build);
        }
        let found = &trace.work[work..];
        let is_untold = |purpose: &Purpose| match purpose {
            Purpose::Tests | Purpose::Build if trace.unknown > unknown => {
                found.iter().all(|it| it.purpose != *purpose)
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
            });
        }
    }
}

/// The recipes that a command calls, also behind a wrapper such as `cross-env`.
pub fn call_in<'a>(folder: &Folder<'a>, words: &[String]) -> Option<Call<'a>> {
    let wrapped = if WRAPPERS.contains(&words.first()?.as_str()) { &words[1..] } else { &[] };
    let is_possible = |call: &Call| call.folders.iter().any(|folder| call.tool.file(folder).is_some());
    let inner = || (0..wrapped.len()).filter_map(|at| Call::parse(folder, &wrapped[at..])).find(is_possible);
    Call::parse(folder, words).or_else(inner)
}

/// The path and the text of the project's shell script that a command starts.
fn script_file<'w>(folder: &Folder, words: &'w [String]) -> Option<(&'w str, String)> {
    let is_interpreted = ["sh", "bash"].contains(&words[0].as_str());
    let file =
        if is_interpreted { words[1..].iter().find(|word| !word.starts_with('-'))? } else { &words[0] };
    let path = tree::resolve(&folder.path, file)?;
    let is_installed = file.contains("venv/") || file.contains("node_modules/");
    if !(is_interpreted || file.contains('/'))
        || is_installed
        || Ecosystem::of_tool(file_name(file)).is_some()
    {
        return None;
    }
    let text = folder.tree.top().text_if_any(&path)?;
    let shebang = text.lines().next().filter(|line| line.starts_with("#!"));
    (is_interpreted || shebang.is_none_or(|line| line.contains("sh"))).then_some((file.as_str(), text))
}

fn leaf(folder: &Folder, words: Vec<String>, trace: &mut Trace) {
    if !IDLE.contains(&words[0].as_str()) {
        trace.beware(hazard::of_command(folder, &words));
        let known =
            words.iter().enumerate().find_map(|(at, word)| Some((at, Ecosystem::of_tool(file_name(word))?)));
        let at = known.map_or_else(|| program_at(&words), |(at, _)| at);
        let mut program = file_name(&words[at]).to_owned();
        if WITH_SUBCOMMANDS.contains(&program.as_str())
            && let Some(subcommand) = words.get(at + 1)
        {
            program = format!("{program} {subcommand}");
        }
        let purposes = output::purposes(&script::line(&words));
        trace.unknown += usize::from(purposes.is_empty());
        trace.work.extend(purposes.into_iter().map(|purpose| Work {
            purpose,
            folder: folder.path.clone(),
            program: Some(program.clone()),
            ecosystem: known.map(|(_, ecosystem)| ecosystem),
            words: words.clone(),
        }));
    }
    trace.leaves.push(Leaf { folder: folder.path.clone(), words });
}

/// Where the program stands, after any wrappers.
pub fn program_at(words: &[String]) -> usize {
    let is_wrapping = |word: &String| {
        WRAPPERS.contains(&word.as_str()) || word == "run" || word.starts_with('-') || word.contains('=')
    };
    words.iter().position(|word| !is_wrapping(word)).unwrap_or(0)
}

/// What `npm init` writes, and its like.
fn is_placeholder(leaves: &[Leaf]) -> bool {
    let only_talks = leaves.iter().all(|leaf| ["echo", "exit"].contains(&leaf.words[0].as_str()));
    let gives_up =
        |leaf: &Leaf| leaf.words == ["exit", "1"] || leaf.words.join(" ").to_lowercase().contains("no test");
    only_talks && leaves.iter().any(gives_up)
}
