//! One pass over a text's words, which finds the secrets that follow or fill them.

use std::collections::HashSet;
use std::ops::Range;

use super::{names, shapes};

/// How much is read to decide whether something is secret. It keeps the pass linear.
const LOOKAHEAD: usize = 256;
const LONGEST_QUOTED: usize = 4096;
/// After these a shell runs something else, or the value is over.
const WORD_ENDS: &str = "|&;<>()`\"'\\";
const AUTH_SCHEMES: &[&str] = &["Bearer ", "bearer ", "Basic ", "basic ", "Token ", "token ", "Bot "];
const USER_FLAGS: &[&str] = &["-u", "-su", "-U", "--user", "--proxy-user", "--auth"];
const NO_VALUES: &[&str] = &["none", "null", "nil", "undefined", "true", "false"];
/// A variable that follows one of these words is run.
const RUNNERS: &[&str] =
    &["eval", "exec", "source", ".", "sh", "bash", "-c", "env", "command", "sudo", "then", "else", "do"];

/// How much of a value is hidden.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    FirstWord,
    ClosingQuote,
}

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq)]
enum Joint {
    /// `NAME=value`
    Tight,
    /// `name = value`, `name => value`
    Spaced,
    /// `name: value`
    Colon,
    /// `--name value`
    Flag,
}

struct Scan<'a> {
    text: &'a str,
    reach: Reach,
    run_variables: HashSet<&'a str>,
}

