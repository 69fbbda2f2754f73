//! Reads a shell line character by character.

use super::{Join, Part, Simple, Word, is_name_char};

/// Substitutions within substitutions are read this deep.
const DEEPEST: usize = 8;

pub fn split(line: &str) -> Vec<Simple> {
    Lexer::new(line, 0, 0).commands(End::OfLine)
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    OfLine,
    /// The `)` of a substitution.
    Bracket,
}

struct Lexer<'a> {
    line: &'a str,
    at: usize,
    /// How many substitutions this lexer is inside.
    depth: usize,
    /// How many `if`s, `case`s and loops are open.
    conditions: usize,
    done: Vec<Simple>,
    current: Simple,
    /// The here-documents whose text starts on the next line.
    here_documents: Vec<HereDocument>,
}

struct HereDocument {
    last_line: String,
    /// Its last line is not quoted, so the shell expands its text.
    is_expanded: bool,
}

impl<'a> Lexer<'a> {
    fn new(line: &'a str, at: usize, depth: usize) -> Self {
        let (done, current, here_documents) = Default::default();
        Self { line, at, depth, conditions: 0, done, current, here_documents }
    }

    fn commands(&mut self, end: End) -> Vec<Simple> {
        let mut open_brackets = 0_usize;
        loop {
            let Some(c) = self.skip_blanks() else {
                self.current.has_unknown_syntax |= end == End::Bracket;
                break;
            };
            if c == '#' {
                self.take_while(|c| c != '\n');
            } else if let Some(operator) = self.redirect_operator() {
                self.redirect(operator);
            } else if self.eat('(') {
                open_brackets += 1;
                self.bracket('(');
            } else if self.eat(')') {
                if open_brackets == 0 && end == End::Bracket {
                    break;
                }
                open_brackets = open_brackets.saturating_sub(1);
                self.bracket(')');
            } else if let Some(join) = self.join() {
                self.separator(join);
            } else {
                let word = self.word();
                self.add(word);
            }
        }
        // A trailing `&` has no command after it, but it matters.
        if self.has_command() || self.current.join == Join::Background {
            self.done.push(std::mem::take(&mut self.current));
        }
        std::mem::take(&mut self.done)
    }

    fn has_command(&self) -> bool {
        self.current.all_words().next().is_some() || self.current.has_unknown_syntax
    }

    fn end_command(&mut self) {
        if self.has_command() {
            self.done.push(std::mem::take(&mut self.current));
        }
    }

    fn bracket(&mut self, bracket: char) {
        self.end_command();
        self.current.brackets.push(bracket);
    }

    fn join(&mut self) -> Option<Join> {
        let operators = [
            ("&&", Join::And),
            ("||", Join::Or),
            ("|&", Join::Pipe),
            ("|", Join::Pipe),
            ("&", Join::Background),
            (";", Join::Semicolon),
            ("\n", Join::NewLine),
        ];
        let (operator, join) =
            operators.into_iter().find(|(operator, _)| self.rest().starts_with(operator))?;
        self.at += operator.len();
        Some(join)
    }

    fn separator(&mut self, join: Join) {
        if join == Join::NewLine {
            self.skip_here_documents();
        }
        self.end_command();
        // A line may break after an operator.
        if join != Join::NewLine {
            self.current.join = join;
        }
    }

    fn add(&mut self, word: Word) {
        if !self.current.words.is_empty() {
            return self.current.words.push(word);
        }
        match word.literal() {
            Some("if" | "while" | "until") => self.conditions += 1,
            Some("fi" | "done" | "esac") => self.conditions = self.conditions.saturating_sub(1),
            Some(brace @ ("{" | "}")) => self.current.brackets.push_str(brace),
            Some("then" | "elif" | "else" | "do" | "!") => {}
            Some("for" | "case") => {
                self.conditions += 1;
                self.current.words.push(word);
            }
            _ if word.is_assignment() => self.current.assignments.push(word),
            _ => self.current.words.push(word),
        }
        self.current.is_conditional = self.conditions > 0;
    }

