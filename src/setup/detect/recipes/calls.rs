//! Recognises a command that runs recipes, and finds which ones, in which folders.

use super::Tool;
use crate::config::Globs;
use crate::parse::command::Role;
use crate::parse::data::{entries, strings};
use crate::setup::detect::ecosystems::node;
use crate::setup::detect::tree::Folder;
use crate::support::text::{file_name, is_listed};

/// What pnpm, Yarn and Bun do themselves, even if a script has the name.
const BUILT_IN: &[&str] =
    &["add", "audit", "ci", "dlx", "exec", "i", "install", "link", "pack", "publish", "x"];

/// These don't change what Make runs.
const PLAIN_MAKE_OPTIONS: &str = "--jobs= --keep-going --no-print-directory --quiet --silent -B -j -k -s";

/// How a call gets to the folders that it runs in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Spread {
    Here,
    /// It only enters each, so running the recipe there does the same.
    Enters,
    /// Turborepo, Nx or Lerna, which also order and cache the work.
    Orchestrated,
}

pub struct Call<'a> {
    pub tool: Tool,
    pub folders: Vec<Folder<'a>>,
    pub spread: Spread,
    /// A name that ends in `*` stands for all that start so.
    pub names: Vec<String>,
    /// The tasks that Turborepo or Nx runs first.
    pub prerequisites: Vec<String>,
    /// What is passed on to the recipe.
    pub arguments: Vec<String>,
    /// It has an option or a variable that may change what the recipes run.
    pub is_modified: bool,
}

impl<'a> Call<'a> {
    pub fn parse(folder: &Folder<'a>, words: &[String]) -> Option<Self> {
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let here = |tool, names: &[&str]| Self {
            tool,
            folders: vec![folder.clone()],
            spread: Spread::Here,
            names: names
                .iter()
                .filter(|name| !name.starts_with('-'))
                .map(|name| (*name).to_owned())
                .collect(),
            prerequisites: Vec::new(),
            arguments: Vec::new(),
            is_modified: names.contains(&"--"),
        };
        let with_arguments = |tool, name, arguments: &[&str]| Self {
            arguments: arguments.iter().map(|word| (*word).to_owned()).collect(),
            ..here(tool, &[name])
        };
        let everywhere = |names: &[&str]| {
            let is_option = |word: &&str| word.starts_with('-');
            let tasks: Vec<_> =
                names.iter().copied().skip_while(is_option).take_while(|word| !is_option(word)).collect();
            let folders = node::members(folder);
            Self {
                prerequisites: prerequisites(folder, &folders, &tasks),
                folders,
                spread: Spread::Orchestrated,
                is_modified: names.contains(&"--"),
                ..here(Tool::Node, &tasks)
            }
        };
        Some(match (file_name(words.first()?), &words[1..]) {
            ("make" | "gmake", rest) => make(folder, rest),
            ("just", [name, rest @ ..]) => {
                Self { is_modified: !rest.is_empty() || name.starts_with('-'), ..here(Tool::Just, &[name]) }
            }
            ("mise", ["run" | "r", name, rest @ ..]) => with_arguments(Tool::Mise, name, rest),
            ("task", names) if names.iter().all(|name| !name.starts_with('-')) => here(Tool::Task, names),
            ("deno", ["task", name, rest @ ..]) => with_arguments(Tool::Deno, name, rest),
            ("composer", ["run" | "run-script", name, rest @ ..] | [name, rest @ ..]) => {
                return Tool::Composer
                    .recipes(folder)
                    .contains_key(*name)
                    .then(|| with_arguments(Tool::Composer, name, rest));
            }
            ("node", ["--run", name, rest @ ..]) => with_arguments(Tool::Node, name, rest),
            ("run-s" | "run-p" | "npm-run-all" | "npm-run-all2", names) => here(Tool::Node, names),
            ("turbo" | "lerna", ["run", names @ ..]) => everywhere(names),
            ("turbo", names) if names.first() != Some(&"watch") => everywhere(names),
            ("nx", ["run-many" | "affected", "-t" | "--target" | "--targets", names @ ..]) => {
                everywhere(names)
            }
            (manager @ ("npm" | "pnpm" | "yarn" | "bun"), rest) => return script(folder, manager, rest),
            _ => return None,
        })
    }
}

/// The tasks that these depend on, directly or through others.
fn prerequisites(top: &Folder, members: &[Folder], names: &[&str]) -> Vec<String> {
    let files: Vec<_> = members
        .iter()
        .chain([top])
        .flat_map(|folder| [folder.json("turbo.json"), folder.json("nx.json")])
        .collect();
    let tables = files.iter().flat_map(|file| ["tasks", "pipeline", "targetDefaults"].map(|key| &file[key]));
    let tasks: Vec<_> = tables.flat_map(entries).collect();
    let bare = |task: &str| task.rsplit(['^', '#']).next().unwrap_or_default().to_owned();
    let is_a_script = |name: &String| {
        members.iter().any(|member| member.json("package.json")["scripts"].get(name).is_some())
    };
    let mut all: Vec<String> = names.iter().map(|name| (*name).to_owned()).collect();
    let mut next = 0;
    while let Some(name) = all.get(next).cloned() {
        for (_, task) in tasks.iter().filter(|(key, _)| bare(key) == name) {
            for needed in strings(&task["dependsOn"]).map(bare) {
                if !all.contains(&needed) {
                    all.push(needed);
                }
            }
        }
        next += 1;
    }
    all.retain(|name| !names.contains(&name.as_str()) && is_a_script(name));
    all
}