pub fn secrets(text: &str, reach: Reach) -> Vec<Range<usize>> {
    let scan = Scan { text, reach, run_variables: run_variables(text) };
    let mut hidden = if reach == Reach::ClosingQuote { shapes::private_keys(text) } else { Vec::new() };
    let mut at = 0;
    while let Some(gap) = text[at..].find(is_name_char) {
        let start = at + gap;
        let end = text[start..].find(|c| !is_name_char(c)).map_or(text.len(), |length| start + length);
        // The `n` of a written `\n` belongs to no word.
        let is_escape = text[..start].ends_with('\\') && text[start..end].starts_with(['n', 't']);
        let secret =
            scan.secret_at(start..end).or_else(|| is_escape.then(|| scan.secret_at(start + 1..end))?);
        at = secret.as_ref().map_or(end, |secret| secret.end.max(end));
        hidden.extend(secret);
    }
    hidden
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// The variables that stand where a shell expects a program. Their values are code.
fn run_variables(text: &str) -> HashSet<&str> {
    let mut variables = HashSet::new();
    for (at, _) in text.match_indices('$') {
        let near = &text[text.floor_char_boundary(at.saturating_sub(32))..at];
        let before = near.trim_end_matches([' ', '\t', '"', '\'']);
        let last_word = before.rsplit([' ', ';', '|', '&', '(']).next().unwrap_or_default();
        if last_word.is_empty() || before.ends_with(['\n', '`', '{']) || RUNNERS.contains(&last_word) {
            let name = text[at + 1..].trim_start_matches('{');
            variables.extend(name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next());
        }
    }
    variables
}

impl<'a> Scan<'a> {
    fn secret_at(&self, span: Range<usize>) -> Option<Range<usize>> {
        let (word, before, after) =
            (&self.text[span.clone()], &self.text[..span.start], &self.text[span.end..]);
        if after.starts_with("://") {
            return self.in_url(word, span.end + 3);
        }
        if before.ends_with('@')
            && let Some(path) = self.webhook_path(span.start)
        {
            return Some(path);
        }
        if let Some(prefix) = shapes::token(word.trim_end_matches('.')) {
            let is_program = self.reach == Reach::FirstWord && before.ends_with("./");
            return (!is_program).then(|| span.start + prefix..span.start + word.trim_end_matches('.').len());
        }
        if USER_FLAGS.contains(&word) && after.starts_with([' ', '=']) {
            return self.password_of_user(span.end + 1);
        }
        if word.starts_with("-u") && after.starts_with(':') {
            return self.password_of_user(span.start + 2);
        }
        if word == "Bearer" && after.starts_with(' ') {
            let value = self.peek(span.end + 1);
            return (shapes::is_random(value) && !is_path(value)).then(|| self.word(span.end + 1));
        }
        let is_secret =
            names::is_secret(word) || (before.ends_with(['?', '&']) && names::is_secret_in_a_query(word));
        if is_secret && !before.ends_with('$') && !self.run_variables.contains(word) {
            return self.value_of(span);
        }
        None
    }

    fn in_url(&self, scheme: &str, start: usize) -> Option<Range<usize>> {
        // The host's name follows as a word of its own, and its path is looked at then.
        let credentials = shapes::credentials(scheme, self.peek(start)).map(|length| start..start + length);
        match credentials {
            Some(span) if !self.text[span.clone()].contains(":$") => Some(span),
            _ => self.webhook_path(start),
        }
    }

    fn webhook_path(&self, host: usize) -> Option<Range<usize>> {
        shapes::webhook(self.peek(host)).map(|offset| self.word(host + offset))
    }

    fn password_of_user(&self, start: usize) -> Option<Range<usize>> {
        let start = start + quote_at(&self.text[start..]).len();
        let (user, password) = self.peek(start).split_once(':')?;
        // `docker -u 1000:1000`, `-u node:node`, a URL, a test's id.
        let is_other = user == password
            || password.starts_with(['/', ':', '$'])
            || user.bytes().chain(password.bytes()).all(|byte| byte.is_ascii_digit());
        (!is_other && !is_path(password)).then(|| self.word(start + user.len() + 1))
    }

    fn value_of(&self, span: Range<usize>) -> Option<Range<usize>> {
        let name = &self.text[span.clone()];
        let (joint, rest) = joint(name, &self.text[span.end..])?;
        let quote = quote_at(rest);
        let rest = &rest[quote.len()..];
        let after_scheme = AUTH_SCHEMES.iter().find_map(|scheme| rest.strip_prefix(scheme));
        let start = self.text.len() - after_scheme.unwrap_or(rest).len();
        let value = self.peek(start);
        if is_no_secret(value) {
            return None;
        }
        let before = self.text
            [self.text.floor_char_boundary(span.start.saturating_sub(LOOKAHEAD))..span.start]
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        let after = &self.text[start + value.len()..];
        let is_secret = if after_scheme.is_some() && name.to_ascii_lowercase().ends_with("authorization") {
            true
        } else if quote.is_empty() {
            is_bare_secret(before, name, joint, value, after)
        } else {
            // "Unexpected token: 'export'" is a sentence.
            let is_prose =
                joint == Joint::Colon && name == "token" && before.trim_end().ends_with(char::is_alphabetic);
            !is_prose || shapes::is_random(value)
        };
        if !is_secret {
            return None;
        }
        let line_before = &self.text[span.start - before.len()..self.text.len() - rest.len() - quote.len()];
        let opens = !quote.is_empty() && line_before.matches(quote).count().is_multiple_of(2);
        if opens && self.reach == Reach::ClosingQuote {
            return Some(self.quoted(start, quote).unwrap_or_else(|| self.word(start)));
        }
        Some(self.word(start))
    }

    /// Up to the closing quote, unless something in between would run.
    fn quoted(&self, start: usize, quote: &str) -> Option<Range<usize>> {
        let text = &self.text[start..self.text.floor_char_boundary(start + LONGEST_QUOTED)];
        let is_escaped = |at: usize| quote == "\"" && text[..at].ends_with('\\');
        let length = text.match_indices(quote).map(|(at, _)| at).find(|at| !is_escaped(*at))?;
        let may_run = ["$(", "`", "./", "\n"].iter().any(|sign| text[..length].contains(sign));
        (!may_run && !self.peek(start).contains('$')).then_some(start..start + length)
    }

    /// The start of the word at `start`.
    fn peek(&self, start: usize) -> &'a str {
        first_word(&self.text[start..self.text.floor_char_boundary(start + LOOKAHEAD)], self.reach)
    }

    /// The whole word at `start`, however long.
    fn word(&self, start: usize) -> Range<usize> {
        start..start + first_word(&self.text[start..], self.reach).len()
    }
}

