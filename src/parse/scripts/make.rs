//! Makefiles.

use std::collections::BTreeMap;
use std::ops::Range;

use super::variables::Variables;
use super::{Includes, Script, names_a_shell};
use crate::support::text::{extension, is_listed};

const MOST_INCLUDES: usize = 20;
const BUILT_IN: [(&str, &str); 6] =
    [("MAKE", "make"), ("CURDIR", "."), ("PWD", "."), ("RM", "rm -f"), ("CC", "cc"), ("CXX", "c++")];
/// Stands for `$$` while the variables are expanded.
const DOLLAR: &str = "\0";

/// As it is written, with its variables not yet expanded.
struct Rule {
    targets: String,
    prerequisites: String,
    lines: Vec<String>,
}

struct Makefile<'a> {
    includes: Includes<'a>,
    included: usize,
    variables: Variables,
    rules: Vec<Rule>,
    /// What runs, or can't be read, whatever the target.
    shared: Script,
    /// How many conditionals are open.
    conditions: usize,
}

pub fn read(text: &str, includes: Includes) -> Vec<Script> {
    let variables = Variables::new(first_reference);
    let mut file = Makefile {
        includes,
        included: 0,
        variables,
        rules: Vec::new(),
        shared: Script::default(),
        conditions: 0,
    };
    for (name, value) in BUILT_IN {
        file.variables.define(name, Some(value));
    }
    file.read(text);
    file.scripts()
}

