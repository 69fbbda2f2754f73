//! Makefiles and justfiles, read well enough to see what a recipe starts.

use std::collections::BTreeMap;

use super::Recipes;
use crate::setup::detect::script;
use crate::setup::detect::tree::Folder;

const MOST_INCLUDES: usize = 20;
/// Variables that name each other could grow without end.
const LONGEST_VALUE: usize = 1000;

type Variables = BTreeMap<String, String>;

pub fn targets(folder: &Folder, file: &str) -> Recipes {
    let mut text = folder.text(file).unwrap_or_default();
    let includes = text.lines().filter_map(|line| line.trim_start_matches('-').strip_prefix("include "));
    // Not `.env`, which is often included too, and holds secrets.
    let names = includes.flat_map(str::split_whitespace).filter(|name| !name.contains("env"));
    let others: Vec<_> = names.take(MOST_INCLUDES).filter_map(|name| folder.text(name)).collect();
    text = format!("{}\n{text}", others.join("\n")).replace("\\\n", " ");

    let mut variables = Variables::from([("MAKE".to_owned(), "make".to_owned())]);
    let expand = |text: &str, variables: &Variables| {
        let text = fill(&text.replace("$$", "\0"), ["$(", ")"], variables);
        fill(&text, ["${", "}"], variables).replace('\0', "$")
    };
    let mut rules: Vec<(String, String, Vec<&str>)> = Vec::new();
    for line in text.lines() {
        if let Some((command, (.., lines))) = line.strip_prefix('\t').zip(rules.last_mut()) {
            lines.push(command);
        } else if let Some((name, value)) = assignment(line) {
            let value = expand(value, &variables);
            if value.len() < LONGEST_VALUE {
                variables.entry(name.to_owned()).or_insert(value);
            }
        } else if let Some((names, rest)) = line.split('#').next().and_then(|rule| rule.split_once(':')) {
            let (needs, command) = rest.split_once(';').unwrap_or((rest, ""));
            rules.push((expand(names, &variables), expand(needs, &variables), vec![command]));
        }
    }

    let mut recipes = Recipes::new();
    for (names, needs, lines) in rules.iter().filter(|(_, needs, _)| !needs.contains('=')) {
        // A file is made only when it is out of date, so its recipe is no part of a usual run.
        let is_phony = |name: &&str| {
            !name.contains(['/', '.', '%', '|', ':']) && !["venv", "node_modules", "vendor"].contains(name)
        };
        let calls = needs.split_whitespace().filter(is_phony).map(|name| script::line(&["make", name]));
        let own =
            lines.iter().map(|line| expand(line.trim_start_matches(['@', '-', '+', ' ', '\t']), &variables));
        let lines: Vec<_> = calls.chain(own).filter(|line| !line.trim().is_empty()).collect();
        for name in names.split_whitespace() {
            recipes.entry(name.to_owned()).or_default().extend(lines.iter().cloned());
        }
    }
    recipes
}

pub fn just_recipes(text: &str) -> Recipes {
    let (mut recipes, mut variables) = (Recipes::new(), Variables::new());
    let mut current = None;
    for line in text.replace("\\\n", " ").lines().filter(|line| !line.trim().is_empty()) {
        if line.starts_with([' ', '\t']) {
            let command = fill(line.trim_start_matches(['@', '-', ' ', '\t']), ["{{", "}}"], &variables);
            if let Some(lines) = current.as_ref().and_then(|name| recipes.get_mut(name)) {
                lines.push(command);
            }
            continue;
        }
        current = None;
        if let Some((name, value)) = line.split_once(":=") {
            variables.insert(name.trim().to_owned(), value.trim().trim_matches(['"', '\'']).to_owned());
        } else if let Some((head, needs)) = line.split('#').next().and_then(|line| line.rsplit_once(':')) {
            let mut words = head.split_whitespace();
            let name = words.next().unwrap_or_default().trim_start_matches('@').to_owned();
            let needs_an_argument = words.next().is_some_and(|it| !it.starts_with('*') && !it.contains('='));
            if !needs_an_argument {
                let needs = needs.split_whitespace().map(|it| it.trim_start_matches('('));
                let calls =
                    needs.filter(|it| it.starts_with(char::is_alphabetic)).map(|it| format!("just {it}"));
                recipes.insert(name.clone(), calls.collect());
                current = Some(name);
            }
        }
    }
    recipes
}

/// `NAME = value`, also with `:=`, `?=`, `+=` and `export`.
fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once('=')?;
    let name = name.trim_end_matches([':', '?', '+', '!']).trim().trim_start_matches("export ");
    (!name.contains([':', ' '])).then(|| (name, value.split('#').next().unwrap_or(value).trim()))
}

/// Puts each variable's value between these marks. Anything else there stands for nothing.
pub fn fill(text: &str, [open, close]: [&str; 2], variables: &Variables) -> String {
    let (mut filled, mut depth) = (String::new(), 0_usize);
    for (index, piece) in text.split(open).enumerate() {
        depth += usize::from(index > 0);
        let mut rest = piece;
        while depth > 0
            && let Some((inner, after)) = rest.split_once(close)
        {
            depth -= 1;
            if depth == 0 {
                filled.extend(variables.get(inner.trim()).map(String::as_str));
            }
            rest = after;
        }
        if depth == 0 {
            filled.push_str(rest);
        }
    }
    filled
}