/// The text up to the first character that a shell gives a meaning to, less closing punctuation.
fn first_word(text: &str, reach: Reach) -> &str {
    let expands = |at: usize| {
        reach == Reach::FirstWord || text[at + 1..].starts_with(['(', '{']) || text[..at].ends_with('*')
    };
    let ends = |&(at, c): &(usize, char)| {
        c.is_whitespace() || c.is_control() || WORD_ENDS.contains(c) || (c == '$' && expands(at))
    };
    let length = text.char_indices().find(ends).map_or(text.len(), |(at, _)| at);
    text[..length].trim_end_matches([',', '}', ']'])
}

/// The quote that the text starts with, escaped or not.
fn quote_at(text: &str) -> &'static str {
    ["\"", "'", "\\\"", "\\'"].into_iter().find(|quote| text.starts_with(quote)).unwrap_or_default()
}

/// The joint that follows a name, and the text after it.
fn joint<'a>(name: &str, after: &'a str) -> Option<(Joint, &'a str)> {
    if let Some(rest) = after.strip_prefix('=').filter(|rest| !rest.starts_with(['=', '>', '~'])) {
        return Some((Joint::Tight, rest));
    }
    if name.starts_with("--") {
        return after.strip_prefix(' ').filter(|rest| !rest.starts_with('-')).map(|rest| (Joint::Flag, rest));
    }
    let rest = after[quote_at(after).len()..].trim_start_matches([']', ' ']);
    if rest.starts_with("==") || rest.starts_with("::") {
        return None;
    }
    let joints = [("=>", Joint::Spaced), (":=", Joint::Spaced), ("=", Joint::Spaced), (":", Joint::Colon)];
    joints
        .into_iter()
        .find_map(|(sign, joint)| Some((joint, rest.strip_prefix(sign)?.trim_start_matches(' '))))
}

/// Nothing, stars already, a reference, a path, or a plain constant.
fn is_no_secret(value: &str) -> bool {
    !value.contains(char::is_alphanumeric)
        || value.starts_with(['$', '{', '['])
        || is_path(value)
        || (value.len() < 4 && value.bytes().all(|byte| byte.is_ascii_digit()))
        || NO_VALUES.iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// A path may name a program, and a file's name is not its content.
fn is_path(value: &str) -> bool {
    let is_absolute =
        value.starts_with('/') && !(value.len() > 30 && shapes::is_random(value) && !value.contains('.'));
    is_absolute || ["./", "../", "~/"].iter().any(|start| value.starts_with(start))
}

/// Without quotes, a value may also be code (`token = next()`) or prose (`test_token: expires`).
fn is_bare_secret(before: &str, name: &str, joint: Joint, value: &str, after: &str) -> bool {
    let is_variable = names::is_variable(name);
    let is_argument = value.ends_with(name) && after.starts_with([')', ',']);
    if !is_variable && (is_argument || after.starts_with('(') || value.contains('[')) {
        return false;
    }
    let ends_line = after.is_empty() || after.starts_with(['\r', '\n']);
    let is_test = name.to_ascii_lowercase().starts_with("test") && !is_variable;
    match joint {
        Joint::Tight => true,
        Joint::Flag => value.len() > 5 || !value.bytes().all(|byte| byte.is_ascii_lowercase()),
        Joint::Spaced => is_variable || (shapes::is_random(value) && !value.contains('.')),
        Joint::Colon if is_test || before.ends_with('/') => false,
        Joint::Colon => {
            let is_setting = is_variable || (before.trim().is_empty() && name != "token");
            names::is_header(name) || shapes::is_random(value) || (is_setting && ends_line)
        }
    }
}
