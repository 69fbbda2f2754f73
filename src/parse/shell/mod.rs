//! Splits a POSIX shell line into simple commands, and quotes words for one.
//!
//! This reads hook commands and the agent's tool calls well enough to say which programs they start. It
//! is no parser: compound commands are flattened, and substitutions stay opaque.

mod classify;

use std::iter::Peekable;
use std::ops::Range;
use std::str::CharIndices;

pub use classify::{commits, is_reader, only_reads, restores};

const KEYWORDS: &[&str] =
    &["if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}", "esac"];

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
    /// A command substitution, a glob, or another expansion whose value can't be known here.
    Opaque {
        runs: bool,
    },
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Word {
    pub parts: Vec<Part>,
    /// Where the word stands in the line, quotes included.
    pub span: Range<usize>,
}

impl Word {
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
            Part::Opaque { .. } => None,
        };
        self.parts.iter().map(value).collect()
    }

    /// What follows the last slash.
    pub fn file_name(&self) -> Option<&str> {
        let Part::Text(text) = self.parts.last()? else { return None };
        text.rsplit(['/', '\\']).next()
    }

    fn push(&mut self, c: char) {
        match self.parts.last_mut() {
            Some(Part::Text(text)) => text.push(c),
            _ => self.parts.push(Part::Text(c.into())),
        }
    }

    fn is_assignment(&self) -> bool {
        let Some(Part::Text(text)) = self.parts.first() else { return false };
        text.split_once('=').is_some_and(|(name, _)| !name.is_empty() && name.chars().all(is_name_char))
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Simple {
    /// The operator before this command: `;`, `&`, `|`, `&&`, `||`, a bracket, or nothing.
    pub after: String,
    pub assignments: Vec<Word>,
    /// The program and its arguments, without leading keywords such as `then`.
    pub words: Vec<Word>,
    /// Each operator (`>`, `2>&`, `<<` …) with its target.
    pub redirects: Vec<(String, Word)>,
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

    fn add(&mut self, word: Word) {
        if !self.words.is_empty() {
            self.words.push(word);
        } else if word.is_assignment() {
            self.assignments.push(word);
        } else if !word.literal().is_some_and(|text| KEYWORDS.contains(&text)) {
            self.words.push(word);
        }
    }
}

pub fn split(line: &str) -> Vec<Simple> {
    let mut lexer = Lexer { line, chars: line.char_indices().peekable() };
    let mut commands = Vec::new();
    let mut current = Simple::default();
    let mut here_documents = Vec::new();
    while let Some(c) = lexer.skip_blanks() {
        if c == '#' {
            lexer.take_while(|c| c != '\n');
        } else if let Some(operator) = lexer.redirect() {
            lexer.skip_blanks();
            let target = lexer.word();
            if matches!(operator, "<<" | "<<-") {
                here_documents.extend(target.literal().map(str::to_owned));
            }
            current.redirects.push((operator.to_owned(), target));
        } else if "\n;&|()".contains(c) {
            lexer.chars.next();
            let doubled = "&|".contains(c) && lexer.eat(c);
            if c == '\n' {
                here_documents.drain(..).for_each(|end| lexer.skip_lines_through(&end));
            }
            let after = if doubled { format!("{c}{c}") } else { c.to_string().replace('\n', ";") };
            if current.all_words().next().is_some() {
                commands.push(std::mem::replace(&mut current, Simple { after, ..Simple::default() }));
            } else if c != '\n' && c != '(' {
                current.after = after;
            }
        } else {
            current.add(lexer.word());
        }
    }
    // A trailing `&` has no command after it, but it matters.
    if current.all_words().next().is_some() || current.after == "&" {
        commands.push(current);
    }
    commands
}

/// The text as one shell word. A NUL, which no path or argument can hold, is dropped.
pub fn quote(text: &str) -> String {
    shlex::try_quote(&text.replace('\0', "")).map(std::borrow::Cow::into_owned).unwrap_or_default()
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

struct Lexer<'a> {
    line: &'a str,
    chars: Peekable<CharIndices<'a>>,
}

impl<'a> Lexer<'a> {
    fn offset(&mut self) -> usize {
        self.chars.peek().map_or(self.line.len(), |(at, _)| *at)
    }

    fn next_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        self.chars.next_if(|(_, c)| wanted(*c)).map(|(_, c)| c)
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.next_if(|c| c == wanted).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let start = self.offset();
        while self.next_if(&wanted).is_some() {}
        &self.line[start..self.offset()]
    }

    fn skip_blanks(&mut self) -> Option<char> {
        loop {
            self.take_while(|c| c == ' ' || c == '\t');
            let rest = &self.line[self.offset()..];
            if !rest.starts_with("\\\n") {
                return rest.chars().next();
            }
            self.chars.nth(1);
        }
    }

    fn skip_lines_through(&mut self, last: &str) {
        loop {
            let line = self.take_while(|c| c != '\n');
            if !self.eat('\n') || line.trim() == last {
                return;
            }
        }
    }

    fn redirect(&mut self) -> Option<&'a str> {
        let rest = &self.line[self.offset()..];
        let stream = usize::from(rest.starts_with(|c: char| c.is_ascii_digit() || c == '&'));
        let mut operators = ["<<<", "<<-", "<<", ">>", ">&", "<&", ">|", ">", "<"].into_iter();
        let length = stream + operators.find(|operator| rest[stream..].starts_with(operator))?.len();
        self.chars.nth(length - 1);
        Some(&rest[..length])
    }

    fn word(&mut self) -> Word {
        let start = self.offset();
        let mut word = Word::default();
        if self.eat('~') {
            word.parts.push(Part::Home);
        }
        let mut quoted = false;
        while let Some(c) = self.next_if(|c| quoted || !" \t\n;&|()<>".contains(c)) {
            match c {
                '"' => quoted = !quoted,
                '\'' if !quoted => {
                    self.take_while(|c| c != '\'').chars().for_each(|c| word.push(c));
                    self.eat('\'');
                }
                '\\' => match self.next_if(|c| !quoted || "\"$`\\\n".contains(c)) {
                    Some('\n') => {}
                    escaped => word.push(escaped.unwrap_or('\\')),
                },
                '`' => {
                    self.take_while(|c| c != '`');
                    self.eat('`');
                    word.parts.push(Part::Opaque { runs: true });
                }
                '$' => match self.expansion(quoted) {
                    Some(part) => word.parts.push(part),
                    None => word.push('$'),
                },
                '*' | '?' if !quoted => word.parts.push(Part::Opaque { runs: false }),
                c => word.push(c),
            }
        }
        word.span = start..self.offset();
        word
    }

    /// What follows a `$`.
    fn expansion(&mut self, quoted: bool) -> Option<Part> {
        let variable = |name: &str, default: Option<&str>| Part::Variable {
            name: name.to_owned(),
            default: default.map(str::to_owned),
            quoted,
        };
        if self.eat('(') {
            self.bracketed('(', ')');
            return Some(Part::Opaque { runs: true });
        }
        if self.eat('{') {
            let inner = self.bracketed('{', '}');
            let (name, default) =
                inner.split_once(":-").map_or((inner, None), |(name, rest)| (name, Some(rest)));
            if name.chars().all(is_name_char) && !inner.contains(['$', '`', '"']) {
                return Some(variable(name, default));
            }
            return Some(Part::Opaque { runs: inner.contains(['(', '`']) });
        }
        match self.take_while(is_name_char) {
            "" => self.next_if(|c| "?@*#!$-".contains(c)).map(|_| Part::Opaque { runs: false }),
            name => Some(variable(name, None)),
        }
    }

    /// The text up to the bracket that closes one already read.
    fn bracketed(&mut self, open: char, close: char) -> &'a str {
        let (start, mut depth) = (self.offset(), 1);
        for (at, c) in self.chars.by_ref() {
            depth += i32::from(c == open) - i32::from(c == close);
            if depth == 0 {
                return &self.line[start..at];
            }
        }
        &self.line[start..]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn programs(line: &str) -> Vec<String> {
        split(line)
            .iter()
            .map(|simple| format!("{}{}", simple.after, simple.program().unwrap_or("?")))
            .collect()
    }

    #[test]
    fn operators_split_commands_and_quotes_do_not() {
        assert_eq!(programs("a&&b|c ';' \"x|y\" || A=1 ./d 2>&1 # e; f"), ["a", "&&b", "|c", "||d"]);
        assert_eq!(programs("if a; then b $(c; d); fi &"), ["a", ";b", "&?"]);
        assert_eq!(programs("cat <<'END' >f\nrm -rf x\nEND\nls"), ["cat", ";ls"]);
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