impl Makefile<'_> {
    fn read(&mut self, text: &str) {
        let text = text.replace("\\\n", " ").replace("$$", DOLLAR);
        let (mut lines, mut is_in_a_rule) = (text.lines(), false);
        while let Some(line) = lines.next() {
            if is_in_a_rule && let Some((command, rule)) = line.strip_prefix('\t').zip(self.rules.last_mut())
            {
                rule.lines.push(command.to_owned());
                continue;
            }
            let line = without_modifiers(line.split('#').next().unwrap_or_default().trim());
            let (first, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            match first.split('(').next().unwrap_or_default() {
                "" => {}
                "ifdef" | "ifndef" | "ifeq" | "ifneq" => {
                    self.conditions += 1;
                    self.add_shell_calls(line);
                }
                "else" => self.add_shell_calls(line),
                "endif" => self.conditions = self.conditions.saturating_sub(1),
                "define" => {
                    let body: Vec<_> = lines.by_ref().take_while(|line| line.trim() != "endef").collect();
                    let name = rest.trim_end_matches([' ', '=', ':', '?', '+']);
                    self.variables.define(name, Some(&body.join("\n")));
                }
                "include" | "-include" | "sinclude" => self.include(rest, first == "include"),
                _ => is_in_a_rule = self.read_statement(line),
            }
        }
    }

    /// Returns whether the line starts a rule.
    fn read_statement(&mut self, line: &str) -> bool {
        if self.read_assignment(line) {
            return false;
        }
        let Some(colon) = find_outside_references(line, ':') else {
            let only_talks =
                ["$(info ", "$(warning ", "$(error "].iter().any(|start| line.starts_with(start));
            let only_names = line.chars().all(|c| c.is_ascii_uppercase() || " _".contains(c));
            let is_directive =
                is_listed("export unexport undefine vpath", line.split(' ').next().unwrap_or_default());
            if !only_talks && !only_names && !is_directive {
                self.shared.note_unread(line);
            }
            self.add_shell_calls(line);
            return false;
        };
        let rest = line[colon..].trim_start_matches(':');
        // A variable that is set for one target counts as one more value for all.
        self.conditions += 1;
        let sets_a_variable = self.read_assignment(without_modifiers(rest.trim()));
        self.conditions -= 1;
        if !sets_a_variable {
            let (prerequisites, command) = rest.split_once(';').unwrap_or((rest, ""));
            let (targets, lines) = (line[..colon].to_owned(), vec![command.to_owned()]);
            self.rules.push(Rule { targets, prerequisites: prerequisites.to_owned(), lines });
        }
        !sets_a_variable
    }

    /// Returns whether the line is one, such as `NAME = value` or `NAME += more`.
    fn read_assignment(&mut self, line: &str) -> bool {
        let Some((left, value)) = line.split_once('=') else { return false };
        let (name, value) = (left.trim_end_matches([':', '?', '+', '!']).trim(), value.trim());
        if name.contains([':', ' ', ';']) {
            return false;
        }
        if name == "SHELL" && !names_a_shell(value) {
            self.shared.note_unread(line);
        }
        match left.chars().last() {
            Some('+') => {
                self.add_shell_calls(value);
                self.append(name, value);
            }
            Some('!') => {
                self.add_shell_calls(&format!("$(shell {value})"));
                self.variables.define(name, None);
            }
            Some(':') => {
                self.add_shell_calls(value);
                self.variables.define(name, Some(value));
            }
            _ => self.variables.define(name, Some(value)),
        }
        true
    }

    fn append(&mut self, name: &str, more: &str) {
        let Some(values) = self.variables.take(name) else { return self.variables.define(name, None) };
        for value in values {
            if self.conditions > 0 {
                self.variables.define(name, Some(&value));
            }
            self.variables.define(name, Some(format!("{value} {more}").trim_start()));
        }
    }

    /// Make runs these while it reads the file.
    fn add_shell_calls(&mut self, text: &str) {
        for (at, _) in text.match_indices("$(shell ") {
            let call =
                first_reference(&text[at..]).map_or("", |(_, inner)| inner.trim_start_matches("shell "));
            for line in self.shared.expand(call, &self.variables) {
                self.shared.add_line(line.replace(DOLLAR, "$"), None);
            }
        }
    }

    fn include(&mut self, names: &str, is_required: bool) {
        for name in self.shared.expand(names, &self.variables).join(" ").split_whitespace() {
            // Such a file holds secrets, and no rules.
            if name.split(['/', '.']).any(|part| part == "env") && extension(name) != "mk" {
                continue;
            }
            self.included += 1;
            match (self.includes)(name) {
                Some(text) if self.included <= MOST_INCLUDES => self.read(&text),
                None if !is_required && !name.contains('*') => {}
                _ => self.shared.note_unread(&format!("include {name}")),
            }
        }
    }

    fn scripts(mut self) -> Vec<Script> {
        let mut scripts: BTreeMap<String, Script> = BTreeMap::new();
        for rule in &self.rules {
            for target in self.variables.expand(&rule.targets).0.join(" ").split_whitespace() {
                let script = scripts.entry(target.to_owned()).or_insert_with(|| Script::named(target));
                self.variables.take("@");
                self.variables.define("@", Some(target));
                let prerequisites = script.expand(&rule.prerequisites, &self.variables).join(" ");
                if prerequisites.contains(':') {
                    script.note_unread(&prerequisites);
                }
                script
                    .needs
                    .extend(prerequisites.split_whitespace().filter(|name| *name != "|").map(str::to_owned));
                for line in &rule.lines {
                    let texts = script.expand(line, &self.variables).join("\n").replace(DOLLAR, "$");
                    texts.lines().for_each(|text| script.add_recipe_line(text));
                }
            }
        }
        let has_one_shell = scripts.contains_key(".ONESHELL");
        let (with_lines, patterns): (Vec<_>, Vec<_>) = scripts
            .values()
            .filter(|script| !script.lines.is_empty())
            .map(|script| script.name.clone())
            .partition(|name| !name.contains('%'));
        for script in scripts.values_mut() {
            // A pattern's recipe runs for whatever has none of its own.
            let without_lines = script.needs.iter().filter(|name| with_lines.binary_search(name).is_err());
            let mut matching =
                without_lines.flat_map(|name| patterns.iter().filter(|pattern| matches(pattern, name)));
            if let Some(pattern) = matching.next().cloned() {
                script.note_unread(&pattern);
            }
            if has_one_shell {
                script.join_lines();
            }
            script.add_all_of(&self.shared);
        }
        scripts.into_values().collect()
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    pattern.split_once('%').is_some_and(|(start, end)| name.starts_with(start) && name.ends_with(end))
}

fn without_modifiers(line: &str) -> &str {
    line.trim_start_matches("override ").trim_start_matches("export ").trim_start()
}

/// `$(NAME)`, `${NAME}` or `$@`. A function such as `$(call a)` reads as a name that no variable has.
fn first_reference(text: &str) -> Option<(Range<usize>, &str)> {
    let start = text.find('$')?;
    let open = text[start + 1..].chars().next()?;
    let close = match open {
        '(' => ')',
        '{' => '}',
        _ => return Some((start..start + 1 + open.len_utf8(), &text[start + 1..][..open.len_utf8()])),
    };
    let mut depth = 0;
    for (at, c) in text[start..].char_indices().skip(1) {
        depth += i32::from(c == open) - i32::from(c == close);
        if depth == 0 {
            return Some((start..start + at + 1, &text[start + 2..start + at]));
        }
    }
    Some((start..text.len(), ""))
}

fn find_outside_references(text: &str, wanted: char) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = text[from..].find(wanted)?;
        match first_reference(&text[from..]) {
            Some((reference, _)) if reference.start < at => from += reference.end,
            _ => return Some(from + at),
        }
    }
}
