//! Splits a POSIX shell line into simple commands, and quotes words for one.
//!
//! This is not a full parser: compound commands are flattened. `parse::command` says what the commands do.

mod lexer;

use std::ops::Range;

pub use lexer::split;

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Text(String),
    Variable {
        name: String,
        default: Option<String>,
        quoted: bool,
    },
    /// A leading `~`.
    Home,
    /// An unquoted `*` or `?`.
    Glob,
    /// A command substitution, or another expansion whose value can't be known here.
    Opaque,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Word {
    pub parts: Vec<Part>,
    /// Where the word stands in the line, quotes included.
    pub span: Range<usize>,
}

impl Word {
    /// A word that doesn't come from any line, and whose value is not known.
    pub fn unknown() -> Self {
        Self { parts: vec![Part::Opaque], span: 0..0 }
    }

    /// The word's value, when it has no expansion.
    pub fn literal(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [] => Some(""),
            [Part::Text(text)] => Some(text),
            _ => None,
        }
    }

    /// The word's value, when `lookup` knows each of its variables.
    pub fn expand(&self, lookup: impl Fn(&str) -> Option<String>) -> Option<String> {
        let value = |part: &Part| match part {
            Part::Text(text) => Some(text.clone()),
            Part::Variable { name, default, .. } => lookup(name).or_else(|| default.clone()),
            Part::Home => lookup("HOME"),
            Part::Glob | Part::Opaque => None,
        };
        self.parts.iter().map(value).collect()
    }

    /// What follows the last slash.
    pub fn file_name(&self) -> Option<&str> {
        let Part::Text(text) = self.parts.last()? else { return None };
        text.rsplit(['/', '\\']).next()
    }

    /// The word with `*` for each part that is expanded.
    pub fn text(&self) -> String {
        let text = |part: &Part| match part {
            Part::Text(text) | Part::Variable { default: Some(text), .. } => text.clone(),
            Part::Home => "~".to_owned(),
            _ => "*".to_owned(),
        };
        self.parts.iter().map(text).collect()
    }

    /// Whether only the shell that runs it can know its value. A glob stands for files, and so is known.
    pub fn is_unknown(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Variable { default: None, .. } | Part::Opaque))
    }

    fn push(&mut self, c: char) {
        match self.parts.last_mut() {
            Some(Part::Text(text)) => text.push(c),
            _ => self.parts.push(Part::Text(c.into())),
        }
    }

    pub fn is_assignment(&self) -> bool {
        let Some(Part::Text(text)) = self.parts.first() else { return false };
        text.split_once('=').is_some_and(|(name, _)| !name.is_empty() && name.chars().all(is_name_char))
    }
}

/// How a command is joined to the one before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Join {
    /// It is the first, or starts a line.
    #[default]
    NewLine,
    Semicolon,
    /// The one before it runs in the background.
    Background,
    Pipe,
    And,
    Or,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Simple {
    pub join: Join,
    /// The brackets that open or close between the command before it and this one.
    pub brackets: String,
    /// It stands in an `if`, a `case` or a loop.
    pub is_conditional: bool,
    pub assignments: Vec<Word>,
    /// The program and its arguments, without leading keywords such as `then`.
    pub words: Vec<Word>,
    /// Each operator (`>`, `2>&`, `<<` …) with its target.
    pub redirects: Vec<(String, Word)>,
    /// The commands of each `$(…)` in its words.
    pub substitutions: Vec<Vec<Simple>>,
    /// It has syntax that the lexer doesn't know, so it may do anything.
    pub has_unknown_syntax: bool,
}

impl Simple {
    pub fn program(&self) -> Option<&str> {
        self.words.first()?.file_name()
    }

    /// The arguments that have no expansion.
    pub fn literal_args(&self) -> impl Iterator<Item = &str> {
        self.words.iter().skip(1).filter_map(Word::literal)
    }

    pub fn all_words(&self) -> impl Iterator<Item = &Word> {
        self.assignments.iter().chain(&self.words).chain(self.redirects.iter().map(|(_, target)| target))
    }
}

/// The text as one shell word. A NUL, which no path or argument can hold, is dropped.
pub fn quote(text: &str) -> String {
    shlex::try_quote(&text.replace('\0', "")).map(std::borrow::Cow::into_owned).unwrap_or_default()
}

/// Words as a line that a shell reads back as them, with no more quotes than it needs.
pub fn join(words: &[impl AsRef<str>]) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=@,+".contains(c);
    let quoted = |word: &str| {
        if !word.is_empty() && word.chars().all(is_plain) { word.to_owned() } else { quote(word) }
    };
    words.iter().map(|word| quoted(word.as_ref())).collect::<Vec<_>>().join(" ")
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn programs(line: &str) -> Vec<String> {
        let name = |simple: &Simple| format!("{:?} {}", simple.join, simple.program().unwrap_or("?"));
        split(line).iter().map(name).collect()
    }

    #[test]
    fn operators_split_commands_and_quotes_do_not() {
        assert_eq!(
            programs("a&&b|c ';' \"x|y\" || A=1 ./d 2>&1 # e; f"),
            ["NewLine a", "And b", "Pipe c", "Or d"]
        );
        assert_eq!(programs("if a; then b $(c; d); fi &"), ["NewLine a", "Semicolon b", "Background ?"]);
        assert_eq!(
            programs("cat <<'END' >f\nrm -rf x\nEND\nls &&\n  a |& b"),
            ["NewLine cat", "NewLine ls", "And a", "Pipe b"]
        );
    }

    #[test]
    fn a_substitution_is_read_to_its_own_closing_bracket() {
        let commands = split("git commit -m \"$(cat <<'E'\nIt's done :)\nE\n)\" && echo `date`");
        let inner: Vec<_> = commands.iter().map(|simple| simple.substitutions[0][0].program()).collect();
        assert_eq!(inner, [Some("cat"), Some("date")]);
        assert!(commands.iter().all(|simple| !simple.has_unknown_syntax));
    }

    #[test]
    fn commands_in_an_if_or_a_loop_are_conditional() {
        let commands = split("a; if b; then c; fi; d\nfor x in y; do e; done\nf");
        let unconditional =
            commands.iter().filter(|simple| !simple.is_conditional).filter_map(Simple::program);
        assert_eq!(unconditional.collect::<Vec<_>>(), ["a", "d", "f"]);
    }

    #[test]
    fn words_expand_known_variables() {
        let lookup = |name: &str| (name != "UNSET").then(|| format!("<{name}>"));
        let commands = split(r#""$A"/b\ c ~/d ${UNSET:-e} $UNSET $(f) '$G'"#);
        let values: Vec<_> = commands[0].words.iter().map(|word| word.expand(lookup)).collect();
        let expected = [Some("<A>/b c"), Some("<HOME>/d"), Some("e"), None, None, Some("$G")];
        assert_eq!(values, expected.map(|value| value.map(str::to_owned)));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_quoted_word_reads_back(text in "[a-c '\"$`\\\\!*?;&|<>()#~=\n語]{0,12}") {
            let commands = split(&format!("x {}", quote(&text)));
            prop_assert_eq!(commands.len(), 1);
            prop_assert_eq!(commands[0].literal_args().collect::<Vec<_>>(), [text.as_str()]);
        }

        #[test]
        fn spans_stay_inside_any_line(line in "[a2 '\"$`\\\\{}:*;&|<>()#~=\n語-]{0,24}") {
            for simple in split(&line) {
                prop_assert!(simple.all_words().all(|word| line.get(word.span.clone()).is_some()));
            }
        }
    }
}