    fn redirect_operator(&mut self) -> Option<&'a str> {
        let rest = self.rest();
        let stream = usize::from(rest.starts_with(|c: char| c.is_ascii_digit() || c == '&'));
        let mut operators = ["<<<", "<<-", "<<", ">>", ">&", "<&", ">|", ">", "<"].into_iter();
        let length = stream + operators.find(|operator| rest[stream..].starts_with(operator))?.len();
        self.at += length;
        Some(&rest[..length])
    }

    fn redirect(&mut self, operator: &str) {
        self.skip_blanks();
        let target = self.word();
        if matches!(operator, "<<" | "<<-") {
            let is_expanded = !self.line[target.span.clone()].contains(['\'', '"', '\\']);
            self.here_documents.push(HereDocument { last_line: target.text(), is_expanded });
        }
        self.current.redirects.push((operator.to_owned(), target));
    }

    fn skip_here_documents(&mut self) {
        for document in std::mem::take(&mut self.here_documents) {
            loop {
                let line = self.take_while(|c| c != '\n');
                self.current.has_unknown_syntax |= document.is_expanded && may_run_a_command(line);
                if !self.eat('\n') || line.trim() == document.last_line {
                    break;
                }
            }
        }
    }

    fn word(&mut self) -> Word {
        let start = self.at;
        let mut word = Word::default();
        if self.eat('~') {
            word.parts.push(Part::Home);
        }
        let mut quoted = false;
        while let Some(c) = self.next_if(|c| quoted || !" \t\n;&|()<>".contains(c)) {
            match c {
                '"' => quoted = !quoted,
                '\'' if !quoted => self.take_through('\'').chars().for_each(|c| word.push(c)),
                '\\' => match self.next_if(|c| !quoted || "\"$`\\\n".contains(c)) {
                    Some('\n') => {}
                    escaped => word.push(escaped.unwrap_or('\\')),
                },
                '`' => word.parts.push(self.backticks()),
                '$' => match self.expansion(quoted) {
                    Some(part) => word.parts.push(part),
                    None => word.push('$'),
                },
                '*' | '?' if !quoted => word.parts.push(Part::Glob),
                c => word.push(c),
            }
        }
        self.current.has_unknown_syntax |= quoted;
        word.span = start..self.at;
        word
    }

    /// What follows a `$`. `None` if the `$` stands for itself.
    fn expansion(&mut self, quoted: bool) -> Option<Part> {
        let variable = |name: &str, default: Option<&str>| Part::Variable {
            name: name.to_owned(),
            default: default.map(str::to_owned),
            quoted,
        };
        if !quoted && self.eat('\'') {
            self.skip_escaped_string();
            return Some(Part::Opaque);
        }
        if self.rest().starts_with("((") {
            let arithmetic = self.bracketed('(', ')');
            return Some(self.opaque(arithmetic));
        }
        if self.eat('(') {
            self.at = self.substitution(self.line, self.at, End::Bracket);
            return Some(Part::Opaque);
        }
        if self.rest().starts_with('{') {
            let inner = self.bracketed('{', '}');
            let (name, default) =
                inner.split_once(":-").map_or((inner, None), |(name, rest)| (name, Some(rest)));
            let is_plain = name.chars().all(is_name_char) && !inner.contains(['$', '`', '"']);
            return Some(if is_plain { variable(name, default) } else { self.opaque(inner) });
        }
        match self.take_while(is_name_char) {
            "" => self.next_if(|c| "?@*#!$-".contains(c)).map(|_| Part::Opaque),
            name => Some(variable(name, None)),
        }
    }

    /// An expansion whose text we don't read.
    fn opaque(&mut self, text: &str) -> Part {
        self.current.has_unknown_syntax |= may_run_a_command(text);
        Part::Opaque
    }

    /// The rest of a `$'…'`, whose escapes differ from shell to shell.
    fn skip_escaped_string(&mut self) {
        self.current.has_unknown_syntax = true;
        while let Some(c) = self.next_if(|c| c != '\'') {
            if c == '\\' {
                self.next_if(|_| true);
            }
        }
        self.eat('\'');
    }

    fn backticks(&mut self) -> Part {
        let start = self.at;
        let inner = self.take_through('`');
        self.current.has_unknown_syntax |= inner.contains('\\');
        self.substitution(&self.line[..start + inner.len()], start, End::OfLine);
        Part::Opaque
    }

    /// Reads the commands in `line` from `start` on, and returns where they end.
    fn substitution(&mut self, line: &'a str, start: usize, end: End) -> usize {
        if self.depth == DEEPEST {
            self.current.has_unknown_syntax = true;
            return line.len();
        }
        let mut inner = Lexer::new(line, start, self.depth + 1);
        self.current.substitutions.push(inner.commands(end));
        inner.at
    }

    /// The text between the bracket that comes next and the one that closes it.
    fn bracketed(&mut self, open: char, close: char) -> &'a str {
        let (start, mut depth) = (self.at + 1, 0);
        while let Some(c) = self.next_if(|_| true) {
            depth += i32::from(c == open) - i32::from(c == close);
            if depth == 0 {
                return &self.line[start..self.at - 1];
            }
        }
        self.current.has_unknown_syntax = true;
        &self.line[start..]
    }

    fn rest(&self) -> &'a str {
        &self.line[self.at..]
    }

    fn next_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        let c = self.rest().chars().next().filter(|c| wanted(*c))?;
        self.at += c.len_utf8();
        Some(c)
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.next_if(|c| c == wanted).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let start = self.at;
        while self.next_if(&wanted).is_some() {}
        &self.line[start..self.at]
    }

    /// The text up to a closing quote, which is skipped.
    fn take_through(&mut self, quote: char) -> &'a str {
        let text = self.take_while(|c| c != quote);
        self.current.has_unknown_syntax |= !self.eat(quote);
        text
    }

    /// Skips blanks and escaped line ends, and returns the next character.
    fn skip_blanks(&mut self) -> Option<char> {
        loop {
            self.take_while(|c| c == ' ' || c == '\t');
            if !self.rest().starts_with("\\\n") {
                return self.rest().chars().next();
            }
            self.at += 2;
        }
    }
}

fn may_run_a_command(text: &str) -> bool {
    text.contains("$(") || text.contains('`')
}
