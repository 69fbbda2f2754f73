//! The rules, a file per family. Each file starts with the text of its rules, which `--explain` and
//! docs/doctor-rules.md print.

/// Defines a constant for each rule, and `FAMILY`. A rule is its name, level, cause, effect and fix.
macro_rules! rules {
    ([$heading:literal] $($constant:ident $name:literal $level:ident $cause:literal $effect:literal $fix:literal;)+) => {
        $(pub const $constant: &super::Rule =
            &super::Rule { name: $name, level: super::Level::$level, cause: $cause, effect: $effect, fix: $fix };)+
        pub const FAMILY: super::Family = super::Family { heading: $heading, rules: &[$($constant),+] };
    };
}

pub mod answer;
pub mod command;
pub mod contents;
pub mod crosscheck;
pub mod extensions;
pub mod fields;
pub mod loading;
pub mod matcher;
pub mod outcome;
pub mod own;
pub mod own_config;
pub mod recent;
mod schema;
pub mod script;
pub mod skipped;
pub mod start;
pub mod strays;
pub mod switches;
pub mod trial;
pub mod unexamined;
pub mod variables;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Error,
    Warning,
    Note,
}

#[derive(Debug, PartialEq)]
pub struct Rule {
    pub name: &'static str,
    /// A finding is milder where the fault stops no hook.
    pub level: Level,
    pub cause: &'static str,
    pub effect: &'static str,
    pub fix: &'static str,
}

/// The rules of one file, under their heading in the docs.
pub struct Family {
    pub heading: &'static str,
    pub rules: &'static [&'static Rule],
}

const FAMILIES: &[Family] = &[
    loading::FAMILY,
    matcher::FAMILY,
    extensions::FAMILY,
    strays::FAMILY,
    switches::FAMILY,
    start::FAMILY,
    script::FAMILY,
    skipped::FAMILY,
    variables::FAMILY,
    fields::FAMILY,
    contents::FAMILY,
    command::FAMILY,
    recent::FAMILY,
    outcome::FAMILY,
    answer::FAMILY,
    trial::FAMILY,
    crosscheck::FAMILY,
    own::FAMILY,
    own_config::FAMILY,
    unexamined::FAMILY,
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| family.rules.iter().copied())
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

impl Rule {
    /// In Markdown, which also reads well as it is.
    pub fn explain(&self) -> String {
        let labelled =
            [("Effect", self.effect), ("Fix", self.fix)].into_iter().filter(|(_, text)| !text.is_empty());
        let lines: Vec<_> = labelled.map(|(label, text)| format!("- {label}: {text}.")).collect();
        format!("{}\n\n{}", self.cause, lines.join("\n")).trim_end().to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_unique() {
        assert_eq!(
            all().map(|rule| rule.name).collect::<std::collections::BTreeSet<_>>().len(),
            all().count()
        );
    }

    #[test]
    fn the_rules_page_is_fresh() {
        let mut page = vec![
            "# Doctor rules".to_owned(),
            "Generated from the text that `stopguard doctor --explain RULE` prints. The level is the usual one: a fault \
             that stops no hook is reported more mildly."
                .to_owned(),
        ];
        for Family { heading, rules } in FAMILIES {
            page.push(format!("## {heading}"));
            page.extend(
                rules
                    .iter()
                    .map(|rule| format!("### `{}` ({})\n\n{}", rule.name, rule.level.name(), rule.explain())),
            );
        }
        crate::assert_fresh("docs/doctor-rules.md", &(page.join("\n\n") + "\n"));
    }
}
