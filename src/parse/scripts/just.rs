//! Justfiles.

use std::collections::BTreeMap;

use super::variables::{Variables, in_braces};
use super::{Includes, Script, names_a_shell};
use crate::parse::shell;
use crate::support::text::is_listed;

const MOST_IMPORTS: usize = 20;
/// These don't change what a recipe runs.
const KNOWN_ATTRIBUTES: &str = "default doc group linux macos no-exit-message no-quiet parallel positional-arguments private unix windows";
const KNOWN_SETTINGS: &str = "allow-duplicate-recipes allow-duplicate-variables dotenv-filename dotenv-load \
    dotenv-path dotenv-required export ignore-comments positional-arguments quiet tempdir unstable \
    windows-powershell windows-shell";

#[derive(Default)]
struct Recipe {
    /// Its name, parameters and dependencies.
    header: String,
    unknown_attribute: Option<String>,
    lines: Vec<String>,
}

struct Justfile<'a> {
    includes: Includes<'a>,
    imported: usize,
    variables: Variables,
    recipes: Vec<Recipe>,
    /// What runs, or can't be read, whatever the recipe.
    shared: Script,
}

pub fn read(text: &str, includes: Includes) -> Vec<Script> {
    let variables = Variables::new(in_braces);
    let mut file =
        Justfile { includes, imported: 0, variables, recipes: Vec::new(), shared: Script::default() };
    file.variables.define("justfile_directory()", Some("."));
    file.variables.define("just_executable()", Some("just"));
    file.read(text);
    let mut scripts: BTreeMap<String, Script> = BTreeMap::new();
    for script in file.recipes.iter().filter_map(|recipe| recipe.script(&file.variables)) {
        let all = scripts.entry(script.name.clone()).or_insert_with(|| Script::named(&script.name));
        all.needs.extend(script.needs);
        all.lines.extend(script.lines);
        all.unread = all.unread.take().or(script.unread);
    }
    for script in scripts.values_mut() {
        script.add_all_of(&file.shared);
    }
    scripts.into_values().collect()
}

impl Justfile<'_> {
    fn read(&mut self, text: &str) {
        let (mut next, mut is_in_a_recipe) = (Recipe::default(), false);
        for line in text.replace("\\\n", " ").lines().filter(|line| !line.trim().is_empty()) {
            if line.starts_with([' ', '\t']) {
                if let Some(recipe) = self.recipes.last_mut().filter(|_| is_in_a_recipe) {
                    recipe.lines.push(line.trim().to_owned());
                }
                continue;
            }
            is_in_a_recipe = false;
            let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
            match (first, line.split_once(":=")) {
                _ if line.starts_with('#') => {}
                _ if line.starts_with('[') => {
                    next.unknown_attribute = next.unknown_attribute.or(unknown_attribute(line));
                }
                ("mod" | "mod?" | "unexport", None) => {}
                ("import" | "import?", None) => self.import(rest, first == "import"),
                ("set", _) if !rest.ends_with(':') => {
                    let name = rest.split([' ', ':']).next().unwrap_or_default();
                    let is_known = match name {
                        "shell" => names_a_shell(rest),
                        "working-directory" => {
                            rest.split_once(":=").and_then(|(_, path)| string(path.trim())) == Some(".")
                        }
                        _ => is_listed(KNOWN_SETTINGS, name),
                    };
                    if !is_known {
                        self.shared.note_unread(line);
                    }
                }
                ("alias", Some((name, target))) => {
                    let header = format!("{}: {target}", name.trim_start_matches("alias "));
                    self.recipes.push(Recipe { header, ..Recipe::default() });
                }
                (_, Some((name, value))) => {
                    self.assign(name.trim_start_matches("export ").trim(), value.trim());
                }
                _ => {
                    self.recipes.push(Recipe { header: line.to_owned(), ..std::mem::take(&mut next) });
                    is_in_a_recipe = true;
                }
            }
        }
    }

    fn assign(&mut self, name: &str, value: &str) {
        // just runs every command in backticks when it starts.
        for command in value.split('`').skip(1).step_by(2) {
            self.shared.add_line(command, None);
        }
        if value.contains("```") || value.contains("shell(") {
            self.shared.note_unread(value);
        }
        let from_environment = value.starts_with("env(") || value.starts_with("env_var_or_default(");
        let default =
            value.strip_suffix(')').and_then(|call| call.split_once(',')).map(|(_, default)| default.trim());
        self.variables.define(name, if from_environment { default.and_then(string) } else { string(value) });
    }

    fn import(&mut self, name: &str, is_required: bool) {
        self.imported += 1;
        match string(name.trim()).and_then(self.includes) {
            Some(text) if self.imported <= MOST_IMPORTS => self.read(&text),
            None if !is_required => {}
            _ => self.shared.note_unread(&format!("import {name}")),
        }
    }
}

impl Recipe {
    /// `None` for a recipe that can't be called without an argument.
    fn script(&self, variables: &Variables) -> Option<Script> {
        let (head, dependencies) = split_header(&self.header)?;
        let words = shell::split(head).into_iter().flat_map(|simple| simple.words);
        let mut words = words.map(|word| &head[word.span]);
        let mut script = Script::named(words.next()?.trim_start_matches('@'));
        let mut variables = variables.clone();
        for parameter in words {
            let (name, value) = match parameter.split_once('=') {
                Some((name, default)) => (name, string(default)),
                None if parameter.starts_with('*') => (parameter, Some("")),
                None => return None,
            };
            variables.define(name.trim_start_matches(['*', '+', '$']), value);
        }
        if let Some(unread) =
            self.unknown_attribute.as_deref().or(dependencies.contains('(').then_some(dependencies))
        {
            script.note_unread(unread);
        }
        let names = dependencies
            .split_whitespace()
            .filter(|name| name.starts_with(|c: char| c.is_alphabetic() || c == '_'));
        script.needs.extend(names.map(str::to_owned));
        for line in &self.lines {
            for text in script.expand(line, &variables) {
                script.add_recipe_line(&text);
            }
        }
        if let Some(shebang) = self.lines.first().filter(|line| line.starts_with("#!")) {
            script.join_lines();
            if !names_a_shell(shebang) {
                script.note_unread(shebang);
            }
        }
        Some(script)
    }
}

/// At the first colon outside quotes, and without any comment.
fn split_header(header: &str) -> Option<(&str, &str)> {
    let is_outside_quotes =
        |at: &usize| ['"', '\''].iter().all(|quote| header[..*at].matches(*quote).count().is_multiple_of(2));
    let colon = header.match_indices(':').map(|(at, _)| at).find(is_outside_quotes)?;
    Some((&header[..colon], header[colon + 1..].split('#').next()?))
}

/// Of a line such as `[unix, group('a')]`.
fn unknown_attribute(line: &str) -> Option<String> {
    let outside_strings: String = line.split(['"', '\'']).step_by(2).collect();
    let mut names =
        outside_strings.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|name| !name.is_empty());
    names.find(|name| !is_listed(KNOWN_ATTRIBUTES, name)).map(str::to_owned)
}

/// The text of an expression that is one string and nothing else, apart from a comment.
fn string(expression: &str) -> Option<&str> {
    let quote = expression.chars().next().filter(|c| "\"'".contains(*c))?;
    let (text, rest) = expression[1..].split_once(quote)?;
    (rest.trim().is_empty() || rest.trim().starts_with('#')).then_some(text)
}