fn make<'a>(folder: &Folder<'a>, words: &[&str]) -> Call<'a> {
    let (mut place, mut names, mut is_modified) = (None, Vec::new(), false);
    let mut words = words.iter().copied();
    while let Some(word) = words.next() {
        match word {
            "-C" | "--directory" => place = words.next(),
            "-f" | "--file" => is_modified = words.next().is_some(),
            _ if is_listed(PLAIN_MAKE_OPTIONS, word.trim_end_matches(|c: char| c.is_ascii_digit())) => {}
            _ if word.parse::<u32>().is_ok() => {}
            _ if word.starts_with('-') || word.contains('=') => is_modified = true,
            name => names.push(name.to_owned()),
        }
    }
    let folders = folder.enter(place.unwrap_or(".")).into_iter().collect();
    let spread = if place.is_some() && !is_modified { Spread::Enters } else { Spread::Here };
    Call {
        tool: Tool::Make,
        folders,
        spread,
        names,
        prerequisites: Vec::new(),
        arguments: Vec::new(),
        is_modified,
    }
}

/// `npm run NAME` and its relatives, with the flags that choose packages.
fn script<'a>(folder: &Folder<'a>, manager: &str, words: &[&str]) -> Option<Call<'a>> {
    let (mut place, mut filters, mut is_run) = (None, Vec::new(), false);
    let (mut name, mut arguments) = (None, Vec::new());
    let mut words = words.iter().copied();
    while let Some(word) = words.next() {
        let (flag, attached) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
        let mut value = || attached.or_else(|| words.next());
        match flag {
            "--" => arguments.extend(words.by_ref()),
            // Only npm reads its own flags after the script's name.
            _ if name.is_some() && manager != "npm" => arguments.push(word),
            "--prefix" | "-C" | "--dir" | "--cwd" => place = value(),
            "--filter" | "-F" | "--workspace" | "workspace" => filters.extend(value()),
            "-w" if manager == "npm" => filters.extend(value()),
            "-r" | "--recursive" | "--workspaces" | "-ws" | "--ws" | "workspaces" => filters.push("*"),
            _ if flag.starts_with('-') || flag == "foreach" => {}
            _ if name.is_some() => arguments.push(word),
            "run" | "run-script" if !is_run => is_run = true,
            _ => name = Some(word),
        }
    }
    let start = place.map_or_else(|| Some(folder.clone()), |place| folder.enter(place));
    let folders: Vec<_> = match &start {
        Some(start) if !filters.is_empty() => filtered(start, &filters),
        _ => start.into_iter().collect(),
    };
    // pnpm takes `/^test:/` for all that match.
    let name = name?
        .strip_prefix("/^")
        .map_or(name?.to_owned(), |start| format!("{}*", start.trim_end_matches(['/', '*', '.'])));
    let is_defined = folders.iter().any(|folder| Tool::Node.recipes(folder).contains_key(&name));
    let is_script = match (manager, name.as_str()) {
        // Without a script of that name, these run the installed program.
        ("bun" | "yarn", name) if is_run && !is_defined && name != "test" => Role::of(name).is_none(),
        _ if is_run => true,
        ("npm" | "pnpm" | "yarn", "test") => true,
        ("npm", _) | ("bun", "test" | "build") => false,
        (_, name) => !BUILT_IN.contains(&name) && is_defined,
    };
    let spread = if place.is_none() && filters.is_empty() { Spread::Here } else { Spread::Enters };
    let arguments = arguments.into_iter().map(str::to_owned).collect();
    is_script.then(|| Call {
        tool: Tool::Node,
        folders,
        spread,
        names: vec![name],
        prerequisites: Vec::new(),
        arguments,
        is_modified: false,
    })
}

/// The members that the filters choose, by name or by folder. One that goes by git's history chooses all.
fn filtered<'a>(folder: &Folder<'a>, filters: &[&str]) -> Vec<Folder<'a>> {
    let patterns = filters
        .iter()
        .map(|filter| if filter.contains('[') { "*".to_owned() } else { filter.replace("...", "") });
    let globs = Globs::try_from(patterns.collect::<Vec<_>>()).unwrap_or_default();
    let has_exceptions = filters.iter().any(|filter| filter.starts_with('!'));
    let is_chosen = |member: &Folder| {
        let path = member.path.strip_prefix(&folder.path_of("")).unwrap_or(&member.path);
        let by_name = member.json("package.json")["name"].as_str().map(|name| globs.matches(name));
        if has_exceptions {
            globs.matches(path) && by_name != Some(false)
        } else {
            globs.matches(path) || by_name == Some(true)
        }
    };
    // A filter also works from inside a member.
    let members = folder.ancestors().map(|top| node::members(&top)).find(|members| !members.is_empty());
    members.unwrap_or_default().into_iter().filter(is_chosen).collect()
}
